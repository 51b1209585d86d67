"""The store for several replicas: PostgreSQL with pgvector. It needs the extra `postgres`."""

from memvouch.evidence.sources import Scope
from memvouch.store.postgres import engine as engine  # It registers itself.
from memvouch.store.postgres import statistics
from memvouch.store.postgres.database import PostgresDatabase
from memvouch.store.postgres.erasures import PostgresErasures
from memvouch.store.postgres.facts import PostgresFacts
from memvouch.store.postgres.index import PostgresIndex
from memvouch.store.postgres.ledger import PostgresLog
from memvouch.store.sql import Sql
from memvouch.store.sql.ledger import SqlLedger
from memvouch.store.sql.retention import SqlRetention
from memvouch.store.sql.store import SqlStore
from memvouch.store.sql.transfers import SqlTransfers


class PostgresStore(SqlStore):
    def __init__(self, url: str) -> None:
        """Blocks while it connects, and makes or upgrades the tables."""
        self.sql = self._database = database = PostgresDatabase(url)
        self.index, self.facts = PostgresIndex(database), PostgresFacts(database)
        self.transfers, self.erasures = SqlTransfers(database), PostgresErasures(database)
        self.retention = SqlRetention(database.alone())
        self.ledger = SqlLedger(database, PostgresLog(database.logging()))

    def _adding_to(self, scope: Scope) -> Sql:
        return self._database.adding_to(scope)

    async def close(self) -> None:
        await self._database.close()

    async def tidy(self) -> None:
        await statistics.refresh(self._database)
