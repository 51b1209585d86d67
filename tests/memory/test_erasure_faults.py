"""An erasure that is cut short, held up or large still ends in a receipt, and other partitions are served."""

import asyncio
import shutil

import pytest

from memvouch.memory import eraser
from memvouch.store import StoreError
from memvouch.store.database import Database
from memvouch.store.sql import erasures
from tests.benchmarks import crashes
from tests.benchmarks import erasure as benchmark
from tests.support.conversations import Conversation
from tests.support.faults import connection, health, recovered, stop_upkeep
from tests.support.prompts import CHAT
from tests.support.proxy import eventually

FACT, QUESTION, WORD = "The harbour safe opens with zanzibar 4471.", "What opens the harbour safe?", b"zanzibar"


@pytest.fixture
def _small_steps(monkeypatch):
    monkeypatch.setattr(erasures, "_SOURCES_AT_ONCE", 1)
    monkeypatch.setattr(erasures, "_STEP_SECONDS", 0)


async def signed(proxy, kind="erasure"):
    return (await proxy.api(f"/receipts?kind={kind}")).json["items"]


@pytest.mark.usefixtures("_small_steps")
@pytest.mark.parametrize("kind", ["erasure", "purge"])
async def test_a_crash_after_any_step_ends_in_a_finished_erasure(start_proxy, monkeypatch, tmp_path, kind):
    proxy = await start_proxy()
    ids = [await proxy.remember(text) for text in (FACT, "The spare is in zanzibar.", "Ask in zanzibar for Marit.")]
    await proxy.say(Conversation(CHAT), QUESTION, capture="off")
    await proxy.remember("The lock is called quince.", partition="omar")
    await proxy.indexed()
    await stop_upkeep()
    crashed = []

    def copying_after(step):
        async def run(*arguments, **named):
            result = await step(*arguments, **named)
            # The files as they are between two steps are what `kill -9` would leave.
            crashed.append(shutil.copytree(proxy.data, tmp_path / f"crash-{len(crashed)}"))
            return result

        return run

    with monkeypatch.context() as patch:
        for step in ("write", "empty_wal"):
            patch.setattr(Database, step, copying_after(getattr(Database, step)))
        expected = (await (proxy.erase(*ids) if kind == "erasure" else proxy.purge()))["receipt"]

    assert len(crashed) >= 9
    assert (expected["counters"]["sources"], expected["counters"]["views"]) == (3, 1)
    for data in crashed:
        again = await start_proxy(data=data)
        [receipt] = await signed(again, kind)
        assert [receipt[name] == expected[name] for name in ("id", "counters", "generation")] == [True] * 3
        assert WORD not in again.on_disk()
        assert await again.texts(partition="omar") == ["The lock is called quince."]
        await again.stop()


async def test_a_tenants_purge_that_is_cut_short_takes_every_partition(proxy, monkeypatch):
    for partition in ("ines", "omar"):
        await proxy.remember(FACT, partition=partition)

    async def crash(*_):
        raise StoreError("cut short")

    with monkeypatch.context() as patch:
        patch.setattr(erasures.SqlErasures, "take_out", crash)
        with pytest.raises(StoreError, match="cut short"):
            await proxy.memory.forgetting.purge_tenant("local")
    await proxy.restart()

    assert WORD not in proxy.on_disk()


async def test_nothing_is_signed_while_a_reader_keeps_the_text_in_the_wal(proxy, monkeypatch):
    monkeypatch.setattr(eraser, "_PATIENCE", 0.2)
    monkeypatch.setattr(eraser, "_START_UP_PATIENCE", 0.2)
    monkeypatch.setattr(eraser, "_ABANDONED_SECONDS", 0.01)
    id_ = await proxy.remember(FACT)
    with connection(proxy) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM sources").fetchall()

        refused = await proxy.api("/forget", {"ids": [id_]})
        await proxy.restart()

        assert (refused.status, refused.json["error"]["code"]) == (503, "erasure_unfinished")
        assert (await signed(proxy), await proxy.recalled(QUESTION)) == ([], [])
        assert (await proxy.say(Conversation(CHAT), "Hello.", partition="omar")).state == "unchanged"
        assert await health(proxy) == "ok"

    [receipt] = await eventually(lambda: signed(proxy))
    assert receipt["id"] in refused.json["error"]["message"]
    assert receipt["counters"]["sources"] == 1
    assert WORD not in proxy.on_disk()


async def test_a_restored_store_is_not_used_until_it_has_been_held_to_the_log(proxy, tmp_path):
    id_ = await proxy.remember(FACT)
    await proxy.stop()
    shutil.copy(proxy.data / "memvouch.db", tmp_path / "backup.db")
    await proxy.start()
    await proxy.erase(id_)
    await proxy.stop()
    shutil.copy(tmp_path / "backup.db", proxy.data / "memvouch.db")

    log = proxy.data / "erasures.log"
    log.rename(tmp_path / "aside")
    log.mkdir()

    await proxy.start()

    answer = await proxy.say(Conversation(CHAT), QUESTION)
    assert (answer.state, FACT in answer.seen.text) == ("degraded", False)
    assert "cannot read erasures.log" in (await proxy.api(f"/sources/{id_}")).json["error"]["message"]
    log.rmdir()
    (tmp_path / "aside").rename(log)
    await recovered(proxy)

    assert WORD not in proxy.on_disk()


@pytest.mark.usefixtures("_small_steps")
async def test_other_partitions_are_served_between_the_steps_of_an_erasure(proxy):
    ids = [await proxy.remember(f"Crate {number} went to zanzibar.") for number in range(30)]
    await proxy.remember(ferry := "Every ferry docks at the north pier.", partition="omar")

    erasing, halfway = asyncio.create_task(proxy.erase(*ids)), 0
    while not erasing.done():
        answer = await proxy.say(Conversation(CHAT), "Where does the ferry dock?", partition="omar")
        assert (answer.state, ferry in answer.seen.text) == ("injected", True)
        halfway += 0 < (await proxy.status())["sources"] < len(ids)

    assert halfway
    assert (await erasing)["receipt"]["counters"]["sources"] == len(ids)


async def test_the_erasure_benchmark_leaves_nothing_at_a_small_size():
    result = await benchmark.main(["--sources", "600", "--erase", "60"])

    assert (result.counters["sources"], result.counters["views"]) == (60, 10)
    assert (result.texts_left, result.vectors_left, result.texts_lost, result.unserved) == (0, 0, 0, 0)
    assert result.purge.during.streams > result.purge.during.failed == 0


async def test_a_few_rounds_of_kill_9_lose_nothing():
    tally = await crashes.main(["--rounds", "3"])

    assert tally["kills"] == 3
    assert all(tally[name] for name in ("notes", "streamed answers", "whole answers", "erasures"))
