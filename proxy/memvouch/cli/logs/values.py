"""Reads JSON values one at a time, from JSON Lines or from one array, however the file was saved."""

import io
import json
import re
from collections.abc import Iterator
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
    """Raises LogError where it cannot go on."""
    head = stream.peek(4096)
    encoding = json.detect_encoding(head)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    text = io.TextIOWrapper(stream, encoding, errors)
    return _elements(text) if head.decode(encoding, "ignore").lstrip(_BLANK).startswith("[") else _lines(text)


def _lines(text: IO[str]) -> Iterator[Value]:
    number = 0
    while line := _within_limit(text.readline(LARGEST_VALUE + 1), f"line {number + 1}"):
        first = number = number + 1
        if line.strip(_BLANK) == "{":
            # A formatter has spread the value over lines, of which only the last begins with a brace.
            pieces, size = [line], 0
            while not pieces[-1].startswith("}") and size <= LARGEST_VALUE and (more := text.readline(LARGEST_VALUE)):
                pieces.append(more)
                number, size = number + 1, size + len(more)
            line = _within_limit("".join(pieces), f"line {first}")
        if written := line.strip(_BLANK):
            yield _value(first, written, is_last=not line.endswith("\n"))


def _elements(text: IO[str]) -> Iterator[Value]:
    # Only where a value ends matters here, and `int` refuses thousands of digits.
    buffer, at, number, is_open, scan = "", 0, 0, False, json.JSONDecoder(parse_int=str).raw_decode
    while True:
        at = gap.end() if (gap := _GAP.match(buffer, at)) else at
        if buffer.startswith("]" if is_open else "[", at):
            at, is_open = at + 1, not is_open
            continue
        try:
            end = scan(buffer, at)[1]
        except (ValueError, RecursionError) as error:
            where = f"item {number + 1}"
            if more := _is_unfinished(error, buffer) and text.read(max(_CHUNK, min(len(buffer) - at, 32 * _CHUNK))):
                buffer, at = _within_limit(buffer[at:], where) + more, 0
                continue
            if at == len(buffer) and not is_open:
                return
            raise LogError(f"{where}: {_NOT_JSON} or cut short, so the rest of the file cannot be read") from None
        # A number may go on past the buffer.
        if buffer[end - 1].isdigit() and len(buffer) - end <= _LONGEST_TOKEN and (more := text.read(_CHUNK)):
            buffer, at = _within_limit(buffer[at:], f"item {number + 1}") + more, 0
            continue
        yield _value(number := number + 1, buffer[at:end], in_array=True)
        at = end


def _is_unfinished(error: Exception, buffer: str) -> bool:
    is_syntax = isinstance(error, json.JSONDecodeError)
    return is_syntax and (str(error).startswith("Unterminated") or len(buffer) - vars(error)["pos"] <= _LONGEST_TOKEN)


def _within_limit(written: str, where: str) -> str:
    if len(written) > LARGEST_VALUE:
        raise LogError(f"{where}: over the limit of {LARGEST_VALUE >> 20} MiB for one line or conversation")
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
