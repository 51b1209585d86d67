"""The memory API."""

import asyncio
import gzip
import json

import pytest

from tests.support.conversations import Conversation, prose
from tests.support.prompts import CHAT

FACT, QUESTION = "The regatta starts at the red buoy.", "Where does the regatta start?"


def save(proxy, text=FACT, **fields):
    return proxy.remember(text, fields)


async def ask(proxy, **fields):
    return (await proxy.api("/recall", {"query": QUESTION, **fields})).json


async def test_a_note_is_read_back_exactly_with_its_details(proxy):
    text, metadata = f"  {FACT}\r\n\tØ 🧭\x00 ", {"race": 2**70, "tags": ["spring", None], "share": 0.5}
    id_ = await save(proxy, text, topic="racing", observed_at="2024-04-05", metadata=metadata)

    source = (await proxy.api(f"/sources/{id_}")).json

    assert (source["id"], source["text"], source["authority"], source["lane"]) == (id_, text, "user", "explicit")
    assert (source["topic"], source["metadata"], source["status"]) == ("racing", metadata, "stored")
    assert source["observed_at"].startswith("2024-04-05T00:00")


async def test_a_note_can_be_recalled_at_once(proxy):
    id_ = await save(proxy)

    recalled = await ask(proxy, depth="deep")

    [evidence] = recalled["evidence"]
    assert recalled["status"] == "ADMITTED"
    assert (evidence["text"], evidence["sources"], evidence["lane"]) == (FACT, [id_], "explicit")
    assert set(evidence) >= {"authority", "observed_at", "previously", "read_token"}


async def test_a_long_note_is_recalled_by_the_passage_that_matters(proxy):
    text = f"{prose('before', 200)}\n\n{FACT}\n\n{prose('after', 200)}"
    await save(proxy, text)

    [evidence] = (await ask(proxy))["evidence"]

    assert FACT in evidence["text"]
    assert evidence["text"] in text
    assert len(evidence["text"]) < len(text) / 10


@pytest.mark.parametrize(
    ("note", "inquiry"),
    [
        ({}, {"query": "Who repairs outboard motors?"}),
        ({}, {"query": "?!"}),
        ({}, {"budget_tokens": 0}),
        ({}, {"lane_policy": "observed_only"}),
        ({"observed_at": "2024-04-05"}, {"as_of": "2024-04-04"}),
        ({"forget_after": "2020-01-01"}, {}),
    ],
    ids=["unrelated", "no_words", "no_budget", "other_lane", "before_it_was_said", "expired"],
)
async def test_when_nothing_passes_the_answer_is_unknown_with_a_reason(proxy, note, inquiry):
    await save(proxy, **note)

    recalled = await ask(proxy, **inquiry)

    assert (recalled["status"], recalled["evidence"]) == ("UNKNOWN", [])
    assert recalled["gate_reason"] not in ("", "passed")


async def test_f22_simultaneous_saves_make_one_memory(start_proxy):
    replicas = [await start_proxy(), await start_proxy()]

    ids = await asyncio.gather(*(save(replica) for replica in replicas * 10))

    assert len(set(ids)) == 1
    assert await replicas[0].texts() == [FACT]


async def test_the_same_words_with_another_date_are_another_source(proxy):
    assert await save(proxy, observed_at="2023-04-05") != await save(proxy, observed_at="2024-04-05")


async def test_an_idempotency_key_stands_for_one_note_in_one_partition(proxy):
    id_ = await save(proxy, idempotency_key="k1")
    await proxy.restart()
    other = {"text": "Something else.", "idempotency_key": "k1"}

    assert await save(proxy, idempotency_key="k1") == id_
    assert (await proxy.api("/remember", other)).status == 409
    assert (await proxy.api("/remember", other, partition="kari")).status == 200
    assert await proxy.texts() == [FACT]


async def test_f20_secrets_are_masked_in_every_field_of_a_note(proxy):
    login = "https://race:flag-and-3-horns@results.example"
    metadata = {"link": login, "nested": [{"password": "flag-and-3-horns"}], login: True}

    answer = await proxy.api("/remember", {"text": f"Results: {login}", "topic": login, "metadata": metadata})

    assert answer.json["status"] == "masked"
    assert b"flag-and-3-horns" not in proxy.on_disk()


async def test_f14_lone_surrogates_are_accepted_in_every_field(proxy):
    odd = "half \ud83d"
    await save(proxy, f"{FACT} {odd}", topic=odd, metadata={odd: odd}, idempotency_key=odd)

    assert (await ask(proxy, query=f"{QUESTION} {odd}"))["status"] == "ADMITTED"
    assert len(await proxy.sources()) == 1


async def test_status_counts_this_partitions_sources(proxy):
    await save(proxy)
    await proxy.say(Conversation(CHAT), "The committee boat is white.")
    await proxy.indexed()

    own, other = [(await proxy.api("/status", partition=name)).json for name in ("default", "kari")]

    assert (own["sources"], own["pending"], other["sources"], other["pending"]) == (3, 0, 0, 0)


async def test_the_path_names_a_partition_as_it_does_for_the_proxy(proxy):
    await proxy.remember(FACT, prefix="/p/crew%2Fola")

    assert await proxy.texts(partition="crew/ola") == [FACT]


@pytest.mark.parametrize(("route", "count"), [("/sources", 12), ("/receipts", 6)])
async def test_pages_give_each_item_once_though_more_arrive(proxy, route, count):
    for n in range(6):
        await proxy.say(Conversation(CHAT), f"Boat {n} has finished.")
    everything = (await proxy.api(route)).json
    page = (await proxy.api(f"{route}?limit=3")).json
    items = page["items"]
    await proxy.say(Conversation(CHAT), "A latecomer.")

    while page["next"]:
        page = (await proxy.api(f"{route}?limit=3&next={page['next']}")).json
        assert len(page["items"]) == 3
        items += page["items"]

    assert everything == {"items": items, "next": None}
    assert len(items) == count


async def test_the_published_keys_are_public_ones(proxy):
    [key] = (await proxy.api("/keys")).json["keys"]

    assert (key["kty"], key["crv"]) == ("OKP", "Ed25519")
    assert "d" not in key


async def test_a_body_may_be_compressed(proxy):
    body = gzip.compress(json.dumps({"text": FACT}).encode())

    await proxy.request("POST", "/memvouch/v1/remember", data=body, headers={"Content-Encoding": "gzip"})

    assert await proxy.texts() == [FACT]


def error_of(answer):
    assert set(answer.json) == {"error"}
    assert set(answer.json["error"]) == {"code", "message"}
    return answer.status, answer.json["error"]["message"]


@pytest.mark.parametrize(
    ("route", "body", "named"),
    [
        ("/remember", {}, "text"),
        ("/remember", {"text": 7}, "text"),
        ("/remember", {"text": " \n"}, "text"),
        ("/remember", {"text": FACT, "topik": "racing"}, "topik"),
        ("/remember", {"text": FACT, "topic": "x" * 201}, "topic"),
        ("/remember", {"text": FACT, "observed_at": "yesterday"}, "observed_at"),
        ("/remember", {"text": FACT, "observed_at": ""}, "observed_at"),
        ("/remember", {"text": FACT, "observed_at": "0001-01-01T00:00+14:00"}, "observed_at"),
        ("/remember", {"text": FACT, "forget_after": 30}, "forget_after"),
        ("/remember", {"text": FACT, "metadata": []}, "metadata"),
        ("/remember", {"text": FACT, "idempotency_key": ""}, "idempotency_key"),
        ("/recall", {"query": ""}, "query"),
        ("/recall", {"query": QUESTION, "budget_tokens": -1}, "budget_tokens"),
        ("/recall", {"query": QUESTION, "budget_tokens": 2**70}, "budget_tokens"),
        ("/recall", {"query": QUESTION, "lane_policy": "any"}, "lane_policy"),
        ("/recall", {"query": QUESTION, "depth": "deeper"}, "depth"),
        ("/recall", {"query": QUESTION, "as_of": "2024-13-01"}, "as_of"),
        ("/sources?limit=0", None, "limit"),
        ("/sources?limit=501", None, "limit"),
        ("/receipts?limit=ten", None, "limit"),
        ("/receipts?next=%27", None, "next"),
    ],
)
async def test_bad_input_is_a_400_that_names_the_field(proxy, route, body, named):
    status, message = error_of(await proxy.api(route, body))

    assert status == 400
    assert named in message
    assert await proxy.sources() == []


async def test_a_body_that_is_no_json_object_is_a_400(proxy):
    for body in (b"", b"{", b"[]", b"null", b'"text"', b"\xff\xfe\x00", b"[" * 100_000):
        assert error_of(await proxy.request("POST", "/memvouch/v1/remember", data=body))[0] == 400


@pytest.mark.parametrize(
    "value",
    [b"NaN", b"1e999", b"9" * 5000, *(b"[" * depth + b"]" * depth for depth in (300, 600, 900))],
    ids=["nan", "infinite", "long_number", "deep", "deeper", "deepest"],
)
async def test_extreme_metadata_is_stored_or_refused_and_never_spoils_the_list(proxy, value):
    answer = await proxy.request("POST", "/memvouch/v1/remember", data=b'{"text":"x","metadata":{"a":%s}}' % value)

    listed = await proxy.api("/sources")

    assert (answer.status, listed.raw.count(b"src_")) in ((200, 1), (400, 0))
    assert b"NaN" not in listed.raw
    assert b"Infinity" not in listed.raw


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/memvouch/v1/sources/src_0", 404),
        ("GET", "/memvouch/v1/receipts/rcpt_0/proof", 404),
        ("GET", "/memvouch/v1/responses", 404),
        ("GET", "/memvouch/v2/sources", 404),
        ("GET", "/u/typo/memvouch/v1/sources", 404),
        ("GET", "/p/%ff/memvouch/v1/sources", 400),
        ("GET", "/memvouch/v1/remember", 405),
        ("DELETE", "/memvouch/v1/receipts/rcpt_0", 405),
    ],
)
async def test_a_wrong_route_is_answered_here_in_the_apis_own_shape(proxy, provider, method, path, status):
    assert error_of(await proxy.request(method, path))[0] == status
    assert provider.requests == []


@pytest.mark.parametrize(
    ("encoding", "body", "status"),
    [("identity", bytes(5 << 20), 413), ("gzip", gzip.compress(bytes(5 << 20), mtime=0), 413), ("lz4", b"{}", 415)],
    ids=["large", "bomb", "unknown_encoding"],
)
async def test_a_body_that_cannot_be_taken_is_refused(proxy, encoding, body, status):
    async def chunks():
        yield body

    answer = await proxy.request("POST", "/memvouch/v1/remember", data=chunks(), headers={"Content-Encoding": encoding})

    assert error_of(answer)[0] == status
