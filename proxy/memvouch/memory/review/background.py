"""Has the model read what users said, one prompt a step, and holds what it finds for a person's review."""

import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from memvouch.evidence import gate
from memvouch.evidence.gate import Candidate, Inquiry, Verdict
from memvouch.evidence.sources import Authority, Extract, Scope, Source
from memvouch.memory.journal import PATIENCE
from memvouch.memory.review import proposing
from memvouch.memory.review.backoff import LONGEST_REST, Backoff
from memvouch.memory.review.model import Failure, ReviewError, ReviewModel
from memvouch.memory.review.proposing import Page, Proposal
from memvouch.memory.upkeep import Upkeep
from memvouch.receipts.receipt import Review
from memvouch.settings import LanePolicy
from memvouch.store import Store, StoreError
from memvouch.store.facts import Finder, Finding, State, Unread

# While the pass pauses, messages gather into one prompt.
PAUSE_SECONDS, _CALL_SECONDS = 30, 120
# The lease outlasts a step and the rest that may follow it, so that no other worker calls in the meantime.
_LEASE_SECONDS = 2 * _CALL_SECONDS + LONGEST_REST + PAUSE_SECONDS
_WINDOW, _MOST_NEW, _NEW_CHARACTERS = 64, 16, 6000
_EARLIER_EACH, _EARLIER_CHARACTERS, _SEARCH_TOKENS = 4, 4000, 1500
_ATTEMPTS_ALONE = 2
log = logging.getLogger(__name__)


class BackgroundPass:
    """`recall` takes a partition's name, which is enough only where there is one tenant."""

    def __init__(
        self,
        model: ReviewModel,
        store: Store,
        recall: Callable[[str, Inquiry], Awaitable[Verdict]],
        recall_of: Callable[[Scope, Inquiry], Awaitable[Verdict]] | None = None,
    ) -> None:
        self._model, self._store = model, store
        self._recall = recall_of or (lambda scope, inquiry: recall(scope.partition, inquiry))
        self.backoff, self.upkeep = Backoff("background"), Upkeep(self.step, PAUSE_SECONDS)
        self._lease = 0
        # A prompt takes one partition's sources from a queue of many, so some are read ahead of the store's mark.
        self._read_ahead = set[int]()
        # After a failure, the model is tried on a fixed text and then given half as much.
        self._size, self._in_doubt = _MOST_NEW, False
        self._failed_alone = list[int]()

    async def step(self) -> bool:
        """Says whether more may be waiting."""
        facts = self._store.facts
        if not await facts.unread(1) or not self.backoff.allows(0):
            return False
        self._lease = await facts.lease(self._lease, _LEASE_SECONDS, PATIENCE)
        if not self._lease or (self._in_doubt and not await self._passes_trial()):
            return False
        window = await facts.unread(_WINDOW)
        self._read_ahead = {each.mark for each in window if each.mark in self._read_ahead or not self._is_for(each)}
        batch = self._batch([each for each in window if each.mark not in self._read_ahead])
        if batch and not await self._get_through(batch):
            return False
        self._read_ahead.update(each.mark for each in batch)
        ahead = next((at for at, each in enumerate(window) if each.mark not in self._read_ahead), len(window))
        if ahead:
            await facts.mark_read(window[ahead - 1].mark, PATIENCE)
        # What has come in since is left to gather.
        return ahead < len(window) or len(window) == _WINDOW

    async def release(self) -> None:
        with suppress(StoreError):
            if self._lease:
                await self._store.facts.lease(self._lease, 0, PATIENCE)

    def _is_for(self, unread: Unread) -> bool:
        """Whether the model is to read this source."""
        source, whole = unread.source, Candidate(Extract.whole(unread.source), frozenset(), 0, 0)
        return self._model.may_read(source.private_to) and not gate.standing(whole, _inquiry(source, ""))

    def _batch(self, waiting: Sequence[Unread]) -> list[Unread]:
        """The oldest source, and the next few that are of its partition and as private as it is."""
        batch, left = list[Unread](), _NEW_CHARACTERS
        for each in waiting:
            if (each.scope, each.source.private_to) == (waiting[0].scope, waiting[0].source.private_to):
                left -= len(proposing.readable(each.source).text)
                if batch and (left < 0 or len(batch) == self._size):
                    break
                batch.append(each)
        return batch

    async def _passes_trial(self) -> bool:
        try:
            await self._model.ask(proposing.TASK, proposing.TRIAL, _CALL_SECONDS, Review(""))
        except ReviewError as error:
            self.backoff.failed(error)
            return False
        self._in_doubt = False
        return True

    async def _get_through(self, batch: Sequence[Unread]) -> bool:
        """Whether the batch has been read, or is one source that has to be given up."""
        try:
            await self._read(batch[0].scope, [proposing.readable(each.source) for each in batch])
        except ReviewError as error:
            self.backoff.failed(error)
            self._in_doubt = True
            return error.failure is not Failure.RATE_LIMITED and self._gives_up(batch)
        self.backoff.succeeded()
        self._size, self._failed_alone = min(2 * self._size, _MOST_NEW), []
        return True

    def _gives_up(self, batch: Sequence[Unread]) -> bool:
        self._size = max(1, len(batch) // 2)
        if len(batch) > 1:
            return False
        self._failed_alone = [*self._failed_alone[-_ATTEMPTS_ALONE:], batch[0].mark]
        if self._failed_alone.count(batch[0].mark) < _ATTEMPTS_ALONE:
            return False
        log.warning("review_skipped", extra={"fields": {"source": batch[0].source.id}})
        return True

    async def _read(self, scope: Scope, new: Sequence[Extract]) -> None:
        page, spent = Page(await self._earlier(scope, new), new), Review("")
        claims = await self._model.ask(proposing.TASK, page.prompt(), _CALL_SECONDS, spent)
        proposals = page.proposals(claims, await self._store.facts.of_sources(scope, page.sources))
        findings = [finding for each in proposals if (finding := await self._finding(scope, each))]
        if findings:
            await self._store.facts.record(scope, (), findings, PATIENCE)
        counts = {"sources": len(new), "claims": len(claims.facts) + len(claims.changes), "held": len(findings)}
        tokens = {"input_tokens": spent.input_tokens, "output_tokens": spent.output_tokens}
        log.info("review_read", extra={"fields": counts | tokens})

    async def _earlier(self, scope: Scope, new: Sequence[Extract]) -> list[Extract]:
        """What the user had said that is most like each new text, and still held when that was said."""
        own, ranked = {each.source.id for each in new}, list[tuple[int, Extract]]()
        for each in new:
            inquiry = replace(_inquiry(each.source, each.text), as_of=each.source.observed_at)
            found = (await self._recall(scope, inquiry)).evidence
            said = [old for old in found if old.source.authority is Authority.USER and old.source.id not in own]
            ranked += enumerate(said[:_EARLIER_EACH])
        earlier, left = list[Extract](), _EARLIER_CHARACTERS
        for _, old in sorted(ranked, key=lambda each: each[0]):
            if len(old.text) <= left and not any(map(old.overlaps, earlier)):
                earlier.append(old)
                left -= len(old.text)
        return sorted(earlier, key=lambda each: each.source.observed_at)

    async def _finding(self, scope: Scope, proposal: Proposal) -> Finding | None:
        """None if a source was erased while the model worked."""
        facts, old = self._store.facts, proposal.older
        older = await facts.add(scope, old.source, old.spans[0], PATIENCE) if old else None
        if old and not older:
            return None
        newer = await facts.add(scope, proposal.newer.source, proposal.newer.spans[0], PATIENCE)
        return Finding(newer, older, State.OPEN, Finder.MODEL, proposal.standing) if newer else None


def _inquiry(source: Source, query: str) -> Inquiry:
    """Asks with the rights of the upstream that the source came through."""
    return Inquiry(
        query=query,
        now=time.time(),
        budget_tokens=_SEARCH_TOKENS,
        min_relevance=0,
        lane_policy=LanePolicy.BLENDED,
        upstream=source.private_to,
        private=bool(source.private_to),
    )
