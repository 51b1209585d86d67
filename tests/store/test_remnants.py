"""SQLite leaves copies of the rows that it moves. None may outlast an erasure, and few erasures may need a vacuum."""

import asyncio
import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from msgspec.structs import replace

from memvouch.context.view import Edit, Proof
from memvouch.evidence.sources import Authority, Kind, Lane, Source, Status
from memvouch.memory import analysis
from memvouch.store import Batch
from memvouch.store.database import Database
from memvouch.store.erasures import Erasure
from memvouch.store.sqlite import erasures, words
from tests.support.marks import mark, marks_in, marks_on_disk


def source(number, repeats=1, **fields):
    text = f"{mark(number)} " * repeats
    return Source(f"src_{number:x}", text, Authority.ASSISTANT, Lane.CAPTURED, Kind.MESSAGE, 0, **fields)


async def index(store, scope, sources):
    await store.commit(scope, Batch(sources, [each.id for each in sources]), 5)
    await store.index.add([analysis.analyse(scope, each) for each in sources], 5)


async def erase(store, scope, numbers):
    asked = Erasure(id=f"erasure-{min(numbers)}", time=0, sources=[source(each).id for each in numbers])
    return await store.erasures.carry_out(scope, await store.erasures.begin(scope, asked, 5), 5)


async def erase_bit_by_bit(store, scope, count, left):
    """Each erasure may move the rows that the next one is about."""
    numbers = random.Random(0).sample(range(count), count)
    for at in range(0, count, count // 10):
        await erase(store, scope, numbers[at : at + count // 10])
        assert left() == {mark(each) for each in numbers[at + count // 10 :]}


async def places(store, path):
    """Each mark with each page that it is on. A move leaves a copy only now and then, but always shows here."""
    await store.tidy()
    file = path.read_bytes()
    return {(each, at) for at in range(0, len(file), 4096) for each in marks_in(file[at : at + 4096])}


@pytest.fixture
def vacuums(monkeypatch):
    calls, vacuum = [], Database.vacuum
    monkeypatch.setattr(Database, "vacuum", lambda *arguments: calls.append(arguments) or vacuum(*arguments))
    return calls


async def test_blanking_views_with_long_proofs_moves_no_other(store, scope, path, vacuums):
    pick = random.Random(0)
    for number in range(400):
        quoting = Edit(id=f"ed_{number}", injections={0: f"{mark(number)} " * pick.choice((20, 40, 300))})
        proof = Proof(injected=[source(number).id] * pick.choice((1, 1, pick.randrange(400))))
        await store.commit(scope, Batch([source(number)], edits=[(quoting, proof)]), 0)

    before = await places(store, path)

    await erase(store, scope, range(0, 400, 2))

    kept = {mark(each) for each in range(1, 400, 2)}
    assert await places(store, path) == {(each, page) for each, page in before if each in kept}
    assert not vacuums


async def test_vectors_leave_no_copy(store, scope, path, vacuums):
    for first in range(0, 1000, 50):
        await index(store, scope, [source(number) for number in range(first, first + 50)])
        # The model is changed halfway.
        await _embed(store, "one" if first < 500 else "two")

    def left():
        """A vector spells its source's mark in capitals."""
        files = b"".join(each.read_bytes() for each in path.parent.iterdir())
        return marks_in(files.swapcase())

    await erase_bit_by_bit(store, scope, 1000, left)

    assert not vacuums


async def _embed(store, model):
    while waiting := await store.index.unembedded(model, 100, 0):
        spelt = [b"\x7f" + each.source.text.upper().encode() * 48 for each in waiting]
        vectors = [np.frombuffer(each, np.int8).astype(np.float32) for each in spelt]
        await store.index.add_vectors(model, [(a.passage, b) for a, b in zip(waiting, vectors, strict=True)], 0)


async def test_text_that_took_the_place_of_a_withheld_mark_is_vacuumed_once(store, scope, path, vacuums):
    pick = random.Random(0)
    sources = [source(number, pick.randrange(1, 100)) for number in range(4000)]
    await store.commit(scope, Batch([each.as_mark(Status.WITHHELD) for each in sources]), 0)
    await store.commit(scope, Batch(pick.sample(sources, len(sources))), 0)

    await erase_bit_by_bit(store, scope, 4000, lambda: marks_on_disk(path.parent))

    assert len(vacuums) == 1


async def test_withdrawing_a_reply_moves_no_passage(store, scope, path, vacuums):
    questions = {number: replace(source(number), authority=Authority.USER) for number in range(0, 300, 3)}
    for number, asked in questions.items():
        await index(store, scope, [asked, source(number + 1, parent=asked.id)])
    before = await places(store, path)

    await index(store, scope, [source(number + 2, parent=asked.id) for number, asked in questions.items()])

    assert await places(store, path) >= before
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT count(*) FROM passages WHERE withdrawn").fetchone()[0] == len(questions)
    await erase_bit_by_bit(store, scope, 300, lambda: marks_on_disk(path.parent))

    assert not vacuums


async def test_the_index_is_rid_of_erased_terms_while_another_partition_keeps_writing(store, scope, path, monkeypatch):
    monkeypatch.setattr(erasures, "_PAGES_A_STEP", 12)
    other = await store.create_scope("local", "omar", 0)
    for first in range(0, 4000, 500):
        await index(store, scope, [source(number) for number in range(first, first + 500)])
    # Neighbouring terms share their first few characters in the index, and those are not written again.
    endings = [words._token(scope, mark(number))[-8:].encode() for number in range(100)]

    def held():
        with closing(sqlite3.connect(path)) as database:
            blocks = b"".join(block for (block,) in database.execute("SELECT block FROM words_data"))
        return sum(each in blocks for each in endings)

    assert held() > 90
    erasing, number = asyncio.create_task(erase(store, scope, range(100))), 4000
    while not erasing.done():
        await index(store, other, [source(number := number + 1)])
        await asyncio.sleep(0.001)
        assert number < 9000

    assert ((await erasing)["passages"], held()) == (100, 0)


async def test_a_large_erasure_merges_the_index_as_it_goes(store, scope, path, monkeypatch):
    """One merge at the end would hold the write lock for as long as it takes to read all that was deleted."""
    for name, value in {"_SOURCES_AT_ONCE": 10, "_STEP_SECONDS": 0, "_PASSAGES_A_MERGE": 20}.items():
        monkeypatch.setattr(f"memvouch.store.sql.erasures.{name}", value)
    await index(store, scope, [source(number) for number in range(50)])
    left, merge = [], store.erasures._merge_index

    async def counting(*arguments):
        left.append(await store.count(scope))
        await merge(*arguments)

    monkeypatch.setattr(store.erasures, "_merge_index", counting)

    assert (await erase(store, scope, range(50)))["passages"] == 50
    assert (left, marks_on_disk(path.parent)) == ([30, 10, 0], set())
