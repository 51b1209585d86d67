"""SQLite's part in the transactions that both databases share."""

from sqlite3 import Connection

from memvouch.store.index import Analysis
from memvouch.store.sql import engine
from memvouch.store.sqlite import tombstones, words


class SqliteEngine(engine.Engine[Connection]):
    add_terms, remove_terms = staticmethod(words.add), staticmethod(words.remove)
    note_move, was_moved = staticmethod(tombstones.note_move), staticmethod(tombstones.was_moved)
    note_deletion, has_deletions = staticmethod(tombstones.note_deletion), staticmethod(tombstones.has_deletions)

    def last_number(self, db: Connection, table: str) -> int:
        return int(db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()[0])

    def passage_numbers(self, db: Connection, analysis: Analysis) -> list[int]:
        numbers = [self.last_number(db, "passages")]
        for passage in analysis.passages:
            numbers.append(words.next_number(numbers[-1], analysis.source, len(passage.terms)))
        return numbers[1:]

    def note_write(self, db: Connection, table: str, number: int) -> None:
        if number != self.last_number(db, table):
            tombstones.note_move(db, table, number, number)


engine.register(Connection, SqliteEngine())
