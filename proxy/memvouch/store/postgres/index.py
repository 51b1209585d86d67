"""Search in PostgreSQL. It ranks as SQLite does, but keeps nothing in the process, so every replica finds the same."""

from collections.abc import Collection, Sequence
from functools import partial

from memvouch.evidence.sources import Scope
from memvouch.store.index import Analysis, Filter, Hit, Matches, Probe, Unembedded, Vector
from memvouch.store.postgres import vectors, words
from memvouch.store.sql.hits import COLUMNS, JOINS, hits_of
from memvouch.store.sql.index import SqlIndex
from memvouch.store.sql.rows import LIST, listed
from memvouch.store.sql.words import search

_SOURCES_A_WRITE = 4
_HITS = f"""SELECT {COLUMNS} FROM passages {JOINS} WHERE passages.number IN {LIST.replace("?", ":numbers")}
            AND passages.scope + 0 = :scope AND terms != '' ORDER BY passages.number"""
# A place has a passage for each branch of the conversation, and an application's preamble has thousands.
_AROUND = """SELECT number FROM unnest(CAST(:threads AS bigint[]), CAST(:places AS bigint[])) AS hit (thread, place),
             LATERAL (SELECT number FROM passages WHERE thread = hit.thread
                      AND place BETWEEN hit.place - :reach AND hit.place + :reach
                      ORDER BY place, number LIMIT 4 * :reach) AS beside"""


class PostgresIndex(SqlIndex):
    async def add(self, analyses: Sequence[Analysis], patience: float) -> None:
        """A source takes several round trips, and a note that is being saved waits for the transaction."""
        for at in range(0, len(analyses), _SOURCES_A_WRITE):
            await super().add(analyses[at : at + _SOURCES_A_WRITE], patience)

    async def by_words(self, scope: Scope, terms: Collection[str], only: Filter, limit: int) -> Matches:
        return await self._database.within(scope).read(
            lambda db: search(db, scope, terms, only, limit, partial(words.holding, db, scope))
        )

    async def by_meaning(self, scope: Scope, probe: Probe, only: Filter, limit: int) -> dict[int, float]:
        return await self._database.within(scope).read(lambda db: vectors.search(db, scope, probe, only, limit))

    async def hits(self, scope: Scope, numbers: Collection[int], model: str | None) -> list[Hit]:
        values = {"scope": scope.number, "numbers": listed(numbers), "model": model}
        return hits_of(await self._database.within(scope).rows(_HITS, values)) if numbers else []

    async def around(self, scope: Scope, hits: Collection[Hit], reach: int) -> set[int]:
        values = {"threads": [hit.thread for hit in hits], "places": [hit.place for hit in hits], "reach": reach}
        return {number for (number,) in await self._database.within(scope).rows(_AROUND, values)} if hits else set()

    async def unembedded(self, model: str, characters: int, patience: float) -> list[Unembedded]:
        if not (waiting := await self._database.read(lambda db: vectors.first_waiting(db, model))):
            return []
        return await self._database.write(lambda db: vectors.claim(db, waiting, model, characters), patience)

    async def add_vectors(self, model: str, made: Sequence[tuple[int, Vector | None]], patience: float) -> None:
        await self._database.write(lambda db: vectors.add(db, model, made), patience)
