"""`memvouch stats`: the console's overview, for a terminal. It reads the store, so no server need be running."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from msgspec import Struct
from rich.table import Column, Table
from rich.text import Text

from memvouch.cli import receipts
from memvouch.cli.errors import no_partition
from memvouch.cli.verbs import printing
from memvouch.cli.verbs.printing import dollars
from memvouch.memory.insights import stats
from memvouch.memory.insights.counting import Counting
from memvouch.settings import Settings
from memvouch.store import Store, StoreError
from memvouch.store.sql.insights_requests import Selection
from memvouch.wire.rawjson import Json

_SHOWN_ROWS, _BAR = 10, 24
_NAMELESS = {"models": "(none named)", "keys": "(no key)", "partitions": "(purged)"}


class Asked(Struct, frozen=True):
    period: str
    tenant: str | None
    partition: str | None
    model: str | None
    key: str | None


async def show(settings: Settings, asked: Asked, *, as_json: bool) -> None:
    async with receipts.opened(settings) as store:
        found = await _gathered(store, asked, asked.tenant or settings.tenant)
    if as_json:
        printing.print_json(found)
    elif not found["total"]["requests"]:
        last = found["last_request"]
        print(f"No requests in this period. The last was at {last}." if last else "No requests yet.")
    else:
        since = found["steps"][0]["start"][:16].replace("T", " ")
        print(
            f"Since {since} UTC", "", *(f"{name:<15}{said}" for name, said in _headlines(found["total"])), "", sep="\n"
        )
        for table in _tables(found):
            printing.print_table(table)
            print()


async def _gathered(store: Store, asked: Asked, tenant: str) -> Json:
    typed = asked.partition, asked.model, asked.key
    partition, model, key = (each and each.encode(errors="replace").decode() for each in typed)
    # Tenants' names are kept in lower case.
    tenant = tenant.encode(errors="replace").decode().strip().lower()
    scopes = await store.scopes(tenant)
    names = {each.number: each.partition for each in scopes if not each.purged}
    chosen = None if partition is None else [number for number, name in names.items() if name == partition]
    if partition is not None and not chosen:
        raise no_partition(partition)
    counting = Counting(store.sql)
    try:
        while await counting.count_some():
            pass
    except StoreError as error:
        printing.remark(f"The newest requests are not counted: {error}.")
    return await stats.over(store.sql, Selection(tenant, chosen, model, key), asked.period, names, time.time())


def _share(part: float | Decimal, whole: float | Decimal) -> str:
    return f"{float(part) / float(whole):.1%}" if whole else "-"


def _tables(found: Json) -> Iterator[Table]:
    yield _over_time(found)
    gates = Table("gate", "verdict", Column("requests", justify="right"), box=None, pad_edge=False)
    for each in found["gates"]:
        gates.add_row(receipts.plain(each["reason"]), each["verdict"].replace("_", " "), f"{each['requests']:,}")
    yield gates
    for name, nameless in _NAMELESS.items():
        rows = found[name]["items"][:_SHOWN_ROWS]
        if any(each["name"] for each in rows):
            table = _table(name[:-1], [(each["name"] or nameless, each) for each in rows])
            if more := found[name]["count"] - len(rows):
                table.add_row(f"and {more:,} more")
            yield table


def _headlines(total: Json) -> Iterator[tuple[str, str]]:
    cost, tokens, recall, added = total["cost"], total["tokens"], total["recall"], total["added_ms"]
    yield (
        "requests",
        f"{total['requests']:,}, with {printing.counted(total['folds'], 'fold')}; {total['failed']:,} failed",
    )
    if total["priced"]:
        yield "spent", f"{dollars(cost['spent'])}, against an estimated {dollars(cost['baseline'])} without memvouch"
        share = _share(Decimal(cost["saved"]), Decimal(cost["baseline"]))
        yield (
            "saved",
            f"{dollars(cost['saved'])} ({share}): {dollars(cost['gained'])} gained, {dollars(cost['lost'])} lost",
        )
    if unpriced := total["requests"] - total["priced"]:
        yield "not priced", f"{printing.counted(unpriced, 'request')} had no usage, or a model with no known price"
    if Decimal(cost["shadow_saved"]):
        yield "in shadow", f"folding would have saved an estimated {dollars(cost['shadow_saved'])} more"
    share = _share(tokens["saved"], tokens["original"])
    yield "tokens saved", f"{tokens['saved']:,} ({share}): {tokens['shed']:,} taken out, {tokens['added']:,} added"
    if total["cache_hit_rate"] is not None:
        yield "cache hits", f"{total['cache_hit_rate']:.1%} of input tokens"
    yield (
        "recall",
        f"{recall['admitted']:,} admitted, {recall['unknown']:,} UNKNOWN, {recall['not_searched']:,} not searched",
    )
    if added["p50"] is not None:
        yield "added latency", ", ".join(f"{name} {value:,.1f} ms" for name, value in added.items())


def _table(title: str, rows: Iterable[tuple[str, Json]], bars: Sequence[str] = ()) -> Table:
    columns = (Column(name, justify="right") for name in ("requests", "spent", "saved", "tokens saved", "cache hits"))
    table = Table(title, *columns, *[""] * bool(bars), box=None, pad_edge=False)
    for at, (name, each) in enumerate(rows):
        money = (dollars(each["cost"][kind]) if each["priced"] else "-" for kind in ("spent", "saved"))
        hits = "-" if each["cache_hit_rate"] is None else f"{each['cache_hit_rate']:.0%}"
        counts = f"{each['requests']:,}", *money, f"{each['tokens']['saved']:,}", hits
        table.add_row(Text(printing.line(name)), *counts, *bars[at : at + 1])
    return table


def _over_time(found: Json) -> Table:
    steps = [each for each in found["steps"] if each["requests"]]
    shown = 10 if found["step_seconds"] >= 86_400 else 16
    saved = [float(each["cost"]["saved"]) for each in steps]
    scale = _BAR / (max(map(abs, saved)) or 1)
    gain = "█" if "utf" in (sys.stdout.encoding or "").lower() else "+"
    bars = [(gain if each > 0 else "-") * round(abs(each) * scale) for each in saved]
    return _table("from (UTC)", [(each["start"][:shown].replace("T", " "), each) for each in steps], bars)
