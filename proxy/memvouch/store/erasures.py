"""The interface to forgetting. An erasure is a record first and then a series of steps, each safe to repeat."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection

from msgspec import Struct

from memvouch.evidence.sources import Scope, Source


class Erasure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Holds no text. A purge names no sources: it takes all up to `through`, and opens `generation`."""

    id: str
    time: float
    purge: bool = False
    sources: list[str] = []
    through: int = 0
    generation: int = 0
    # Hashes of the erased texts, where the erasure is repeated on a store that may never have held them.
    tombstones: list[int] = []
    # What its receipt is to say of who asked.
    marks: dict[str, str] = {}


class Erasures(ABC):
    """Any method may raise StoreError."""

    @abstractmethod
    async def begin(self, scope: Scope, erasure: Erasure, patience: float) -> Erasure:
        """Syncs the record to disk, and returns it with `through` and `generation` filled in."""

    @abstractmethod
    async def unfinished(self, idle_seconds: float) -> list[tuple[Scope, Erasure]]:
        """Those that nobody has worked on for this long."""

    @abstractmethod
    async def known(self, ids: Collection[str]) -> set[str]: ...

    @abstractmethod
    async def take_out(self, scope: Scope, erasure: Erasure, patience: float) -> None:
        """The first half of `carry_out`: no read gives the text afterwards, though the files may hold it."""

    @abstractmethod
    async def carry_out(self, scope: Scope, erasure: Erasure, patience: float) -> dict[str, int]:
        """Erases the sources and all that derives from them, down to the bytes on disk, and counts what went.

        Other writers get their turn throughout.
        """

    @abstractmethod
    async def tombstones_of(self, scope: Scope, erasure: Erasure) -> list[int]: ...

    @abstractmethod
    async def finish(self, scope: Scope, erasure: Erasure, signed: bytes, patience: float) -> bytes:
        """Puts the receipt in the ledger and syncs it. If another process was first, returns that one's."""

    @abstractmethod
    async def count(self) -> int:
        """Rises whenever any scope's text is erased."""

    @abstractmethod
    async def erased(self, scope: Scope, texts: Collection[str]) -> set[str]:
        """Those of `texts` that have a tombstone."""

    @abstractmethod
    async def scan(self, scope: Scope, matches: Callable[[str], bool], limit: int) -> list[Source]:
        """The sources whose text `matches`, oldest first."""

    @abstractmethod
    async def set_forgotten(self, scope: Scope, ids: Collection[str], since: float | None, patience: float) -> None:
        """Keeps the sources from being recalled from `since` on. None undoes that."""
