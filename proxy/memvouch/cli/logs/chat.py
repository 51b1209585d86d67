"""Chat-format JSON: request bodies and bare lists of messages."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from memvouch.cli.logs.recording import Call, Chain, LogError, NoLogError, Record, Recording, item_of
from memvouch.wire.conversation import CHAT, MESSAGES
from memvouch.wire.items import Role
from memvouch.wire.rawjson import Json, as_object, as_objects, as_text

# The rest of a row is either no part of the prompt, or a data set's own notes.
_PROMPT_FIELDS = ("system", "tools", "functions", "response_format")
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "redacted_thinking")
_ROLES = ("system", "developer", "user", "assistant", "tool", "function")


def recognises(value: Any) -> bool:
    return any("messages" in each or "role" in each for each in as_objects(value) or [as_object(value)])


def read(records: Sequence[Record], problems: list[LogError] | None = None) -> list[Recording]:
    """What is passed over goes to `problems`."""
    problems = [] if problems is None else problems
    # Other JSON has `role` and `messages` too, and a role such as `gpt` would be read as a tool's.
    roles = {role for _, value in records for role in _speakers(value)}
    if "assistant" not in roles and roles - {"system", "developer"} != {"user"}:
        raise NoLogError(
            "it holds no request to a model: messages need `content`, and the roles `user` and `assistant`"
        )
    if all("role" in as_object(value) for _, value in records):
        return [_recording({}, records, problems)]
    return [_conversation(line, each, problems) for line, value in records for each in _conversations(value)]


def _speakers(value: Any) -> Iterator[str]:
    for each in as_objects(value) or [as_object(value)]:
        for message in as_objects(each.get("messages")) or [each]:
            if "content" in message or "tool_calls" in message:
                yield _role(message)


def _role(message: Any) -> str:
    """Data sets that were typed or converted have `User` too."""
    return as_text(as_object(message).get("role")).strip().lower()


def _conversations(value: Any) -> list[Any]:
    is_list_of_them = isinstance(value, list) and all("messages" in as_object(each) for each in value)
    return value if is_list_of_them else [value]


def _conversation(line: int, value: Any, problems: list[LogError]) -> Recording:
    messages = value.get("messages") if isinstance(value, dict) else value
    if not isinstance(messages, list):
        raise LogError("expected a list of messages, or an object that has one as `messages`", line)
    recording = _recording(as_object(value), [(line, message) for message in messages], problems)
    if not recording.calls:
        problems.append(LogError("a conversation holds no request", line))
    return recording


def _recording(body: Json, messages: Sequence[Record], problems: list[LogError]) -> Recording:
    # Read as Chat, Anthropic's blocks would be unknown ones, and nothing would ever fold.
    blocks = (block for _, message in messages for block in as_objects(as_object(message).get("content")))
    anthropic = body.get("system") or any(
        block.get("type") in _ANTHROPIC_BLOCKS or "signature" in block for block in blocks
    )
    protocol, model = MESSAGES if anthropic else CHAT, as_text(body.get("model"))
    items = []
    for number, (line, message) in enumerate(messages, 1):
        role = _role(message)
        try:
            items.append(item_of(protocol, message | {"role": role} if role in _ROLES else message, 0))
        except LogError as error:
            raise LogError(f"{error} (message {number:,})", line) from None
        # Some providers have roles of their own, so it stays in the history, as it would in the proxy.
        if role not in _ROLES:
            problems.append(LogError(f"message {number:,} has an unknown role, so it counts as a tool's result", line))
    calls, history, asked = [], Chain(), False
    for by_model, group in groupby(items, lambda item: item.role is Role.MODEL):
        run = list(group)
        if by_model and asked:
            calls.append(Call(history=history, reply=run, model=model))
        asked = not by_model and any(item.role is not Role.INSTRUCTION for item in run)
        history = history.then(run, messages[0][0])
    if asked:
        calls.append(Call(history=history, reply=[], model=model))
    return Recording(protocol=protocol, calls=calls, fields={key: body[key] for key in _PROMPT_FIELDS if key in body})
