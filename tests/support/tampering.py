"""Reads and changes a proxy's SQLite file behind its back."""

import sqlite3
from contextlib import closing


def _opened(proxy):
    return closing(sqlite3.connect(proxy.data / "memvouch.db", isolation_level=None))


def rows(proxy, query, *values):
    with _opened(proxy) as db:
        return db.execute(query, values).fetchall()


def tamper(proxy, statements, *values):
    """Receipts too, which the store guards. With `values` it takes one statement."""
    with _opened(proxy) as db:
        for verb in ("changed", "deleted"):
            db.execute(f"DROP TRIGGER IF EXISTS receipts_are_never_{verb}")
        db.execute(statements, values) if values else db.executescript(statements)
