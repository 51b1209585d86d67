"""Reads usage and the reply from an answer as it passes, without holding it up or changing it."""

import re
from contextlib import suppress
from itertools import filterfalse

from msgspec import Raw, Struct

from memvouch.wire import rawjson
from memvouch.wire.items import Item
from memvouch.wire.protocol import Protocol, Usage
from memvouch.wire.rawjson import Json, MalformedError, as_object
from memvouch.wire.sse import EventSplitter

_BOUND_ELSEWHERE = b"The block is bound to a different conversation"
# Anthropic, OpenAI (twice, and vLLM), Gemini, llama.cpp and Bedrock.
_TOO_LONG = re.compile(
    rb"prompt is too long|context_length_exceeded|maximum context length is|exceeds the context window"
    rb"|exceeds the maximum number of tokens allowed|exceeds the available context size|Input is too long"
)
_SIZE = re.compile(r"\b\d[\d,]{2,10}\d\b")
_LIMIT = re.compile(
    r"> ([\d,]{4,12}) maximum|(?:context length is|limit of|allowed \(|context size \() ?(\d[\d,]{2,10}\d)"
)


class Answer(Struct, frozen=True):
    """`reply` is empty unless the outcome is `complete`: a fragment is never remembered."""

    outcome: str
    usage: Usage = Usage()
    reply: tuple[Item, ...] = ()


class AnswerReader:
    def __init__(self, protocol: Protocol, *, streamed: bool) -> None:
        self._protocol, self._streamed = protocol, streamed
        self._events, self._assembler = EventSplitter(), protocol.assembler()
        self._chunks: list[bytes] = []
        self._too_long = False

    @property
    def ended(self) -> bool:
        """Whether the stream's last event has been seen. Clients stop reading there."""
        return self._assembler.ended

    def feed(self, chunk: bytes) -> None:
        if self._streamed:
            self._take(self._events.feed(chunk))
        else:
            self._chunks.append(chunk)

    def _take(self, events: list[bytes]) -> None:
        assembler = self._assembler
        for data in filterfalse(assembler.skim, events):
            if data.startswith(b"[DONE]"):
                assembler.ended = True
            else:
                assembler.take(_object(data))
                if assembler.failed and says_too_long(data):
                    self._too_long = True

    def finish(self) -> Answer:
        if self._streamed:
            self._take(self._events.close())
        answer = self._assembler.answer() if self._streamed else _object(b"".join(self._chunks))
        usage, messages = self._protocol.usage(answer), self._protocol.reply(answer)
        if self._assembler.failed or answer.get("error"):
            return Answer("context_overflow" if self._too_long else "upstream_error", usage)
        if messages is None and not self._streamed and answer.get("status") in ("queued", "in_progress"):
            return Answer("background", usage)
        if messages is None:
            return Answer("incomplete" if self._streamed or answer.get("status") else "unreadable_answer", usage)
        with suppress(MalformedError):
            return Answer("complete", usage, tuple(self._protocol.item_from(each, Raw()) for each in messages))
        return Answer("unreadable_answer", usage)


def rejects_thinking(error: bytes) -> bool:
    """Whether an error says that a thinking block does not fit the history before it."""
    return _BOUND_ELSEWHERE in error


def says_too_long(error: bytes) -> bool:
    """Whether an error says that the request does not fit the model's window."""
    return bool(_TOO_LONG.search(error))


def share_that_fits(error: bytes) -> float:
    """Such an error mostly states two sizes: the window, and the request's. If not, all that is known is "less"."""
    message = as_object(_object(error).get("error")).get("message") or _object(error).get("message")
    sizes = sorted({int(size.replace(",", "")) for size in _SIZE.findall(str(message))})
    limit = next((int(found.replace(",", "")) for pair in _LIMIT.findall(str(message)) for found in pair if found), 0)
    return limit / sizes[-1] if sizes and 0 < limit < sizes[-1] else 1.0


def _object(raw: bytes) -> Json:
    try:
        return as_object(rawjson.decode(raw))
    except MalformedError:
        return {}
