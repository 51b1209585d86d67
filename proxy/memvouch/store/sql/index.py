"""The index's queue, and how far the index has got."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby

from msgspec.structs import replace

from memvouch.evidence.sources import Scope, Source
from memvouch.store.index import Analysis, Index
from memvouch.store.sql import Connection, Sql, facts, passages, rows
from memvouch.store.sql.rows import SCOPE, SCOPE_WIDTH, SOURCE

MODEL = "(SELECT number FROM models WHERE identity = :model)"
# As a subquery, since under row-level security PostgreSQL uses no index for a condition with `coalesce` in it.
MODEL_OR_LAST = f"(SELECT coalesce({MODEL}, 1 << 62))"
# Past this many passages, a write may take milliseconds and leaves the event loop.
HEAVY_BATCH = 8
# A batch for the indexer ends with the source that takes it past this.
_BATCH_CHARACTERS = 100_000
# A source of more passages is indexed in several writes, and requests get the lock between them.
_PASSAGES_A_WRITE, _BETWEEN_WRITES = 200, 0.025


class SqlIndex(Index):
    def __init__(self, database: Sql) -> None:
        self._database = database

    async def waiting(self, scope: Scope | None, limit: int) -> list[tuple[Scope, Source]]:
        which = "WHERE unindexed.scope = :scope ORDER BY source DESC" if scope else "ORDER BY unindexed.scope, source"
        query = f"""SELECT {SCOPE}, {SOURCE} FROM unindexed CROSS JOIN sources ON sources.number = source
                    CROSS JOIN scopes ON scopes.number = unindexed.scope {which} LIMIT :limit"""
        database = self._database.within(scope) if scope else self._database

        def read(db: Connection) -> list[tuple[Scope, Source]]:
            queued, room = [], _BATCH_CHARACTERS
            for row in db.execute(query, {"scope": scope and scope.number, "limit": limit}):
                queued.append((Scope(*row[:SCOPE_WIDTH]), source := rows.source_of(row[SCOPE_WIDTH:])))
                if not scope and (room := room - len(source.text)) <= 0:
                    break
            return queued

        return await database.read(read)

    async def add(self, analyses: Sequence[Analysis], patience: float) -> None:
        for (scope, in_parts), group in groupby(analyses, key=lambda each: (each.scope, is_long(each))):
            # However small, it may be the write at which the index merges some of its segments.
            write = partial(self._database.within(scope).write, patience=patience, heavy=True)
            if not in_parts:
                await write(partial(_add, list(group)))
                continue
            for each in group:
                while await write(partial(_add_next_part, each)):  # noqa: ASYNC110
                    await asyncio.sleep(_BETWEEN_WRITES)

    async def pending(self, scope: Scope, model: str | None) -> int:
        unembedded = """UNION SELECT source FROM vectors JOIN passages ON passages.number = passage
                         WHERE vectors.scope = :scope AND model %s"""
        lacking = (f"< {MODEL_OR_LAST}", f"> {MODEL}") if model is not None else ()
        query = f"""SELECT count(*) FROM (SELECT source FROM unindexed WHERE scope = :scope
                    UNION SELECT source FROM facts INDEXED BY facts_to_compare WHERE scope = :scope AND NOT compared
                    {" ".join(unembedded % each for each in lacking)}) AS queued"""
        [(count,)] = await self._database.within(scope).rows(query, {"scope": scope.number, "model": model}, heavy=True)
        return int(count)

    async def latest_model(self) -> str:
        query = """SELECT identity FROM vectors NOT INDEXED CROSS JOIN models ON models.number = model
                   ORDER BY vectors.number DESC LIMIT 1"""
        return next((str(identity) for (identity,) in await self._database.rows(query, heavy=True)), "")

    async def holds_any(self, scope: Scope) -> bool:
        query = """SELECT 1 FROM scopes WHERE number = ?
                   AND (passages > 0 OR EXISTS (SELECT 1 FROM unindexed WHERE scope = number))"""
        return bool(await self._database.within(scope).rows(query, (scope.number,)))


def is_long(analysis: Analysis) -> bool:
    return len(analysis.passages) > _PASSAGES_A_WRITE


def _add(analyses: Sequence[Analysis], db: Connection) -> None:
    for each in analyses:
        if number := _claim(db, each):
            insert(db, number, each)


def _claim(db: Connection, analysis: Analysis) -> int | None:
    """Leaving the queue is the claim, so two workers never index a source twice, and none an erased one."""
    query = """DELETE FROM unindexed WHERE scope = :scope
               AND source = (SELECT number FROM sources WHERE scope = :scope AND id = :id) RETURNING source"""
    found = db.execute(query, {"scope": analysis.scope.number, "id": analysis.source.id}).fetchall()
    return int(found[0][0]) if found else None


def enqueue(db: Connection, scope: Scope, source_numbers: Iterable[int]) -> None:
    db.executemany("INSERT OR IGNORE INTO unindexed VALUES (?, ?)", [(scope.number, each) for each in source_numbers])


def _add_next_part(analysis: Analysis, db: Connection) -> bool:
    """Goes on from wherever any worker has got to, and says whether more is left."""
    if not (number := _claim(db, analysis)):
        return False
    [(done,)] = db.execute("SELECT count(*) FROM passages WHERE source = ?", (number,)).fetchall()
    part = replace(analysis, passages=analysis.passages[done : done + _PASSAGES_A_WRITE])
    passages.insert(db, number, part, continues=done > 0)
    if is_left := done + _PASSAGES_A_WRITE < len(analysis.passages):
        enqueue(db, analysis.scope, [number])
    else:
        facts.insert(db, number, analysis)
    return bool(is_left)


def insert(db: Connection, source_number: int, analysis: Analysis) -> None:
    passages.insert(db, source_number, analysis)
    facts.insert(db, source_number, analysis)
