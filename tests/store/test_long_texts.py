"""A text of megabytes holds up neither the event loop nor other writers."""

import asyncio
import threading

import pytest
from msgspec.structs import replace

from memvouch.evidence.sources import Kind, Lane
from memvouch.memory import analysis
from memvouch.store import Batch, StoreError
from memvouch.store.database import Database
from memvouch.store.erasures import Erasure
from memvouch.store.index import Filter
from memvouch.store.sql import index, vectors
from tests.evidence.samples import source
from tests.support.conversations import prose

LONG = source(f"I live in Bergen. {prose('long', 40)} The last word is plover.")
PASSAGES = "SELECT start, stop, place, thread = (SELECT min(number) FROM passages) FROM passages ORDER BY number"


@pytest.fixture
def in_parts(monkeypatch):
    monkeypatch.setattr(index, "_PASSAGES_A_WRITE", 2)
    monkeypatch.setattr(index, "_BETWEEN_WRITES", 0)


@pytest.fixture
async def queued(store, scope, in_parts):
    await store.commit(scope, Batch([LONG], to_index=[LONG.id]), 1)
    analysed = analysis.analyse(scope, LONG)
    assert len(analysed.passages) > 4
    return analysed


async def cut_short(store, analysed, monkeypatch):
    """Only the first part is written."""
    real, parts = index._add_next_part, []

    def failing(*arguments):
        if parts:
            raise StoreError("the disk is full")
        parts.append(real(*arguments))
        return parts[0]

    monkeypatch.setattr(index, "_add_next_part", failing)
    with pytest.raises(StoreError):
        await store.index.add([analysed], 1)
    monkeypatch.setattr(index, "_add_next_part", real)
    assert len(await store.sql.rows(PASSAGES)) == 2


async def assert_indexed_once(store, analysed):
    whole = [(*each.span, place, True) for place, each in enumerate(analysed.passages)]
    assert [tuple(row) for row in await store.sql.rows(PASSAGES)] == whole
    assert len(await store.sql.rows("SELECT 1 FROM facts")) == len(analysed.claims) > 0
    assert await store.index.waiting(None, 1) == []
    found = await store.index.by_words(analysed.scope, ["plover"], Filter(), 5)
    assert (len(found.numbers), found.total) == (1, len(whole))


async def test_two_workers_index_a_long_source_once_between_them(store, queued):
    await asyncio.gather(store.index.add([queued], 5), store.index.add([queued], 5))

    await assert_indexed_once(store, queued)


async def test_indexing_goes_on_from_where_it_was_cut_short(store, scope, queued, monkeypatch):
    await cut_short(store, queued, monkeypatch)
    assert await store.index.waiting(None, 1) == [(scope, LONG)]

    await store.index.add([queued], 1)

    await assert_indexed_once(store, queued)


async def test_what_is_erased_half_indexed_is_not_indexed_further(store, scope, queued, monkeypatch):
    await cut_short(store, queued, monkeypatch)
    erasure = await store.erasures.begin(scope, Erasure(id="rcpt_1", time=1, sources=[LONG.id]), 1)
    await store.erasures.take_out(scope, erasure, 1)

    await store.index.add([queued], 1)

    assert await store.sql.rows("SELECT 1 FROM passages WHERE terms != '' UNION ALL SELECT 1 FROM unindexed") == []


async def test_a_long_note_is_indexed_whole_when_it_has_been_saved(store, scope, in_parts):
    note = analysis.analyse(scope, replace(LONG, lane=Lane.EXPLICIT, kind=Kind.NOTE))

    assert await store.save(note, 1) == await store.save(note, 1) == note.source

    await assert_indexed_once(store, note)


@pytest.mark.parametrize(("times_too_long", "passages"), [(1, 1), (4, 4)])
async def test_the_longer_a_source_the_more_of_it_is_embedded_for_one_reading(
    store, queued, monkeypatch, times_too_long, passages
):
    await store.index.add([queued], 1)
    monkeypatch.setattr(vectors, "_READ_AT_EASE", len(LONG.text) / times_too_long)
    last = [each.span for each in reversed(queued.passages)][:passages]

    batch = await store.index.unembedded("model", sum(stop - start for start, stop in last) // times_too_long, 1)

    assert [(each.source, each.span) for each in batch] == [(LONG, span) for span in last]
    assert all(each.source is batch[0].source for each in batch)


@pytest.mark.parametrize(("size", "leaves"), [(400_000, False), (600_000, True)])
async def test_sqlite_reads_a_long_text_off_the_event_loop(path, size, leaves):
    database = Database(path)
    await database.write(
        lambda db: db.execute("CREATE TABLE novel AS SELECT printf('%.*c', ?, 'a') text", (size,)), 1, heavy=True
    )

    def read(db):
        return len(db.execute("SELECT text FROM novel").fetchone()[0]), threading.current_thread()

    (length, reader), (_, writer) = await database.read(read), await database.write(read, 1)
    await database.close()

    assert (length, reader is not threading.main_thread(), writer is not threading.main_thread()) == (
        size,
        leaves,
        leaves,
    )
