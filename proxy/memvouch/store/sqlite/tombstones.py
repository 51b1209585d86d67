"""Tombstones, and where SQLite may have left a copy of a row that it moved."""

from sqlite3 import Connection

from memvouch.store.sql import rows
from memvouch.store.sql.tombstones import *  # noqa: F403

# A page holds fewer rows than this, and a move reaches no further than two pages.
_MOVED_ROWS = 400


def note_move(db: Connection, table: str, low: int, high: int) -> None:
    """Call after rows in this range were deleted or grew. Appending, or shrinking to a few bytes, moves nothing."""
    query = """INSERT INTO moved (name, low, high) VALUES (?, max(0, ?), ?)
               ON CONFLICT DO UPDATE SET high = max(high, excluded.high), times = times + 1"""
    reach = _MOVED_ROWS << 7 if table == "passages" else _MOVED_ROWS
    db.execute(query, (table, (low - reach) // reach * reach, high + reach))


def was_moved(db: Connection, table: str, numbers: list[int]) -> bool:
    query = "SELECT 1 FROM moved, json_each(?) WHERE name = ? AND value BETWEEN low AND high LIMIT 1"
    return bool(db.execute(query, (rows.listed(numbers), table)).fetchall())


def note_deletion(db: Connection, scope: int) -> None:
    """A row that is gone may have left a copy when it was moved, and no erasure can name it. A purge then vacuums."""
    note_move(db, f"scope {scope}", 0, 0)


def has_deletions(db: Connection, scope: int) -> bool:
    return was_moved(db, f"scope {scope}", [0])
