"""Moves a SQLite store into an empty PostgreSQL one, row for row, in one transaction that ends with a comparison."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import Any

import psycopg
from msgspec import Struct

from memvouch.evidence.sources import Scope
from memvouch.store import StoreError
from memvouch.store.postgres import schema, words
from memvouch.store.postgres.address import Address
from memvouch.store.postgres.pool import cause_of
from memvouch.store.postgres.session import Session
from memvouch.store.sql.rows import SCOPE
from memvouch.store.sql.words import LOW_BITS
from memvouch.store.sqlite import files
from memvouch.store.sqlite.ledger import LAST_LOGGED

# Each database's own. `words` is built again from the passages.
SQLITE_ONLY = ("moved", "sqlite_", "words")
POSTGRES_ONLY = ("format", "unlogged_receipts", "words")
# A store that holds nothing has rows in these, from its scripts or from a server that was started on it.
_BOOKKEEPING = {"arrivals", "counting", "logs", "models", "progress", "public_keys", "salts"}
_COLUMNS = """SELECT attname::text, typname::text FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
              WHERE attrelid = CAST(? AS regclass) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
_SEQUENCES = """SELECT table_name::text, column_name::text FROM information_schema.columns
                WHERE table_schema = 'memvouch' AND is_identity = 'YES'"""
_PASSAGES_AT_ONCE = 2000
# SQLite does not hold a column to its type.
_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "bool": bool,
    "float8": float,
    "bytea": lambda value: value.encode() if isinstance(value, str) else value,
}
Row = Sequence[Any]


class Moved(Struct, frozen=True):
    """How many rows each table has. If `earlier`, this very store had been moved there before."""

    rows: dict[str, int]
    earlier: bool = False


class _Table(Struct, frozen=True):
    name: str
    types: dict[str, str]

    @property
    def columns(self) -> str:
        return ", ".join(f'"{name}"' for name in self.types)

    def rows_in(self, source: sqlite3.Connection) -> Iterator[Row]:
        conversions = [(at, _CONVERSIONS[kind]) for at, kind in enumerate(self.types.values()) if kind in _CONVERSIONS]
        for row in map(list, source.execute(f"SELECT {self.columns} FROM {self.name}")):
            for at, convert in conversions:
                row[at] = None if row[at] is None else convert(row[at])
            yield row


class _Digest(Struct):
    """Of rows, in any order."""

    count: int = 0
    total: int = 0

    def of(self, rows: Iterable[Row]) -> "_Digest":
        for row in rows:
            self.add(row)
        return self

    def add(self, row: Row) -> None:
        self.count += 1
        self.total += int.from_bytes(blake2b(repr(tuple(row)).encode(), digest_size=16).digest())


def move(path: Path, address: Address, *, is_copy: bool, on_table: Callable[[str], None]) -> Moved:
    """Blocks. The file is only brought up to the present format. `is_copy` makes the log fork when it is served."""
    if files.is_in_use(path):
        raise StoreError(f"{path} is in use; stop the server first")
    try:
        files.check(path)
    except StoreError as error:
        raise StoreError(f"cannot use {path}: {error}") from None
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as source, closing(schema.opened(address)) as target:
            # Whatever is started meanwhile cannot write.
            source.execute("BEGIN IMMEDIATE")
            target.configure()
            with target:
                target.script(f"BEGIN; SET LOCAL memvouch.scope = '{schema.EVERY_SCOPE}'")
                target.script("SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL enable_seqscan = on")
                return _move(source, target, is_copy, on_table)
    except (sqlite3.Error, psycopg.Error) as error:
        cause = cause_of(error) if isinstance(error, psycopg.Error) else f"SQLite: {type(error).__name__}"
        raise StoreError(f"the move failed ({cause}); it is safe to repeat") from None


def tables_of(source: sqlite3.Connection) -> list[str]:
    names = (name for (name,) in source.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name"))
    return [name for name in names if not name.startswith(SQLITE_ONLY)]


def _move(source: sqlite3.Connection, target: Session, is_copy: bool, on_table: Callable[[str], None]) -> Moved:
    tables = [_table(name, source, target) for name in tables_of(source)]
    if earlier := _earlier(source, target, tables):
        return earlier
    _require_empty(target, tables)
    query = "SELECT relname::text FROM pg_class WHERE relnamespace = 'memvouch'::regnamespace AND relforcerowsecurity"
    fenced = [name for (name,) in target.execute(query)]
    # COPY refuses a table to which row-level security applies. Nobody else sees it lifted.
    target.script("".join(f"ALTER TABLE {name} NO FORCE ROW LEVEL SECURITY;" for name in fenced))
    digests = {}
    for table in tables:
        on_table(table.name)
        if table.name in _BOOKKEEPING:
            target.script(f"DELETE FROM {table.name}")
        digests[table.name] = _copy(target, table, table.rows_in(source))
    on_table("words")
    _copy(target, _Table("words", dict.fromkeys(("scope", "term", "passage"), "int8")), _postings(source))
    target.script("".join(f"ALTER TABLE {name} FORCE ROW LEVEL SECURITY;" for name in fenced))
    _continue_numbers(source, target)
    # A receipt that the log has passed over was put in by hand, and must not get a leaf now.
    (last,) = source.execute(f"SELECT {LAST_LOGGED}", {"size": 1 << 62}).fetchone()
    query = """DELETE FROM unlogged_receipts WHERE number <= ?
               OR number IN (SELECT number FROM receipts JOIN leaves USING (id))"""
    target.execute(query, (last,))
    target.execute("UPDATE logs SET home = iif(?, 'elsewhere', home())", (is_copy,))
    target.execute("UPDATE format SET origin = ?", (_fingerprint(digests),))
    target.script(f"ANALYZE {', '.join(table.name for table in tables)}, words")
    return Moved({name: digest.count for name, digest in digests.items()})


def _table(name: str, source: sqlite3.Connection, target: Session) -> _Table:
    if target.execute("SELECT to_regclass(?) IS NULL", (name,)).fetchall()[0][0]:
        raise StoreError(f"the file has a table `{name}` that is not memvouch's; nothing was moved")
    own = {"rowid", *(row[1] for row in source.execute(f"PRAGMA table_info({name})"))}
    return _Table(name, {column: kind for column, kind in target.execute(_COLUMNS, (name,)) if column in own})


def _earlier(source: sqlite3.Connection, target: Session, tables: Sequence[_Table]) -> Moved | None:
    if source.execute("SELECT salt FROM salts").fetchall() != target.execute("SELECT salt FROM salts").fetchall():
        return None
    digests = {table.name: _Digest().of(table.rows_in(source)) for table in tables}
    if target.execute("SELECT origin FROM format").fetchall() != [(_fingerprint(digests),)]:
        raise StoreError(
            "this store was moved there before, and the file has changed since. Nothing was moved: "
            "`memvouch export` and `memvouch import` bring over what is new"
        )
    return Moved({name: digest.count for name, digest in digests.items()}, earlier=True)


def _require_empty(target: Session, tables: Sequence[_Table]) -> None:
    if schema.has_others(target):
        raise StoreError("another memvouch is connected to that database; stop it first")
    target.script(f"LOCK {', '.join(table.name for table in tables)}")
    for name in sorted({table.name for table in tables} - _BOOKKEEPING):
        if target.execute(f"SELECT 1 FROM {name} LIMIT 1").fetchall():
            raise StoreError(
                f"that database holds another store (it has rows in `{name}`), and nothing was moved: "
                "name an empty one, or merge the two with `memvouch export` and `memvouch import`"
            )


def _copy(target: Session, table: _Table, rows: Iterable[Row]) -> _Digest:
    """Writes the rows, and holds all that the table gives back to them."""
    sent, types = _Digest(), list(table.types.values())
    with target.connection.cursor() as cursor:
        with cursor.copy(f"COPY {table.name} ({table.columns}) FROM STDIN (FORMAT BINARY)".encode()) as copy:
            copy.set_types(types)
            for row in rows:
                try:
                    copy.write_row(row)
                except (TypeError, AttributeError, OverflowError):
                    raise StoreError(f"a row of `{table.name}` is damaged; nothing was moved") from None
                sent.add(row)
        with cursor.copy(f"COPY {table.name} ({table.columns}) TO STDOUT (FORMAT BINARY)".encode()) as copy:
            copy.set_types(types)
            if _Digest().of(copy.rows()) != sent:
                raise StoreError(f"`{table.name}` did not arrive as it was sent; nothing was moved")
    return sent


def _postings(source: sqlite3.Connection) -> Iterator[Row]:
    for row in source.execute(f"SELECT {SCOPE} FROM scopes").fetchall():
        scope = Scope(*row)
        passages = source.execute("SELECT number, terms FROM passages WHERE scope = ?", (scope.number,))
        while some := passages.fetchmany(_PASSAGES_AT_ONCE):
            yield from ((scope.number, *posting) for posting in sorted(words.postings(scope, some)))


def _continue_numbers(source: sqlite3.Connection, target: Session) -> None:
    """Also past those of rows that have been deleted, since marks and arrivals refer to them."""
    used = dict(source.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
    for table, column in target.execute(_SEQUENCES).fetchall():
        query = f"SELECT setval(pg_get_serial_sequence(?, ?), greatest(max({column}), ?) + 1, FALSE) FROM {table}"
        target.execute(query, (table, column, used.get(table, 0)))
    following = f"(SELECT coalesce(max(number), 0) >> {LOW_BITS} FROM passages) + 1"
    target.execute(f"SELECT setval('passage_numbers', {following}, FALSE)")


def _fingerprint(digests: dict[str, _Digest]) -> str:
    """An upgrade adds empty tables, and does not make it another store."""
    held = sorted((name, each.total) for name, each in digests.items() if each.count and name not in _BOOKKEEPING)
    return blake2b(repr(held).encode(), digest_size=16).hexdigest()
