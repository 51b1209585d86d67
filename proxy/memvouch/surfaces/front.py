"""The server's one entrance: guards each request, hands it to its surface, and reports it."""

import logging
import re
from functools import cached_property, lru_cache

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from memvouch.gateway import bodies, routes
from memvouch.gateway.callers import LOCAL
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.guard import Guard
from memvouch.gateway.pipeline import Pipeline, error_shape
from memvouch.gateway.routes import Route
from memvouch.gateway.telemetry import Report, Telemetry
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.actors import Actor
from memvouch.memory.service import Memory
from memvouch.receipts.prices import Prices
from memvouch.settings import Settings
from memvouch.surfaces import mcp, supermemory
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
        self._memory, self._guard, self._telemetry = memory, Guard(settings.allowed_hosts), Telemetry(memory.journal)
        self._settings, self._upstreams, self._prices, self._mcp = settings, upstreams, Prices(settings.models), Mcp()
        self._surfaces_of = lru_cache(_CACHED_ACTORS)(self._surfaces)

    def _surfaces(self, actor: Actor) -> "_Surfaces":
        return _Surfaces(self._memory.acting_as(actor), self._upstreams, self._prices)

    async def close(self) -> None:
        await self._mcp.close()

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        report, route, path = Report(), None, request.raw_path.partition("?")[0]
        try:
            try:
                route = routes.parse(path)
                report.route = _name(route)
                self._guard.check(request.headers)
                response = await self._dispatch(request, route, report)
            except (RefusalError, ConnectionError):
                raise
            except Exception:
                log.exception("request_failed")
                raise RefusalError(500, "internal_error", "an unexpected error; the log says where") from None
        except RefusalError as refusal:
            report.refusal = refusal.code
            response = _refused(refusal, request, path, route)
            report.status = response.status
        else:
            report.status = response.status
        finally:
            if path not in _PROBES:
                self._telemetry.finished(request.method, report)
        return response

    async def _dispatch(self, request: web.BaseRequest, route: Route, report: Report) -> web.StreamResponse:
        if request.headers.get("Expect", "").lower() == "100-continue":
            if route.protocol and (request.content_length or 0) > bodies.LARGEST_BODY:
                raise bodies.too_large(bodies.LARGEST_BODY)
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.writer.output_size = 0
        if report.route == "unknown":
            if route.path in _PROBES:
                return self._probe(route.path)
            raise RefusalError(404, "not_found", _NO_SUCH_ROUTE)
        caller = LOCAL
        own = self._surfaces_of(caller.actor(_integration_path(request, report.route)))
        if report.route == "memory_api":
            return await own.rest.handle(request, route, caller)
        if report.route not in ("mcp", "supermemory"):
            return await own.pipeline.handle(request, route, report, caller)
        call = Call.of(request, route, caller, own.memory.settings, self._upstreams)
        if report.route == "mcp":
            return await self._mcp.handle(call, own.memory)
        return await own.supermemory.handle(call, route.path)

    def _probe(self, path: str) -> web.Response:
        if path == "/metrics":
            return web.Response(body=self._telemetry.exposition(), headers={"Content-Type": CONTENT_TYPE_LATEST})
        if path == "/readyz" and (self._memory.tokenizer.loading or self._memory.embeddings.loading):
            return web.json_response({"status": "loading"}, status=503)
        # Requests are served without the store, so a degraded proxy is still healthy and ready.
        status = "degraded" if self._memory.journal.degraded else "ok"
        models = {"counted_with": self._memory.tokenizer.counter.name, "embeddings": self._memory.embeddings.state}
        return web.json_response({"status": status, **models})


class _Surfaces:
    """Built on one actor's view of memory, so that none can reach another tenant's."""

    def __init__(self, memory: Memory, upstreams: Upstreams, prices: Prices) -> None:
        self.memory, self._upstreams = memory, upstreams
        self.pipeline = Pipeline(memory.settings, memory, upstreams, prices)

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
    if route.path.rstrip("/") == mcp.PATH:
        return "mcp"
    # Some providers have a /v3 or /v4 of their own.
    if route.path.startswith(supermemory.PREFIXES) and not (route.upstream or route.protocol):
        return "supermemory"
    return route.protocol.name if route.protocol else "passed_through" if route.is_providers else "unknown"
