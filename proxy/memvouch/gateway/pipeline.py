"""A request's way: identify, parse, edit, forward, receipt."""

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
        return await self._proxy(leg, job, sent, escort, report)

    async def _identify(self, leg: Leg, protocol: Protocol, caller: Caller, body: bytes) -> Job:
        parsed, now, route = None, time.time(), leg.route
        with suppress(MalformedError):
            parsed = await offload(len(body) // 100, lambda: Request(protocol, body))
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

    async def _proxy(
        self, leg: Leg, job: Job, sent: bytes, escort: Escort | None, report: Report
    ) -> web.StreamResponse:
        route, memory, original = leg.route, self._memory, job.body
        fold = self._fold_settings(job.options.partition, route.partition)
        editor, has_left, too_long = Editor(memory, fold), False, False

        async def forward() -> aiohttp.ClientResponse:
            if job.body is not original:
                leg.headers.popall("Content-Encoding", None)
            closing.begin(job)
            return await leg.send(sent if job.body is original else job.body)

        async def conclude(answer: Answer) -> bool:
            if escort:
                await escort.conclude(job, answer, was_sent=has_left and (job.receipt.status or 200) < 300)
            # A count of tokens is no reply, and is complete without one.
            if route.replay_only and answer.outcome in ("unreadable_answer", "complete"):
                answer = Answer("complete", answer.usage)
            return await closing.conclude(job, Answer("context_overflow") if too_long else answer, memory)

        async def conclude_answered(answer: Answer) -> None:
            if not await conclude(answer) and self._settings.require_receipts:
                raise closing.unreceipted()

        answer = None
        try:
            if escort:
                await escort.inspect(job.options.partition, original)
            await editor.prepare(job)
            if self._settings.require_receipts:
                await closing.require_writable(memory)
            if escort:
                await escort.reserve(job)
            report.prepared()
            job.receipt.added_us, has_left = round(report.added * 1e6), True
            head = await _error_body(answer := await forward())
            if head and await recovery.mend(job, _decoded(answer, head), memory, fold):
                answer.close()
                head = await _error_body(answer := await forward())
            too_long = bool(head) and says_too_long(_decoded(answer, head))
        except RefusalError as error:
            job.receipt.status = error.status
            await conclude(Answer(error.code))
            if not has_left:
                error.headers["x-memvouch-receipt"] = job.receipt.id
                raise
            response = error.response(route.protocol)
            response.headers.update(_headers(job.receipt))
            return response
        except (Exception, asyncio.CancelledError) as error:
            if answer:
                answer.close()
            editor.abandon(job)
            await conclude(
                Answer("client_disconnected" if isinstance(error, asyncio.CancelledError) else "interrupted")
            )
            raise
        job.receipt.status = answer.status
        listener = relay.Listener(route.protocol, answer, escort.tap if escort else None)
        return await relay.relay(leg.request, answer, _headers(job.receipt), listener, conclude_answered, head)

    def _fold_settings(self, partition: str, in_path: str) -> FoldSettings:
        return replace(self._settings.fold, keep_tokens=self._settings.value_for(partition, "keep_tokens", in_path))


async def _error_body(answer: aiohttp.ClientResponse) -> bytes:
    """The start of a 400's body. If that breaks off, the relay meets the same error and deals with it."""
    body = b""
    with suppress(aiohttp.ClientError, TimeoutError):
        while answer.status == 400 and len(body) < _LARGEST_ERROR and (chunk := await answer.content.readany()):
            body += chunk
    return body


def _decoded(answer: aiohttp.ClientResponse, body: bytes) -> bytes:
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
