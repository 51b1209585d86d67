"""Finds passages by meaning: pgvector picks the shortlist whose signs are nearest, and their bytes rank it.

It compares all of a scope's signs. An approximate index would be one graph over all scopes, in which a small
scope's passages are lost among the others, and it would not give what SQLite gives.
"""

import time
from collections.abc import Sequence

from memvouch.evidence.sources import Scope
from memvouch.store.index import Filter, Probe, Unembedded, Vector
from memvouch.store.sql import Connection, vectors, words
from memvouch.store.sql.index import MODEL, MODEL_OR_LAST
from memvouch.store.sql.passages import NEW, NEW_NOTE
from memvouch.store.sql.rows import LIST, listed

# In the order in which they are embedded. Each is a range, so that an index can serve it.
_WAITING = f"model = {NEW_NOTE}", f"model = {NEW}", f"model < {MODEL_OR_LAST}", f"model > {MODEL}"
# The planner would read a whole table to learn that nothing is there, unless it is asked for the index's order.
_NEXT = "FROM vectors WHERE %s AND claimed < :now ORDER BY model DESC, number DESC"


def search(db: Connection, scope: Scope, probe: Probe, only: Filter, limit: int) -> dict[int, float]:
    query = f"""SELECT passage, vector FROM vectors WHERE passage = ANY(ARRAY(
                SELECT passage FROM vectors WHERE scope = :scope AND model = {MODEL} AND length(bits) > 0
                ORDER BY bits <~> (SELECT CAST(:asked AS varbit)), passage LIMIT :most)) ORDER BY number"""
    most = vectors.SHORTLIST if only == Filter() else vectors.FILTERED_SHORTLIST
    values = {"scope": scope.number, "model": probe.model, "asked": f"x{vectors.packed(probe.vector).hex()}"}
    found = db.execute(query, values | {"most": most}).fetchall()
    cosines = dict(zip((row[0] for row in found), probe.cosines([row[1] for row in found]).tolist(), strict=True))
    ranked = sorted(cosines, key=cosines.__getitem__, reverse=True)
    return {each: cosines[each] for each in (ranked if only == Filter() else words.passing(db, ranked, only))[:limit]}


def first_waiting(db: Connection, model: str) -> str:
    """The first of the conditions that some passage meets, if any does."""
    query = f"SELECT {', '.join(f'(SELECT TRUE {_NEXT % each} LIMIT 1)' for each in _WAITING)}"
    met = db.execute(query, {"model": model, "now": time.time() - vectors.CLAIM_SECONDS}).fetchone()
    return next((each for each, is_met in zip(_WAITING, met, strict=True) if is_met), "")


def claim(db: Connection, waiting: str, model: str, characters: int) -> list[Unembedded]:
    """Rows that another replica is claiming, or that are being erased, are passed over."""
    now = time.time()
    query = f"""SELECT passage {_NEXT % waiting} LIMIT {vectors.LARGEST_CLAIM} FOR UPDATE SKIP LOCKED"""
    locked = [each for (each,) in db.execute(query, {"model": model, "now": now - vectors.CLAIM_SECONDS}).fetchall()]
    query = f"SELECT number, start, stop, source FROM passages WHERE number IN {LIST} ORDER BY number DESC"
    return vectors.claim_first(db, db.execute(query, (listed(locked),)).fetchall(), characters, now)


def add(db: Connection, model: str, made: Sequence[tuple[int, Vector | None]]) -> None:
    """A passage that is being erased gets none. Waiting for its row could deadlock with the erasure."""
    db.execute("INSERT OR IGNORE INTO models (identity) VALUES (?)", (model,))
    query = f"""UPDATE vectors SET number = DEFAULT, model = {MODEL}, claimed = 0, signs = :signs, vector = :vector
                WHERE passage = (SELECT passage FROM vectors WHERE passage = :passage AND model != {MODEL}
                                 FOR UPDATE SKIP LOCKED)"""
    names = "passage", "model", "signs", "vector"
    db.executemany(query, [dict(zip(names, (at, model, *vectors.stored(each)), strict=True)) for at, each in made])
