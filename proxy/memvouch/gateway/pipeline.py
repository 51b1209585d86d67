"""A model request's way from the entrance (`surfaces/front.py`) to its receipt.

identify, parse   `Pipeline.handle`   who asks, in which partition, and of which upstream
edit              `_Trip._edit`       capture, replay, plan, fold, recall, verify and commit, in `editor.py`
forward           `_Trip._forward`    sends it, and a second time after a refusal that `recovery.py` can mend
relay             `_Trip.run`         passes the answer on as it comes, in `relay.py`
receipt           `_Trip._conclude`   whatever happened, and before the answer's last byte, in `closing.py`
"""

import asyncio
import time
from contextlib import suppress

import aiohttp
from aiohttp import web
from msgspec.structs import replace

from memvouch.gateway import bodies, closing, options, passing, recovery, relay
from memvouch.gateway.access.escort import Escort
from memvouch.gateway.access.service import Access
from memvouch.gateway.callers import LOCAL, Caller
from memvouch.gateway.editor import Editor
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.incoming import Answered
from memvouch.gateway.job import Job, blank_receipt
from memvouch.gateway.leg import Leg
from memvouch.gateway.routes import Route
from memvouch.gateway.telemetry import Report
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.receipts.prices import Prices
from memvouch.receipts.receipt import Receipt
from memvouch.settings import FoldSettings, Settings
from memvouch.wire.answers import Answer, says_too_long
from memvouch.wire.conversation import CHAT, MESSAGES, Request
from memvouch.wire.crowding import is_crowded
from memvouch.wire.protocol import Protocol
from memvouch.wire.rawjson import MalformedError

_LARGEST_ERROR = 65_536


def error_shape(request: web.BaseRequest, route: Route | None) -> Protocol:
    return (route and route.protocol) or (MESSAGES if "anthropic-version" in request.headers else CHAT)


class Pipeline:
    def __init__(
        self,
        settings: Settings,
        memory: Memory,
        providers: Upstreams,
        prices: Prices | None = None,
        access: Access | None = None,
    ) -> None:
        self._settings, self._memory, self._upstreams = settings, memory, providers
        self._prices, self._access = prices or Prices(settings.models), access or Access(memory, providers)

    async def handle(
        self, request: web.BaseRequest, route: Route, report: Report, caller: Caller = LOCAL
    ) -> web.StreamResponse:
        leg = Leg(request, route, self._upstreams, anthropic=error_shape(request, route) is MESSAGES)
        report.upstream = leg.upstream.name
        if request.headers.get("Upgrade", "").lower() == "websocket":
            # Clients that try a WebSocket first fall back to HTTP on this status.
            raise RefusalError(426, "websocket_unsupported", "WebSockets are not relayed; use HTTP")
        escort = await self._access.escort(self._memory, caller, leg) if caller.id else None
        if request.method != "POST" or not route.protocol:
            if not escort:
                return await passing.pass_through(leg)
            partition = options.resolve(request.headers, self._settings, route.partition, caller=caller).partition
            return await passing.pass_through_keyed(leg, escort, self._memory, partition)
        sent, decoded = await bodies.read(request)
        job = await self._identify(leg, route.protocol, caller, sent if decoded is None else decoded)
        job.side_request |= job.options.side_job
        report.receipt = job.receipt
        fold = self._fold_settings(job.options.partition, route.partition)
        trip = _Trip(job, leg, escort, self._memory, fold, require_receipt=self._settings.require_receipts)
        return await trip.run(sent, report)

    async def _identify(self, leg: Leg, protocol: Protocol, caller: Caller, body: bytes) -> Job:
        parsed, now, route = None, time.time(), leg.route
        with suppress(MalformedError):
            parsed = await offload(len(body) // 100, lambda: None if is_crowded(body) else Request(protocol, body))
        end_user, model = (parsed.end_user, parsed.model) if parsed else ("", "")
        receipt = blank_receipt(protocol, parsed, leg.upstream, now)
        receipt.caller, receipt.integration_path = caller.id or None, self._memory.actor.integration_path or "proxy"
        if route.run and not route.replay_only:
            receipt.run = route.run
        return Job(
            request=parsed,
            options=options.resolve(leg.request.headers, self._settings, route.partition, end_user, caller),
            upstream=leg.upstream,
            card=await self._prices.card(model, str(leg.upstream.base), now),
            time=now,
            receipt=receipt,
            body=body,
            side_request=route.replay_only,
            over_quota=bool(caller.over_quota),
        )

    def _fold_settings(self, partition: str, in_path: str) -> FoldSettings:
        keep_tokens = self._settings.value_for(partition, "keep_tokens", in_path)
        return replace(self._settings.fold, keep_tokens=keep_tokens)


class _Trip:
    """One request, from its edit to its receipt. It has an `escort` if it came with a key."""

    def __init__(
        self, job: Job, leg: Leg, escort: Escort | None, memory: Memory, fold: FoldSettings, *, require_receipt: bool
    ) -> None:
        self._job, self._leg, self._escort, self._memory, self._fold = job, leg, escort, memory, fold
        self._editor, self._require_receipt = Editor(memory, fold), require_receipt
        self._original, self._has_left, self._too_long = job.body, False, False

    async def run(self, sent: bytes, report: Report) -> web.StreamResponse:
        """`sent` is the body as it came, before it was decoded."""
        job, protocol = self._job, self._leg.route.protocol
        try:
            await self._edit()
            report.prepared()
            job.receipt.added_us, self._has_left = round(report.added * 1e6), True
            answer, head = await self._forward(sent)
        except RefusalError as refusal:
            return await self._refuse(refusal)
        except (Exception, asyncio.CancelledError) as error:
            self._editor.abandon(job)
            hung_up = isinstance(error, asyncio.CancelledError)
            await self._conclude(Answer("client_disconnected" if hung_up else "interrupted"))
            raise
        job.receipt.status = answer.status
        listener = relay.Listener(protocol, answer, self._escort.tap if self._escort else None)
        own = _headers(job.receipt)
        return await relay.relay(self._leg.request, answer, own, listener, self._answered, head, busy=report.busy)

    async def _edit(self) -> None:
        if self._escort:
            await self._escort.inspect(self._job.options.partition, self._original)
        await self._editor.prepare(self._job)
        if self._require_receipt:
            await closing.require_writable(self._memory)
        if self._escort:
            await self._escort.reserve(self._job)

    async def _forward(self, sent: bytes) -> tuple[Answered, bytes]:
        """The answer, and what has been read of it."""
        answer = await self._send(sent)
        try:
            head = await _error_body(answer)
            if head and await recovery.mend(self._job, _decoded(answer, head), self._memory, self._fold):
                answer.close()
                head = await _error_body(answer := await self._send(sent))
        except BaseException:
            answer.close()
            raise
        self._too_long = bool(head) and says_too_long(_decoded(answer, head))
        return answer, head

    async def _send(self, sent: bytes) -> Answered:
        if is_edited := self._job.body is not self._original:
            self._leg.headers.popall("Content-Encoding", None)
        closing.begin(self._job)
        return await self._leg.post(self._job.body if is_edited else sent)

    async def _refuse(self, refusal: RefusalError) -> web.Response:
        receipt = self._job.receipt
        receipt.status = refusal.status
        # A client that hangs up just now must not take the receipt with it.
        await asyncio.shield(self._conclude(Answer(refusal.code)))
        if not self._has_left:
            refusal.headers["x-memvouch-receipt"] = receipt.id
            raise refusal
        response = refusal.response(self._leg.route.protocol)
        response.headers.update(_headers(receipt))
        return response

    async def _answered(self, answer: Answer) -> None:
        if not await self._conclude(answer) and self._require_receipt:
            raise closing.unreceipted()

    async def _conclude(self, answer: Answer) -> bool:
        """Says whether the receipt is committed."""
        job = self._job
        if self._escort:
            await self._escort.conclude(job, answer, was_sent=self._has_left and (job.receipt.status or 200) < 300)
        if self._too_long:
            answer = Answer("context_overflow")
        elif self._leg.route.replay_only and answer.outcome in ("unreadable_answer", "complete"):
            # A count of tokens is no reply, and is complete without one.
            answer = Answer("complete", answer.usage)
        return await closing.conclude(job, answer, self._memory)


async def _error_body(answer: Answered) -> bytes:
    """The start of a 400's body. If that breaks off, the relay meets the same error and deals with it."""
    body = b""
    with suppress(aiohttp.ClientError, TimeoutError):
        while answer.status == 400 and len(body) < _LARGEST_ERROR and (chunk := await answer.content.readany()):
            body += chunk
    return body


def _decoded(answer: Answered, body: bytes) -> bytes:
    try:
        return bodies.Decoder(bodies.encoding_of(answer)).feed(body)
    except bodies.UndecodableError:
        return b""


def _headers(receipt: Receipt) -> dict[str, str]:
    counts = {"original": receipt.tokens.original, "forwarded": receipt.tokens.forwarded}
    return {
        "x-memvouch-receipt": receipt.id,
        "x-memvouch-state": receipt.state,
        "x-memvouch-gate": receipt.gate,
        **{f"x-memvouch-tokens-{name}": str(count) for name, count in counts.items() if count is not None},
        **({"x-memvouch-review": receipt.review.outcome} if receipt.review else {}),
        **({"x-memvouch-warning": ", ".join(receipt.warnings)} if receipt.warnings else {}),
    }
