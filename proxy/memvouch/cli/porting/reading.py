"""Tells a file's format from its content, and gives what it holds piece by piece. A bad piece does not end it."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BufferedReader

from msgspec import Struct

from memvouch.cli.logs import LARGEST_LOG, chatgpt, claude_ai, claude_code, codex, values
from memvouch.cli.logs.recording import LogError, NoLogError, Record
from memvouch.cli.logs.values import Value
from memvouch.cli.porting import lines
from memvouch.memory.documents import porting as documents
from memvouch.memory.transcribing import Said
from memvouch.store.transfers import Parcel
from memvouch.wire.rawjson import Json, as_object

# A log opens with summaries and snapshots, which do not give it away.
_SNIFFED_VALUES = 2000
_UNKNOWN = "it is not a memvouch export, a ChatGPT or Claude data export, or a Claude Code or Codex log"


class Exported(Struct, frozen=True):
    partition: str
    parcel: Parcel


class ExportedDocument(Struct, frozen=True):
    partition: str
    record: documents.Record


class Remark(Struct, frozen=True):
    """Worth saying, and no failure."""

    text: str


Piece = lines.Header | Exported | ExportedDocument | list[Said] | LogError | Remark


def read(stream: BufferedReader) -> tuple[str, Iterator[Piece]]:
    """The format's name, and the pieces. Either step raises LogError where it cannot go on."""
    found, seen, size = _unwrapped(values.read(stream)), list[Value](), 0
    for value in itertools.islice(found, _SNIFFED_VALUES):
        seen.append(value)
        for name, recognises, pieces in _FORMATS:
            if recognises(value.json):
                return name, pieces(itertools.chain(seen, found))
        if (size := size + value.size) > values.LARGEST_VALUE:
            break
    if seen and all(value.problem for value in seen):
        raise NoLogError(f"{seen[0].problem}; {_UNKNOWN}", seen[0].number)
    raise NoLogError(_UNKNOWN if seen else "it is empty")


def _unwrapped(found: Iterable[Value]) -> Iterator[Value]:
    for value in found:
        if isinstance(inner := as_object(value.json).get("conversations"), list):
            yield from (Value(number, 0, each, in_array=True) for number, each in enumerate(inner, 1))
        else:
            yield value


def _exported(found: Iterable[Value]) -> Iterator[Piece]:
    # How many lines have followed the header; None before one, as in lines that were picked out of an export.
    count: int | None = None
    cut = LogError("it has no `end` line, so it was cut short")
    for value in found:
        if (record := as_object(value.json)).get("type") == "memvouch-export":
            if (version := record.get("version")) not in (lines.VERSION, str(lines.VERSION)):
                known = f"version {version}" if isinstance(version, int) else "an unknown version"
                raise LogError(f"it is in {known}, and this memvouch reads {lines.VERSION}", value.number)
            yield from [cut] if count is not None else ()
        try:
            if value.problem:
                raise LogError(value.problem)
            match line := lines.decoded(value.json):
                case lines.Header():
                    count = 0
                    yield line
                case lines.End():
                    if count is not None and count < line.sources:
                        yield Remark(f"it was written with {line.sources:,} sources, and {count:,} lines are left")
                    count = None
                case lines.DocumentLine():
                    yield ExportedDocument(line.partition, lines.record_of(line))
                case _:
                    yield Exported(line.partition, lines.parcel_of(line))
                    count = None if count is None else count + 1
        except LogError as error:
            count = None if count is None else count + 1
            yield LogError(str(error), value.number)
    yield from [cut] if count is not None else ()


def _conversations(said: Callable[[Json], list[Said]], found: Iterable[Value]) -> Iterator[Piece]:
    for value in found:
        try:
            if value.problem:
                raise LogError(value.problem)
            yield said(as_object(value.json))
        except LogError as error:
            yield LogError(f"{'conversation' if value.in_array else 'line'} {value.number}: {error}")


def _log(said: Callable[[Iterable[Record], list[LogError]], list[Said]], found: Iterable[Value]) -> Iterator[Piece]:
    records, problems, size = list[Record](), list[LogError](), 0
    for value in found:
        if (size := size + value.size) > LARGEST_LOG:
            raise LogError(f"it is over the limit of {LARGEST_LOG >> 20} MiB for a log")
        if value.is_cut:
            yield Remark(f"line {value.number} is unfinished, and is left for the next import")
        elif isinstance(value.json, dict):
            records.append((value.number, value.json))
        else:
            yield LogError(value.problem or "not a JSON object", value.number)
    messages = said(records, problems)
    yield from problems
    yield messages


_FORMATS: list[tuple[str, Callable[[object], bool], Callable[[Iterable[Value]], Iterator[Piece]]]] = [
    ("memvouch", lines.recognises, _exported),
    ("chatgpt", chatgpt.recognises, partial(_conversations, chatgpt.said)),
    ("claude", claude_ai.recognises, partial(_conversations, claude_ai.said)),
    ("claude-code", claude_code.recognises, partial(_log, claude_code.said)),
    ("codex", codex.recognises, partial(_log, codex.said)),
]
