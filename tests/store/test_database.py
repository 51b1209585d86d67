import asyncio
import os
import sqlite3
import stat
import threading
from contextlib import closing

import pytest

from memvouch.store import Batch, StoreError
from memvouch.store.index import Analysis
from memvouch.store.sqlite import SqliteStore
from tests.evidence.samples import source

NOTE = source("The ferry leaves at noon")


async def test_files_are_private_whatever_the_umask(path):
    umask = os.umask(0)
    try:
        store = SqliteStore(path)
        await store.create_scope("local", "ines", 0)
    finally:
        os.umask(umask)
    modes = {each.name: stat.S_IMODE(each.stat().st_mode) for each in (path.parent, *path.parent.iterdir())}
    await store.close()
    assert modes == {"data": 0o700, "memvouch.db": 0o600, "memvouch.db-wal": 0o600, "memvouch.db-shm": 0o600}


async def test_what_is_committed_is_there_after_reopening(store, scope, path):
    await store.commit(scope, Batch([NOTE]), 0)
    await store.tidy()
    await store.close()
    again = SqliteStore(path)
    assert await again.sources(await again.find_scope("local", "ines"), ["src_1"]) == [NOTE]
    await again.close()


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("CREATE TABLE novel (a); PRAGMA user_version = 999", "format 999.*upgrade memvouch"),
        ("CREATE TABLE invoices (a)", "another program's database"),
        ("CREATE TABLE invoices (a); PRAGMA user_version = 1", "another program's database"),
    ],
)
def test_a_database_that_is_not_for_this_version_is_refused_and_left_alone(tmp_path, statement, complaint):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(statement)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=rf"other\.db.*{complaint}"):
        SqliteStore(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize("name", ["notes.txt", "notes.txt/memvouch.db", "."])
def test_a_path_that_is_no_database_is_named(tmp_path, name):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with pytest.raises(StoreError, match=f"cannot open {tmp_path / name}: ."):
        SqliteStore(tmp_path / name)
    assert (tmp_path / "notes.txt").read_text() == "Not a database. " * 100


async def test_damaged_pages_are_a_store_error(store, scope, path):
    await store.commit(scope, Batch([NOTE]), 0)
    await store.close()
    with closing(sqlite3.connect(path)) as db:
        [(page, size)] = db.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name='sources'"
        )
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    damaged = SqliteStore(path)
    with pytest.raises(StoreError, match="SQLITE_CORRUPT"):
        await damaged.sources(scope, ["src_1"])
    await damaged.close()


async def test_a_read_only_database_is_read_and_refuses_writes(store, scope, path):
    await store.commit(scope, Batch([NOTE]), 0)
    await store.close()
    # File modes do not stop root, but SQLite never writes to a file whose header has an unknown write version.
    with path.open("r+b") as file:
        file.seek(18)
        file.write(b"\x03")
    read_only = SqliteStore(path)
    assert await read_only.sources(scope, ["src_1"]) == [NOTE]
    with pytest.raises(StoreError, match="SQLITE_READONLY"):
        await read_only.save(Analysis(scope, source("More", "src_2")), 0)
    await read_only.close()


async def test_a_write_waits_for_a_lock_while_reads_go_on(store, scope, path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked"):
            await store.commit(scope, Batch([NOTE]), 0.01)
        waiting = asyncio.create_task(store.commit(scope, Batch([NOTE]), 30))
        assert await store.count(scope) == 0
        assert not waiting.done()
    await waiting
    assert await store.count(scope) == 1


@pytest.mark.parametrize("attempt", range(5))
async def test_several_first_starts_at_once_share_one_database(path, attempt):
    together = threading.Barrier(4)

    def start():
        together.wait()
        return SqliteStore(path)

    stores = await asyncio.gather(*(asyncio.to_thread(start) for _ in range(together.parties)))
    scopes = {await store.create_scope("local", "ines", 30) for store in stores}
    for store in stores:
        await store.close()
    assert len(scopes) == 1


async def test_a_long_wal_is_cut_by_tidying_and_not_by_the_next_commit(store, scope, path, monkeypatch):
    monkeypatch.setattr("memvouch.store.database._WAL_PAGES", 200)
    await store.commit(scope, Batch([source("word " * 200_000)]), 0)
    wal = path.with_name(f"{path.name}-wal")
    assert wal.stat().st_size > 1_000_000

    await store.tidy()

    assert wal.stat().st_size == 0
