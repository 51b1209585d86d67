"""The way to either database for queries that SQLite and PostgreSQL both take, with `?` for each value."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from memvouch.evidence.sources import Scope

T = TypeVar("T")


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...

    def __iter__(self) -> Iterator[Any]: ...


class Connection(Protocol):
    def execute(self, query: str, values: Any = (), /) -> Cursor: ...

    def executemany(self, query: str, rows: Iterable[Any], /) -> object: ...


class Sql(Protocol):
    """Any method may raise StoreError. `heavy` work may take milliseconds, and leaves the event loop."""

    def within(self, scope: Scope) -> "Sql":
        """For one scope's rows. Where the database can, it hides all others."""

    async def read(self, work: Callable[[Connection], T], *, heavy: bool = False) -> T: ...

    async def rows(self, query: str, values: Any = (), *, heavy: bool = False) -> list[Any]: ...

    async def write(
        self, work: Callable[[Connection], T], patience: float, *, heavy: bool = False, synced: bool = False
    ) -> T:
        """One transaction. Other writers may run beside it, so a row that is read to be changed is updated first."""
