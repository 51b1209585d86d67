"""Keeps a working copy in step with its gateway: sources and receipts go there, and erasures come back.

There is one rule. Whatever the gateway does not hold is erased here, which voids the views that rely on it.
"""

import asyncio
import time
from collections.abc import Iterable, Sequence
from weakref import WeakValueDictionary

import msgspec

from memvouch.evidence.sources import Scope
from memvouch.gateway.remote.link import Link
from memvouch.gateway.remote.messages import MOST_IDS, Proven, Reported, Sync, Synced
from memvouch.memory.eraser import Eraser
from memvouch.memory.journal import PATIENCE, Journal
from memvouch.store import Store, StoredReceipt, StoreError
from memvouch.store.sqlite import outbox
from memvouch.store.sqlite.outbox import Heard

# A partition that is not in use learns of an erasure this much later.
_POLL_SECONDS = 300
# As JSON, a longer text might not fit a request.
_LONGEST_SOURCE = 8_000_000
_REMEMBERED_PROOFS = 10_000


class Courier:
    """Any method may raise StoreError."""

    def __init__(self, link: Link, store: Store, journal: Journal, eraser: Eraser) -> None:
        self._link, self._store, self._journal, self._eraser = link, store, journal, eraser
        self._locks, self._proven = WeakValueDictionary[str, asyncio.Lock](), set[str]()
        # The partitions that have something to send.
        self.due, self._polls_at = set[str](), 0.0

    async def upkeep(self) -> bool:
        if time.monotonic() >= self._polls_at:
            self.due.update(
                each.partition for each in await self._store.scopes(self._journal.tenant) if not each.purged
            )
            self._polls_at = time.monotonic() + _POLL_SECONDS
        for partition in list(self.due) if self._link.may_try else ():
            await self.sync(partition)
        return False

    async def sync(self, partition: str) -> bool:
        """Sends all that waits, and follows every erasure so far. Says whether the gateway stores new sources."""
        async with self._locks.setdefault(partition, asyncio.Lock()):
            self.due.discard(partition)
            try:
                captures, is_done = True, False
                while not is_done and (scope := await self._journal.find_scope(partition)):
                    captures, is_done = await self._exchange(scope)
            except (StoreError, asyncio.CancelledError):
                self.due.add(partition)
                raise
        return captures

    async def _exchange(self, scope: Scope) -> tuple[bool, bool]:
        waiting = await self._store.sql.read(lambda db: outbox.outgoing(db, scope), heavy=True)
        heard, stored = waiting.heard, {each.id: each for each in await self._store.sources(scope, waiting.sources)}
        sources = [each for id_ in waiting.sources if (each := stored.get(id_)) and len(each.text) <= _LONGEST_SOURCE]
        receipts = [Reported(msgspec.json.decode(each.signed), each.edit) for each in waiting.receipts.values()]
        proofs = await self._proofs(scope, waiting.receipts.values())
        reply = await self._ask(scope, Sync(heard.epoch, sources, receipts, proofs))
        self._proven = set() if len(self._proven) > _REMEMBERED_PROOFS else self._proven
        self._proven.update(each.id for each in proofs)
        was_purged = heard.epoch not in (0, reply.epoch)
        gone = {*reply.gone, *stored.keys() - {each.id for each in sources}}
        if was_purged:
            await self._eraser.purge(scope)
        elif heard.erasures != reply.erasures:
            gone |= await self.gone(
                scope, await self._store.sql.read(lambda db: outbox.relied_on(db, scope), heavy=True)
            )
        if gone and not was_purged:
            await self._eraser.erase(scope, gone)
        now = Heard(reply.epoch, reply.erasures, max(waiting.receipts, default=heard.receipt))
        if waiting.sources or now != heard:
            await self._store.sql.write(lambda db: outbox.acknowledge(db, scope, waiting.sources, now), PATIENCE)
        return reply.captures, waiting.is_all

    async def _proofs(self, scope: Scope, receipts: Iterable[StoredReceipt]) -> list[Proven]:
        found = dict[str, Proven]()
        for last in {each.edit for each in receipts if each.edit} - self._proven:
            found |= {
                edit.id: Proven(edit.id, edit.parent, proof) for edit, proof in await self._store.edits(scope, last)
            }
        return [each for each in found.values() if each.id not in self._proven]

    async def gone(self, scope: Scope, ids: Sequence[str]) -> set[str]:
        batches = (list(ids[at : at + MOST_IDS]) for at in range(0, len(ids), MOST_IDS))
        return {id_ for some in batches for id_ in (await self._ask(scope, Sync(asked=some))).gone}

    async def _ask(self, scope: Scope, message: Sync) -> Synced:
        return await self._link.ask("sync", scope.partition, message, Synced)
