"""Runs work on PostgreSQL in threads, and sees to it that nobody waits for a server that hangs.

A slow query and a silent server look alike to the caller. So when a call takes a while, a new connection is
tried beside it. If that gets no answer either, every call fails, and so do new ones until the server answers.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar

import psycopg
from psycopg import errors
from psycopg.pq import TransactionStatus

from memvouch.store import StoreError
from memvouch.store.postgres.address import Address
from memvouch.store.postgres.session import Session, connect

T = TypeVar("T")
_SUSPICION_SECONDS, _WATCH_SECONDS, _HEAVY_SECONDS = 0.2, 0.05, 60.0
_SILENT = "PostgreSQL does not answer"


class Queue(Enum):
    """Each has threads of its own, so that writers who wait for a lock hold up no reader."""

    READS = auto()
    WRITES = auto()
    # Explicit saves, which may wait ten times as long as a request's writes.
    SAVES = auto()
    HEAVY = auto()


_THREADS = {Queue.READS: 3, Queue.WRITES: 4, Queue.SAVES: 2, Queue.HEAVY: 3}


class _Call:
    def __init__(self, began: float, waiting: float, seconds: float) -> None:
        self.outcome: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self.began, self.deadline, self.is_given_up = began, began + seconds, False
        # By then a thread must have taken it up, and after that it must be done by `deadline`.
        self.due = began + waiting
        self.session: Session | None = None


class Pool:
    def __init__(self, address: Address, first: Session) -> None:
        self._address, self._idle, self._lock = address, [first], threading.Lock()
        self._threads = {each: ThreadPoolExecutor(size, thread_name_prefix="store") for each, size in _THREADS.items()}
        self._pinger = ThreadPoolExecutor(1, thread_name_prefix="store")
        self._calls, self._is_silent, self._is_closed = set[_Call](), False, False
        # The seconds for which the watcher has watched. While this process stands still, the server is not to blame.
        self._clock = 0.0
        self._watcher: asyncio.Task[None] | None = None

    async def run(self, queue: Queue, work: Callable[[Session], T], patience: float | None = None) -> T:
        """`patience` is how long a write may wait for its turn."""
        if self._is_silent or self._is_closed:
            raise StoreError(_SILENT if self._is_silent else "the store is closed")
        answer = self._address.answer_seconds
        seconds = (patience or 0) + 2 * answer + _HEAVY_SECONDS * (queue is Queue.HEAVY)
        call = _Call(self._clock, seconds if patience is None else max(patience, answer), seconds)
        self._calls.add(call)
        running = asyncio.get_running_loop().run_in_executor(self._threads[queue], self._run, call, work)
        running.add_done_callback(partial(self._settle, call))
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        result: T = await call.outcome
        return result

    def _settle(self, call: _Call, running: asyncio.Future[Any]) -> None:
        self._calls.discard(call)
        error = StoreError("the store is closed") if running.cancelled() else running.exception()
        if call.outcome.done():
            return
        if error:
            call.outcome.set_exception(error)
        else:
            call.outcome.set_result(running.result())

    def _run(self, call: _Call, work: Callable[[Session], T]) -> T:
        call.due = call.deadline
        session = self._take(call)
        try:
            session.configure()
            return work(session)
        except psycopg.Error as error:
            raise StoreError(cause_of(error)) from None
        finally:
            self._give_back(call, session)

    def _take(self, call: _Call) -> Session:
        session = None
        while not (session or call.is_given_up):
            with self._lock:
                session = self._idle.pop() if self._idle else None
            if session is None:
                session = self._connect()
            elif session.has_hung_up():
                session.close()
                session = None
        with self._lock:
            if session and not call.is_given_up:
                call.session = session
                return session
        if session:
            session.close()
        raise StoreError(_SILENT)

    def _connect(self) -> Session:
        try:
            return Session(self._address)
        except psycopg.Error as error:
            raise StoreError(f"cannot reach PostgreSQL: {self._address.explain(error)}") from None

    def _give_back(self, call: _Call, session: Session) -> None:
        with suppress(psycopg.Error):
            session.connection.rollback()
        with self._lock:
            call.session = None
            is_sound = session.connection.pgconn.transaction_status == TransactionStatus.IDLE
            if is_sound and not (call.is_given_up or self._is_closed):
                self._idle.append(session)
                return
        session.close()

    def _give_up(self, call: _Call, cause: str) -> None:
        self._calls.discard(call)
        with self._lock:
            call.is_given_up = True
            if call.session:
                call.session.cut()
        if not call.outcome.done():
            call.outcome.set_exception(StoreError(cause))

    async def _watch(self) -> None:
        ping, asked, answered = None, 0.0, 0.0
        while self._calls or self._is_silent:
            before = time.monotonic()
            await asyncio.sleep(_WATCH_SECONDS)
            now = self._clock = self._clock + min(time.monotonic() - before, 2 * _WATCH_SECONDS)
            if ping and ping.done():
                if ping.result():
                    self._is_silent, answered = False, now
                ping = None
            if ping and now - asked >= self._address.answer_seconds and not self._is_silent:
                self._is_silent = True
                self._drop_idle()
            for call in list(self._calls):
                if self._is_silent or now >= call.due:
                    self._give_up(call, _SILENT if self._is_silent else "PostgreSQL took too long")
            is_slow = any(now - max(call.began, answered) >= _SUSPICION_SECONDS for call in self._calls)
            if not ping and (is_slow or self._is_silent):
                ping, asked = self._pinger.submit(self._answers), now

    def _answers(self) -> bool:
        """A quick refusal is an answer: it keeps nobody waiting."""
        began = time.monotonic()
        with suppress(psycopg.Error):
            connect(self._address).close()
            return True
        return time.monotonic() - began < self._address.answer_seconds

    def _drop_idle(self) -> None:
        """After a failover they lead nowhere."""
        with self._lock:
            idle, self._idle = self._idle, []
        for session in idle:
            session.close()

    async def close(self) -> None:
        self._is_closed = True
        # A write whose caller has left may still be on its way.
        while self._calls and self._watcher and not self._watcher.done():  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        if self._watcher:
            self._watcher.cancel()
        for threads in (*self._threads.values(), self._pinger):
            threads.shutdown(wait=False, cancel_futures=True)
        self._drop_idle()


def cause_of(error: psycopg.Error) -> str:
    """The server's own message can quote a value."""
    if isinstance(error, errors.LockNotAvailable):
        return "the database is locked"
    if error.sqlstate is None and isinstance(error, psycopg.OperationalError):
        return "the connection to PostgreSQL was lost"
    return f"PostgreSQL: {type(error).__name__}"
