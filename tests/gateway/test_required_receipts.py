"""With `require_receipts`, no answer is complete whose receipt is not stored."""

import asyncio

import aiohttp
import pytest
from aiohttp import web

from tests.support import faults
from tests.support.conversations import Conversation
from tests.support.keys import new_key
from tests.support.prompts import CHAT
from tests.support.proxy import eventually, headers_for
from tests.support.replies import Reply


@pytest.fixture
async def proxy(start_proxy, monkeypatch):
    for module in ("memory.journal", "gateway.closing"):
        monkeypatch.setattr(f"memvouch.{module}.PATIENCE", 0.05)
    return await start_proxy(require_receipts=True)


async def test_nothing_is_forwarded_while_the_store_cannot_be_written(proxy):
    await proxy.say(Conversation(CHAT), "Hello.")
    with faults.locked(proxy):
        refused = await proxy.send(Conversation(CHAT).user("Hello again."))
        recall = await proxy.api("/recall", {"query": "hello"})
    await faults.recovered(proxy)

    assert (refused.status, refused.state, recall.status) == (503, "receipt_unwritable", 503)
    assert len(proxy.provider.requests) == 1
    assert (await proxy.receipt(refused))["outcome"] == "receipt_unwritable"
    assert (await proxy.send(Conversation(CHAT).user("Hello again."))).status == 200


@pytest.mark.parametrize("stream", [False, True])
async def test_an_answer_is_cut_short_if_the_store_goes_meanwhile(proxy, stream):
    proxy.provider.script(Reply("Noted.", stall=(stall := asyncio.Event())))
    sending = asyncio.create_task(proxy.send(Conversation(CHAT, stream=stream).user("Hello.")))
    await eventually(lambda: proxy.provider.requests)
    with faults.locked(proxy):
        stall.set()
        (result,) = await asyncio.gather(sending, return_exceptions=True)
    await faults.recovered(proxy)

    assert isinstance(result, aiohttp.ClientPayloadError) or result.status == 503
    assert [receipt["outcome"] for receipt in await proxy.receipts()] == ["complete"]


async def test_a_keyed_request_to_another_route_needs_its_entry_too(proxy):
    headers = headers_for(CHAT, key=await new_key(proxy))
    with faults.locked(proxy):
        refused = await proxy.request("POST", "/v1/embeddings", headers=headers, json={})

    assert (refused.state, proxy.provider.requests) == ("receipt_unwritable", [])


async def test_a_stream_of_one_event_is_refused_in_a_readable_answer(proxy, aiohttp_server):
    arrived, stall = asyncio.Event(), asyncio.Event()

    async def overloaded(_):
        arrived.set()
        await stall.wait()
        answer = web.Response(body=b'data: {"error":{"message":"Overloaded."}}\n\n', content_type="text/event-stream")
        answer.enable_chunked_encoding()
        return answer

    (app := web.Application()).router.add_post("/v1/chat/completions", overloaded)
    await proxy.restart(openai=str((await aiohttp_server(app)).make_url("/v1")))
    sending = asyncio.create_task(proxy.send(Conversation(CHAT, stream=True).user("Hello.")))
    await arrived.wait()
    with faults.locked(proxy):
        stall.set()
        refused = await sending
    await faults.recovered(proxy)

    assert (refused.status, refused.json["error"]["code"]) == (503, "receipt_unwritable")
