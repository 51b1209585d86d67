"""What any store must do."""

import asyncio
import sqlite3

import psycopg
import pytest
from msgspec.structs import replace

from memvouch.context.turns import NO_MARKS, Turn
from memvouch.context.view import Edit, Proof
from memvouch.evidence import words
from memvouch.evidence.sources import Lane, Status
from memvouch.memory.analysis import analyse
from memvouch.store import Batch, StoredReceipt, StoreError, TurnTakenError
from memvouch.store.index import Analysis, Filter, Passage
from tests.evidence.samples import source

FERRY = source("The ferry leaves at noon", link=b"link")
TURN = Turn(chain=b"chain", attempt=0, time=1.0, model="m", upstream="openai")
EDIT = Edit(id="ed_1", injections={0: "evidence"}), Proof(injected=["src_1"])
RECEIPT = StoredReceipt("rcpt_1", b"{}", "ed_1")


async def save(store, scope, saved):
    return await store.save(analyse(scope, saved), 0)


async def search(store, scope, query):
    return await store.index.by_words(scope, words.terms(query), Filter(), 10)


async def found(store, scope, query):
    return [hit.source for hit in await store.index.hits(scope, (await search(store, scope, query)).numbers, None)]


async def counts(store, scope):
    return await store.count(scope), len(await store.index.waiting(scope, 10))


async def everything(store, scope):
    """What each way of reading a scope gives."""
    matches = await search(store, scope, "ferry")
    return {
        "sources": await store.sources(scope, ["src_1"]),
        "linked": await store.linked(scope, [b"link"]),
        "linked_after": await store.linked_after(scope, "src_0", [b"link"], ["src_1"]),
        "listed": await store.list_sources(scope, "", 10),
        "counts": sum(await counts(store, scope)),
        "unindexed": await store.index.waiting(scope, 10),
        "pending": await store.index.pending(scope, ""),
        "facts": await store.facts.uncompared(scope, 10),
        "passages": matches.numbers,
        "frequencies": matches.frequencies,
        "chains": await store.known_chains(scope, [b"chain"]),
        "turn": await store.turn(scope, b"chain", NO_MARKS),
        "edits": await store.edits(scope, "ed_1"),
        "receipt": await store.receipt(scope, "rcpt_1"),
        "receipts": await store.list_receipts(scope, "", 10),
    }


@pytest.mark.parametrize("other", [("local", "ines1"), ("local", "Ines"), ("local", "ines\0"), ("acme", "ines")])
async def test_nothing_crosses_between_scopes(store, scope, other):
    await save(store, scope, FERRY)
    await store.commit(scope, Batch([source("Later", "src_2")], ["src_2"], [EDIT], turn=TURN, receipt=RECEIPT), 0)
    assert await store.find_scope(*other) is None
    stranger = await store.create_scope(*other, 0)
    assert stranger.key != scope.key
    assert all((await everything(store, scope)).values())
    assert not any((await everything(store, stranger)).values())


async def test_a_search_neither_finds_nor_counts_another_scopes_words(store):
    scopes = [await store.create_scope("local", str(n), 0) for n in range(12)]
    for each in scopes:
        await save(store, each, source("ferry 1xferry xferry 2xferry", f"src_{each.number}"))
    for each in scopes:
        matches = await search(store, each, "ferry")
        assert await found(store, each, "ferry") == [f"src_{each.number}"]
        assert (matches.total, list(matches.frequencies.values())) == (1, [1])


async def test_a_scope_keeps_its_key(store, scope):
    assert await store.create_scope("local", "ines", 0) == await store.find_scope("local", "ines") == scope


async def test_a_source_comes_back_as_it_went_in(store, scope):
    odd = source(" a\0b\r\n🌊\ufeff" * 20_000, lane=Lane.EXPLICIT, shared=False, private_to="local", parent="src_0")
    odd = replace(odd, link=b"\0\xff", topic="007", forget_after=1.5, metadata='{"a":1}')
    await store.commit(scope, Batch([odd]), 0)
    assert await store.sources(scope, ["src_1"]) == [odd]


async def test_a_source_is_never_changed(store, scope):
    await save(store, scope, FERRY)
    assert await save(store, scope, source("Another text")) == FERRY
    await store.commit(scope, Batch([source("", status=Status.WITHHELD)], ["src_1"]), 0)
    assert await store.sources(scope, ["src_1"]) == [FERRY]
    assert (await counts(store, scope), await found(store, scope, "another")) == ((1, 0), [])


async def test_a_withheld_mark_is_hidden_until_its_text_takes_its_place(store, scope):
    await store.commit(scope, Batch([replace(FERRY, text="", status=Status.WITHHELD, shared=False)]), 0)
    assert (await counts(store, scope), await store.list_sources(scope, "", 10)) == ((0, 0), [])
    await store.commit(scope, Batch([FERRY], ["src_1"]), 0)
    assert (await counts(store, scope), await store.list_sources(scope, "", 10)) == ((1, 1), [FERRY])


async def test_more_ids_than_one_statement_takes(store, scope):
    many = [source("x", f"src_{n}", link=b"%d" % (n % 600)) for n in range(1200)]
    await store.commit(scope, Batch(many), 0)
    assert len(await store.sources(scope, [f"src_{n}" for n in range(40_000)])) == 1200
    assert await store.linked(scope, {each.link for each in many}) == [replace(each, text="") for each in many]


async def test_all_occurrences_of_one_link_are_found(store, scope):
    many = [source("", f"src_{n}", link=b"link") for n in range(250)]
    await store.commit(scope, Batch(many), 0)
    assert await store.linked(scope, [b"link"]) == many


async def test_occurrences_before_a_parent_are_left_out_unless_they_are_named(store, scope):
    many = [source("", f"src_{n}", link=b"link") for n in range(6)]
    await store.commit(scope, Batch(many), 0)
    assert await store.linked_after(scope, "src_3", [b"link"], ["src_1", "src_5"]) == [many[1], *many[4:]]
    assert await store.linked_after(scope, "src_gone", [b"link"], ["src_1"]) == many


async def test_of_commits_at_one_moment_only_the_faulty_one_fails(store, scope):
    batches = [Batch([source("x", f"src_{n}")], receipt=StoredReceipt(f"rcpt_{n}", b"{}")) for n in range(30)]
    batches[17].sources[0].parent = None
    outcomes = await asyncio.gather(*(store.commit(scope, each, 1) for each in batches), return_exceptions=True)
    assert [at for at, outcome in enumerate(outcomes) if outcome] == [17]
    stored = {each.id for each in await store.list_receipts(scope, "", 100)}
    assert (stored, await store.count(scope)) == ({f"rcpt_{n}" for n in range(30)} - {"rcpt_17"}, 29)


async def test_pages_run_from_the_newest(store, scope):
    for n in range(5):
        await store.commit(scope, Batch([source("x", f"id{n}")], receipt=StoredReceipt(f"id{n}", b"{}")), 0)
    for listing in (store.list_sources, store.list_receipts):
        pages = [[each.id for each in await listing(scope, before, 2)] for before in ("", "id3", "id1", "unknown")]
        assert pages == [["id4", "id3"], ["id2", "id1"], ["id0"], []]


async def test_of_a_passage_that_is_repeated_only_the_first_and_last_copy_are_found(store, scope):
    passages = [Passage((at, at + 5), ["ferri"]) for at in range(0, 24, 6)]
    for id_ in ("src_1", "src_2"):
        await store.save(Analysis(scope, source("ferry " * 4, id_), passages), 0)

    matches = await search(store, scope, "ferry")
    hits = await store.index.hits(scope, matches.numbers, None)
    assert (matches.total, {(hit.source, hit.span[0]) for hit in hits}) == (2, {("src_1", 0), ("src_2", 18)})


async def test_two_workers_index_a_source_once(store, scope):
    await store.commit(scope, Batch([FERRY], ["src_1"]), 0)
    work = [analyse(*each) for each in await store.index.waiting(None, 10)]
    await store.index.add(work, 0)
    await store.index.add(work, 0)
    matches = await search(store, scope, "ferry")
    assert (len(matches.numbers), matches.total, await counts(store, scope)) == (1, 1, (1, 0))


@pytest.mark.parametrize("query", ["tide:2030-05", "NEAR(tide OR", '"tide', "tide* ^ {terms}", "青岛", "किनारे"])
async def test_a_query_is_only_words(store, scope, query):
    await save(store, scope, source("tide 渡轮开往青岛 किनारे"))
    assert await found(store, scope, query) == ["src_1"]
    assert (await store.index.by_words(scope, [query + '"'], Filter(), 10)).numbers == []


async def test_the_first_claim_wins_and_the_loser_writes_nothing(store, scope):
    await store.commit(scope, Batch(claim=TURN), 0)
    with pytest.raises(TurnTakenError):
        await store.commit(scope, Batch([FERRY], edits=[EDIT], claim=replace(TURN, time=2.0)), 0)
    assert {name for name, value in (await everything(store, scope)).items() if value} == {"chains", "turn"}


async def test_a_batch_that_fails_midway_writes_nothing(store, scope):
    with pytest.raises(StoreError):
        await store.commit(scope, Batch([FERRY, source("Broken", "src_2", link=None)]), 0)
    assert await counts(store, scope) == (0, 0)


async def test_a_reply_finds_its_own_turn_by_its_surest_mark(store, scope):
    await store.commit(scope, Batch(claim=TURN), 0)
    for time, marks in ((1.0, (1, 2, 3)), (2.0, (None, 5, 3)), (3.0, (None, None, 6))):
        await store.commit(scope, Batch(turn=replace(TURN, time=time, completed=True, marks=marks)), 0)
    asked = [(1, 5, 6), (None, 5, 6), (None, None, 3), (9, 9, 9), NO_MARKS]
    assert [(await store.turn(scope, b"chain", marks)).attempt for marks in asked] == [0, 1, 1, 2, 2]


async def test_edits_come_with_their_ancestors_only(store, scope):
    child, sibling = ((Edit(id=name, parent="ed_1"), Proof(injected=[name])) for name in ("ed_2", "ed_3"))
    await store.commit(scope, Batch(edits=[EDIT, child, sibling], receipt=replace(RECEIPT, edit="ed_2")), 0)
    assert await store.edits(scope, "ed_2") == [EDIT, child]
    assert await store.proofs("rcpt_1") == [EDIT[1], child[1]]


async def test_a_cycle_of_edits_ends(store, scope, execute):
    await store.commit(scope, Batch(edits=[EDIT]), 0)
    execute("UPDATE edits SET parent = id")
    assert await store.edits(scope, "ed_1") == [EDIT]


@pytest.mark.parametrize("damage", ["'{'", "'7'"])
async def test_a_damaged_record_is_a_store_error(store, scope, execute, damage):
    await store.commit(scope, Batch(edits=[EDIT], turn=TURN), 0)
    execute(f"UPDATE edits SET body = {damage}")
    execute(f"UPDATE turns SET body = {damage}")
    with pytest.raises(StoreError, match="damaged"):
        await store.edits(scope, "ed_1")
    with pytest.raises(StoreError, match="damaged"):
        await store.turn(scope, b"chain", NO_MARKS)


async def test_receipts_are_append_only(store, scope, execute):
    await store.commit(scope, Batch(receipt=RECEIPT), 0)
    await store.commit(scope, Batch(receipt=replace(RECEIPT, signed=b"[]")), 0)
    for statement in ("UPDATE receipts SET signed = '[]'", "DELETE FROM receipts"):
        with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError), match="append-only"):
            execute(statement)
    assert await store.list_receipts(None, "", 10) == [RECEIPT]


async def test_a_public_key_is_never_replaced(store):
    for key in (b"first", b"second"):
        await store.add_public_key("kid", key, 0)
    assert await store.public_keys() == {"kid": b"first"}
