"""Answers come back as they were sent, when they were sent."""

import asyncio
import json
import zlib
from contextlib import ExitStack

import aiohttp
import pytest

from tests.support import faults, replies
from tests.support.conversations import Conversation, prose
from tests.support.prompts import CHAT, PATHS
from tests.support.provider import PING
from tests.support.proxy import PATIENCE, eventually
from tests.support.replies import Reply

streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])


def asking(protocol, stream):
    options = {"stream_options": {"include_usage": True}} if stream and protocol == CHAT else {}
    return Conversation(protocol, stream=stream, **options).user("Add up the invoices.")


async def test_f09_h3_events_and_pings_arrive_before_the_stream_ends(proxy, provider, protocol):
    release = asyncio.Event()
    provider.script(Reply("Forty crowns.", stall=release))

    async with proxy.open(asking(protocol, True)) as response:
        early = await response.content.readuntil(PING)
        release.set()
        rest = await response.read()

    assert early.count(b"data: ") == 1
    assert early + rest == provider.last.sent
    assert response.headers["X-Accel-Buffering"] == "no"


async def test_a_stream_that_came_whole_begins_before_its_receipt_and_ends_after_it(proxy, provider):
    first = b'data: {"choices":[{"delta":{"content":"Forty."}}]}\n\n'
    provider.script(Reply(), Reply(body=first + b"data: [DONE]\n\n", headers={"Content-Type": "text/event-stream"}))
    await proxy.send(asking(CHAT, True))

    with ExitStack() as held:
        held.enter_context(faults.locked(proxy))
        async with proxy.open(asking(CHAT, True)) as response:
            early = await response.content.readany()
            held.close()
            rest = await response.read()

    assert (early, rest) == (first, b"data: [DONE]\n\n")
    assert [receipt["outcome"] for receipt in await proxy.receipts()] == ["complete"] * 2


@streamed_or_not
async def test_f10_characters_split_between_chunks_are_relayed_and_stored_whole(proxy, provider, protocol, stream):
    provider.script(Reply("Søndag på 横浜港 ⛵🧭", bytewise=True))

    answer = await proxy.send(asking(protocol, stream))

    assert answer.raw == answer.seen.sent
    assert (await proxy.texts())[-1] == "Søndag på 横浜港 ⛵🧭"


@streamed_or_not
async def test_f11_a_cut_answer_fails_for_the_client_and_is_not_remembered(proxy, provider, protocol, stream):
    provider.script(Reply("The invoices come to 1", cut=True))

    with pytest.raises(aiohttp.ClientPayloadError):
        await proxy.send(asking(protocol, stream))

    assert [receipt["outcome"] for receipt in await proxy.receipts()] == ["incomplete"]
    assert await proxy.texts() == ["Add up the invoices."]


async def test_f11_a_stream_that_stops_in_good_order_without_its_ending_is_incomplete(proxy, provider, protocol):
    body = asking(protocol, True).body()
    content, _ = replies.events(protocol, body, replies.answer(protocol, body, Reply("The invoices come to 1")))
    fragment = b"".join(content)
    provider.script(Reply(body=fragment, headers={"Content-Type": "text/event-stream"}))

    answer = await proxy.send(asking(protocol, True))

    assert answer.raw == fragment
    assert (await proxy.receipt(answer))["outcome"] == "incomplete"
    assert await proxy.texts() == ["Add up the invoices."]


async def test_h3_a_stream_that_ends_in_an_error_event_is_no_reply(proxy, provider, protocol):
    provider.script(Reply("The invoices come to 1", fails=True))

    answer = await proxy.send(asking(protocol, True))

    assert (answer.status, answer.raw) == (200, answer.seen.sent)
    assert (await proxy.receipt(answer))["outcome"] == "upstream_error"
    assert await proxy.texts() == ["Add up the invoices."]


@streamed_or_not
async def test_f13_a_compressed_answer_is_relayed_as_it_is_and_still_read(proxy, provider, protocol, stream):
    provider.script(Reply("Forty crowns.", gzip=True))

    answer = await proxy.send(asking(protocol, stream), headers={"Accept-Encoding": "zstd, br, gzip"})

    assert (answer.headers["Content-Encoding"], answer.raw) == ("gzip", answer.seen.sent)
    assert int(answer.headers.get("Content-Length", len(answer.raw))) == len(answer.raw)
    assert b"crowns" in zlib.decompress(answer.raw, wbits=31)
    assert (await proxy.receipt(answer))["usage"].items() >= answer.seen.usage._asdict().items()
    assert "Forty crowns." in await proxy.texts()


@pytest.mark.parametrize(
    ("accepted", "offered"), [("lz4, gzip;q=0.5, *", "gzip;q=0.5"), ("lz4", "identity"), (None, "identity")]
)
async def test_h2_only_encodings_that_both_sides_read_are_offered(proxy, accepted, offered):
    answer = await proxy.send(asking(CHAT, False), headers=accepted and {"Accept-Encoding": accepted})

    assert answer.seen.headers["Accept-Encoding"] == offered


async def test_an_answer_that_cannot_be_read_is_still_relayed(proxy, provider, protocol):
    odd = [7, None, "x", [7, None, [], {"type": [], "message": 7, "content": 7, "text": 7}], {"input_tokens": "9"}]
    keys = ("choices", "output", "content", "usage", "status", "delta", "item", "response", "message", "type")
    objects = [json.dumps(dict.fromkeys(keys, value)).encode() for value in odd]
    unreadable = [Reply(body=body) for body in (b"", b"<html>", b"\xff", b"[" * 50_000, *objects)]
    unreadable += [
        Reply(body=b"data: %s\n\n" % body, headers={"Content-Type": "text/event-stream"}) for body in objects
    ]
    unreadable += [Reply(body=b"not gzip", headers={"Content-Encoding": encoding}) for encoding in ("gzip", "lz4")]

    for reply in unreadable:
        provider.script(reply)
        answer = await proxy.send(asking(protocol, False))
        assert (answer.status, answer.raw) == (200, reply.body)
    assert len(await proxy.receipts()) == len(unreadable)


@pytest.mark.parametrize("status", [400, 401, 429, 500, 529])
async def test_h6_the_providers_errors_come_back_unchanged(proxy, provider, protocol, status):
    advice = {"retry-after": "7", "retry-after-ms": "7000", "x-should-retry": "false"}
    provider.script(Reply("Not today. " * 10_000, status=status, headers=advice))

    answer = await proxy.send(asking(protocol, True))

    assert (answer.status, answer.raw) == (status, answer.seen.sent)
    assert {name: answer.headers[name] for name in advice} == advice
    assert (await proxy.receipt(answer))["outcome"] == "upstream_error"
    assert len(provider.requests) == 1


async def test_a_redirect_is_the_clients_to_follow(proxy, provider):
    provider.script(Reply(status=307, body=b"", headers={"Location": f"{provider.url}/elsewhere"}))

    answer = await proxy.request("POST", PATHS[CHAT], data=asking(CHAT, False).encoded(), allow_redirects=False)

    assert (answer.status, answer.headers["Location"]) == (307, f"{provider.url}/elsewhere")
    assert len(provider.requests) == 1


async def test_h1_headers_of_one_connection_and_our_own_stop_at_the_proxy(proxy, provider):
    hop = [("Connection", "keep-alive, X-One"), ("Connection", "X-Two"), ("X-One", "1"), ("X-Two", "2")]
    hop += [("Keep-Alive", "timeout=5"), ("TE", "trailers"), ("Proxy-Authorization", "Basic e30=")]
    ours = [("X-Memvouch-Key", "ours"), ("X-Memvouch-Recall", "off"), ("X-Memvouch-Novel", "1")]
    kept = [("X-Trace", "a"), ("X-Trace", "b")]
    returned = {"Connection": "X-Back", "X-Back": "1", "Proxy-Authenticate": "Basic", "x-memvouch-state": "forged"}
    provider.script(Reply("Yes.", headers=returned))

    answer = await proxy.request("POST", PATHS[CHAT], data=asking(CHAT, False).encoded(), headers=hop + ours + kept)

    assert [name for name, _ in hop + ours if name in answer.seen.headers] == []
    assert answer.seen.headers.getall("X-Trace") == ["a", "b"]
    assert answer.seen.headers["Host"] == provider.url.removeprefix("http://")
    assert {"X-Back", "Proxy-Authenticate"}.isdisjoint(answer.headers)
    assert answer.headers.getall("x-memvouch-state") == ["unchanged"]


async def test_h1_a_header_that_is_not_utf_8_does_not_fail_the_request(proxy):
    body = asking(CHAT, False).encoded()
    reader, writer = await proxy.connect()
    head = b"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nX-Title: Caf\xe9\r\nContent-Length: %d\r\n\r\n"

    writer.write(head % len(body) + body)
    status = await asyncio.wait_for(reader.readline(), PATIENCE)
    writer.close()

    assert b" 200 " in status


async def test_one_clients_cookie_is_never_sent_for_another(proxy, provider):
    provider.script(Reply("Yes.", headers={"Set-Cookie": "affinity=1"}))
    first = await proxy.send(asking(CHAT, False))

    second = await proxy.send(asking(CHAT, False))

    assert first.headers["Set-Cookie"] == "affinity=1"
    assert "Cookie" not in second.seen.headers


@streamed_or_not
async def test_h8_a_client_that_hangs_up_takes_its_upstream_request_with_it(proxy, provider, protocol, stream):
    provider.script(Reply("Forty crowns.", stall=asyncio.Event()))
    request = asyncio.create_task(proxy.send(asking(protocol, stream)))
    await eventually(lambda: provider.requests)

    request.cancel()

    await eventually(lambda: provider.last.hung_up)
    assert [receipt["outcome"] for receipt in await eventually(proxy.receipts)] == ["client_disconnected"]
    assert await proxy.texts() == ["Add up the invoices."]


async def test_h8_a_client_that_hangs_up_while_a_long_reply_is_stored_still_leaves_a_receipt(proxy, provider):
    provider.script(prose("ledger", 20_000))

    async with proxy.open(asking(CHAT, True)) as response:
        await eventually(lambda: provider.last.sent.endswith(b"[DONE]\n\n"))
        # The last piece is held back until the receipt is committed.
        await response.content.readexactly(len(provider.last.sent) // 2)

    assert len(await eventually(proxy.receipts)) == 1
