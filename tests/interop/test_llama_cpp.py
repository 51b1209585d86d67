"""A real model server behind the proxy, on all three APIs. Each receipt is compared with what the SDK got.

    LLAMA_SERVER=bin/llama-server LLAMA_MODEL=smollm2-360m-instruct.gguf pytest tests/interop/test_llama_cpp.py -s

The model is an instruct model that takes ChatML. With -s, each comparison is printed.
"""

import asyncio
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import anthropic
import openai
import pytest

from tests.interop.sdks import CLIENTS, Got
from tests.support.conversations import prose
from tests.support.prompts import CHAT, MESSAGES, RESPONSES
from tests.support.proxy import eventually

_WINDOW, _LOADING_SECONDS = 2048, 120

streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
# On one thread the model reads some 25 tokens a second, so the longer prompts go once to each API.
once_each = pytest.mark.parametrize(("protocol", "stream"), [(CHAT, True), (RESPONSES, False), (MESSAGES, True)])


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    program, model = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_MODEL")
    if not (program and model):
        pytest.skip("LLAMA_SERVER and LLAMA_MODEL must name llama.cpp's llama-server and a GGUF file")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = {"model": model, "host": "127.0.0.1", "port": port, "ctx-size": _WINDOW, "threads": 1, "parallel": 1}
    flags |= {"temp": 0, "chat-template-file": Path(__file__).with_name("chatml_tools.jinja")}
    command = [program, "--jinja", "--no-warmup", *(str(x) for name in flags for x in (f"--{name}", flags[name]))]
    log, url = tmp_path_factory.mktemp("llama") / "log", f"http://127.0.0.1:{port}"
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + _LOADING_SECONDS
            while not _is_up(url):
                assert process.poll() is None, log.read_text()[-2000:]
                assert time.monotonic() < deadline, "llama-server did not load its model"
                time.sleep(0.2)
            yield SimpleNamespace(url=url)
        finally:
            process.kill()


def _is_up(url):
    with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=5):
        return True
    return False


@pytest.fixture
async def client(proxy, protocol, stream):
    made = CLIENTS[protocol](proxy.url, stream)
    async with made.sdk:
        yield made


async def receipt_of(proxy, got):
    """The newest receipt, which must say what the SDK was told."""
    receipt = (await proxy.receipts())[-1]
    usage, tokens = tuple(receipt["usage"][name] for name in ("input", "cache_read", "output")), receipt["tokens"]
    print(f"\n  {receipt['state']}: SDK {got.usage}, receipt {usage}, {tokens['original']} -> {tokens['forwarded']}")
    assert (receipt["outcome"], usage) == ("complete", got.usage)
    return receipt


def long_talk(turns):
    said = [(f"Tell me about bay {turn}.", prose(turn, 12)) for turn in range(turns)] + [("Go on.", "That is all.")]
    return [
        {"role": role, "content": text} for pair in said for role, text in zip(("user", "assistant"), pair, strict=True)
    ]


@streamed_or_not
async def test_a_second_turn_is_read_from_its_cache(client, proxy):
    first = await client.say("Say hi.")
    await receipt_of(proxy, first)
    second = await client.say("Again.")
    await receipt_of(proxy, second)

    assert second.usage[1] >= first.usage[0]
    assert await proxy.texts() == ["Say hi.", first.text, "Again.", second.text]


@pytest.mark.parametrize(("protocol", "stream"), [(CHAT, True)])
async def test_a_stream_that_asks_for_no_usage_is_counted_from_its_timings(client, proxy):
    asked = {"model": "local", "messages": [{"role": "user", "content": "Say hi."}], "max_tokens": 2}
    whole = (await client.sdk.chat.completions.create(**asked)).usage

    last = [chunk async for chunk in await client.sdk.chat.completions.create(**asked, stream=True)][-1]

    assert last.usage is None
    await receipt_of(proxy, Got("", [], (whole.prompt_tokens, last.timings["cache_n"], whole.completion_tokens)))


@once_each
async def test_a_recalled_fact_reaches_the_model_and_stays_in_its_cache(client, proxy):
    await proxy.remember("Our boat is named Marigold.")
    await proxy.indexed()

    first = await client.say("What is our boat named?", 12)
    assert (await receipt_of(proxy, first))["state"] == "injected"
    second = await client.say("Thanks.")
    assert (await receipt_of(proxy, second))["state"] == "replayed"

    assert "Marigold" in first.text
    assert second.usage[1] >= first.usage[0]


@streamed_or_not
async def test_a_tool_call_and_its_result(client, proxy):
    tools = [client.tool("clock")]

    called = await client.say("What time is it?", 30, tools=tools)
    await receipt_of(proxy, called)
    [call] = called.calls
    await receipt_of(proxy, await client.answer(call, "It is noon.", tools=tools))

    texts = await proxy.texts()
    assert texts[:3] == ["What time is it?", "clock {}", "It is noon."]
    assert texts.count("clock {}") == 1


@once_each
async def test_a_fold_shortens_its_prompt_and_is_replayed_from_its_cache(client, proxy):
    await proxy.request("PUT", "/memvouch/v1/settings", json={"keep_tokens": 400})
    client.history += long_talk(4)

    first = await client.say("Thanks.")
    folded = await receipt_of(proxy, first)
    second = await client.say("Bye.")
    replayed = await receipt_of(proxy, second)

    assert (folded["state"], folded["fold"], replayed["state"]) == ("folded", "cold_cache", "replayed")
    assert first.usage[0] < folded["tokens"]["original"]
    assert second.usage[1] >= first.usage[0]


@once_each
async def test_a_history_past_its_context_is_folded_and_sent_again(client, proxy):
    client.history += long_talk(10)

    receipt = await receipt_of(proxy, await client.say("Thanks."))

    assert (receipt["state"], receipt["fold"]) == ("folded", "overflow")


@streamed_or_not
async def test_a_message_past_its_context_gets_its_own_error(client, proxy):
    with pytest.raises((openai.BadRequestError, anthropic.BadRequestError), match="exceeds the available context"):
        await client.say("tide " * 2 * _WINDOW)

    [receipt] = await proxy.receipts()
    assert (receipt["outcome"], receipt["status"], receipt["usage"]["input"]) == ("context_overflow", 400, None)


@streamed_or_not
async def test_a_client_that_hangs_up_stops_the_model(client, proxy, provider):
    async def written(*, at_work):
        # llama.cpp looks for a closed connection after a second without any result, and this gives it one.
        await asyncio.sleep(0 if at_work else 2)
        async with proxy.session.get(f"{provider.url}/slots") as answer:
            [slot] = await answer.json()
        return slot["is_processing"] == at_work and slot["next_token"][0]["n_decoded"]

    most = _WINDOW - 100
    asking = asyncio.create_task(client.say("Say hi.", most, extra_body={"ignore_eos": True}))
    await eventually(lambda: written(at_work=True))
    asking.cancel()

    [receipt] = await eventually(proxy.receipts)
    assert receipt["outcome"] == "client_disconnected"
    assert await eventually(lambda: written(at_work=False)) < most
    assert await proxy.texts() == ["Say hi."]
