"""Memory that is kept by a gateway. The local store is a working copy: views, and the sources that they stand on."""

from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from memvouch.evidence.gate import Candidate, Inquiry
from memvouch.evidence.sources import Scope, Source, Status
from memvouch.gateway.remote.courier import Courier
from memvouch.gateway.remote.link import Link
from memvouch.gateway.remote.messages import MOST_IDS, Found, Lapsed, Search
from memvouch.memory.erasure_log import ErasureLog
from memvouch.memory.journal import PATIENCE
from memvouch.memory.profile import Profile
from memvouch.memory.review.model import ReviewModel
from memvouch.memory.service import Memory
from memvouch.memory.tokens import Tokenizer
from memvouch.receipts.checkpoints import Witness
from memvouch.receipts.signing import Signer
from memvouch.settings import Settings
from memvouch.store import Batch, StaleError, Store, StoreError
from memvouch.store.sqlite import outbox

# The gateway has held the profile to its budget already.
_ANY_BUDGET = 10_000_000


class RemoteMemory(Memory):
    def __init__(
        self,
        link: Link,
        store: Store,
        signer: Signer,
        tokenizer: Tokenizer,
        settings: Settings,
        reviewer: ReviewModel | None,
        erasure_log: ErasureLog,
        witness: Witness,
    ) -> None:
        super().__init__(store, signer, tokenizer, settings, None, reviewer, erasure_log, witness)
        self.link, self.courier = link, Courier(link, store, self.journal.of_tenant(settings.tenant), self._eraser)
        self.journal.after_each_commit(self.courier.due.add)

    @property
    def degraded(self) -> bool:
        return super().degraded or bool(self.link.down)

    @asynccontextmanager
    async def running(self, *, serving: bool = False) -> AsyncIterator[None]:
        async with super().running(serving=serving):
            yield
            # What is not sent now is sent at the next start.
            with suppress(StoreError):
                await self._index()

    async def _index(self) -> bool:
        await self.journal.drain()
        return not self.journal.degraded and await self.courier.upkeep()

    def batch_of(self, sources: Sequence[Source]) -> Batch:
        return replace(super().batch_of(sources), to_index=[each.id for each in sources if each.has_text])

    async def catch_up(self, partition: str) -> bool:
        await self.journal.scope(partition)
        self.courier.due.add(partition)
        with suppress(StoreError):
            return self.degraded or await self.courier.sync(partition)
        return True

    async def secure(self, scope: Scope, new: Sequence[Source]) -> None:
        if self.link.down:
            raise self.link.unavailable()
        await self.store.commit(scope, self.batch_of(new), PATIENCE)
        # If the gateway does not take one, it is erased here, and the fold is void when it comes to be committed.
        await self.courier.sync(scope.partition)

    async def marks_for(self, scope: Scope, quoted: Iterable[Source]) -> list[Source]:
        """They are stored before the gateway is asked again, so no erasure can fall between the two unnoticed."""
        stored = await self.store.sources(scope, by_id := {each.id: each for each in quoted})
        if foreign := sorted(by_id.keys() - {each.id for each in stored if each.has_text}):
            marks = [replace(by_id[id_].as_mark(Status.WITHHELD), parent="", link=outbox.EVIDENCE) for id_ in foreign]
            await self.store.commit(scope, Batch(sources=marks), PATIENCE)
            await self.store.sql.write(lambda db: outbox.rely_on(db, scope, foreign), PATIENCE)
            if await self.courier.gone(scope, foreign):
                raise StaleError("something was erased in the meantime")
        return []

    async def candidates(
        self, partition: str, inquiry: Inquiry, set_aside: Sequence[Source] = ()
    ) -> list[Candidate] | None:
        if inquiry.withheld:
            # The query may go to no server but the upstream, so only this conversation is searched.
            found = await super().candidates(partition, inquiry, set_aside)
            return found and [each for each in found if each.extract.source.id in inquiry.set_aside]
        known = {each.id: each for each in set_aside[-MOST_IDS:]}
        reply = await self.link.ask("search", partition, _search(inquiry, inquiry.query, known), Found)
        return None if reply.parts is None else reply.unpacked(known)[0]

    async def profile(self, partition: str, inquiry: Inquiry) -> Profile:
        reply = await self.link.ask("profile", partition, _search(inquiry, "", ()), Found)
        alone = replace(inquiry, query="", budget_tokens=_ANY_BUDGET, set_aside=frozenset())
        return Profile(*[await self.admit(part, alone) for part in reply.unpacked({})])

    async def lapsed(self, scope: Scope, ids: Collection[str]) -> set[str]:
        return set((await self.link.ask("lapsed", scope.partition, Lapsed(list(ids)[:MOST_IDS]), Lapsed)).ids)


def _search(inquiry: Inquiry, query: str, set_aside: Iterable[str]) -> Search:
    return Search(
        query=query,
        before=list(inquiry.before) if query else [],
        budget_tokens=inquiry.budget_tokens,
        lane_policy=inquiry.lane_policy,
        upstream=inquiry.upstream,
        private=inquiry.private,
        asked_at=inquiry.asked_at,
        mid_conversation=len(inquiry.in_view) > 1,
        set_aside=list(set_aside),
    )
