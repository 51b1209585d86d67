"""OpenAI's Responses API."""

import re
from collections.abc import Sequence

from memvouch.wire import rawjson
from memvouch.wire.items import Item, PartKind, Role
from memvouch.wire.protocol import Assembler, Fields, Protocol, Restraints, Usage, open_turn, openai_usage
from memvouch.wire.rawjson import Json, MalformedError, as_object, as_objects, as_text

_ROLES = {"system": Role.INSTRUCTION, "developer": Role.INSTRUCTION, "user": Role.USER, "assistant": Role.MODEL}
# Codex notes on every item its turn, its time and who wrote each block. The model is not shown that.
_PROVENANCE = "internal_chat_message_metadata_passthrough"
_COMMON = ("type", "id", "status", _PROVENANCE)
_GPT_VERSION = re.compile(r"gpt-(\d+)(?:\.(\d+))?")
_NEVER_BINDS = re.compile(r"\bo[134]\b|gpt-oss|codex-mini|deepseek|qwen|llama|mistral|glm|kimi|grok")
_FIRST_THAT_BINDS = (6, 2)


def binds_reasoning(model: str) -> bool:
    """Whether the provider drops reasoning that follows an edit. A model that we do not know may."""
    if version := _GPT_VERSION.search(model.lower()):
        return (int(version[1][:4]), int((version[2] or "0")[:4])) >= _FIRST_THAT_BINDS
    return not _NEVER_BINDS.search(model.lower())


class Responses(Protocol):
    name = "responses"
    history_field = "input"
    instruction_field = "instructions"
    text_block = "input_text"

    def fill(self, item: Item, value: Json) -> None:
        kind, role = value.get("type") or ("message" if "role" in value else "item_reference"), value.get("role")
        item.role, item.provider_id = Role.MODEL, as_text(value.get("id"))
        if not isinstance(kind, str):
            raise MalformedError("an item's type is not a string")
        if kind == "message" and role in _ROLES:
            item.role = _ROLES[role]
            item.add_content(PartKind.TEXT, value.get("content"), ("content",))
            item.pin_unknown(value, (*_COMMON, "role", "content", "phase"))
            if noted := as_objects(as_object(value.get(_PROVENANCE)).get("content_item_metadata")):
                writers = (as_object(block.get("provenance")).get("type") for block in noted)
                item.inserted = tuple(
                    at for at, writer in enumerate(writers) if writer in ("harness", "tool", "skills")
                )
        elif kind == "reasoning":
            item.signatures = (as_text(value.get("encrypted_content")) or item.provider_id,)
            item.reasoning = "".join(as_text(block.get("text")) for block in as_objects(value.get("content")))
        elif kind in ("function_call", "custom_tool_call"):
            item.add_call(value.get("call_id"), value.get("name"), value.get("arguments", value.get("input", "")))
            known = (*_COMMON, "call_id", "name", "namespace", "arguments", "input", "parsed_arguments")
            item.pin_unknown(value, known)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            item.role, item.answers = Role.TOOL, (str(value.get("call_id")),)
            item.add_content(PartKind.RESULT, value.get("output"), ("output",))
            item.pin_unknown(value, (*_COMMON, "call_id", "name", "namespace", "output"))
        else:
            self._fill_opaque(item, kind, value)

    def _fill_opaque(self, item: Item, kind: str, value: Json) -> None:
        item.pin(value)
        item.compaction = kind == "compaction"
        call = (str(value["call_id"]),) if value.get("call_id") else ()
        if value.get("role") in ("system", "developer") or kind in ("configuration_update", "compaction_trigger"):
            item.role = Role.INSTRUCTION
        elif kind.endswith(("_output", "_response")):
            item.role, item.answers = Role.TOOL, call
        else:
            item.calls = call

    def restraints(self, fields: Fields, items: Sequence[Item], model: str) -> Restraints:
        bound = binds_reasoning(model) and any(item.signatures for item in open_turn(items))
        return Restraints(
            edit="prefill" if items[-1].role is Role.MODEL and not items[-1].calls else "",
            fold="bound_reasoning" if bound else "",
        )

    def server_history(self, fields: Fields) -> str:
        held = fields.get("previous_response_id") or fields.get("conversation")
        return str(as_object(held).get("id") or held) if held else ""

    def is_side_request(self, fields: Fields, items: Sequence[Item]) -> bool:
        last = items[-1]
        return last.role is Role.INSTRUCTION and rawjson.decode(last.raw).get("type") == "compaction_trigger"

    def structured(self, fields: Fields) -> bool:
        return as_object(fields.object("text").get("format")).get("type") in ("json_schema", "json_object")

    def assembler(self) -> Assembler:
        return _Events()

    def usage(self, answer: Json) -> Usage:
        return openai_usage(as_object(answer.get("usage")), "input_tokens", "output_tokens")

    def reply(self, answer: Json) -> list[Json] | None:
        # A background response is queued or in progress, and an incomplete one is a fragment.
        finished = answer.get("status", "completed") == "completed" and "output" in answer
        return as_objects(answer["output"]) if finished else None


class _Events(Assembler):
    def __init__(self) -> None:
        self._response: Json = {}
        self._items: list[Json] = []

    def take(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "response.output_item.done":
            self._items.append(as_object(event.get("item")))
        self._response = as_object(event.get("response")) or self._response
        self.failed |= kind in ("error", "response.failed")
        self.ended |= self.failed or kind in ("response.completed", "response.incomplete")

    def answer(self) -> Json:
        if not self.ended:
            return {"usage": self._response.get("usage")}
        # Some backends leave `output` empty in the last event.
        return {**self._response, "output": self._response.get("output") or self._items}
