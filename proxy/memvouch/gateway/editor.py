"""Decides what is forwarded: capture, replay, plan, fold, recall, verify, commit. No trouble here fails a request."""

import logging

from msgspec.structs import replace

from memvouch.context import policy
from memvouch.context.policy import Outlook
from memvouch.context.turns import Track, Turn
from memvouch.context.verify import UnprovenError
from memvouch.context.view import View
from memvouch.evidence.side_requests import is_side_request
from memvouch.evidence.sources import Kind
from memvouch.gateway import folding, mending, recalling
from memvouch.gateway.job import Job
from memvouch.memory import replay
from memvouch.memory.capture import Captured, Origin
from memvouch.memory.journal import PATIENCE
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.settings import Capture, Compress, FoldSettings
from memvouch.store import StaleError, StoreError, TurnTakenError
from memvouch.wire.conversation import Request
from memvouch.wire.rawjson import MalformedError

_TRIES = 3
# Putting a source into a batch is as much work as reading this much text.
_PER_SOURCE = 8
log = logging.getLogger(__name__)


class Editor:
    def __init__(self, memory: Memory, settings: FoldSettings) -> None:
        self._memory, self._store, self._settings = memory, memory.store, settings

    async def prepare(self, job: Job) -> None:
        """Leaves in `job.body` what is to be forwarded, with every edit in it committed."""
        try:
            if job.request is None:
                raise MalformedError
            await self._edit_afresh(job, job.request)
        except MalformedError:
            self._fall_back(job, "unparsed")
        except StoreError as error:
            self._memory.journal.failed(error)
            self._fall_back(job, "degraded")
        except UnprovenError as objection:
            log.error("edit_refused", extra={"fields": {"receipt": job.receipt.id, "objection": str(objection)}})
            self._fall_back(job, "edit_refused")
        except Exception:
            log.exception("editor_failed", extra={"fields": {"receipt": job.receipt.id}})
            self._fall_back(job, "degraded")
        job.settle()

    async def _edit_afresh(self, job: Job, request: Request) -> None:
        """An edit is void if anything was erased while it was being made."""
        for _ in range(_TRIES):
            try:
                await self._edit(job, await self._capture(job, request))
                return
            except StaleError:
                self._fall_back(job, "erasure_under_way")

    async def _capture(self, job: Job, request: Request) -> Captured:
        if not await self._memory.catch_up(job.options.partition):
            job.options = replace(job.options, capture=Capture.OFF)
        options, memory = job.options, self._memory
        origin = Origin(
            observed_at=job.time if options.observed_at is None else options.observed_at,
            capture=options.capture is Capture.ON,
            withholding=options.withholding,
            private_to=job.upstream.name if job.upstream.private else "",
            delegated=options.delegated,
            alone=options.nameless,
        )
        counter, scope = memory.tokenizer.counter, await memory.journal.scope(options.partition)
        captured = job.captured = await memory.capturer.read(scope, request, origin, counter, hurried=True)
        job.count, job.receipt.tokens.counted_with = counter.count, counter.name
        job.side_request |= is_side_request(captured.history.conversation, from_harness=options.from_harness)
        # This is the view to send if the store cannot be asked for a better one.
        job.view = captured.transcript.view = captured.cached_view or View()
        if captured.failure:
            raise captured.failure
        return captured

    async def _edit(self, job: Job, captured: Captured) -> None:
        history, past = captured.history, await replay.find(self._store, captured)
        job.past = past
        # A harness that compacts adds its instructions to the last tool result. A user who interrupts leaves a notice.
        interrupted = any(source.kind is Kind.NOTICE for source in history.entries[-1].sources)
        job.side_request |= past.extends_result and not interrupted
        base = past.turn.track.edit if past.turn else ""
        retried = past.same if past.same and (job.side_request or past.same.is_retried_by(base, job.time)) else None
        await self._replay(job, captured, retried or past.turn)
        track = past.turn.track if past.turn else Track()
        if past.same and past.same.track.refused:
            track = replace(track, refused=past.same.track.refused, floor=1)
        outlook = job.outlook = folding.outlook_of(job, history, job.view, track, self._settings)
        if job.side_request:
            job.receipt.state = job.receipt.gate = "side_request"
            return
        if retried:
            job.turn, job.receipt.state, job.receipt.gate = retried, "retry", retried.gate
            job.rewritten |= retried.rewritten
            return
        job.turn = Turn(
            chain=history.entries[-1].chain,
            attempt=past.same.attempt + 1 if past.same else 0,
            time=job.time,
            model=history.conversation.model,
            upstream=job.upstream.name,
            base=base,
        )
        if self._memory.degraded:
            job.receipt.state = job.receipt.gate = "degraded"
            return
        await self._fold(job, captured, outlook)
        await recalling.recall(job, history, self._memory, self._settings.keep_tokens)
        if job.edits:
            await self._commit(job, captured)

    async def _replay(self, job: Job, captured: Captured, turn: Turn | None) -> None:
        job.view = await replay.view(self._store, captured.scope, turn.track.edit if turn else "", captured.cached_view)
        await mending.mend(job, captured, self._memory)
        view = captured.transcript.view = job.view
        history = captured.history

        def render() -> bytes:
            view.tokens_saved(history, job.count)
            return view.render(history.conversation)

        # A view that has just been read from the store has all its text still to count.
        size = len(history.conversation.request.body) // (100 if view is captured.cached_view else 4)
        job.body = await offload(size if view.id else 0, render)
        job.receipt.state = "replayed" if job.view.id else "unchanged"
        if turn:
            job.track, job.shadow = turn.track, turn.shadow

    async def _fold(self, job: Job, captured: Captured, outlook: Outlook) -> None:
        history, compress = captured.history, job.options.compress
        job.track, job.receipt.fold = policy.account(outlook, folded=False), "compress_off"
        if compress is Compress.SHADOW:
            await self._fold_in_shadow(job, captured, job.shadow or outlook.track)
        elif compress is not Compress.OFF:
            decision = await folding.consider(job, history, job.view, outlook, self._memory)
            job.track, job.shadow, job.receipt.fold = decision.track, None, decision.reason
            if decision.folded and decision.planned:
                job.apply(*decision.folded)
                job.view.knowing(decision.planned)
                job.rewritten, job.receipt.state = True, "folded"

    async def _fold_in_shadow(self, job: Job, captured: Captured, track: Track) -> None:
        """The same policy runs on a view of its own, which is stored and never sent."""
        history = captured.history
        track = replace(track, scale=job.track.scale, misses=job.track.misses, outlived=job.track.outlived)
        view = await replay.view(self._store, captured.scope, track.edit, job.view)
        outlook = folding.outlook_of(job, history, view, track, self._settings)
        decision = await folding.consider(job, history, view, outlook, self._memory)
        if decision.folded and decision.planned:
            job.edits.append(decision.folded[:2])
            view = decision.planned
        tokens = job.receipt.tokens.shadow = history.tokens - view.tokens_saved(history, job.count)
        job.shadow = replace(decision.track, edit=view.id, original=history.tokens, tokens=tokens)
        job.receipt.state, job.receipt.fold = "shadow", decision.reason

    async def _commit(self, job: Job, captured: Captured) -> None:
        if job.receipt.tokens.recalled:
            job.receipt.state = "folded_and_injected" if job.receipt.state == "folded" else "injected"
        job.measure()
        batch = await offload(_PER_SOURCE * len(captured.new), lambda: self._memory.batch_of(captured.new))
        batch.edits, batch.claim = job.edits, job.turn_so_far()
        try:
            await self._store.commit(captured.scope, batch, PATIENCE)
        except TurnTakenError:
            # The first edit wins. The next look finds it, and takes this request for its retry.
            self._fall_back(job, "retry")
            await self._edit(job, captured)
        else:
            job.edits, captured.new, captured.transcript.view = [], [], job.view
            self._memory.capturer.transcripts.keep(captured.transcript)

    def abandon(self, job: Job) -> None:
        """The client left while the request was being edited. What was not committed never happened."""
        if job.edits or job.receipt.tokens.forwarded is None:
            self._fall_back(job, "abandoned")
            job.turn = None

    def _fall_back(self, job: Job, state: str) -> None:
        """Drops every uncommitted edit: the last view goes out, or else the client's own bytes."""
        receipt, last = job.receipt, job.past.turn
        receipt.state = receipt.gate = state
        receipt.fold, receipt.candidates, receipt.tokens.recalled, receipt.tokens.shadow = None, [], 0, None
        job.edits, job.rewritten, job.shadow = [], False, last.shadow if last else None
        if job.captured:
            job.view = job.captured.transcript.view
            try:
                job.body = job.view.render(job.captured.history.conversation)
            except (MalformedError, LookupError):
                job.view, job.body = View(), job.captured.history.conversation.request.body
