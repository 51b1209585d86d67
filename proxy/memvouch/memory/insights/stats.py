"""What the proxy saved and what it cost, over a period: in all, step by step, and by model, key and partition."""

import asyncio
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any, get_args

from memvouch.evidence import gate
from memvouch.evidence.sources import iso_time
from memvouch.memory.insights import words
from memvouch.memory.insights.counting import BAND, BAND_RATIO, UNITS_A_DOLLAR
from memvouch.store.sql import Sql, insights_counting
from memvouch.store.sql import insights_requests as tables
from memvouch.store.sql.insights_counting import DAY, HOUR, MINUTE, Sums
from memvouch.store.sql.insights_requests import Grouping, Selection, Window
from memvouch.wire.rawjson import Json

# The grain that each period is read from, the length of a step, and how many steps it has.
_PERIODS = {
    "1h": (MINUTE, MINUTE, 60),
    "6h": (MINUTE, 10 * MINUTE, 36),
    "24h": (HOUR, HOUR, 24),
    "7d": (HOUR, 4 * HOUR, 42),
    "30d": (DAY, DAY, 30),
    "90d": (DAY, DAY, 90),
}
PERIODS = ("auto", *_PERIODS, "all")
_MOST_STEPS, _MOST_ROWS = 90, 100
_SEARCHED_IN_VAIN = {*words.RULINGS, "no_candidates", "no_search_terms"}


async def over(sql: Sql, chosen: Selection, period: str, names: Mapping[int, str], now: float) -> Json:
    """`names` has those of the partitions. The rest are purged, and are summed under no name."""
    span = await tables.span(sql, chosen)
    period = _fitting(span, now) if period == "auto" else period
    window, steps = _window(period, span, now)
    sums = {by: await tables.sums(sql, chosen, window, by) for by in get_args(Grouping)}
    about = {
        "period": period,
        "step_seconds": window.step,
        "currency": "USD",
        "last_request": iso_time(span[1], "seconds") if span else None,
        "uncounted": await insights_counting.uncounted(sql),
    }
    counts = await tables.counts(sql, chosen, window)
    return about | await asyncio.to_thread(_summed_up, window, steps, sums, counts, names)


def _summed_up(
    window: Window,
    steps: int,
    sums: Mapping[str, Mapping[Any, Sums]],
    counts: Iterable[tuple[int, str, int]],
    names: Mapping[int, str],
) -> Json:
    said = defaultdict[int, Counter[str]](Counter)
    for step, word, times in counts:
        said[step][word] = times
    everything = sum(said.values(), Counter[str]())

    def step_of(at: int) -> Json:
        start = iso_time(window.start + at * window.step, "seconds")
        return {"start": start, **_figures(sums["step"].get(at, Sums())), **_counted(said[at])}

    return {
        "total": _figures(sum(sums["step"].values(), Sums())) | _counted(everything),
        "steps": [step_of(at) for at in range(steps)],
        "gates": [
            {"reason": word, "verdict": _verdict(word), "requests": times, "meaning": words.GATES.get(word)}
            for word, times in everything.most_common()
            if not word.startswith(BAND)
        ],
        "models": _rows(sums["model"], lambda name: name or None),
        "keys": _rows(sums["caller"], lambda name: name or None),
        "partitions": _rows(sums["scope"], names.get),
    }


def _fitting(span: tuple[int, int] | None, now: float) -> str:
    """The shortest period that holds every request, or else the last 30 days unless those are empty."""
    first, last = span or (now, now)
    for period in ("1h", "6h", "24h", "7d", "30d"):
        if (start := _window(period, span, now)[0].start) <= first:
            return period
    return "30d" if start <= last else "all"


def _window(period: str, span: tuple[int, int] | None, now: float) -> tuple[Window, int]:
    if period in _PERIODS:
        grain, step, steps = _PERIODS[period]
        return Window(grain, (int(now) // step + 1 - steps) * step, step), steps
    first = int(min(span[0], now) if span else now) // DAY
    days = int(now) // DAY + 1 - first
    days_a_step = math.ceil(days / _MOST_STEPS)
    return Window(DAY, first * DAY, days_a_step * DAY), math.ceil(days / days_a_step)


def _dollars(units: int) -> str:
    return f"{(Decimal(units) / UNITS_A_DOLLAR).normalize():f}"


def _figures(sums: Sums) -> Json:
    saved = sums.gained - sums.lost
    money = {"spent": sums.spent, "baseline": sums.spent + saved, "saved": saved}
    money |= {"gained": sums.gained, "lost": sums.lost, "shadow_saved": sums.shadowed}
    tokens = {"original": sums.original, "forwarded": sums.original - sums.shed + sums.added}
    return {
        "requests": sums.requests,
        "failed": sums.failed,
        "folds": sums.folds,
        "priced": sums.priced,
        "cost": {name: _dollars(units) for name, units in money.items()},
        "tokens": tokens | {"saved": sums.shed - sums.added, "shed": sums.shed, "added": sums.added},
        "cache_hit_rate": round(sums.cached / sums.prompt, 4) if sums.prompt else None,
    }


def _verdict(reason: str) -> str:
    return "admitted" if reason == gate.PASSED else "unknown" if reason in _SEARCHED_IN_VAIN else "not_searched"


def _counted(said: Mapping[str, int]) -> Json:
    verdicts, bands = dict.fromkeys(("admitted", "unknown", "not_searched"), 0), {}
    for word, times in said.items():
        if word.startswith(BAND):
            bands[int(word[1:])] = times
        else:
            verdicts[_verdict(word)] += times
    return {"recall": verdicts, "added_ms": {f"p{each}": _percentile(bands, each) for each in (50, 95, 99)}}


def _percentile(bands: Mapping[int, int], percent: int) -> float | None:
    rank = sum(bands.values()) * percent / 100
    for band, times in sorted(bands.items()):
        if rank <= times:
            return float(round(BAND_RATIO ** (band + rank / times) / 1000, 2))
        rank -= times
    return None


def _rows(found: Mapping[Any, Sums], name_of: Callable[[Any], str | None]) -> Json:
    named = defaultdict[str | None, Sums](Sums)
    for key, sums in found.items():
        named[name_of(key)] += sums
    busiest = heapq.nlargest(_MOST_ROWS, named.items(), key=lambda row: (row[1].spent, row[1].requests))
    return {"count": len(named), "items": [{"name": name, **_figures(sums)} for name, sums in busiest]}
