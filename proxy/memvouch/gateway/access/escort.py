"""Goes with one keyed request to the provider and back: fences the provider's ids, and keeps the budget."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memvouch.gateway.access import meter
from memvouch.gateway.access.custody import Loan
from memvouch.gateway.access.limits import Limiter, Reservation
from memvouch.gateway.access.meter import Meter
from memvouch.gateway.callers import Caller
from memvouch.gateway.errors import RefusalError, invalid, store_unavailable
from memvouch.gateway.job import Job
from memvouch.gateway.leg import Leg
from memvouch.gateway.relay import Tap
from memvouch.memory.journal import PATIENCE
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.store import StoreError
from memvouch.store.sql import provider_ids
from memvouch.wire import crowding, references
from memvouch.wire.answers import Answer
from memvouch.wire.rawjson import MalformedError
from memvouch.wire.sse import EventSplitter

# Of a longer answer only the end is kept, where its usage is.
_LARGEST_ANSWER, _END = 16 << 20, 4096
# These cost nothing. A response that is cancelled or fetched states its usage again, and was charged when it began.
_FREE = re.compile(r"(GET|HEAD|DELETE) .*|POST .*/(cancel|count_tokens|input_tokens)/?")


@contextmanager
def failing_closed() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise store_unavailable(error) from None


class Escort:
    def __init__(self, memory: Memory, limiter: Limiter, caller: Caller, leg: Leg, loan: Loan | None) -> None:
        self._memory, self._limiter, self._caller, self._leg, self.loan = memory, limiter, caller, leg, loan
        self._partition, self._in_thread = "", False
        self._held: tuple[Reservation, Meter] | None = None
        # A file's content is its sender's own words, and could name anyone's ids.
        self._learns_ids = bool(loan) and not leg.route.path.rstrip("/").endswith("/content")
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
            ids = await offload(len(body) // 10, lambda: references.in_request(body)) if body else set[str]()
        except MalformedError:
            most = f"{crowding.MOST_VALUES:,} values at most"
            raise invalid(f"with a hosted credential the body must be valid JSON, of {most}") from None
        if body:
            # Some routes also take a form, and one body can be both.
            self._leg.headers["Content-Type"], self._in_thread = "application/json", b'"thread"' in body
        if ids := ids.union(self.loan.ids):
            with failing_closed():
                scope, upstream = await self._memory.journal.find_scope(partition), self._leg.upstream.name
                if not (scope and await provider_ids.owns_all(self._memory.store.sql, scope, upstream, ids)):
                    message = "the request names a response, file or other object that this partition did not make"
                    raise RefusalError(404, "foreign_provider_id", message)

    async def reserve(self, job: Job | None) -> None:
        has_budget = self._caller.limits.has_budget or self._caller.tenant_limits.has_budget
        if has_budget and not _FREE.fullmatch(f"{self._leg.request.method} {self._leg.route.path}"):
            own = Meter(job)
            with failing_closed():
                if reservation := await self._limiter.reserve(self._caller, own.most):
                    self._held = reservation, own

    @property
    def tap(self) -> Tap | None:
        return self.hear if self._learns_ids or self._held else None

    def hear(self, decoded: bytes, streamed: bool) -> None:
        if streamed or len(self._whole) > _LARGEST_ANSWER:
            del self._whole[:-_END]
        self._whole += decoded
        for event in self._events.feed(decoded) if streamed else ():
            if self._learns_ids:
                self._given |= references.in_event(event, in_thread=self._in_thread)
            if self._held:
                self._held[1].hear(event)

    async def conclude(self, job: Job | None, answer: Answer, *, was_sent: bool) -> None:
        """Before the answer's last byte, so that the caller's next request finds both done."""
        if self._held:
            (reservation, own), self._held, tokens = self._held, None, 0
            try:
                if was_sent:
                    tokens = own.taken(job, answer) if job else meter.reported(self._whole)
            finally:
                # Or it would be renewed for as long as this process lives.
                await self._limiter.settle(reservation, tokens)
        if self._learns_ids and was_sent:
            whole = bytes(self._whole)
            given = await offload(len(whole) // 10, lambda: references.in_answer(whole, in_thread=self._in_thread))
            with suppress(StoreError):
                if given := given | self._given:
                    scope = await self._memory.journal.scope(self._partition)
                    await provider_ids.add(self._memory.store.sql, scope, self._leg.upstream.name, given, PATIENCE)
