import sqlite3
from contextlib import closing

import pytest

from memvouch.store.sqlite import SqliteStore
from tests.support import postgres


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "memvouch.db"


@pytest.fixture
async def store(path, database_of):
    if url := database_of(path.parent):
        from memvouch.store.postgres import PostgresStore

        opened = PostgresStore(url)
    else:
        opened = SqliteStore(path)
    yield opened
    await opened.close()


@pytest.fixture
def execute(store, path, database_of):
    """Runs a statement behind the store's back."""

    def run(statement):
        url = database_of(path.parent)
        with closing(postgres.as_superuser(url) if url else sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(statement)

    return run


@pytest.fixture
async def scope(store):
    return await store.create_scope("local", "ines", 0)
