"""Background work waits for a burst of requests to pass, but not for ever."""

from types import SimpleNamespace

import pytest

from memvouch.memory import upkeep
from memvouch.memory.upkeep import LONGEST_DEFERRAL, Upkeep


class StopError(BaseException):
    pass


async def first_turn(monkeypatch, *, busy_until, gives_way):
    """When the job first runs, by a clock that only its pauses move."""
    clock = SimpleNamespace(now=0)
    times = SimpleNamespace(monotonic=lambda: clock.now, thread_time=lambda: min(clock.now, busy_until))
    monkeypatch.setattr(upkeep, "time", times)

    async def sleep(_, seconds):
        clock.now += seconds

    async def work():
        raise StopError

    monkeypatch.setattr(Upkeep, "_sleep", sleep)
    with pytest.raises(StopError):
        await Upkeep(work, pause=1, gives_way=gives_way).run()
    return clock.now


@pytest.mark.parametrize(
    ("busy_until", "gives_way", "expected"),
    [(0, True, 1), (3, True, 4), (3, False, 1), (1000, True, LONGEST_DEFERRAL + 1)],
)
async def test_when_a_job_gets_its_turn(monkeypatch, busy_until, gives_way, expected):
    assert await first_turn(monkeypatch, busy_until=busy_until, gives_way=gives_way) == expected
