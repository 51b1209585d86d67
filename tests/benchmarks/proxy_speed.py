"""What the proxy adds to a request, beside a relay that only forwards bytes, before a provider that answers at once.

    python -m tests.benchmarks.proxy_speed [--only step stream chat first load stall_steps] [--requests 100]

All traffic is generated, and docs/benchmarks.md says what each measure is. The provider, the relay and
`memvouch serve` are three processes on loopback. It prints one line of JSON for each measure.
"""

import argparse
import asyncio
import base64
import io
import itertools
import json
import random
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from statistics import median, quantiles

import aiohttp
from aiohttp import web

from memvouch.cli import serve

PATH = "/v1/chat/completions"
WARM_UP, MEMORIES, CLIENTS, LOAD_SECONDS, BEHIND_SECONDS = 3, 400, 200, 5, 10
USAGE = {"prompt_tokens": 1, "completion_tokens": 1}
PEOPLE = ("Ana", "Bruno", "Chen", "Dara", "Emil", "Farah", "Goran", "Hana")
DEEDS = ("repaired", "painted", "sold", "borrowed", "photographed", "measured", "ordered", "delivered")
THINGS = ("canoe", "piano", "greenhouse", "telescope", "bicycle", "kiln", "loom", "beehive", "tent", "clock")
PLACES = ("harbour", "market", "library", "orchard", "station", "workshop", "museum", "school")


def encoded(value):
    return json.dumps(value, separators=(",", ":")).encode()


def event(delta, finish=None, **more):
    return b"data: %s\n\n" % encoded({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **more})


EVENTS = [*[event({"content": "word "})] * 50, event({}, "stop", usage=USAGE), b"data: [DONE]\n\n"]
ANSWER = encoded({"choices": [{"message": {"content": "Done."}, "finish_reason": "stop"}], "usage": USAGE})


async def stand_in(port, upstream):
    """The relay, or without an upstream the provider."""

    async def answer(request):
        if not (await request.content.read()).endswith(b'"stream":true}'):
            return web.Response(body=ANSWER, content_type="application/json")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for each in EVENTS:
            await response.write(each)
        return response

    async def forward(request):
        async with session.post(upstream + request.path, data=await request.content.read()) as reply:
            response = web.StreamResponse(headers={"Content-Type": reply.headers["Content-Type"]})
            await response.prepare(request)
            async for chunk in reply.content.iter_any():
                await response.write(chunk)
            return response

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        runner = web.ServerRunner(web.Server(forward if upstream else answer, access_log=None))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", port, backlog=2048).start()
        await asyncio.Event().wait()


class Server:
    def __init__(self, session, url):
        self.session, self.url = session, url

    async def send(self, body, partition):
        """Milliseconds to the answer's first byte, and the answer."""
        headers, started = {"X-Memvouch-Partition": partition}, time.perf_counter()
        data = body if len(body) < 1_000_000 else io.BytesIO(body)
        async with self.session.post(self.url + PATH, data=data, headers=headers, raise_for_status=True) as response:
            first = await response.content.readany()
            return (time.perf_counter() - started) * 1000, first + await response.content.read()

    async def read(self, path, partition="default"):
        async with self.session.get(self.url + path, headers={"X-Memvouch-Partition": partition}) as response:
            return await response.json()

    async def is_ready(self):
        try:
            return (await self.read("/readyz")).get("status") != "loading"
        except aiohttp.ClientConnectionError:
            return False

    async def settle(self, partition):
        while (await self.read("/memvouch/v1/status", partition))["pending"]:  # noqa: ASYNC110
            await asyncio.sleep(0.05)


@asynccontextmanager
async def started(session, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryFile() as log:
        command = "-m", *arguments, "--port", str(port)
        process = await asyncio.create_subprocess_exec(sys.executable, *command, stdout=subprocess.DEVNULL, stderr=log)
        try:
            server = Server(session, f"http://127.0.0.1:{port}")
            while not await server.is_ready():
                if process.returncode is not None:
                    log.seek(0)
                    sys.exit(f"{arguments[0]} did not start:\n{log.read().decode()}")
                await asyncio.sleep(0.1)
            yield server
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def request(messages, **more):
    return encoded({"model": "gpt-5", "messages": messages, **more})


def step(chance, lines):
    """An agent reads a file."""

    def name():
        return f"{chance.choice(DEEDS)}_{chance.choice(THINGS)}_{chance.randrange(100)}"

    arguments = json.dumps({"command": f"cat src/{name()}.py"})
    call = {"id": f"call_{chance.getrandbits(48):x}", "function": {"name": "bash", "arguments": arguments}}
    output = "".join(f"    {name()} = {chance.choice(PLACES)}.{name()}(key={n})\n" for n in range(lines))
    return [
        {"role": "assistant", "tool_calls": [{**call, "type": "function"}]},
        {"role": "tool", "tool_call_id": call["id"], "content": output},
    ]


def run_of(chance, size):
    history = [{"role": "user", "content": f"Tidy the modules of package {chance.getrandbits(32):x}."}]
    while size > 0:
        history += step(chance, 80)
        size -= len(encoded(history[-2:]))
    return history


def growing(chance, history, **more):
    while True:
        history = history + step(chance, 5)
        yield request(history, **more)


def short_runs(chance):
    while True:
        yield from itertools.islice(growing(chance, run_of(chance, 0), stream=True), 10)


async def remember(proxy, chance):
    for _ in range(MEMORIES // 20):
        messages = []
        for who, did, what, where in (map(chance.choice, (PEOPLE, DEEDS, THINGS, PLACES)) for _ in range(20)):
            said = f"{who} {did} a {what} at the {where}, and it took {chance.randrange(2, 60)} days."
            messages += [{"role": "user", "content": said}, {"role": "assistant", "content": "Noted."}]
        await proxy.send(request(messages[:-1]), "chat")
    await proxy.settle("chat")


def questions(chance):
    while True:
        asked = f"Where was the {chance.choice(THINGS)} that {chance.choice(PEOPLE)} {chance.choice(DEEDS)}?"
        yield request([{"role": "user", "content": asked}])


async def latency(relay, proxy, bodies, count, partitions):
    """The two take turns at going first, and the proxy has indexed all before the next is timed."""
    times = {relay: [], proxy: []}
    for number, body, partition in zip(range(WARM_UP + count), bodies, partitions, strict=False):
        for server in (relay, proxy) if number % 2 else (proxy, relay):
            times[server].append((await server.send(body, partition))[0])
            await proxy.settle(partition)
    bare, own = (taken[WARM_UP:] for taken in times.values())
    p99 = quantiles(own, n=100, method="inclusive")[-1]
    return {"relay_ms": median(bare), "proxy_ms": median(own), "p99_ms": p99, "x_relay": median(own) / median(bare)}


async def throughput(server, chance):
    began, answers = time.monotonic(), []

    async def client(name):
        for body in itertools.takewhile(lambda _: time.monotonic() - began < LOAD_SECONDS, short_runs(chance)):
            try:
                answers.append((await server.send(body, name))[1].endswith(EVENTS[-1]))
            except aiohttp.ClientError:
                answers.append(False)

    await asyncio.gather(*(client(f"load {number}") for number in range(CLIENTS)))
    return sum(answers) / (time.monotonic() - began), answers.count(False)


async def load(relay, proxy, chance):
    (before, _), (rate, failed) = await throughput(relay, chance), await throughput(proxy, chance)
    for number in range(CLIENTS):
        await proxy.settle(f"load {number}")
    after, _ = await throughput(relay, chance)
    return {"per_second": rate, "of_relay": 2 * rate / (before + after), "failed": failed}


def large(shape, chance, size):
    """A history of `size` bytes: of many steps, or with nearly all of that in one image, output or message."""
    if shape == "steps":
        return run_of(chance, size)
    history = run_of(chance, 1)
    if shape == "output":
        history[-1]["content"] *= int(size / len(history[-1]["content"]))
        return history
    if shape == "message":
        return [{"role": "user", "content": (text := history[-1]["content"]) * int(size / len(text))}, *history]
    url = f"data:image/png;base64,{base64.b64encode(chance.randbytes(int(size * 3 / 4))).decode()}"
    return [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}, *history]


async def stall(proxy, chance, shape, megabytes):
    """How long the smallest request waits while a very large one is taken in, then its next step, and then behind."""
    bodies, figures = growing(chance, large(shape, chance, megabytes * 1e6)), {}
    for name in ("first", "next", "behind"):
        sending = asyncio.sleep(BEHIND_SECONDS, [0]) if name == "behind" else proxy.send(next(bodies), shape)
        sending, waits = asyncio.create_task(sending), []
        while not sending.done():
            asked = time.perf_counter()
            await proxy.read("/healthz")
            waits.append((time.perf_counter() - asked) * 1000)
            await asyncio.sleep(0.005)
        figures |= {f"{name}_ms": taken} if (taken := (await sending)[0]) else {}
        figures |= {f"{name}_median_wait_ms": median(waits), f"{name}_longest_wait_ms": max(waits)}
    return figures


async def measure(name, relay, proxy, arguments):
    count, chance = arguments.requests, random.Random(f"{arguments.seed} {name}")
    if name == "load":
        return await load(relay, proxy, chance)
    if name.startswith("stall_"):
        return await stall(proxy, chance, name.removeprefix("stall_"), arguments.megabytes)
    history = growing(chance, run_of(chance, arguments.history_megabytes * 1e6))
    if name == "first":
        return await latency(relay, proxy, history, max(2, count // 10), (f"first {n}" for n in itertools.count()))
    if name == "chat":
        await remember(proxy, chance)
    bodies = {"step": history, "stream": short_runs(chance), "chat": questions(chance)}
    return await latency(relay, proxy, bodies[name], count, itertools.repeat(name))


async def main(arguments):
    async with AsyncExitStack() as stack:
        data = stack.enter_context(tempfile.TemporaryDirectory())
        session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout())
        await stack.enter_async_context(session)
        own = __spec__.name
        url = (await stack.enter_async_context(started(session, own))).url
        relay = await stack.enter_async_context(started(session, own, "--upstream", url))
        flags = "--offline", "--data", data, "--openai", f"{url}/v1", "--anthropic", url
        proxy = await stack.enter_async_context(started(session, "memvouch", "serve", *flags))
        print(json.dumps(models := await proxy.read("/readyz")), flush=True)
        if models["counted_with"] == "estimate" or models["embeddings"] != "ready":
            sys.exit("the tokenizer and the model must be cached: let `memvouch serve` download them first")
        for name in arguments.only:
            figures = await measure(name, relay, proxy, arguments)
            print(json.dumps({"measure": name} | {key: round(value, 2) for key, value in figures.items()}), flush=True)


if __name__ == "__main__":
    measures = "step", "stream", "chat", "first", "load"
    measures += "stall_steps", "stall_image", "stall_output", "stall_message"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    parser.add_argument("--requests", type=int, default=100, help="how many are timed for each measure, at least 2")
    parser.add_argument("--megabytes", type=float, default=30, help="the size of the request in each `stall`")
    parser.add_argument("--history-megabytes", type=float, default=0.4, help="its size in `step` and `first`")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--port", type=int, help=argparse.SUPPRESS)
    parser.add_argument("--upstream", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.requests < 2:
        parser.error("--requests must be at least 2")
    serve.run(stand_in(given.port, given.upstream) if given.port else main(given))
