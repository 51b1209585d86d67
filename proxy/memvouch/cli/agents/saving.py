"""What one run of a tool saved, from the receipts that carry its label."""

from decimal import Decimal
from typing import Any

from memvouch.cli import receipts
from memvouch.cli.verbs.printing import counted
from memvouch.receipts.receipt import first_id
from memvouch.settings import Settings

# Receipts are stored as their answers end, so an older request's may come after ours. This many in a row cannot.
_PAGE = 200


async def receipts_of(settings: Settings, run: str, started: float) -> list[dict[str, Any]]:
    found, before, first = list[dict[str, Any]](), "", first_id(started)
    async with receipts.opened(settings) as store:
        while page := await store.list_receipts(None, before, _PAGE):
            if not (since := [each for each in page if each.id >= first]):
                break
            found += [each for each in map(receipts.readable, since) if each.get("run") == run]
            before = page[-1].id
    return found


def line(run: list[dict[str, Any]], *, subscription: bool) -> str:
    """A refused request costs nothing, so it saves nothing."""
    answered = [each for each in run if (each["status"] or 500) < 400]
    requests = counted(len(run), "request")
    if failed := len(run) - len(answered):
        requests += f" ({failed:,} failed)"
    if not answered:
        return f"{requests}; `memvouch receipts` says why"
    original, forwarded, recalled = (
        sum(each["tokens"][name] or 0 for each in answered) for name in ("original", "forwarded", "recalled")
    )
    saved = original - forwarded
    if saved > 0:
        said = f"{requests}, {saved:,} of {original:,} input tokens saved ({saved / original:.0%})"
    else:
        said = f"{requests}, {original:,} input tokens, " + (f"{-saved:,} added" if saved else "none saved")
    if recalled:
        said += f", {recalled:,} recalled"
    return said if subscription else said + _money([each["cost"] for each in answered])


def _money(costs: list[dict[str, str] | None]) -> str:
    if not (known := [cost for cost in costs if cost]):
        return ""
    spent, baseline = (sum(Decimal(cost[name]) for cost in known) for name in ("spent", "baseline"))
    digits = 2 if min(spent, baseline) >= 1 else 4
    part = "" if len(known) == len(costs) else f" (for the {len(known):,} with a price)"
    return f"; ${spent:,.{digits}f} spent, about ${baseline:,.{digits}f} without memvouch{part}"
