"""The one way in which a source's row is written."""

from collections.abc import Sequence

import msgspec

from memvouch.evidence.sources import Scope, Source
from memvouch.store.sql import Connection, engine
from memvouch.store.sql.rows import SOURCE_COLUMNS


def insert_source(db: Connection, scope: Scope, source: Source) -> int | None:
    return insert_sources(db, scope, [source])[0]


def insert_sources(db: Connection, scope: Scope, sources: Sequence[Source]) -> list[int | None]:
    """Each new row's number. A source is never changed, but it may take the place of a mark that withheld it."""
    query = f"""INSERT INTO sources (scope, {SOURCE_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (scope, id) DO UPDATE
                SET text = excluded.text, status = excluded.status, shared = excluded.shared
                WHERE sources.status = 'withheld' AND excluded.status != 'withheld' RETURNING number"""
    rows = [(scope.number, *msgspec.structs.astuple(source)[:-1]) for source in sources]
    return engine.of(db).write_rows(db, "sources", query, rows)
