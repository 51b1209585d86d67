import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.support.conversations import Conversation
from tests.support.prompts import CHAT
from tests.support.proxy import PATIENCE
from tests.support.replies import Reply

resource = pytest.importorskip("resource")
SOFT_LIMIT, STREAMS = 64, 40


async def test_more_streams_than_the_soft_limit_on_open_files_allows(spawn_proxy, provider):
    proxy, go_on = await spawn_proxy(), asyncio.Event()
    await proxy.stop()
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    proxy.confine = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (SOFT_LIMIT, hard))
    await proxy.start()
    provider.respond = lambda _: Reply("Noted.", stall=go_on)
    talks = [Conversation(CHAT, stream=True).user(f"Crate {number} is full.") for number in range(STREAMS)]
    async with asyncio.timeout(PATIENCE), AsyncExitStack() as stack:
        streams = [await stack.enter_async_context(proxy.open(talk)) for talk in talks]
        go_on.set()
        assert [await each.read() for each in streams] == [seen.sent for seen in provider.requests]
    assert [receipt["outcome"] for receipt in await proxy.receipts()] == ["complete"] * STREAMS
