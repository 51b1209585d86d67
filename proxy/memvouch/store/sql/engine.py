"""What each database does in its own way, in the midst of a transaction that is otherwise the same."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from memvouch.evidence.sources import Scope
from memvouch.store.index import Analysis
from memvouch.store.sql import Connection

C = TypeVar("C")


class Engine(ABC, Generic[C]):
    """`C` is its kind of connection."""

    @abstractmethod
    def last_number(self, db: C, table: str) -> int:
        """No row has a higher number, and every row that is written from now on will."""

    @abstractmethod
    def write_rows(self, db: C, table: str, query: str, rows: Sequence[Any]) -> list[int | None]:
        """Runs a query that adds or fills in a row for each of `rows`. Gives the number that each returned."""

    @abstractmethod
    def passage_numbers(self, db: C, analysis: Analysis) -> list[int]:
        """New ones, rising."""

    @abstractmethod
    def add_terms(self, db: C, scope: Scope, passages: Sequence[tuple[int, str]]) -> None: ...

    @abstractmethod
    def remove_terms(self, db: C, scope: Scope, passages: Sequence[tuple[int, str]]) -> None:
        """Takes each passage's number, with the very terms that were added."""

    # The rest is for a database that leaves a copy of a row when it moves it, which an erasure must then find.

    def note_move(self, db: C, table: str, low: int, high: int) -> None:
        """Call after rows in this range were deleted."""
        return

    def note_deletion(self, db: C, scope: int) -> None:
        return

    def was_moved(self, db: C, table: str, numbers: list[int]) -> bool:
        return False

    def has_deletions(self, db: C, scope: int) -> bool:
        return False


_BY_CONNECTION: dict[type, Engine[Any]] = {}


def register(kind: type[C], engine: Engine[C]) -> None:
    _BY_CONNECTION[kind] = engine


def of(db: Connection) -> Engine[Connection]:
    return _BY_CONNECTION[type(db)]
