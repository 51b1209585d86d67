"""PostgreSQL as a `store.sql.Sql`: which rows a piece of work can see, and which writers it waits for."""

import copy
import time
from collections.abc import Callable
from typing import Any, TypeVar

from memvouch.evidence.sources import Scope
from memvouch.store.postgres import schema
from memvouch.store.postgres.address import Address
from memvouch.store.postgres.pool import Pool, Queue
from memvouch.store.postgres.session import Session

T = TypeVar("T")
_LEAST_PATIENCE = 0.05
# Advisory locks, always taken in this order. Each scope has its own `_CHANGING` and `_ERASING`.
_WRITING, _CHANGING, _ERASING, _LOGGING = range(schema.LOCKS + 1, schema.LOCKS + 5)
_BESIDE_WRITERS = f"SELECT pg_advisory_xact_lock_shared({_WRITING}, 0)"


class PostgresDatabase:
    """It sees every scope, and its writes wait for nothing but the rows that they change. Its views differ."""

    def __init__(self, url: str) -> None:
        self.address = Address.of(url)
        self._pool = Pool(self.address, schema.opened(self.address))
        self._fence, self._locks = schema.EVERY_SCOPE, ""

    def _view(self, fence: str, *locks: str) -> "PostgresDatabase":
        view = copy.copy(self)
        view._fence, view._locks = fence, "; ".join(locks)
        return view

    def within(self, scope: Scope) -> "PostgresDatabase":
        """Such writes to one scope take turns, as all do in SQLite."""
        return self._view(
            str(scope.number), _BESIDE_WRITERS, _lock(_CHANGING, scope), _lock(_ERASING, scope, "_shared")
        )

    def adding_to(self, scope: Scope) -> "PostgresDatabase":
        """For a request's new rows. It waits for an erasure, and not for other requests or the index."""
        return self._view(str(scope.number), _BESIDE_WRITERS, _lock(_ERASING, scope, "_shared"))

    def erasing(self, scope: Scope) -> "PostgresDatabase":
        """No other write to the scope runs beside it."""
        return self._view(str(scope.number), _BESIDE_WRITERS, _lock(_CHANGING, scope), _lock(_ERASING, scope))

    def alone(self) -> "PostgresDatabase":
        """No write to any scope runs beside it. So no row can turn up later with a lower number than it has seen."""
        return self._view(schema.EVERY_SCOPE, f"SELECT pg_advisory_xact_lock({_WRITING}, 0)")

    def logging(self) -> "PostgresDatabase":
        """For the ledger's tree and checkpoints. Such writes take turns, and no other waits for them."""
        return self._view(schema.EVERY_SCOPE, f"SELECT pg_advisory_xact_lock({_LOGGING}, 0)")

    async def read(self, work: Callable[[Session], T], *, heavy: bool = False) -> T:
        def fenced(session: Session) -> T:
            if session.fence != self._fence:
                session.fence = ""
                session.script(f"SET memvouch.scope = '{self._fence}'")
                session.fence = self._fence
            return work(session)

        return await self._pool.run(Queue.HEAVY if heavy else Queue.READS, fenced)

    async def rows(self, query: str, values: Any = (), *, heavy: bool = False) -> list[Any]:
        return await self.read(lambda session: session.execute(query, values).fetchall(), heavy=heavy)

    async def write(
        self, work: Callable[[Session], T], patience: float, *, heavy: bool = False, synced: bool = False
    ) -> T:
        """Every commit is synced."""
        deadline = time.monotonic() + patience

        def transaction(session: Session) -> T:
            milliseconds = round(1000 * max(deadline - time.monotonic(), _LEAST_PATIENCE))
            settings = f"SET LOCAL memvouch.scope = '{self._fence}'; SET LOCAL lock_timeout = {milliseconds}"
            with session:
                session.script(f"BEGIN ISOLATION LEVEL READ COMMITTED; {settings}; {self._locks}")
                return work(session)

        queue = Queue.HEAVY if heavy else Queue.SAVES if synced else Queue.WRITES
        return await self._pool.run(queue, transaction, patience)

    async def close(self) -> None:
        await self._pool.close()


def _lock(kind: int, scope: Scope, mode: str = "") -> str:
    return f"SELECT pg_advisory_xact_lock{mode}({kind}, {scope.number % (1 << 31)})"
