"""The memory API's route for turns that did not pass through the proxy."""

import time
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct
from msgspec.structs import asdict

from memvouch.gateway.callers import Right
from memvouch.gateway.errors import invalid
from memvouch.memory import conversations
from memvouch.memory.capture import Origin
from memvouch.memory.conversations import Taken
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.memory.transcribing import Said
from memvouch.settings import Capture
from memvouch.surfaces.calls import Call, Needing, Routes, moment
from memvouch.wire.conversation import CHAT, MESSAGES
from memvouch.wire.rawjson import MalformedError

MOST_MESSAGES = 10_000
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result")
_MESSAGE_EFFORT = 100


class Message(Struct):
    """As in Chat Completions or Anthropic's Messages. Other fields are ignored, so an SDK's own messages will do."""

    role: Literal["user", "assistant", "tool", "system", "developer"]
    content: str | list[dict[str, Any]] | None = None
    tool_calls: list[dict[str, Any]] | None = None
    observed_at: str | None = None


class Turns(Struct, forbid_unknown_fields=True):
    conversation_id: Annotated[str, Meta(min_length=1, max_length=200)]
    messages: Annotated[list[Message], Meta(max_length=MOST_MESSAGES)]


async def take(memory: Memory, call: Call, conversation_id: str, messages: Sequence[Message]) -> Taken:
    """Captures `messages` in the call's partition, under its modes."""
    options = call.options
    origin = Origin(
        observed_at=time.time() if options.observed_at is None else options.observed_at,
        capture=options.capture is Capture.ON,
        withholding=options.withholding,
        private_to=call.private_to,
        delegated=options.delegated,
    )
    said = await offload(len(messages) * _MESSAGE_EFFORT, lambda: [_said(*each) for each in enumerate(messages)])
    return await conversations.capture(memory, options.partition, conversation_id, said, origin)


def routes(memory: Memory) -> Routes:
    async def capture(call: Call) -> Taken:
        body = await call.body(Turns)
        return await take(memory, call, body.conversation_id, body.messages)

    return [("POST", "/conversations", Needing(Right.WRITE, capture))]


def _said(number: int, message: Message) -> Said:
    blocks = message.content if isinstance(message.content, list) else []
    protocol = MESSAGES if any(block.get("type") in _ANTHROPIC_BLOCKS for block in blocks) else CHAT
    try:
        item = protocol.item_from(asdict(message), Raw())
    except MalformedError as error:
        raise invalid(f"{error} - at `$.messages[{number}]`") from None
    return Said(item, moment(f"messages[{number}].observed_at", message.observed_at))
