"""Captures turns that did not pass through the proxy, by the rules that capture applies to a request.

A client may send each turn as it ends, the whole conversation, or both, with or without its tool calls. So an id
does not hang on the message before, as in the proxy: it says which occurrence of its text in its conversation it is.
All the sources of a conversation have one link, by which they are found.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence import echoes
from memvouch.evidence.sources import Authority, Kind, Scope, Source, Status
from memvouch.memory import identity
from memvouch.memory.capture import Origin, Reader
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.memory.transcribing import Said
from memvouch.memory.transcripts import Trail
from memvouch.store.sql import conversations
from memvouch.wire.items import Role

# What a message costs to read beside its text, in characters.
_MESSAGE_EFFORT = 200


class Taken(Struct, frozen=True, kw_only=True):
    # Stands for the conversation in this partition.
    id: str
    # The ids of the sources whose text is stored, now or before, in the order given.
    sources: list[str]
    added: int
    present: int
    withheld: int
    erased: int


class _Told(Struct):
    source: Source
    fingerprint: bytes
    dated: bool


async def capture(memory: Memory, partition: str, name: str, messages: Sequence[Said], origin: Origin) -> Taken:
    """`name` is the client's id for the conversation, and `messages` are in order. Raises StoreError."""
    scope = await memory.journal.scope(partition, SAVE_PATIENCE)
    link = identity.keyed(scope, b"conversation", origin.private_to.encode(), name.encode())
    held = await conversations.held(memory.store.sql, scope, link)
    effort = sum(_MESSAGE_EFFORT + sum(len(part.text) for part in said.item.parts) for said in messages)
    sources = await offload(
        effort + len(held), lambda: _placed(scope, link, list(_read(scope, messages, origin)), held)
    )
    if new := [source for source in sources if source.id not in held]:
        erased = await memory.store.erasures.erased(scope, {each.text for each in new}) if scope.erasures else set()
        for source in (each for each in new if each.text in erased):
            source.status = Status.ERASED
        stored = [source.id for source in new if source.has_text]
        entry = await offload(
            len(new) * _MESSAGE_EFFORT, lambda: memory.entries.signed(scope, "capture", sources=stored)
        )
        await memory.store.commit(scope, replace(memory.batch_of(new), receipt=entry), SAVE_PATIENCE)
    sources = [held.get(source.id, source) for source in sources]
    kept, added = [source.id for source in sources if source.has_text], sum(source.has_text for source in new)
    return Taken(
        id=f"conv_{link[:8].hex()}",
        sources=kept,
        added=added,
        present=len(kept) - added,
        withheld=sum(source.status is Status.WITHHELD for source in sources),
        erased=sum(source.status is Status.ERASED for source in sources),
    )


def _read(scope: Scope, messages: Sequence[Said], origin: Origin) -> Iterator[_Told]:
    reader, after_reply = Reader(scope, origin, Trail("", b""), one_off=False), False
    for said in messages:
        if (item := said.item).role is Role.INSTRUCTION:
            continue
        for part, source in zip(item.parts, reader.sources(item, after_reply=after_reply), strict=True):
            if source.text.strip():
                source.observed_at = source.observed_at if said.time is None else said.time
                # As it was before masking, which depends on what else the request holds.
                fingerprint = identity.fingerprint(scope, "", item.role, echoes.strip(part.text).strip())
                yield _Told(source, fingerprint, said.time is not None)
        after_reply = item.role is Role.MODEL


def _placed(scope: Scope, link: bytes, told: Sequence[_Told], held: dict[str, Source]) -> list[Source]:
    """Gives each source its id, and each new one its parent and date. `held` is oldest first."""
    ids = _occurrences(scope, link, told, {})
    if _is_a_further_turn(told, ids, held):
        ids = _occurrences(scope, link, told, held)
    last_known = max((at for at, id_ in enumerate(ids) if id_ in held), default=-1)
    # A retelling from the start that ends differently is an edit. Anywhere else, a branch would pass for one.
    is_retold = bool(ids) and ids[0] == next(iter(held), None)
    parent, moment = next(reversed(held), ""), None
    for at, (each, id_) in enumerate(zip(told, ids, strict=True)):
        source = each.source
        source.id, source.link = id_, link
        if id_ in held:
            parent = id_ if is_retold and at == last_known else parent
            moment = held[id_].observed_at if at < last_known else None
            continue
        if each.dated:
            moment = source.observed_at
        elif moment is not None:
            source.observed_at = moment
        source.parent, parent = parent, id_
    return [each.source for each in told]


def _occurrences(scope: Scope, link: bytes, told: Sequence[_Told], taken: dict[str, Source]) -> list[str]:
    """For each, the first id of its text that is neither `taken` nor given to one before it."""
    numbers = defaultdict[bytes, Iterator[int]](count)

    def free(fingerprint: bytes) -> str:
        ids = (identity.source_id(scope, link, fingerprint, b"%d" % number) for number in numbers[fingerprint])
        return next(id_ for id_ in ids if id_ not in taken)

    return [free(each.fingerprint) for each in told]


def _is_a_further_turn(told: Sequence[_Told], ids: Sequence[str], held: dict[str, Source]) -> bool:
    """Whether this is one turn, and a new one, even if the user has said the same words before."""
    if not held or sum(_is_prompt(each.source) for each in told) != 1:
        return False
    if all(each.dated for each in told):
        latest = max(source.observed_at for source in held.values())
        if min(each.source.observed_at for each in told) > latest:
            return True
    newest = next((source.id for source in reversed(held.values()) if _is_prompt(source)), "")
    return newest not in ids and any(id_ not in held for id_ in ids)


def _is_prompt(source: Source) -> bool:
    return source.authority is Authority.USER and source.kind is Kind.MESSAGE
