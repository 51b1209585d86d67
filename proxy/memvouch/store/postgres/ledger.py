"""The ledger in PostgreSQL. Entries join the one log as they become visible, whichever replica wrote them."""

from collections.abc import Sequence

from memvouch.store.ledger import Entry, Leaf
from memvouch.store.sql import Connection
from memvouch.store.sql.ledger import ENTRY, HAS_NO_LEAF, SqlLog
from memvouch.store.sql.rows import LIST, listed


class PostgresLog(SqlLog):
    async def waiting(self, limit: int) -> list[Entry]:
        query = f"""SELECT {ENTRY} FROM receipts WHERE number = ANY(ARRAY(
                    SELECT number FROM unlogged_receipts ORDER BY number LIMIT ?)) ORDER BY number"""
        return [Entry(*row) for row in await self._database.rows(query, (limit,))]

    async def outside(self, size: int) -> list[tuple[str, bool]]:
        query = f"""SELECT id, EXISTS (SELECT 1 FROM unlogged_receipts WHERE number = receipts.number)
                    OR EXISTS (SELECT 1 FROM leaves WHERE id = receipts.id)
                    FROM receipts WHERE {HAS_NO_LEAF} ORDER BY number"""
        return await self._database.rows(query, {"size": size}, heavy=True)

    async def has_moved(self) -> bool:
        return bool(await self._database.rows("SELECT 1 FROM logs WHERE home != home()"))

    def _add(self, db: Connection, leaves: Sequence[Leaf]) -> None:
        super()._add(db, leaves)
        query = (
            f"DELETE FROM unlogged_receipts WHERE number = ANY(ARRAY(SELECT number FROM receipts WHERE id IN {LIST}))"
        )
        db.execute(query, (listed([leaf.id for leaf in leaves]),))

    def _keep(self, db: Connection, checkpoint: bytes) -> None:
        db.execute("UPDATE logs SET checkpoint = ?, home = home()", (checkpoint,))
