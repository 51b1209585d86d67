"""The sums over the receipts, on both kinds of database."""

import asyncio
import time
from decimal import Decimal

import msgspec

from memvouch.evidence.sources import iso_time
from memvouch.memory.insights import stats
from memvouch.memory.insights.counting import Counting
from memvouch.receipts.cost import Cost
from memvouch.receipts.receipt import Receipt, Tokens
from memvouch.store.sql import insights_requests
from memvouch.store.sql.insights_counting import DAY, HOUR
from memvouch.store.sql.insights_requests import Selection
from memvouch.wire.protocol import Usage

NOW = time.time()
PAID = {"usage": Usage(100, 40, 0, 5), "cost": Cost("0.25", "1"), "outcome": "complete"}


async def store(sql, numbers, *, scope=1, age=0, signed=None, kind="request", **fields):
    def write(db):
        for number, tenant in ((1, "local"), (2, "local"), (3, "other")):
            query = "INSERT INTO scopes (number, tenant, partition, key, secret) VALUES (?, ?, ?, ?, ?)"
            db.execute(f"{query} ON CONFLICT DO NOTHING", (number, tenant, f"p{number}", b"", b""))
        for number in numbers:
            own = {"id": f"rcpt_{number}", "time": iso_time(NOW - age), "protocol": "chat", "upstream": "openai"}
            receipt = Receipt(**own, tokens=Tokens(original=100, forwarded=60), **PAID | fields)
            values = number, scope, receipt.id, signed or msgspec.json.encode(receipt), kind
            db.execute(
                "INSERT INTO receipts (number, scope, id, edit, signed, kind) VALUES (?, ?, ?, '', ?, ?)", values
            )

    await sql.write(write, 5)


async def counted(sql, period="all", **only):
    counting = Counting(sql)
    while await counting.count_some():
        pass
    return await stats.over(sql, Selection("local", **only), period, {1: "p1"}, NOW)


async def test_a_receipt_that_becomes_visible_late_is_counted_once(sql):
    await store(sql, [1, 2, 6])
    assert (await counted(sql))["total"]["requests"] == 3

    await store(sql, [4, 7])
    await store(sql, [3], kind="save")

    assert [(await counted(sql))["total"]["requests"] for _ in range(2)] == [5, 5]
    assert [each.number for each in await insights_requests.listed(sql, Selection("local"), 9)] == [7, 6, 4, 2, 1]


async def test_workers_that_count_at_once_count_each_receipt_once(sql, monkeypatch):
    monkeypatch.setattr("memvouch.memory.insights.counting.PATIENCE", 30)
    await store(sql, range(1, 451))

    await asyncio.gather(*(counted(sql) for _ in range(3)))

    total = (await counted(sql))["total"]
    assert (total["requests"], total["tokens"]["saved"], total["cache_hit_rate"]) == (450, 450 * 40, 0.4)
    assert Decimal(total["cost"]["saved"]) == 450 * Decimal("0.75")


async def test_periods_losses_and_groups(sql):
    await store(sql, [2], age=200 * DAY, model="old")
    await store(sql, [1], age=3 * DAY, scope=2, caller="key_a", cost=Cost("3", "1"))
    await store(sql, [3], age=3 * HOUR, gate="low_relevance")
    await store(sql, [4], gate="passed")
    await store(sql, [5], scope=3)

    periods = {name: await counted(sql, name) for name in stats.PERIODS}

    expected = {"1h": 1, "6h": 2, "24h": 2, "7d": 3, "30d": 3, "90d": 3, "all": 4, "auto": 3}
    assert {name: found["total"]["requests"] for name, found in periods.items()} == expected
    assert {name: sum(step["requests"] for step in found["steps"]) for name, found in periods.items()} == expected
    week = periods["7d"]
    money = {"spent": "3.5", "baseline": "3", "saved": "-0.5", "gained": "1.5", "lost": "2", "shadow_saved": "0"}
    assert week["total"]["cost"] == money
    assert week["total"]["recall"] == {"admitted": 1, "unknown": 1, "not_searched": 1}
    assert [(row["name"], row["requests"]) for row in week["partitions"]["items"]] == [(None, 1), ("p1", 2)]
    for only in ({"model": "old"}, {"caller": "key_a"}, {"scopes": [2]}):
        assert (await counted(sql, **only))["total"]["requests"] == 1
    assert (await counted(sql, scopes=[]))["total"]["requests"] == 0


async def test_a_new_process_prunes_the_minutes_and_keeps_the_days(sql, monkeypatch):
    await store(sql, [1])
    await counted(sql)

    monkeypatch.setattr(time, "time", lambda: NOW + DAY)
    await store(sql, [2], kind="save")

    assert [(await counted(sql, period))["total"]["requests"] for period in ("1h", "30d")] == [0, 1]


async def test_percentiles_are_within_a_band_of_the_truth(sql):
    for number in range(1, 21):
        await store(sql, [number], added_us=number * 1000)

    found = (await counted(sql))["total"]["added_ms"]

    assert 10 / 1.26 < found["p50"] < 10 * 1.26
    assert 19 / 1.26 < found["p95"] <= found["p99"] < 20 * 1.26


async def test_a_damaged_or_absurd_receipt_stops_nothing(sql):
    await store(sql, [1], signed=b"{broken")
    await store(sql, [2], usage=Usage(10**30), cost=Cost("1e40", "0"), model="nul\0" * 1000)
    await store(sql, [3], gate="~reported")

    found = await counted(sql)

    assert (found["total"]["requests"], found["uncounted"]) == (2, 0)
