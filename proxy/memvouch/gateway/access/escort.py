"""Goes with one keyed request to the provider and back: fences the provider's ids, and keeps the budget."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memvouch.gateway.access.custody import Loan
from memvouch.gateway.access.limits import Limiter, Reservation
from memvouch.gateway.callers import Caller
from memvouch.gateway.errors import RefusalError, store_unavailable
from memvouch.gateway.job import Job
from memvouch.memory.journal import PATIENCE
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.store import StoreError
from memvouch.store.sql import provider_ids
from memvouch.wire import rawjson, references
from memvouch.wire.answers import Answer
from memvouch.wire.rawjson import MalformedError
from memvouch.wire.sse import EventSplitter

# What is taken for an answer's length where the request sets no limit, or the answer broke off without its count.
USUAL_OUTPUT = 4096
_OUTPUT_LIMITS = ("max_tokens", "max_output_tokens", "max_completion_tokens")
_LARGEST_ANSWER = 16 << 20


@contextmanager
def failing_closed() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise store_unavailable(error) from None


class Escort:
    def __init__(self, memory: Memory, limiter: Limiter, caller: Caller, upstream: str, loan: Loan | None) -> None:
        self._memory, self._limiter, self._caller, self._upstream, self.loan = memory, limiter, caller, upstream, loan
        self._partition, self._reservation = "", Reservation("", ())
        self._input = self._output = 0
        self._given, self._events, self._whole = set[str](), EventSplitter(), bytearray()

    async def inspect(self, partition: str, body: bytes | None) -> None:
        """Refuses a request that would use the hosted credential on what another scope has made.

        `body` is None if it could not be decoded.
        """
        self._partition = partition
        if not self.loan:
            return
        try:
            if body is None:
                raise MalformedError
            ids = await offload(len(body) // 50, lambda: references.in_request(body)) if body else set[str]()
        except MalformedError:
            raise RefusalError(400, "invalid_request", "with a hosted credential the body must be valid JSON") from None
        if ids := ids.union(self.loan.ids):
            with failing_closed():
                scope = await self._memory.journal.find_scope(partition)
                if not (scope and await provider_ids.owns_all(self._memory.store.sql, scope, self._upstream, ids)):
                    message = "the request names a response, file or other object that this partition did not make"
                    raise RefusalError(404, "foreign_provider_id", message)

    async def reserve(self, job: Job | None) -> None:
        """Without a job the route is one whose use cannot be foreseen, and is refused only if nothing is left."""
        if not (self._caller.limits.has_budget or self._caller.tenant_limits.has_budget):
            return
        if job:
            counted = job.receipt.tokens.forwarded
            self._input = round(counted * job.track.scale) if counted else len(job.body) // 4
            self._output = _most_output(job)
        with failing_closed():
            tokens = max(1, self._input + self._output)
            self._reservation = await self._limiter.reserve(self._caller, tokens) or self._reservation

    def hear(self, decoded: bytes, streamed: bool) -> None:
        if streamed:
            self._given.update(*map(references.in_event, self._events.feed(decoded)))
        elif len(self._whole) < _LARGEST_ANSWER:
            self._whole += decoded

    async def conclude(self, job: Job | None, answer: Answer, *, was_sent: bool) -> None:
        """Before the answer's last byte, so that the caller's next request finds both done."""
        whole = bytes(self._whole)
        if self._reservation.id:
            reservation, self._reservation = self._reservation, Reservation("", ())
            tokens = (self._charge(job, answer) if job else _reported(whole)) if was_sent else 0
            await self._limiter.settle(reservation, tokens)
        if self.loan and was_sent:
            given = self._given | await offload(len(whole) // 50, lambda: references.in_answer(whole))
            with suppress(StoreError):
                if given:
                    scope = await self._memory.journal.scope(self._partition)
                    await provider_ids.add(self._memory.store.sql, scope, self._upstream, given, PATIENCE)

    def _charge(self, job: Job, answer: Answer) -> int:
        usage = answer.usage
        if answer.outcome == "background":
            return self._input + self._output
        if job.side_request and answer.outcome == "unreadable_answer" and usage.input is None:
            return 0  # A count of tokens.
        if answer.outcome != "complete":
            output = max(usage.output or 0, min(self._output, USUAL_OUTPUT))
        elif (reported := usage.output) is None:
            output = sum(job.count(part.text) for item in answer.reply for part in item.parts)
        else:
            output = reported
        return (self._input if usage.input is None else usage.input) + output


def _most_output(job: Job) -> int:
    with suppress(MalformedError):
        if job.request:
            stated = [rawjson.as_count(job.request.fields.get(name)) for name in _OUTPUT_LIMITS]
            answers = rawjson.as_count(job.request.fields.get("n")) or 1
            return max(filter(None, stated), default=USUAL_OUTPUT) * answers
    return USUAL_OUTPUT


def _reported(answer: bytes) -> int:
    """Embeddings and the like say what they took."""
    with suppress(MalformedError):
        if span := rawjson.members(answer).get("usage"):
            return rawjson.as_count(rawjson.as_object(rawjson.decode(answer[span])).get("total_tokens")) or 0
    return 0
