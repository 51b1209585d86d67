"""Supermemory's HTTP API, at its own paths: `v3` and `v4` are what its 3.x SDKs call, and `v5` the namespaces."""

import msgspec
from aiohttp import web

from memvouch.gateway.errors import RefusalError
from memvouch.memory.service import Memory
from memvouch.surfaces.calls import Routes
from memvouch.surfaces.supermemory import v3, v4, v5, v5_memories

PREFIXES = ("/v3/", "/v4/", "/ns")


def routes(memory: Memory) -> Routes:
    return [*v3.routes(memory), *v4.routes(memory), *v5.routes(memory), *v5_memories.routes(memory)]


def refused(refusal: RefusalError) -> web.Response:
    response = refusal.response(None)
    response.body = msgspec.json.encode({"error": str(refusal), "details": refusal.code})
    return response
