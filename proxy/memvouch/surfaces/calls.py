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
from memvouch.gateway.errors import invalid
from memvouch.gateway.options import Options
from memvouch.gateway.routes import Route
from memvouch.gateway.upstreams import Upstream, Upstreams
from memvouch.memory.offload import offload
from memvouch.settings import Settings
from memvouch.store import StoredReceipt
from memvouch.wire import rawjson
from memvouch.wire.rawjson import Json, MalformedError

LARGEST_BODY = 4 << 20
_PAGE, LARGEST_PAGE = 50, 500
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
    def partition(self) -> str:
        return self.options.partition

    @property
    def private_to(self) -> str:
        return self.upstream.name if self.upstream and self.upstream.private else ""

    async def body(self, kind: type[Body], largest: int = LARGEST_BODY) -> Body:
        decoded = await bodies.read_decoded(self.request, largest)
        return await offload(len(decoded) // 20, lambda: converted(parsed("the body", decoded), kind))

    def observed_at(self, field: str, text: str | None) -> float | None:
        """The time that a field of the body gives, or else the header."""
        return self.options.observed_at if text is None else moment(field, text)

    def paging(self) -> tuple[str, int]:
        query = self.request.query
        limit, cursor = query.get("limit", str(_PAGE)), query.get("next") or query.get("cursor", "")
        if not (re.fullmatch(r"[0-9]{1,4}", limit) and 1 <= int(limit) <= LARGEST_PAGE):
            raise invalid(f"`limit` must be a number from 1 to {LARGEST_PAGE}")
        if not re.fullmatch(r"\w{0,64}", cursor, re.ASCII):
            raise invalid("`next` must be the value that the last page gave")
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


def right_of(handler: Handler) -> Right | None:
    """A route that says nothing is closed to all but the tenant's administrators."""
    return handler.right if isinstance(handler, Needing) else Right.ADMIN


def parsed(what: str, raw: bytes) -> Any:
    try:
        return rawjson.decode(rawjson.as_utf8(raw))
    except (MalformedError, RecursionError):
        raise invalid(f"{what} is not valid JSON") from None


def converted(value: Any, kind: type[Body], *, strict: bool = True) -> Body:
    try:
        return msgspec.convert(value, kind, strict=strict)
    except msgspec.ValidationError as error:
        raise invalid(str(error)) from None
    except RecursionError:
        raise invalid("the body is nested too deeply") from None


def moment(field: str, text: str | None, parse: Callable[[str], float] = parse_time) -> float | None:
    try:
        return None if text is None else parse(text)
    except ValueError:
        raise invalid(f"`{field}` must be an ISO 8601 date or time") from None


def page(items: Sequence[Any], ids: Sequence[str], limit: int) -> Json:
    return {"items": items[:limit], "next": ids[limit - 1] if len(ids) > limit else None}


def signed_page(entries: Sequence[StoredReceipt], limit: int) -> Json:
    return page([msgspec.Raw(each.signed) for each in entries], [each.id for each in entries], limit)
