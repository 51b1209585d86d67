"""The six commands. They answer in the words of the SDK's own backend, which models have learnt."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Annotated

import msgspec
from anthropic.lib.tools import ToolError
from msgspec import Meta, Struct

from memvouch.clients.errors import MemvouchError
from memvouch.clients.memory_tool.files import ROOT, Files, confined, refusal

Path = Annotated[str, Meta(max_length=500)]
_LISTED_DEPTH, _SNIPPET_LINES, _NAMED_OCCURRENCES = 2, 2, 100


class _Command(Struct, tag_field="command"):
    pass


class _View(_Command, tag="view"):
    path: Path
    view_range: tuple[int, int] | None = None


class _Create(_Command, tag="create"):
    path: Path
    file_text: str


class _Replace(_Command, tag="str_replace"):
    path: Path
    old_str: Annotated[str, Meta(min_length=1)]
    new_str: str


class _Insert(_Command, tag="insert"):
    path: Path
    insert_line: int
    insert_text: str


class _Delete(_Command, tag="delete"):
    path: Path


class _Rename(_Command, tag="rename"):
    old_path: Path
    new_path: Path


@contextmanager
def _for_the_model() -> Iterator[None]:
    try:
        yield
    except (MemvouchError, msgspec.ValidationError, UnicodeError) as error:
        raise ToolError(f"memory: {error}") from None


class Commands:
    def __init__(self, files: Files) -> None:
        self._files = files

    @_for_the_model()
    def run(self, given: object) -> str:
        """The SDK passes on whatever the model wrote."""
        match command := msgspec.convert(given, _View | _Create | _Replace | _Insert | _Delete | _Rename):
            case _View():
                return self._view(command)
            case _Create():
                self._files.create(confined(command.path), command.file_text)
                return f"File created successfully at: {command.path}"
            case _Replace():
                return self._replace(command)
            case _Insert():
                self._files.edit(confined(command.path), lambda text: _inserted(text, command))
                return f"The file {command.path} has been edited."
            case _Delete():
                if not self._files.delete(_below_root(command.path)):
                    raise ToolError(f"The path {command.path} does not exist")
                return f"Successfully deleted {command.path}"
            case _:
                self._files.rename(_below_root(command.old_path), confined(command.new_path))
                return f"Successfully renamed {command.old_path} to {command.new_path}"

    @_for_the_model()
    def clear(self) -> str:
        self._files.delete(ROOT)
        return "All memory cleared"

    def _view(self, command: _View) -> str:
        if (inside := self._files.under(path := confined(command.path))) or path == ROOT:
            listed = _listing(path, {name: each.size for name, each in inside.items()})
            title = f"Here're the files and directories up to 2 levels deep in {command.path}, excluding hidden items:"
            return "\n".join([title, f"{_size(sum(each.size for each in inside.values()))}\t{command.path}", *listed])
        first, last = command.view_range or (1, -1)
        lines = self._files.read(path)[0].split("\n")
        numbered = _numbered(lines, max(1, first) - 1, len(lines) if last == -1 else last)
        return f"Here's the content of {command.path} with line numbers:\n{numbered}"

    def _replace(self, command: _Replace) -> str:
        line = 0

        def replaced(text: str) -> str:
            nonlocal line
            places = islice(re.finditer(re.escape(command.old_str), text), _NAMED_OCCURRENCES)
            lines, old = [text.count("\n", 0, each.start()) + 1 for each in places], f"old_str `{command.old_str}`"
            if not lines:
                raise ToolError(f"No replacement was performed, {old} did not appear verbatim in {command.path}.")
            if len(lines) > 1:
                raise ToolError(
                    f"No replacement was performed. Multiple occurrences of {old} in lines: "
                    f"{', '.join(map(str, lines))}. Please ensure it is unique"
                )
            line = lines[0]
            return text.replace(command.old_str, command.new_str)

        stored = self._files.edit(confined(command.path), replaced).split("\n")
        snippet = _numbered(stored, max(0, line - 1 - _SNIPPET_LINES), line + _SNIPPET_LINES)
        return (
            f"The memory file has been edited. Here is the snippet showing the change (with line numbers):\n{snippet}"
        )


def _below_root(path: str) -> str:
    if (inside := confined(path)) == ROOT:
        raise refusal("the root directory cannot be deleted or renamed", path)
    return inside


def _inserted(text: str, command: _Insert) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    if not 0 <= command.insert_line <= len(lines):
        raise ToolError(
            f"Invalid `insert_line` parameter: {command.insert_line}. It should be within the range [0, {len(lines)}]."
        )
    lines.insert(command.insert_line, command.insert_text.rstrip("\n"))
    return "\n".join(lines).removesuffix("\n") + "\n"


def _numbered(lines: Sequence[str], start: int, stop: int) -> str:
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines[start:stop], start + 1))


def _listing(directory: str, sizes: dict[str, int]) -> list[str]:
    """A directory's size is that of the files in it."""
    totals = Counter[tuple[str, ...]]()
    for path, size in sizes.items():
        names = path.removeprefix(f"{directory}/").split("/")
        for depth in range(1, min(len(names), _LISTED_DEPTH) + 1):
            if names[depth - 1].startswith("."):
                break
            totals[*names[:depth], *[""] * (depth < len(names))] += size
    return [f"{_size(size)}\t{'/'.join([directory, *names])}" for names, size in sorted(totals.items())]


def _size(size: int) -> str:
    power = min(max(size.bit_length() - 1, 0) // 10, 3)
    scaled = size / 1024**power
    return f"{scaled:.{0 if scaled.is_integer() else 1}f}{'BKMG'[power]}"
