"""The Memory service. The proxy and every other surface reach the store through it, and so pass one gate.

This file puts it together and keeps it running. Its jobs are in `notes.py`, `recall.py` and `listing.py`.
"""

import asyncio
import copy
import logging
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager

from memvouch.evidence.gate import Inquiry, Verdict
from memvouch.evidence.sources import Kind, Scope, Source
from memvouch.memory import heap, indexer, loans
from memvouch.memory.actors import Actor
from memvouch.memory.capture import Capturer
from memvouch.memory.documents.intake import Intake
from memvouch.memory.documents.service import Documents
from memvouch.memory.embedding import Embeddings
from memvouch.memory.embedding.model import EmbeddingError
from memvouch.memory.entries import Entries
from memvouch.memory.eraser import Eraser
from memvouch.memory.erasure_log import ErasureLog
from memvouch.memory.forgetting import Forgetting
from memvouch.memory.insights.atlas import Atlases
from memvouch.memory.insights.counting import Counting
from memvouch.memory.journal import Journal
from memvouch.memory.listing import Listing
from memvouch.memory.live_settings import LiveSettings
from memvouch.memory.memos import Memos
from memvouch.memory.notes import KeyReusedError as KeyReusedError
from memvouch.memory.notes import Note as Note
from memvouch.memory.notes import Notes
from memvouch.memory.notes import NothingToSaveError as NothingToSaveError
from memvouch.memory.notes import SourceErasedError as SourceErasedError
from memvouch.memory.readings import Readings
from memvouch.memory.recall import Recaller
from memvouch.memory.retention import Retainer
from memvouch.memory.review.background import BackgroundPass
from memvouch.memory.review.deep import DeepRecall
from memvouch.memory.review.model import ReviewModel
from memvouch.memory.tokens import Tokenizer
from memvouch.memory.transcripts import Transcripts
from memvouch.memory.upkeep import Upkeep
from memvouch.receipts.checkpoints import Witness
from memvouch.receipts.keeper import Keeper
from memvouch.receipts.signing import Signer
from memvouch.settings import Settings
from memvouch.store import Batch, Store, StoreError

_UPKEEP_SECONDS, _TIDY_SECONDS, _EMBEDDING_REST_SECONDS = 0.05, 1, 1
_TRIM_SECONDS = 20
log = logging.getLogger(__name__)


class Memory(Notes, Recaller, Listing):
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
        self.actor, self.journal = Actor(), Journal(store)
        self.capturer = Capturer(store, Transcripts(settings.cache_megabytes))
        self.live_settings = LiveSettings(store, settings)
        self.embeddings = embeddings or Embeddings()
        self.entries = Entries(self.journal, signer)
        self.readings, self.memos = Readings(self.embeddings), Memos()
        self._eraser = Eraser(store, signer, erasure_log, self._drop_cached_text)
        self.forgetting = Forgetting(store, self.journal, self._eraser, self.entries, self.embeddings, settings)
        self.retainer = Retainer(store, self.entries, settings, self.live_settings)
        self._intake = Intake(store, self.journal, self._eraser, settings)
        self.documents = Documents(store, self.journal, self._intake, self.entries, settings)
        self._embedding = Upkeep(
            self._embed, _UPKEEP_SECONDS, (EmbeddingError,), _EMBEDDING_REST_SECONDS, gives_way=True
        )
        self._upkeeps = [
            Upkeep(self._index, _UPKEEP_SECONDS, gives_way=True),
            Upkeep(self._tidy, _TIDY_SECONDS),
            self._embedding,
        ]
        self._reviewer, self.deep = reviewer, DeepRecall(reviewer, settings.review)
        self.background = (
            BackgroundPass(reviewer, store, self.recall, self._recall_of)
            if reviewer and settings.review.background
            else None
        )
        self._upkeeps += [self.background.upkeep] if self.background else []
        self._upkeeps.append(Upkeep(self._eraser.upkeep, _TIDY_SECONDS))
        self.ledger = Keeper(store, signer, witness)
        self._upkeeps.append(Upkeep(self.ledger.upkeep, _TIDY_SECONDS, gives_way=True))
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
            upkeeps = [*self._upkeeps, *of_a_server, Upkeep(self._trim, _TRIM_SECONDS)] if serving else self._upkeeps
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
        self.memos.clear()
        self.store.index.drop_cached_text()

    async def _index(self) -> bool:
        await self.journal.drain()
        return not self.journal.degraded and await indexer.index_some(self.store, self.readings)

    async def _embed(self) -> bool:
        return not self.journal.degraded and await indexer.embed_some(self.store, self.embeddings)

    async def _trim(self) -> bool:
        """The gaps that requests leave in the heap come to 10 or 20 MB. This takes about 2 ms."""
        heap.collect()
        await asyncio.to_thread(heap.trim)
        return False

    async def _tidy(self) -> bool:
        self.capturer.transcripts.drop_idle()
        if self.journal.barred:
            await self._open()
        if self.journal.degraded:
            await self.journal.drain()  # Indexing does so sooner, unless it is giving way to requests.
        await self.store.tidy()
        return False

    def batch_of(self, sources: Sequence[Source]) -> Batch:
        stored = [source if source.has_text else source.as_mark(source.status) for source in sources]
        outputs = self.settings.recall.share_tool_output
        to_index = [each.id for each in stored if each.shared or (outputs and each.text and each.kind is Kind.OUTPUT)]
        return Batch(sources=stored, to_index=to_index)
