"""Finds a call's handler, holds the caller to the right that it needs, and sends what it returns."""

import re

import msgspec
from aiohttp import web
from msgspec.structs import replace

from memvouch.gateway.callers import Right
from memvouch.gateway.errors import RefusalError, store_unavailable
from memvouch.store import StoreError
from memvouch.surfaces.calls import Call, Needing, Routes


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
            # A route that says nothing is closed to all but the tenant's administrators.
            if right := handler.right if isinstance(handler, Needing) else Right.ADMIN:
                call.caller.require(right)
            try:
                result = await handler(replace(call, id="".join(found.groups("")), parts=found.groups("")))
            except StoreError as error:
                raise store_unavailable(error) from None
            if isinstance(result, web.StreamResponse):
                return result
            return web.Response(body=msgspec.json.encode(result), content_type="application/json")
        if taken:
            refusal = RefusalError(405, "method_not_allowed", f"this route takes {' or '.join(taken)}")
            refusal.headers["Allow"] = ", ".join(taken)
            raise refusal
        raise RefusalError(404, "not_found", "the memory API has no such route")
