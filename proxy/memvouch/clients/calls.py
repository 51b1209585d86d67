"""All of a call but its I/O: where it goes, what its answer means, and whether to try it again."""

import copy
import os
import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from inspect import Parameter, Signature, signature
from typing import Any, Generic, Self, TypeVar, cast
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from memvouch.clients import errors
from memvouch.clients.errors import MemvouchError, UnreachableError
from memvouch.clients.replies import Refusal

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., Any])
DEFAULT_URL = "http://127.0.0.1:8484"
_ERRORS = {
    401: errors.AccessError,
    403: errors.AccessError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    410: errors.NotFoundError,
    429: errors.RateLimitError,
}
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0


@dataclass(frozen=True)
class Call(Generic[T]):
    """Values that are None are left out. A `str` is given as plain text, and anything else is decoded from JSON."""

    gives: type[T]
    method: str
    route: str
    body: Mapping[str, Any] | None = None
    query: Mapping[str, Any] = field(default_factory=dict)
    # Doing it twice is the same as doing it once, whatever others did in between. A GET always is.
    repeatable: bool = False
    # Its content type and bytes, in place of a JSON body.
    form: tuple[str, bytes] | None = None

    def after(self, cursor: str) -> Self:
        return replace(self, query={**self.query, "next": cursor})


class BaseClient:
    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        partition: str | None = None,
        timeout: float = 120,
        retries: int = 2,
        integration: str = "python",
    ) -> None:
        """What is not given comes from MEMVOUCH_URL, MEMVOUCH_API_KEY and MEMVOUCH_PARTITION."""
        self.url = (_variable("URL") or DEFAULT_URL if url is None else url).rstrip("/")
        self.partition = _checked(_variable("PARTITION") if partition is None else partition)
        self.timeout, self.retries = timeout, retries
        self._headers = {"X-Memvouch-Integration": integration}
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[^!-~]|[@?#]", self.url):
            raise ValueError(f"the URL must be http or https, with no credentials or query, such as {DEFAULT_URL}")
        # An HTTP proxy in the environment would be sent the key, and could not reach this machine.
        self._is_local = parts.hostname in ("localhost", "127.0.0.1", "::1")
        if key := _variable("API_KEY") if api_key is None else api_key.strip():
            if not re.fullmatch(r"[!-~]+", key):
                raise ValueError("the API key holds a character that no key has")
            self._headers["Authorization"] = f"Bearer {key}"

    def in_partition(self, partition: str) -> Self:
        """The same client, for another partition."""
        other = copy.copy(self)
        other.partition = _checked(partition or "")
        return other

    def _request(self, call: Call[Any]) -> tuple[str, dict[str, str], bytes | None]:
        query, headers = urlencode(given(call.query)), dict(self._headers)
        if self.partition:
            headers["X-Memvouch-Partition"] = quote(self.partition)
        content = call.form
        if call.body is not None:
            content = "application/json", msgspec.json.encode(given(call.body), enc_hook=_dumped)
        if content:
            headers["Content-Type"] = content[0]
        return f"{self.url}/memvouch/v1{call.route}{'?' * bool(query)}{query}", headers, content and content[1]

    def _unreachable(self, cause: BaseException, *, connected: bool) -> UnreachableError:
        message = f"memvouch does not answer at {self.url}: {str(cause) or type(cause).__name__}"
        return UnreachableError(message, code="no_answer" if connected else "not_connected")

    def _pause(self, call: Call[Any], error: MemvouchError, attempt: int) -> float:
        """How long to wait before the next attempt. Raises `error` if there is to be none."""
        not_done = error.code == "not_connected" or error.status == 429
        may_pass = error.status in (0, 408, 502, 503, 504) and (call.repeatable or call.method == "GET")
        if attempt >= self.retries or not (not_done or may_pass) or (error.retry_after or 0) > _LONGEST_PAUSE:
            raise error
        if error.retry_after is not None:
            return error.retry_after
        return min(_FIRST_PAUSE * 2.0**attempt, _LONGEST_PAUSE) * random.uniform(0.5, 1)


def answer(call: Call[T], status: int, retry_after: str, body: bytes) -> T:
    if 200 <= status < 300:
        try:
            return cast(T, body.decode()) if call.gives is str else msgspec.json.decode(body, type=call.gives)
        except ValueError as error:
            raise errors.ServerError(f"the answer is not memvouch's: {error}", status, "unreadable_answer") from None
    if status < 400:
        raise errors.ServerError(
            "the server redirects, and a key is never sent on; use the new URL", status, "redirect"
        )
    try:
        cause = msgspec.json.decode(body, type=Refusal).error
        code, message = cause.code, cause.message
    except ValueError:
        code, message = f"http_{status}", f"the server answered {status}"
    kind = _ERRORS.get(status, errors.InvalidRequestError if status < 500 else errors.ServerError)
    raise kind(message, status, code, float(retry_after) if re.fullmatch(r"[0-9]{1,9}", retry_after) else None)


def named_after(operation: Callable[..., Any], method: Method) -> Method:
    """Gives a method its operation's name, text and parameters, for `help`."""
    method.__name__, method.__doc__ = operation.__name__, operation.__doc__
    own = Parameter("self", Parameter.POSITIONAL_ONLY)
    vars(method)["__signature__"] = Signature([own, *signature(operation).parameters.values()])
    return method


def iso(moment: Any) -> Any:
    """A time without a zone is local in Python, and UTC to the server."""
    if isinstance(moment, datetime) and not moment.tzinfo:
        moment = moment.astimezone()
    return moment.isoformat() if isinstance(moment, date) else moment


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """As they are sent: without None, and with times in ISO 8601."""
    return {name: iso(value) for name, value in values.items() if value is not None}


def _dumped(value: Any) -> Any:
    """The providers' SDKs give messages and blocks as Pydantic models."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def _variable(name: str) -> str | None:
    return os.environ.get(f"MEMVOUCH_{name}", "").strip() or None


def _checked(partition: str | None) -> str | None:
    # Most likely an unset variable. Going on would pool one user's memory with others'.
    if partition == "":
        raise ValueError("a partition's name cannot be empty")
    return partition
