"""Finds the facts in lines of text, thousands of lines at a time.

A fact is something that a later step may have to repeat exactly: a name (a path, a symbol, an id) or a line.
"""

import re
from collections.abc import Sequence
from enum import IntEnum, auto

import numpy as np

from memvouch.context.columns import Ints, Numbering, first_of_each, lengths, pairs
from memvouch.context.spelling import Spelling

_SHORTEST_FACT = 20
# What viewers, searches and diffs put in front of a line.
_GUTTER = re.compile(r"\n(?:(?:[\w./-]{1,200}[:-])?\d+[:\t→|-]|[+>-])[^\S\n]*")
_TASK = re.compile(r"\n[-*] \[ \] ")
# As a program reports one, and not as source code raises or catches it.
# Each has a pattern of its own, since `re` skips to fixed text ten times as fast as to one of a choice.
_FAILURES = [
    re.compile(rf"{word}(?:: +\S|\[E\d| TS\d| \S+::)")
    for word in ("rror(?<=[Ee]rror)", "Exception", "ERROR", "FAIL(?:ED)?", "fatal", "panic")
]


class Sort(IntEnum):
    CODE = auto()
    PROSE = auto()
    # An open item of a checklist.
    TASK = auto()
    FAILURE = auto()
    REPLACED = auto()


class Reading:
    """The facts of some lines, by their numbers in `facts`. The lines are stripped, and the first is empty."""

    def __init__(self, lines: Sequence[str]) -> None:
        page, number = "\n".join(lines), Numbering()
        spelling, said = Spelling(page), _GUTTER.sub("\n", page).split("\n")
        self._ends = np.cumsum(lengths(lines) + 1) - 1
        self._gutter_ends = self._ends - lengths(said)

        # For each line: what it says, or 0 if that is little, and its sort.
        self.said = number([each if len(each) >= _SHORTEST_FACT else "" for each in said])
        self.sorts = np.full(len(lines), Sort.CODE, np.int64)
        self.sorts[self._saying(spelling.prose())] = Sort.PROSE
        self.sorts[self._saying(_offsets(page, *_FAILURES))] = Sort.FAILURE
        self.sorts[self._holding(_offsets(page, _TASK))] = Sort.TASK
        self.sorts[self.said == 0] = Sort.CODE

        # For each name in a line: that line, and the name.
        offsets, names = spelling.names()
        holding, named = self._holding(offsets), number(names)
        once = first_of_each(pairs(holding, named))
        self.name_lines, self.names = holding[once], named[once]
        self.facts = number.strings()

    def _holding(self, offsets: Ints) -> Ints:
        """The line at each offset. A line break counts with the line that it opens."""
        return np.searchsorted(self._ends, offsets, side="right")

    def _saying(self, offsets: Ints) -> Ints:
        """The same, but for offsets in a gutter."""
        lines = self._holding(offsets)
        return lines[offsets >= self._gutter_ends[lines]]


def _offsets(page: str, *patterns: re.Pattern[str]) -> Ints:
    return np.array([found.start() for pattern in patterns for found in pattern.finditer(page)], np.int64)
