"""Finds passages by meaning. One bit of each dimension is held in memory to pick a shortlist, and the
shortlist's vectors, a byte for each dimension, rank it.
"""

import time
from collections.abc import Sequence
from sqlite3 import Connection

import numpy as np

from memvouch.evidence.sources import Scope
from memvouch.store.index import Filter, Probe, Unembedded, Vector
from memvouch.store.sql.index import MODEL as MODEL
from memvouch.store.sql.passages import NEW, NEW_NOTE
from memvouch.store.sql.rows import listed
from memvouch.store.sql.vectors import CLAIM_SECONDS, FILTERED_SHORTLIST, LARGEST_CLAIM, SHORTLIST, claim_first, stored
from memvouch.store.sqlite import signs, words
from memvouch.store.sqlite.shelves import Shelf, Shelves

# Two ranges, so that an index can serve it.
LACKS_MODEL = f"(model < coalesce({MODEL}, 1 << 62) OR model > {MODEL})"


class Vectors:
    def __init__(self, shelves: Shelves | None = None) -> None:
        self._shelves = shelves or Shelves()

    def is_loaded(self, scope: Scope) -> bool:
        return scope.key in self._shelves.by_scope()

    @property
    def is_busy(self) -> bool:
        return any(shelf.signs.lock.locked() for shelf in self._shelves.by_scope().values())

    def search(self, db: Connection, scope: Scope, probe: Probe, only: Filter, limit: int) -> dict[int, float]:
        shelf, filtered = self._shelves.of(scope, probe.model), only != Filter()
        _catch_up(shelf, db, scope)
        shortlist = shelf.signs.nearest(probe.vector, FILTERED_SHORTLIST if filtered else SHORTLIST)
        found, kept = _vectors(shelf, db, shortlist)
        passages = [passage for passage, _ in found.values()]
        cosines = probe.cosines([vector for _, vector in found.values()])
        order = (-cosines).argsort(kind="stable")
        ranked = dict(zip(np.array(passages, np.int64)[order].tolist(), cosines[order].tolist(), strict=True))
        passing = words.passing(db, [*ranked], only) if filtered else [*ranked]
        # A vector is deleted with its passage's terms, so only one that was kept may be of a passage that has gone.
        doubtful = kept.intersection(best := passing[:limit])
        if len(words.findable(db, doubtful)) < len(doubtful) or len(found) < len(shortlist):
            # The middle copies of a repeated text lose their vectors. Their signs would crowd out all else.
            findable = words.findable(db, passages)
            with shelf.signs.lock:
                shelf.signs.remove([each for each in shortlist if each not in found or found[each][0] not in findable])
            best = [each for each in passing if each in findable][:limit]
        return {each: ranked[each] for each in best}


def _catch_up(shelf: Shelf, db: Connection, scope: Scope) -> None:
    """Rows are numbered as they are written, so what any process has added since the last look comes last."""
    query = f"""SELECT number, signs FROM vectors INDEXED BY vectors_by_scope
                WHERE scope = :scope AND model = {MODEL} AND number > :last AND signs != x''"""
    with shelf.signs.lock:
        cursor = db.execute(query, {"scope": scope.number, "model": shelf.model, "last": shelf.signs.last})
        while found := cursor.fetchmany(signs.BLOCK // 4):
            shelf.signs.extend([row[0] for row in found], b"".join([row[1] for row in found]))


def _vectors(shelf: Shelf, db: Connection, numbers: Sequence[int]) -> tuple[dict[int, tuple[int, bytes]], set[int]]:
    """The passage and vector of each row, in the order given; and those passages that came from the shelf."""
    found = dict(zip(numbers, map(shelf.vectors.get, numbers), strict=True))
    kept = {each[0] for each in found.values() if each}
    if lacking := [number for number, each in found.items() if not each]:
        query = "SELECT number, passage, vector FROM json_each(?) CROSS JOIN vectors ON number = value"
        read = {row[0]: row[1:] for row in db.execute(query, (listed(lacking),)).fetchall()}
        shelf.keep_vectors(read)
        found |= read
    return {number: each for number, each in found.items() if each}, kept


def any_waiting(db: Connection, model: str) -> bool:
    query = f"SELECT 1 FROM vectors WHERE {LACKS_MODEL} AND claimed < :now LIMIT 1"
    return bool(db.execute(query, {"model": model, "now": time.time() - CLAIM_SECONDS}).fetchall())


def claim(db: Connection, model: str, characters: int) -> list[Unembedded]:
    now = time.time()
    query = f"""SELECT passage, start, stop, source FROM vectors INDEXED BY vectors_by_model
                JOIN passages ON passages.number = passage
                WHERE %s AND claimed < :now ORDER BY model DESC, vectors.number DESC LIMIT {LARGEST_CLAIM}"""
    for which in (f"model = {NEW_NOTE}", f"model = {NEW}", f"model < coalesce({MODEL}, 1 << 62)", f"model > {MODEL}"):
        if waiting := db.execute(query % which, {"model": model, "now": now - CLAIM_SECONDS}).fetchall():
            return claim_first(db, waiting, characters, now)
    return []


def add(db: Connection, model: str, vectors: Sequence[tuple[int, Vector | None]]) -> None:
    db.execute("INSERT OR IGNORE INTO models (identity) VALUES (?)", (model,))
    # A passage that was erased in the meantime has no row, and gets none.
    take = f"DELETE FROM vectors WHERE passage = :passage AND model != {MODEL} RETURNING scope"
    put = f"""INSERT INTO vectors (scope, passage, model, signs, vector)
              VALUES (:scope, :passage, {MODEL}, :signs, :vector)"""
    for passage, vector in vectors:
        packed, quantized = stored(vector)
        values = {"passage": passage, "model": model, "signs": packed, "vector": quantized}
        for (scope,) in db.execute(take, values).fetchall():
            db.execute(put, values | {"scope": scope})
