"""Lets one partition read others of its tenant. Each is searched by itself, and one gate hears what was found."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec.structs import replace

from memvouch.evidence.borrowed import Borrowed
from memvouch.evidence.gate import Candidate
from memvouch.evidence.sources import Extract, Scope, Source
from memvouch.memory.journal import Journal
from memvouch.store import Store


async def scopes(journal: Journal, partitions: Iterable[str]) -> list[Scope]:
    """Of those that exist."""
    return [scope for partition in partitions if (scope := await journal.find_scope(partition))]


def labelled(candidates: Sequence[Candidate], lender: Scope) -> list[Candidate]:
    """`candidates` as they were found in `lender`, with each source saying so."""
    sources = dict[str, Borrowed]()

    def label(source: Source) -> Source:
        if source.id not in sources:
            sources[source.id] = Borrowed.of(source, lender.partition)
        return sources[source.id]

    return [with_sources(each, label) for each in candidates]


def with_sources(candidate: Candidate, exchange: Callable[[Source], Source]) -> Candidate:
    def moved(extract: Extract) -> Extract:
        return Extract(exchange(extract.source), extract.spans)

    return replace(
        candidate,
        extract=moved(candidate.extract),
        lineages=[[*map(moved, lineage)] for lineage in candidate.lineages],
        rivals=[*map(moved, candidate.rivals)],
        previously=[*map(moved, candidate.previously)],
        uncut=candidate.uncut and moved(candidate.uncut),
    )


async def lapsed(store: Store, readable: Sequence[Scope], ids: Collection[str]) -> set[str]:
    """Those of `ids` that no longer hold in any of these scopes, or are replaced by what is not among them."""
    now, known, holding = time.time(), set[str](), set[str]()
    for scope in readable:
        found = await store.sources(scope, ids)
        known.update(each.id for each in found)
        holding.update(each.id for each in found if each.has_text and not each.lapse(now))
        for newest, *older in (await store.facts.versions(scope, ids, None)).lineages:
            holding.difference_update(each.source.id for each in older if newest.source.id not in ids)
    return known - holding
