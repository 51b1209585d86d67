"""Facts in PostgreSQL."""

from memvouch.store.facts import Unread
from memvouch.store.postgres.database import PostgresDatabase
from memvouch.store.sql import engine
from memvouch.store.sql.facts import SqlFacts

_PATIENCE = 0.25


class PostgresFacts(SqlFacts):
    _database: PostgresDatabase

    async def unread(self, limit: int) -> list[Unread]:
        """The queue is one mark, which must not pass a source that has its number and is not committed yet."""
        if not await super().unread(1):
            return []
        settled = await self._database.alone().write(lambda db: engine.of(db).last_number(db, "sources"), _PATIENCE)
        return [each for each in await super().unread(limit) if each.mark <= settled]
