"""The index in SQLite."""

from collections.abc import Collection, Sequence
from sqlite3 import Connection

from memvouch.evidence.sources import Scope, Source
from memvouch.store.database import Database
from memvouch.store.index import Analysis, Filter, Hit, Index, Matches, Probe, Unembedded, Vector
from memvouch.store.sqlite import facts, found, passages, rows, vectors, words
from memvouch.store.sqlite.rows import SCOPE, SCOPE_WIDTH, SOURCE
from memvouch.store.sqlite.shelves import Shelves

# Past these, an operation may take milliseconds and leaves the event loop.
_HEAVY_PASSAGES, _HEAVY_BATCH = 20_000, 8


class SqliteIndex(Index):
    def __init__(self, database: Database) -> None:
        self._database, self._shelves = database, Shelves()
        self._vectors = vectors.Vectors(self._shelves)

    async def waiting(self, scope: Scope | None, limit: int) -> list[tuple[Scope, Source]]:
        where = "WHERE unindexed.scope = :scope ORDER BY source DESC" if scope else ""
        query = f"""SELECT {SCOPE}, {SOURCE} FROM unindexed CROSS JOIN sources ON sources.number = source
                    CROSS JOIN scopes ON scopes.number = unindexed.scope {where} LIMIT :limit"""
        queued = await self._database.rows(query, {"scope": scope and scope.number, "limit": limit})
        return [(Scope(*row[:SCOPE_WIDTH]), rows.source_of(row[SCOPE_WIDTH:])) for row in queued]

    async def add(self, analyses: Sequence[Analysis], patience: float) -> None:
        # Leaving the queue is the claim, so two workers never index a source twice.
        claim = """DELETE FROM unindexed WHERE scope = :scope
                   AND source = (SELECT number FROM sources WHERE scope = :scope AND id = :id) RETURNING source"""

        def write(db: Connection) -> None:
            for each in analyses:
                for (number,) in db.execute(claim, {"scope": each.scope.number, "id": each.source.id}).fetchall():
                    insert(db, number, each)

        await self._database.write(write, patience, heavy=sum(len(each.passages) for each in analyses) > _HEAVY_BATCH)

    async def pending(self, scope: Scope, model: str | None) -> int:
        unembedded = """UNION SELECT source FROM vectors JOIN passages ON passages.number = passage
                         WHERE vectors.scope = :scope AND model %s"""
        lacking = (f"< coalesce({vectors.MODEL}, 1 << 62)", f"> {vectors.MODEL}") if model is not None else ()
        query = f"""SELECT count(*) FROM (SELECT source FROM unindexed WHERE scope = :scope
                    UNION SELECT source FROM facts INDEXED BY facts_to_compare WHERE scope = :scope AND NOT compared
                    {" ".join(unembedded % each for each in lacking)})"""
        [(count,)] = await self._database.rows(query, {"scope": scope.number, "model": model}, heavy=True)
        return int(count)

    async def latest_model(self) -> str:
        query = """SELECT identity FROM vectors NOT INDEXED CROSS JOIN models ON models.number = model
                   ORDER BY vectors.number DESC LIMIT 1"""
        return next((str(identity) for (identity,) in await self._database.rows(query, heavy=True)), "")

    async def holds_any(self, scope: Scope) -> bool:
        query = """SELECT 1 FROM scopes WHERE number = ?
                   AND (passages OR EXISTS (SELECT 1 FROM unindexed WHERE scope = number))"""
        return bool(await self._database.rows(query, (scope.number,)))

    async def _is_large(self, scope: Scope, *, above: int = _HEAVY_PASSAGES) -> bool:
        query = "SELECT 1 FROM scopes WHERE number = ? AND passages > ?"
        return bool(await self._database.rows(query, (scope.number, above)))

    async def by_words(self, scope: Scope, terms: Collection[str], only: Filter, limit: int) -> Matches:
        heavy = await self._is_large(scope, above=_HEAVY_PASSAGES // max(1, len(terms) // 8)) or only != Filter()
        return await self._database.read(lambda db: words.search(db, scope, terms, only, limit), heavy=heavy)

    async def by_meaning(self, scope: Scope, probe: Probe, only: Filter, limit: int) -> dict[int, float]:
        # The first look at a scope reads all its signs.
        signs = self._shelves.of(scope, probe.model).signs
        above = _HEAVY_PASSAGES if signs.last else _HEAVY_PASSAGES // 20
        heavy = await self._is_large(scope, above=above) or only != Filter() or signs.lock.locked()
        return await self._database.read(lambda db: self._vectors.search(db, scope, probe, only, limit), heavy=heavy)

    async def hits(self, scope: Scope, numbers: Collection[int], model: str | None) -> list[Hit]:
        if not model:
            return await self._database.read(lambda db: found.read(db, scope, numbers, model))
        shelf = self._shelves.of(scope, model)
        return await self._database.read(lambda db: found.through(shelf, db, scope, numbers))

    async def around(self, scope: Scope, hits: Collection[Hit], reach: int) -> set[int]:
        return await self._database.read(lambda db: found.around(db, hits, reach))

    async def unembedded(self, model: str, characters: int, patience: float) -> list[Unembedded]:
        if not await self._database.read(lambda db: vectors.any_waiting(db, model)):
            return []
        return await self._database.write(lambda db: vectors.claim(db, model, characters), patience)

    async def add_vectors(self, model: str, made: Sequence[tuple[int, Vector | None]], patience: float) -> None:
        heavy = len(made) > _HEAVY_BATCH
        await self._database.write(lambda db: vectors.add(db, model, made), patience, heavy=heavy)


def insert(db: Connection, source_number: int, analysis: Analysis) -> None:
    passages.insert(db, source_number, analysis)
    facts.insert(db, source_number, analysis)
