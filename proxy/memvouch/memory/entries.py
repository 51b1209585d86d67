"""Signed ledger entries for what is done through the memory API. Like a receipt, one holds ids and no text."""

import time
from typing import Any

from memvouch.evidence.sources import Scope, iso_time
from memvouch.memory import identity
from memvouch.memory.actors import Actor
from memvouch.memory.journal import SAVE_PATIENCE, Journal
from memvouch.receipts.receipt import new_id
from memvouch.receipts.signing import Signer
from memvouch.store import Batch, StoredReceipt

# The ledger keeps changes to keys and to the settings file under a name that no partition can have.
TENANT_WIDE, CHANGE = "", "change"


class Entries:
    def __init__(self, journal: Journal, signer: Signer, actor: Actor | None = None) -> None:
        self._journal, self._signer = journal, signer
        self.marks = actor.marks if actor else {}

    def signed(self, scope: Scope, kind: str, **fields: Any) -> StoredReceipt:
        """Numbers in `fields` must be whole."""
        now = time.time()
        common = {"id": new_id(now), "time": iso_time(now), "scope": identity.opaque(scope)}
        signed = self._signer.sign(kind, {**fields, **self.marks, **common, "generation": scope.generation})
        return StoredReceipt(common["id"], signed, kind=kind)

    async def record(self, scope: Scope, kind: str, **fields: Any) -> bytes:
        """If the store is away, the entry waits in the spool."""
        entry = self.signed(scope, kind, **fields)
        await self._journal.record(scope, Batch(receipt=entry))
        return entry.signed

    async def change(self, change: str, **fields: Any) -> None:
        await self.record(await self._journal.scope(TENANT_WIDE, SAVE_PATIENCE), CHANGE, change=change, **fields)
