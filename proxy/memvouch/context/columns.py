"""Helpers for keeping many small things as arrays of numbers."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Numbering:
    """Gives each distinct string a number. The empty one has 0."""

    def __init__(self) -> None:
        self._numbers = defaultdict(count(1).__next__, {"": 0})

    def __call__(self, strings: Sequence[str]) -> Ints:
        return np.fromiter(map(self._numbers.__getitem__, strings), np.int64, len(strings))

    def strings(self) -> list[str]:
        return list(self._numbers)


class Grouped(NamedTuple):
    """The values of key `k` are `values[bounds[k] : bounds[k + 1]]`."""

    values: list[int]
    bounds: list[int]

    @classmethod
    def of(cls, keys: Ints, values: Ints, key_count: int) -> Self:
        _, values = unpaired(np.sort(pairs(keys, values)))
        return cls(values.tolist(), [0, *np.cumsum(np.bincount(keys, minlength=key_count)).tolist()])


def lengths(strings: Sequence[str]) -> Ints:
    return np.fromiter(map(len, strings), np.int64, len(strings))


def sums(keys: Ints, values: Floats, key_count: int) -> Floats:
    """For each key, the sum of its values."""
    return np.bincount(keys, values, key_count).astype(np.float64, copy=False)


def pairs(left: Ints, right: Ints) -> Ints:
    """One number for each pair."""
    return left << 32 | right


def unpaired(numbers: Ints) -> tuple[Ints, Ints]:
    return numbers >> 32, numbers & 0xFFFF_FFFF


def first_of_each(numbers: Ints) -> Ints:
    """Where each distinct number first occurs, in order."""
    return np.sort(np.unique(numbers, return_index=True)[1])


def join(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Every pair of places at which the two hold the same number. `right` is sorted."""
    counts = np.bincount(right, minlength=left.max(initial=0) + 1)
    matches, past = counts[left], np.cumsum(counts)[left]
    at_left = np.repeat(np.arange(len(left)), matches)
    return at_left, np.arange(len(at_left)) + (past - np.cumsum(matches))[at_left]
