import asyncio

import pytest

from tests.support.conversations import Conversation
from tests.support.prompts import CHAT


def turn(said, reply, **fields):
    return [{"role": "user", "content": said, **fields}, {"role": "assistant", "content": reply, **fields}]


async def post(proxy, messages, name="c1", **modes):
    answer = await proxy.api("/conversations", {"conversation_id": name, "messages": messages}, **modes)
    assert answer.status == 200, answer.raw
    return answer.json


async def test_turn_by_turn_and_then_whole_stores_each_message_once(proxy):
    turns = [
        turn("Our van is blue.", "Noted."),
        turn("yes", "Booked."),
        turn("Is it far?", "No."),
        turn("yes", "Noted!"),
    ]
    whole = [message for each in turns for message in each]
    for each in turns:
        await asyncio.gather(post(proxy, each), post(proxy, each))
    again = await post(proxy, [{"role": "system", "content": "Be brief."}, *whole])

    sources = await proxy.sources()
    assert [source["text"] for source in sources] == [message["content"] for message in whole]
    assert [source["previous"] for source in sources[1:]] == again["sources"][:-1]
    assert (again["added"], again["present"]) == (0, 8)
    [found] = await proxy.recall("What colour is our van?")
    assert (found["text"], found["authority"], found["lane"]) == ("Our van is blue.", "user", "captured")
    entries = (await proxy.api("/receipts?kind=capture")).json["items"]
    assert {id_ for entry in entries for id_ in entry["sources"]} == set(again["sources"])
    assert (await post(proxy, turns[0], "c2"))["added"] == 2
    assert await proxy.texts(partition="other") == []


async def test_the_whole_adds_what_the_turns_left_out_and_takes_nothing_back(proxy):
    first, lost, last = (
        turn("Where is the spare key?", "The spare key is under the mat."),
        turn("ok", "Bye."),
        turn("Hi", "Yes?"),
    )
    call = {"id": "t", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    steps = [
        {"role": "assistant", "content": "I will look.", "tool_calls": [call], "refusal": None},
        {"role": "tool", "tool_call_id": "t", "content": "mat"},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "u", "content": "porch"}]},
    ]
    await post(proxy, first, observed_at="2026-03-01")
    await post(proxy, last, observed_at="2026-03-02")

    assert (await post(proxy, [first[0], *steps, first[1], *lost, *last]))["added"] == 6

    added = [(each["text"], each["authority"], each["observed_at"][:10]) for each in (await proxy.sources())[4:8]]
    said = [("I will look.", "assistant"), ("look {}", "assistant"), ("mat", "observed"), ("porch", "observed")]
    assert added == [(*each, "2026-03-01") for each in said]
    assert first[1]["content"] in await proxy.recalled("What did you say about the spare key under the mat?")


async def test_a_later_date_makes_the_same_words_a_new_turn(proxy):
    for day, city in (("01", "Paris"), ("02", "Rome"), ("03", "Paris"), ("03", "Paris")):
        await post(proxy, turn(f"I moved to {city}.", "Noted.", observed_at=f"2026-03-{day}"))

    assert len(await proxy.texts()) == 6
    assert (await proxy.recalled("Where did I move to?"))[0] == "I moved to Paris."


async def test_an_edited_turn_is_withdrawn(proxy):
    opening = turn("I have a parcel.", "Where to?")
    await post(proxy, opening)
    await post(proxy, [*opening, *turn("Ship the parcel to Lyon", "Done.")])
    await post(proxy, [*opening, *turn("Ship the parcel to Nice", "Will do.")])

    recalled = await proxy.recalled("Where do I ship the parcel?")
    assert "Ship the parcel to Nice" in recalled
    assert "Ship the parcel to Lyon" not in recalled


async def test_the_rules_of_capture_apply(start_proxy):
    proxy = await start_proxy(capture={"exclude": ["Quokka"]})
    await proxy.remember("The kiln fires on Tuesdays.")
    shown = (await proxy.say(Conversation(CHAT), "When does the kiln fire?", capture="off")).seen
    fenced = shown.body["messages"][-1]["content"]
    assert "Tuesdays" in str(fenced)
    texts = ["Why does postgres://app:example-pass@db.example/shop time out?", "Project Quokka ships.", fenced]
    messages = [{"role": "user", "content": text} for text in [*texts, "My locker is number 52."]]

    taken = await post(proxy, messages)
    await proxy.erase(taken["sources"][-1])
    again, elsewhere = await post(proxy, messages), await post(proxy, messages[-1:], "c2")
    await post(proxy, turn("Off the record.", "Fine."), "c3", capture="off")
    later = await post(proxy, turn("Off the record.", "Fine."), "c3")

    assert (taken["withheld"], again["added"], again["erased"], elsewhere["erased"], later["withheld"]) == (
        1,
        0,
        1,
        1,
        2,
    )
    assert len(await proxy.ids_of("Tuesdays")) == 1
    assert not [word for word in (b"example-pass", b"Quokka", b"locker", b"the record") if word in proxy.on_disk()]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"role": "narrator", "content": "Hi"}, "$.messages[1].role"),
        ({"role": "user", "content": [{"type": "text", "text": 5}]}, "$.messages[1]"),
        ({"role": "user", "content": "Hi", "observed_at": "soon"}, "messages[1].observed_at"),
    ],
)
async def test_one_bad_message_refuses_them_all(proxy, message, cause):
    body = {"conversation_id": "c", "messages": [{"role": "user", "content": "Hello there."}, message]}
    answer = await proxy.api("/conversations", body)

    assert answer.status == 400
    assert cause in answer.json["error"]["message"]
    assert await proxy.texts() == []
