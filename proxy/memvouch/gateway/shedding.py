"""Refuses at once what a worker has no room for, so that the requests it has taken stay fast."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp

from memvouch.gateway import bodies
from memvouch.gateway.errors import RefusalError
from memvouch.settings import OverloadSettings

# A body that is sent in chunks does not say how large it is.
_UNSTATED_BYTES = 1 << 20
# Each takes a few milliseconds. Connecting to an upstream takes several turns of the event loop, so a thousand
# requests begun in one turn would hold up every stream for seconds, and could run out their own time to connect.
BEGUN_AT_ONCE = 32
LEAST_BYTES, PATIENCE_SECONDS = 10_000, 60


def hurry(body: aiohttp.StreamReader) -> None:
    """Room is taken by what a request announces, so one whose body has all but stopped must give it up."""

    def check(had: int) -> None:
        if body.total_bytes - had >= LEAST_BYTES:
            hurry(body)
        elif not body.is_eof():
            cause = f"under {LEAST_BYTES:,} bytes of the body came in {PATIENCE_SECONDS:g} seconds"
            body.set_exception(RefusalError(408, "request_timeout", cause))

    if not body.is_eof():
        asyncio.get_running_loop().call_later(PATIENCE_SECONDS, check, body.total_bytes)


class Room:
    def __init__(self, settings: OverloadSettings) -> None:
        self._settings = settings
        self.requests = self._bytes = 0
        self._turnstile = asyncio.Semaphore(BEGUN_AT_ONCE)

    async def wait_for_turn(self) -> None:
        """Spreads a burst over turns of the event loop. Any other request does not wait at all."""
        await self._turnstile.acquire()
        asyncio.get_running_loop().call_soon(self._turnstile.release)

    @contextmanager
    def taken(self, stated: int | None, *, has_body: bool) -> Iterator[None]:
        size = min(_UNSTATED_BYTES if stated is None else stated, bodies.LARGEST_BODY) if has_body else 0
        is_full = self.requests >= self._settings.requests or self._bytes + size > self._settings.megabytes * 1e6
        if is_full and self.requests:
            raise RefusalError(503, "overloaded", "too many requests are under way; try again", retry_after=1)
        self.requests, self._bytes = self.requests + 1, self._bytes + size
        try:
            yield
        finally:
            self.requests, self._bytes = self.requests - 1, self._bytes - size
