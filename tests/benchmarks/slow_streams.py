"""Many slow streams at once, beside one client that does not read a large answer until they have all ended.

    python -m tests.benchmarks.slow_streams [--streams 1000] [--seconds 30] [--megabytes 64]

The server starts with the usual soft limit of 1,024 open files. It prints lines of JSON, and fails if an answer or its
receipt is wrong, or if the server took in the large answer while nobody was reading it.
"""

import argparse
import asyncio
import json
import resource
import sys
import time
from collections import Counter
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp import web

from tests.benchmarks.watched import watched
from tests.support import replies
from tests.support.conversations import Conversation, prose
from tests.support.prompts import CHAT, PATHS, PROTOCOLS
from tests.support.proxy import headers_for

PARTITIONS, UNREAD = 50, -1
EMPTY = b'data: {"choices":[{"index":0,"delta":{}}]}\n\n'
PADDED = b'data: {"choices":[{"index":0,"delta":{}}],"obfuscation":"%s"}\n\n' % (b"x" * 16_000)


class Trickling:
    """Sends each stream's first event at once. After `begin`, it spreads the others over `seconds`."""

    def __init__(self, seconds, megabytes, more_events=0):
        self.seconds, self.flood = seconds, [PADDED] * round(megabytes * 1e6 / len(PADDED))
        self.more = [EMPTY] * more_events
        self.url, self.begin, self.sent = "", asyncio.Event(), {}

    @asynccontextmanager
    async def running(self):
        runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        try:
            # With the usual backlog of 128, it would be the provider that drops a burst.
            await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096).start()
            self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield self
        finally:
            await runner.cleanup()

    async def _handle(self, request):
        protocol, body = next(each for each in PROTOCOLS if PATHS[each] == request.path), await request.json()
        number = int(request.headers["X-Stream"])
        answer = replies.answer(protocol, body, replies.Reply(prose(f"reply {number}", 1)))
        (first, *content), ending = replies.events(protocol, body, answer)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        sent = self.sent[number] = []

        async def send(*events):
            for event in events:
                sent.append(event)
                await response.write(event)

        await send(first)
        if number == UNREAD:
            await send(*self.flood, *content)
        else:
            await self.begin.wait()
            for event in (content := [*self.more, *content]):
                await asyncio.sleep(self.seconds / len(content))
                await send(event)
        await send(*ending)
        return response


async def main(arguments):
    provider, begun = Trickling(arguments.seconds, arguments.megabytes), set()
    async with watched(provider) as proxy:

        def ask(number, protocol):
            talk = Conversation(protocol, stream=True).user(prose(number, 1))
            headers = headers_for(protocol, partition=f"user-{number % PARTITIONS}") | {"X-Stream": str(number)}
            return proxy.session.post(proxy.url + PATHS[protocol], json=talk.body(), headers=headers)

        async def is_whole(response, number):
            return response.status == 200 and await response.read() == b"".join(provider.sent[number])

        async def stream(number):
            try:
                with suppress(aiohttp.ClientError):
                    async with ask(number, PROTOCOLS[number % len(PROTOCOLS)]) as response:
                        begun.add(number)
                        return await is_whole(response, number)
                return False
            finally:
                begun.add(number)

        async def show(moment, **more):
            print(json.dumps({"moment": moment} | more | await proxy.vitals()), flush=True)

        await show("idle")
        async with ask(UNREAD, CHAT) as unread:
            await asyncio.sleep(3)
            await show("one answer unread")
            began, streams = time.monotonic(), asyncio.gather(*map(stream, range(arguments.streams)))
            while len(begun) < arguments.streams:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            await show("all open", streams=len(provider.sent) - 1, after_seconds=round(time.monotonic() - began, 1))
            began = time.monotonic()
            provider.begin.set()
            whole = sum(await streams)
            taken = sum(map(len, provider.sent[UNREAD])) / 1e6
            await show("all ended", after_seconds=round(time.monotonic() - began, 1))
            caught_up = await is_whole(unread, UNREAD)
        outcomes = Counter()
        for number in range(PARTITIONS):
            outcomes.update((await proxy.ledger(f"user-{number}")).values())
        summary = {"whole": whole, "dropped": arguments.streams - whole, "receipts": outcomes}
        summary |= {"events": sum(len(sent) for number, sent in provider.sent.items() if number != UNREAD)}
        summary |= {"unread_mb_sent": round(taken, 1), "unread_whole_at_last": caught_up}
        print(json.dumps(summary | {"log": Counter(each.partition('"level"')[2] for each in proxy.complaints())}))
        is_sound = whole == arguments.streams and outcomes == {"complete": whole + 1}
        return not (is_sound and caught_up and taken < arguments.megabytes / 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--streams", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=30, help="how long each stream takes once all are open")
    parser.add_argument("--megabytes", type=float, default=64, help="the unread answer; far more than sockets buffer")
    given = parser.parse_args()
    # This process is both ends of every stream.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    sys.exit(asyncio.run(main(given)))
