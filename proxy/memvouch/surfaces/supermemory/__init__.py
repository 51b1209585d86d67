"""Supermemory's HTTP API, at its own paths."""

from aiohttp import web

from memvouch.gateway.errors import RefusalError
from memvouch.memory.service import Memory
from memvouch.surfaces.calls import Routes

PREFIXES = ("/v3/", "/v4/", "/ns/")


def routes(memory: Memory) -> Routes:
    return []


def refused(refusal: RefusalError) -> web.Response:
    return refusal.response(None)
