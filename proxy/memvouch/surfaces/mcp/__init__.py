"""The MCP server."""

from aiohttp import web

from memvouch.gateway.errors import RefusalError
from memvouch.memory.service import Memory
from memvouch.surfaces.calls import Call

PATH = "/mcp"


class Mcp:
    """One for the server's life. `memory` is the caller's view."""

    async def handle(self, call: Call, memory: Memory) -> web.StreamResponse:
        raise RefusalError(404, "not_found", "no such route")

    async def close(self) -> None:
        pass
