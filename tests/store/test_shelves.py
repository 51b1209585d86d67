"""What a worker keeps of the index in memory gives the answers that the file would, whichever worker changes it."""

import random
import weakref

import numpy as np
import pytest
from msgspec.structs import replace

from memvouch.evidence import words
from memvouch.evidence.sources import Scope
from memvouch.memory import reader as reading
from memvouch.memory.actors import TENANT
from memvouch.store.index import Filter, Hit, Probe
from memvouch.store.sqlite import mirror, shelves, signs
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT

LYON, NICE = "Ship the crate to Lyon.", "Ship the crate to Nice."
WHERE = "Where is the crate shipped?"


@pytest.fixture
async def workers(start_proxy, default_model):
    return await start_proxy(model=default_model), await start_proxy(model=default_model)


async def test_a_turn_that_another_worker_withdraws_and_restores_is_seen_so_at_once(workers):
    reader, writer = workers
    opening = await writer.chat("I have a crate.", "Whither?")
    await writer.say(first := opening.fork(), LYON)
    assert LYON in await reader.recalled(WHERE)

    await writer.say(opening.fork(), NICE)
    assert {LYON, NICE} & set(await reader.recalled(WHERE)) == {NICE}

    await writer.say(first, "Add insurance.")
    assert LYON in await reader.recalled(WHERE)


async def test_what_another_worker_erases_is_gone_even_for_a_search_that_began_before(workers):
    reader, writer = workers
    id_ = await writer.remember(LYON)
    assert await reader.recalled(WHERE) == [LYON]
    index, scope = reader.memory.store.index, await reader.memory.journal.find_scope("default")
    probe = await reader.memory.embeddings.probe(WHERE, "")
    [number] = await index.by_meaning(scope, probe, Filter(), 5)

    await writer.api("/forget", {"ids": [id_]})

    assert await index.hits(scope, [number], probe.model) == []
    assert await index.by_meaning(scope, probe, Filter(), 5) == {}


async def test_a_passage_that_was_read_before_it_had_its_vector_gets_it(start_proxy):
    proxy, probe = await start_proxy(), Probe("compass", np.array([0.6, 0.8], np.float32))
    await proxy.remember(LYON)
    index, scope = proxy.memory.store.index, await proxy.memory.journal.find_scope("default")
    [waiting] = await index.unembedded(probe.model, 100, 1)
    assert [hit.vector for hit in await index.hits(scope, [waiting.passage], probe.model)] == [b""]

    await index.add_vectors(probe.model, [(waiting.passage, probe.vector)], 1)

    assert [list(hit.vector) for hit in await index.hits(scope, [waiting.passage], probe.model)] == [[95, 127]]
    assert [hit.vector for hit in await index.hits(scope, [waiting.passage], "another")] == [b""]


async def test_a_question_asked_again_and_again_does_not_crowd_out_its_answer(workers, monkeypatch):
    monkeypatch.setattr("memvouch.store.sqlite.vectors.SHORTLIST", 5)
    reader, writer = workers
    await writer.remember("My physician is Okafor.")

    for number in range(8):
        await writer.say(Conversation(CHAT).user(f"{number}").assistant("Yes?"), "Who is my doctor?", recall="off")
        recalled = await reader.recalled("Who is my doctor?")

    assert recalled[:1] == ["My physician is Okafor."]


async def mirror_of(proxy, model=None):
    scope = await proxy.memory.journal.find_scope("default")
    return await proxy.memory.store.index.mirror(scope, model)


async def assert_mirrored(proxy, probe):
    store, scope = proxy.memory.store, await proxy.memory.journal.find_scope("default")
    held = await mirror_of(proxy, probe.model) or await mirror_of(proxy, probe.model)
    numbers = [number for (number,) in await store.sql.rows("SELECT number FROM passages")]
    hits = await store.index.hits(scope, numbers, probe.model)
    ids, terms = sorted({hit.source for hit in hits}), words.terms("ship crate Lyon Nice insurance")

    assert held.hits(numbers) == hits
    assert held.by_words(terms, 8) == await store.index.by_words(scope, terms, Filter(), 8)
    assert held.by_meaning(probe, 8) == await store.index.by_meaning(scope, probe, Filter(), 8)
    assert held.around(hits[::3], 2) == await store.index.around(scope, hits[::3], 2)
    assert held.sources(ids) == sorted(await store.sources(scope, ids), key=lambda each: each.id)
    unchanged = await store.facts.versions(scope, set(ids) - held.changed, None)
    assert (unchanged.lineages, unchanged.doubts) == ([], [])
    return held, hits


async def test_a_mirror_answers_as_the_file_does_whatever_another_worker_writes(start_proxy, monkeypatch):
    monkeypatch.setattr(shelves, "_HEAVY_READING", 3)
    # So that the lists of common terms are cut short, as they are in a larger memory.
    monkeypatch.setattr("memvouch.store.sql.words._POSTINGS", 0)
    monkeypatch.setattr("memvouch.store.sql.words._LEAST_POSTINGS", 4)
    reader, writer = await start_proxy(), await start_proxy()
    store, dice, directions = writer.memory.store, random.Random(0), np.random.default_rng(0)
    opening, probe = await writer.chat("I have a crate.", "Whither?"), Probe("compass", np.ones(70, np.float32))
    scope, first = await writer.memory.journal.find_scope("default"), opening.fork()

    async def embed():
        waiting = await store.index.unembedded(probe.model, 200, 1)
        await store.index.add_vectors(probe.model, [(each.passage, directions.normal(size=70)) for each in waiting], 1)

    async def any_source():
        return [dice.choice(await store.list_sources(scope, "", 99)).id]

    async def forget_softly():
        await store.erasures.set_forgotten(scope, await any_source(), dice.choice([None, dice.random()]), 1)

    async def erase():
        await writer.api("/forget", {"ids": await any_source()})

    await writer.say(first, LYON)
    steps = [
        embed,
        embed,
        forget_softly,
        lambda: writer.say(opening.fork(), NICE),
        lambda: writer.say(first, "Add insurance."),
        lambda: writer.remember(f"The crate weighs {dice.randrange(99)} kg.", {"topic": "weight"}),
    ]
    seen = set()
    for step in [*dice.sample(4 * steps, 24), erase, *steps]:
        await step()
        await writer.indexed()
        held, hits = await assert_mirrored(reader, probe)
        seen.update(["withdrawn"] * any(hit.withdrawn for hit in hits), ["changed"] * bool(held.changed))
        seen.update("forgotten" for each in held.sources([hit.source for hit in hits]) if each.forgotten_at)
    assert seen == {"withdrawn", "changed", "forgotten"}


async def test_a_scope_is_mirrored_from_its_second_search_until_it_is_too_large(proxy, monkeypatch):
    monkeypatch.setattr(mirror, "MOST_PASSAGES", 2)
    await proxy.remember(LYON)
    assert [bool(await mirror_of(proxy)) for _ in range(2)] == [False, True]

    await proxy.remember("The crate is blue.")
    await proxy.remember("The porter is Ines.")

    assert await proxy.recalled("Who is the porter?") == ["The porter is Ines."]
    assert [await mirror_of(proxy) for _ in range(2)] == [None, None]


async def test_a_recall_that_had_to_wait_does_not_quote_what_was_erased_meanwhile(start_proxy, monkeypatch):
    monkeypatch.setattr(reading, "_FRESH_SECONDS", 0)
    reader, writer = await start_proxy(), await start_proxy()
    id_ = await writer.remember(LYON)
    await mirror_of(reader)
    search = reading.Reader(reader.memory.store, await reader.memory.journal.find_scope("default"))
    await search.look(None)
    assert [each.text for each in await search.sources([id_])] == [LYON]

    await writer.api("/forget", {"ids": [id_]})

    assert not any(each.text for each in await search.sources([id_]))


async def test_an_erasure_by_another_worker_takes_the_text_out_of_memory_without_a_search(start_proxy):
    reader, writer = await start_proxy(), await start_proxy()
    id_ = await writer.remember(LYON)
    assert [await reader.recalled(WHERE) for _ in range(2)] == [[LYON], [LYON]]
    held = weakref.ref(await mirror_of(reader)), weakref.ref(reader.memory.memos.last(TENANT, "default"))
    assert all(each() for each in held)
    await reader.memory._eraser.upkeep()

    await writer.api("/forget", {"ids": [id_]})
    await reader.memory._eraser.upkeep()

    assert [each() for each in held] == [None, None]


@pytest.mark.parametrize("dimensions", [5, 384, 1536])
def test_the_shortlist_is_the_nearest_by_signs_however_they_were_added_and_removed(monkeypatch, dimensions):
    monkeypatch.setattr(signs, "BLOCK", 40)
    held, vectors = signs.Signs(), np.random.default_rng(0).normal(size=(300, dimensions))
    for numbers in np.split(np.arange(300), [1, 4, 60, 61, 90, 100, 130, 131, 250]):
        held.extend(numbers.tolist(), b"".join(map(signs.packed, vectors[numbers])))
    held.remove(gone := [*range(55, 105), 299])
    distances = ((vectors > 0) != (-vectors[7] > 0)).sum(axis=1)

    nearest = held.nearest(-vectors[7], 20)

    assert len(set(nearest) - set(gone)) == 20
    assert sorted(distances[nearest]) == sorted(np.delete(distances, gone))[:20]


def test_shelves_are_apart_bounded_and_void_after_an_erasure(monkeypatch):
    monkeypatch.setattr(shelves, "_ALL_SHELVES", 50_000)
    monkeypatch.setattr(shelves, "_ONE_SHELF", 30_000)
    held, scopes = shelves.Shelves(), [Scope(number, "", "", bytes([number])) for number in range(3)]

    def stock(scope, numbers):
        hits = [Hit(number, "src", (0, 1), 1, 0, "user", "explicit", " x" * 5000) for number in numbers]
        held.of(scope, "model").keep_hits(hits)
        return [*held.of(scope, "model").hits]

    assert [stock(scope, [2 * scope.number, 2 * scope.number + 1]) for scope in scopes] == [[0, 1], [2, 3], [4, 5]]
    assert [stock(scope, []) for scope in scopes[::-1]] == [[4, 5], [2, 3], []]
    assert stock(replace(scopes[1], erasures=1), []) == []
    assert stock(scopes[2], [6]) == []


async def test_mirrors_of_partitions_that_are_never_searched_again_count_too(start_proxy, monkeypatch):
    monkeypatch.setattr(shelves, "_ALL_SHELVES", 20_000)
    proxy = await start_proxy()
    for partition in map(str, range(12)):
        await proxy.remember(LYON, partition=partition)
        for _ in range(2):
            assert await proxy.recalled(WHERE, partition=partition) == [LYON]

    held = proxy.memory.store.index._shelves.by_scope().values()

    assert any(shelf.mirror.size for shelf in held)
    assert sum(shelf.weight for shelf in held) <= 20_000
