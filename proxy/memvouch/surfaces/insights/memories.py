"""Routes for looking through one partition's memory: a list, a search with every ruling, and a fact's history."""

import time
from typing import Annotated

from msgspec import Meta, Struct

from memvouch.evidence import borrowed, gate
from memvouch.evidence.gate import Ruling
from memvouch.evidence.sources import Authority, Extract, Kind, Lane, Source, iso_time, parse_end
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import invalid, not_found
from memvouch.memory.insights import versions, words
from memvouch.memory.service import Memory
from memvouch.settings import Depth, LanePolicy
from memvouch.store.sql import insights_memory
from memvouch.surfaces import shapes
from memvouch.surfaces.asker import Asker
from memvouch.surfaces.calls import Call, Needing, Routes, moment
from memvouch.surfaces.insights import queries
from memvouch.wire.rawjson import Json

_SHOWN_CHARACTERS, _MOST_REFUSALS = 600, 20


class Search(Struct, forbid_unknown_fields=True):
    query: Annotated[str, Meta(min_length=1)]
    lane_policy: LanePolicy | None = None
    depth: Depth | None = None
    as_of: str | None = None


class Correction(Struct, forbid_unknown_fields=True):
    text: str


def brief(source: Source) -> Json:
    """A source with no more than the start of its text."""
    return shapes.source(source) | {"text": source.text[:_SHOWN_CHARACTERS], "characters": len(source.text)}


def quoted(extract: Extract) -> Json:
    source = extract.source
    about: Json = {"authority": source.authority, "lane": source.lane, "kind": source.kind}
    about["partition"] = borrowed.lender(source) or None
    return {"text": extract.text, "source": source.id, "observed_at": iso_time(source.observed_at), **about}


def _ruling(ruling: Ruling) -> Json:
    candidate = ruling.candidate
    return quoted(candidate.extract) | {
        "reason": ruling.reason,
        "meaning": words.RULINGS.get(ruling.reason),
        "relevance": round(candidate.relevance, 2),
        "previously": [quoted(each) for each in candidate.previously],
        "may_conflict_with": [quoted(each) for each in candidate.rivals] if ruling.reason == gate.PASSED else [],
    }


async def source_of(memory: Memory, call: Call) -> Source:
    if source := await memory.source(call.partition, call.id):
        return source
    raise not_found("this partition has no such source")


def routes(memory: Memory) -> Routes:
    store = memory.store

    async def listed(call: Call) -> Json:
        (before, limit), now = call.paging(), time.time()
        only = insights_memory.Filter(
            authority=queries.choice(call, "authority", Authority),
            lane=queries.choice(call, "lane", Lane),
            kind=queries.choice(call, "kind", Kind),
            lapsing=bool(queries.choice(call, "only", ["lapsing"])),
        )
        if not (scope := await memory.journal.find_scope(call.partition)):
            return {"items": [], "next": None}
        page = await insights_memory.listed(store.sql, scope, only, before, limit)
        sources = {each.id: each for each in await store.sources(scope, page.ids)}
        known = await versions.of(store, scope, page.ids, now)
        outdated = {fact.source.id for lineage in known.lineages for fact in lineage if fact.number in known.outdated}
        found = [sources[id_] for id_ in page.ids if id_ in sources]
        items = [brief(each) | {"state": versions.state_of(each, now, outdated=each.id in outdated)} for each in found]
        return {"items": items, "next": page.next or None}

    async def search(call: Call) -> Json:
        body, asker = await call.body(Search), Asker.of(memory, call)
        inquiry = asker.inquiry(body.query, as_of=moment("as_of", body.as_of, parse_end), lane_policy=body.lane_policy)
        verdict, review, _ = await asker.recall(inquiry, body.depth)
        refused = [each for each in verdict.rulings if each.reason != gate.PASSED]
        refused.sort(key=lambda each: -each.candidate.relevance)
        return {
            "status": "ADMITTED" if verdict.evidence else "UNKNOWN",
            "gate_reason": verdict.reason,
            "meaning": words.GATES.get(verdict.reason),
            "min_relevance": inquiry.min_relevance,
            "review": review,
            "admitted": [_ruling(each) for each in verdict.rulings if each.reason == gate.PASSED],
            "refused": [_ruling(each) for each in refused[:_MOST_REFUSALS]],
        }

    async def history(call: Call) -> Json:
        source, now = await source_of(memory, call), time.time()
        scope = await memory.journal.find_scope(call.partition)
        assert scope, "it has a source"
        known = await versions.of(store, scope, [source.id], now)
        return {
            "lineages": [
                [quoted(fact.extract) | {"state": known.state(fact, now)} for fact in lineage]
                for lineage in known.lineages
                if any(fact.source.id == source.id for fact in lineage)
            ],
            "doubts": [shapes.finding(each) for each in known.doubts],
        }

    async def correct(call: Call) -> Json:
        # Whether it is refused as unchanged would give the source's text away.
        call.caller.require(Right.READ)
        body, old = await call.body(Correction), await source_of(memory, call)
        try:
            return shapes.saved(await versions.correct(memory, call.partition, old, body.text))
        except versions.NotCorrectableError as error:
            raise invalid(str(error)) from None

    return [
        ("GET", "/memories", Needing(Right.READ, listed)),
        ("POST", "/recall/explain", Needing(Right.READ, search)),
        ("GET", r"/sources/([\w-]+)/history", Needing(Right.READ, history)),
        ("POST", r"/sources/([\w-]+)/correct", Needing(Right.WRITE, correct)),
    ]
