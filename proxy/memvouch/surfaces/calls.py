"""What the routes of the memory API share: the call, its body, times and pages."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

import msgspec
from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.sources import parse_time
from memvouch.gateway import bodies, options
from memvouch.gateway.callers import LOCAL, Caller, Right
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.options import Options
from memvouch.gateway.routes import Route
from memvouch.gateway.upstreams import Upstream, Upstreams
from memvouch.memory.offload import offload
from memvouch.settings import Settings
from memvouch.wire import rawjson
from memvouch.wire.rawjson import Json, MalformedError

_LARGEST_BODY = 4 << 20
_PAGE, _LARGEST_PAGE = 50, 500
Body = TypeVar("Body")


class Call(Struct, frozen=True):
    request: web.BaseRequest
    options: Options
    # The upstream named in the path, and the id at the end of it.
    upstream: Upstream | None
    id: str
    # Each group of the route's pattern, still percent-encoded.
    parts: tuple[str, ...] = ()
    caller: Caller = LOCAL
    settings: Settings = Settings()

    @classmethod
    def of(
        cls, request: web.BaseRequest, route: Route, caller: Caller, settings: Settings, upstreams: Upstreams
    ) -> "Call":
        upstream = upstreams.choose(route, anthropic=False) if route.upstream else None
        asked = options.resolve(request.headers, settings, route.partition, caller=caller)
        return cls(request, asked, upstream, "", (), caller, settings)

    def naming(self, partition: str) -> "Call":
        """The same call, for a partition that its body or path names, if the caller may have that one."""
        asked = options.resolve(self.request.headers, self.settings, "", caller=self.caller, named=partition)
        return replace(self, options=asked)

    @property
    def private_to(self) -> str:
        return self.upstream.name if self.upstream and self.upstream.private else ""

    async def body(self, kind: type[Body]) -> Body:
        decoded = await bodies.read_decoded(self.request, _LARGEST_BODY)
        try:
            return await offload(
                len(decoded) // 20, lambda: msgspec.convert(rawjson.decode(rawjson.as_utf8(decoded)), kind)
            )
        except (MalformedError, RecursionError):
            raise RefusalError(400, "invalid_request", "the body is not valid JSON") from None
        except msgspec.ValidationError as error:
            raise RefusalError(400, "invalid_request", str(error)) from None

    def paging(self) -> tuple[str, int]:
        query = self.request.query
        limit, cursor = query.get("limit", str(_PAGE)), query.get("next") or query.get("cursor", "")
        if not (re.fullmatch(r"[0-9]{1,4}", limit) and 1 <= int(limit) <= _LARGEST_PAGE):
            raise RefusalError(400, "invalid_request", f"`limit` must be a number from 1 to {_LARGEST_PAGE}")
        if not re.fullmatch(r"\w{0,64}", cursor, re.ASCII):
            raise RefusalError(400, "invalid_request", "`next` must be the value that the last page gave")
        return cursor, int(limit)


# It returns what is to be sent as JSON, or a response of its own.
Handler = Callable[[Call], Awaitable[Any]]
# A method, a pattern for the path, and the handler.
Routes = list[tuple[str, str, Handler]]


class Needing(Struct, frozen=True):
    """A handler with the right that its caller must have. None lets any caller in who has shown a key."""

    right: Right | None
    handler: Handler

    def __call__(self, call: Call) -> Awaitable[Any]:
        return self.handler(call)


def moment(field: str, text: str | None, parse: Callable[[str], float] = parse_time) -> float | None:
    try:
        return None if text is None else parse(text)
    except ValueError:
        raise RefusalError(400, "invalid_request", f"`{field}` must be an ISO 8601 date or time") from None


def page(items: Sequence[Any], ids: Sequence[str], limit: int) -> Json:
    return {"items": items[:limit], "next": ids[limit - 1] if len(ids) > limit else None}
