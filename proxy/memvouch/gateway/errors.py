"""Errors that memvouch itself answers with."""

import math
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from aiohttp import web

    from memvouch.store import StoreError
    from memvouch.wire.protocol import Protocol


class RefusalError(Exception):
    """The message names the cause. It may quote the request, so it is never logged."""

    def __init__(self, status: int, code: str, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.code = status, code
        self.headers = {} if retry_after is None else {"Retry-After": str(max(1, math.ceil(retry_after)))}

    def response(self, protocol: "Protocol | None") -> "web.Response":
        """In the protocol's own shape, so that its SDK raises the right error; without one, the memory API's."""
        from aiohttp import web  # `memvouch mcp` refuses too, and starts sooner without it.

        if protocol:
            body = protocol.error(self.status, self.code, f"memvouch: {self}")
        else:
            body = {"error": {"code": self.code, "message": str(self)}}
        response = web.Response(status=self.status, body=msgspec.json.encode(body), content_type="application/json")
        response.headers.update({**self.headers, "x-memvouch-state": self.code})
        return response


def invalid(message: str) -> RefusalError:
    return RefusalError(400, "invalid_request", message)


def not_found(message: str) -> RefusalError:
    return RefusalError(404, "not_found", message)


def store_unavailable(error: "StoreError") -> RefusalError:
    return RefusalError(503, "store_unavailable", f"the store cannot be used: {error}", retry_after=1)
