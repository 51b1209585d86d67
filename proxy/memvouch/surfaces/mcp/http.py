"""Streamable HTTP: hands aiohttp's requests to the SDK, which speaks ASGI. No state outlives a request."""

import asyncio
from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any

import msgspec
from aiohttp import web
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from msgspec import Struct

from memvouch.gateway import bodies
from memvouch.gateway.errors import RefusalError
from memvouch.memory.service import Memory
from memvouch.surfaces.asker import Asker
from memvouch.surfaces.calls import LARGEST_BODY, Call
from memvouch.surfaces.mcp import PATH, catalogue, server
from memvouch.surfaces.mcp.tools import Tools
from memvouch.wire import rawjson
from memvouch.wire.rawjson import MalformedError

_TOOLS = "memvouch.tools"
Message = MutableMapping[str, Any]


class _Named(Struct):
    name: Any = None


class _Asked(Struct):
    method: Any = None
    params: _Named | None = None


async def _tools_for(context: server.Context) -> Tools:
    assert context.request, "every message came in a request"
    tools: Tools = context.request.scope[_TOOLS]
    return tools


class Endpoint:
    def __init__(self) -> None:
        # The entrance has checked Host and Origin already, by the `allowed_hosts` setting.
        guarded = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        self._manager = StreamableHTTPSessionManager(
            server.build(_tools_for), stateless=True, json_response=True, security_settings=guarded
        )
        self._started, self._stop = asyncio.Event(), asyncio.Event()
        self._running = asyncio.create_task(self._run())

    async def _run(self) -> None:
        """The SDK's task group must be left by the task that entered it."""
        async with self._manager.run():
            self._started.set()
            await self._stop.wait()

    async def close(self) -> None:
        self._stop.set()
        await self._running

    async def handle(self, call: Call, memory: Memory) -> web.Response:
        if call.request.method != "POST":
            refused = RefusalError(405, "method_not_allowed", "MCP takes POST; there are no sessions or streams")
            refused.headers["Allow"] = "POST"
            return refused.response(None)
        decoded = await bodies.read_decoded(call.request, LARGEST_BODY)
        # A client asks for more scopes only on a 403. What cannot be read here, the SDK or the tool refuses.
        with suppress(MalformedError, msgspec.DecodeError, UnicodeError, RecursionError):
            asked = msgspec.json.decode(decoded := rawjson.as_utf8(decoded), type=_Asked)
            if right := catalogue.right_for(asked.method, asked.params and asked.params.name):
                call.caller.require(right)
        await self._started.wait()
        return await self._exchange(call.request, decoded, Tools(Asker.of(memory, call)))

    async def _exchange(self, request: web.BaseRequest, body: bytes, tools: Tools) -> web.Response:
        spent = (b"content-length", b"content-encoding", b"transfer-encoding", b"authorization", b"x-memvouch-key")
        headers = [(name.lower(), value) for name, value in request.raw_headers if name.lower() not in spent]
        scope = {"type": "http", "method": "POST", "path": PATH, "query_string": b"", "headers": headers, _TOOLS: tools}
        arriving, sent = asyncio.Queue[Message](), list[Message]()
        arriving.put_nowait({"type": "http.request", "body": body})

        async def send(message: Message) -> None:
            sent.append(message)

        await self._manager.handle_request(scope, arriving.get, send)
        start, *rest = sent
        answered = {name.decode(): value.decode() for name, value in start["headers"] if name != b"content-length"}
        return web.Response(status=start["status"], headers=answered, body=b"".join(each["body"] for each in rest))
