"""Applies edits to a request by splicing. Whatever is not edited keeps its bytes."""

from collections.abc import Container, Mapping

from msgspec import Raw, Struct

from memvouch.wire import rawjson
from memvouch.wire.conversation import Conversation
from memvouch.wire.items import Item, Role
from memvouch.wire.messages import THINKING
from memvouch.wire.protocol import Protocol


class Change(Struct):
    """What happens to one kept item. `stubs` maps the number of a part to the text that replaces it."""

    before: str = ""
    after: str = ""
    stubs: dict[int, str] = {}
    strip_thinking: bool = False


# By position: an item as it came, its change, and the bytes that the two gave.
Rendered = dict[int, tuple[Raw, Change, bytes]]
# A join of `Raw`s holds the GIL, and a long one of `bytes` does not.
_JOINED_AT_ONCE = 64


def render(
    conversation: Conversation, removed: Container[int], changes: Mapping[int, Change], known: Rendered | None = None
) -> bytes:
    """`known` spares the conversation's next request the work on items that are changed alike."""
    request, protocol, known = conversation.request, conversation.protocol, {} if known is None else known
    kept: list[bytes | Raw] = []
    position, instruction = -1, Role.INSTRUCTION
    for item in conversation.everything:
        if item.role is instruction:
            kept.append(item.raw)
        elif (position := position + 1) not in removed:
            if change := changes.get(position):
                if not (last := known.get(position)) or last[0] != item.raw or last[1] != change:
                    last = known[position] = item.raw, change, _changed(protocol, item, change)
                kept += [last[2]] if last[2] else []
            else:
                kept.append(item.raw)
    span = request.fields.spans[protocol.history_field]
    if request.is_bare_text:
        message = bytes(kept[0])
        return rawjson.splice(request.body, span, message[rawjson.locate(message, ("content",))])
    history = b",".join([b",".join(kept[at : at + _JOINED_AT_ONCE]) for at in range(0, len(kept), _JOINED_AT_ONCE)])
    return b"".join((request.body[: span.start + 1], history, request.body[span.stop - 1 :]))


def _changed(protocol: Protocol, item: Item, change: Change) -> bytes:
    """The item's new bytes; none if only thinking was in it, since no message may be empty."""
    raw = bytes(item.raw)
    for number, stub in change.stubs.items():
        raw = rawjson.splice(raw, rawjson.locate(raw, item.parts[number].path), rawjson.encode(stub))
    if change.before or change.after:
        span = rawjson.locate(raw, ("content",))
        raw = rawjson.splice(raw, span, protocol.with_text(raw[span], change.before, change.after))
    if change.strip_thinking and item.signatures:
        span = rawjson.locate(raw, ("content",))
        blocks = [
            bytes(each) for each in rawjson.elements(raw[span]) if rawjson.decode(each).get("type") not in THINKING
        ]
        raw = rawjson.splice(raw, span, rawjson.array(blocks)) if blocks else b""
    return raw
