"""The last part of the erasure benchmark: what a purge does to another partition's streams."""

import asyncio
import itertools
import time
from dataclasses import dataclass
from typing import NamedTuple

from tests.benchmarks.serving import server
from tests.benchmarks.slow_streams import Trickling
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT, PATHS
from tests.support.proxy import headers_for

# The provider sends an event about every 10 ms.
_CLIENTS, _EVENTS, _STREAM_SECONDS, _CALM_SECONDS = 4, 30, 0.3, 0.6


@dataclass
class Flow:
    """Times are the longest, in seconds."""

    streams: int = 0
    # Not whole, or without its evidence.
    failed: int = 0
    # The first event waits for the edit's commit, and the last for the receipt's.
    first_event: float = 0
    gap: float = 0
    last_gap: float = 0
    turn_cpu: float = 0
    turn: float = 0

    def __str__(self):
        return (
            f"{self.streams} streams, {self.failed} broken or without memory; longest wait for a first event "
            f"{self.first_event * 1000:.0f} ms, between two {self.gap * 1000:.0f} ms, "
            f"for the end {self.last_gap * 1000:.0f} ms; longest turn of the event loop "
            f"{self.turn_cpu * 1000:.1f} ms of its CPU time, {self.turn * 1000:.0f} ms by the clock"
        )


class Result(NamedTuple):
    sources: int
    seconds: float
    before: Flow
    during: Flow

    def __str__(self):
        purged = f"the other {self.sources:,} sources purged in {self.seconds:.1f} s"
        return f"{purged}\n  another partition before: {self.before}\n  meanwhile: {self.during}"


async def measure(data, purged, other, question):
    """`question` must recall something in `other`."""
    provider, numbers = Trickling(_STREAM_SECONDS, 0, _EVENTS), itertools.count()
    provider.begin.set()
    async with server(data, provider) as proxy:

        async def stream(flow):
            headers = headers_for(CHAT, partition=other) | {"X-Stream": str(number := next(numbers))}
            # With one opening, each would be taken for a retry of another, and commit nothing before it left.
            talk = Conversation(CHAT, stream=True).user(f"Hello {number}.").add({"role": "assistant", "content": "Hi."})
            body, times, got = talk.user(question).body(), [time.perf_counter()], b""
            async with proxy.session.post(proxy.url + PATHS[CHAT], json=body, headers=headers) as response:
                async for chunk in response.content.iter_any():
                    times.append(time.perf_counter())
                    got += chunk
            first, *gaps = (later - earlier for earlier, later in itertools.pairwise(times))
            flow.streams += 1
            flow.failed += got != b"".join(provider.sent[number]) or response.headers["x-memvouch-state"] != "injected"
            flow.first_event, flow.gap = max(flow.first_event, first), max([flow.gap, *gaps[:-1]])
            flow.last_gap = max([flow.last_gap, *gaps[-1:]])

        async def beside(work):
            async def client(number):
                await asyncio.sleep(_STREAM_SECONDS * number / _CLIENTS)
                while not task.done():
                    await stream(flow)

            proxy.longest_turn()
            flow, task = Flow(), asyncio.create_task(work)
            await asyncio.gather(*map(client, range(_CLIENTS)))
            flow.turn_cpu, flow.turn = proxy.longest_turn()
            return flow, task.result()

        async def purge():
            await asyncio.sleep(_STREAM_SECONDS / 2)
            started, answer = time.perf_counter(), await proxy.api("/purge", {"confirm": purged}, partition=purged)
            assert answer.status == 200, answer.raw
            return answer.json["receipt"]["counters"]["sources"], time.perf_counter() - started

        await proxy.start()
        await stream(Flow())
        proxy.time_turns()
        before, _ = await beside(asyncio.sleep(_CALM_SECONDS))
        during, (sources, seconds) = await beside(purge())
    return Result(sources, seconds, before, during)
