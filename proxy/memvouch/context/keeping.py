"""Spends a fold's budget: what stays in its place, what is cut to an extract there, and what the digest quotes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from msgspec import Struct

from memvouch.context import digest, essentials, exchanges
from memvouch.context.exchanges import Exchange
from memvouch.context.history import Count, Entry
from memvouch.context.texts import Text
from memvouch.context.working_set import Picks, WorkingSet
from memvouch.evidence.gate import HEADING_TOKENS, can_cover
from memvouch.evidence.sources import Extract, Kind, Source
from memvouch.wire.items import Role

# A stub takes about this much, so a small saving is not worth one.
_STUB_TOKENS, _LEAST_ELIDED = 100, 300
# A tool's output is safer in its own place than quoted in a user's message, which is worth some tokens more.
_IN_PLACE = 1.15
_STRICT_SPEECH_CHARACTERS = 2000


class Kept(Struct, frozen=True):
    removed: list[int]
    # For the digest, in order; and for stubs, by position and part.
    quoted: list[Extract]
    excerpts: dict[tuple[int, int], Extract]


def choose(
    entries: Sequence[Entry], everything: Sequence[Exchange], old: Sequence[Exchange], budget: int, count: Count
) -> Kept:
    working_set, texts_of = WorkingSet(entries, everything, budget), defaultdict[Exchange, list[Text]](list)
    for text in working_set.texts:
        texts_of[text.exchange].append(text)
    changeable = [text for exchange in old if not exchange.protected for text in texts_of[exchange]]
    count = cache(count)

    def spend(removed: Collection[int], spared: Collection[int] = ()) -> Picks:
        """`spared` are positions that could have left, and are paid for out of the budget."""
        elidable = {
            text for text in changeable if text.position not in removed and _can_elide(text.source, text.tokens)
        }
        leaving = elidable | {text for text in working_set.texts if text.position in removed}
        picks, left = essentials.choose(working_set, leaving, budget, count)
        left -= sum(_STUB_TOKENS if text in elidable else text.tokens for text in changeable if text.position in spared)
        return working_set.pick(leaving, picks, left)

    at_most = removed = _positions(exchanges.removable(old, everything, entries))
    picks = spend(removed)
    wanted = [each for each in old if not _worth_its_place(texts_of[each], picks, entries)]
    if (removed := _positions(exchanges.removable(wanted, everything, entries))) != at_most:
        picks = spend(removed, spared=at_most - removed)
    excerpts = {}
    for text in (text for text in changeable if text.position not in removed and _can_elide(text.source, text.tokens)):
        excerpt = digest.extract(text.source, picks[text]) if text in picks else digest.opening(text.source)
        if text.tokens - sum(map(text.tokens_in, excerpt.spans)) >= _LEAST_ELIDED:
            excerpts[text.position, text.number] = excerpt
    quoted = [text for text in working_set.texts if text.position in removed and text in picks]
    return Kept(sorted(removed), [digest.extract(text.source, picks[text]) for text in quoted], excerpts)


def choose_strictly(
    entries: Sequence[Entry], everything: Sequence[Exchange], old: Sequence[Exchange], budget: int, count: Count
) -> Kept:
    """An exchange leaves only if the digest quotes from all its sources. Those that shrink most go first."""

    def quotes(positions: Iterable[int]) -> list[Extract]:
        return [
            digest.opening(source, _STRICT_SPEECH_CHARACTERS) if digest.is_speech(source) else digest.opening(source)
            for at in positions
            for source in entries[at].sources
        ]

    free = [exchange for exchange in old if not exchange.pinned]
    prices = {each: sum(digest.cost(quote, count) for quote in quotes(each.positions)) for each in free}
    sizes = {each: sum(entries[at].tokens for at in each.positions) for each in free}
    wanted = []
    for exchange in sorted(free, key=lambda each: prices[each] / sizes[each]):
        if prices[exchange] <= min(budget, sizes[exchange]):
            wanted.append(exchange)
            budget -= prices[exchange]
    removed = _positions(exchanges.removable(wanted, everything, entries))
    excerpts = {
        (at, number): digest.opening(source)
        for at in _positions(each for each in old if not each.protected) - removed
        for number, source in enumerate(entries[at].sources)
        if _can_elide(source, entries[at].sizes[number])
    }
    return Kept(sorted(removed), quotes(sorted(removed)), excerpts)


def _positions(some: Iterable[Exchange]) -> set[int]:
    return {at for exchange in some for at in exchange.positions}


def _can_elide(source: Source, tokens: int) -> bool:
    return source.kind is Kind.OUTPUT and can_cover(source) and tokens >= _STUB_TOKENS + _LEAST_ELIDED


def _worth_its_place(step: Sequence[Text], picks: Picks, entries: Sequence[Entry]) -> bool:
    """Whether a step, with its long outputs cut to extracts, is not much larger than what would be quoted of it."""
    taken = {text: sum(map(text.tokens_in, picks[text])) + HEADING_TOKENS for text in step if text in picks}
    outputs = [text for text in taken if text.source.kind is Kind.OUTPUT]
    size = sum(
        min(text.tokens, taken.get(text, 0) + _STUB_TOKENS) if _can_elide(text.source, text.tokens) else text.tokens
        for text in step
    )
    # Output that came as a user's message gains nothing from its place.
    allowance = _IN_PLACE if any(entries[text.position].item.role is Role.TOOL for text in outputs) else 1
    return bool(outputs) and size <= allowance * sum(taken.values())
