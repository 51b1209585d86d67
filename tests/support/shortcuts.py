"""Spares the tests work that hundreds of them would repeat with the same result. The real code does it, once."""

import sqlite3
from contextlib import closing, contextmanager
from functools import cache, lru_cache

import pytest

from memvouch.evidence import facts, words
from memvouch.store import database

remembered = lru_cache(maxsize=20_000)
_migrate = database.migrate


@contextmanager
def reading_each_text_once():
    """The long histories are the same prose in every test, and these are pure functions of it."""
    index_terms, statements = remembered(words.index_terms), remembered(facts.statements)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words, "index_terms", lambda text: list(index_terms(text)))
        patch.setattr(facts, "statements", lambda text, spans: list(statements(text, tuple(spans))))
        yield


@cache
def _empty_store():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        _migrate(connection)
        return connection.serialize()


def migrate_by_copying(connection):
    """A new file is given the pages of a migrated one. Any other is migrated as usual."""
    if connection.execute("PRAGMA page_count").fetchone() == (0,):
        with closing(sqlite3.connect(":memory:")) as template:
            template.deserialize(_empty_store())
            template.backup(connection)
    _migrate(connection)
