"""What the assistant proposed. A source never changes, so to confirm one is to save its words as the user's note."""

import asyncio
import re
import time
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct

from memvouch.evidence.sources import Authority, Kind, Scope, Source
from memvouch.memory.forgetting import Forget
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.service import Memory, Note
from memvouch.store import Store
from memvouch.store.facts import State
from memvouch.store.sql import insights_memory as tables
from memvouch.store.sql.insights_memory import Decision

# One page looks at this many replies, and at this much of each.
_SCANNED, _READ = 400, 4000
_MOST_SENTENCES, _LONGEST = 3, 600
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_PROPOSES = re.compile(
    r"\b(?:i(?: would|['’]d)? (?:suggest|recommend|propose|advise)|my (?:suggestion|recommendation|advice) is"
    r"|i(?: will|['’]ll) (?:assume|go with)|(?:you|we) should|let['’]s (?:go with|use|keep|stick|switch)"
    r"|the best (?:option|choice|approach) (?:is|would be))\b"
)


class Proposal(Struct, frozen=True):
    source: Source
    state: State
    # The sentences that propose something; once it is confirmed, the note's text.
    text: str
    note: str | None = None


class NoProposalError(LookupError):
    pass


def proposed(text: str) -> str:
    """The sentences of a reply that recommend or decide something, in English. Empty if there are none."""
    if not _PROPOSES.search(text[:_READ].lower()):
        return ""
    sentences = _SENTENCE_END.split(_CODE.sub("\n", text[:_READ]))
    found = [each.strip(" -*") for each in sentences if _PROPOSES.search(each.lower()) and len(each) <= _LONGEST]
    return " ".join([each for each in found if not each.endswith(":")][:_MOST_SENTENCES])


def _gist(source: Source) -> str:
    """A note was saved as a proposal whatever its wording."""
    return source.text[:_LONGEST] if source.kind is Kind.NOTE else proposed(source.text)


async def listed(store: Store, scope: Scope, state: State, before: str, limit: int) -> tuple[list[Proposal], str]:
    """A page, and the id to go on after. A page may be short, or empty, though more follows."""
    if state is State.OPEN:
        page, notes = await tables.undecided(store.sql, scope, before, _SCANNED), dict[str, str]()
    else:
        page, notes = await tables.decided(store.sql, scope, state, before, limit)
    sources = {each.id: each for each in await store.sources(scope, {*page.ids, *filter(None, notes.values())})}

    def read(ids: Sequence[str]) -> list[Proposal]:
        found, now = [], time.time()
        for source in (sources[id_] for id_ in ids if id_ in sources):
            if state is not State.OPEN:
                found.append(_decided(source, state, sources.get(notes[source.id])))
            elif not source.lapse(now) and (text := _gist(source)):
                found.append(Proposal(source, state, text))
        return found

    found = await asyncio.to_thread(read, page.ids)
    if len(found) > limit:
        return found[:limit], found[limit - 1].source.id
    return found, page.next


def _decided(source: Source, state: State, note: Source | None) -> Proposal:
    if note and note.has_text:
        return Proposal(source, state, note.text, note.id)
    return Proposal(source, state, _gist(source) or source.text[:_LONGEST])


async def decide(
    memory: Memory, partition: str, id_: str, state: State, text: str | None, may_forget: Callable[[], None]
) -> Proposal:
    """Undoes an earlier decision first. `may_forget` is called before anything is forgotten or restored."""
    source, scope = await memory.source(partition, id_), await memory.journal.find_scope(partition)
    if not (scope and source and source.authority is Authority.ASSISTANT and source.kind in (Kind.MESSAGE, Kind.NOTE)):
        raise NoProposalError("this partition has no such reply of the assistant")
    was = await tables.decision(memory.store.sql, scope, id_)
    old = await memory.source(partition, was.note) if was.note else None
    note_stands = old and not old.lapse(time.time()) and text in (None, old.text)
    if state == was.state and (state is not State.ACCEPTED or note_stands):
        return _decided(source, state, old)
    if old or State.REJECTED in (state, was.state):
        may_forget()
    note = None
    if state is State.ACCEPTED:
        said = (_gist(source) or source.text) if text is None else text
        confirms = msgspec.json.encode({"confirms": id_}).decode()
        note = await memory.remember(partition, Note(text=said, metadata=confirms, private_to=source.private_to))
    if was.state == State.REJECTED:
        await memory.forgetting.restore(partition, [id_])
    # A text that is sent again gives the same note, though it differs from what was stored if that was masked.
    is_replaced = not (note and old and note.id == old.id)
    if dropped := [id_] * (state is State.REJECTED) + ([old.id] if old and is_replaced else []):
        await memory.forgetting.forget(partition, Forget(ids=dropped, soft=True))
    await tables.decide(memory.store.sql, scope, id_, Decision(state, note.id if note else ""), SAVE_PATIENCE)
    return _decided(source, state, note)
