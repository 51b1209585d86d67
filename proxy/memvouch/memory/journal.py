"""Writes on behalf of proxied requests, which must be answered whether or not the store is."""

import asyncio
import copy
import logging
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from memvouch.evidence.sources import Scope
from memvouch.memory.actors import TENANT as TENANT
from memvouch.store import Batch, StaleError, Store, StoredReceipt, StoreError

# A tenant and a partition.
Name = tuple[str, str]
# How long a request waits for a lock. After one has given up, none waits until the store is back.
PATIENCE = 1.0
# Someone is waiting to hear that an explicit write is safe, so it waits longer.
SAVE_PATIENCE = 10.0
_SPOOL_BATCHES, _SPOOL_BYTES = 20_000, 64 << 20
_CACHED_SCOPES = 20_000
_RETRY_SECONDS = 0.05
log = logging.getLogger(__name__)


class _Shared:
    """What the journals of all tenants have in common: the store is away for all or for none."""

    def __init__(self) -> None:
        self.scopes = OrderedDict[Name, Scope]()
        self.spool, self.spooled_bytes = deque[tuple[Scope | Name, Batch]](), 0
        self.draining = asyncio.Lock()
        self.degraded, self.barred, self.dropped = False, "", 0
        self.on_change: Callable[[], None] = lambda: None
        self.on_commit: Callable[[str], None] = lambda partition: None


class Journal:
    """A partition's name is one of `tenant`'s."""

    def __init__(self, store: Store) -> None:
        self._store, self._shared, self.tenant = store, _Shared(), TENANT

    def of_tenant(self, tenant: str) -> "Journal":
        other = copy.copy(self)
        other.tenant = tenant
        return other

    @property
    def waiting(self) -> int:
        return len(self._shared.spool)

    @property
    def dropped(self) -> int:
        return self._shared.dropped

    @property
    def degraded(self) -> bool:
        return self._shared.degraded

    @degraded.setter
    def degraded(self, value: bool) -> None:
        self._shared.degraded = value

    @property
    def barred(self) -> str:
        """Why the store may not be used yet, though it might answer."""
        return self._shared.barred

    @barred.setter
    def barred(self, reason: str) -> None:
        self._shared.barred = reason

    @property
    def on_change(self) -> Callable[[], None]:
        return self._shared.on_change

    @on_change.setter
    def on_change(self, listener: Callable[[], None]) -> None:
        self._shared.on_change = listener

    def after_each_commit(self, listener: Callable[[str], None]) -> None:
        """It is told the partition."""
        self._shared.on_commit = listener

    async def find_scope(self, partition: str) -> Scope | None:
        """Read each time, since any process may have erased something. Without the store, the last reading serves."""
        if self.barred:
            raise StoreError(self.barred)
        name, known = (self.tenant, partition), self._shared.scopes
        try:
            scope = await self._store.find_scope(*name)
        except StoreError:
            if name not in known:
                raise
            return known[name]
        if scope:
            known[name] = scope
            if len(known) > _CACHED_SCOPES:
                known.popitem(last=False)
        return scope

    async def scope(self, partition: str, patience: float | None = None) -> Scope:
        """For writing."""
        if (scope := await self.find_scope(partition)) and not scope.purged:
            return scope
        if patience is None:
            patience = 0 if self.degraded else PATIENCE
        return await self._store.create_scope(self.tenant, partition, patience)

    def failed(self, error: StoreError) -> None:
        if not self.degraded:
            log.error("store_unavailable", extra={"fields": {"cause": str(error)}})
        self.degraded = True
        self.on_change()

    async def record(self, where: Scope | str, batch: Batch) -> bool:
        """Commits `batch` if it can, and says whether it did. If not, the batch waits in the spool.

        `where` is the scope as it was when the batch's text was read, or a partition if it holds none.
        """
        place = (self.tenant, where) if isinstance(where, str) else where
        try:
            if not self.degraded:
                await self._commit(place, batch)
                return True
        except StoreError as error:
            self.failed(error)
        except asyncio.CancelledError:
            self._put_aside(place, batch)
            raise
        self._put_aside(place, batch)
        return False

    async def _commit(self, where: Scope | Name, batch: Batch) -> None:
        scope = where if isinstance(where, Scope) else await self.of_tenant(where[0]).scope(where[1])
        try:
            await self._store.commit(scope, batch, PATIENCE)
        except StaleError:
            await self._store.commit(
                scope, replace(batch, edits=[(edit.erased(), proof) for edit, proof in batch.edits]), PATIENCE
            )
        self._shared.on_commit(scope.partition)

    def _put_aside(self, where: Scope | Name, batch: Batch) -> None:
        shared = self._shared
        if shared.spooled_bytes + batch.size > _SPOOL_BYTES:
            # Sources come again with the conversation's next request. A receipt does not.
            batch = Batch(receipt=batch.receipt)
        if len(shared.spool) >= _SPOOL_BATCHES:
            shared.dropped += 1
            log.error("receipt_dropped", extra={"fields": {"receipt": batch.receipt and batch.receipt.id}})
        else:
            shared.spool.append((where, batch))
            shared.spooled_bytes += batch.size
        self.on_change()

    def _spooled(self, partition: str) -> Iterator[Batch]:
        for where, batch in self._shared.spool:
            if ((where.tenant, where.partition) if isinstance(where, Scope) else where) == (self.tenant, partition):
                yield batch

    def spooled_receipt(self, partition: str, id_: str) -> StoredReceipt | None:
        receipts = (batch.receipt for batch in self._spooled(partition) if batch.receipt)
        return next((receipt for receipt in receipts if receipt.id == id_), None)

    async def flush(self, partition: str) -> None:
        """Waits until none of the partition's text is in the spool. Raises StoreError."""
        deadline = time.monotonic() + SAVE_PATIENCE
        while any(batch.sources for batch in self._spooled(partition)):
            if time.monotonic() > deadline:
                raise StoreError("some of this partition's text is still waiting to be stored")
            await self.drain()
            await asyncio.sleep(_RETRY_SECONDS if self.degraded else 0)

    async def drain(self) -> None:
        """Writes what is spooled, oldest first, and stops at the first failure."""
        if self.barred:
            return
        shared = self._shared
        try:
            async with shared.draining:
                while shared.spool:
                    where, batch = shared.spool[0]
                    await self._commit(where, batch)
                    shared.spool.popleft()
                    shared.spooled_bytes -= batch.size
                    if len(shared.spool) % 16 == 1:
                        await asyncio.sleep(0)
        except StoreError as error:
            self.failed(error)
        else:
            if self.degraded:
                log.info("store_available")
            self.degraded = False
            self.on_change()
