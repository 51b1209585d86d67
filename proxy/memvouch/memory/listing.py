"""Shows a partition's owner what it holds: sources, receipts, and the findings that wait for a decision."""

from functools import reduce

from memvouch.context.view import Proof
from memvouch.evidence.sources import Source
from memvouch.memory.entries import TENANT_WIDE
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.parts import Parts
from memvouch.store import StoredReceipt
from memvouch.store.facts import Finding, State


class Listing(Parts):
    async def findings(self, partition: str, state: State, before: int | None, limit: int) -> list[Finding]:
        scope = await self.journal.find_scope(partition)
        return await self.store.facts.findings(scope, state, before, limit) if scope else []

    async def decide(self, partition: str, number: int, state: State) -> Finding | None:
        scope = await self.journal.find_scope(partition)
        return await self.store.facts.decide(scope, number, state, SAVE_PATIENCE) if scope else None

    async def counts(self, partition: str) -> tuple[int, int]:
        """How many sources there are, and how many of them are not fully indexed."""
        if not (scope := await self.journal.find_scope(partition)):
            return 0, 0
        return await self.store.count(scope), await self.store.index.pending(scope, self.embeddings.identity)

    async def partitions(self) -> list[str]:
        scopes = await self.store.scopes(self.actor.tenant)
        return sorted(each.partition for each in scopes if not each.purged and each.partition != TENANT_WIDE)

    async def source(self, partition: str, id_: str) -> Source | None:
        scope = await self.journal.find_scope(partition)
        found = await self.store.sources(scope, [id_]) if scope else []
        return next((source for source in found if source.has_text), None)

    async def sources(self, partition: str, before: str, limit: int) -> list[Source]:
        scope = await self.journal.find_scope(partition)
        return await self.store.list_sources(scope, before, limit) if scope else []

    async def receipt(self, partition: str, id_: str) -> StoredReceipt | None:
        if spooled := self.journal.spooled_receipt(partition, id_):
            return spooled
        scope = await self.journal.find_scope(partition)
        return await self.store.receipt(scope, id_) if scope else None

    async def receipts(self, partition: str, before: str, limit: int, kind: str = "request") -> list[StoredReceipt]:
        scope = await self.journal.find_scope(partition)
        return await self.store.list_receipts(scope, before, limit, kind) if scope else []

    async def proof(self, partition: str, receipt: StoredReceipt) -> Proof:
        scope = await self.journal.find_scope(partition) if receipt.edit else None
        proofs = [proof for _, proof in await self.store.edits(scope, receipt.edit)] if scope else []
        return reduce(Proof.then, proofs) if proofs else Proof()
