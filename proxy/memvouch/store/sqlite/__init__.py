"""The store that needs no set-up: one SQLite file.

Most of it is in `store/sql/`, which PostgreSQL shares. Here is what SQLite does in its own way. `blanking`, `facts`,
`insertion`, `passages`, `rows`, `scopes`, `sweep` and `transfers` hold no code: they are old names of modules there.
"""

from collections.abc import Callable
from pathlib import Path

from memvouch.evidence.sources import Scope
from memvouch.store.database import Database
from memvouch.store.sql import Connection
from memvouch.store.sql.facts import SqlFacts
from memvouch.store.sql.store import SqlStore
from memvouch.store.sql.transfers import SqlTransfers
from memvouch.store.sqlite import engine as engine  # It registers itself.
from memvouch.store.sqlite.erasures import SqliteErasures
from memvouch.store.sqlite.grouping import Grouping
from memvouch.store.sqlite.index import SqliteIndex
from memvouch.store.sqlite.ledger import SqliteLedger
from memvouch.store.sqlite.retention import SqliteRetention


class SqliteStore(SqlStore):
    def __init__(self, path: Path | Database) -> None:
        self._database = self.sql = database = path if isinstance(path, Database) else Database(path)
        self._grouping = Grouping(database)
        self.index, self.facts = SqliteIndex(database), SqlFacts(database)
        self.transfers, self.erasures = SqlTransfers(database), SqliteErasures(database)
        self.retention, self.ledger = SqliteRetention(database), SqliteLedger(database)

    async def _write_small(self, scope: Scope, work: Callable[[Connection], None], patience: float) -> None:
        await self._grouping.write(work, patience)

    async def close(self) -> None:
        await self._database.close()

    async def tidy(self) -> None:
        await self._database.checkpoint()
