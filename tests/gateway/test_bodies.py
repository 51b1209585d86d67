"""Request bodies: odd JSON, unknown fields, encodings and sizes."""

import asyncio
import codecs
import gzip
import json
import zlib

import brotli
import pytest

from memvouch.gateway.bodies import LARGEST_BODY, LARGEST_COPY, zstd
from memvouch.wire import conversation, crowding
from tests.support.conversations import Conversation, long_chat
from tests.support.prompts import CHAT, MESSAGES, PATHS, RESPONSES
from tests.support.proxy import PATIENCE
from tests.support.replies import Call, Reply

FACT, QUESTION = "The sail loft is on the third floor.", "Which floor is the sail loft on?"
ENCODINGS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "zstd": zstd.compress,
    "br": lambda raw: brotli.compress(raw, quality=1),
}


@pytest.mark.parametrize("long", [False, True], ids=["injected", "folded"])
async def test_f08_unknown_fields_and_blocks_arrive_and_nothing_is_added(proxy, protocol, long):
    await proxy.remember(FACT)
    talk = Conversation(protocol, ballast={"trim": [1, None]}, prompt_cache_key="yard")
    odd = {"type": "sonar_ping", "depth": 4.5}
    talk.user("Hello.").assistant("Hi.").add({"role": "user", "content": [odd], "x_origin": "deck"}).assistant("Heard.")
    if long:
        talk.lengthen()

    seen = (await proxy.send(talk.user(QUESTION), headers={"X-Vendor-Flag": "on"})).seen

    assert FACT in seen.text
    assert [key for key in seen.body if key != "cache_control"] == list(talk.body())
    assert {key: seen.body[key] for key in talk.fields} == talk.fields
    assert any(item.get("x_origin") == "deck" and odd in item["content"] for item in seen.items)
    assert seen.raw.count(b"null") == 1
    assert seen.headers["X-Vendor-Flag"] == "on"


@pytest.mark.parametrize("encoding", ENCODINGS)
async def test_f12_h2_a_compressed_request_is_edited_and_sent_plain(proxy, protocol, encoding):
    await proxy.remember(FACT)
    talk = Conversation(protocol).user(QUESTION)

    answer = await proxy.send(talk, data=ENCODINGS[encoding](talk.encoded()), headers={"Content-Encoding": encoding})

    assert FACT in answer.seen.text
    assert "Content-Encoding" not in answer.seen.headers
    assert int(answer.seen.headers["Content-Length"]) == len(answer.seen.raw)


@pytest.mark.parametrize("encoding", ENCODINGS)
async def test_f12_an_unedited_compressed_request_keeps_its_encoding(proxy, encoding):
    talk = Conversation(CHAT).user("The mast is spruce.")
    packed = ENCODINGS[encoding](talk.encoded())

    seen = (await proxy.send(talk, data=packed, headers={"Content-Encoding": encoding})).seen

    assert (seen.headers["Content-Encoding"], int(seen.headers["Content-Length"])) == (encoding, len(packed))
    assert seen.raw == talk.encoded()
    assert "The mast is spruce." in await proxy.texts()


@pytest.mark.parametrize("encoding", ["gzip", "zstd"])
async def test_f12_a_body_may_be_compressed_in_several_pieces(proxy, encoding):
    await proxy.remember(FACT)
    talk = long_chat(CHAT).user(QUESTION)
    raw = talk.encoded()
    packed = b"".join(ENCODINGS[encoding](raw[at : at + 50_000]) for at in range(0, len(raw), 50_000))

    answer = await proxy.send(talk, data=packed, headers={"Content-Encoding": encoding})

    assert FACT in answer.seen.text


async def test_f12_a_flood_of_empty_gzip_members_does_not_hold_the_proxy_up(proxy):
    await proxy.remember(FACT)
    talk = Conversation(CHAT).user(QUESTION)
    packed = gzip.compress(b"") * 400_000 + gzip.compress(talk.encoded())

    answer = await proxy.send(talk, data=packed, headers={"Content-Encoding": "gzip"})

    assert FACT in answer.seen.text


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "damage", [lambda raw: raw[:-9], lambda raw: b"\xff" * 8 + raw, lambda raw: b""], ids=["cut", "garbled", "empty"]
)
async def test_f12_a_damaged_compressed_request_gets_a_400(proxy, provider, encoding, damage):
    talk = Conversation(MESSAGES).user(QUESTION)

    answer = await proxy.send(
        talk, data=damage(ENCODINGS[encoding](talk.encoded())), headers={"Content-Encoding": encoding}
    )

    assert (answer.status, answer.json["type"]) == (400, "error")
    assert provider.requests == []


async def test_an_encoding_that_we_cannot_read_is_left_to_the_provider(proxy):
    answer = await proxy.send(Conversation(CHAT), data=b"\x04\x22\x4d\x18", headers={"Content-Encoding": "lz4"})

    assert (answer.seen.raw, answer.seen.headers["Content-Encoding"]) == (b"\x04\x22\x4d\x18", "lz4")


@pytest.mark.parametrize("encoding", ENCODINGS)
async def test_h2_a_compression_bomb_gets_a_413(proxy, provider, encoding):
    bomb = ENCODINGS[encoding](bytes(LARGEST_BODY + 1))

    answer = await proxy.send(Conversation(MESSAGES), data=bomb, headers={"Content-Encoding": encoding})

    assert (answer.status, answer.json["error"]["type"]) == (413, "request_too_large")
    assert provider.requests == []


@pytest.mark.parametrize("expect", ["", "Expect: 100-continue\r\n"], ids=["unasked", "asking"])
async def test_an_oversized_body_gets_its_413_before_it_is_sent(proxy, protocol, expect):
    reader, writer = await proxy.connect()
    head = f"POST {PATHS[protocol]} HTTP/1.1\r\nHost: localhost\r\n{expect}Content-Length: {LARGEST_BODY + 1}\r\n\r\n"

    writer.write(head.encode())
    status = await asyncio.wait_for(reader.readline(), PATIENCE)
    writer.close()

    assert b" 413 " in status


async def test_an_oversized_body_of_unknown_length_gets_a_413(proxy, provider):
    async def chunks():
        for _ in range((LARGEST_BODY >> 20) + 1):
            yield bytes(1 << 20)

    answer = await proxy.send(Conversation(CHAT), data=chunks())

    assert (answer.status, answer.json["error"]["code"]) == (413, "request_too_large")
    assert provider.requests == []


async def test_a_large_body_arrives_whole_with_its_length_and_is_signed_for(proxy):
    talk = Conversation(CHAT, ballast="x" * (2 * LARGEST_COPY + 7)).user("Hello.")

    answer = await proxy.send(talk)
    again = await proxy.send(talk)
    other = await proxy.send(talk.assistant("Hi.").user("Bye."))

    assert other.seen.raw == talk.encoded()
    assert int(other.seen.headers["Content-Length"]) == len(other.seen.raw)
    assert "Transfer-Encoding" not in other.seen.headers
    hmacs = [(await proxy.receipt(each))["forwarded_hmac"] for each in (answer, again, other)]
    assert hmacs[0] == hmacs[1] != hmacs[2]


async def test_a_client_that_waits_for_100_continue_is_served(proxy):
    talk = Conversation(CHAT).user("Hello.")

    answer = await proxy.request("POST", PATHS[CHAT], data=talk.encoded(), expect100=True)

    assert answer.status == 200
    assert "Expect" not in answer.seen.headers


async def test_malformed_requests_get_the_providers_own_error(proxy, protocol):
    field = "input" if protocol == RESPONSES else "messages"
    shapes = [None, 7, {}, [], [7], [None], [[]], [{"role": ["user"]}], [{"role": "user", "content": 7}]]
    shapes += [[{"role": "user", "content": [7, None, {"type": "text", "text": {}}]}], [{"role": "system"}]]
    bodies = [json.dumps({"model": None, field: shape}).encode() for shape in shapes]
    bodies += [b"", b"{", b"[]", b"null", b"\xff\xfe{}", b'{"user":[{}],"metadata":3}', b"[" * 100_000]
    bodies += [b'{"%s":[{"role":"user","content":%s}]}' % (field.encode(), b"[" * 5000 + b"]" * 5000)]

    for body in bodies:
        answer = await proxy.send(Conversation(protocol), data=body)
        assert answer.seen, body[:80]
        assert (answer.status, answer.seen.raw, answer.raw) == (400, body, answer.seen.sent)
        assert answer.state != "degraded", body[:80]


async def test_a_responses_body_on_the_chat_route_goes_through_untouched(proxy):
    await proxy.remember(FACT)
    talk = Conversation(RESPONSES).user(QUESTION)

    assert (await proxy.send(talk, path=PATHS[CHAT])).seen.raw == talk.encoded()


async def test_f14_u6_lone_surrogates_and_nul_arrive_and_are_stored(proxy, provider, protocol):
    await proxy.remember(FACT)
    torn = "Torn \udc9f label \x00 on crate 88."
    talk = Conversation(protocol, agent=True).user(torn).assistant("A torn label.")

    answer = await proxy.say(talk, QUESTION)

    assert FACT in answer.seen.text
    assert answer.seen.items[0]["content"] == torn
    assert any("crate 88" in text for text in await proxy.recalled("crate 88"))
    assert "A torn label." in await proxy.texts()


async def test_f14_a_lone_surrogate_in_a_reply_a_model_or_an_end_user_fails_nothing(proxy, provider, protocol):
    talk = Conversation(protocol, model="m\ud83d\x00", user="\ud83d", metadata={"user_id": "\ud83d"}).user("Hello.")
    reply = talk.fork().assistant("Half \ud83d an emoji.").items[-1]
    whole = {"choices": [{"message": reply}], "output": [reply], "content": reply["content"]}
    provider.script(Reply(body=json.dumps(whole).encode()))

    answer = await proxy.send(talk)

    assert (answer.status, answer.raw) == (200, answer.seen.sent)
    assert answer.state == "unchanged"


async def test_f15_u6_numbers_keep_their_digits(proxy, protocol):
    await proxy.remember(FACT)
    talk = Conversation(protocol, agent=True, seed=2**70 + 1, temperature="ODD").user("Log the hull.")
    talk.assistant(calls=[Call("write_file", {"hull": 3**50})]).results("Logged.").assistant("Done.").user(QUESTION)

    seen = (await proxy.send(talk, data=talk.encoded().replace(b'"ODD"', b"0.50000000000000000001e0"))).seen

    assert FACT in seen.text
    for digits in (2**70 + 1, 3**50, "0.50000000000000000001e0"):
        assert str(digits).encode() in seen.raw


@pytest.mark.parametrize(
    "output", ["It ends at <|endoftext|> or <|endofprompt|>.", " " * 1_000_001 + "x"], ids=["f16_special", "u6_spaces"]
)
async def test_text_that_troubles_a_tokenizer_is_counted_and_forwarded(proxy, protocol, output):
    talk = Conversation(protocol, agent=True).user("Read the vocabulary file.").step(output)

    answer = await proxy.send(talk)

    assert (answer.state, answer.seen.raw) == ("unchanged", talk.encoded())
    assert (await proxy.receipt(answer))["tokens"]["original"] > 10


async def test_a_body_with_a_bom_is_edited_like_any_other_and_keeps_it(proxy, protocol):
    await proxy.remember(FACT)
    talk = Conversation(protocol).user(QUESTION)

    seen = (await proxy.send(talk, data=codecs.BOM_UTF8 + talk.encoded())).seen

    assert FACT in seen.text
    assert seen.raw.startswith(codecs.BOM_UTF8)


async def test_a_million_values_are_never_decoded(proxy, monkeypatch):
    monkeypatch.setattr(crowding, "MOST_VALUES", 1000)
    monkeypatch.setattr(crowding, "NEVER_CROWDED", 2000)
    crowded, talk = [0] * 1001, Conversation(CHAT).user(QUESTION)

    answer = await proxy.send(Conversation(CHAT, ballast=crowded).user(QUESTION))
    refused = await proxy.api("/remember", {"text": FACT, "metadata": {"a": crowded}})

    assert (answer.state, answer.seen.body["ballast"]) == ("unparsed", crowded)
    assert (refused.status, refused.json["error"]["message"]) == (413, "the body has over 1,000 JSON values")
    assert (await proxy.say(talk.assistant("Hm."), json.dumps(crowded))).state != "unparsed"


async def test_a_history_of_too_many_messages_goes_out_unparsed(proxy, protocol, monkeypatch):
    monkeypatch.setattr(conversation, "MOST_MESSAGES", 4)
    talk = Conversation(protocol).user("One.").assistant("Two.").user("Three.").assistant("Four.").user("Five.")

    answer = await proxy.send(talk)

    assert (answer.state, answer.seen.raw) == ("unparsed", talk.encoded())
