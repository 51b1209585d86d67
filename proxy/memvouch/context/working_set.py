"""Picks from old history the blocks that tell the most for the fewest tokens.

Each fact counts once, so repeated output and the old view of a file are worth nothing beside the
newest. What is taken from an output comes with the call that produced it, so it can be placed.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from memvouch.context import texts, weights
from memvouch.context.columns import Flags
from memvouch.context.exchanges import Exchange
from memvouch.context.facts import Sort
from memvouch.context.history import Entry
from memvouch.context.texts import Text
from memvouch.context.untold import Mentions, Untold
from memvouch.evidence.gate import HEADING_TOKENS
from memvouch.evidence.sources import Kind, Span

Picks = dict[Text, list[Span]]
# A block's number, after the most that it is expected to be worth. That is negated, since a heap gives its least first.
_Bid = tuple[float, int]
# History further back than this many budgets is hardly ever picked, and reading it takes time.
_HORIZON = 8
# A block that tells less than this for each token is not worth its rent, even if there is room.
_LEAST_WORTH = 0.005


class WorkingSet:
    def __init__(self, entries: Sequence[Entry], exchanges: Sequence[Exchange], budget: int) -> None:
        steps, self.lines = texts.read_with_lines(entries, exchanges, _HORIZON * budget)
        self._numbered = [text for step in steps for text in step]
        self._text_of_block = [self._numbered[number] for number in self.lines.block_source.tolist()]
        self.texts = sorted(self._numbered, key=lambda text: text.position)
        self.superseded = weights.superseded(steps)
        self._mentions = Mentions(self.lines, self._numbered, weights.weigh_facts(self.lines, steps, self.superseded))

    def pick(self, leaving: Collection[Text], shown: Picks, budget: float) -> Picks:
        """Spans of the texts that are `leaving`, with those `shown` already. All other texts stay in view."""
        basket, untold = _Basket(leaving, shown), Untold(self._mentions, self._in_view(leaving, shown))
        queue = _first_bids(untold, self._offered(leaving))
        # Bids that may hold after all, once another block has paid for their text's heading.
        waiting = defaultdict[Text, list[_Bid]](list)
        while queue and budget > HEADING_TOKENS:
            expected, block = bid = heapq.heappop(queue)
            first, last, gain, price = untold.offer(block)
            if not gain:
                continue
            text = self._text_of_block[block]
            price += basket.overhead(text)
            if (worth := gain / price) < -expected:
                if worth > _LEAST_WORTH:
                    heapq.heappush(queue, (-worth, block))
                if text not in basket.picks:
                    waiting[text].append(bid)
            elif price <= budget:
                budget -= price
                basket.add(text, untold.tell(first, last))
                for each in waiting.pop(text, ()):
                    heapq.heappush(queue, each)
                if untold.offers_more(block):
                    heapq.heappush(queue, bid)
        return basket.picks

    def _in_view(self, leaving: Collection[Text], shown: Picks) -> Flags:
        """For each row."""
        lines = self.lines
        in_view = np.array([text not in leaving for text in self._numbered], bool)[lines.source]
        for text, spans in shown.items():
            rows = slice(text.rows.start, text.rows.stop)
            for start, end in spans:
                in_view[rows] |= (start <= lines.start[rows]) & (lines.end[rows] <= end)
        return in_view

    def _offered(self, leaving: Collection[Text]) -> Flags:
        """For each block."""
        offers = [
            text in leaving and text not in self.superseded and text.source.kind is not Kind.NOTICE
            for text in self._numbered
        ]
        offered: Flags = np.array(offers, bool)[self.lines.source] & (self.lines.sort != Sort.REPLACED)
        return offered[self.lines.block_rows[:-1]]


def _first_bids(untold: Untold, offered: Flags) -> list[_Bid]:
    """A heap of them, each as if its heading were paid for, which is the most that it can be worth."""
    worths = untold.first_worths
    blocks = np.flatnonzero(offered & (worths > _LEAST_WORTH))
    blocks = blocks[np.argsort(-worths[blocks], kind="stable")]
    return list(zip((-worths[blocks]).tolist(), blocks.tolist(), strict=True))


class _Basket:
    """What has been picked."""

    def __init__(self, leaving: Collection[Text], shown: Picks) -> None:
        self._leaving, self._overheads = leaving, dict[Text, float]()
        self.picks = {text: list(spans) for text, spans in shown.items()}

    def overhead(self, text: Text) -> float:
        """What the headings and the caption would cost that a piece of `text` still needs."""
        if (price := self._overheads.get(text)) is None:
            price = HEADING_TOKENS * float(text not in self.picks)
            for each, span in self._captions(text):
                price += each.tokens_in(span) + HEADING_TOKENS * (each is not text and each not in self.picks)
            self._overheads[text] = price
        return price

    def add(self, text: Text, span: Span) -> None:
        if self.overhead(text):
            self._overheads.clear()
            for each, caption in self._captions(text):
                self.picks.setdefault(each, []).append(caption)
        self.picks.setdefault(text, []).append(span)

    def _captions(self, text: Text) -> list[tuple[Text, Span]]:
        """What has yet to be quoted to say where a piece of `text` comes from."""
        about = text.cause or (text if text.source.kind is Kind.CALL else None)
        if about and about.caption and about in self._leaving and about.caption not in self.picks.get(about, ()):
            return [(about, about.caption)]
        return []
