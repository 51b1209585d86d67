"""FTS5, which lists the passages that hold each term."""

from collections.abc import Collection, Sequence
from sqlite3 import Connection

import msgspec
import numpy as np
from numpy.typing import NDArray

from memvouch.evidence.sources import Scope
from memvouch.store.index import Filter, Matches
from memvouch.store.sql import words
from memvouch.store.sql.rows import listed
from memvouch.store.sql.words import next_number as next_number
from memvouch.store.sql.words import passing as passing


def add(db: Connection, scope: Scope, number: int, terms: str) -> None:
    db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (number, _scoped(scope, terms)))


def remove(db: Connection, scope: Scope, passages: Sequence[tuple[int, str]]) -> None:
    """Takes each passage's number, with the very terms that were added."""
    held = [(number, set(terms.split())) for number, terms in sorted(passages)]
    tokens = {term: _token(scope, term) for term in set[str]().union(*(terms for _, terms in held))}
    gone = {number: " ".join(map(tokens.__getitem__, terms)) for number, terms in held}
    # One statement, since after each this thread has to win the interpreter back from the event loop.
    query = "INSERT INTO words (words, rowid, terms) SELECT 'delete', CAST(key AS INTEGER), value FROM json_each(?)"
    db.execute(query, (msgspec.json.encode(gone).decode(),))


def _scoped(scope: Scope, terms: str) -> str:
    return " ".join([_token(scope, term) for term in set(terms.split())])


def _token(scope: Scope, term: str) -> str:
    return f"{scope.number}x{words.token(scope, term).hex()}"


def search(db: Connection, scope: Scope, terms: Collection[str], only: Filter, limit: int) -> Matches:
    def holding(groups: Sequence[Sequence[str]], most: int) -> list[NDArray[np.int64]]:
        return [_holding(db, " AND ".join([_token(scope, term) for term in group]), most) for group in groups]

    return words.search(db, scope, terms, only, limit, holding)


def _holding(db: Connection, expression: str, most: int) -> NDArray[np.int64]:
    query = "SELECT group_concat(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?)"
    return np.fromstring(db.execute(query, (expression, most)).fetchone()[0] or "", np.int64, sep=",")


def findable(db: Connection, numbers: Collection[int]) -> dict[int, bool]:
    """Those of the passages that can still be found, and whether each is withdrawn."""
    # One row, since handing each over would cost more than looking it up.
    query = """SELECT json_group_array(iif(withdrawn, -number, number))
               FROM json_each(?) CROSS JOIN passages ON number = value WHERE terms != ''"""
    found = msgspec.json.decode(db.execute(query, (listed(numbers),)).fetchone()[0]) if numbers else ()
    return {abs(number): number < 0 for number in found}
