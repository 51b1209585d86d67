"""Finds passages by their words, in a time that does not grow with the store.

The database only lists the passages that hold a term. To rank them there would read a row for each of them, so
what ranking needs first, a passage's weight and length, is kept in the low bits of its number.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from hashlib import blake2s
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memvouch.evidence import scoring
from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source
from memvouch.store.index import Filter, Matches
from memvouch.store.sql import Connection
from memvouch.store.sql.rows import LIST, listed

# For each group of terms, up to so many of the passages that hold them all, newest first.
Holding = Callable[[Sequence[Sequence[str]], int], list[NDArray[np.int64]]]
LOW_BITS, _LENGTH_BITS, _LENGTH_STEP = 7, 5, 4
_NOTE, _USER, _OTHER = range(3)
# Of each term the newest passages are listed: this many in all, and at least so many.
_POSTINGS, _LEAST_POSTINGS = 12_000, 400
_FILTERED = 5000
# What scores less than this share of the best could not rank among the best.
_WORTH_READING = 0.25
_LOW = np.arange(1 << LOW_BITS)
_WORTH = np.where(_LOW >> _LENGTH_BITS == _OTHER, scoring.TRUST[Authority.ASSISTANT], 1) / (
    1 + scoring.damping((_LOW % (1 << _LENGTH_BITS) + 0.5) * _LENGTH_STEP)
)


class Extent(NamedTuple):
    """How many passages of a scope can be found, how many of those are notes', and its lowest and highest numbers."""

    total: int = 0
    notes: int = 0
    first: int = 0
    last: int = 0


def next_number(last: int, source: Source, length: int) -> int:
    is_note = source.lane is Lane.EXPLICIT and source.kind is not Kind.DOCUMENT
    sort = _NOTE if is_note else _USER if source.authority is Authority.USER else _OTHER
    low = sort << _LENGTH_BITS | min(length // _LENGTH_STEP, (1 << _LENGTH_BITS) - 1)
    return ((last >> LOW_BITS) + 1) << LOW_BITS | low


def token(scope: Scope, term: str) -> bytes:
    """A database moves its pages about and leaves copies behind, so its index gets keyed hashes and never a word."""
    return blake2s(term.encode(errors="surrogatepass"), key=scope.key, digest_size=6).digest()


def search(db: Connection, scope: Scope, terms: Collection[str], only: Filter, limit: int, holding: Holding) -> Matches:
    query = """SELECT passages, notes, (SELECT min(number) FROM passages WHERE scope = :scope),
               (SELECT max(number) FROM passages WHERE scope = :scope) FROM scopes WHERE number = :scope"""
    extent = Extent(*db.execute(query, {"scope": scope.number}).fetchone() or ())
    return best(extent, terms, limit, holding, None if only == Filter() else partial(passing, db, only=only))


def best(
    extent: Extent,
    terms: Collection[str],
    limit: int,
    holding: Holding,
    allowed: Callable[[list[int]], list[int]] | None = None,
) -> Matches:
    total, notes, first, last = extent
    if not total or not terms:
        return Matches(total=total, notes=notes)
    most = max(_LEAST_POSTINGS, _POSTINGS // len(terms))
    asked = sorted(terms)
    lists = {
        term: found for term, found in zip(asked, holding([[each] for each in asked], most), strict=True) if len(found)
    }
    if not lists:
        return Matches(total=total, notes=notes)
    frequencies = {term: len(found) for term, found in lists.items()}
    cut = [term for term, found in lists.items() if len(found) == most]
    for term in cut:
        frequencies[term] = min(total, int(most * (last - first + 1) / (last - lists[term][-1] + 1)))
    if len(cut) > 1:
        # An old passage with nothing but common words of the query is in none of the lists.
        rarest = sorted(cut, key=frequencies.__getitem__)[:3]
        [together] = holding([rarest], most)
        lists |= {term: np.concatenate([lists[term], together[together < lists[term][-1]]]) for term in rarest}
    weights = [scoring.rarity(frequencies[term], total) for term in lists]
    numbers, places = np.unique(np.concatenate([*lists.values()]), return_inverse=True)
    held = np.bincount(places, np.repeat(weights, [len(found) for found in lists.values()]))
    scores = held * _WORTH[numbers & _LOW[-1]]
    if allowed:
        ranked = np.array(allowed(_best_first(numbers, scores)[:_FILTERED].tolist()), np.int64)
    else:
        limit = min(limit, max(limit // 4, int(np.count_nonzero(scores >= _WORTH_READING * scores.max()))))
        # Only those that can be taken are sorted.
        taken = _is_note(numbers) | (scores >= np.sort(scores)[-limit:][0])
        ranked = _best_first(numbers[taken], scores[taken])
    # What was saved on purpose must not be crowded out by what was only seen passing.
    saved = ranked[_is_note(ranked)][: limit // 4]
    return Matches(list(dict.fromkeys([*ranked[:limit].tolist(), *saved.tolist()])), total, notes, frequencies)


def _is_note(numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
    is_note: NDArray[np.bool_] = (numbers & _LOW[-1]) >> _LENGTH_BITS == _NOTE
    return is_note


def _best_first(numbers: NDArray[np.int64], scores: NDArray[np.float64]) -> NDArray[np.int64]:
    """Takes rising numbers. Of equals, the newest comes first."""
    return numbers[::-1][np.argsort(-scores[::-1], kind="stable")]


def passing(db: Connection, numbers: list[int], only: Filter) -> list[int]:
    query = f"""SELECT passages.number FROM passages JOIN sources ON sources.number = source
                WHERE passages.number IN {LIST} AND observed_at <= coalesce(?, observed_at) AND lane != ?"""
    values = listed(numbers), only.as_of, Lane.EXPLICIT if only.captured_only else ""
    passed = {number for (number,) in db.execute(query, values)}
    return [number for number in numbers if number in passed]
