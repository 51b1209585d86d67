"""Steady traffic through failures, to see that what the server holds levels off and that no receipt is missing.

    python -m tests.benchmarks.soak [--minutes 30] [--rate 3] [--seed 0]

docs/benchmarks.md says what the traffic is. It prints a line of JSON each minute, and a summary. Ctrl-C ends the
traffic early and still gives the summary. It fails if a receipt or an answer is wrong, if anything is left open,
if the server takes 300 MB, or if what it has allocated still rises in the last third of a run of 20 minutes or more.
"""

import argparse
import asyncio
import json
import random
import signal
import socket
import statistics
import struct
import sys
import time
from collections import Counter, deque
from contextlib import suppress
from itertools import combinations

import aiohttp

from tests.benchmarks.watched import watched
from tests.support.conversations import Conversation, prose
from tests.support.prompts import PATHS, PROTOCOLS
from tests.support.provider import Provider
from tests.support.proxy import headers_for
from tests.support.replies import Call, Reply

# Each fate's share in a hundred requests, and the outcome that its receipt must give.
FATES = {
    "answered": (85, "complete"),
    "reset": (2, "upstream_unreachable"),
    "stall": (2, "client_disconnected"),
    "cut": (2, "incomplete"),
    "429": (2, "upstream_error"),
    "5xx": (2, "upstream_error"),
    "hang_up": (5, "client_disconnected"),
}
PARTITIONS, MOST_REQUESTS, STALL_SECONDS = 50, 4, 10
# Longer than a connection is kept for reuse, by the client here and by the server towards its upstream.
QUIET_SECONDS = 35
MOST_MB, MOST_MB_A_MINUTE = 300, 0.5
# The server trims its heap every 20 seconds. Samples in step with that would see only one side of the saw.
SAMPLE_SECONDS = 3
# A shorter run ends while the caches are still filling.
JUDGED_FROM_MINUTES = 20
# Without its cache, which would keep every text of the run.
write = prose.__wrapped__


class Failing(Provider):
    """Does with each request what its sender has planned."""

    def __init__(self):
        super().__init__()
        self.requests, self.plans = deque(maxlen=0), {}
        self.respond = self._planned

    def _planned(self, seen):
        reply, arrival = self.plans.pop(seen.headers["X-Plan"])
        arrival.set_result(seen)
        return reply

    async def _handle(self, request):
        if request.headers["X-Plan"] in self.plans:
            return await super()._handle(request)
        await request.content.read()
        request.transport.get_extra_info("socket").setsockopt(
            socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
        )
        request.transport.abort()
        raise asyncio.CancelledError


class Traffic:
    def __init__(self, proxy):
        self._proxy, self._waiting = proxy, deque()
        self.fates, self.faults, self.receipts = Counter(), Counter(), {}
        self.outcomes = {f"user-{number}": Counter() for number in range(PARTITIONS)}

    def _next_turn(self, pick):
        if self._waiting:
            return self._waiting.popleft()
        talk = Conversation(pick.choice(PROTOCOLS), agent=pick.random() < 0.5, stream=pick.random() < 0.7)
        return talk.user(write(pick.random(), 1)), pick.choice(list(self.outcomes)), pick.randint(1, MOST_REQUESTS)

    async def send_one(self, seed):
        pick = random.Random(seed)
        fate = pick.choices(list(FATES), [share for share, _ in FATES.values()])[0]
        talk, partition, left = self._next_turn(pick)
        is_agent = "tools" in talk.fields
        reply = Reply(write(pick.random(), 1), calls=(Call("read_file", {"path": seed}),) * is_agent, cut=fate == "cut")
        reply.status = {"429": 429, "5xx": pick.choice((500, 502, 503, 529))}.get(fate, 200)
        reply.stall = asyncio.Event() if fate in ("stall", "hang_up") else None
        arrival = asyncio.get_running_loop().create_future()
        if fate != "reset":
            self._proxy.provider.plans[seed] = reply, arrival
        self.fates[fate] += 1
        self.outcomes[partition][FATES[fate][1]] += 1
        asking = asyncio.create_task(self._ask(talk, partition, seed, fate))
        if reply.stall:
            await asyncio.wait((arrival, asking), return_when=asyncio.FIRST_COMPLETED)
            await asyncio.sleep(STALL_SECONDS if fate == "stall" else pick.random() / 10)
            self.faults["ended before the client left"] += not asking.cancel()
            return
        seen = arrival.result() if (got := await asking) and arrival.done() else None
        if fate == "reset":
            self.faults["a reset was no 502"] += not got or got[0] != 502
        elif fate == "cut":
            self.faults["a cut answer looked whole"] += bool(got)
        elif not seen or got != (reply.status, seen.sent):
            self.faults["an answer was lost or changed"] += 1
        elif fate == "answered" and left > 1:
            talk.take(seen.answer)
            talk = talk.results(write(pick.random(), 200)) if is_agent else talk.user(write(pick.random(), 1))
            self._waiting.append((talk, partition, left - 1))

    async def _ask(self, talk, partition, plan, fate):
        """The status and the body, or None if the answer broke off."""
        headers = headers_for(talk.protocol, partition=partition) | {"X-Plan": plan}
        with suppress(aiohttp.ClientError):
            url = self._proxy.url + PATHS[talk.protocol]
            async with self._proxy.session.post(url, json=talk.body(), headers=headers) as response:
                self.receipts[response.headers.get("x-memvouch-receipt")] = FATES[fate][1]
                return response.status, await response.read()
        return None

    async def check_receipts(self):
        """A client that left early was given no id, so each partition's outcomes are counted too."""
        found = {}
        for partition, expected in self.outcomes.items():
            found |= (ledger := await self._proxy.ledger(partition))
            self.faults["a partition's receipts differ from its requests"] += Counter(ledger.values()) != expected
        self.faults["a receipt is missing or wrong"] += sum(found.get(id_) != due for id_, due in self.receipts.items())
        return Counter(found.values())


def last_rise(resident):
    """In MB a minute, over the last third of the MB by minute. A median of slopes, so that no spike decides it."""
    last = [(minute, size) for minute, size in resident.items() if minute >= max(resident) * 2 / 3]
    slopes = [(later - earlier) / (end - start) for (start, earlier), (end, later) in combinations(last, 2)]
    return statistics.median(slopes or [0])


def memory_faults(resident, allocated=None):
    is_judged = max(resident) >= JUDGED_FROM_MINUTES
    return {
        f"memory reached {MOST_MB} MB": int(max(resident.values()) >= MOST_MB),
        "memory did not level off": int(is_judged and last_rise(allocated or resident) > MOST_MB_A_MINUTE),
    }


async def main(arguments):
    async with watched(Failing()) as proxy:
        traffic, stop, sent, minute, samples = Traffic(proxy), asyncio.Event(), 0, 0, {}
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, stop.set)
        idle, began = await proxy.vitals(), time.monotonic()
        async with asyncio.TaskGroup() as group:
            while (seconds := time.monotonic() - began) < arguments.minutes * 60 and not stop.is_set():
                if seconds >= len(samples) * SAMPLE_SECONDS:
                    samples[seconds / 60] = await proxy.vitals()
                if seconds >= minute * 60:
                    print(json.dumps({"minute": minute, "requests": sent} | await proxy.vitals()), flush=True)
                    minute += 1
                group.create_task(traffic.send_one(f"{arguments.seed}-{sent}"))
                sent += 1
                await asyncio.sleep(began + sent / arguments.rate - time.monotonic())
            samples[seconds / 60] = last = await proxy.vitals()
            print(json.dumps({"minute": round(seconds / 60, 1), "requests": sent} | last), flush=True)
        await asyncio.sleep(QUIET_SECONDS)
        quiet, faults = await proxy.vitals(), traffic.faults
        for name in ("sockets", "tasks"):
            faults[f"{name} left over"] += max(0, quiet[name] - idle[name])
        outcomes = await traffic.check_receipts()
        faults.update(proxy.complaints())
        resident, allocated = (
            {at: each[f"{name}_mb"] for at, each in samples.items()} for name in ("resident", "allocated")
        )
        faults.update(memory_faults(resident, allocated))
        summary = {"requests": sent, "fates": traffic.fates, "receipts": outcomes.total(), "outcomes": outcomes}
        summary |= {"most_mb": max(resident.values()), "last_rise_mb_a_minute": round(last_rise(resident), 2)}
        summary["of_which_allocated"] = round(last_rise(allocated), 2)
        print(json.dumps(summary | {"before": idle, "after": quiet, "faults": +faults}))
        return bool(+faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=float, default=3, help="requests a second")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if not (given.minutes > 0 and given.rate > 0):
        parser.error("--minutes and --rate must be above 0")
    sys.exit(asyncio.run(main(given)))
