"""Anthropic's Messages API."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from memvouch.wire import rawjson
from memvouch.wire.items import Item, PartKind, Role
from memvouch.wire.protocol import Assembler, Fields, Protocol, Restraints, Usage, ends_in_prefill, open_turn
from memvouch.wire.rawjson import Json, MalformedError, Path, as_count, as_object, as_objects, as_text

THINKING = ("thinking", "redacted_thinking")
_ROLES = {"system": Role.INSTRUCTION, "user": Role.USER, "assistant": Role.MODEL}
# Claude Code names its device, account and session where an end user belongs.
_HARNESS_ID = re.compile(r'\s*\{.*"(device_id|account_uuid|session_id)"|user_\w+_account_[\w-]*_session_', re.DOTALL)
_HARNESS_ID_HEAD = 1000  # The pattern takes quadratic time at worst.
_ERROR_TYPES = {
    401: "authentication_error",
    429: "rate_limit_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    504: "timeout_error",
}


class Messages(Protocol):
    name = "messages"
    history_field = "messages"
    instruction_field = "system"
    strips_thinking = True

    def fill(self, item: Item, value: Json) -> None:
        if value.get("role") not in _ROLES:
            raise MalformedError("a message has no known role")
        item.role, content = _ROLES[value["role"]], value.get("content")
        item.pin_unknown(value, ("role", "content"))
        if not isinstance(content, list):
            item.add_content(PartKind.TEXT, content, ("content",))
            return
        for at, block in enumerate(content):
            self._fill_block(item, block, ("content", at))
        if item.signatures:
            item.reasoning = "".join(as_text(each.get("thinking")) for each in content if each.get("type") in THINKING)

    def _fill_block(self, item: Item, block: Any, path: Path) -> None:
        kind = as_text(as_object(block).get("type"))
        if kind in THINKING:
            item.count_block()
            item.signatures += (as_text(block.get("signature") or block.get("data")),)
        elif kind == "tool_use":
            item.add_call(block.get("id"), block.get("name"), block.get("input"))
            item.pin_unknown(block, ("type", "id", "name", "input", "caller", "toolset_name"))
            item.pinned |= as_object(block.get("caller")).get("type", "direct") != "direct"
        elif kind == "tool_result":
            item.count_block()
            item.role = Role.TOOL
            item.answers += (str(block.get("tool_use_id")),)
            item.add_content(
                PartKind.RESULT, block.get("content"), (*path, "content"), failed=bool(block.get("is_error"))
            )
            # `status` is not among these: a result that has one belongs to a call that may still be open.
            item.pin_unknown(block, ("type", "tool_use_id", "content", "is_error", "toolset_name"))
        else:
            item.add_block(PartKind.TEXT, block, path)
            item.compaction |= kind == "compaction"
            if kind.endswith("_tool_use"):
                item.server_calls += (str(block.get("id")),)
            elif kind.endswith("_tool_result"):
                item.server_answers += (str(block.get("tool_use_id")),)

    def restraints(self, fields: Fields, items: Sequence[Item], model: str) -> Restraints:
        turn = open_turn(items)
        # A programmatic call comes from code that a server tool is still running, so this covers both.
        running = {call for item in turn for call in item.server_calls}
        running -= {call for item in turn for call in item.server_answers}
        resumed = fields.get("fallback_credit_token") or fields.object("resumption").get("token")
        return Restraints(
            edit="resumed_request" if resumed else "prefill" if ends_in_prefill(items) else "",
            fold="bound_reasoning" if any(item.signatures for item in turn) else "",
            text="server_tool_open" if running else "",
        )

    def end_user(self, fields: Fields) -> Any:
        user = fields.object("metadata").get("user_id")
        return None if isinstance(user, str) and _HARNESS_ID.match(user, 0, _HARNESS_ID_HEAD) else user

    def server_history(self, fields: Fields) -> str:
        thread = fields.object("thread")
        return str(thread.get("previous_message_id") or "new") if thread else ""

    def is_side_request(self, fields: Fields, items: Sequence[Item]) -> bool:
        # No output only warms the cache; `compaction` asks for a summary.
        return fields.get("max_tokens") == 0 or bool(fields.get("compaction"))

    def asks_for_cache(self, body: bytes, model: str) -> bool:
        return b'"cache_control"' in body

    def structured(self, fields: Fields) -> bool:
        return bool(fields.object("output_config").get("format") or fields.get("output_format"))

    def with_text(self, content: bytes, before: str, after: str) -> bytes:
        """Always a block of its own: thinking is bound to the blocks, and clients respell a lone one as a string."""
        if not content.startswith(b"[") and not as_text(rawjson.decode(content)).strip():
            content = b"[]"  # An empty text block would be refused.
        elif content.startswith(b'"'):
            content = b'[{"type":"text","text":%s}]' % content
        return self.with_blocks(content, before, after)

    def assembler(self) -> Assembler:
        return _Events()

    def usage(self, answer: Json) -> Usage:
        usage = as_object(answer.get("usage"))
        # What a compaction cost is reported only among the iterations.
        bills = [usage, *(each for each in as_objects(usage.get("iterations")) if each.get("type") == "compaction")]

        def total(key: str) -> int | None:
            counts = [count for bill in bills if (count := as_count(bill.get(key))) is not None]
            return sum(counts) if counts else None

        plain, read, written = map(total, ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"))
        everything = None if plain is None else plain + (read or 0) + (written or 0)
        hourly = as_count(as_object(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"))
        return Usage(everything, read, written, total("output_tokens"), hourly or None)

    def reply(self, answer: Json) -> list[Json] | None:
        content = answer.get("content")
        return [{"role": "assistant", "content": content}] if isinstance(content, list) else None

    def error(self, status: int, code: str, message: str) -> Json:
        kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}


class _Events(Assembler):
    def __init__(self) -> None:
        self._blocks: dict[str, tuple[Json, dict[str, list[str]]]] = {}
        self._usage: Json = {}

    def take(self, event: Json) -> None:
        kind, index = event.get("type"), str(event.get("index"))
        if kind == "content_block_delta" and index in self._blocks:
            for key, piece in as_object(event.get("delta")).items():
                if key != "type" and isinstance(piece, str):
                    self._blocks[index][1].setdefault(key, []).append(piece)
        elif kind == "content_block_start":
            self._blocks[index] = as_object(event.get("content_block")), {}
        elif kind in ("message_start", "message_delta"):
            usage = as_object(as_object(event.get("message", event)).get("usage"))
            self._usage |= {key: value for key, value in usage.items() if value is not None}
        self.failed |= kind == "error"
        self.ended |= kind in ("error", "message_stop")

    def answer(self) -> Json:
        content = []
        for start, deltas in self._blocks.values():
            block = start | {key: as_text(start.get(key)) + "".join(pieces) for key, pieces in deltas.items()}
            if arguments := block.pop("partial_json", ""):
                with suppress(MalformedError):  # Arguments that the token limit cut short.
                    block["input"] = rawjson.decode(arguments.encode())
            content.append(block)
        return {"content": content if self.ended else None, "usage": self._usage}
