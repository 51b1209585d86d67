"""Erasure in PostgreSQL. The rows are gone for every reader; what is left in its files is beyond a client's reach."""

from memvouch.evidence.sources import Scope
from memvouch.store.erasures import Erasure
from memvouch.store.postgres.database import PostgresDatabase
from memvouch.store.sql import Sql
from memvouch.store.sql.erasures import Progress, SqlErasures


class PostgresErasures(SqlErasures):
    _database: PostgresDatabase

    def _erasing(self, scope: Scope) -> Sql:
        return self._database.erasing(scope)

    async def _scrub(self, erasure: Erasure, progress: Progress, patience: float) -> None:
        """Only VACUUM FULL rewrites a table, and that would lock every tenant out meanwhile."""

    async def count(self) -> int:
        # The highest number would not rise when an erasure with a lower one becomes visible.
        return int(
            (await self._database.rows("SELECT count(*) + count(*) FILTER (WHERE finished) FROM erasures"))[0][0]
        )
