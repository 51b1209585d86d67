"""What a worker keeps in memory of each scope's index, so that a search reads few rows.

Of a large scope, only what never changes is kept: whether a passage is withdrawn, or can still be found, is asked of
the file each time. A small one is kept whole, in a mirror.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Generic, TypeVar

from memvouch.evidence.sources import Scope
from memvouch.store.database import Database
from memvouch.store.index import Hit
from memvouch.store.sqlite import mirror
from memvouch.store.sqlite.mirror import SqliteMirror
from memvouch.store.sqlite.signs import Signs

T = TypeVar("T")
# The bytes for all scopes, and those past which one scope keeps its signs alone.
_ALL_SHELVES, _ONE_SHELF = 8 << 20, 8 << 20
# Past the first, a scope's signs are slow to read again. They outlast its shelf, in room for a million passages.
_MANY_SIGNS, _ALL_SIGNS = 256 << 10, 56 << 20
# What Python takes for each, beside its texts and vector.
_SHELF_BYTES, _HIT_BYTES, _VECTOR_BYTES = 1500, 600, 220
# To check more passages than this, or to read more, takes milliseconds and leaves the event loop.
_HEAVY_CHECK, _HEAVY_READING = 1200, 40


class Shelf:
    """One scope's, with the vectors of one model, as of one count of its erasures."""

    def __init__(self, scope: Scope, model: str) -> None:
        self.model, self.erasures, self.signs = model, scope.erasures, Signs()
        self.hits = dict[int, Hit]()
        # A passage's number and its vector, by the number of the vector's row.
        self.vectors = dict[int, tuple[int, bytes]]()
        self._row_bytes, self._is_large = 0, False
        self.mirror: SqliteMirror | None = None

    @property
    def weight(self) -> int:
        return _SHELF_BYTES + self.signs.weight + self._row_bytes + (self.mirror.weight if self.mirror else 0)

    async def mirrored(self, database: Database, scope: Scope) -> SqliteMirror | None:
        """None the first time: to read a scope whole pays only if it is searched again before it has to give way."""
        if not (last := self.mirror):
            self._is_large = self._is_large or await database.read(lambda db: mirror.is_too_large(db, scope))
            self.mirror = None if self._is_large else SqliteMirror()
            return None
        follow, now = partial(last.following, scope=scope, model=self.model), None
        if last.size <= _HEAVY_CHECK:
            now = await database.read(partial(follow, most=_HEAVY_READING))
        now = now or await database.read(partial(follow, most=mirror.MOST_PASSAGES), heavy=True)
        self.mirror = now if now and now.size <= mirror.MOST_PASSAGES and now.weight <= _ONE_SHELF else None
        self.hits, self.vectors, self._row_bytes = {}, {}, 0
        return now

    def keep_hits(self, hits: Iterable[Hit]) -> None:
        settled = {hit.number: hit for hit in hits if hit.vector or not hit.embedded}
        if self._has_room(sum([_HIT_BYTES + hit.terms.__sizeof__() + len(hit.vector) for hit in settled.values()])):
            self.hits |= settled

    def keep_vectors(self, vectors: Mapping[int, tuple[int, bytes]]) -> None:
        if self._has_room(sum([_VECTOR_BYTES + len(vector) for _, vector in vectors.values()])):
            self.vectors |= vectors

    def _has_room(self, size: int) -> bool:
        """Takes the room. A full shelf starts again; another thread may still be reading what it held."""
        if self.weight + size > _ONE_SHELF:
            self.hits, self.vectors, self._row_bytes = {}, {}, 0
            return False
        self._row_bytes += size
        return True


class _Pool(Generic[T]):
    """By scope, up to so many bytes. What was put there longest ago gives way, and the newest never does."""

    def __init__(self, room: int) -> None:
        self.weighed, self._room = OrderedDict[bytes, tuple[T, int]](), room

    def take(self, key: bytes) -> T | None:
        value, weight = self.weighed.pop(key, (None, 0))
        self._room += weight
        return value

    def put(self, key: bytes, value: T, weight: int) -> list[bytes]:
        """Returns the keys that gave way."""
        self.weighed[key], self._room, gone = (value, weight), self._room - weight, []
        while self._room < 0 and len(self.weighed) > 1:
            gone.append(next(iter(self.weighed)))
            self.take(gone[-1])
        return gone


class Shelves:
    """The scope that was searched longest ago gives way first."""

    def __init__(self) -> None:
        self._shelves, self._lock = _Pool[Shelf](_ALL_SHELVES), threading.Lock()
        self._signs = _Pool[tuple[tuple[str, int], Signs]](_ALL_SIGNS)

    def by_scope(self) -> dict[bytes, Shelf]:
        with self._lock:
            return {key: shelf for key, (shelf, _) in self._shelves.weighed.items()}

    def drop_mirrors(self) -> None:
        """With their shelves, on which a search that is under way would put them back."""
        with self._lock:
            for key in [key for key, (shelf, _) in self._shelves.weighed.items() if shelf.mirror]:
                self._shelves.take(key)

    @contextmanager
    def using(self, scope: Scope, model: str) -> Iterator[Shelf]:
        """Weighs what was put on the shelf at once, since its scope may never be searched again."""
        try:
            yield self.of(scope, model)
        finally:
            self.of(scope, model)

    def of(self, scope: Scope, model: str) -> Shelf:
        """Weighs the shelf too, as it has become since it was last asked for."""
        # After an erasure in any process, the numbers of passages may be used again.
        edition = model, scope.erasures
        with self._lock:
            shelf, many = self._shelves.take(scope.key), self._signs.take(scope.key)
            if shelf is None or (shelf.model, shelf.erasures) != edition:
                shelf = Shelf(scope, model)
                shelf.signs = many[1] if many and many[0] == edition else shelf.signs
            apart, weight = shelf.signs.weight, shelf.weight
            if apart > _MANY_SIGNS:
                weight -= apart
                for key in self._signs.put(scope.key, (edition, shelf.signs), apart):
                    self._shelves.take(key)
            self._shelves.put(scope.key, shelf, weight)
            return shelf
