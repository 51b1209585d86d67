"""Cuts a source into lines, and a call into its arguments first."""

import re
from collections.abc import Iterator

from msgspec import Struct

from memvouch.evidence import words
from memvouch.evidence.sources import Kind, Source, Span

_LONGEST_LINE = 400
# Of a longer source only the two ends are read, since no other thread runs during a pass over it.
_LONGEST_SOURCE = 1_000_000
# A call's arguments are JSON, where a file's lines end in an escape and each argument starts anew.
_ARGUMENT_LINE_END = re.compile(r"(\n|\\n(?:(?<!\\\\n)|(?<=[^\\]\\\\\\n)))")
_NEXT_ARGUMENT = re.compile(r'"(?:(?<=[{,]")|(?<=[{,]\s"))(?=\w{1,60}": ?")')
_ARGUMENT = re.compile(r'"(\w+)": ?"')
# By convention, an edit's argument for the text that it replaces.
_REPLACED = re.compile(r"(?i:old|original|search)(?:[_A-Z]|$)")


class Stretch(Struct, frozen=True, gc=False):
    """Lines that follow one another, and a blank one to end them."""

    start: int
    # For each line: what it reads as, its size in the source, and that of the break after it.
    lines: list[str]
    sizes: list[int]
    breaks: list[int]
    replaced: bool = False


def stretches(source: Source) -> Iterator[Stretch]:
    text, half = source.text, _LONGEST_SOURCE // 2
    for span in [(0, half), (len(text) - half, len(text))] if len(text) > _LONGEST_SOURCE else [(0, len(text))]:
        if source.kind is Kind.CALL:
            yield from (_argument(text[start:end], start) for start, end in _arguments(text, span))
        else:
            lines = text[slice(*span)].split("\n")
            yield _stretch(span[0], lines, [1] * (len(lines) - 1))


def _arguments(call: str, within: Span) -> Iterator[Span]:
    start, end = within
    for found in _NEXT_ARGUMENT.finditer(call, start, end):
        yield start, found.start() - call[found.start() - 1].isspace()
        start = found.start()
    yield start, end


def _argument(text: str, start: int) -> Stretch:
    pieces, name = _ARGUMENT_LINE_END.split(text), _ARGUMENT.match(text)
    raw = _stretch(start, pieces[::2], list(map(len, pieces[1::2])))
    lines = _unescaped("\n".join(raw.lines).removeprefix(name[0] if name else "")).split("\n")
    return Stretch(start, lines, raw.sizes, raw.breaks, replaced=bool(name and _REPLACED.match(name[1])))


def _stretch(start: int, lines: list[str], breaks: list[int]) -> Stretch:
    lines, breaks = [*lines, ""], [*breaks, 0, 0]
    sizes = list(map(len, lines))
    too_long = [at for at, size in enumerate(sizes) if size > _LONGEST_LINE] if max(sizes) > _LONGEST_LINE else []
    for at in reversed(too_long):
        lines[at : at + 1] = pieces = list(_broken(lines[at]))
        sizes[at : at + 1] = map(len, pieces)
        breaks[at:at] = [0] * (len(pieces) - 1)
    return Stretch(start, lines, sizes, breaks)


def _broken(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > _LONGEST_LINE:
        stop = words.boundary(line, start, start + _LONGEST_LINE)
        yield line[start:stop]
        start = stop
    yield line[start:]


def _unescaped(lines: str) -> str:
    """Near enough to know a line again. What is quoted is always the source's own text."""
    lines = lines.replace('",\n', "\n").replace('"}\n', "\n")
    return lines.replace("\\t", "\t").replace("\\r", "").replace('\\"', '"').replace("\\\\", "\\")
