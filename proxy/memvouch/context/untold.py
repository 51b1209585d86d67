"""Keeps track of the facts that nothing in view tells yet, and so of what each block has to offer."""

from collections.abc import Sequence

import numpy as np

from memvouch.context.columns import Flags, Floats, Grouped, Ints, pairs, sums, unpaired
from memvouch.context.lines import Lines
from memvouch.context.texts import Text
from memvouch.evidence.sources import Span

# The telling part of a block: its first and last row, the weight of its untold facts, and its price in tokens.
Offer = tuple[int, int, float, float]
# Lines at a block's ends are left out if they tell less than this share of what its best line does.
_EDGE = 0.25
_GAP_TOKENS = 3
# Multiples of this add and subtract without rounding, so a line whose facts are all told is left with exactly nothing.
_GRAIN = 2.0**-30


class Mentions:
    """Which rows hold which facts. What is read an item at a time is also kept as a list, where that is quicker."""

    def __init__(self, lines: Lines, numbered: Sequence[Text], weights: Floats) -> None:
        self.lines, self.weights = lines, np.ceil(weights / _GRAIN) * _GRAIN
        every = np.concatenate((pairs(lines.names, lines.name_rows), pairs(lines.said, np.arange(len(lines.said)))))
        every.sort()
        facts, rows = unpaired(every[np.diff(every, prepend=-1) > 0])
        # For each mention: the fact, its row, and the row of the last before it, or -1.
        self.facts, self.rows = facts[weights[facts] > 0], rows[weights[facts] > 0]
        self.earlier = np.where(np.diff(self.facts, prepend=-1), -1, np.roll(self.rows, 1))
        self.rows_by_fact = Grouped.of(self.facts, self.rows, len(weights))
        self.facts_by_row = Grouped.of(self.rows, self.facts, len(lines.said))
        # For each block, the tokens in a character of its text.
        self.density: Floats = np.array([text.tokens_in((0, 1)) for text in numbered])[lines.block_source]
        self.densities: list[float] = self.density.tolist()
        self.block_rows: list[int] = lines.block_rows.tolist()
        self.blocks: list[int] = lines.block.tolist()
        self.starts: list[int] = lines.start.tolist()
        self.ends: list[int] = lines.end.tolist()


class Untold:
    """All blocks are appraised at once to begin with, and later one at a time, when a fact of theirs has been told."""

    def __init__(self, mentions: Mentions, told_rows: Flags) -> None:
        self._mentions, weights = mentions, mentions.weights.copy()
        weights[mentions.facts[told_rows[mentions.rows]]] = 0
        gains = sums(mentions.rows, weights[mentions.facts], len(told_rows))
        first, last, gain, price = _appraise_all(mentions, weights, gains)
        self.first_worths: Floats = gain / price
        # What is untold of each fact and in each row, and each block's offer, or None if that is out of date.
        self._weights: list[float] = weights.tolist()
        self._gains: list[float] = gains.tolist()
        self._offers: list[Offer | None] = list(
            zip(first.tolist(), last.tolist(), gain.tolist(), price.tolist(), strict=True)
        )

    def offer(self, block: int) -> Offer:
        if (offer := self._offers[block]) is None:
            offer = self._offers[block] = self._appraise(block)
        return offer

    def offers_more(self, block: int) -> bool:
        _, _, gain, _ = self.offer(block)
        return gain > 0

    def tell(self, first: int, last: int) -> Span:
        """Puts these rows in view, and gives their span."""
        mentions, weights, gains, offers = self._mentions, self._weights, self._gains, self._offers
        (facts, row_bounds), (rows, fact_bounds), blocks = mentions.facts_by_row, mentions.rows_by_fact, mentions.blocks
        for fact in facts[row_bounds[first] : row_bounds[last + 1]]:
            if weight := weights[fact]:
                weights[fact] = 0.0
                for row in rows[fact_bounds[fact] : fact_bounds[fact + 1]]:
                    gains[row] -= weight
                    offers[blocks[row]] = None
        return mentions.starts[first], mentions.ends[last]

    def _appraise(self, block: int) -> Offer:
        mentions, gains = self._mentions, self._gains
        first, last = mentions.block_rows[block], mentions.block_rows[block + 1] - 1
        if not (least := _EDGE * max(gains[first : last + 1])):
            return first, last, 0.0, _GAP_TOKENS
        while gains[first] < least:
            first += 1
        while gains[last] < least:
            last -= 1
        price = mentions.densities[block] * (mentions.ends[last] - mentions.starts[first]) + _GAP_TOKENS
        if first == last:
            return first, last, gains[first], price
        facts, bounds = mentions.facts_by_row
        return first, last, sum(map(self._weights.__getitem__, {*facts[bounds[first] : bounds[last + 1]]})), price


def _appraise_all(mentions: Mentions, weights: Floats, gains: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """As `Untold._appraise`."""
    lines, rows, heads = mentions.lines, np.arange(len(gains)), mentions.lines.block_rows[:-1]
    telling = gains >= _EDGE * np.maximum.reduceat(gains, heads)[lines.block]
    first = np.minimum.reduceat(np.where(telling, rows, len(rows)), heads)
    last = np.maximum.reduceat(np.where(telling, rows, 0), heads)
    block = lines.block[mentions.rows]
    counted = (mentions.earlier < first[block]) & (first[block] <= mentions.rows) & (mentions.rows <= last[block])
    gain = sums(block, weights[mentions.facts] * counted, len(heads))
    return first, last, gain, mentions.density * (lines.end[last] - lines.start[first]) + _GAP_TOKENS
