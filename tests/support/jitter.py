"""Upsets the order in which threads, background jobs and the event loop get their turns, as a busy machine does."""

import asyncio
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from memvouch.memory.upkeep import Upkeep

# How much sooner or later background jobs come round, and the share of the threads' jobs that are held up.
_PACES, _SHARES = (0.03, 0.1, 0.3, 1, 3), (0.03, 0.1, 0.3)
# One test is held up for no longer, so that those with thousands of steps end.
_MOST_SECONDS = 3


@contextmanager
def shaken(seed):
    chance = random.Random(seed)
    pace, share, left = chance.choice(_PACES), chance.choice(_SHARES), _MOST_SECONDS
    submit, sleep, turn = ThreadPoolExecutor.submit, Upkeep._sleep, asyncio.BaseEventLoop._run_once

    def hold_up(share):
        nonlocal left
        if left > 0 and chance.random() < share:
            seconds = 0.001 * 150 ** chance.random()
            left -= seconds
            time.sleep(seconds)

    def late(work, *arguments, **named):
        hold_up(share)
        try:
            return work(*arguments, **named)
        finally:
            hold_up(share)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ThreadPoolExecutor, "submit", lambda pool, *job, **named: submit(pool, late, *job, **named))
        patch.setattr(Upkeep, "_sleep", lambda job, seconds: sleep(job, seconds * pace))
        patch.setattr(asyncio.BaseEventLoop, "_run_once", lambda loop: (hold_up(share / 10), turn(loop)))
        yield
