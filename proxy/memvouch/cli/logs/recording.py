"""A logged conversation as the requests that its client sent, whatever the log's format."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec import Raw, Struct

from memvouch.evidence.sources import parse_time
from memvouch.gateway.bodies import LARGEST_BODY
from memvouch.wire import rawjson
from memvouch.wire.items import Item, PartKind, Role
from memvouch.wire.protocol import Protocol, Usage
from memvouch.wire.rawjson import Json, MalformedError

# Each request repeats the history, so the work grows with the square of this.
MOST_MESSAGES = 10_000
_EARLIEST, _LATEST = 1 << 29, 1 << 33
_EPOCH = re.compile(r"\s*\d{9,}(\.\d*)?\s*")
# A JSON value of a log, after the number of the line on which it starts.
Record = tuple[int, Any]
UNASKED = "a reply has no request before it"


class LogError(Exception):
    """The message never quotes the log, and leaves naming the file to the caller."""

    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(f"line {line}: {problem}" if line else problem)


class NoLogError(LogError):
    """A file that may be sound, but has nothing to replay."""


class Chain(Struct, frozen=True, eq=False):
    """A history, held by its newest message. The requests of a log share their earlier links."""

    earlier: "Chain | None" = None
    message: bytes = b""
    length: int = 0
    size: int = 0

    def then(self, messages: Iterable[Item], line: int) -> "Chain":
        chain = self
        for message in messages:
            chain = Chain(chain, bytes(message.raw), chain.length + 1, chain.size + len(message.raw))
        if chain.length > MOST_MESSAGES or chain.size > LARGEST_BODY:
            limit = f"{MOST_MESSAGES:,} messages or {LARGEST_BODY >> 20} MiB"
            raise LogError(f"a history is over the limit of {limit}", line)
        return chain

    def messages(self) -> list[bytes]:
        found, chain = [], self
        while chain.earlier:
            found.append(chain.message)
            chain = chain.earlier
        return found[::-1]


class Call(Struct, kw_only=True):
    """One request and its reply. What the log does not say is left empty."""

    history: Chain
    reply: list[Item]
    model: str = ""
    time: float | None = None
    usage: Usage = Usage()
    # The provider's id of the reply.
    id: str = ""


class Recording(Struct, kw_only=True):
    protocol: Protocol
    calls: list[Call]
    # The members of each request besides its model and history.
    fields: Json = {}
    # A coding agent sent it, with tools and instructions that its log leaves out.
    from_harness: bool = False
    # Another agent wrote the prompts.
    delegated: bool = False


def objects(records: Iterable[Record], problems: list[LogError]) -> Iterator[tuple[int, Json]]:
    for line, value in records:
        if isinstance(value, dict):
            yield line, value
        else:
            problems.append(LogError("not a JSON object", line))


def item_of(protocol: Protocol, message: Any, line: int) -> Item:
    try:
        return protocol.item_from(message, Raw(rawjson.encode(message)))
    except MalformedError as error:
        raise LogError(str(error), line) from None
    except RecursionError:
        raise LogError("a message is nested too deeply", line) from None


def time_of(record: Json) -> float | None:
    with suppress(ValueError):
        if 0 < (time := parse_time(rawjson.as_text(record.get("timestamp")))) < _LATEST:
            return time
    return None


def moment(record: Json, key: str, line: int | None = None) -> float | None:
    """An ISO 8601 time, or one in seconds or milliseconds since 1970. Raises LogError rather than misdate a message."""
    if not (written := record.get(key)):
        return None
    with suppress(ValueError, TypeError, OverflowError):
        is_number = not isinstance(written, str) or _EPOCH.fullmatch(written)
        time = float(written) if is_number else parse_time(written)
        if _EARLIEST < (time := time / 1000 if is_number and time >= _LATEST else time) < _LATEST:
            return time
    raise LogError(f"`{key}` is neither an ISO 8601 time nor seconds since 1970", line)


def single(role: Role, kind: PartKind, text: str) -> Item:
    item = Item(Raw(b""), role)
    item.add(kind, text)
    return item


def path_to(leaf: str, parents: dict[str, str]) -> list[str]:
    """The ids from the root of a tree to `leaf`."""
    if parents and leaf not in parents:
        raise LogError("its current message is not among its messages")
    path = list[str]()
    while leaf in parents:
        path.append(leaf)
        leaf = parents[leaf]
        if len(path) > len(parents):
            raise LogError("its messages form a loop")
    return path[::-1]
