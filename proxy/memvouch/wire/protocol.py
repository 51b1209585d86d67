"""What a protocol must supply. Past `wire`, no code asks which protocol it was."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec import Raw, Struct

from memvouch.wire import rawjson
from memvouch.wire.items import Item, Role
from memvouch.wire.rawjson import Json, MalformedError


class Usage(Struct, frozen=True):
    """The provider's own counts. `input` includes cached tokens; what it did not report is None."""

    input: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    output: int | None = None
    # The part of `cache_write` that is kept for an hour, at a higher price.
    cache_write_1h: int | None = None


class Fields:
    """The top-level members of a request, decoded only when asked for."""

    def __init__(self, body: bytes, history_field: str = "") -> None:
        self.body = body
        # The history's items, if they were split on the way.
        self.spans, self.history = rawjson.members_and_elements(body, history_field)

    def raw(self, key: str) -> bytes:
        return self.body[self.spans[key]] if key in self.spans else b""

    def get(self, key: str) -> Any:
        return rawjson.decode(self.raw(key)) if key in self.spans else None

    def object(self, key: str) -> Json:
        return rawjson.as_object(self.get(key))


class Restraints(Struct, frozen=True):
    """Why a request may get no new edit at all, no fold, or no added text. Empty means that it may."""

    edit: str = ""
    fold: str = ""
    text: str = ""


class Assembler(ABC):
    """Rebuilds from a stream's events the answer that would have come in one piece."""

    ended = False
    failed = False

    def skim(self, data: bytes) -> bool:
        """Takes an event of the commonest kind in a quicker way than `take`, and says whether it was one."""
        return False

    @abstractmethod
    def take(self, event: Json) -> None: ...

    @abstractmethod
    def answer(self) -> Json: ...


class Protocol(ABC):
    name: ClassVar[str]
    history_field: ClassVar[str]
    instruction_field: ClassVar[str] = ""
    text_block: ClassVar[str] = "text"
    # Whether an edit invalidates later thinking blocks, which must then be stripped.
    strips_thinking: ClassVar[bool] = False

    def read_item(self, raw: Raw) -> Item:
        own = bytes(raw)
        item = self.item_from(rawjson.decode(own), Raw(own))
        item.marked = b'"cache_control"' in own
        return item

    def item_from(self, value: Any, raw: Raw) -> Item:
        if not isinstance(value, dict):
            raise MalformedError("a message is not an object")
        item = Item(raw)
        try:
            self.fill(item, value)
        except (TypeError, RecursionError):
            raise MalformedError("a message has an unexpected shape") from None
        return item.seal()

    @abstractmethod
    def fill(self, item: Item, value: Json) -> None: ...

    @abstractmethod
    def restraints(self, fields: Fields, items: Sequence[Item], model: str) -> Restraints: ...

    @abstractmethod
    def structured(self, fields: Fields) -> bool:
        """Whether the answer must follow a JSON format."""

    @abstractmethod
    def assembler(self) -> Assembler: ...

    @abstractmethod
    def usage(self, answer: Json) -> Usage: ...

    @abstractmethod
    def reply(self, answer: Json) -> list[Json] | None:
        """The messages that a client would add to its history; None if the answer is not finished."""

    def end_user(self, fields: Fields) -> Any:
        return fields.get("safety_identifier") or fields.get("user")

    def server_history(self, fields: Fields) -> str:
        """The name of the history that the provider holds for this request, if it holds one."""
        return ""

    def is_side_request(self, fields: Fields, items: Sequence[Item]) -> bool:
        """Whether the protocol itself says that this request is no turn of the conversation."""
        return False

    def asks_for_cache(self, body: bytes, model: str) -> bool:
        """Claude caches only up to a marker, whichever protocol carries it. Other models cache unasked."""
        return "claude" not in model.lower() or b'"cache_control"' in body

    def with_text(self, content: bytes, before: str, after: str) -> bytes:
        """`content` with text added at its ends.

        A string stays a string, since some chat templates take nothing else. A lone text block is
        extended in the same way, so the prompt is the same whichever spelling the client picks.
        """
        content = b"[]" if content == b"null" else content
        if content.startswith(b'"'):
            head = rawjson.encode(f"{before}\n\n")[:-1] if before else b'"'
            tail = rawjson.encode(f"\n\n{after}")[1:] if after else b'"'
            return head + content[1:-1] + tail
        blocks = rawjson.decode(content)
        if len(blocks) == 1 and blocks[0].get("type") == self.text_block:
            span = rawjson.locate(content, (0, "text"))
            return rawjson.splice(content, span, self.with_text(content[span], before, after))
        return self.with_blocks(content, before, after)

    def with_blocks(self, content: bytes, before: str, after: str) -> bytes:
        first, last = (rawjson.encode({"type": self.text_block, "text": text}) for text in (before, after))
        return rawjson.array(filter(None, (first if before else b"", content[1:-1].strip(), last if after else b"")))

    def error(self, status: int, code: str, message: str) -> Json:
        kind = "server_error" if status >= 500 else "rate_limit_error" if status == 429 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def open_turn(items: Sequence[Item]) -> Sequence[Item]:
    """The items of a tool loop that is still under way; none if the last reply called no tool."""
    at = len(items)
    while at and items[at - 1].role is not Role.MODEL:
        at -= 1
    if not any(item.answers for item in items[at:]):
        return ()
    while at and items[at - 1].role is not Role.USER:
        at -= 1
    return items[at:]


def ends_in_prefill(items: Sequence[Item]) -> bool:
    return items[-1].role is Role.MODEL


def openai_usage(usage: Json, input_key: str, output_key: str) -> Usage:
    details = rawjson.as_object(usage.get(f"{input_key}_details"))
    counts = (
        usage.get(input_key),
        details.get("cached_tokens"),
        details.get("cache_write_tokens"),
        usage.get(output_key),
    )
    return Usage(*map(rawjson.as_count, counts))
