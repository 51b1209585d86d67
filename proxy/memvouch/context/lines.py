"""The lines of a history, grouped into blocks that can be read by themselves, with the facts in each.

A fold reads some ten thousand lines while its request waits, so they are kept as the columns of one table.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from memvouch.context import columns, cutting
from memvouch.context.columns import Ints, Numbering
from memvouch.context.cutting import Stretch
from memvouch.context.facts import Reading, Sort
from memvouch.evidence.sources import Source, Span

_LINES_PER_BLOCK = 6


class Lines:
    """A row for each line that is not blank, in the order of `sources`. A source that is None has no rows."""

    def __init__(self, sources: Sequence[Source | None]) -> None:
        cut = [list(cutting.stretches(source)) if source else [] for source in sources]
        stretches = list(chain.from_iterable(cut))
        # Agents read and write the same lines many times, so each is read only once.
        number = Numbering()
        distinct = number(list(map(str.strip, chain.from_iterable(each.lines for each in stretches))))
        reading, kept = Reading(number.strings()), np.flatnonzero(distinct)
        distinct, (stretch, start, end) = distinct[kept], (column[kept] for column in _places(stretches))
        replaced = np.array([each.replaced for each in stretches], bool)[stretch]

        # For each row: its source's number, its span there, its block's number, its sort, and what it says.
        self.source: Ints = np.repeat(np.arange(len(cut)), list(map(len, cut)))[stretch]
        self.start, self.end = start, end
        self.block = _blocks(kept)
        self.sort: Ints = np.where(replaced, Sort.REPLACED, reading.sorts[distinct])
        self.said: Ints = reading.said[distinct]
        # For each name in a row: that row, and the name. Both `said` and `names` are numbers in `facts`.
        self.name_rows, found = columns.join(distinct, reading.name_lines)
        self.names: Ints = reading.names[found]
        self.facts = reading.facts
        # The first row of each block and of each source, and then the number of rows.
        self.block_rows: Ints = np.flatnonzero(np.diff(self.block, prepend=-1, append=len(kept)))
        self.source_rows: list[int] = np.searchsorted(self.source, np.arange(len(cut) + 1)).tolist()
        self.block_source: Ints = self.source[self.block_rows[:-1]]

    def span(self, row: int) -> Span:
        return int(self.start[row]), int(self.end[row])


def _places(stretches: Sequence[Stretch]) -> tuple[Ints, Ints, Ints]:
    """For each line, blank ones too: the number of its stretch, and where it starts and ends in its source."""
    counts = np.array([len(each.lines) for each in stretches], np.int64)
    stretch = np.repeat(np.arange(len(stretches)), counts)
    sizes = np.fromiter(chain.from_iterable(each.sizes for each in stretches), np.int64)
    steps = sizes + np.fromiter(chain.from_iterable(each.breaks for each in stretches), np.int64)
    before = np.cumsum(steps) - steps
    shifts = np.array([each.start for each in stretches], np.int64) - before[np.cumsum(counts) - counts]
    starts = before + shifts[stretch]
    return stretch, starts, starts + sizes


def _blocks(kept: Ints) -> Ints:
    """For lines with these numbers, those of their blocks. A block ends at a gap, or when it is full."""
    rows = np.arange(len(kept))
    since_gap = rows - np.maximum.accumulate(rows * (np.diff(kept, prepend=-1) > 1))
    return np.cumsum(since_gap % _LINES_PER_BLOCK == 0, dtype=np.int64) - 1
