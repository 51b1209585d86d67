"""OpenAI's Chat Completions, and the many services that speak it."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from memvouch.wire.items import Item, PartKind, Role
from memvouch.wire.protocol import (
    Assembler,
    Fields,
    Protocol,
    Restraints,
    Usage,
    ends_in_prefill,
    open_turn,
    openai_usage,
)
from memvouch.wire.rawjson import Json, MalformedError, as_count, as_object, as_objects, as_text

_ROLES = {
    "system": Role.INSTRUCTION,
    "developer": Role.INSTRUCTION,
    "user": Role.USER,
    "assistant": Role.MODEL,
    "tool": Role.TOOL,
    "function": Role.TOOL,
}
_REASONING = ("reasoning", "reasoning_content")
_SIGNED_REASONING = ("reasoning_details", "thinking_blocks")
_OF_REASONING = frozenset({*_REASONING, *_SIGNED_REASONING})
_KNOWN = frozenset(
    {"role", "content", "name", "tool_calls", "tool_call_id", "function_call", "annotations", "parsed", "extra_content"}
    | _OF_REASONING
)


class Chat(Protocol):
    name = "chat"
    history_field = "messages"

    def fill(self, item: Item, value: Json) -> None:
        role = value.get("role")
        if not isinstance(role, str):
            raise MalformedError("a message has no role")
        item.role, item.pinned = _ROLES.get(role, Role.TOOL), role not in _ROLES
        item.pin_unknown(value, _KNOWN)
        if item.role is Role.TOOL:
            item.answers = (str(value.get("tool_call_id") or value.get("name")),)
        item.add_content(PartKind.RESULT if item.answers else PartKind.TEXT, value.get("content"), ("content",))
        for call in value.get("tool_calls") or ():
            self._fill_call(item, call)
        if "function_call" in value and (legacy := as_object(value["function_call"])):
            item.add_call(legacy.get("name"), legacy.get("name"), legacy.get("arguments"))
        if _OF_REASONING.isdisjoint(value):
            return
        item.reasoning = "".join(as_text(value.get(key)) for key in _REASONING)
        details = [detail for key in _SIGNED_REASONING for detail in as_objects(value.get(key))]
        item.signatures += tuple(filter(None, (as_text(each.get("signature") or each.get("data")) for each in details)))

    def _fill_call(self, item: Item, call: Any) -> None:
        if not isinstance(call, dict):
            raise MalformedError("a tool call is not an object")
        called = as_object(call.get("function") or call.get("custom"))
        item.add_call(call.get("id"), called.get("name"), called.get("arguments", called.get("input", "")))
        item.pin_unknown(call, ("id", "type", "index", "function", "custom", "extra_content"))
        if signature := as_text(as_object(as_object(call.get("extra_content")).get("google")).get("thought_signature")):
            item.signatures += (signature,)

    def restraints(self, fields: Fields, items: Sequence[Item], model: str) -> Restraints:
        # Claude's thinking is bound to its prefix behind a router too, and here it travels in
        # fields that are not ours to strip. Other models check only the turn that is under way.
        bound = items if "claude" in model.lower() else open_turn(items)
        return Restraints(
            edit="prefill" if ends_in_prefill(items) else "",
            fold="bound_reasoning" if any(item.signatures for item in bound) else "",
        )

    def structured(self, fields: Fields) -> bool:
        return fields.object("response_format").get("type") in ("json_schema", "json_object")

    def assembler(self) -> Assembler:
        return _Chunks()

    def usage(self, answer: Json) -> Usage:
        return openai_usage(as_object(answer.get("usage")), "prompt_tokens", "completion_tokens")

    def reply(self, answer: Json) -> list[Json] | None:
        choices = as_objects(answer.get("choices"))
        if not choices or choices[0].get("finish_reason") == "error":
            return None
        return [{**as_object(choices[0].get("message")), "role": "assistant"}]


class _Text(Struct, gc=False):
    content: str
    tool_calls: None = None
    function_call: None = None


class _TextChoice(Struct, gc=False):
    delta: _Text
    index: Literal[0] = 0
    finish_reason: None = None


class _TextChunk(Struct, gc=False):
    """A chunk with text and nothing else that `_Chunks.take` reads."""

    choices: tuple[_TextChoice]
    usage: None = None
    x_groq: None = None
    timings: None = None
    error: None = None


_read_text_chunk = msgspec.json.Decoder(_TextChunk).decode


def _timed(timings: Json) -> Json | None:
    """llama.cpp gives its counts in this form even where the client has not asked for `usage`."""
    cached, read = as_count(timings.get("cache_n")), as_count(timings.get("prompt_n"))
    if cached is None or read is None:
        return None
    usage = {"prompt_tokens": cached + read, "completion_tokens": timings.get("predicted_n")}
    return usage | {"prompt_tokens_details": {"cached_tokens": cached}}


class _Chunks(Assembler):
    """Follows the first choice. `[DONE]` is no JSON, so the reader of the stream sees to that."""

    def __init__(self) -> None:
        self._text: list[str] = []
        self._calls: list[tuple[Json, list[str]]] = []
        self._by_index: dict[str, tuple[Json, list[str]]] = {}
        self._finish: Any = None
        self._usage: Any = None

    def skim(self, data: bytes) -> bool:
        try:
            self._text.append(_read_text_chunk(data).choices[0].delta.content)
        except (ValueError, RecursionError):
            return False
        return True

    def take(self, event: Json) -> None:
        if "usage" in event or "x_groq" in event:
            self._usage = event.get("usage") or as_object(event.get("x_groq")).get("usage") or self._usage
        elif "timings" in event:
            self._usage = _timed(as_object(event["timings"])) or self._usage
        if event.get("error"):
            self.failed = True
        choices = event.get("choices")
        for choice in choices if isinstance(choices, list) else ():
            if not isinstance(choice, dict) or choice.get("index"):
                continue
            self._finish = choice.get("finish_reason") or self._finish
            delta = as_object(choice.get("delta"))
            self._text.append(as_text(delta.get("content")))
            for piece in as_objects(delta["tool_calls"]) if "tool_calls" in delta else ():
                self._take_call(piece.get("index"), piece.get("id"), piece.get("function") or piece.get("custom"))
            if "function_call" in delta and (legacy := as_object(delta["function_call"])):
                self._take_call(None, legacy.get("name"), legacy)

    def _take_call(self, index: Any, id_: Any, piece: Any) -> None:
        called, held = as_object(piece), self._by_index.get(str(index))
        # Gemini gives parallel calls the same index, or none, so a new id with a name starts a call too.
        if not held or (id_ and called.get("name") and held[0]["id"] not in (None, id_)):
            held = self._by_index[str(index)] = {}, []
            self._calls.append(held)
        call, arguments = held
        call["id"] = call.get("id") or id_ or None
        call["name"] = call.get("name") or called.get("name")
        arguments.append(as_text(called.get("arguments", called.get("input"))))

    def answer(self) -> Json:
        calls = [
            {"id": call["id"], "function": {"name": call["name"], "arguments": "".join(arguments)}}
            for call, arguments in self._calls
        ]
        choice = {"message": {"content": "".join(self._text), "tool_calls": calls}, "finish_reason": self._finish}
        return {"choices": [choice] if self._finish or self.ended else [], "usage": self._usage}
