"""PostgreSQL's part in the transactions that both databases share."""

from collections.abc import Sequence
from typing import Any

from memvouch.store.index import Analysis
from memvouch.store.postgres import words
from memvouch.store.postgres.session import Session
from memvouch.store.sql import engine
from memvouch.store.sql.words import LOW_BITS, next_number


class PostgresEngine(engine.Engine[Session]):
    add_terms, remove_terms = staticmethod(words.add), staticmethod(words.remove)

    def last_number(self, db: Session, table: str) -> int:
        """From the sequence, since the table's last rows may be hidden from this scope."""
        query = "SELECT coalesce(pg_sequence_last_value(CAST(pg_get_serial_sequence(?, ?) AS regclass)), 0)"
        return int(db.execute(query, (table, "rowid" if table == "edits" else "number")).fetchall()[0][0])

    def write_rows(self, db: Session, table: str, query: str, rows: Sequence[Any]) -> list[int | None]:
        return [row and row[0] for row in db.first_rows(query, rows)]

    def passage_numbers(self, db: Session, analysis: Analysis) -> list[int]:
        drawn = db.execute("SELECT nextval('passage_numbers') FROM generate_series(1, ?)", (len(analysis.passages),))
        return [
            next_number((number - 1) << LOW_BITS, analysis.source, len(passage.terms))
            for (number,), passage in zip(sorted(drawn), analysis.passages, strict=True)
        ]


engine.register(Session, PostgresEngine())
