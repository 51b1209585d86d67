"""Finds candidates by their words and their meaning. Whether any may be used is for the gate to say."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import compress
from operator import attrgetter

import numpy as np

from memvouch.evidence import speakers
from memvouch.evidence.gate import DITTO_TOKENS, Candidate, Inquiry
from memvouch.evidence.query import Query
from memvouch.evidence.sources import Authority, Extract, Kind, Lane, Scope, Source
from memvouch.memory import ranking, scanning
from memvouch.memory.embedding import Embeddings
from memvouch.memory.endpoint import NOWHERE
from memvouch.memory.memos import Memo
from memvouch.memory.offload import offload
from memvouch.memory.ranking import Ranker, Scored
from memvouch.memory.reader import Reader
from memvouch.settings import LanePolicy
from memvouch.store import Store
from memvouch.store.index import Filter, Hit, Matches, Probe

# Each search gives so many passages, and the neighbours of the best few are added.
_POOL, _WITH_NEIGHBOURS = 90, 16
# What is less than this share as similar as the nearest could not rank among the best.
_WORTH_READING = 0.5
# The gate is given this many budgets' worth of the best, and a few of the most relevant.
_OVERSUPPLY, _LEAST_SUPPLY, _MOST_RELEVANT = 1.4, 1000, 6
_UNINDEXED = 50
# Each source that is scanned is this much work beside its text, so this many are too much for the event loop.
_CHARACTERS_FOR_A_SOURCE, _SURELY_HEAVY = 100, 200
# So many lines are read for whom they are about, and this much more of the query must be said of someone else.
_ATTRIBUTED, _OF_ANOTHER = 6, 0.3


async def find(
    store: Store,
    embeddings: Embeddings,
    scope: Scope,
    query: Query,
    inquiry: Inquiry,
    set_aside: Sequence[Source],
    reader: Reader | None = None,
) -> list[Candidate]:
    """Searches the index. What is not in it, because it is too new or is tool output, is read directly."""
    index, only = store.index, Filter(inquiry.as_of, inquiry.lane_policy is LanePolicy.OBSERVED_ONLY)
    if not (set_aside or await index.holds_any(scope)):
        return []
    private_to = NOWHERE if inquiry.withheld else inquiry.upstream if inquiry.private else ""
    reader, model, has_looked = reader or Reader(store, scope), embeddings.identity, asyncio.Event()

    async def by_meaning() -> tuple[Probe | None, dict[int, float]]:
        if not (probe := await embeddings.probe(query.text, private_to)) or probe.model != model:
            return None, {}
        await has_looked.wait()
        return probe, await reader.by_meaning(probe, only, _POOL)

    meaning = asyncio.create_task(by_meaning())
    try:
        await asyncio.sleep(0)  # The model works while the words are looked up, and so does a large scope's search.
        # The queue comes first, so that a source which leaves it meanwhile is not missed.
        waiting = [source for _, source in await index.waiting(scope, _UNINDEXED)]
        await reader.look(model)
        has_looked.set()
        days = {term for terms, _ in query.dates for term in terms}
        matches = await reader.by_words(query.terms | days, only, _POOL)
        hits = await reader.hits(matches.numbers)
        probe, nearest = await meaning if matches.total else (None, {})
    finally:
        meaning.cancel()
    similar = embeddings.similarity(np.array([*nearest.values()]))
    near = compress(nearest, ((similar >= _WORTH_READING * similar.max(initial=0)) | (len(similar) < _POOL)).tolist())
    hits += await reader.hits({*near}.difference(matches.numbers))

    sources = dict[str, Source]()

    def with_scanned() -> tuple[list[Hit], Matches]:
        sources.update((source.id, source) for source in unindexed)
        return scanning.with_scanned(hits, matches, [*sources.values()], query.terms, reader.memo)

    if unindexed := [*set_aside, *waiting]:
        size = sum([_CHARACTERS_FOR_A_SOURCE + len(source.text) // 2 for source in unindexed[:_SURELY_HEAVY]])
        hits, matches = await offload(size, with_scanned)
    await asyncio.sleep(0)  # Searching, ranking and admitting take a few milliseconds each, so streams go on between.
    ranker = Ranker(query, matches, [*nearest.values()], probe, embeddings.similarity)
    ranker.add(hits)
    if promising := ranker.best_relevance >= inquiry.min_relevance / 2:
        beside = await reader.around(ranker.best(_WITH_NEIGHBOURS), len(ranking.NEIGHBOURS))
        ranker.add(await reader.hits(beside.difference([hit.number for hit in hits])))
    chosen = _chosen(ranker.ranked(), inquiry, promising=promising)
    lacking = {each.hit.source for each in chosen if each.hit.source not in sources}
    sources |= {each.id: each for each in await reader.sources(lacking)}
    return _candidates([each for each in chosen if each.hit.source in sources], sources, ranker, reader.memo)


def _chosen(ranked: Sequence[Scored], inquiry: Inquiry, *, promising: bool) -> list[Scored]:
    """Enough of the best to fill the budget whatever the gate refuses, the most relevant, and every relevant note."""
    chosen, quoted = dict[int, Scored](), set[str]()
    # What is in view or set aside was found too, and may be much of it.
    room = _OVERSUPPLY * (2 if len(inquiry.in_view) > 1 else 1) * max(inquiry.budget_tokens, _LEAST_SUPPLY)
    for each in ranked if promising else ():
        hit, size = each.hit, each.hit.span[1] - each.hit.span[0]
        if hit.authority is Authority.ASSISTANT:
            # A model's reply is long and says little, so it is quoted in one place, and briefly.
            if hit.source in quoted:
                continue
            quoted.add(hit.source)
            size = min(size, ranking.REPLY_CHARACTERS)
        chosen[hit.number] = each
        if (room := room - DITTO_TOKENS - size // 4) < 0:
            break
    notes = [each for each in ranked if each.relevance >= inquiry.min_relevance and each.hit.lane is Lane.EXPLICIT]
    most_relevant = sorted(ranked, key=attrgetter("relevance"), reverse=True)[:_MOST_RELEVANT]
    return list((chosen | {each.hit.number: each for each in (*most_relevant, *notes)}).values())


def _candidates(chosen: Sequence[Scored], sources: Mapping[str, Source], ranker: Ranker, memo: Memo) -> list[Candidate]:
    hits, candidates = [each.hit for each in chosen], []
    terms = [*map(memo.of(_term_set), [hit.terms for hit in hits])]
    of_another = len(ranker.speakers) == 1 and _is_of_another(hits, terms, sources, ranker, memo)
    for each, hit, own in zip(chosen, hits, terms, strict=True):
        span, source = hit.span, sources[hit.source]
        if source.authority is Authority.ASSISTANT and source.kind is Kind.MESSAGE:
            span = scanning.best_window(source.text, span, ranker.weights, ranking.REPLY_CHARACTERS)
        candidates.append(
            Candidate(
                Extract(source, (span,)),
                own,
                each.score,
                each.relevance,
                each.support,
                withdrawn=hit.withdrawn,
                of_another=of_another and bool(hit.speaker),
                order=abs(hit.number),
            )
        )
    return candidates


def _term_set(terms: str) -> frozenset[str]:
    return frozenset(terms.split())


def _is_of_another(
    hits: Sequence[Hit], terms: Sequence[frozenset[str]], sources: Mapping[str, Source], ranker: Ranker, memo: Memo
) -> bool:
    """For a query that names one speaker."""
    [asked] = ranker.speakers
    weights = {term: weight for term, weight in ranker.weights.items() if term != asked}
    met = [0.0] * len(hits)
    for term, weight in weights.items():
        met = [so_far + weight if term in own else so_far for so_far, own in zip(met, terms, strict=True)]
    best = [hits[at] for at in sorted(range(len(hits)), key=met.__getitem__, reverse=True)[:_ATTRIBUTED]]
    near = {(hit.thread, hit.place + step) for hit in best for step in (-1, 0, 1)}
    lines = [
        speakers.Line(hit.speaker, sources[hit.source].text[slice(*hit.span)], hit.thread, hit.place)
        for hit in hits
        if (hit.thread, hit.place) in near
    ]
    return speakers.of_another(lines, asked, weights, memo.of(speakers.divided)) > _OF_ANOTHER
