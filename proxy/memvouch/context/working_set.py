"""Picks from old history the blocks that tell the most for the fewest tokens.

Each fact counts once, so repeated output and the old view of a file are worth nothing beside the
newest. What is taken from an output comes with the call that produced it, so it can be placed.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Sequence

from memvouch.context import texts, weights
from memvouch.context.blocks import Block, Sort
from memvouch.context.exchanges import Exchange
from memvouch.context.history import Entry
from memvouch.context.texts import Text
from memvouch.evidence.gate import HEADING_TOKENS
from memvouch.evidence.sources import Kind, Span

Picks = dict[Text, list[Span]]
# History further back than this many budgets is hardly ever picked, and reading it takes time.
_HORIZON = 8
# A block that tells less than this for each token is not worth its rent, even if there is room.
_LEAST_WORTH = 0.005
# Lines at a block's ends are left out if they tell less than this share of what its best line does.
_EDGE = 0.25
_GAP_TOKENS = 3


class WorkingSet:
    def __init__(self, entries: Sequence[Entry], exchanges: Sequence[Exchange], budget: int) -> None:
        steps = texts.read(entries, exchanges, _HORIZON * budget)
        self.texts = sorted((text for step in steps for text in step), key=lambda text: text.position)
        self.superseded = weights.superseded(steps)
        self._weights = weights.weigh(steps, self.superseded)

    def pick(self, leaving: Collection[Text], shown: Picks, budget: float) -> Picks:
        """Spans of the texts that are `leaving`, with those `shown` already. All other texts stay in view."""
        basket = _Basket(self._weights, leaving, shown)
        for text in self.texts:
            if text not in leaving:
                basket.told(list(text.lines))
            for start, end in shown.get(text, ()):
                basket.told([line for line in text.lines if start <= line.span[0] and line.span[1] <= end])
        offers = [
            (text, block)
            for text in reversed(self.texts)
            if text in leaving and text not in self.superseded and text.source.kind is not Kind.NOTICE
            for block in text.blocks
            if block[0].sort is not Sort.REPLACED
        ]
        # A block is queued as if its heading were paid for, which is the most that it can be worth.
        queue = [(-basket.appraise(*offer, alone=True)[0], number) for number, offer in enumerate(offers)]
        heapq.heapify(queue)
        waiting = defaultdict[Text, list[tuple[float, int]]](list)
        while queue and budget > HEADING_TOKENS and -queue[0][0] > _LEAST_WORTH:
            expected, number = heapq.heappop(queue)
            text, block = offers[number]
            worth, price, lines = basket.appraise(text, block)
            if worth < -expected:
                heapq.heappush(queue, (-worth, number))
                if text not in basket.picks:
                    waiting[text].append((expected, number))
            elif price <= budget:
                budget -= price
                basket.add(text, lines)
                for entry in (*waiting.pop(text, ()), (expected, number)):
                    heapq.heappush(queue, entry)
        return basket.picks


class _Basket:
    """What has been picked, and the weight of each fact that is still untold."""

    def __init__(self, untold: dict[str, float], leaving: Collection[Text], shown: Picks) -> None:
        self._untold, self._leaving = defaultdict(float, untold), leaving
        self.picks = {text: list(spans) for text, spans in shown.items()}

    def told(self, lines: Block) -> None:
        for line in lines:
            for fact in line.facts:
                self._untold[fact] = 0.0

    def appraise(self, text: Text, block: Block, *, alone: bool = False) -> tuple[float, float, Block]:
        """The telling part of `block`: its worth for each token, its price, and its lines."""
        weight = self._untold.__getitem__
        gains = [sum(map(weight, line.facts)) for line in block]
        if not (least := _EDGE * max(gains)):
            return 0, 0, []
        first, last = 0, len(block) - 1
        while gains[first] < least:
            first += 1
        while gains[last] < least:
            last -= 1
        lines = block[first : last + 1]
        price = text.tokens_in((lines[0].span[0], lines[-1].span[1])) + _GAP_TOKENS
        if not alone:
            headings = int(text not in self.picks)
            for each, span in self._captions(text):
                price += each.tokens_in(span)
                headings += each is not text and each not in self.picks
            price += HEADING_TOKENS * headings
        if first == last:
            return gains[first] / price, price, lines
        return sum(map(weight, {fact: None for line in lines for fact in line.facts})) / price, price, lines

    def add(self, text: Text, lines: Block) -> None:
        for each, span in (*self._captions(text), (text, (lines[0].span[0], lines[-1].span[1]))):
            self.picks.setdefault(each, []).append(span)
        self.told(lines)

    def _captions(self, text: Text) -> list[tuple[Text, Span]]:
        """What has yet to be quoted to say where a piece of `text` comes from."""
        about = text.cause or (text if text.source.kind is Kind.CALL else None)
        if about and about.caption and about in self._leaving and about.caption not in self.picks.get(about, ()):
            return [(about, about.caption)]
        return []
