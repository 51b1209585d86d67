"""Places a request's sources among those of the store: gives each its id, and finds which are new."""

import time
from collections.abc import Mapping, Sequence

from msgspec import Struct

from memvouch.context.turns import RETRY_SECONDS
from memvouch.evidence.sources import Scope, Source, Status
from memvouch.memory import identity
from memvouch.memory.offload import offload
from memvouch.store import Store, StoreError

# Hashing for one source is as much work as reading this much text.
PER_SOURCE = 32
# As many sources as one step adds.
FEW = 50
# Each of its sources takes a query.
_LONGEST_OPENING = 8


class Placed(Struct, frozen=True):
    # Those that the store does not have yet.
    new: list[Source]
    # The first was found in mid-conversation.
    realigned: bool = False
    failure: StoreError | None = None


async def place(
    store: Store,
    scope: Scope,
    parent: str,
    sources: Sequence[Source],
    newest: int,
    observed_at: float,
    appended: bool,
    opening: int = 0,
) -> Placed:
    """`sources` follow `parent`, and from `newest` on were never sent before.

    `appended` says that the last request ended at `parent`. The first `opening` came before any reply.
    """
    links = [source.link for source in sources]
    try:
        if appended and len(links) <= FEW:
            # An agent makes the same call with the same result again and again, and the earlier times do not matter.
            linked = await store.linked_after(scope, parent, set(links), [*identity.following(scope, parent, links)])
        elif 0 < opening <= _LONGEST_OPENING and abs(time.time() - observed_at) < RETRY_SECONDS:
            linked = await _linked_lately(store, scope, links, opening)
        else:
            # An import finds its own earlier copy by the date, however far back that lies.
            linked = await store.linked(scope, set(links))
        assigned = identity.assign(scope, parent, links, linked, newest=newest, observed_at=observed_at)
        ids = await offload(PER_SOURCE * len(links), lambda: list(assigned))
        stored = {source.id: source for source in linked}
        if realigned := {source.parent for source in linked}.intersection(ids).difference(stored):
            stored |= {source.id: source for source in await store.sources(scope, realigned)}
        new = await offload(2 * len(ids), lambda: _unstored(sources, ids, parent, newest, linked, stored))
        if scope.erasures and new:
            erased = await store.erasures.erased(scope, {source.text for source in new})
            for source in (each for each in new if each.text in erased):
                source.status = Status.ERASED
    except StoreError as error:
        return Placed(_withheld(scope, parent, sources, newest, observed_at), failure=error)
    return Placed(new, bool(ids) and ids[0] in realigned and ids[0] in stored)


async def _linked_lately(store: Store, scope: Scope, links: Sequence[bytes], opening: int) -> list[Source]:
    """A scheduled job opens alike thousands of times. Only the last few matter, and those that the rest follows."""
    later = set(links[opening:])
    linked = await store.linked(scope, later) if later else []
    for at in reversed(range(opening)):
        if (link := links[at]) not in later:
            later.add(link)
            last = await store.last_linked(scope, link, identity.OFTEN)
            if len(last) == identity.OFTEN and opening < len(links):
                followed = {each.parent for each in linked if each.link == links[at + 1]}
                if len(followed) > identity.OFTEN:
                    linked += await store.linked(scope, [link])
                    continue
                older = await store.sources(scope, followed.difference([each.id for each in last]))
                linked += sorted((each for each in older if each.link == link), key=lambda each: each.observed_at)
            linked += last
    return linked


def _unstored(
    sources: Sequence[Source],
    ids: Sequence[str],
    parent: str,
    newest: int,
    linked: Sequence[Source],
    stored: Mapping[str, Source],
) -> list[Source]:
    """Gives each source its id, and what the store says of it. Returns those that are to be stored."""
    # Withheld text is stored only if its very request comes again with capture on, not when the talk moves on.
    resent = bool(ids) and ids[-1] in stored and stored[ids[-1]].status is Status.WITHHELD
    # Where retention has taken what came before a mark, its id may not be found again. Its link is.
    marked = {source.link for source in linked if source.status is Status.WITHHELD}
    new = []
    for at, (source, id_) in enumerate(zip(sources, ids, strict=True)):
        source.id, source.parent, parent = id_, parent, id_
        old = stored.get(id_)
        if old is None and at < newest and source.link in marked:
            source.status = Status.WITHHELD
        if old is None or (old.status is Status.WITHHELD and resent and at >= newest):
            new.append(source)
        else:
            source.observed_at, source.authority, source.shared = old.observed_at, old.authority, old.shared
            # Text that is stored can cover, even in a request that captures nothing.
            if old.status is not Status.STORED or source.status is Status.WITHHELD:
                source.status = old.status
    return new


def _withheld(scope: Scope, parent: str, sources: Sequence[Source], newest: int, observed_at: float) -> list[Source]:
    """Without the store, ids are a guess. That is good enough to keep what was withheld from being stored later."""
    links = [source.link for source in sources]
    ids = identity.assign(scope, parent, links, (), newest=newest, observed_at=observed_at)
    for source, id_ in zip(sources, ids, strict=True):
        source.id, source.parent, parent = id_, parent, id_
    return [source for source in sources[newest:] if source.status is Status.WITHHELD]
