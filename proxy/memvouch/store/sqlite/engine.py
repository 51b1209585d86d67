"""SQLite's part in the transactions that both databases share."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from memvouch.evidence.sources import Scope
from memvouch.store.index import Analysis
from memvouch.store.sql import engine
from memvouch.store.sqlite import tombstones, words


class SqliteEngine(engine.Engine[Connection]):
    remove_terms = staticmethod(words.remove)
    note_move, was_moved = staticmethod(tombstones.note_move), staticmethod(tombstones.was_moved)
    note_deletion, has_deletions = staticmethod(tombstones.note_deletion), staticmethod(tombstones.has_deletions)

    def last_number(self, db: Connection, table: str) -> int:
        return int(db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()[0])

    def passage_numbers(self, db: Connection, analysis: Analysis) -> list[int]:
        numbers = [self.last_number(db, "passages")]
        for passage in analysis.passages:
            numbers.append(words.next_number(numbers[-1], analysis.source, len(passage.terms)))
        return numbers[1:]

    def write_rows(self, db: Connection, table: str, query: str, rows: Sequence[Any]) -> list[int | None]:
        # RETURNING makes a temporary table for each row, which costs more than the row. Nearly all are new.
        adding, cursor = f"{query.partition('ON CONFLICT')[0]} ON CONFLICT DO NOTHING", db.cursor()
        return [
            cursor.lastrowid if cursor.execute(adding, row).rowcount else self._fill_in(db, table, query, row)
            for row in rows
        ]

    def _fill_in(self, db: Connection, table: str, query: str, row: Any) -> int | None:
        found: list[tuple[int | None]] = db.execute(query, row).fetchall()
        [(number,)] = found or [(None,)]
        if number and number != self.last_number(db, table):
            tombstones.note_move(db, table, number, number)
        return number

    def add_terms(self, db: Connection, scope: Scope, passages: Sequence[tuple[int, str]]) -> None:
        for number, terms in passages:
            words.add(db, scope, number, terms)


engine.register(Connection, SqliteEngine())
