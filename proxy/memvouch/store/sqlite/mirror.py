"""A small scope's passages and their sources, held in memory and brought up to date before each search.

That is done while the query is being embedded, and a search then reads no row.
"""

import copy
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from sqlite3 import Connection

import msgspec
import numpy as np
from numpy.typing import NDArray

from memvouch.evidence.sources import Scope, Source
from memvouch.store.index import Hit, Matches, Mirror, Probe
from memvouch.store.sql import words
from memvouch.store.sql.index import MODEL
from memvouch.store.sql.rows import SOURCE, listed, source_of
from memvouch.store.sql.vectors import SHORTLIST
from memvouch.store.sqlite import found
from memvouch.store.sqlite.signs import Signs

# To check so many takes about as long as to embed a query.
MOST_PASSAGES = 2000
# What Python takes for a passage and its source, beside their texts and its vector.
_PASSAGE_BYTES = 2000
_SCOPE = """SELECT erasures, passages, notes, (SELECT min(number) FROM passages WHERE scope = :scope),
            (SELECT coalesce(max(number), 0) FROM passages WHERE scope = :scope) FROM scopes WHERE number = :scope"""
# All that may become of a passage once it is written, in one row. To most passages none of it happens.
_MARKS = """SELECT json_group_object(number, (terms = '') || ' ' || withdrawn || ' ' || quote(since))
            FROM passages LEFT JOIN forgotten USING (source)
            WHERE scope = :scope AND (terms = '' OR withdrawn OR since IS NOT NULL)"""
_CHANGED = """SELECT json_group_array(id) FROM sources WHERE number IN (
              SELECT source FROM facts WHERE scope = :scope AND lineage IS NOT NULL UNION ALL
              SELECT source FROM findings CROSS JOIN facts ON facts.number IN (newer, older)
              WHERE findings.scope = :scope AND state = 'open')"""
_NEW_SIGNS = f"""SELECT number, passage, signs FROM vectors INDEXED BY vectors_by_scope
                 WHERE scope = :scope AND model = {MODEL} AND number > :last AND signs != x''
                 ORDER BY number LIMIT :most + 1"""
_NEW_PLACES = """SELECT number, thread, place FROM passages WHERE scope = :scope AND number > :last
                 ORDER BY number LIMIT :most + 1"""


def is_too_large(db: Connection, scope: Scope) -> bool:
    query = "SELECT 1 FROM passages WHERE scope = ? LIMIT 1 OFFSET ?"
    return bool(db.execute(query, (scope.number, MOST_PASSAGES)).fetchall())


class SqliteMirror(Mirror):
    """It is never altered, so a search can keep to one while another thread makes the next."""

    def __init__(self) -> None:
        self._erasures, self._extent, self._last_vector = -1, words.Extent(), 0
        self._hits, self._sources, self._marks = dict[int, Hit](), dict[str, Source](), dict[int, str]()
        # The passages that hold each term, newest first.
        self._holders = dict[str, list[int]]()
        # The place and number of each passage in a conversation, in order.
        self._threads = dict[int, list[tuple[int, int]]]()
        # The signs are numbered by their places in these lists of passages and vectors.
        self._signs, self._embedded, self._vectors = Signs(), list[int](), list[bytes]()
        # What has been dropped is still weighed, until the mirror is too heavy and starts afresh.
        self.changed, self.size, self.weight = frozenset(), 0, 0

    def following(self, db: Connection, scope: Scope, model: str, most: int) -> "SqliteMirror | None":
        """The scope as it is now. None if more than `most` passages would have to be read for that."""
        values = {"scope": scope.number, "model": model, "most": most}
        db.execute("BEGIN")
        with db:
            erasures, *extent = db.execute(_SCOPE, values).fetchone()
            # After an erasure in any process, the numbers of passages may be used again.
            new = copy.copy(self) if erasures == self._erasures else SqliteMirror()
            marks = msgspec.json.decode(db.execute(_MARKS, values).fetchone()[0], type=dict[int, str])
            placed = db.execute(_NEW_PLACES, values | {"last": new._extent.last}).fetchall()
            embedded = db.execute(_NEW_SIGNS, values | {"last": new._last_vector}).fetchall()
            stale = {number for number, _ in marks.items() ^ new._marks.items()}
            stale.update([row[0] for row in placed], [row[1] for row in embedded])
            if len(stale) > most:
                return None
            if stale:
                hits = found.read(db, scope, stale, model)
                new._take_hits(hits, _sources(db, scope, {hit.source for hit in hits}))
                new._take_signs([row for row in embedded if row[1] in new._hits])
                new._take_places(placed)
                new._drop(stale.difference([hit.number for hit in hits]))
            new.changed = frozenset(msgspec.json.decode(db.execute(_CHANGED, values).fetchone()[0]))
        new._erasures, new._extent, new._marks = erasures, words.Extent(*extent), marks
        return new

    def _take_hits(self, hits: Sequence[Hit], sources: Sequence[Source]) -> None:
        added = defaultdict[str, list[int]](list)
        for hit in (hit for hit in reversed(hits) if hit.number not in self._hits):
            self.weight += _PASSAGE_BYTES + hit.terms.__sizeof__()
            for term in _terms(hit):
                added[term].append(hit.number)
        self._holders = self._holders | {term: new + self._holders.get(term, []) for term, new in added.items()}
        self._hits = self._hits | {hit.number: hit for hit in hits}
        self.weight += sum([source.text.__sizeof__() for source in sources if source.id not in self._sources])
        self._sources = self._sources | {source.id: source for source in sources}

    def _take_signs(self, rows: Sequence[tuple[int, int, bytes]]) -> None:
        if rows:
            self._signs, first = copy.copy(self._signs), len(self._embedded)
            self._signs.extend(range(first, first + len(rows)), b"".join([signs for _, _, signs in rows]))
            self._embedded = self._embedded + [passage for _, passage, _ in rows]
            self._vectors = self._vectors + [self._hits[passage].vector for _, passage, _ in rows]
            self._last_vector, self.weight = rows[-1][0], self.weight + sum(map(len, self._vectors[first:]))

    def _take_places(self, rows: Sequence[tuple[int, int, int]]) -> None:
        longer = {thread: [*self._threads.get(thread, ())] for thread in {thread for _, thread, _ in rows}}
        for number, thread, place in rows:
            insort(longer[thread], (place, number))
        self._threads, self.size = self._threads | longer, self.size + len(rows)

    def _drop(self, numbers: set[int]) -> None:
        """Those that can no longer be found, since they have been said again. An erasure starts a new mirror."""
        gone = [self._hits.pop(number) for number in numbers & self._hits.keys()]
        for hit in gone:
            for term in _terms(hit):
                holders = self._holders[term]
                at = holders.index(hit.number)
                self._holders[term] = holders[:at] + holders[at + 1 :]
        if embedded := [self._embedded.index(hit.number) for hit in gone if hit.vector]:
            self._signs = copy.copy(self._signs)
            self._signs.remove(embedded)

    def by_words(self, terms: Collection[str], limit: int) -> Matches:
        def holding(groups: Sequence[Sequence[str]], most: int) -> list[NDArray[np.int64]]:
            return [np.array(self._holding(*group)[:most], np.int64) for group in groups]

        return words.best(self._extent, terms, limit, holding)

    def _holding(self, term: str, *others: str) -> list[int]:
        holders = self._holders.get(term, [])
        return sorted({*holders}.intersection(self._holding(*others)), reverse=True) if others else holders

    def by_meaning(self, probe: Probe, limit: int) -> dict[int, float]:
        shortlist = self._signs.nearest(probe.vector, SHORTLIST)
        cosines = probe.cosines([*map(self._vectors.__getitem__, shortlist)])
        best = (-cosines).argsort(kind="stable")[:limit]
        return dict(zip([self._embedded[shortlist[at]] for at in best.tolist()], cosines[best].tolist(), strict=True))

    def hits(self, numbers: Iterable[int]) -> list[Hit]:
        return [*map(self._hits.__getitem__, sorted(self._hits.keys() & numbers))]

    def around(self, hits: Collection[Hit], reach: int) -> set[int]:
        beside = set[int]()
        for hit in hits:
            places = self._threads.get(hit.thread, [])
            first = bisect_left(places, (hit.place - reach,))
            near = places[first : first + found.BRANCHES * reach]
            beside.update([number for place, number in near if place <= hit.place + reach])
        return beside

    def sources(self, ids: Iterable[str]) -> list[Source]:
        return [*filter(None, map(self._sources.get, ids))]


def _terms(hit: Hit) -> set[str]:
    return {*hit.terms.split(), *hit.days.split()}


def _sources(db: Connection, scope: Scope, ids: Collection[str]) -> list[Source]:
    query = f"SELECT {SOURCE} FROM json_each(?) CROSS JOIN sources ON sources.id = value WHERE scope = ?"
    return [*map(source_of, db.execute(query, (listed(ids), scope.number)))] if ids else []
