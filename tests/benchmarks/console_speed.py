"""How long each page of the console waits for its data, in a store with many receipts and sources.

    python -m tests.benchmarks.console_speed [--size 100000] [--data DIR]

Receipts are copies of real ones, signed anew with other times, partitions, models and keys. Sources are made up, and
all lie in one partition. Recall goes by words, and the graph is laid out by them.
"""

import argparse
import asyncio
import gc
import random
import statistics
import tempfile
import time
from pathlib import Path

import aiohttp

from memvouch.cli.receipts import opened
from memvouch.evidence.sources import Authority, Kind, Lane, Source, iso_time
from memvouch.memory import analysis
from memvouch.memory.embedding import Embeddings
from memvouch.memory.insights.counting import Counting
from memvouch.memory.tokens import Tokenizer
from memvouch.receipts.receipt import new_id
from memvouch.store import Batch, StoredReceipt
from tests.console import sample
from tests.console.sample import DAY, OWN
from tests.support.conversations import Conversation, prose
from tests.support.prompts import CHAT
from tests.support.provider import Provider
from tests.support.proxy import InProcess

PARTITIONS, MODELS, KEYS, DAYS, ROUNDS = 200, 5, 10, 30, 5


def sources(count):
    """A tenth are the user's notes, and the rest replies and tool output."""
    for number in range(count):
        kind, authority, sentences = (
            (Kind.NOTE, Authority.USER, 1),
            *[(Kind.MESSAGE, Authority.ASSISTANT, 3)] * 2,
            *[(Kind.OUTPUT, Authority.OBSERVED, 12)] * 7,
        )[number % 10]
        lane, said = Lane.EXPLICIT if kind is Kind.NOTE else Lane.CAPTURED, time.time() - count + number
        yield Source(f"src_{number:016x}", prose(number, sentences), authority, lane, kind, said, shared=sentences < 12)


async def fill(proxy, size):
    await sample.memories(proxy)
    for question in ("When is the launch?", "What is a zebra?"):
        await proxy.say(Conversation(CHAT, model="gpt-5"), question, partition=OWN)
    await sample.agent(proxy, CHAT, 100, partition=OWN)
    real, memory = [each | {"outline": None} for each in await proxy.receipts(partition=OWN)], proxy.memory
    await proxy.stop()
    async with opened(proxy.settings) as store:
        scope, made = await store.find_scope("local", OWN), list(sources(size))
        for some in (made[at : at + 1000] for at in range(0, size, 1000)):
            await store.commit(scope, memory.batch_of(some), 60)
            await store.index.add([analysis.analyse(scope, each) for each in some if each.shared], 60)
        # To compare made-up facts with each other would take longer than all the rest, and find nothing.
        await store.sql.write(lambda db: db.execute("UPDATE facts SET compared = TRUE"), 60)
        await add_receipts(store, memory.signer, real, size)
        started, counting = time.process_time(), Counting(store.sql)
        while await counting.count_some():
            pass
        print(f"Counting {size:,} receipts took {time.process_time() - started:.1f} s of CPU.", flush=True)
    await proxy.start()


async def add_receipts(store, signer, real, size):
    pick, scopes = random.Random(0), [await store.create_scope("local", f"team/{n}", 60) for n in range(PARTITIONS)]
    for number in range(size):
        moment, at = time.time() - DAYS * DAY * (1 - number / size), pick.randrange(PARTITIONS)
        own = {"id": new_id(moment), "time": iso_time(moment), "added_us": round(pick.lognormvariate(8, 0.7))}
        own |= {"model": f"model-{pick.randrange(MODELS)}", "caller": f"key_{at % KEYS}"}
        receipt = StoredReceipt(own["id"], signer.sign("request", pick.choice(real) | own))
        await store.commit(scopes[at], Batch(receipt=receipt), 60)


async def measure(proxy):
    own = {"partition": OWN}
    await proxy.memory.ledger.catch_up()
    receipt = (await proxy.receipts(**own))[-1]
    note = (await proxy.recall("When is the launch?", **own))[0]["sources"][0]
    gc.freeze()  # As `memvouch serve` does once it has started.
    layout = {"name": ""}
    pages = {
        "Overview, 30 days": (["/stats?period=30d"], {}),
        "Overview, 7 days": (["/stats?period=7d"], {}),
        "Overview, one model": (["/stats?period=30d&model=model-1"], {}),
        "Requests": (["/requests"], {}),
        "Requests, a filter that none matches": (["/requests?only=failed"], {}),
        "One request, 100 steps long": ([f"/requests/{receipt['id']}", "/keys"], {}),
        "Its conversation": ([f"/requests/conversations/{receipt['outline']['conversation']}"], {}),
        "Sources": (["/status", "/memories"], own),
        "Sources, a filter that none matches": (["/status", "/memories?kind=notice"], own),
        "Search": (["/status", ("/recall/explain", {"query": "Which valve feeds the copper boiler?"})], own),
        "Profile": (["/status", "/profile"], own),
        "A source and its history": ([f"/sources/{note}", f"/sources/{note}/history"], own),
        "Documents": (["/status", "/documents"], own),
        "Review": (["/reviews?limit=20", "/proposals?limit=20"], own),
        "Settings": (["/settings"], own),
        "Graph, as it opens": (["/graph"], own),
        "Graph of 10,000": (["/graph?newest=10000"], own),
        "Graph of 10,000, a viewport": (["/graph?newest=10000&box=-150,-100,150,100&layout={name}"], own),
    }
    print(f"{'ms':40}{'first':>10}{'median':>10}{'first CPU':>12}{'median CPU':>12}")
    for name, (calls, modes) in pages.items():
        wall, cpu = [], []
        for _ in range(1 + ROUNDS):
            started = time.perf_counter(), time.process_time()
            for call in calls:
                route, body = call if isinstance(call, tuple) else (call, None)
                answer = await proxy.api(route.format(**layout), body, **modes)
                assert answer.status == 200, answer.raw
            wall.append(1000 * (time.perf_counter() - started[0]))
            cpu.append(1000 * (time.process_time() - started[1]))
        layout["name"] = answer.json.get("layout", "")
        typical = statistics.median(wall[1:]), statistics.median(cpu[1:])
        print(f"{name:40}{wall[0]:10.0f}{typical[0]:10.0f}{cpu[0]:12.0f}{typical[1]:12.0f}", flush=True)


async def main(size, data, *, is_new):
    async with Provider().running() as provider, aiohttp.ClientSession() as session:
        proxy = await InProcess(session, provider, data, Tokenizer(), {}, Embeddings()).start()
        try:
            if is_new:
                await fill(proxy, size)
            await measure(proxy)
        finally:
            await proxy.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=100_000, help="how many receipts, and how many sources")
    parser.add_argument("--data", type=Path, help="keep the store here, and use it again if it is there")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = asked.data or Path(scratch) / "data"
        asyncio.run(main(asked.size, folder, is_new=not folder.exists()))
