"""Reads JSON values one at a time, from JSON Lines or from one array, however the file was saved or formatted."""

import io
import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import IO, Any

from msgspec import Struct

from memvouch.cli.logs.recording import LogError
from memvouch.wire import rawjson
from memvouch.wire.rawjson import MalformedError

LARGEST_VALUE = 128 << 20
_CHUNK = 1 << 20
_BLANK = " \t\r\n\ufeff\x1a"
_GAP = re.compile(rf"[{_BLANK},]*")
# What `surrogateescape` makes of a byte that is not UTF-8, and any other character that is not ASCII.
_STRAY, _SOUND = re.compile("[\udc80-\udcff]"), re.compile("[^\0-\x7f\udc80-\udcff\ufeff]")
_NOT_JSON = "not valid JSON"
# An error this near the end of the buffer may only be a number, an escape or a word that the buffer cut.
_LONGEST_TOKEN = 16
# Only where a value ends matters to this, and `int` refuses thousands of digits.
_scan = json.JSONDecoder(parse_int=str).raw_decode


class Value(Struct, frozen=True):
    """`number` is that of its line, or of its place in the array."""

    number: int
    size: int
    json: Any = None
    problem: str = ""
    in_array: bool = False
    # The file ends within it, as a log does whose writer is at work.
    is_cut: bool = False


def read(stream: io.BufferedReader) -> Iterator[Value]:
    """An array is given element by element. Raises LogError where it cannot go on."""
    return _elements(_text(stream)) if opening(stream) == "[" else whole(stream, LARGEST_VALUE)


def whole(stream: io.BufferedReader, largest: int) -> Iterator[Value]:
    """Each value that begins a line, be it an array. Raises LogError at one of over `largest` characters."""
    # `ahead` has the lines that were read in search of a value's end, and lie past it.
    text, ahead, number = _text(stream), deque[str](), 1

    def take() -> str:
        return ahead.popleft() if ahead else text.readline(largest + 1)

    while line := _within_limit(take(), f"line {number}", largest):
        value, count = _value(number, line.strip(_BLANK), is_last=not line.endswith("\n")), 1
        if value.problem and line.lstrip(_BLANK).startswith(("{", "[")):
            lines = [line]
            count, fault = _extent(lines, take, f"line {number}", largest)
            ahead.extendleft(reversed(lines[count:]))
            written = "".join(lines[:count])
            value = _value(number + fault, written.strip(_BLANK), is_last=not written.endswith("\n"))
        if value.size:
            yield value
        number += count


def opening(stream: io.BufferedReader) -> str:
    """The first character that is not blank, if one comes soon."""
    head = stream.peek(4096)
    return head.decode(json.detect_encoding(head), "ignore").lstrip(_BLANK)[:1]


def _text(stream: io.BufferedReader) -> IO[str]:
    encoding = json.detect_encoding(stream.peek(4096))
    return io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")


def _extent(lines: list[str], take: Callable[[], str], where: str, largest: int) -> tuple[int, int]:
    """Reads on into `lines`. Gives how many of them the value spans, and the index of a faulty one, or 0."""
    while True:
        written = "".join(lines).lstrip(_BLANK)
        try:
            return written.count("\n", 0, _scan(written)[1]) + 1, 0
        except (ValueError, RecursionError) as error:
            at = getattr(error, "pos", 0)
        if at < len(written):
            break
        # Reading as much again keeps the work linear.
        had, wanted = len(lines), min(len(_within_limit(written, where, largest)), largest + 1 - len(written))
        while wanted > 0 and (line := take()):
            lines.append(line)
            wanted -= len(line)
        if len(lines) == had:
            break
    # A damaged line of JSON Lines ends there. What a formatter spread ends before the next brace at the margin.
    count, fault = 1, written.count("\n", 0, at)
    if lines[0].rstrip(_BLANK).endswith(("{", "[")):
        size = 0
        while size <= largest:
            if count == len(lines):
                lines.append(take())
            if lines[count][:1] in ("", "{"):
                break
            count, size = count + 1, size + len(lines[count])
    return count, fault if fault < count else 0


def _elements(text: IO[str]) -> Iterator[Value]:
    buffer, at, number, is_open = "", 0, 0, False
    while True:
        at = gap.end() if (gap := _GAP.match(buffer, at)) else at
        if buffer.startswith("]" if is_open else "[", at):
            at, is_open = at + 1, not is_open
            continue
        try:
            end = _scan(buffer, at)[1]
        except (ValueError, RecursionError) as error:
            where = f"item {number + 1}"
            if more := _is_unfinished(error, buffer) and text.read(max(_CHUNK, min(len(buffer) - at, 32 * _CHUNK))):
                buffer, at = _within_limit(buffer[at:], where, LARGEST_VALUE) + more, 0
                continue
            if at == len(buffer) and not is_open:
                return
            raise LogError(f"{where}: {_NOT_JSON} or cut short, so the rest of the file cannot be read") from None
        # A number may go on past the buffer.
        if buffer[end - 1].isdigit() and len(buffer) - end <= _LONGEST_TOKEN and (more := text.read(_CHUNK)):
            buffer, at = _within_limit(buffer[at:], f"item {number + 1}", LARGEST_VALUE) + more, 0
            continue
        yield _value(number := number + 1, buffer[at:end], in_array=True)
        at = end


def _is_unfinished(error: Exception, buffer: str) -> bool:
    is_syntax = isinstance(error, json.JSONDecodeError)
    return is_syntax and (str(error).startswith("Unterminated") or len(buffer) - vars(error)["pos"] <= _LONGEST_TOKEN)


def _within_limit(written: str, where: str, largest: int) -> str:
    if len(written) > largest:
        raise LogError(f"{where}: over the limit of {largest >> 20} MiB for one line or conversation")
    return written


def _value(number: int, written: str, *, in_array: bool = False, is_last: bool = False) -> Value:
    problem, raw = _NOT_JSON, written.encode(errors="surrogateescape")
    is_utf8 = written.isascii() or not _STRAY.search(written)
    if is_utf8 or not _SOUND.search(written):
        try:
            return Value(number, len(raw), rawjson.decode(raw if is_utf8 else rawjson.as_utf8(raw)), in_array=in_array)
        except MalformedError:
            pass
    else:
        problem = "neither UTF-8 nor Windows-1252"
    return Value(number, len(raw), None, problem, in_array, is_last and not written.endswith("}"))
