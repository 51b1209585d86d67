"""A request's way: identify, parse, edit, forward, receipt."""

import asyncio
import time
from contextlib import suppress

import aiohttp
from aiohttp import web

from memvouch.gateway import bodies, closing, options, recovery, relay, upstreams
from memvouch.gateway.callers import LOCAL, Caller
from memvouch.gateway.editor import Editor
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.job import Job, blank_receipt
from memvouch.gateway.routes import Route
from memvouch.gateway.telemetry import Report
from memvouch.gateway.upstreams import Upstream, Upstreams
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.receipts.prices import Prices
from memvouch.receipts.receipt import Receipt
from memvouch.settings import Settings
from memvouch.wire.answers import Answer, says_too_long
from memvouch.wire.conversation import CHAT, MESSAGES, Request
from memvouch.wire.protocol import Protocol
from memvouch.wire.rawjson import MalformedError

_LARGEST_ERROR = 65_536


def error_shape(request: web.BaseRequest, route: Route | None) -> Protocol:
    return (route and route.protocol) or (MESSAGES if "anthropic-version" in request.headers else CHAT)


class Pipeline:
    def __init__(self, settings: Settings, memory: Memory, providers: Upstreams, prices: Prices | None = None) -> None:
        self._settings, self._memory, self._upstreams = settings, memory, providers
        self._editor, self._prices = Editor(memory, settings.fold), prices or Prices(settings.models)

    async def handle(
        self, request: web.BaseRequest, route: Route, report: Report, caller: Caller = LOCAL
    ) -> web.StreamResponse:
        anthropic = error_shape(request, route) is MESSAGES
        upstream = self._upstreams.choose(route, anthropic=anthropic)
        report.upstream = upstream.name
        if request.headers.get("Upgrade", "").lower() == "websocket":
            # Clients that try a WebSocket first fall back to HTTP on this status.
            raise RefusalError(426, "websocket_unsupported", "WebSockets are not relayed; use HTTP")
        if request.method != "POST" or not route.protocol:
            return await self._pass_through(request, route, upstream)
        sent, decoded = await bodies.read(request)
        job = await self._identify(
            request, route, route.protocol, upstream, caller, sent if decoded is None else decoded
        )
        if route.run and not route.replay_only:
            job.receipt.run = route.run
        report.receipt = job.receipt
        return await self._proxy(request, route, job, sent, report)

    async def _pass_through(self, request: web.BaseRequest, route: Route, upstream: Upstream) -> web.StreamResponse:
        async def nothing(_: Answer) -> None:
            pass

        headers = upstreams.request_headers(request.headers)
        if request.content_length:
            headers["Content-Length"] = str(request.content_length)
        answer = await self._send(request, route, upstream, headers, request.content if request.body_exists else None)
        own = {"x-memvouch-state": "passed_through"}
        return await relay.relay(request, answer, own, relay.Listener(None, answer), nothing)

    async def _identify(
        self,
        request: web.BaseRequest,
        route: Route,
        protocol: Protocol,
        upstream: Upstream,
        caller: Caller,
        body: bytes,
    ) -> Job:
        parsed, now = None, time.time()
        with suppress(MalformedError):
            parsed = await offload(len(body) // 200, lambda: Request(protocol, body))
        end_user, model = (parsed.end_user, parsed.model) if parsed else ("", "")
        receipt = blank_receipt(protocol, parsed, upstream, now)
        receipt.caller, receipt.integration_path = caller.id or None, self._memory.actor.integration_path or "proxy"
        return Job(
            request=parsed,
            options=options.resolve(request.headers, self._settings, route.partition, end_user, caller),
            upstream=upstream,
            card=await self._prices.card(model, str(upstream.base), now),
            time=now,
            receipt=receipt,
            body=body,
            side_request=route.replay_only,
        )

    async def _proxy(
        self, request: web.BaseRequest, route: Route, job: Job, sent: bytes, report: Report
    ) -> web.StreamResponse:
        original, too_long = job.body, False

        async def forward() -> aiohttp.ClientResponse:
            headers = upstreams.request_headers(request.headers)
            if job.body is not original:
                headers.popall("Content-Encoding", None)
            return await self._send(request, route, job.upstream, headers, sent if job.body is original else job.body)

        async def conclude(answer: Answer) -> None:
            # A count of tokens is no reply, and is complete without one.
            if route.replay_only and answer.outcome in ("unreadable_answer", "complete"):
                answer = Answer("complete", answer.usage)
            await closing.conclude(job, Answer("context_overflow") if too_long else answer, self._memory)

        answer = None
        try:
            await self._editor.prepare(job)
            report.prepared()
            job.receipt.added_us = round(report.added * 1e6)
            answer = await forward()
            head = await _error_body(answer)
            if head and await recovery.mend(job, _decoded(answer, head), self._memory, self._settings.fold):
                answer.close()
                head = await _error_body(answer := await forward())
            too_long = bool(head) and says_too_long(_decoded(answer, head))
        except RefusalError as error:
            job.receipt.status = error.status
            await conclude(Answer(error.code))
            response = error.response(route.protocol)
            response.headers.update(_headers(job.receipt))
            return response
        except asyncio.CancelledError:
            if answer:
                answer.close()
            self._editor.abandon(job)
            await conclude(Answer("client_disconnected"))
            raise
        job.receipt.status = answer.status
        listener = relay.Listener(route.protocol, answer)
        return await relay.relay(request, answer, _headers(job.receipt), listener, conclude, head)

    async def _send(
        self, request: web.BaseRequest, route: Route, upstream: Upstream, headers: upstreams.Headers, body: object
    ) -> aiohttp.ClientResponse:
        anthropic = error_shape(request, route) is MESSAGES
        url = upstream.url(route.path, request.raw_path.partition("?")[2], anthropic=anthropic)
        return await self._upstreams.send(upstream, request.method, url, headers, body)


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
