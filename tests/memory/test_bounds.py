"""What a worker holds in memory stays within its bounds, whatever passes through it."""

import gc
import sqlite3
import tracemalloc
import weakref
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from memvouch.evidence.facts import tokens
from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source
from memvouch.memory import analysis, heap, offload, readings, transcripts
from memvouch.memory.capture import Capturer, Origin
from memvouch.memory.tokens import Counter
from memvouch.store import Batch
from memvouch.store.sql import rows
from memvouch.store.sqlite import SqliteStore, shelves
from memvouch.wire import conversation
from tests.benchmarks import soak
from tests.support.conversations import Conversation, prose
from tests.support.prompts import CHAT
from tests.support.proxy import eventually

SHAPES = {
    "long texts": (prose("long", 100), 6),
    "short texts": ("Go on.", 60),
    "wide characters": (prose("wide", 100) + " \N{ROCKET}", 2),
}


@pytest.fixture
async def store(tmp_path):
    yield (store := SqliteStore(tmp_path / "memvouch.db"))
    await store.close()


@contextmanager
def bytes_freed_by(clear):
    """Of those that the block allocated."""
    freed = []
    tracemalloc.start()
    try:
        yield freed
        gc.collect(1)
        held, _ = tracemalloc.get_traced_memory()
        clear()
        freed.append(held - tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()


async def keep(capturer, scope, opening, text, messages):
    """Returns whether the conversation was cached already."""
    talk = Conversation(CHAT).user(opening)
    talk.add(*({"role": ("assistant", "user")[at % 2], "content": text} for at in range(messages)))
    request = conversation.Request(conversation.CHAT, talk.encoded())
    captured = await capturer.read(scope, request, Origin(observed_at=0), Counter())
    capturer.transcripts.keep(captured.transcript)
    return captured.cached_view is not None


def said(number, text):
    return Source(f"src_{number}", text, Authority.USER, Lane.CAPTURED, Kind.MESSAGE, 0)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("opening", ["Task {}.", "The same task."])
async def test_transcripts_take_no_more_than_their_bytes(store, monkeypatch, shape, opening):
    # A thread holds on to its last result for a while.
    monkeypatch.setattr(offload, "_LARGEST_INLINE", 1 << 30)
    capturer, scope = Capturer(store, transcripts.Transcripts(0.4)), await store.create_scope("t", "p", 1)
    text, messages = SHAPES[shape]

    with bytes_freed_by(capturer.transcripts.clear) as freed:
        for number in range(8):
            await keep(capturer, scope, opening.format(number), f"{text} {number}", messages)

    assert 250_000 < freed[0] <= 400_000


async def test_three_histories_of_an_eighth_of_the_cache_stay_in_it(store):
    capturer, scope = Capturer(store, transcripts.Transcripts(0.8)), await store.create_scope("t", "p", 1)

    cached = [await keep(capturer, scope, f"Task {number % 3}.", "x " * 1250, 40) for number in range(6)]

    assert cached == [False] * 3 + [True] * 3


async def test_only_the_idle_conversation_leaves(store, monkeypatch):
    capturer, scope = Capturer(store), await store.create_scope("t", "p", 1)
    for opening in ("Idle.", "Active."):
        await keep(capturer, scope, opening, "Go on.", 2)
    later = transcripts.time.monotonic() + transcripts.IDLE_SECONDS + 1
    monkeypatch.setattr(transcripts, "time", SimpleNamespace(monotonic=lambda: later))
    await keep(capturer, scope, "Active.", "Go on.", 4)

    capturer.transcripts.drop_idle()

    assert [await keep(capturer, scope, opening, "Go on.", 4) for opening in ("Idle.", "Active.")] == [False, True]


async def test_a_short_conversation_leaves_sooner_than_a_long_one(store, monkeypatch):
    capturer, scope, began = Capturer(store), await store.create_scope("t", "p", 1), transcripts.time.monotonic()
    texts, cached = {"Long.": "x " * 20_000, "Short.": "Go on."}, {}
    for idle in (30, 120, 400):
        monkeypatch.setattr(transcripts, "time", SimpleNamespace(monotonic=lambda: began))
        for opening, text in texts.items():
            await keep(capturer, scope, opening, text, 2)
        monkeypatch.setattr(transcripts, "time", SimpleNamespace(monotonic=lambda idle=idle: began + idle))
        capturer.transcripts.drop_idle()
        cached[idle] = [opening for opening, text in texts.items() if await keep(capturer, scope, opening, text, 2)]

    assert cached == {30: ["Long.", "Short."], 120: ["Long."], 400: []}


async def test_a_server_lets_idle_conversations_go_by_itself(proxy, monkeypatch):
    await proxy.say(Conversation(CHAT), "Hello there.")
    kept = proxy.memory.capturer.transcripts._by_key
    assert kept

    async def is_empty():
        return not kept

    monkeypatch.setattr(transcripts, "IDLE_SECONDS", 0)

    await eventually(is_empty)


def test_readings_take_no_more_than_their_bytes(monkeypatch):
    monkeypatch.setattr(readings, "_STATEMENT_BYTES", 20_000)
    kept, scope = readings.Readings(), Scope(1, "", "a", b"")

    with bytes_freed_by(kept.clear) as freed:
        for number in range(40):
            source = said(number, f"Server web-{number} listens on port {8000 + number}.")
            assert kept.of(scope, [source])[source.id].statements

    assert 12_000 < freed[0] <= 20_000


def test_a_reading_is_kept_for_its_scope_until_an_erasure(monkeypatch):
    parsed, statements = [], analysis.statements
    monkeypatch.setattr(analysis, "statements", lambda source: parsed.append(source) or statements(source))
    kept, scope, source = readings.Readings(), Scope(1, "", "a", b""), said(0, "The quiz is on Monday.")

    for _ in range(2):
        assert kept.of(scope, [source])[source.id].statements == statements(source) != []
    assert len(parsed) == 1

    for other in (replace(scope, number=2), replace(scope, erasures=1), replace(scope, generation=1)):
        assert kept.of(other, [source])[source.id].statements
    assert len(parsed) == 4


def test_a_long_piece_of_a_sentence_is_not_remembered():
    before = tokens._read_again.cache_info()

    assert tokens.tokenize("a1b2" * 200)

    assert tokens._read_again.cache_info() == before


def test_a_large_scope_keeps_its_signs_while_small_ones_come_and_go(monkeypatch):
    for name, size in {"_ALL_SHELVES": 10_000, "_MANY_SIGNS": 1000, "_ALL_SIGNS": 40_000}.items():
        monkeypatch.setattr(shelves, name, size)
    held, scopes = shelves.Shelves(), [Scope(number, "", "", bytes([number])) for number in range(30)]

    def search(scope, passages):
        """Returns whether its signs were there."""
        signs = held.of(scope, "model").signs
        if not (was_there := bool(signs.last)):
            signs.extend(range(1, passages + 1), bytes(48 * passages))
        held.of(scope, "model")
        return was_there

    assert not any([search(scopes[0], 500), *(search(scope, 5) for scope in scopes[2:])])
    assert len(held.by_scope()) == 5
    assert search(scopes[0], 500)
    assert not search(replace(scopes[0], erasures=1), 500)
    assert not search(scopes[1], 500)
    assert not search(replace(scopes[0], erasures=1), 500)


def test_lists_of_any_length_take_few_statements():
    queries = set()
    with closing(sqlite3.connect(":memory:")) as database:
        noting = SimpleNamespace(execute=lambda query, values: queries.add(query) or database.execute(query, values))
        for length in range(1, 100):
            found = rows.among(noting, "SELECT value FROM json_each(?) WHERE value IN (%s)", range(length), "[0, 50]")
            assert [*found] == [(0,), (50,)][: 1 + (length > 50)]

    assert len(queries) == 8


async def test_the_indexer_takes_large_sources_a_few_at_a_time(store):
    scope, sources = await store.create_scope("t", "p", 1), [said(number, "word " * 12_000) for number in range(5)]
    await store.commit(scope, Batch(sources, [each.id for each in sources]), 1)

    assert len(await store.index.waiting(None, 32)) == 2
    assert len(await store.index.waiting(scope, 32)) == 5


@pytest.mark.parametrize(
    ("size", "faults"),
    [
        (lambda minute: 230 + 3 * min(minute, 15) + 10 * (minute == 29), []),
        (lambda minute: 230 + minute, ["memory did not level off"]),
        (lambda minute: 230 + 80 * (minute == 3), ["memory reached 300 MB"]),
    ],
)
def test_the_soak_tells_a_steady_rise_from_a_spike(size, faults):
    found = soak.memory_faults({minute: size(minute) for minute in range(31)})

    assert [fault for fault, count in found.items() if count] == faults


def test_cycles_are_freed_though_too_few_for_python_to_look_even_old_ones():
    class Request:
        def __init__(self):
            self.cycle = self

    gc.disable()
    try:
        old = weakref.ref(kept := Request())
        gc.collect(1)
        del kept
        young = weakref.ref(Request())
        heap.collect()
        assert young() is None
        for _ in range(heap._YOUNG_COLLECTIONS + 1):
            heap.collect()
        assert old() is None
    finally:
        gc.enable()
