"""An SQLite file, used from the event loop without ever waiting on it.

A small read or write takes less time than handing it to a thread, so it runs in place, and a lock
is waited for by sleeping and trying again. Anything heavy goes to a thread, as does what meets a long text.
"""

import asyncio
import errno
import os
import re
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from sqlite3 import Connection
from typing import Any, TypeVar

from memvouch.evidence.sources import Scope
from memvouch.store import StoreError

T = TypeVar("T")
_START_UP_PATIENCE = 10.0
# For each of five connections. One drops its pages whenever another has written, so more would seldom be of use.
_CACHE_KIB = 2000
_TRUNCATE_MILLISECONDS = 100
# To read a value of this many bytes takes about a millisecond.
_LONGEST_IN_PLACE = 500_000
# Of 4 KiB each.
_WAL_PAGES = 8000
_SCRIPT = re.compile(r"\d{4}_\w+\.sql")
_TABLES_OF_EVERY_FORMAT = {"scopes", "receipts"}
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


class _BusyError(StoreError):
    pass


class _TooLongError(StoreError):
    pass


class Database:
    def __init__(self, path: Path) -> None:
        self._path, self._local, self._connections = path, threading.local(), list[Connection]()
        self._threads = ThreadPoolExecutor(4, thread_name_prefix="store")
        self._is_prepared = existed = False
        try:
            if not (existed := path.is_file() and path.stat().st_size > 0):
                # SQLite gives its WAL and shared-memory files the mode of this one.
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
            self._prepare()
        except (OSError, sqlite3.Error, StoreError) as error:
            self._drop_connection()
            # A full or read-only disk may pass, and requests must be answered meanwhile. Each use tries again.
            if not (existed and (isinstance(error, OSError) or _code(error) in _CANNOT_WRITE)):
                raise self._unopened(error) from None

    def _unopened(self, error: Exception) -> StoreError:
        return StoreError(f"cannot open {self._path}: {getattr(error, 'strerror', None) or error}")

    def _prepare(self) -> None:
        deadline = time.monotonic() + _START_UP_PATIENCE
        while True:
            try:
                return self._prepare_once()
            except sqlite3.OperationalError as error:
                if not _is_busy(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _prepare_once(self) -> None:
        # SQLite would open the files for reading, and keep the process from ever writing to them.
        if not (os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK)):
            raise PermissionError(errno.EACCES, "it or its directory is read-only")
        migrate(self._connection())
        self._is_prepared = True

    def _connection(self) -> Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(self._path, timeout=0, isolation_level=None, check_same_thread=False)
            try:
                _configure(connection)
            except sqlite3.Error:
                connection.close()
                raise
            self._connections.append(connection)
            self._local.connection = connection
        found: Connection = self._local.connection
        return found

    def _drop_connection(self) -> None:
        if connection := vars(self._local).pop("connection", None):
            self._connections.remove(connection)
            connection.close()

    def within(self, scope: Scope) -> "Database":
        return self

    async def read(self, work: Callable[[Connection], T], *, heavy: bool = False) -> T:
        # A reader meets a lock only while another process recovers the WAL.
        return await self._patiently(work, patience=0.5, heavy=heavy)

    async def rows(self, query: str, values: Any = (), *, heavy: bool = False) -> list[Any]:
        return await self.read(lambda connection: connection.execute(query, values).fetchall(), heavy=heavy)

    async def write(
        self, work: Callable[[Connection], T], patience: float, *, heavy: bool = False, synced: bool = False
    ) -> T:
        def transaction(connection: Connection) -> T:
            try:
                if synced:
                    connection.execute("PRAGMA synchronous = FULL")
                connection.execute("BEGIN IMMEDIATE")
                with connection:
                    return work(connection)
            finally:
                if synced:
                    connection.execute("PRAGMA synchronous = NORMAL")

        return await self._patiently(transaction, patience, heavy=heavy or synced)

    async def _patiently(
        self, work: Callable[[Connection], T], patience: float, *, heavy: bool, longest_pause: float = 0.02
    ) -> T:
        deadline, pause = time.monotonic() + patience, 0.001
        while True:
            try:
                if heavy:
                    return await asyncio.get_running_loop().run_in_executor(self._threads, self._run, work)
                return self._run(work, _LONGEST_IN_PLACE)
            except _TooLongError:
                # Who has no patience counts on not being interrupted.
                if heavy or not patience:
                    raise
                heavy = True
            except _BusyError:
                if time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, longest_pause)

    def _run(self, work: Callable[[Connection], T], longest: int = -1, *, anew: bool = False) -> T:
        try:
            if not self._is_prepared:
                self._prepare_once()
        except (OSError, sqlite3.Error) as error:
            self._drop_connection()
            raise _BusyError("the database is locked") if _is_busy(error) else self._unopened(error) from None
        try:
            usual = (connection := self._connection()).setlimit(sqlite3.SQLITE_LIMIT_LENGTH, longest)
            try:
                return work(connection)
            finally:
                connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, usual)
        except sqlite3.Error as error:
            if _code(error) == sqlite3.SQLITE_TOOBIG:
                raise _TooLongError("a text is too long") from None
            if _code(error) == sqlite3.SQLITE_READONLY:
                # One that was opened while the file was read-only would stay so.
                self._drop_connection()
                if not anew:
                    return self._run(work, longest, anew=True)
            # SQLite's own message can quote a search term.
            name = getattr(error, "sqlite_errorname", type(error).__name__)
            raise (_BusyError("the database is locked") if _is_busy(error) else StoreError(name)) from None

    async def checkpoint(self) -> None:
        def move(connection: Connection) -> None:
            # Under steady writes the WAL never starts again by itself. If this finds it in use, the next one tries.
            if connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()[0][1] > _WAL_PAGES:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

        await self.read(move, heavy=True)

    async def empty_wal(self, patience: float) -> None:
        """Moves all of the WAL into the database, syncs that, and cuts the WAL to nothing."""

        def truncate(connection: Connection) -> None:
            # It must outwait readers with the write lock in hand, so each try is short.
            connection.execute(f"PRAGMA busy_timeout = {_TRUNCATE_MILLISECONDS}")
            try:
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
                if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                    raise _BusyError("the database is being read")
            finally:
                connection.execute("PRAGMA busy_timeout = 0")

        await self._patiently(truncate, patience, heavy=True, longest_pause=0.3)

    async def vacuum(self, patience: float) -> None:
        """Writes the file anew. Other writers wait meanwhile."""

        def rewrite(connection: Connection) -> None:
            moved = connection.execute("SELECT name, low, times FROM moved").fetchall()
            connection.execute("VACUUM")
            connection.executemany("DELETE FROM moved WHERE name = ? AND low = ? AND times = ?", moved)

        await self._patiently(rewrite, patience, heavy=True)

    async def close(self) -> None:
        await asyncio.to_thread(self._threads.shutdown)
        for connection in self._connections:
            connection.close()


class TransientDatabase(Database):
    """It touches no file. One connection serves every thread, so its user must do one thing at a time."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(1, thread_name_prefix="store")
        self._connections = [sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)]
        # A large sort would otherwise spill into a temporary file.
        self._connection().execute("PRAGMA temp_store = MEMORY")
        migrate(self._connection())
        self._is_prepared = True

    def _connection(self) -> sqlite3.Connection:
        return self._connections[0]


def _configure(connection: Connection) -> None:
    connection.execute("PRAGMA synchronous = NORMAL")
    # Space that is freed is overwritten, or erased text would stay in the file.
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    # A checkpoint syncs the disk, so it is left to `checkpoint`. These are the last resort, since
    # they make any commit do it, or cut the file, and that may be on the event loop.
    connection.execute(f"PRAGMA wal_autocheckpoint = {4 * _WAL_PAGES}")
    connection.execute(f"PRAGMA journal_size_limit = {4 * _WAL_PAGES * 4096}")


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_busy(error: Exception) -> bool:
    return _code(error) in _BUSY


def migrate(connection: Connection) -> None:
    """Runs the numbered scripts that the file has not had. Its `user_version` is the last one's number."""
    folder = resources.files("memvouch.store") / "migrations"
    scripts = sorted((each for each in folder.iterdir() if _SCRIPT.fullmatch(each.name)), key=lambda each: each.name)

    def version() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    # A file that is refused is left as it was.
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if tables and not tables >= _TABLES_OF_EVERY_FORMAT and version() <= len(scripts):
        raise StoreError("it is another program's database")
    if version() > len(scripts):
        raise StoreError(f"it is in format {version()}, and this memvouch knows up to {len(scripts)}: upgrade memvouch")
    connection.execute("PRAGMA journal_mode = WAL")
    while version() < len(scripts):
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            # Another process may have migrated while this one waited for the lock.
            if (done := version()) < len(scripts):
                statement = ""
                for line in scripts[done].read_text("utf-8").splitlines(keepends=True):
                    if sqlite3.complete_statement(statement := statement + line):
                        connection.execute(statement)
                        statement = ""
                connection.execute(f"PRAGMA user_version = {done + 1}")
