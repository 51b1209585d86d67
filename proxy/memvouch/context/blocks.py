"""One source's share of a table of lines, as objects. That is handy for a few lines, and slow for all."""

from collections.abc import Sequence
from typing import overload

import numpy as np
from msgspec import Struct

from memvouch.context.facts import Sort as Sort
from memvouch.context.lines import Lines
from memvouch.context.spelling import names_in as names_in
from memvouch.evidence.sources import Source, Span


class Line(Struct, frozen=True, gc=False):
    """`text` is what the line says, without indentation, escapes or a line number. It is empty if that is little."""

    span: Span
    sort: Sort
    text: str
    names: tuple[str, ...]
    facts: tuple[str, ...]


Block = list[Line]


class Blocks(Sequence[Block]):
    """Each block is made when it is asked for."""

    def __init__(self, lines: Lines, source: int) -> None:
        self._lines = lines
        start, end = lines.source_rows[source : source + 2]
        self._numbers = range(lines.block[start], lines.block[end - 1] + 1) if start < end else range(0)

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, at: int) -> Block: ...
    @overload
    def __getitem__(self, at: slice) -> list[Block]: ...
    def __getitem__(self, at: int | slice) -> Block | list[Block]:
        return list(map(self._block, self._numbers[at])) if isinstance(at, slice) else self._block(self._numbers[at])

    def _block(self, number: int) -> Block:
        return list(map(self._line, range(*self._lines.block_rows[number : number + 2])))

    def _line(self, row: int) -> Line:
        lines = self._lines
        said, named = lines.facts[lines.said[row]], slice(*np.searchsorted(lines.name_rows, (row, row + 1)))
        names = tuple(lines.facts[name] for name in lines.names[named])
        facts = (*names, said) if said and said not in names else names
        return Line(lines.span(row), Sort(lines.sort[row]), said, names, facts)


class Cutter:
    def cut(self, source: Source) -> list[Block]:
        return list(Blocks(Lines([source]), 0))
