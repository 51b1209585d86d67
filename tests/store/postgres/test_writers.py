"""Transactions that overlap, as they never do in SQLite."""

import asyncio
import threading
from contextlib import asynccontextmanager

import numpy as np
import pytest
from msgspec.structs import replace

from memvouch.context.turns import NO_MARKS, Turn
from memvouch.context.view import Edit, Proof
from memvouch.evidence.sources import Status
from memvouch.memory.analysis import analyse
from memvouch.receipts.tree import Tree
from memvouch.store import Batch, StoredReceipt, StoreError, TurnTakenError
from memvouch.store.erasures import Erasure
from memvouch.store.index import Filter, Probe
from memvouch.store.postgres import PostgresStore
from memvouch.store.sql import index as indexing
from memvouch.store.sql.insertion import insert_source
from memvouch.store.sqlite import SqliteStore
from tests.evidence.samples import source
from tests.support.conversations import prose
from tests.support.proxy import PATIENCE

TURN = Turn(chain=b"chain", attempt=0, time=1.0, model="m", upstream="openai")


@pytest.fixture
async def replica(database_url):
    opened = PostgresStore(database_url)
    yield opened
    await opened.close()


@asynccontextmanager
async def uncommitted(sql, work):
    """The work is done on entry, and committed on exit."""
    done, released = threading.Event(), threading.Event()
    writing = asyncio.create_task(sql.write(lambda db: (work(db), done.set(), released.wait(PATIENCE)), PATIENCE))
    await asyncio.to_thread(done.wait, PATIENCE)
    try:
        yield
    finally:
        released.set()
        await writing


async def test_a_receipt_that_is_committed_after_a_later_one_still_gets_its_leaf(store, scope):
    log, late = store.ledger.own, "INSERT INTO receipts (scope, id, edit, signed) VALUES (1, 'late', '', '{}')"
    async with uncommitted(store.sql, lambda db: db.execute(late)):
        await store.commit(scope, Batch(receipt=StoredReceipt("prompt", b"{}")), 5)
        await Tree(log).catch_up(5)
    assert await log.outside(1) == [("late", True)]

    await Tree(log).catch_up(5)

    assert await store.sql.rows("SELECT id FROM receipts ORDER BY number") == [("late",), ("prompt",)]
    assert [leaf.id for leaf, _ in await log.leaves(0, 9, 9)] == ["prompt", "late"]


async def test_the_review_queue_does_not_pass_a_source_that_is_on_its_way(store, scope):
    other, said = await store.create_scope("local", "omar", 5), source("The ferry leaves at noon")

    def late(db):
        indexing.insert(db, insert_source(db, other, said), replace(analyse(other, said), claims=()))

    async with uncommitted(store.sql.within(other), late):
        await store.save(replace(analyse(scope, said), claims=()), 5)
        with pytest.raises(StoreError, match="locked"):
            await store.facts.unread(10)

    assert [each.scope.partition for each in await store.facts.unread(10)] == ["omar", "ines"]


async def test_an_erasure_waits_for_a_commit_and_takes_its_text_too(store, replica, scope):
    async with uncommitted(replica.sql.adding_to(scope), lambda db: insert_source(db, scope, source("A secret"))):
        with pytest.raises(StoreError, match="locked"):
            await store.erasures.begin(scope, Erasure(id="er_1", time=1, purge=True), 0)
        # Neither another request nor the index waits.
        await store.commit(scope, Batch([source("Another", "src_2")]), 0)
        await store.save(analyse(scope, source("A note", "src_3")), 0)

    begun = await store.erasures.begin(scope, Erasure(id="er_1", time=1, purge=True), 5)

    assert (await store.erasures.carry_out(scope, begun, 5))["sources"] == 3
    assert [each.status for each in await replica.sources(scope, ["src_1"])] == [Status.ERASED]
    assert await store.sql.rows("SELECT 1 FROM words UNION ALL SELECT 1 FROM vectors") == []


async def test_of_requests_that_race_one_claims_the_turn_and_every_reply_is_kept(store, replica, scope):
    def commits(batch_of):
        each = [one.commit(scope, batch_of(n), PATIENCE) for n, one in enumerate((store, replica) * 4)]
        return asyncio.gather(*each, return_exceptions=True)

    claims = await commits(lambda n: Batch([source("Hello")], edits=[(Edit(id=f"ed_{n}"), Proof())], claim=TURN))
    replies = await commits(lambda n: Batch([source("Hello")], turn=replace(TURN, time=2.0 + n, marks=(n, n, n))))

    assert [type(each) for each in claims if each] == [TurnTakenError] * 7
    assert await store.sql.rows("SELECT id FROM edits") == [(f"ed_{claims.index(None)}",)]
    assert (replies, (await store.turn(scope, b"chain", NO_MARKS)).attempt) == ([None] * 8, 8)


async def test_each_job_is_claimed_once(store, replica, scope):
    both, said = (store, replica) * 2, [source(f"The ferry {n} leaves at noon", f"src_{n}") for n in range(12)]
    await store.commit(scope, Batch(said, [each.id for each in said]), 5)
    work = [analyse(*each) for each in await store.index.waiting(None, 99)]

    await asyncio.gather(*(each.index.add(work, PATIENCE) for each in both))
    batches = await asyncio.gather(*(each.index.unembedded("model", 100, PATIENCE) for each in both))

    assert await store.sql.rows("SELECT count(*) FROM passages") == [(12,)]
    claimed = [each.passage for batch in batches for each in batch]
    assert len(claimed) == len(set(claimed)) >= 4
    assert sum(await asyncio.gather(*(each.retention.claim(1e9, 60, PATIENCE) for each in both))) == 1
    assert sum(map(bool, await asyncio.gather(*(each.facts.lease(0, 60, PATIENCE) for each in both)))) == 1


async def test_a_search_ranks_as_it_does_in_sqlite(store, tmp_path, monkeypatch):
    """With lists that are cut short, as in a large scope."""
    monkeypatch.setattr("memvouch.store.sql.words._POSTINGS", 0)
    monkeypatch.setattr("memvouch.store.sql.words._LEAST_POSTINGS", 8)
    said = [source(prose(n, 1 + n % 3), f"src_{n}", parent=f"src_{n - 1}", observed_at=n) for n in range(60)]
    vectors = np.random.default_rng(0).normal(size=(200, 64)).astype(np.float32)

    async def found(one):
        scope, index, results = await one.create_scope("local", "ines", 5), one.index, []
        await one.commit(scope, Batch(said, [each.id for each in said]), 5)
        await index.add(analyses := [analyse(scope, each) for each in said], PATIENCE)
        passages = sorted(each.passage for each in await index.unembedded("model", 1 << 20, 5))
        await index.add_vectors("model", list(zip(passages, vectors, strict=False)), 5)
        for only in (Filter(), Filter(as_of=30)):
            matches = await index.by_words(scope, analyses[7].passages[0].terms, only, 20)
            nearest = await index.by_meaning(scope, Probe("model", vectors[-1]), only, 20)
            hits = await index.hits(scope, matches.numbers, "model")
            assert max(matches.frequencies.values()) > 8
            assert len(nearest) == 20
            results += [matches, list(nearest.items()), hits, await index.around(scope, hits[:5], 2)]
        return results

    lite = SqliteStore(tmp_path / "other.db")
    try:
        assert await found(store) == await found(lite)
    finally:
        await lite.close()
