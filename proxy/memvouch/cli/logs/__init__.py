"""Finds log files, reads their JSON however it was saved, and tells the formats apart by content."""

import gzip
import os
import zlib
from collections.abc import Iterator
from io import BufferedIOBase, BufferedReader, BytesIO
from pathlib import Path

from msgspec import Struct

from memvouch.cli.logs import chat, claude_code, codex, unpacking, values
from memvouch.cli.logs.recording import LogError, NoLogError, Record, Recording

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
    # Whatever else was not replayed as it was meant, each with its line.
    left_out: list[LogError] = []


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
    found = _values(_contents(path))
    # The last line of a live log, or of a piece of one, is often incomplete.
    last = found.pop() if found[1:] and found[-1].problem else None
    if faulty := next((value for value in found if value.problem), None):
        raise LogError(faulty.problem, faulty.number)
    left_out = [LogError(last.problem, last.number)] if last and not last.is_cut else []
    records: list[Record] = [(value.number, value.json) for value in found]
    for name, recognises, read_format in _FORMATS:
        own = records if name == "chat" else _unwrapped(records)
        if any(recognises(value) for _, value in own):
            if recordings := [each for each in read_format(own, left_out) if each.calls]:
                return Log(name, recordings, last.number if last and last.is_cut else None, left_out)
            raise NoLogError("it holds no request to a model" + "".join(f"; {each}" for each in left_out[:1]))
    raise NoLogError(_UNKNOWN if records else "it is empty")


def _values(contents: bytes) -> list[values.Value]:
    stream: BufferedReader = BufferedReader(BytesIO(contents))
    if values.opening(stream) not in ("{", "[", ""):
        raise NoLogError(_UNKNOWN)
    return list(values.whole(stream, LARGEST_LOG))


def _unwrapped(records: list[Record]) -> list[Record]:
    """An agent's lines may have been gathered into one array, as by `jq -s`."""
    match records:
        case [(line, list(elements))]:
            return [(line, each) for each in elements]
    return records


def _contents(path: Path) -> bytes:
    try:
        with unpacking.open_file(path) as file:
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
