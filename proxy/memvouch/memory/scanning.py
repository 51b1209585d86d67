"""Finds a query's words in text that is not in the index, by a substring test that spares stemming every word."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

import numpy as np
from msgspec.structs import replace

from memvouch.evidence import scoring, speakers, words
from memvouch.evidence.sources import Source, Span
from memvouch.memory.memos import Memo
from memvouch.store.index import Hit, Matches

_MOST_HITS = 56
_SENTENCE_END = re.compile(r"[.!?。] +|\n+")


def with_scanned(
    hits: Sequence[Hit], matches: Matches, sources: Sequence[Source], terms: frozenset[str], memo: Memo | None = None
) -> tuple[list[Hit], Matches]:
    """With the `memo` of an earlier turn, a source that it had is only searched, and not read again."""
    memo = memo or Memo()
    cut = [*map(memo.of_sources(_in_lower_case), sources)]
    texts, ends = [text for each in cut for _, text in each], [*accumulate(map(len, cut))]
    holders = {term: [at for at, text in enumerate(texts) if needle in text] for term, needle in _needles(terms)}
    # Much of what was set aside is in the index as well.
    frequencies = Counter({term: len(each) for term, each in holders.items()}) | Counter(matches.frequencies)
    matches = replace(matches, total=max(len(texts), matches.total), frequencies=frequencies)
    promise = np.zeros(len(texts))
    for term, holding in holders.items():
        promise[holding] += scoring.rarity(frequencies[term], matches.total)
    promise *= np.repeat([scoring.TRUST[source.authority] for source in sources], [*map(len, cut)])

    indexed, scanned, terms_of = {(hit.source, hit.span) for hit in hits}, list[Hit](), memo.of(_terms_of)
    for at in (-promise).argsort(kind="stable")[: np.count_nonzero(promise)][: _MOST_HITS + len(hits)].tolist():
        source, own = sources[number := bisect_right(ends, at)], cut[number]
        span, place = own[at - ends[number]][0], at + 1
        if (source.id, span) not in indexed and len(scanned) < _MOST_HITS:
            said = terms_of(source.text[slice(*span)])
            where = -place, source.id, span, -1, place, source.authority, source.lane, said
            scanned.append(Hit(*where, speaker=speakers.speaker(source.text), embedded=words.is_embedded(source, span)))
    return [*hits, *scanned], matches


def _in_lower_case(source: Source) -> list[tuple[Span, str]]:
    return [(span, words.fold_case(source.text[slice(*span)])) for span in words.passages(source)]


def _terms_of(text: str) -> str:
    return f" {' '.join(words.index_terms(text))} "


def best_window(text: str, span: Span, weights: Mapping[str, float], size: int) -> Span:
    """The run of sentences in `span` that holds the most of the query in about `size` characters."""
    start, stop = span
    if stop - start <= 1.25 * size:
        return span
    edges = [start, *(found.end() for found in _SENTENCE_END.finditer(text, start, stop - 1)), stop]
    lower, needles = text[start:stop].lower(), _needles(weights)
    needles = [(term, needle) for term, needle in needles if needle in lower]
    best, most, last = span, -1.0, 0
    for first in edges:
        while last < len(edges) - 1 and edges[last] - first < size:
            last += 1
        if edges[last] - first < size:
            break
        window = lower[first - start : edges[last] - start]
        if (met := sum([weights[term] for term, needle in needles if needle in window])) > most:
            best, most = (first, edges[last]), met
    return best


def _needles(terms: Iterable[str]) -> list[tuple[str, str]]:
    """A stem is the start of its word, but for a last letter that the stemmer may have put there."""
    return [(term, term[:-1] if len(term) > 3 and term[-1] in "ei" else term) for term in terms]
