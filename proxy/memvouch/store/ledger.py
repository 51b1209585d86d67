"""Where the ledger is kept: signed entries, and for each writer a Merkle log over those that it wrote."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct


class Entry(Struct, frozen=True):
    id: str
    kind: str
    signed: bytes


class Leaf(Struct, frozen=True):
    """`hashes` holds the leaf's own, then those of the subtrees of 2, 4, … leaves that it completes."""

    index: int
    id: str
    hashes: bytes


class Head(Struct, frozen=True):
    """`name` is the log's id, which changes at a fork. `checkpoint` is the newest, or empty."""

    name: str
    size: int
    checkpoint: bytes


class Log(ABC):
    """One writer's log. Several processes may keep it, so a write says whether it came first."""

    @abstractmethod
    async def head(self) -> Head: ...

    @abstractmethod
    async def waiting(self, limit: int) -> list[Entry]:
        """The oldest of the entries that wait for their leaves."""

    @abstractmethod
    async def append(self, leaves: Sequence[Leaf], patience: float) -> bool: ...

    @abstractmethod
    async def hashes(self, indexes: Collection[int]) -> dict[int, bytes]:
        """The `hashes` of these leaves."""

    @abstractmethod
    async def leaf(self, id_: str) -> Leaf | None: ...

    @abstractmethod
    async def leaves(self, start: int, stop: int, limit: int) -> list[tuple[Leaf, Entry | None]]:
        """Each with its entry as the store has that now."""

    @abstractmethod
    async def outside(self, size: int) -> list[tuple[str, bool]]:
        """The ids of entries that are not among the first `size` leaves, and whether each is newer than those."""

    async def has_moved(self) -> bool:
        """Whether the database itself can tell that it is not the one in which the checkpoint was stored."""
        return False

    @abstractmethod
    async def keep_checkpoint(self, signed: bytes, replacing: Head, patience: float) -> bool:
        """Syncs it to disk with all that it covers, unless the log's name or checkpoint has changed meanwhile."""

    @abstractmethod
    async def fork(self, name: str, entry: Entry, replacing: Head, patience: float) -> bool:
        """Renames the log, drops its checkpoint and adds the entry that says why, unless it was renamed meanwhile."""


class Ledger(ABC):
    # The log that this process writes to.
    own: Log

    @abstractmethod
    async def logs(self) -> list[Log]:
        """Every writer's, `own` first."""

    @abstractmethod
    async def add(self, entries: Sequence[Entry], public_keys: Mapping[str, bytes], patience: float) -> None:
        """Adds entries that belong to no partition, and the keys that they bring in. Syncs to disk."""

    @abstractmethod
    async def unscoped(self, kinds: Collection[str]) -> list[Entry]:
        """The entries of these kinds that belong to no partition, oldest first."""
