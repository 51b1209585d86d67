"""Refuses at once what a worker has no room for, so that the requests it has taken stay fast."""

from collections.abc import Iterator
from contextlib import contextmanager

from memvouch.gateway import bodies
from memvouch.gateway.errors import RefusalError
from memvouch.settings import OverloadSettings

# A body that is sent in chunks does not say how large it is.
_UNSTATED_BYTES = 1 << 20


class Room:
    def __init__(self, settings: OverloadSettings) -> None:
        self._settings = settings
        self.requests = self._bytes = 0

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
