"""Reads the passages that a search found, and those beside them."""

from collections.abc import Collection
from operator import attrgetter
from sqlite3 import Connection
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from memvouch.evidence.sources import Scope
from memvouch.store.index import Hit
from memvouch.store.sql.hits import COLUMNS, JOINS, hits_of
from memvouch.store.sql.rows import listed
from memvouch.store.sqlite import words

if TYPE_CHECKING:
    from memvouch.store.sqlite.shelves import Shelf

# A place has a passage for each branch of the conversation, and an application's preamble has thousands.
BRANCHES = 4
_HITS = f"""SELECT {COLUMNS} FROM json_each(:numbers) AS wanted CROSS JOIN passages ON passages.number = wanted.value
            {JOINS} WHERE passages.scope = :scope AND terms != ''"""


def read(db: Connection, scope: Scope, numbers: Collection[int], model: str | None) -> list[Hit]:
    values = {"scope": scope.number, "numbers": listed(sorted({*numbers})), "model": model}
    return hits_of(db.execute(_HITS, values).fetchall()) if numbers else []


def through(shelf: "Shelf", db: Connection, scope: Scope, numbers: Collection[int]) -> list[Hit]:
    """As `read`, but takes what it can from the shelf."""
    kept = shelf.hits
    known = kept.keys() & numbers
    hits = read(db, scope, {*numbers} - known, shelf.model)
    shelf.keep_hits(hits)
    for number, withdrawn in words.findable(db, known).items():
        hit = kept[number]
        hits.append(hit if hit.withdrawn == withdrawn else replace(hit, withdrawn=withdrawn))
    return sorted(hits, key=attrgetter("number"))


def around(db: Connection, hits: Collection[Hit], reach: int) -> set[int]:
    beside = "SELECT * FROM (SELECT number FROM passages WHERE thread = ? AND place BETWEEN ? AND ? LIMIT ?)"
    places = [value for hit in hits for value in (hit.thread, hit.place - reach, hit.place + reach, BRANCHES * reach)]
    query = f"SELECT json_group_array(number) FROM ({' UNION ALL '.join([beside] * len(hits))})"
    return msgspec.json.decode(db.execute(query, places).fetchone()[0], type=set[int]) if hits else set()
