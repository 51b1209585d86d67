"""Erases a tenth of a large partition while another is served, and then searches the files for what was erased.
Last, it purges that partition while the other's streams run and new ones begin.

    python -m tests.benchmarks.erasure [--sources 100000] [--erase 10000] [--loaded DIR]

The text is generated from a seed. The exit status is 1 if any of it is left, or if the other partition suffered.
"""

import argparse
import asyncio
import itertools
import os
import random
import re
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memvouch.evidence import words
from memvouch.evidence.sources import Authority, Kind, Lane, Source
from memvouch.memory.journal import TENANT
from memvouch.store import Batch
from memvouch.store.index import Analysis, Claim, Passage
from memvouch.store.sqlite import SqliteStore
from tests.benchmarks import purging
from tests.benchmarks.serving import server
from tests.support.conversations import Conversation
from tests.support.marks import mark, marks_on_disk
from tests.support.prompts import CHAT

LARGE, OTHER, _QUESTION = "large", "other", "Where does the ferry dock?"
# Sentences in a source, and how often: mostly short messages, some long replies and a few pasted pages.
_LENGTHS = {1: 500, 2: 250, 4: 170, 12: 70, 60: 9, 250: 1}
_VOCABULARY, _DIMENSIONS, _BATCH, _CONVERSATION = 30_000, 384, 1000, 20
# Every vector opens alike and goes on with its source's number, so that it too can be found in the files.
_OPENING = np.array([127, -127, 126, -126, 125, -125, 124, -124], np.int8)
_STORED_VECTOR = re.compile(re.escape(_OPENING.tobytes()) + rb"([\x01-\x64]{3})")


class Result(NamedTuple):
    megabytes: float
    seconds: float
    seconds_for_one: float
    counters: dict
    # Erased sources whose text or vector is still in some file, and other sources whose text is in none.
    texts_left: int
    vectors_left: int
    texts_lost: int
    # The other partition's requests during the erasure, and how many of them did not get its note.
    waits: list
    unserved: int
    purge: purging.Result | None = None


def source_id(number):
    return f"src_{number:016x}"


def generated(count):
    """Word frequencies follow Zipf's law, and every sentence holds its source's mark."""
    pick = random.Random(0)
    syllables = [a + b for a in "bdfgklmnprtv" for b in "aiou"]
    vocabulary = ["".join(pick.choices(syllables, k=pick.randint(2, 4))) for _ in range(_VOCABULARY)]
    often = list(itertools.accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
    for number, length in enumerate(pick.choices(list(_LENGTHS), list(_LENGTHS.values()), k=count)):
        sentences = (" ".join(pick.choices(vocabulary, cum_weights=often, k=10)) for _ in range(length))
        text = " ".join(f"The {mark(number)} is {each}." for each in sentences)
        who = Authority.ASSISTANT if number % 2 else Authority.USER
        parent = source_id(number - 1) if number % _CONVERSATION else ""
        link = pick.randbytes(16)
        yield Source(
            source_id(number), text, who, Lane.CAPTURED, Kind.MESSAGE, 1.7e9 + number, parent=parent, link=link
        )


def analysed(scope, source):
    """The indexer's passages, without its slow reading for dates. Each of the user's first passages is a fact."""
    passages = [
        Passage(span, source.text[slice(*span)].replace(".", "").split(), [], words.is_embedded(source, span))
        for span in words.passages(source)
    ]
    claim = Claim(passages[0].span, frozenset(passages[0].terms[1:5]), "")
    return Analysis(scope, source, passages, [claim] if source.authority is Authority.USER else [])


async def load(data, count):
    store, sources = SqliteStore(path := data / "memvouch.db"), generated(count)
    scope, noise = await store.create_scope(TENANT, LARGE, 1), np.random.default_rng(0)
    query = """SELECT passage, id FROM vectors JOIN passages ON passages.number = passage
               JOIN sources ON sources.number = source WHERE model = 0"""
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        while batch := list(itertools.islice(sources, _BATCH)):
            await store.commit(scope, Batch(batch, [each.id for each in batch]), 1)
            await store.index.add([analysed(scope, each) for each in batch], 1)
            waiting = database.execute(query).fetchall()
            vectors = noise.integers(-100, 100, (len(waiting), _DIMENSIONS)).astype(np.float32)
            for vector, (_, id_) in zip(vectors, waiting, strict=True):
                vector[:11] = *_OPENING, *(1 + int(id_[4:], 16) // 100**place % 100 for place in range(3))
            await store.index.add_vectors("noise", [(a, b) for (a, _), b in zip(waiting, vectors, strict=True)], 1)
        database.execute("UPDATE facts SET compared = TRUE")
    await store.close()


def vectors_on_disk(data):
    found = (each for path in data.iterdir() for each in _STORED_VECTOR.findall(path.read_bytes()))
    return {sum((digit - 1) * 100**place for place, digit in enumerate(each)) for each in found}


async def quote(proxy, numbers):
    """Has views quote these sources. A mark that is asked for would be captured, so capture is off."""
    for number in numbers:
        await proxy.say(Conversation(CHAT), f"What is the {mark(number)}?", partition=LARGE, capture="off")


async def serve_other(proxy, answers):
    """Each request recalls a note, and so must commit an edit before it may leave."""
    while True:
        started = time.perf_counter()
        answer = await proxy.say(Conversation(CHAT), _QUESTION, partition=OTHER)
        answers.append((time.perf_counter() - started, answer.state))
        await asyncio.sleep(0.02)


async def timed_erasure(proxy, numbers):
    started = time.perf_counter()
    answer = await proxy.api("/forget", {"ids": [source_id(each) for each in numbers]}, partition=LARGE)
    assert answer.status == 200, answer.raw
    return time.perf_counter() - started, answer.json["receipt"]["counters"]


async def measure(data, count, erase):
    one, *doomed = random.Random(1).sample(range(count), erase + 1)
    async with server(data) as proxy:
        await proxy.start()
        await proxy.remember("Every ferry docks at the north pier.", partition=OTHER)
        await quote(proxy, doomed[: max(10, erase // 50)])
        megabytes, answers = (data / "memvouch.db").stat().st_size / 1e6, []
        assert vectors_on_disk(data) >= set(doomed)
        serving = asyncio.create_task(serve_other(proxy, answers))
        seconds, counters = await timed_erasure(proxy, doomed)
        assert not serving.done(), serving.exception()
        serving.cancel()
        found, vectors = marks_on_disk(data), vectors_on_disk(data)
        seconds_for_one, _ = await timed_erasure(proxy, [one])
    erased = {mark(each) for each in doomed}
    left = len(found & erased), len(vectors.intersection(doomed)), len(set(map(mark, range(count))) - erased - found)
    unserved = sum(state != "injected" for _, state in answers)
    return Result(megabytes, seconds, seconds_for_one, counters, *left, [wait for wait, _ in answers], unserved)


async def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sources", type=int, default=100_000)
    parser.add_argument("--erase", type=int, default=10_000)
    parser.add_argument("--loaded", type=Path, metavar="DIR", help="keeps the loaded store here, for the next run")
    asked = parser.parse_args(arguments)
    if not 0 < asked.erase < asked.sources <= 1_000_000:
        parser.error("--erase must be less than --sources, and that at most a million")
    with tempfile.TemporaryDirectory() as scratch:
        loaded = (asked.loaded or Path(scratch)) / f"{asked.sources}-sources"
        if not loaded.exists():
            await load(partial := loaded.with_suffix(".partial"), asked.sources)
            partial.rename(loaded)
        result = await measure(data := shutil.copytree(loaded, Path(scratch) / "data"), asked.sources, asked.erase)
        result = result._replace(purge=await purging.measure(data, LARGE, OTHER, _QUESTION))
    print(f"{asked.erase:,} of {asked.sources:,} sources ({result.megabytes:.0f} MB) erased in {result.seconds:.1f} s")
    print("  " + ", ".join(f"{count:,} {name}" for name, count in result.counters.items()))
    print(f"  still in the files: the text of {result.texts_left:,}, a vector of {result.vectors_left:,}")
    print(f"  other sources missing from the files: {result.texts_lost:,}")
    waits = f"median {statistics.median(result.waits) * 1000:.0f} ms, slowest {max(result.waits) * 1000:.0f} ms"
    print(f"  another partition meanwhile: {len(result.waits)} requests, {result.unserved} without memory, {waits}")
    print(f"one more source erased in {result.seconds_for_one:.1f} s")
    print(result.purge)
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    return result


if __name__ == "__main__":
    outcome = asyncio.run(main())
    faults = outcome.texts_left, outcome.vectors_left, outcome.texts_lost, outcome.unserved, outcome.purge.during.failed
    sys.exit(any(faults))
