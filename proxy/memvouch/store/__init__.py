"""The one interface to storage. Every read and write takes a scope, and nothing crosses."""

from abc import ABC, abstractmethod
from collections.abc import Collection

from msgspec import Struct

from memvouch.context.turns import Marks, Turn
from memvouch.context.view import Edit, Proof
from memvouch.evidence.sources import Scope, Source
from memvouch.store.erasures import Erasures
from memvouch.store.facts import Facts
from memvouch.store.index import Analysis, Index
from memvouch.store.ledger import Ledger
from memvouch.store.retention import Retention
from memvouch.store.sql import Sql
from memvouch.store.transfers import Transfers


class StoreError(Exception):
    """The store cannot be used just now. The message names the cause and holds no content."""


class StaleError(StoreError):
    """Something was erased after the text of an edit had been read."""


class TurnTakenError(Exception):
    """Another request with the same history committed its edit first."""


class StoredReceipt(Struct, frozen=True):
    """`signed` is the receipt's JSON, and `edit` leads to its proof."""

    id: str
    signed: bytes
    edit: str = ""
    kind: str = "request"


class Batch(Struct):
    """Writes that are committed together or not at all. Writing a source or an edit twice is harmless."""

    sources: list[Source] = []
    # The ids of those sources that wait for the index.
    to_index: list[str] = []
    edits: list[tuple[Edit, Proof]] = []
    # A turn that must be the first with its chain and attempt; or one that has ended.
    claim: Turn | None = None
    turn: Turn | None = None
    receipt: StoredReceipt | None = None

    @property
    def size(self) -> int:
        """Roughly how many bytes it holds."""
        digests = sum(len(edit.digest.text) for edit, _ in self.edits if edit.digest)
        return 1000 + digests + sum(300 + len(source.text) for source in self.sources)


class Store(ABC):
    """Any method may raise StoreError. `patience` is how many seconds a write may wait for a lock."""

    index: Index
    facts: Facts
    transfers: Transfers
    erasures: Erasures
    retention: Retention
    ledger: Ledger
    sql: Sql

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def find_scope(self, tenant: str, partition: str) -> Scope | None: ...

    @abstractmethod
    async def create_scope(self, tenant: str, partition: str, patience: float) -> Scope: ...

    @abstractmethod
    async def scopes(self, tenant: str | None) -> list[Scope]:
        """A purged one has no readable name."""

    @abstractmethod
    async def commit(self, scope: Scope, batch: Batch, patience: float) -> None:
        """Survives the death of the process. Raises TurnTakenError if the batch's claim is not the first.

        Erased text is stored as a mark. If anything was erased since `scope` was read, an edit raises StaleError.
        """

    @abstractmethod
    async def save(self, analysis: Analysis, patience: float, entry: StoredReceipt | None = None) -> Source:
        """Stores, indexes and syncs to disk, with its ledger entry. If the id is taken, returns that source."""

    @abstractmethod
    async def sources(self, scope: Scope, ids: Collection[str]) -> list[Source]: ...

    @abstractmethod
    async def linked(self, scope: Scope, links: Collection[bytes]) -> list[Source]:
        """The sources with these links, oldest first and without their text."""

    async def last_linked(self, scope: Scope, link: bytes, most: int) -> list[Source]:
        """As `linked`, but only the newest `most`."""
        return (await self.linked(scope, [link]))[-most:]

    async def linked_after(
        self, scope: Scope, parent: str, links: Collection[bytes], ids: Collection[str]
    ) -> list[Source]:
        """As `linked`, but it may leave out what was stored before `parent`, unless that has one of `ids`."""
        return await self.linked(scope, links)

    @abstractmethod
    async def list_sources(self, scope: Scope, before: str, limit: int) -> list[Source]:
        """Newest first, starting after the source named `before` if one is."""

    @abstractmethod
    async def count(self, scope: Scope) -> int:
        """How many sources there are."""

    @abstractmethod
    async def known_chains(self, scope: Scope, chains: Collection[bytes]) -> set[bytes]: ...

    @abstractmethod
    async def turn(self, scope: Scope, chain: bytes, marks: Marks) -> Turn | None:
        """The turn whose reply had these marks, else the latest with this chain."""

    @abstractmethod
    async def edits(self, scope: Scope, last: str) -> list[tuple[Edit, Proof]]:
        """The edit named `last` and those that it builds on, oldest first."""

    @abstractmethod
    async def receipt(self, scope: Scope | None, id_: str) -> StoredReceipt | None:
        """None for the scope is for the operator's command line, which sees every partition."""

    @abstractmethod
    async def scope_of(self, receipt_id: str) -> Scope | None:
        """For the operator's command line, since a receipt does not name its partition."""

    @abstractmethod
    async def list_receipts(
        self, scope: Scope | None, before: str, limit: int, kind: str = "request"
    ) -> list[StoredReceipt]: ...

    @abstractmethod
    async def proofs(self, receipt_id: str) -> list[Proof]:
        """The proofs of the edits that a receipt's request carried, oldest first."""

    @abstractmethod
    async def add_public_key(self, key_id: str, key: bytes, patience: float) -> None: ...

    @abstractmethod
    async def public_keys(self) -> dict[str, bytes]: ...

    @abstractmethod
    async def tidy(self) -> None:
        """Housekeeping that should not fall on a request."""
