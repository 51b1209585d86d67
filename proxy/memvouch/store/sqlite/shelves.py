"""What a worker keeps in memory of each scope's index, so that a search reads few rows.

Of a large scope, only what never changes is kept: whether a passage is withdrawn, or can still be found, is asked of
the file each time. A small one is kept whole, in a mirror.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from functools import partial

from memvouch.evidence.sources import Scope
from memvouch.store.database import Database
from memvouch.store.index import Hit
from memvouch.store.sqlite import mirror
from memvouch.store.sqlite.mirror import SqliteMirror
from memvouch.store.sqlite.signs import Signs

# The bytes for all scopes, and those past which one scope keeps its signs alone.
_ALL_SHELVES, _ONE_SHELF = 56 << 20, 24 << 20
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


class Shelves:
    """The scope that was searched longest ago gives way first."""

    def __init__(self) -> None:
        self._weighed, self._bytes, self._lock = OrderedDict[bytes, tuple[Shelf, int]](), 0, threading.Lock()

    def by_scope(self) -> dict[bytes, Shelf]:
        with self._lock:
            return {key: shelf for key, (shelf, _) in self._weighed.items()}

    def drop_mirrors(self) -> None:
        """With their shelves, on which a search that is under way would put them back."""
        with self._lock:
            for key in [key for key, (shelf, _) in self._weighed.items() if shelf.mirror]:
                self._bytes -= self._weighed.pop(key)[1]

    def of(self, scope: Scope, model: str) -> Shelf:
        """Weighs the shelf too, as it has become since it was last asked for."""
        with self._lock:
            shelf, weight = self._weighed.pop(scope.key, (None, 0))
            # After an erasure in any process, the numbers of passages may be used again.
            if shelf is None or (shelf.model, shelf.erasures) != (model, scope.erasures):
                shelf = Shelf(scope, model)
            self._weighed[scope.key] = _, now = shelf, shelf.weight
            self._bytes += now - weight
            while self._bytes > _ALL_SHELVES and len(self._weighed) > 1:
                self._bytes -= self._weighed.popitem(last=False)[1][1]
            return shelf
