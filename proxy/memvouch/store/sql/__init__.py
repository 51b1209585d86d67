"""The way to either database for queries that SQLite and PostgreSQL both take, with `?` or `:name` for each value.

The modules of this folder are the store, as far as the two have it in common. `postgres/dialect.py` lists the
spellings of SQLite that a query may use, and `engine.py` what each database does in its own way.
"""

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

    def __enter__(self) -> object: ...

    def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> object:
        """Commits the transaction that was begun, or rolls it back."""


class Sql(Protocol):
    """Any method may raise StoreError. `heavy` work may take milliseconds, and leaves the event loop."""

    def within(self, scope: Scope) -> "Sql":
        """For one scope's rows. Where the database can, it hides all others. Such writes take turns."""

    async def read(self, work: Callable[[Connection], T], *, heavy: bool = False) -> T: ...

    async def rows(self, query: str, values: Any = (), *, heavy: bool = False) -> list[Any]: ...

    async def write(
        self, work: Callable[[Connection], T], patience: float, *, heavy: bool = False, synced: bool = False
    ) -> T:
        """One transaction. Other writers may run beside it, so a row that is read to be changed is updated first."""
