"""Search and the profile for both versions. Whatever they give has passed the gate, and is in the ledger."""

import time
from collections.abc import Callable, Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from memvouch.evidence import borrowed, fence
from memvouch.evidence.gate import PASSED, Candidate, Inquiry, Ruling, Verdict
from memvouch.evidence.sources import Authority, Extract, Kind, Source, iso_time
from memvouch.gateway.callers import Right
from memvouch.memory.service import Memory
from memvouch.memory.withholding import Withholding
from memvouch.store.sql.documents import Document
from memvouch.surfaces.asker import Asker
from memvouch.surfaces.calls import Call
from memvouch.surfaces.supermemory import library
from memvouch.surfaces.supermemory.filters import Filter
from memvouch.wire.rawjson import Json

Limit = Annotated[int, Meta(ge=1, le=1000)]
Threshold = Annotated[float, Meta(ge=0, le=1)]
# A note that replaced others lists them under this key of its metadata, the first version first.
EARLIER = "supermemory_versions"
# Clients' thresholds are set for a scale on which about this is a fair match, so the gate's bar is put there.
_SIMILARITY_AT_THE_BAR = 0.6
_TOKENS_A_RESULT = 300
# What a filter lets through is read directly if it is no more than this, so that better matches cannot hide it.
_MOST_SCANNED_DOCUMENTS, _MOST_SCANNED_BYTES = 200, 1 << 20


class Search(Struct, frozen=True, kw_only=True):
    query: str
    limit: int = 10
    threshold: float = 0
    test: Filter | None = None
    filepath: str | None = None
    document: str | None = None
    documents_only: bool = False
    # Also the turns that the gate admits only as the setting of a match.
    with_setting: bool = False
    # Also in the partitions that this one may read.
    borrows: bool = True


class Found(Struct, frozen=True):
    """The evidence from one source. `call` is for the partition that was asked."""

    call: Call
    candidates: list[Candidate]
    document: Document | None
    similarity: float = 1

    @property
    def source(self) -> Source:
        return self.candidates[0].extract.source

    @property
    def home(self) -> Call:
        """The call for the partition that holds it."""
        return self.call.naming(lender) if (lender := borrowed.lender(self.source)) else self.call

    @property
    def text(self) -> str:
        extracts = sorted((each.extract for each in self.candidates), key=lambda each: each.spans)
        return labelled(self.source, fence.GAP.join(each.text.strip() for each in extracts))

    @property
    def previously(self) -> list[Extract]:
        return [old for each in self.candidates for old in each.previously]

    @property
    def metadata(self) -> Json:
        return metadata_of(self.source, self.document)

    @property
    def time(self) -> str:
        return iso_time(self.source.observed_at)


def labelled(source: Source, text: str) -> str:
    """Clients put a memory's text into a prompt by itself, so a model's guess has to say there what it is."""
    return f"(assistant, unconfirmed) {text}" if source.authority is Authority.ASSISTANT else text


def quotable(call: Call, source: Source) -> str:
    """Its text, for an answer that has not passed the gate. Nothing if this caller may not read it."""
    return source.text if call.caller.may(Right.READ) and source.private_to in ("", call.private_to) else ""


def metadata_of(source: Source, document: Document | None) -> Json:
    found = library.metadata(document.metadata if document else source.metadata)
    return {key: value for key, value in found.items() if key != EARLIER}


def earlier_ids(source: Source) -> list[str]:
    found = library.metadata(source.metadata).get(EARLIER)
    return [each for each in found if isinstance(each, str)] if isinstance(found, list) else []


def milliseconds_since(began: float) -> int:
    return round(1000 * (time.monotonic() - began))


def _inquiry(memory: Memory, call: Call, query: str) -> Inquiry:
    return Withholding.of(memory.settings, call.partition).screened(Asker.of(memory, call).inquiry(query))


async def search(memory: Memory, calls: Sequence[Call], asked: Search) -> list[Found]:
    """The best first."""
    found = [each for call in calls for each in await _search(memory, call, asked)]
    # Several partitions may borrow from one.
    found = list({(each.home.partition, each.source.id): each for each in found}.values())
    found = sorted(found, key=lambda each: -each.similarity)[: asked.limit]
    for call in calls:
        await _vouch(memory, call, "recall", [each for each in found if each.call is call])
    return found


async def _search(memory: Memory, call: Call, asked: Search) -> list[Found]:
    inquiry, partition = _inquiry(memory, call, asked.query), call.partition
    # The profile's search goes into every prompt, like the proxy's. Elsewhere the client says how much it wants.
    budget = max(inquiry.budget_tokens, 0 if asked.with_setting else _TOKENS_A_RESULT * asked.limit)
    inquiry = replace(inquiry, budget_tokens=budget, also_read=inquiry.also_read if asked.borrows else ())

    def is_wanted(source: Source, document: Document | None) -> bool:
        if not document and (asked.documents_only or asked.filepath is not None):
            return False
        if document and not (library.is_at(document, asked.filepath) and _is_named(document, asked)):
            return False
        return not asked.test or asked.test(metadata_of(source, document))

    candidates = await memory.candidates(partition, inquiry, await _to_scan(memory, call, asked)) or []
    wanted = await _kept(memory, call, candidates, is_wanted)
    # The gate may bring in the present version of a fact, which the filter has not seen.
    verdict = await memory.admit([candidate for candidate, _ in wanted], inquiry)
    bar, found = inquiry.min_relevance, dict[str, Found]()
    for candidate, document in await _kept(memory, call, verdict.admitted, is_wanted):
        similarity = _similarity(candidate.relevance, bar)
        # A client may delete the first result unseen.
        if similarity >= asked.threshold and (asked.with_setting or candidate.relevance >= bar):
            held = found.get(id_ := candidate.extract.source.id) or Found(call, [], document, 0)
            found[id_] = Found(call, [*held.candidates, candidate], document, max(held.similarity, similarity))
    return list(found.values())


def _is_named(document: Document, asked: Search) -> bool:
    return asked.document is None or asked.document in (document.id, document.name)


def _similarity(relevance: float, bar: float) -> float:
    if relevance < bar:
        return round(_SIMILARITY_AT_THE_BAR * relevance / bar, 3)
    above = min(1, (relevance - bar) / (1 - bar)) if bar < 1 else 1
    return round(_SIMILARITY_AT_THE_BAR + (1 - _SIMILARITY_AT_THE_BAR) * above, 3)


async def _to_scan(memory: Memory, call: Call, asked: Search) -> list[Source]:
    if not (asked.test or asked.filepath or asked.document):
        return []
    passing = [
        each for each in await library.matching(memory, call, asked.test, asked.filepath) if _is_named(each, asked)
    ]
    if len(passing) > _MOST_SCANNED_DOCUMENTS or sum(each.size for each in passing) > _MOST_SCANNED_BYTES:
        return []
    return await memory.documents.sources(call.partition, passing)


async def _kept(
    memory: Memory, call: Call, candidates: Sequence[Candidate], is_wanted: Callable[[Source, Document | None], bool]
) -> list[tuple[Candidate, Document | None]]:
    saved = [each.extract.source for each in candidates if each.extract.source.kind in (Kind.NOTE, Kind.DOCUMENT)]
    owners = dict[str, Document]()
    for lender in set(map(borrowed.lender, saved)):
        ids = sorted({each.id for each in saved if borrowed.lender(each) == lender})
        owners |= await memory.documents.owners(lender or call.partition, ids)
    owned = [(each, owners.get(each.extract.source.id)) for each in candidates]
    return [(each, document) for each, document in owned if is_wanted(each.extract.source, document)]


async def _vouch(memory: Memory, call: Call, kind: str, found: Sequence[Found]) -> None:
    rulings = [Ruling(candidate, PASSED) for each in found for candidate in each.candidates]
    await memory.vouch(call.partition, kind, Verdict(PASSED if rulings else "no_candidates", rulings))


async def profile(memory: Memory, call: Call, test: Filter | None) -> dict[str, list[Found]]:
    built, parts = await memory.profile(call.partition, _inquiry(memory, call, "")), {}
    for name, verdict in (("static", built.static), ("dynamic", built.dynamic)):
        kept = await _kept(memory, call, verdict.admitted, lambda *each: not test or test(metadata_of(*each)))
        parts[name] = [Found(call, [candidate], document) for candidate, document in kept]
    await _vouch(memory, call, "profile", [*parts["static"], *parts["dynamic"]])
    return parts
