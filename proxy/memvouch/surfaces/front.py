"""The server's one entrance: guards each request, hands it to its surface, and reports it."""

import asyncio
import logging
import re
from functools import cached_property, lru_cache

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST
from yarl import URL

from memvouch.gateway import bodies, closing, routes
from memvouch.gateway.access.service import Access
from memvouch.gateway.callers import Caller
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.guard import Guard
from memvouch.gateway.options import DEFAULT_PARTITION
from memvouch.gateway.pipeline import Pipeline, error_shape
from memvouch.gateway.remote import forwarding
from memvouch.gateway.remote.memory import RemoteMemory
from memvouch.gateway.routes import Route
from memvouch.gateway.shedding import BEGUN_AT_ONCE, Room, hurry
from memvouch.gateway.telemetry import Report, Telemetry
from memvouch.gateway.tls import TrustedProxies
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.actors import Actor
from memvouch.memory.live_settings import Tuned
from memvouch.memory.service import Memory
from memvouch.receipts.prices import Prices
from memvouch.settings import Settings
from memvouch.surfaces import console, mcp, supermemory
from memvouch.surfaces.calls import Call
from memvouch.surfaces.mcp import Mcp
from memvouch.surfaces.rest import PREFIX, Rest
from memvouch.surfaces.router import Router

_PROBES = ("/healthz", "/readyz", "/metrics")
_NO_SUCH_ROUTE = "no such route. An OpenAI base URL ends in /v1, and Anthropic's does not"
_INTEGRATION_PATHS = {"memory_api": "rest", "mcp": "mcp", "supermemory": "supermemory"}
_CACHED_ACTORS = 1024
log = logging.getLogger(__name__)


class Front:
    def __init__(self, settings: Settings, memory: Memory, upstreams: Upstreams) -> None:
        self._settings, self._memory, self._upstreams = settings, memory, upstreams
        self._guard = Guard([*settings.allowed_hosts, *filter(None, [URL(settings.public_url).raw_host])])
        self._proxies, self._room = TrustedProxies(settings.tls.trusted_proxies), Room(settings.overload)
        self._access, self._telemetry = Access(memory, upstreams), Telemetry(memory.journal)
        self._prices, self._mcp = Prices(settings.models), Mcp()
        self._surfaces_of = lru_cache(_CACHED_ACTORS)(self._surfaces)

    def _surfaces(self, actor: Actor, _: Tuned) -> "_Surfaces":
        return _Surfaces(self._memory.acting_as(actor), self._upstreams, self._prices, self._access)

    async def start(self) -> None:
        await self._access.start()

    async def close(self) -> None:
        await self._mcp.close()
        await self._access.stop()

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        report, route, path = Report(), None, request.raw_path.partition("?")[0]
        try:
            try:
                route = routes.parse(path)
                report.route = _name(route)
                self._guard.check(request.headers, keyed=await self._access.door.is_locked())
                response = await self._dispatch(request, route, report)
            except (RefusalError, ConnectionError):
                raise
            except Exception:
                log.exception("request_failed")
                raise RefusalError(500, "internal_error", "an unexpected error; the log says where") from None
        except RefusalError as refusal:
            report.refusal = refusal.code
            self._access.challenge(refusal, route.prefix if route and report.route == "mcp" else None)
            response = _refused(refusal, request, path, route)
            response.headers.update(refusal.headers)
            report.status = response.status
        else:
            report.status = response.status
        finally:
            if path not in _PROBES:
                # After the answer has left.
                asyncio.get_running_loop().call_soon(self._telemetry.finished, request.method, report)
        return response

    async def _dispatch(self, request: web.BaseRequest, route: Route, report: Report) -> web.StreamResponse:
        if report.route == "unknown":
            return await self._about_itself(request, route)
        self._proxies.check(request)
        if report.route == "console":
            return console.serve(request, route.path)
        with self._room.taken(request.content_length, has_body=request.body_exists):
            hurry(request.content)
            await self._room.wait_for_turn()
            caller = await self._access.admit(request, route, takes_tokens=report.route == "mcp")
            report.caller, report.busy = caller.id, self._room.requests > BEGUN_AT_ONCE
            await _ask_for_body(request, route)
            own = await self._surfaces_for(request, route, report.route, caller)
            if report.route not in _INTEGRATION_PATHS:
                return await own.pipeline.handle(request, route, report, caller)
            if isinstance(own.memory, RemoteMemory):
                return await forwarding.forward(request, route, own.memory, self._upstreams)
            if self._settings.require_receipts:
                await closing.require_writable(self._memory)
            if report.route == "memory_api":
                return await own.rest.handle(request, route, caller)
            call = Call.of(request, route, caller, own.memory.settings, self._upstreams)
            if report.route == "mcp":
                return await self._mcp.handle(call, own.memory)
            return await own.supermemory.handle(call, route.path)

    async def _surfaces_for(self, request: web.BaseRequest, route: Route, surface: str, caller: Caller) -> "_Surfaces":
        is_named = route.partition or "X-Memvouch-Partition" in request.headers or route.path.startswith("/ns/")
        actor = caller.actor(_integration_path(request, surface), "" if is_named else DEFAULT_PARTITION)
        return self._surfaces_of(actor, await self._memory.live_settings.of(caller.tenant))

    async def _about_itself(self, request: web.BaseRequest, route: Route) -> web.Response:
        if route.path == "/metrics":
            await self._access.admit_operator(request, route)
            return web.Response(body=self._telemetry.exposition(), headers={"Content-Type": CONTENT_TYPE_LATEST})
        if metadata := self._access.metadata(route.path):
            return web.json_response(metadata)
        if route.path not in _PROBES:
            raise RefusalError(404, "not_found", _NO_SUCH_ROUTE)
        if route.path == "/readyz" and (self._memory.tokenizer.loading or self._memory.embeddings.loading):
            return web.json_response({"status": "loading"}, status=503)
        # Requests are served without the store, so a degraded proxy is still healthy and ready.
        status = "degraded" if self._memory.degraded else "ok"
        models = {"counted_with": self._memory.tokenizer.counter.name, "embeddings": self._memory.embeddings.state}
        return web.json_response({"status": status, **models})


async def _ask_for_body(request: web.BaseRequest, route: Route) -> None:
    if request.headers.get("Expect", "").lower() == "100-continue":
        if route.protocol and (request.content_length or 0) > bodies.LARGEST_BODY:
            raise bodies.too_large(bodies.LARGEST_BODY)
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        request.writer.output_size = 0


class _Surfaces:
    """Built on one actor's view of memory, so that none can reach another tenant's."""

    def __init__(self, memory: Memory, upstreams: Upstreams, prices: Prices, access: Access) -> None:
        self.memory, self._upstreams = memory, upstreams
        self.pipeline = Pipeline(memory.settings, memory, upstreams, prices, access)

    @cached_property
    def rest(self) -> Rest:
        return Rest(self.memory.settings, self.memory, self._upstreams)

    @cached_property
    def supermemory(self) -> Router:
        return Router("", supermemory.routes(self.memory))


def _integration_path(request: web.BaseRequest, surface: str) -> str:
    """A client that is built on a surface may give its own name."""
    if (sent := request.headers.get("X-Memvouch-Integration")) is None:
        return _INTEGRATION_PATHS.get(surface, "proxy")
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", sent):
        raise RefusalError(400, "invalid_header", "X-Memvouch-Integration must be a snake_case word of 32 at most")
    return sent


def _refused(refusal: RefusalError, request: web.BaseRequest, path: str, route: Route | None) -> web.Response:
    """There is no route if the path's prefixes could not be read."""
    surface = _name(route) if route else "memory_api" if PREFIX in path else "unknown"
    if surface == "supermemory":
        return supermemory.refused(refusal)
    return refusal.response(None if surface in _INTEGRATION_PATHS else error_shape(request, route))


def _name(route: Route) -> str:
    if route.path.startswith("/memvouch/"):
        return "memory_api"
    if f"{route.path}/".startswith(f"{console.PREFIX}/") and not (route.upstream or route.partition):
        return "console"
    if route.path.rstrip("/") == mcp.PATH:
        return "mcp"
    # Some providers have a /v3 or /v4 of their own.
    if route.path.startswith(supermemory.PREFIXES) and not (route.upstream or route.protocol):
        return "supermemory"
    return route.protocol.name if route.protocol else "passed_through" if route.is_providers else "unknown"
