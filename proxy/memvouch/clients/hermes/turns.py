"""Takes what the user and the assistant said out of Hermes' messages."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from . import host

Json = dict[str, Any]
# Recalled text, from this provider or an earlier one, and reasoning. One that is never closed runs to the end.
_FENCED = re.compile(
    r"<\s*((?:super)?memory-context|think)\s*>.*?(?:</\s*\1\s*>|\Z)|\A\[\d+ images?\]", re.DOTALL | re.IGNORECASE
)
# Hermes puts these before what the user wrote.
_NOTE = re.compile(r"\A(?:\[System note: .*?\](?:\n|\Z)\s*)+", re.DOTALL)
# Whole messages that Hermes writes in the user's or the assistant's role.
_HERMES_OWN = (
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]",
    "[PRIOR CONTEXT",
    "[IMPORTANT: ",
    "[System: ",
    "[SYSTEM: ",
    "Continue from the compressed conversation context above.",
    "You've reached the maximum number of tool-calling iterations",
)
_HERMES_FLAGS = ("_synthetic", "_sentinel", "_prefill", "_compressed_summary")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_REQUEST = re.compile(r"\A(?:please,? )?(?:remember|note)(?: that| this)?[:,]? ")
_LATEST = 1 << 34


@dataclass
class Turn:
    """`prompt` is empty if the user did not write it."""

    prompt: str
    replies: list[str] = field(default_factory=list)
    time: float | None = None
    tools: set[str] = field(default_factory=set)

    @property
    def messages(self) -> list[Json]:
        dated = {} if self.time is None else {"observed_at": iso_time(self.time)}
        said = [("user", self.prompt), *(("assistant", reply) for reply in self.replies)]
        return [{"role": role, "content": text, **dated} for role, text in said if text]


def iso_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat()


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(
            filter(None, (text_of(part.get("text") if isinstance(part, dict) else part) for part in content))
        )
    return content if isinstance(content, str) else ""


def clean(content: Any) -> str:
    text = _NOTE.sub("", _FENCED.sub("", text_of(content)).strip())
    return "" if text.startswith(_HERMES_OWN) else text


def prompt_of(content: Any) -> str:
    return clean(host.without_skill(text_of(content)))


def of(messages: Iterable[Mapping[str, Any]]) -> Iterator[Turn]:
    """Tool calls and their output are left out."""
    turn = Turn("")
    for message in messages:
        if any(value and name.endswith(_HERMES_FLAGS) for name, value in message.items()):
            continue
        if message.get("role") == "user":
            yield turn
            time = message.get("timestamp")
            is_time = isinstance(time, int | float) and 0 < time < _LATEST
            turn = Turn(prompt_of(message.get("content")), time=time if is_time else None)
        elif message.get("role") == "assistant":
            turn.replies.append(clean(message.get("content")))
            calls = (call.get("function") or {} for call in message.get("tool_calls") or () if isinstance(call, dict))
            turn.tools.update(str(call.get("name")) for call in calls)
    yield turn


def is_quoted(note: str, prompt: str) -> bool:
    """Whether each sentence of `note` is a whole one of the user's. Part of one could say the opposite."""
    return _sentences(note) <= _sentences(prompt)


def _sentences(text: str) -> set[str]:
    plain = (" ".join(each.casefold().split()).rstrip(".!。！") for each in _SENTENCE_END.split(text))
    return {_REQUEST.sub("", each) for each in plain if each}
