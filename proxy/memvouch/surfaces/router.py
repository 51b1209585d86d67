"""Finds a call's handler, holds the caller to the right that it needs, and sends what it returns."""

import re

import msgspec
from aiohttp import web
from msgspec.structs import replace

from memvouch.gateway.errors import RefusalError, not_found
from memvouch.surfaces.calls import Call, Routes, right_of
from memvouch.surfaces.refusals import refusing


class Router:
    def __init__(self, prefix: str, routes: Routes) -> None:
        self._routes = [(method, re.compile(f"{prefix}{path}/?"), handler) for method, path, handler in routes]

    async def handle(self, call: Call, path: str) -> web.StreamResponse:
        taken = []
        for method, pattern, handler in self._routes:
            if not (found := pattern.fullmatch(path)):
                continue
            if method != call.request.method:
                taken.append(method)
                continue
            if right := right_of(handler):
                call.caller.require(right)
            with refusing():
                result = await handler(replace(call, id="".join(found.groups("")), parts=found.groups("")))
            if isinstance(result, web.StreamResponse):
                return result
            return web.Response(body=msgspec.json.encode(result), content_type="application/json")
        if taken:
            refusal = RefusalError(405, "method_not_allowed", f"this route takes {' or '.join(taken)}")
            refusal.headers["Allow"] = ", ".join(taken)
            raise refusal
        raise not_found("the memory API has no such route")
