"""A source's facts with the versions before and after each, and the correction that adds one."""

import time
from collections.abc import Collection

from msgspec import Struct

from memvouch.evidence import secrets
from memvouch.evidence.sources import Authority, Kind, Scope, Source
from memvouch.memory.insights import loading
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory, Note
from memvouch.store import Store
from memvouch.store.facts import Fact, Finder, Finding, State

_SOON, _AT_ONCE = 7 * 86_400, 60


class NotCorrectableError(ValueError):
    pass


class Histories(Struct, frozen=True):
    """Each lineage is newest first."""

    lineages: list[list[Fact]]
    doubts: list[Finding]
    # The numbers of the facts that a later one has replaced.
    outdated: set[int]

    def state(self, fact: Fact, now: float) -> str:
        return state_of(fact.source, now, outdated=fact.number in self.outdated, withdrawn=fact.withdrawn)


def state_of(source: Source, now: float, *, outdated: bool = False, withdrawn: bool = False) -> str:
    ends = min((each for each in (source.forget_after, source.forgotten_at) if each is not None), default=None)
    if lapse := source.lapse(now) or "withdrawn" * withdrawn or "superseded" * outdated:
        return lapse
    return "expiring" if ends is not None and ends < now + _SOON else "latest"


async def of(store: Store, scope: Scope, ids: Collection[str], now: float) -> Histories:
    """As at the gate, a version that has lapsed or was taken back replaces nothing."""
    known = Histories([], [], set())
    async for some in loading.in_turns(ids, _AT_ONCE):
        found = await store.facts.versions(scope, some, None)
        known.lineages.extend(found.lineages)
        known.doubts.extend(found.doubts)
        for lineage in found.lineages:
            holds = (at for at, fact in enumerate(lineage) if not (fact.withdrawn or fact.source.lapse(now)))
            known.outdated.update(fact.number for fact in lineage[next(holds, len(lineage)) + 1 :])
    return known


async def correct(memory: Memory, partition: str, old: Source, text: str) -> Source:
    """Saves a note that replaces all of `old`, whether or not the rules could tell that it does."""
    if old.authority is not Authority.USER or old.kind not in (Kind.MESSAGE, Kind.NOTE):
        raise NotCorrectableError("only the user's messages and notes can be corrected; forget this, or save a note")
    if (await offload(len(text), lambda: secrets.mask(text)))[0].strip() == old.text.strip():
        raise NotCorrectableError("`text` is what the source says already")
    later = old.observed_at + 1 if old.observed_at >= time.time() else None
    note = Note(
        text=text,
        topic=old.topic,
        observed_at=later,
        forget_after=old.forget_after if (old.forget_after or 0) > time.time() else None,
        metadata=old.metadata,
        private_to=old.private_to,
    )
    new, scope = await memory.remember(partition, note), await memory.journal.scope(partition, SAVE_PATIENCE)
    facts, found = memory.store.facts, await memory.store.facts.versions(scope, [old.id], None)
    pair = {old.id, new.id}
    for doubt in found.doubts:
        if doubt.older and {doubt.older.source.id, doubt.newer.source.id} == pair:
            await facts.decide(scope, doubt.number, State.ACCEPTED, SAVE_PATIENCE)
    older, newer = await _whole(memory.store, scope, old), await _whole(memory.store, scope, new)
    if older and newer:
        await facts.record(scope, (), [Finding(newer, older, State.ACCEPTED, Finder.USER)], SAVE_PATIENCE)
    return new


async def _whole(store: Store, scope: Scope, source: Source) -> Fact | None:
    """The one fact that is all of the source. None if the source has just been erased."""
    own = await store.facts.of_sources(scope, [source.id])
    if len(own) == 1 and own[0].extract.text.strip(" \n.!") == source.text.strip(" \n.!"):
        return own[0]
    return await store.facts.add(scope, source, (0, len(source.text)), SAVE_PATIENCE)
