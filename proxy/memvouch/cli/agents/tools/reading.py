"""Reads another program's arguments and settings files."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memvouch.cli.errors import CommandError
from memvouch.settings.loading import decoded

Table = dict[str, Any]
# Claude Code's state file grows with its use.
_LARGEST_FILE = 64 << 20
_STRING = r'("(?:[^"\\]|\\.)*+")'
_COMMENT, _LAST_COMMA = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL), re.compile(rf"{_STRING}|,(?=\s*[]}}])")


class Flag(NamedTuple):
    value: str
    start: int
    end: int


def options(words: list[str]) -> list[str]:
    """The words that can be flags."""
    return words[: words.index("--")] if "--" in words else words


def flags(words: list[str], *names: str) -> Iterator[Flag]:
    """Each use of an option that takes a value: `--name value`, `--name=value` or `-nvalue`."""
    words = options(words)
    for at, word in enumerate(words):
        for name in names:
            if word == name and at + 1 < len(words):
                yield Flag(words[at + 1], at, at + 2)
            elif word.startswith(f"{name}=") or (len(name) == 2 and word.startswith(name) and word != name):
                yield Flag(word.removeprefix(name).removeprefix("="), at, at + 1)


def last(words: list[str], *names: str) -> str:
    return ["", *(flag.value for flag in flags(words, *names))][-1]


def jsonc(text: str) -> Any:
    """JSON that may have comments and trailing commas."""
    return json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)).strip() or "{}")


def table(path: Path, parse: Callable[[str], Any] = jsonc) -> Table:
    """Empty if there is no such file. A damaged one is an error: it may name a gateway that must not be bypassed."""
    try:
        if not path.is_file():
            return {}
        with path.open("rb") as file:
            raw = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise CommandError(f"cannot read {path}: {error.strerror}") from None
    if len(raw) > _LARGEST_FILE:
        raise CommandError(f"{path} is larger than a settings file may be, 64 MiB")
    return parsed(raw, str(path), parse)


def parsed(raw: bytes | str, origin: str, parse: Callable[[str], Any] = jsonc) -> Table:
    try:
        value = parse(re.sub(r"\r\n?", "\n", raw if isinstance(raw, str) else decoded(raw)))
    except (ValueError, RecursionError) as error:
        raise CommandError(f"cannot read {origin}: {error}") from None
    if not isinstance(value, dict | None):
        raise CommandError(f"cannot read {origin}: it holds no table of settings")
    return value or {}


def within(value: Any, *keys: str) -> Table:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def merged(lower: Table, upper: Table) -> Table:
    nested = {key for key in upper if isinstance(upper[key], dict) and isinstance(lower.get(key), dict)}
    return lower | upper | {key: merged(lower[key], upper[key]) for key in nested}


def checkout(directory: Path) -> Path | None:
    return next((folder for folder in (directory, *directory.parents) if (folder / ".git").exists()), None)


def up_to_checkout(directory: Path) -> list[Path]:
    """The folder and those above it, as far as the top of its checkout if it is in one."""
    top = checkout(directory)
    return [each for each in (directory, *directory.parents) if not top or each.is_relative_to(top)]
