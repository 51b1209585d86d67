"""Finds log files, reads their JSON however it was saved, and tells the formats apart by content."""

import codecs
import gzip
import json
import os
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path

from msgspec import Struct

from memvouch.cli.logs import chat, claude_code, codex, unpacking
from memvouch.cli.logs.recording import LogError, NoLogError, Record, Recording
from memvouch.wire import rawjson
from memvouch.wire.rawjson import MalformedError

LARGEST_LOG = 256 << 20
_SUFFIXES = (".json", ".jsonl", ".ndjson")
# Chat comes last: the lines of an older Codex rollout have roles too.
_FORMATS = (
    ("claude-code", claude_code.recognises, claude_code.read),
    ("codex", codex.recognises, codex.read),
    ("chat", chat.recognises, chat.read),
)
_UNKNOWN = "it is not a Claude Code log, a Codex rollout or Chat-format JSON"


class Log(Struct, frozen=True):
    format: str
    recordings: list[Recording]
    # The last line, if its writer had not finished it.
    cut_line: int | None = None


def under(folder: Path) -> list[Path]:
    """The files that may be logs. A folder that cannot be listed is among them, so that reading it reports why."""
    found: list[Path] = []
    for parent, _, names in os.walk(folder, onerror=lambda error: found.append(Path(error.filename))):
        paths = (Path(parent, name) for name in names if name.lower().removesuffix(".gz").endswith(_SUFFIXES))
        # Reading a pipe that nobody named would wait for ever.
        found.extend(filter(os.path.isfile, paths))
    return sorted(found)


def read(path: Path) -> Log:
    """Raises LogError."""
    records, cut_line = _records(_utf8(_contents(path)))
    for name, recognises, read_format in _FORMATS:
        if any(recognises(value) for _, value in records):
            if recordings := [each for each in read_format(records) if each.calls]:
                return Log(name, recordings, cut_line)
            raise NoLogError("it holds no request to a model")
    raise NoLogError(_UNKNOWN if records else "it is empty")


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            _check_size(os.fstat(file.fileno()).st_size)
            return b"".join(_chunks(gzip.GzipFile(fileobj=file) if unpacking.is_gzip(file) else file))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise LogError("its gzip data is damaged or cut short") from None
    except OSError as error:
        raise LogError(f"cannot read it: {error.strerror}") from None


def _chunks(file: BufferedIOBase) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(1 << 20):
        _check_size(size := size + len(chunk))
        yield chunk


def _check_size(size: int) -> None:
    if size > LARGEST_LOG:
        raise LogError(f"it is over the limit of {LARGEST_LOG >> 20} MiB, unpacked")


def _utf8(raw: bytes) -> bytes:
    try:
        # A live log may end in half a character, which an incremental decoder holds back.
        return codecs.getincrementaldecoder(json.detect_encoding(raw))().decode(raw).encode()
    except UnicodeError:
        return rawjson.as_utf8(raw)


def _records(text: bytes) -> tuple[list[Record], int | None]:
    # Files that were joined keep their byte order marks.
    stripped = (line.removeprefix(codecs.BOM_UTF8).strip() for line in text.splitlines())
    lines = [(number, line) for number, line in enumerate(stripped, 1) if line]
    if lines and not lines[0][1].startswith((b"{", b"[")):
        raise NoLogError(_UNKNOWN)
    records: list[Record] = []
    for number, line in lines:
        try:
            records.append((number, rawjson.decode(line)))
        except MalformedError:
            if not records:
                return [(number, _document(text, number, lines[1][1] if lines[1:] else b""))], None
            if number != lines[-1][0]:
                raise LogError("not valid JSON", number) from None
            return records, number
    return records, None


def _document(text: bytes, first_line: int, second: bytes) -> object:
    """One value that spans the file."""
    try:
        return rawjson.decode(text)
    except MalformedError:
        is_line_by_line = second.startswith(b'{"') and second.endswith(b"}")
        raise LogError("not valid JSON", first_line if is_line_by_line else _faulty_line(text)) from None


def _faulty_line(text: bytes) -> int | None:
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        return getattr(error, "lineno", None)
    return None
