"""What is remembered of a conversation, and on whose authority."""

import asyncio
import json
from collections import Counter

import pytest
from msgspec.structs import replace

from memvouch.evidence.sources import Scope
from memvouch.memory import identity
from memvouch.store import StoreError
from memvouch.store.sql import rows, store
from tests.evidence.samples import source
from tests.support import faults
from tests.support.conversations import Conversation, extends, long_chat, long_loop, prose
from tests.support.prompts import CHAT, MESSAGES, RESPONSES, strings
from tests.support.replies import Call, Reply

FACT, QUESTION = "The dredger comes on Thursdays.", "When does the dredger come?"


async def test_each_speaker_has_its_authority_and_instructions_are_not_stored(proxy, protocol):
    talk = Conversation(protocol, system="Be brief.", agent=True)
    await proxy.say(talk, "Sound the channel.", Reply(calls=[Call("read_file", {"path": "depths"})], thinking="Hm."))
    await proxy.turn(talk.results("Four fathoms."), "It is deep enough.")

    sources = await proxy.sources()

    assert [source["authority"] for source in sources] == ["user", "assistant", "observed", "assistant"]
    assert {source["lane"] for source in sources} == {"captured"}
    assert sources[2]["text"] == "Four fathoms."


async def test_f18_evidence_that_the_model_repeats_is_not_captured_again(proxy, provider, protocol):
    id_ = await proxy.remember(FACT, observed_at="2024-02-03")
    provider.respond = lambda seen: Reply(max(strings(seen.items[-1]), key=len).removeprefix(QUESTION).strip())

    for _ in range(20):
        answer = await proxy.say(Conversation(protocol), QUESTION)
        assert answer.seen.text.count(FACT) == 1

    [evidence] = await proxy.recall(QUESTION)
    assert (evidence["sources"], evidence["authority"]) == ([id_], "user")
    assert evidence["observed_at"].startswith("2024-02-03")
    assert sum(FACT in text for text in await proxy.texts()) == 1


@pytest.mark.parametrize("asked", [QUESTION, "When the dredger comes, please."])
async def test_f18_asking_very_often_does_not_bury_the_answer(proxy, asked):
    fact = "The dredger comes on Thursdays, except in the weeks when the river is frozen."
    await proxy.remember(fact)
    for year in range(1950, 2020):
        await proxy.say(Conversation(CHAT), asked, recall="off", observed_at=f"{year}-01-01")

    assert fact in await proxy.recalled(asked)


async def test_f18_a_model_that_says_a_fact_back_is_no_second_witness(proxy, protocol):
    id_ = await proxy.remember(FACT)
    for reply in (FACT, "As you told me, the dredger comes on Thursdays."):
        await proxy.say(Conversation(protocol), QUESTION, reply)

    assert [evidence["sources"] for evidence in await proxy.recall(QUESTION)] == [[id_]]


async def test_f19_only_what_the_user_said_becomes_recallable(proxy, protocol):
    talk = Conversation(protocol, system="You watch the harbour cameras.")
    for _ in range(10):
        await proxy.say(talk, "Check the pontoons. If all is well, answer HEARTBEAT_OK.", "HEARTBEAT_OK")
    wrapped = "<system-reminder>no pending chores</system-reminder> Our tender is yellow"

    answer = await proxy.say(talk, wrapped)

    assert answer.seen.items[-1]["content"] == wrapped
    assert await proxy.recalled("tender yellow") == ["Our tender is yellow"]
    for junk in ("harbour cameras", "HEARTBEAT_OK", "check the pontoons", "pending chores"):
        assert await proxy.recalled(junk) == []


async def test_f19_one_off_jobs_and_tool_output_are_not_recalled_elsewhere(proxy, protocol):
    structured = {
        CHAT: {"response_format": {"type": "json_object"}},
        RESPONSES: {"text": {"format": {"type": "json_object"}}},
        MESSAGES: {"output_config": {"format": {"type": "json_schema", "schema": {}}}},
    }[protocol]
    await proxy.say(Conversation(protocol, **structured), f"Classify this: {FACT}", '{"kind": "schedule"}')
    await proxy.turn(Conversation(protocol, agent=True).user("Read the board.").step(FACT))

    assert await proxy.recalled(QUESTION) == []


@pytest.mark.parametrize(
    "wrapper",
    [
        "<system-reminder>{}</system-reminder>",
        "<local-command-stdout>{}</local-command-stdout>",
        "<bash-stdout>{}</bash-stdout>",
        "<task-notification>{}</task-notification>",
        "<environment_context>{}</environment_context>",
        "<user_shell_command>{}</user_shell_command>",
        "# AGENTS.md instructions for /yard\n\n{}",
        "I have *added these files to the chat* so you can edit them.\n{}",
        "This session is being continued from a previous conversation. {}",
    ],
)
async def test_u1_a_harnesss_text_is_neither_a_statement_nor_a_query(proxy, wrapper):
    await proxy.remember(FACT)
    talk = Conversation(MESSAGES, agent=True).user(wrapper.format(QUESTION))

    answer = await proxy.send(talk)

    assert answer.seen.raw == talk.encoded()
    assert (await proxy.sources())[1]["authority"] == "observed"


async def test_u1_shell_output_in_a_user_message_is_a_tool_continuation(proxy, protocol):
    await proxy.remember(FACT)
    talk = Conversation(protocol).user("Run it.").assistant("cat notes").user(f"<output>\n{QUESTION}\n</output>")

    answer = await proxy.send(talk)

    assert (answer.gate, answer.seen.raw) == ("tool_continuation", talk.encoded())
    assert (await proxy.sources())[3]["authority"] == "observed"


async def test_u1_a_sub_agents_prompt_is_not_the_users_word(proxy):
    headers = {"x-claude-code-session-id": "s1", "x-claude-code-agent-id": "a1"}

    await proxy.say(Conversation(MESSAGES, agent=True), "Delete the old charts.", headers=headers)

    assert {source["authority"] for source in await proxy.sources()} == {"assistant"}


@pytest.mark.parametrize(
    ("system", "prompt", "headers"),
    [
        ("You are a title generator.", QUESTION, {}),
        ("Decide whether this command is safe.", QUESTION, {"x-claude-code-session-id": "s1"}),
        (None, f"<policy_spec>Is it allowed?</policy_spec> {QUESTION}", {}),
    ],
    ids=["title", "tool_less", "classifier"],
)
async def test_u4_a_side_request_gets_no_memory_and_leaves_none(proxy, protocol, system, prompt, headers):
    await proxy.remember(FACT)
    talk = Conversation(protocol, system=system).user(prompt)

    answer = await proxy.send(talk, headers=headers)

    assert answer.seen.raw == talk.encoded()
    assert await proxy.texts() == [FACT]


async def test_u4_instructions_added_to_a_sent_result_replay_the_view_and_do_not_advance_it(proxy):
    await proxy.remember(FACT)
    talk = long_loop(MESSAGES)
    folded, stored = await proxy.send(talk), await proxy.texts()
    compacting = talk.fork()
    compacting.items[-1]["content"].append(talk.text_block(f"Sum up everything so far. {QUESTION}"))

    side = await proxy.send(compacting)

    assert folded.saved > 20_000
    assert extends(side.seen, folded.seen)
    assert FACT not in side.seen.text
    assert await proxy.texts() == stored
    assert extends((await proxy.say(talk.take(folded.seen.answer), "Thanks.")).seen, folded.seen)


async def test_f20_a_secret_goes_upstream_and_nowhere_else(proxy, protocol):
    password, token = "gull-and-9-terns", "ghp_" + "a1b2" * 9
    asked = f"Why does amqp://tugs:{password}@queue.example/jobs refuse me?"
    talk = Conversation(protocol, agent=True)
    reply = Reply(f"Is {password} still right?", calls=[Call("write_file", {"content": f"TOKEN {token}"})])

    first = await proxy.say(talk, asked, reply)
    second = await proxy.turn(talk.results(f"Wrote {token} for {password}."))
    await proxy.remember(f"The queue is at amqp://tugs:{password}@queue.example/jobs")

    assert asked in first.seen.text
    assert second.seen.items == talk.items[: len(second.seen.items)]
    assert await proxy.recalled("queue.example jobs")
    kept = proxy.on_disk() + json.dumps(await proxy.receipts()).encode()
    assert b"queue.example" in kept
    assert password.encode() not in kept
    assert token.encode() not in kept


async def test_f20_a_secret_stays_masked_when_it_is_repeated_after_a_restart(proxy, protocol):
    talk = Conversation(protocol)
    await proxy.say(talk, "Use amqp://tugs:gull-and-9-terns@queue.example/jobs from now on.")
    await proxy.restart()

    await proxy.say(talk, "Try gull-and-9-terns once more.", "I tried gull-and-9-terns.")

    assert len(await proxy.texts()) == 4
    assert b"gull-and-9-terns" not in proxy.on_disk()


async def test_f22_simultaneous_copies_of_a_request_are_stored_once(start_proxy, protocol):
    replicas, talk = [await start_proxy(), await start_proxy()], Conversation(protocol).user("I row to the office.")

    answers = await asyncio.gather(*(replica.send(talk) for replica in replicas * 10))

    assert {answer.status for answer in answers} == {200}
    assert await replicas[0].texts() == ["I row to the office.", "Noted."]
    assert len(await replicas[0].receipts()) == 20


@pytest.mark.parametrize("stream", [False, True])
async def test_f22_a_growing_history_is_stored_once(proxy, protocol, stream):
    talk = Conversation(protocol, agent=True, stream=stream)

    for turn in range(4):
        await proxy.say(talk, f"Check tank {turn}.", Reply(f"On {turn}.", [Call("read_file", {"path": f"é/{turn}"})]))
        await proxy.turn(talk.results(f"Tank {turn} is full."), f"That was tank {turn}.")
        if turn == 1:
            await proxy.restart()

    assert list(Counter(await proxy.texts()).values()) == [1] * 20


async def test_the_same_words_said_again_are_a_new_source(proxy, protocol):
    talk = Conversation(protocol)

    for _ in range(4):
        await proxy.say(talk, "Again.", "Done.")

    assert await proxy.texts() == ["Again.", "Done."] * 4


@pytest.mark.parametrize("window", [9, 10])
async def test_f31_a_clients_own_sliding_window_stores_each_message_once(proxy, provider, protocol, window):
    talk, said = Conversation(protocol), {}

    for turn in range(25):
        talk.system, day = f"The time is 10:{turn:02}.", f"2025-03-{turn + 1:02}"
        del talk.user(f"Reading {turn} is in.").items[:-window]
        if protocol == MESSAGES and talk.items[0]["role"] != "user":
            del talk.items[0]
        await proxy.turn(talk, f"Logged number {turn}.", observed_at=day)
        said |= {f"Reading {turn} is in.": day, f"Logged number {turn}.": day}
        if turn == 12:
            await proxy.restart()

    assert [(source["text"], source["observed_at"][:10]) for source in await proxy.sources()] == list(said.items())


async def test_f31_a_long_sliding_window_is_not_folded_anew_on_every_request(proxy, protocol):
    talk = long_chat(protocol)
    answers = []

    for turn in range(5):
        answers.append(await proxy.say(talk, f"Part {turn}, please.", prose(f"part {turn}", 20)))
        del talk.items[:2]

    assert [answer.saved > 0 for answer in answers[1:]] == [False] * 4
    assert set(Counter(await proxy.texts()).values()) == {1}


async def test_a_step_does_not_read_the_earlier_times_that_its_call_gave_its_result(proxy, monkeypatch):
    talk, call = Conversation(CHAT, agent=True), Reply(calls=[Call("read_file", {"path": "tide"})])
    await proxy.say(talk, "Watch the tide.", call)
    for _ in range(12):
        await proxy.turn(talk.results("Slack water."), call)
    read = []
    monkeypatch.setattr(store, "source_of", lambda row: read.append(row) or rows.source_of(row))

    await proxy.turn(talk.results("Slack water."), call)

    assert 0 < len(read) <= 2
    assert (await proxy.texts()).count("Slack water.") == 13


@pytest.mark.parametrize("trouble", [StoreError, KeyError])
async def test_a_step_is_stored_later_if_memory_fails_once_it_has_left(proxy, monkeypatch, caplog, trouble):
    talk, call = Conversation(CHAT, agent=True), Reply(calls=[Call("read_file", {"path": "tide"})])
    await proxy.say(talk, "Watch the tide.", call)
    await proxy.turn(talk.results("Slack water."), call)

    async def away(*_):
        raise trouble("away")

    with monkeypatch.context() as patch:
        patch.setattr(proxy.memory.store, "linked_after", away)
        answer = await proxy.turn(talk.results("Flood."), call)
    receipt = await proxy.receipt(answer)
    assert (receipt["outcome"], receipt["state"]) == ("complete", "degraded")
    assert "store_unavailable" in caplog.messages
    await faults.recovered(proxy)
    assert "Flood." not in await proxy.texts()

    await proxy.turn(talk.results("Ebb."), "Done.")
    assert [text for text in await proxy.texts() if "tide" not in text] == ["Slack water.", "Flood.", "Ebb.", "Done."]


async def test_an_opening_that_was_said_often_is_not_read_each_time_and_its_first_talk_can_go_on(proxy, monkeypatch):
    monkeypatch.setattr(identity, "OFTEN", 3)
    # Each is then a new conversation, as if ten minutes had passed.
    monkeypatch.setattr(identity, "RETRY_SECONDS", 1e-6)
    talks, real, read = [Conversation(CHAT) for _ in range(7)], identity.assign, []
    for number, talk in enumerate(talks):
        await proxy.say(talk, "Report on the tide.", f"It stands at {number} metres.")
    before = await proxy.sources()
    monkeypatch.setattr(identity, "assign", lambda *given, **named: read.append(len(given[3])) or real(*given, **named))

    await proxy.say(Conversation(CHAT), "Report on the tide.", "It has turned.")
    going_on = await proxy.say(talks[0], "And the wind?", "It is calm.")

    assert read == [3, 5]
    assert (len(before), len({each["id"] for each in await proxy.sources()})) == (14, 18)
    assert (await proxy.receipt(going_on))["outline"]["first"] == before[0]["id"]


def test_an_old_opening_that_an_import_has_put_last_does_not_give_its_followers_id_again():
    scope, old = Scope(1, "local", "yard", b"key"), [replace(source("Hi"), link=b"hi")] * identity.OFTEN

    def opened(hour):
        return next(identity.assign(scope, "", [b"hi"], old, newest=0, observed_at=old[0].observed_at + hour * 3600))

    assert opened(1) == opened(1) != opened(2)
