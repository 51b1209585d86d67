"""The ledger in SQLite. Writes are serial there, so entries join the log in the order of their rows."""

from memvouch.store.database import Database
from memvouch.store.ledger import Entry
from memvouch.store.sql.ledger import ENTRY, HAS_NO_LEAF, SqlLedger, SqlLog

# Found by id, since SQLite gives the number of a last row that was deleted to the next one.
LAST_LOGGED = """coalesce((SELECT number FROM leaves CROSS JOIN receipts USING (id) WHERE position < :size
                         ORDER BY position DESC LIMIT 1), 0)"""
_ANY_SIZE = 1 << 62


class SqliteLog(SqlLog):
    async def waiting(self, limit: int) -> list[Entry]:
        query = f"SELECT {ENTRY} FROM receipts WHERE number > {LAST_LOGGED} AND {HAS_NO_LEAF} ORDER BY number LIMIT :n"
        return [Entry(*row) for row in await self._database.rows(query, {"size": _ANY_SIZE, "n": limit})]

    async def outside(self, size: int) -> list[tuple[str, bool]]:
        query = f"SELECT CAST(id AS TEXT), number > {LAST_LOGGED} FROM receipts WHERE {HAS_NO_LEAF} ORDER BY number"
        return [(id_, bool(newer)) for id_, newer in await self._database.rows(query, {"size": size}, heavy=True)]


class SqliteLedger(SqlLedger):
    def __init__(self, database: Database) -> None:
        super().__init__(database, SqliteLog(database))
