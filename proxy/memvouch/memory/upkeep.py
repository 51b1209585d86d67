"""Runs a job behind the requests, again and again, whatever goes wrong in it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from memvouch.store import StoreError

log = logging.getLogger(__name__)


class Upkeep:
    """`work` says whether more is waiting. After an error of a kind in `expected`, it rests for `rest` seconds."""

    def __init__(
        self,
        work: Callable[[], Awaitable[bool]],
        pause: float,
        expected: tuple[type[Exception], ...] = (),
        rest: float = 0,
    ) -> None:
        self._work, self._pause, self._expected, self._rest = work, pause, expected, rest
        self._woken = asyncio.Event()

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

    async def run(self) -> None:
        more = failing = False
        while True:
            await self._sleep(0.001 if more else self._pause)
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
