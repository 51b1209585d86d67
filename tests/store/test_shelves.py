"""What a worker keeps of the index in memory gives the answers that the file would, whichever worker changes it."""

import numpy as np
import pytest
from msgspec.structs import replace

from memvouch.evidence.sources import Scope
from memvouch.store.index import Filter, Hit, Probe
from memvouch.store.sqlite import shelves, signs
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


@pytest.mark.parametrize("dimensions", [5, 384, 1536])
def test_the_shortlist_is_the_nearest_by_signs_however_they_were_added_and_removed(monkeypatch, dimensions):
    monkeypatch.setattr(signs, "BLOCK", 40)
    random, held = np.random.default_rng(0), signs.Signs()
    vectors = random.normal(size=(300, dimensions))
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
