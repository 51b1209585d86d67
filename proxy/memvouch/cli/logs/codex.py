"""Codex's rollouts: Responses items in order, each in an envelope with its time, or bare in older files."""

from collections.abc import Iterable, Sequence
from typing import Any

from memvouch.cli.logs.recording import (
    UNASKED,
    Call,
    Chain,
    LogError,
    Record,
    Recording,
    item_of,
    moment,
    objects,
    time_of,
)
from memvouch.memory.transcribing import Said
from memvouch.wire.conversation import RESPONSES
from memvouch.wire.items import Item, Role
from memvouch.wire.protocol import Usage
from memvouch.wire.rawjson import Json, as_count, as_object, as_objects, as_text

# The client's own bookkeeping, which it records as items and never sends.
_NOT_SENT = ("ghost_snapshot", "other")
_ROLES = ("user", "assistant", "system", "developer")


def recognises(value: Any) -> bool:
    record = as_object(value)
    if record.get("type") == "message":
        return any(block.get("type") == "input_text" for block in as_objects(record.get("content")))
    return "record_type" in record or ("payload" in record and record.get("type") in ("session_meta", "response_item"))


def read(records: Sequence[Record], problems: list[LogError] | None = None) -> list[Recording]:
    """What is passed over goes to `problems`."""
    problems = [] if problems is None else problems
    rollout = _Rollout(problems)
    for line, record in objects(records, problems):
        kind, payload = _opened(record)
        if fault := _fault(kind, payload):
            problems.append(LogError(fault, line))
        else:
            rollout.take(kind, payload, time_of(record) if "payload" in record else None, line)
    return [rollout.recording]


def said(records: Iterable[Record], problems: list[LogError]) -> list[Said]:
    """Each item once, at its own time, so a compaction is passed over. Bad lines go to `problems`."""
    found, history, delegated, time = list[Said](), list[Said](), False, None
    for line, record in records:
        kind, payload = _opened(record)
        try:
            # In older files only the first line has a time.
            time = moment(record, "timestamp", line) or time
            if fault := _fault(kind, payload):
                raise LogError(fault, line)
            item = _item(payload, line) if kind == "response_item" else None
        except LogError as error:
            problems.append(error)
            continue
        if item and item.role is not Role.INSTRUCTION:
            found.append(Said(item, time, history[-1] if history else None, delegated))
            history.append(found[-1])
        elif kind == "session_meta":
            delegated |= _is_delegated(payload)
        elif kind == "event_msg" and payload.get("type") == "thread_rolled_back":
            turns = as_count(payload.get("num_turns")) or 0
            while turns and history:
                turns -= history.pop().item.role is Role.USER
    return found


def _opened(record: Json) -> tuple[str, Json]:
    """The kind of a line, and what it holds."""
    if "payload" not in record and (record.get("type") or "role" in record):
        return "response_item", record
    return as_text(record.get("type")), as_object(record.get("payload"))


def _fault(kind: str, payload: Json) -> str:
    """A misspelt message would pass for bookkeeping, or for an item of the model's."""
    is_message = kind == "response_item" and "content" in payload and payload.get("type", "message") == "message"
    if is_message and payload.get("role") not in _ROLES:
        return "a message has no known `role`"
    if not is_message and payload.get("role") in ("user", "assistant") and "content" in payload:
        return "a message has an unknown `type`"
    return ""


def _is_delegated(meta: Json) -> bool:
    return "subagent" in as_object(meta.get("source"))


class _Rollout:
    def __init__(self, problems: list[LogError]) -> None:
        self._problems = problems
        self.recording = Recording(protocol=RESPONSES, calls=[], from_harness=True)
        # Each item of the history, with the chain that ends in it.
        self._history: list[tuple[Item, Chain]] = []
        self._model, self._replying = "", False
        self._asked_at: float | None = None
        self._last_count: Json = {}
        self._early_usage = Usage()

    def take(self, kind: str, payload: Json, time: float | None, line: int) -> None:
        if kind == "response_item":
            self._take_item(payload, time, line)
        elif kind == "turn_context":
            self._model = as_text(payload.get("model")) or self._model
        elif kind == "session_meta":
            if instructions := as_text(as_object(payload.get("base_instructions")).get("text")):
                self.recording.fields["instructions"] = instructions
            self.recording.delegated |= _is_delegated(payload)
        elif kind == "compacted":
            self._compact(payload, line)
            self._asked_at = time
        elif kind == "event_msg" and payload.get("type") == "token_count":
            self._take_count(as_object(payload.get("info")))
        elif kind == "event_msg" and payload.get("type") == "thread_rolled_back":
            self._roll_back(as_count(payload.get("num_turns")) or 0)

    def _take_item(self, payload: Json, time: float | None, line: int) -> None:
        if not (item := _item(payload, line)):
            return
        calls = self.recording.calls
        if item.role is not Role.MODEL:
            self._replying, self._asked_at = False, time
        elif self._replying:
            calls[-1].reply.append(item)
        elif any(earlier.role is Role.USER for earlier, _ in self._history):
            usage, self._early_usage, self._replying = self._early_usage, Usage(), True
            calls.append(Call(history=self._chain, reply=[item], model=self._model, time=self._asked_at, usage=usage))
        else:
            self._problems.append(LogError(UNASKED, line))
        self._add(item, line)

    @property
    def _chain(self) -> Chain:
        return self._history[-1][1] if self._history else Chain()

    def _add(self, item: Item, line: int) -> None:
        self._history.append((item, self._chain.then([item], line)))

    def _take_count(self, info: Json) -> None:
        """A count is repeated with each update of the rate limits, and may come before its reply or after it."""
        usage, calls = RESPONSES.usage({"usage": info.get("last_token_usage")}), self.recording.calls
        if not usage.input or info == self._last_count:
            return
        self._last_count = info
        if calls and calls[-1].usage.input is None:
            calls[-1].usage = usage
        else:
            self._early_usage = usage

    def _compact(self, payload: Json, line: int) -> None:
        if isinstance(replacement := payload.get("replacement_history"), list):
            kept = [item for each in replacement if (item := _item(as_object(each), line))]
        else:
            # Older versions record only the summary, which follows what the user had said.
            summary = {"role": "user", "content": [{"type": "input_text", "text": as_text(payload.get("message"))}]}
            kept = [item for item, _ in self._history if item.role in (Role.USER, Role.INSTRUCTION)]
            kept.append(item_of(RESPONSES, summary, line))
        self._history, self._replying, self._early_usage = [], False, Usage()
        for item in kept:
            self._add(item, line)

    def _roll_back(self, turns: int) -> None:
        while turns and self._history:
            turns -= self._history.pop()[0].role is Role.USER
        self._replying = False


def _item(payload: Json, line: int) -> Item | None:
    if payload.get("type") in _NOT_SENT:
        return None
    if isinstance(output := payload.get("output"), dict):
        payload = payload | {"output": output.get("content")}
    return item_of(RESPONSES, payload, line)
