"""The MCP server. The SDK takes longer to import than the rest of memvouch, so that waits for the first request."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aiohttp import web

    from memvouch.memory.service import Memory
    from memvouch.surfaces.calls import Call
    from memvouch.surfaces.mcp.http import Endpoint

PATH = "/mcp"


class Mcp:
    """One for the server's life. `memory` is the caller's view."""

    def __init__(self) -> None:
        self._endpoint: Endpoint | None = None

    async def handle(self, call: "Call", memory: "Memory") -> "web.StreamResponse":
        if not self._endpoint:
            http = await asyncio.to_thread(import_module, f"{__name__}.http")
            self._endpoint = self._endpoint or http.Endpoint()
        return await self._endpoint.handle(call, memory)

    async def close(self) -> None:
        if self._endpoint:
            await self._endpoint.close()
