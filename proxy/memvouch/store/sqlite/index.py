"""The index in SQLite."""

from collections.abc import Collection, Sequence

from memvouch.evidence.sources import Scope
from memvouch.store.database import Database
from memvouch.store.index import Filter, Hit, Matches, Mirror, Probe, Unembedded, Vector
from memvouch.store.sql.index import HEAVY_BATCH, SqlIndex
from memvouch.store.sql.index import insert as insert
from memvouch.store.sqlite import found, vectors, words
from memvouch.store.sqlite.shelves import Shelves

# Past these, an operation may take milliseconds and leaves the event loop.
_HEAVY_PASSAGES, _HEAVY_HITS = 20_000, 40


class SqliteIndex(SqlIndex):
    _database: Database

    def __init__(self, database: Database) -> None:
        self._database, self._shelves = database, Shelves()
        self._vectors = vectors.Vectors(self._shelves)

    async def _is_large(self, scope: Scope, *, above: int = _HEAVY_PASSAGES) -> bool:
        query = "SELECT 1 FROM scopes WHERE number = ? AND passages > ?"
        return bool(await self._database.rows(query, (scope.number, above)))

    async def mirror(self, scope: Scope, model: str | None) -> Mirror | None:
        with self._shelves.using(scope, model or "") as shelf:
            return await shelf.mirrored(self._database, scope)

    def drop_cached_text(self) -> None:
        self._shelves.drop_mirrors()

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
        # In a large scope, each of them lies on pages of its own.
        heavy = len(numbers) > _HEAVY_HITS and await self._is_large(scope)
        if not model:
            return await self._database.read(lambda db: found.read(db, scope, numbers, model), heavy=heavy)
        with self._shelves.using(scope, model) as shelf:
            return await self._database.read(lambda db: found.through(shelf, db, scope, numbers), heavy=heavy)

    async def around(self, scope: Scope, hits: Collection[Hit], reach: int) -> set[int]:
        return await self._database.read(lambda db: found.around(db, hits, reach))

    async def unembedded(self, model: str, characters: int, patience: float) -> list[Unembedded]:
        if not await self._database.read(lambda db: vectors.any_waiting(db, model)):
            return []
        return await self._database.write(lambda db: vectors.claim(db, model, characters), patience)

    async def add_vectors(self, model: str, made: Sequence[tuple[int, Vector | None]], patience: float) -> None:
        heavy = len(made) > HEAVY_BATCH
        await self._database.write(lambda db: vectors.add(db, model, made), patience, heavy=heavy)
