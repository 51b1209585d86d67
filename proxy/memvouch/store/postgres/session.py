"""One connection to PostgreSQL, in the shape of `store.sql.Connection`."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import psycopg
from psycopg import RawCursor
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Dumper, Loader
from psycopg.pq import Format
from psycopg.types.numeric import Int8BinaryDumper, NumericBinaryLoader

from memvouch.store.postgres import dialect
from memvouch.store.postgres.address import Address

_PREPARED_STATEMENTS = 400
_SETTINGS = """
SELECT set_config('search_path', concat_ws(',', 'memvouch',
    (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector')), false);
-- What has been acknowledged must outlive a crash of the server. A stricter setting stands.
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
-- A replica that is frozen, or cut off, must let go of its locks.
SET idle_in_transaction_session_timeout = '15s';
SET lock_timeout = '500ms';
-- Every query has its index. A plan that was made while a table was empty would go on scanning it.
SET enable_seqscan = off;
SET jit = off;
"""


class _TextDumper(Dumper):
    oid, format = psycopg.postgres.types["text"].oid, Format.BINARY

    def dump(self, obj: str) -> bytes:
        return dialect.escaped(obj).encode()


class _ArrayDumper(Dumper):
    def dump(self, obj: dialect.ArrayLiteral) -> bytes:
        return obj.text.encode()


class _TextLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        return dialect.unescaped(str(data, "utf-8"))


class _SumLoader(Loader):
    """The sum of integers is an integer, as in SQLite."""

    format = Format.BINARY

    def load(self, data: Buffer) -> int | float:
        number = NumericBinaryLoader(self.oid).load(data)
        return int(number) if number == int(number) else float(number)


_ADAPTERS = AdaptersMap(psycopg.adapters)
_ADAPTERS.register_dumper(str, _TextDumper)
# By its size, an integer would get one of three types, and each statement be prepared for all of them.
_ADAPTERS.register_dumper(int, Int8BinaryDumper)
_ADAPTERS.register_dumper(dialect.ArrayLiteral, _ArrayDumper)
_ADAPTERS.register_loader("text", _TextLoader)
_ADAPTERS.register_loader("numeric", _SumLoader)


def connect(address: Address) -> psycopg.Connection[Any]:
    parameters: dict[str, Any] = {"connect_timeout": 5, **address.parameters}
    return psycopg.connect(autocommit=True, context=_ADAPTERS, prepare_threshold=2, **parameters)


class Session:
    """Any method may raise psycopg.Error."""

    def __init__(self, address: Address) -> None:
        self.connection = connect(address)
        self.connection.prepared_max = _PREPARED_STATEMENTS
        # The value of `memvouch.scope` outside a transaction.
        self.fence = ""
        self._is_configured = False

    def configure(self) -> None:
        if not self._is_configured:
            self.script(_SETTINGS)
            self._is_configured = True

    def script(self, statements: str) -> None:
        """In PostgreSQL's own spelling, and in one round trip."""
        self.connection.execute(statements.encode(), prepare=False)

    def execute(self, query: str, values: Any = (), /) -> RawCursor[Any]:
        statement, parameters = dialect.bound(query, values)
        return RawCursor(self.connection).execute(statement.encode(), parameters, binary=True)

    def executemany(self, query: str, rows: Iterable[Any], /) -> None:
        for statement, parameters in _runs(query, rows):
            RawCursor(self.connection).executemany(statement, parameters)

    def first_rows(self, query: str, rows: Iterable[Any]) -> list[Any]:
        """Like `executemany`, which does not wait for each answer, and gives each one's first row or None."""
        found = []
        for statement, parameters in _runs(query, rows):
            cursor = RawCursor(self.connection)
            cursor.executemany(statement, parameters, returning=True)
            for _ in parameters:
                found.append(cursor.fetchone())
                cursor.nextset()
        return found

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> None:
        """Ends the transaction that was begun."""
        if not kind:
            self.script("COMMIT")
        elif not self.connection.closed:
            self.connection.rollback()

    def has_hung_up(self) -> bool:
        """A server that was restarted has left a last message on each idle connection, and then closed it."""
        try:
            self.connection.pgconn.consume_input()
            self.connection.pgconn.consume_input()
        except psycopg.Error:
            return True
        return False

    def cut(self) -> None:
        """From another thread: makes the one that waits for the server stop waiting."""
        with suppress(OSError, psycopg.Error), socket.socket(fileno=socket.dup(self.connection.fileno())) as own:
            own.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.connection.close()


def _runs(query: str, rows: Iterable[Any]) -> Iterator[tuple[bytes, list[Any]]]:
    """Rows with None in other places take another statement."""
    for statement, run in groupby([dialect.bound(query, row) for row in rows], key=lambda each: each[0]):
        yield statement.encode(), [parameters for _, parameters in run]
