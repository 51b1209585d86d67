"""Hands a local proxy's calls to the memory API, MCP and Supermemory's routes on to its gateway."""

from contextlib import suppress
from urllib.parse import quote

from aiohttp import web

from memvouch.gateway import options, relay
from memvouch.gateway.access.escort import failing_closed
from memvouch.gateway.remote.memory import RemoteMemory
from memvouch.gateway.routes import Route
from memvouch.gateway.upstreams import Headers, Upstreams
from memvouch.store import StoreError
from memvouch.wire.answers import Answer

# Any other header may hold a provider's key.
_PASSED = ("content-", "accept", "mcp-", "x-memvouch-")


async def forward(
    request: web.BaseRequest, route: Route, memory: RemoteMemory, upstreams: Upstreams
) -> web.StreamResponse:
    partition = options.resolve(request.headers, memory.settings, route.partition).partition
    headers = Headers((name, value) for name, value in request.headers.items() if name.lower().startswith(_PASSED))
    headers.popall("X-Memvouch-Key", None)
    # Only privacy depends on the upstream, and a gateway that does not know a private one must refuse.
    is_private = route.upstream and upstreams.choose(route, anthropic=False).private
    path = (f"/u/{quote(route.upstream)}" if is_private else "") + request.raw_path.removeprefix(route.prefix)
    with failing_closed():
        headers["X-Memvouch-Partition"] = quote(await memory.link.name_of(partition), safe="")
        # What was said a moment ago is to be found, or erased.
        await memory.courier.sync(partition)

    async def follow_erasures(_: Answer) -> None:
        with suppress(StoreError):
            if request.method != "GET":
                await memory.courier.sync(partition)

    answer = await memory.link.send(request.method, path, headers, request.content if request.body_exists else None)
    gateways = {name: value for name, value in answer.headers.items() if name.lower().startswith("x-memvouch-")}
    return await relay.relay(request, answer, gateways, relay.Listener(None, answer), follow_erasures)
