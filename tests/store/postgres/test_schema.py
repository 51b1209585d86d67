"""The tables, their fence, and what is refused at the door."""

import asyncio
import sqlite3
from contextlib import closing

import psycopg
import pytest

from memvouch.context.view import Edit, Proof
from memvouch.memory.analysis import analyse
from memvouch.store import Batch, StoredReceipt, StoreError
from memvouch.store.database import migrate
from memvouch.store.postgres import PostgresStore, moving, schema
from memvouch.store.postgres.address import Address
from tests.evidence.samples import source
from tests.support.postgres import PASSWORD, as_superuser, name_in

COLUMNS = """SELECT table_name::text, array_agg(column_name::text ORDER BY ordinal_position)
             FROM information_schema.columns WHERE table_schema = 'memvouch' GROUP BY table_name"""
ADDED_COLUMNS = {"edits": ["rowid"], "logs": ["home"], "vectors": ["bits"]}


def test_both_databases_have_the_same_tables(database_url):
    """A script in store/migrations needs its match in store/postgres/migrations."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as lite, as_superuser(database_url) as db:
        migrate(lite)
        expected = {
            name: {*(row[1] for row in lite.execute(f"PRAGMA table_info({name})")), *ADDED_COLUMNS.get(name, ())}
            for name in moving.tables_of(lite)
        }
        found = {name: set(columns) for name, columns in db.execute(COLUMNS) if name not in moving.POSTGRES_ONLY}

        assert found == expected
        assert lite.execute("PRAGMA user_version").fetchone() == db.execute("SELECT number FROM format").fetchone()


async def test_a_query_that_forgets_its_scope_still_sees_no_other(store, database_url):
    ines, omar = [await store.create_scope(tenant, "default", 5) for tenant in ("ines", "omar")]
    for scope in (ines, omar):
        await store.save(analyse(scope, source(f"The ferry of {scope.tenant} leaves at noon")), 5)
        edits, receipt = [(Edit(id="ed_1"), Proof())], StoredReceipt(f"rcpt_{scope.tenant}", b"{}")
        await store.commit(scope, Batch(edits=edits, receipt=receipt), 5)
    fenced = store.sql.within(ines)

    for table in ("sources", "passages", "words", "vectors", "edits", "receipts"):
        query = f"SELECT DISTINCT scope FROM {table} ORDER BY scope"
        assert await store.sql.rows(query) == [(ines.number,), (omar.number,)]
        assert await fenced.rows(query) == [(ines.number,)]
    assert await fenced.rows("SELECT key FROM scopes") == [(ines.key,)]
    assert await fenced.write(lambda db: db.execute("UPDATE sources SET topic = 'x'").rowcount, 5) == 1
    with pytest.raises(StoreError, match="InsufficientPrivilege"):
        await fenced.write(lambda db: db.execute("INSERT INTO tombstones VALUES (?, 1, 1)", (omar.number,)), 5)
    # The role owns the tables, and is held to the policy all the same.
    with psycopg.connect(database_url) as bare:
        assert bare.execute("SELECT count(*) FROM memvouch.sources").fetchone() == (0,)
        scoped = {name for name, columns in bare.execute(COLUMNS) if "scope" in columns}
        assert {
            name for name in scoped if bare.execute(f"SELECT row_security_active('memvouch.{name}')").fetchone()[0]
        } == scoped


async def test_the_planner_keeps_no_sample_of_any_text(store, database_url):
    scope = await store.create_scope("local", "zanzibar", 5)
    for n in range(3):
        await store.save(analyse(scope, source("zanzibar", f"src_{n}", topic="zanzibar", metadata="zanzibar")), 5)

    with as_superuser(database_url) as db:
        db.execute("ANALYZE scopes, sources, passages")
        sampled = repr(
            db.execute(
                "SELECT most_common_vals::text, histogram_bounds::text FROM pg_stats WHERE schemaname = 'memvouch'"
            ).fetchall()
        )

    assert ("src_1" in sampled, "zanzibar" in sampled) == (True, False)


def test_a_role_that_bypasses_the_fence_is_warned_of(cluster, database_url, caplog):
    schema.opened(Address.of(database_url)).close()
    assert caplog.messages == []

    schema.opened(Address.of(cluster.url(name_in(database_url), user="postgres"))).close()
    assert caplog.messages == ["row_security_bypassed"]


async def test_text_that_postgresql_cannot_hold_comes_back_as_it_was(store):
    texts = ["a\0b", "\ud83d", "\ud83c\udf0a", "🌊", "\uffff", "\uffff0000", "\uffffffff0000\0", "\\u0000"]
    for text in texts:
        scope = await store.create_scope("local", text.encode(errors="replace").decode(), 5)
        odd = source(text, id_ := f"src_{texts.index(text)}", topic=text, metadata=text)
        await store.commit(scope, Batch([odd]), 5)

        assert await store.sources(scope, [id_]) == [odd]
        assert await store.sql.rows("SELECT id FROM sources WHERE text = ?", (text,)) == [(id_,)]


async def test_replicas_that_start_together_make_the_tables_once(new_database):
    url = new_database(template="template1")

    stores = await asyncio.gather(*(asyncio.to_thread(PostgresStore, url) for _ in range(3)))

    assert len({(await each.ledger.own.head()).name for each in stores}) == 1
    for each in stores:
        await each.close()


def test_a_database_that_cannot_serve_is_refused_with_the_remedy(new_database):
    with pytest.raises(StoreError, match="as a superuser, run `CREATE EXTENSION vector`"):
        PostgresStore(new_database(template="template0"))
    with as_superuser(url := new_database()) as db:
        db.execute("UPDATE format SET number = 999")
        with pytest.raises(StoreError, match=r"format 999.*upgrade memvouch"):
            PostgresStore(url)
        db.execute("DROP TABLE format")
        with pytest.raises(StoreError, match="another program's"):
            PostgresStore(url)


@pytest.mark.parametrize(
    ("user", "after", "said"),
    [
        ("memvouch:s3cret", "", "password authentication failed"),
        ("memvouch", "&password=s3cret", "password authentication failed"),
        ("memvouch:x@s3cret", "", "%40"),
        ("memvouch:s3cret/x", "", "%2F"),
        ("memvouch:s3cret%zz", "", "%25"),
        ("memvouch:s3cret", "&pasword=s3cret", "does not know"),
        (f"memvouch:{PASSWORD}", "&dbname=none&sslpassword=s3cret", 'database "none" does not exist'),
    ],
)
def test_no_message_holds_the_password(cluster, user, after, said):
    with pytest.raises(StoreError, match=said) as raised:
        PostgresStore(cluster.url("postgres", user=user) + after)

    assert "s3cret" not in str(raised.value)
    assert PASSWORD not in str(raised.value)
