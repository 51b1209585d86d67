"""The Memory service. The proxy and every other surface reach the store through it, and so pass one gate."""

import asyncio
import copy
import logging
import time
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial, reduce

from msgspec import Struct
from msgspec.structs import replace

from memvouch.context.view import Proof
from memvouch.evidence import borrowed, echoes, gate, secrets
from memvouch.evidence.borrowed import Borrowed
from memvouch.evidence.gate import Candidate, Inquiry, Verdict
from memvouch.evidence.query import Query
from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source, Status
from memvouch.memory import analysis, borrowing, identity, indexer, lineages, loans, profile, read_tokens, retrieval
from memvouch.memory.actors import Actor
from memvouch.memory.capture import Capturer
from memvouch.memory.documents import citing
from memvouch.memory.documents.intake import Intake
from memvouch.memory.documents.service import Documents
from memvouch.memory.embedding import Embeddings
from memvouch.memory.embedding.model import EmbeddingError
from memvouch.memory.entries import TENANT_WIDE, Entries
from memvouch.memory.eraser import Eraser
from memvouch.memory.erasure_log import ErasureLog
from memvouch.memory.forgetting import Forgetting
from memvouch.memory.insights.atlas import Atlases
from memvouch.memory.insights.counting import Counting
from memvouch.memory.journal import PATIENCE, SAVE_PATIENCE, Journal
from memvouch.memory.live_settings import LiveSettings
from memvouch.memory.offload import offload
from memvouch.memory.profile import Profile
from memvouch.memory.readings import Readings
from memvouch.memory.retention import Retainer
from memvouch.memory.review.background import BackgroundPass
from memvouch.memory.review.deep import DeepRecall, FastPath
from memvouch.memory.review.model import ReviewModel
from memvouch.memory.tokens import Tokenizer
from memvouch.memory.upkeep import Upkeep
from memvouch.memory.withholding import Withholding
from memvouch.receipts.checkpoints import Witness
from memvouch.receipts.keeper import Keeper
from memvouch.receipts.receipt import Review
from memvouch.receipts.signing import Signer
from memvouch.settings import Depth, LanePolicy, Settings
from memvouch.store import Batch, Store, StoredReceipt, StoreError
from memvouch.store.facts import Finding, State

_REPEAT_SECONDS = 600
_UPKEEP_SECONDS, _TIDY_SECONDS, _EMBEDDING_REST_SECONDS = 0.05, 1, 1
_FACTS_OF_A_NOTE = 64
log = logging.getLogger(__name__)


class Note(Struct, frozen=True, kw_only=True):
    text: str
    topic: str | None = None
    observed_at: float | None = None
    forget_after: float | None = None
    metadata: str | None = None
    idempotency_key: str | None = None
    private_to: str = ""
    authority: Authority = Authority.USER


class NothingToSaveError(ValueError):
    pass


class KeyReusedError(ValueError):
    pass


class SourceErasedError(ValueError):
    pass


class Memory:
    def __init__(
        self,
        store: Store,
        signer: Signer,
        tokenizer: Tokenizer,
        settings: Settings,
        embeddings: Embeddings | None = None,
        reviewer: ReviewModel | None = None,
        erasure_log: ErasureLog | None = None,
        witness: Witness | None = None,
    ) -> None:
        self.store, self.signer, self.tokenizer, self.settings = store, signer, tokenizer, settings
        self.actor, self.journal, self.capturer = Actor(), Journal(store), Capturer(store)
        self.live_settings = LiveSettings(store, settings)
        self.embeddings = embeddings or Embeddings()
        self.entries = Entries(self.journal, signer)
        self.readings = Readings(self.embeddings)
        self._eraser = Eraser(store, signer, erasure_log, self._drop_cached_text)
        self.forgetting = Forgetting(store, self.journal, self._eraser, self.entries, self.embeddings, settings)
        self.retainer = Retainer(store, self.entries, settings, self.live_settings)
        self._intake = Intake(store, self.journal, self._eraser, settings)
        self.documents = Documents(store, self.journal, self._intake, self.entries, settings)
        self._embedding = Upkeep(self._embed, _UPKEEP_SECONDS, (EmbeddingError,), _EMBEDDING_REST_SECONDS)
        self._upkeeps = [Upkeep(self._index, _UPKEEP_SECONDS), Upkeep(self._tidy, _TIDY_SECONDS), self._embedding]
        self._reviewer, self.deep = reviewer, DeepRecall(reviewer, settings.review)
        self.background = (
            BackgroundPass(reviewer, store, self.recall, self._recall_of)
            if reviewer and settings.review.background
            else None
        )
        self._upkeeps += [self.background.upkeep] if self.background else []
        self._upkeeps.append(Upkeep(self._eraser.upkeep, _TIDY_SECONDS))
        self.ledger = Keeper(store, signer, witness)
        self._upkeeps.append(Upkeep(self.ledger.upkeep, _TIDY_SECONDS))
        self.counting, self.atlases = Counting(store.sql), Atlases(store, self.embeddings)

    def acting_as(self, actor: Actor) -> "Memory":
        """The same memory, as one tenant has it. Every surface is given such a view, and so can reach no other."""
        view = copy.copy(self)
        view.actor, view.journal = actor, self.journal.of_tenant(actor.tenant)
        view.settings = self.live_settings.last(actor.tenant).settings
        view.entries = Entries(view.journal, self.signer, actor)
        parts = self.store, view.journal, self._eraser, view.entries, self.embeddings
        view.forgetting = Forgetting(*parts, view.settings)
        view.documents = Documents(self.store, view.journal, self._intake, view.entries, view.settings)
        return view

    @property
    def degraded(self) -> bool:
        """No new edit may be made."""
        return self.journal.degraded

    async def catch_up(self, partition: str) -> bool:
        """Before a request is read: learns of what was erased elsewhere. Says whether new text may be stored."""
        return True

    async def secure(self, scope: Scope, new: Sequence[Source]) -> None:
        """Before a fold: makes sure of the sources that it will stand on. Here they are committed with it."""

    async def marks_for(self, scope: Scope, quoted: Iterable[Source]) -> list[Source]:
        """What must be committed with an edit that quotes these, for an erasure to find it. Raises StaleError."""
        return await loans.take(self.store, self.journal, self.entries, scope, quoted)

    async def _recall_of(self, scope: Scope, inquiry: Inquiry) -> Verdict:
        return await self.acting_as(Actor(scope.tenant)).recall(scope.partition, inquiry)

    @asynccontextmanager
    async def running(self, *, serving: bool = False) -> AsyncIterator[None]:
        """Keeps the index and the spool moving, and closes the store at the end."""
        try:
            await self._open()
            # A command may have been given other settings than the server, so only the server lets sources go.
            of_a_server = self.counting.upkeep, self.retainer.upkeep, self._intake.reading, self._intake.tidying
            upkeeps = [*self._upkeeps, *of_a_server] if serving else self._upkeeps
            tasks = [asyncio.create_task(upkeep.run()) for upkeep in upkeeps]
            try:
                yield
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
                await self._eraser.stop()
                await self.journal.drain()
                if self.journal.waiting:
                    log.error("receipts_lost", extra={"fields": {"count": self.journal.waiting}})
                await self.ledger.stop()
        finally:
            if self.background:
                await self.background.release()
            if self._reviewer:
                await self._reviewer.close()
            await self.embeddings.close()
            await self.store.close()

    async def _open(self) -> None:
        """Until this succeeds the proxy is degraded: a store that was restored may hold what has been erased."""
        try:
            await self.ledger.start()
            await self._eraser.recover()
            self.journal.barred = ""
        except StoreError as error:
            self.journal.barred = str(error)
            self.journal.failed(error)

    def _drop_cached_text(self) -> None:
        self.capturer.transcripts.clear()
        self.readings.clear()

    async def _index(self) -> bool:
        await self.journal.drain()
        return not self.journal.degraded and await indexer.index_some(self.store, self.readings)

    async def _embed(self) -> bool:
        return not self.journal.degraded and await indexer.embed_some(self.store, self.embeddings)

    async def _tidy(self) -> bool:
        if self.journal.barred:
            await self._open()
        await self.store.tidy()
        return False

    def batch_of(self, sources: Sequence[Source]) -> Batch:
        stored = [source if source.has_text else source.as_mark(source.status) for source in sources]
        outputs = self.settings.recall.share_tool_output
        to_index = [each.id for each in stored if each.shared or (outputs and each.text and each.kind is Kind.OUTPUT)]
        return Batch(sources=stored, to_index=to_index)

    async def remember(self, partition: str, note: Note) -> Source:
        """Saves a note, ready to be recalled. The same note again within ten minutes is the same source."""
        text, _ = await offload(len(note.text), lambda: secrets.mask(echoes.strip(note.text)))
        if not text.strip():
            raise NothingToSaveError("`text` is empty, or holds nothing but evidence that memvouch itself recalled")
        said_in = note.text, note.topic or "", note.metadata or ""
        if await offload(len(note.text), lambda: any(map(Withholding.of(self.settings, partition).excludes, said_in))):
            raise NothingToSaveError("the note matches an `exclude` pattern of this partition, and was not saved")
        scope, now = await self.journal.scope(partition, SAVE_PATIENCE), time.time()
        # The note's own key is no part of what it says.
        said = note.text, note.topic, note.observed_at, note.forget_after, note.metadata, note.private_to
        kind = b"note" if note.authority is Authority.USER else note.authority.encode()
        link = identity.keyed(scope, kind, repr(said).encode())
        source = Source(
            id=await self._note_id(scope, note, link, now),
            text=text,
            authority=note.authority,
            lane=Lane.EXPLICIT,
            kind=Kind.NOTE,
            observed_at=now if note.observed_at is None else note.observed_at,
            status=Status.STORED if text == note.text else Status.MASKED,
            private_to=note.private_to,
            link=link,
            topic=note.topic and secrets.mask(note.topic)[0],
            forget_after=note.forget_after,
            metadata=note.metadata,
        )
        analysed = await offload(analysis.effort(source), lambda: analysis.analyse(scope, source))
        saved = await self.store.save(analysed, SAVE_PATIENCE, self.entries.signed(scope, "save", sources=[source.id]))
        if saved.status is Status.ERASED:
            raise SourceErasedError("what was saved with this `idempotency_key` has been erased")
        if saved.text != text:
            raise KeyReusedError("this `idempotency_key` was used before, with another text")
        self._embedding.wake()
        # The note is safe by now. If what it replaces cannot be recorded at once, the queue sees to that.
        with suppress(StoreError):
            await indexer.compare_some(self.store, scope, PATIENCE, _FACTS_OF_A_NOTE, self.readings)
        return saved

    async def _note_id(self, scope: Scope, note: Note, link: bytes, now: float) -> str:
        if note.idempotency_key is not None:
            return identity.source_id(scope, b"key", note.idempotency_key.encode())
        earlier = await self.store.linked(scope, [link])
        is_held = (
            earlier and earlier[-1].has_text and not (await self.store.sources(scope, [earlier[-1].id]))[0].forgotten_at
        )
        if is_held and (note.observed_at is not None or await self._still_holds(scope, earlier[-1], now)):
            return earlier[-1].id
        return identity.source_id(scope, link, b"%d" % len(earlier))

    async def _still_holds(self, scope: Scope, note: Source, now: float) -> bool:
        """To say a note again after something has replaced it is no repeat: it changes the fact back."""
        if now - note.observed_at >= _REPEAT_SECONDS:
            return False
        versions = await self.store.facts.versions(scope, [note.id], now)
        return all(lineage[0].source.id == note.id for lineage in versions.lineages)

    def inquiry(
        self,
        query: str,
        lane_policy: LanePolicy,
        upstream: str,
        *,
        budget_tokens: int | None = None,
        as_of: float | None = None,
        partition: str = "",
    ) -> Inquiry:
        return Inquiry(
            query=query,
            now=time.time(),
            budget_tokens=self.settings.value_for(partition, "recall_tokens")
            if budget_tokens is None
            else budget_tokens,
            min_relevance=self.settings.recall.min_relevance,
            lane_policy=lane_policy,
            upstream=upstream,
            as_of=as_of,
            share_tool_output=self.settings.recall.share_tool_output,
        )

    async def recall(self, partition: str, inquiry: Inquiry, set_aside: Sequence[Source] = ()) -> Verdict:
        candidates = await self.candidates(partition, inquiry, set_aside)
        return Verdict("no_search_terms") if candidates is None else await self.admit(candidates, inquiry)

    async def recall_at(
        self, depth: Depth, partition: str, inquiry: Inquiry, set_aside: Sequence[Source] = ()
    ) -> tuple[Verdict, Review | None]:
        inquiry = Withholding.of(self.settings, partition).screened(inquiry)
        if depth is Depth.FAST:
            return await self.recall(partition, inquiry, set_aside), None
        scope, recall = await self.journal.find_scope(partition), partial(self.recall, partition, set_aside=set_aside)
        lenders = await borrowing.scopes(self.journal, inquiry.also_read)
        return await self.deep.recall(FastPath(self.store, scope, recall, self.admit, lenders), inquiry)

    async def candidates(
        self, partition: str, inquiry: Inquiry, set_aside: Sequence[Source] = ()
    ) -> list[Candidate] | None:
        """None if the query gives nothing to search for."""
        asked_at = next(each for each in (inquiry.asked_at, inquiry.as_of, inquiry.now) if each is not None)
        if not (query := Query(inquiry.query, asked_at, inquiry.before)).terms:
            return None
        candidates = list[Candidate]()
        for scope in await borrowing.scopes(self.journal, (partition, *inquiry.also_read)):
            is_own = scope.partition == partition
            unindexed = set_aside if is_own else ()
            found = await retrieval.find(self.store, self.embeddings, scope, query, inquiry, unindexed)
            if scope.partition == self.actor.pool:
                candidates += [each for each in found if each.extract.source.id in inquiry.set_aside]
                continue
            found = await citing.cited(self.store, scope, found)
            found = await lineages.with_versions(self.store, scope, found, inquiry.as_of) if found else []
            candidates += found if is_own else borrowing.labelled(found, scope)
        return candidates

    async def admit(self, candidates: Sequence[Candidate], inquiry: Inquiry) -> Verdict:
        size = sum(map(len, inquiry.in_view)) * len(candidates) // 500
        return await offload(size, lambda: gate.admit(candidates, inquiry, self.tokenizer.counter.count))

    async def profile(self, partition: str, inquiry: Inquiry) -> Profile:
        scope, count = await self.journal.find_scope(partition), self.tokenizer.counter.count
        if partition == self.actor.pool:
            return Profile()
        own = replace(self.settings.profile, budget_tokens=self.settings.value_for(partition, "profile_tokens"))
        lenders = await borrowing.scopes(self.journal, inquiry.also_read)
        return await profile.build(self.store, scope, inquiry, own, count, lenders)

    async def vouch(self, partition: str, kind: str, verdict: Verdict) -> list[str]:
        """Enters evidence that leaves through the API in its partition's ledger, and gives each piece a read token."""
        quoted = [each.source for candidate in verdict.admitted for each in (candidate.extract, *candidate.previously)]
        homes = {source.id: borrowed.lender(source) or partition for source in quoted}
        scopes = {each.partition: each for each in await borrowing.scopes(self.journal, {partition, *homes.values()})}
        for name, scope in scopes.items():
            ids = [id_ for id_, home in homes.items() if name in (home, partition)]
            await self.entries.record(scope, kind, gate=verdict.reason, sources=ids)
        until = time.time() + self.settings.recall.read_token_seconds
        return [read_tokens.issue(scopes[homes[each.source.id]], [each.source.id], until) for each in verdict.evidence]

    async def read(self, partition: str, token: str, also_read: Sequence[str] = ()) -> list[Source]:
        """The whole sources of a piece of evidence; none if the token is no good. Raises ExpiredTokenError."""
        for scope in await borrowing.scopes(self.journal, (partition, *also_read)):
            stored = await self.store.sources(scope, read_tokens.open_(scope, token, now := time.time()))
            if found := [each for each in stored if each.has_text and not each.lapse(now)]:
                await self.entries.record(scope, "read", sources=[each.id for each in found])
                return found if scope.partition == partition else [Borrowed.of(each, scope.partition) for each in found]
        return []

    async def lapsed(self, scope: Scope, ids: Collection[str]) -> set[str]:
        """Those that have expired, been forgotten or been replaced by something that is not among them."""
        lenders = await borrowing.scopes(self.journal, self.settings.also_read(scope.partition))
        return await borrowing.lapsed(self.store, [scope, *lenders], ids)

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
