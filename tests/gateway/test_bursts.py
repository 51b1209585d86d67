import asyncio
from collections import Counter

import pytest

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
