"""Reads JSON however it was saved, writes files whole or not at all, and shows progress."""

import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

from memvouch.cli import bars, signals
from memvouch.cli.errors import CommandError
from memvouch.cli.logs import unpacking
from memvouch.cli.logs.recording import LogError
from memvouch.receipts.audit import Record, Unreadable

OnProgress = Callable[[int, int], None]
_BLANK = " \t\r\n\ufeff\x1a"


def expanded(name: str) -> Path:
    """As in a shell, `~draft.json` is a file if no user has that name. pathlib would raise."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


@contextmanager
def progress(doing: str, *, hidden: bool = False) -> Iterator[OnProgress]:
    with bars.progress(hidden=hidden) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def records(name: str, on_progress: OnProgress | None = None) -> Iterator[Record]:
    """The values in a file of JSON or JSON Lines. Only the former is held in memory."""
    lines = enumerate(_lines(name, on_progress), 1)
    number, line = next(((number, line) for number, line in lines if line.strip(_BLANK)), (0, ""))
    if not number:
        return
    if isinstance(first := _value(line), Unreadable):
        yield from _indented(number, "".join(chain([line], (line for _, line in lines))))
        return
    yield number, first
    yield from ((number, _value(line)) for number, line in lines if line.strip(_BLANK))


def first_value(name: str) -> Any:
    for number, value in records(name):
        if isinstance(value, Unreadable):
            raise CommandError(f"{name}: line {number} {value.cause}")
        return value
    raise CommandError(f"{name} is empty")


@contextmanager
def written(name: str | None) -> Iterator[IO[bytes]]:
    try:
        if name is None or name == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif (path := expanded(name).resolve()).exists() and not path.is_file():
            with path.open("wb") as file:
                yield file
        else:
            draft = path.with_name(f".{path.name}.{os.getpid()}")
            with signals.cleaning_up(lambda: _discard(draft)):
                with draft.open("wb") as file:
                    yield file
                draft.replace(path)
    except BrokenPipeError:
        raise  # The reader has had enough, and Typer leaves quietly.
    except OSError as error:
        raise CommandError(f"cannot write {name or 'the output'}: {error.strerror}") from None


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()


def _lines(name: str, on_progress: OnProgress | None) -> Iterator[str]:
    try:
        with expanded(name).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            plain = unpacking.plain(file)
            encoding = json.detect_encoding(plain.peek(4)[:4])
            is_narrow = encoding.startswith("utf-8")
            text = io.TextIOWrapper(
                plain, "utf-8" if is_narrow else encoding, "surrogateescape" if is_narrow else "replace"
            )
            for count, line in enumerate(text):
                if on_progress and size and not count % 256:
                    on_progress(file.tell(), size)
                yield line if line.isascii() else _mended(line)
    except LogError as error:
        raise CommandError(f"{name}: {error}") from None
    except OSError as error:
        raise CommandError(f"cannot read {name}: {error.strerror}") from None


def _mended(line: str) -> str:
    """What is not UTF-8 is taken to be in Windows' Western code page. A wrong guess fails a signature."""
    raw = line.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeError:
        return raw.decode("cp1252", "replace")


class _RepeatedNameError(ValueError):
    pass


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # A reader may believe the first of two, while the signature is checked on the last.
    if len(found := dict(pairs)) < len(pairs):
        raise _RepeatedNameError
    return found


def _number(text: str) -> int | float:
    """To RFC 8785, 5.0 is 5."""
    return int(number) if (number := float(text)).is_integer() else number


_DECODER = json.JSONDecoder(object_pairs_hook=_members, parse_float=_number)


def _value(line: str) -> Any:
    try:
        return _DECODER.decode(line.strip(_BLANK))
    except (ValueError, RecursionError) as error:
        return _unreadable(error)


def _indented(number: int, text: str) -> Iterator[Record]:
    """Values that take several lines each, as `jq` writes them."""
    at = 0
    while True:
        start = at
        while at < len(text) and text[at] in _BLANK:
            at += 1
        if at == len(text):
            return
        number += text.count("\n", start, at)
        try:
            value, end = _DECODER.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            yield number + text.count("\n", at, min(getattr(error, "pos", at), len(text) - 1)), _unreadable(error)
            return
        yield number, value
        number, at = number + text.count("\n", at, end), end


def _unreadable(error: Exception) -> Unreadable:
    return Unreadable("names a member twice" if isinstance(error, _RepeatedNameError) else "is not valid JSON")
