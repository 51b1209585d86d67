"""Retention, with a clock that the tests move on."""

import asyncio
import sqlite3
import time
from contextlib import closing

import pytest

from memvouch.memory.journal import Journal
from memvouch.memory.retention import DAY
from memvouch.receipts import signing
from memvouch.receipts.receipt import first_id
from memvouch.store import StoreError
from tests.support.conversations import Conversation, extends, long_loop, prose
from tests.support.prompts import CHAT
from tests.support.proxy import eventually
from tests.support.replies import Call, Reply

FACT, QUESTION = "The harbour safe opens with zanzibar 4471.", "What opens the harbour safe?"
ALL_FOR_A_WEEK = {"user_days": 7, "assistant_days": 7, "tool_days": 7}


class Calendar:
    def __init__(self):
        self._real, self._ahead = time.time, 0

    def time(self):
        return self._real() + self._ahead

    async def idle(self, proxy, days):
        """The server notes what it holds, and looks again so many days later."""
        await self.skip(proxy, days)
        await proxy.memory.retainer.run_if_due()

    async def skip(self, proxy, days):
        self._ahead += DAY / 2 + 1
        await proxy.memory.retainer.run_if_due()
        self._ahead += days * DAY


@pytest.fixture(autouse=True)
def _passes_only_when_asked(monkeypatch):
    monkeypatch.setattr("memvouch.memory.retention._LOOK_SECONDS", DAY)


@pytest.fixture
def calendar(monkeypatch):
    monkeypatch.setattr(time, "time", (own := Calendar()).time)
    return own


def ask(proxy, query):
    with closing(sqlite3.connect(proxy.data / "memvouch.db")) as db:
        return db.execute(query).fetchone()[0]


async def entries(proxy, **modes):
    return (await proxy.api("/receipts?kind=retention", **modes)).json["items"]


async def short_job(proxy, output="Zq-output", **modes):
    talk = Conversation(CHAT, agent=True).user("Check the tide.").step(output)
    await proxy.turn(talk, "It is low.", recall="off", **modes)
    return talk


async def assert_covered(proxy, answer):
    """Invariant 1: all that left the request can be read."""
    proof = await proxy.proof(answer)
    gone = {*proof["elided"], *(id_ for cover in proof["removed"] for id_ in cover["sources"])}
    assert gone
    assert gone <= {source["id"] for source in await proxy.sources()}


async def test_by_default_only_tool_traffic_ages_and_the_ledger_counts_it(proxy, calendar):
    await proxy.remember(FACT)
    await short_job(proxy, observed_at="2001-01-01")
    await calendar.idle(proxy, 28)
    before = await proxy.texts()
    assert (len(before), await entries(proxy)) == (5, [])

    await calendar.idle(proxy, 3000)

    assert await proxy.texts() == [FACT, "Check the tide.", "It is low."]
    [entry] = await entries(proxy)
    counted = {name: count for name, count in entry["counters"].items() if count}
    assert counted == {"sources": 2, "bytes": len(before[2] + before[3]), "turns": 1}
    assert signing.problem(entry, signing.from_jwks((await proxy.api("/keys")).json)) == ""


async def test_each_partition_has_its_own_ages_and_a_note_has_none(start_proxy, calendar):
    partitions = {"brief": {"keep_user_days": 1, "keep_assistant_days": 1}, "audit": {"keep_tool_days": 0}}
    proxy = await start_proxy(retention={"tool_days": 1}, partitions=partitions)
    for name in ("brief/ana", "audit"):
        await proxy.remember(FACT, partition=name)
        await short_job(proxy, partition=name)
    assert await proxy.recalled("Check which tide?", partition="brief/ana")

    await calendar.idle(proxy, 2)

    assert (await proxy.texts(partition="brief/ana"), len(await proxy.texts(partition="audit"))) == ([FACT], 5)
    assert await proxy.recalled("Check which tide?", partition="brief/ana") == []
    assert await proxy.recalled(QUESTION, partition="brief/ana") == [FACT]


async def test_with_no_limit_nothing_goes(start_proxy, calendar):
    proxy = await start_proxy(retention={"tool_days": 0, "max_megabytes": 0})
    await short_job(proxy)
    await calendar.idle(proxy, 400)
    assert (len(await proxy.texts()), ask(proxy, "SELECT count(*) FROM turns")) == (4, 1)


@pytest.mark.parametrize(("kilobytes", "left"), [(55, "UAUATUAT"), (45, "UAUAUAT"), (25, "UUAUA"), (15, "UU")])
async def test_size_takes_tool_output_first_and_the_users_words_last(start_proxy, calendar, kilobytes, left):
    proxy = await start_proxy(retention={"max_megabytes": kilobytes / 1000})
    sizes = {"U": 6000, "A": 3000, "T": 12_000}
    for seed in range(3):
        user, reply, output = (f"{each}: {prose(f'{each}{seed}', 200)}"[:size] for each, size in sizes.items())
        await proxy.turn(Conversation(CHAT).user(user).assistant(reply).user(f"<output>{output}"), " ", recall="off")

    await calendar.idle(proxy, 0.6)
    assert await entries(proxy) == []
    await calendar.idle(proxy, 1)

    assert "".join(text.removeprefix("<output>")[0] for text in await proxy.texts() if text.strip()) == left


async def test_a_view_in_use_keeps_its_sources_and_goes_on_unchanged(start_proxy, calendar):
    proxy, talk = await start_proxy(retention=ALL_FOR_A_WEEK), long_loop(CHAT)
    await proxy.say(Conversation(CHAT), FACT)
    await proxy.turn(talk, "Done.")
    first = await proxy.say(talk, QUESTION)
    assert FACT in first.seen.text

    for _ in range(2):
        await calendar.idle(proxy, 25)
        await assert_covered(proxy, first)
        assert FACT in await proxy.texts()
        retry = await proxy.send(talk.fork().user("Go on."), compress="off", recall="off")
        assert extends(retry.seen, first.seen)

    await calendar.idle(proxy, 31)
    assert await proxy.texts() == []


async def test_a_history_whose_sources_went_is_stored_anew_also_where_it_was_cached(
    start_proxy, provider, calendar, protocol
):
    proxy, other, talk = await start_proxy(), await start_proxy(), long_loop(protocol).assistant("Done.")
    first = await proxy.say(talk, "Go on.", Reply("Next.", thinking="After the fold."))
    await proxy.say(talk, "And on.", Reply("More.", thinking="Still after it."))
    proof, held = await proxy.proof(first), await proxy.texts()

    await calendar.idle(other, 31)
    assert len(await proxy.texts()) == 6
    assert ask(proxy, "SELECT max(length(body)) FROM edits") < 300
    answer = await proxy.say(talk, "And now?")

    assert (provider.refusals, answer.state) == ([], "folded")
    await assert_covered(proxy, answer)
    assert sorted((await proxy.texts())[:-2]) == sorted(held)
    assert await proxy.proof(first) == proof
    assert signing.sha256(proof) == (await proxy.receipt(first))["proof_sha256"]


async def test_a_fold_that_was_planned_as_its_sources_went_is_made_again(proxy, calendar, monkeypatch):
    talk, commit = long_loop(CHAT), proxy.memory.store.commit
    await proxy.turn(talk, "Done.", compress="off")
    await calendar.skip(proxy, 31)

    async def late(scope, batch, patience):
        if batch.edits:
            await proxy.memory.retainer.run_if_due()
        await commit(scope, batch, patience)

    monkeypatch.setattr(proxy.memory.store, "commit", late)
    answer = await proxy.say(talk, "Go on.")

    assert (await entries(proxy))[0]["counters"]["sources"] == 60
    await assert_covered(proxy, answer)


async def test_a_fold_that_is_committed_during_a_pass_is_spared(proxy, calendar):
    talk, retention = long_loop(CHAT), proxy.memory.store.retention
    await proxy.turn(talk, "Done.", compress="off")
    await calendar.skip(proxy, 31)
    since = time.time() - 30 * DAY
    sweep = await retention.sweep(since, first_id(since), 1)
    doomed = [each.number async for held in sweep.held(await retention.arrived_by(since)) for each in held]

    answer = await proxy.say(talk, "Go on.")

    assert await sweep.take(doomed)
    await assert_covered(proxy, answer)


async def test_a_reply_that_is_under_way_during_a_pass_is_stored(proxy, calendar, monkeypatch):
    await short_job(proxy)
    await calendar.skip(proxy, 31)
    record = Journal.record

    async def late(*arguments):
        await proxy.memory.retainer.run_if_due()
        return await record(*arguments)

    monkeypatch.setattr(Journal, "record", late)
    await proxy.say(Conversation(CHAT), "Good morning.", FACT)

    assert await proxy.texts() == ["Check the tide.", "It is low.", "Good morning.", FACT]


async def test_what_was_withheld_erased_or_forgotten_does_not_come_back(start_proxy, calendar):
    proxy, talk = await start_proxy(retention=ALL_FOR_A_WEEK), Conversation(CHAT, agent=True)
    await proxy.say(Conversation(CHAT), "Hello.", "Welcome.")
    await calendar.idle(proxy, 0)
    await proxy.say(talk, "Hello.", "Welcome back.")
    await proxy.say(talk, "Zq-withheld", Reply(calls=[Call("lookup")]), capture="off")
    await proxy.turn(talk.results("Zq-erased for good"))
    await proxy.say(talk, FACT)
    ids = {source["text"]: source["id"] for source in await proxy.sources()}
    await proxy.api("/forget", {"ids": [ids["Zq-erased for good"]]})
    await proxy.api("/forget", {"ids": [ids[FACT]], "soft": True})

    await calendar.idle(proxy, 40)
    assert await proxy.texts() == [FACT]
    await proxy.say(talk, "Go on.")

    assert "Welcome back." in await proxy.texts()
    assert b"Zq-" not in proxy.on_disk()
    assert await proxy.recalled(QUESTION) == []


async def test_a_mark_holds_when_its_history_is_taken_for_that_of_a_later_conversation(start_proxy, calendar):
    proxy, talk = await start_proxy(retention=ALL_FOR_A_WEEK, capture={"exclude": ["Zq-"]}), Conversation(CHAT)
    await proxy.say(Conversation(CHAT), "Hello.", "Welcome.")
    await calendar.idle(proxy, 0)
    await proxy.say(talk, "Hello.", "Welcome.")
    await proxy.say(talk, "Zq-withheld")
    await calendar.idle(proxy, 40)
    await proxy.restart(capture={})

    await proxy.say(Conversation(CHAT), "Hello.", "Welcome.")
    await proxy.say(talk, "Go on.")

    assert "Go on." in await proxy.texts()
    assert b"Zq-" not in proxy.on_disk()


async def test_a_new_conversation_does_not_take_the_id_of_an_older_opening(start_proxy, calendar):
    proxy = await start_proxy(retention=ALL_FOR_A_WEEK)
    for _ in range(3):
        await proxy.say(Conversation(CHAT), FACT, recall="off")
        await calendar.idle(proxy, 3)
    assert (await proxy.texts()).count(FACT) == 2
    await proxy.say(Conversation(CHAT), FACT, recall="off")
    assert (await proxy.texts()).count(FACT) == 3


@pytest.mark.parametrize("how", ["forget", "purge"])
async def test_an_erasure_vacuums_where_retention_has_moved_rows(proxy, calendar, how):
    await short_job(proxy, prose(1, 2000), partition="ana")
    id_ = await proxy.remember(FACT)
    await calendar.idle(proxy, 31)
    assert ask(proxy, "PRAGMA freelist_count") > 30

    await (proxy.api("/forget", {"ids": [id_]}) if how == "forget" else proxy.memory.forgetting.purge("ana"))

    assert ask(proxy, "PRAGMA freelist_count") == 0


async def test_counts_that_missed_the_ledger_are_in_the_next_entry(proxy, calendar, monkeypatch):
    async def fail(*_, **__):
        raise StoreError("the database is locked")

    await short_job(proxy)
    with monkeypatch.context() as patch:
        patch.setattr(proxy.memory.entries, "record", fail)
        await calendar.idle(proxy, 31)
    assert await entries(proxy) == []
    await calendar.idle(proxy, 1)
    assert [entry["counters"]["sources"] for entry in await entries(proxy)] == [2]


async def test_the_server_makes_the_pass_by_itself(proxy, calendar):
    await short_job(proxy)
    await calendar.skip(proxy, 31)
    proxy.memory.retainer.upkeep.wake()
    assert (await eventually(lambda: entries(proxy)))[0]["counters"]["sources"] == 2


async def test_one_of_several_processes_gets_a_pass(start_proxy):
    proxies = [await start_proxy() for _ in range(3)]
    claims = await asyncio.gather(*(each.memory.store.retention.claim(time.time(), DAY, 5) for each in proxies))
    assert sum(claims) == 1


async def test_the_file_levels_off_under_steady_traffic(start_proxy, calendar):
    proxy, sizes = await start_proxy(retention=ALL_FOR_A_WEEK), []
    for round_ in range(12):
        talk = Conversation(CHAT, agent=True).user(f"Survey folder {round_}.")
        for step in range(24):
            talk.step(prose(f"{round_} {step}", 10 + 140 * (step % 2)))
        assert (await proxy.turn(talk, prose(round_, 30), recall="off")).state == "folded"
        await proxy.indexed()
        await calendar.idle(proxy, 15)
        sizes.append(ask(proxy, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))

    # What still grows is the ledger and its proofs.
    at_first, at_last = sizes[1] - sizes[0], (sizes[-1] - sizes[-7]) / 6
    assert at_last < at_first / 10
