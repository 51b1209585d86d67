"""Finds passages by their words, in a time that does not grow with the store.

FTS5 only lists the passages that hold a term. Its own ranking would read a row for each of them, so
what ranking needs first, a passage's weight and length, is kept in the low bits of its number.
"""

from collections.abc import Collection, Sequence
from hashlib import blake2s
from sqlite3 import Connection

import msgspec
import numpy as np
from numpy.typing import NDArray

from memvouch.evidence import scoring
from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source
from memvouch.store.index import Filter, Matches
from memvouch.store.sqlite.rows import LIST, listed

_LOW_BITS, _LENGTH_BITS, _LENGTH_STEP = 7, 5, 4
_NOTE, _USER, _OTHER = range(3)
# Of each term the newest passages are listed: this many in all, and at least so many.
_POSTINGS, _LEAST_POSTINGS = 12_000, 400
_FILTERED = 5000
# What scores less than this share of the best could not rank among the best.
_WORTH_READING = 0.25
_LOW = np.arange(1 << _LOW_BITS)
_WORTH = np.where(_LOW >> _LENGTH_BITS == _OTHER, scoring.TRUST[Authority.ASSISTANT], 1) / (
    1 + scoring.damping((_LOW % (1 << _LENGTH_BITS) + 0.5) * _LENGTH_STEP)
)


def next_number(last: int, source: Source, length: int) -> int:
    is_note = source.lane is Lane.EXPLICIT and source.kind is not Kind.DOCUMENT
    sort = _NOTE if is_note else _USER if source.authority is Authority.USER else _OTHER
    low = sort << _LENGTH_BITS | min(length // _LENGTH_STEP, (1 << _LENGTH_BITS) - 1)
    return ((last >> _LOW_BITS) + 1) << _LOW_BITS | low


def add(db: Connection, scope: Scope, number: int, terms: str) -> None:
    db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (number, _scoped(scope, terms)))


def remove(db: Connection, scope: Scope, passages: Sequence[tuple[int, str]]) -> None:
    """Takes each passage's number, with the very terms that were added."""
    held = [(number, set(terms.split())) for number, terms in sorted(passages)]
    tokens = {term: _token(scope, term) for term in set[str]().union(*(terms for _, terms in held))}
    gone = {number: " ".join(map(tokens.__getitem__, terms)) for number, terms in held}
    # One statement, since after each this thread has to win the interpreter back from the event loop.
    query = "INSERT INTO words (words, rowid, terms) SELECT 'delete', CAST(key AS INTEGER), value FROM json_each(?)"
    db.execute(query, (msgspec.json.encode(gone).decode(),))


def _scoped(scope: Scope, terms: str) -> str:
    return " ".join([_token(scope, term) for term in set(terms.split())])


def _token(scope: Scope, term: str) -> str:
    """FTS5 moves its pages about and leaves copies behind, so it is given keyed hashes and never a word."""
    return f"{scope.number}x{blake2s(term.encode(), key=scope.key, digest_size=6).hexdigest()}"


def search(db: Connection, scope: Scope, terms: Collection[str], only: Filter, limit: int) -> Matches:
    query = """SELECT passages, notes, (SELECT min(number) FROM passages WHERE scope = :scope),
               (SELECT max(number) FROM passages WHERE scope = :scope) FROM scopes WHERE number = :scope"""
    total, notes, first, last = db.execute(query, {"scope": scope.number}).fetchone() or (0, 0, 0, 0)
    if not total or not terms:
        return Matches(total=total, notes=notes)
    most = max(_LEAST_POSTINGS, _POSTINGS // len(terms))
    phrases = {term: _token(scope, term) for term in sorted(terms)}
    lists = {term: found for term in phrases if len(found := _holding(db, phrases[term], most))}
    if not lists:
        return Matches(total=total, notes=notes)
    frequencies = {term: len(found) for term, found in lists.items()}
    cut = [term for term, found in lists.items() if len(found) == most]
    for term in cut:
        frequencies[term] = min(total, int(most * (last - first + 1) / (last - lists[term][-1] + 1)))
    if len(cut) > 1:
        # An old passage with nothing but common words of the query is in none of the lists.
        rarest = sorted(cut, key=frequencies.__getitem__)[:3]
        together = _holding(db, " AND ".join(phrases[term] for term in rarest), most)
        lists |= {term: np.concatenate([lists[term], together[together < lists[term][-1]]]) for term in rarest}
    weights = [scoring.rarity(frequencies[term], total) for term in lists]
    numbers, places = np.unique(np.concatenate([*lists.values()]), return_inverse=True)
    held = np.bincount(places, np.repeat(weights, [len(found) for found in lists.values()]))
    scores = held * _WORTH[numbers & _LOW[-1]]
    if only != Filter():
        ranked = np.array(passing(db, _best_first(numbers, scores)[:_FILTERED].tolist(), only), np.int64)
    else:
        limit = min(limit, max(limit // 4, int(np.count_nonzero(scores >= _WORTH_READING * scores.max()))))
        # Only those that can be taken are sorted.
        taken = _is_note(numbers) | (scores >= np.sort(scores)[-limit:][0])
        ranked = _best_first(numbers[taken], scores[taken])
    # What was saved on purpose must not be crowded out by what was only seen passing.
    saved = ranked[_is_note(ranked)][: limit // 4]
    return Matches(list(dict.fromkeys([*ranked[:limit].tolist(), *saved.tolist()])), total, notes, frequencies)


def _is_note(numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
    return np.equal((numbers & _LOW[-1]) >> _LENGTH_BITS, _NOTE)


def _best_first(numbers: NDArray[np.int64], scores: NDArray[np.float64]) -> NDArray[np.int64]:
    """Takes rising numbers. Of equals, the newest comes first."""
    return numbers[::-1][np.argsort(-scores[::-1], kind="stable")]


def _holding(db: Connection, expression: str, most: int) -> NDArray[np.int64]:
    query = "SELECT group_concat(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?)"
    return np.fromstring(db.execute(query, (expression, most)).fetchone()[0] or "", np.int64, sep=",")


def findable(db: Connection, numbers: Collection[int]) -> dict[int, bool]:
    """Those of the passages that can still be found, and whether each is withdrawn."""
    # One row, since handing each over would cost more than looking it up.
    query = """SELECT json_group_array(iif(withdrawn, -number, number))
               FROM json_each(?) CROSS JOIN passages ON number = value WHERE terms != ''"""
    found = msgspec.json.decode(db.execute(query, (listed(numbers),)).fetchone()[0]) if numbers else ()
    return {abs(number): number < 0 for number in found}


def passing(db: Connection, numbers: list[int], only: Filter) -> list[int]:
    query = f"""SELECT passages.number FROM passages JOIN sources ON sources.number = source
                WHERE passages.number IN {LIST} AND observed_at <= coalesce(?, observed_at) AND lane != ?"""
    values = listed(numbers), only.as_of, Lane.EXPLICIT if only.captured_only else ""
    passed = {number for (number,) in db.execute(query, values)}
    return [number for number in numbers if number in passed]
