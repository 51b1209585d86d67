import asyncio
from collections import Counter

import pytest

from memvouch.gateway import shedding
from memvouch.gateway.shedding import BEGUN_AT_ONCE, Room
from memvouch.settings import OverloadSettings
from tests.support.proxy import PATIENCE


async def test_a_burst_begins_in_order_a_few_at_a_time_though_some_leave():
    room, turn, begun = Room(OverloadSettings()), 0, {}

    async def request(number):
        await room.wait_for_turn()
        begun[number] = turn

    burst = [asyncio.create_task(request(number)) for number in range(10 * BEGUN_AT_ONCE)]
    await asyncio.sleep(0)
    leaving = range(BEGUN_AT_ONCE, len(burst), 3)
    for number in leaving:
        burst[number].cancel()
    async with asyncio.timeout(PATIENCE):
        while not all(each.done() for each in burst):
            turn += 1
            await asyncio.sleep(0)
    assert list(begun) == [number for number in range(len(burst)) if number not in leaving]
    assert max(Counter(begun.values()).values()) == BEGUN_AT_ONCE


async def test_a_request_outside_a_burst_never_waits():
    room = Room(OverloadSettings())
    for _ in range(2 * BEGUN_AT_ONCE):
        with pytest.raises(StopIteration):
            room.wait_for_turn().send(None)
        await asyncio.sleep(0)


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/memvouch/v1/remember", "/mcp"])
async def test_a_body_that_stops_coming_gives_up_its_room(proxy, monkeypatch, path):
    monkeypatch.setattr(shedding, "PATIENCE_SECONDS", 0.05)
    reader, writer = await proxy.connect()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99999\r\n\r\n"

    writer.write(head.encode() + b" " * shedding.LEAST_BYTES)
    status = await asyncio.wait_for(reader.readline(), PATIENCE)
    writer.close()

    assert b" 408 " in status
