"""Runs a job behind the requests, again and again, whatever goes wrong in it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from memvouch.store import StoreError

# The event loop is in a rush if it worked this share of a job's pause, and this many seconds.
_RUSH_SHARE, _RUSH_SECONDS = 0.6, 0.005
# Past this it is no burst, and the queues must not grow without end.
LONGEST_DEFERRAL = 10.0
log = logging.getLogger(__name__)


class Upkeep:
    """`work` says whether more is waiting. After an error of a kind in `expected`, it rests for `rest` seconds.

    A job that `gives_way` waits for a burst of requests to pass.
    """

    def __init__(
        self,
        work: Callable[[], Awaitable[bool]],
        pause: float,
        expected: tuple[type[Exception], ...] = (),
        rest: float = 0,
        *,
        gives_way: bool = False,
    ) -> None:
        self._work, self._pause, self._expected, self._rest = work, pause, expected, rest
        self._woken, self._gives_way = asyncio.Event(), gives_way
        self._last_calm = time.monotonic()

    def wake(self) -> None:
        self._woken.set()

    async def _sleep(self, seconds: float) -> None:
        # An idle server does little else, and `asyncio.timeout` would cancel the task and raise twice each time.
        alarm = asyncio.get_running_loop().call_later(seconds, self.wake)
        try:
            await self._woken.wait()
        finally:
            alarm.cancel()
        self._woken.clear()

    async def _wait_for_turn(self, seconds: float) -> None:
        while True:
            began, worked = time.monotonic(), time.thread_time()
            await self._sleep(seconds)
            now, worked, seconds = time.monotonic(), time.thread_time() - worked, self._pause
            if worked < max(_RUSH_SECONDS, _RUSH_SHARE * (now - began)):
                self._last_calm = now
                return
            if not self._gives_way or now - self._last_calm > LONGEST_DEFERRAL:
                return

    async def run(self) -> None:
        more = failing = False
        while True:
            await self._wait_for_turn(0.001 if more else self._pause)
            more = False
            try:
                more, failing = await self._work(), False
            except StoreError:
                pass  # The queues are durable, and a store that stays away is reported by the journal.
            except self._expected:
                await asyncio.sleep(self._rest)
            except Exception:
                # If this task ended, the spool would never drain and the proxy would stay degraded.
                if not failing:
                    log.exception("upkeep_failed")
                failing = True
