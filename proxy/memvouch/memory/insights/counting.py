"""Adds receipts to the sums, behind the requests. Receipts that an earlier version stored are met the same way."""

import asyncio
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal
from enum import IntFlag
from itertools import compress

from memvouch.evidence import gate
from memvouch.evidence.sources import parse_time
from memvouch.memory.insights import account
from memvouch.memory.journal import PATIENCE
from memvouch.memory.upkeep import Upkeep
from memvouch.receipts.receipt import Receipt
from memvouch.store import StoredReceipt
from memvouch.store.sql import Sql
from memvouch.store.sql import insights_counting as tables
from memvouch.store.sql.insights_counting import DAY, HOUR, MINUTE, WHOLE_TENANT, Cell, Request, Sums, Tally, Uncounted

UNITS_A_DOLLAR = 10**10
# Added latency is counted in bands, each this much wider than the last.
BAND_RATIO, BAND = 2 ** (1 / 3), "~"
# For how long the finer sums are kept. The daily ones stay.
_KEPT = {MINUTE: 7 * HOUR, HOUR: 8 * DAY}
# A batch holds the write lock for a few milliseconds.
_BATCH, _PAUSE_SECONDS = 200, 2
# Usage comes from the provider, and one absurd figure must not overflow a sum.
_MOST_TOKENS, _MOST_UNITS, _LONGEST_NAME = 10**9, 10**14, 200


class Mark(IntFlag):
    """What requests can be picked by."""

    RECALLED = 1
    FOLDED = 2
    FAILED = 4
    LOSS = 8


_MARKS = [mark.value for mark in Mark]


class Counting:
    def __init__(self, sql: Sql) -> None:
        # The first batch prunes, since many a process does not last an hour.
        self._sql, self._counting, self._pruned = sql, asyncio.Lock(), 0
        self.upkeep = Upkeep(self.count_some, _PAUSE_SECONDS, gives_way=True)

    async def count_some(self) -> bool:
        """Says whether more is waiting."""
        async with self._counting:
            if not await tables.is_behind(self._sql) or (read := await tables.backlog(self._sql, _BATCH)).is_empty:
                return False
            now = int(time.time())
            oldest = {grain: now - kept for grain, kept in _KEPT.items()}
            tally = await asyncio.to_thread(_tally, read.receipts, oldest)
            await tables.commit(self._sql, read, tally, now, PATIENCE)
            if now - self._pruned > HOUR:
                self._pruned = now
                await tables.prune(self._sql, oldest, PATIENCE)
            return read.more


def _tally(receipts: Iterable[Uncounted], oldest: dict[int, int]) -> Tally:
    requests, minutes = [], defaultdict[Cell, list[tuple[Sums, list[str]]]](list)
    for each in receipts:
        try:
            receipt = account.decoded(StoredReceipt("", each.signed))
            moment = int(parse_time(receipt.time))
        except ValueError:
            # `memvouch receipts verify` reports it. The row keeps it from being read again.
            requests.append(Request(each.number, WHOLE_TENANT, 0, "", "", "", "", 0))
            continue
        own, model, caller = _sums(receipt), _name(receipt.model), _name(receipt.caller)
        conversation = receipt.outline.conversation if receipt.outline else ""
        marks = _marks(receipt, own)
        requests.append(Request(each.number, each.scope, moment, conversation, model, caller, receipt.gate, marks))
        minutes[each.tenant, MINUTE, each.scope, moment - moment % MINUTE, model, caller].append((own, _words(receipt)))
    sums, counts = defaultdict[Cell, Sums](Sums), Counter[tuple[Cell, str]]()
    for (tenant, _, scope, start, model, caller), found in minutes.items():
        total, said = sum((own for own, _ in found), Sums()), Counter(word for _, words in found for word in words)
        for grain in (each for each in (MINUTE, HOUR, DAY) if start >= oldest.get(each, start)):
            for whose in (scope, WHOLE_TENANT):
                cell = tenant, grain, whose, start - start % grain, model, caller
                sums[cell] += total
                for word, times in said.items():
                    counts[cell, word] += times
    return Tally(requests, sums, counts)


def _sums(receipt: Receipt) -> Sums:
    tokens, usage, cost = receipt.tokens, receipt.usage, receipt.cost
    # A count of tokens, or a request that was refused, is not billed, so nothing was saved on it.
    is_count = receipt.state == "side_request" and usage.output is None
    billed = not is_count and (receipt.outcome == "complete" or usage.input is not None)
    original, forwarded = (_tokens(each) * billed for each in (tokens.original, tokens.forwarded))
    spent, baseline = (_units(cost.spent), _units(cost.baseline)) if cost else (0, 0)
    return Sums(
        requests=1,
        failed=int(receipt.outcome not in ("complete", "background")),
        folds=int(receipt.state.startswith("folded") or receipt.fold == "overflow"),
        priced=int(cost is not None),
        spent=spent,
        gained=max(0, baseline - spent),
        lost=max(0, spent - baseline),
        shadowed=spent - _units(cost.shadow) if cost and cost.shadow else 0,
        original=original,
        shed=max(0, original - forwarded),
        added=max(0, forwarded - original),
        prompt=_tokens(usage.input) * billed,
        cached=_tokens(usage.cache_read) * billed,
    )


def _marks(receipt: Receipt, own: Sums) -> int:
    held = receipt.gate == gate.PASSED, own.folds, own.failed, own.lost
    return sum(compress(_MARKS, held))


def _words(receipt: Receipt) -> list[str]:
    # A local proxy may report any word, and it must not pass for a band.
    reason = receipt.gate.lstrip(BAND)
    if receipt.added_us is None:
        return [reason]
    return [reason, f"{BAND}{int(math.log(max(1, receipt.added_us), BAND_RATIO))}"]


def _name(name: str | None) -> str:
    """A model's name is the client's own text, of any length."""
    return (name or "")[:_LONGEST_NAME]


def _tokens(count: int | None) -> int:
    return max(0, min(count or 0, _MOST_TOKENS))


def _units(dollars: str) -> int:
    return int(max(Decimal(0), min(Decimal(dollars), Decimal(_MOST_UNITS // UNITS_A_DOLLAR))) * UNITS_A_DOLLAR)
