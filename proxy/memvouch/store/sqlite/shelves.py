"""What a worker keeps in memory of each scope's index, so that a search reads few rows.

Only what never changes is kept. Whether a passage is withdrawn, or can still be found, is asked of the file each time.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping

from memvouch.evidence.sources import Scope
from memvouch.store.index import Hit
from memvouch.store.sqlite.signs import Signs

# The bytes for all scopes, and those past which one scope keeps its signs alone.
_ALL_SHELVES, _ONE_SHELF = 56 << 20, 24 << 20
# What Python takes for each, beside its texts and vector.
_SHELF_BYTES, _HIT_BYTES, _VECTOR_BYTES = 1500, 600, 220


class Shelf:
    """One scope's, with the vectors of one model, as of one count of its erasures."""

    def __init__(self, scope: Scope, model: str) -> None:
        self.model, self.erasures, self.signs = model, scope.erasures, Signs()
        self.hits = dict[int, Hit]()
        # A passage's number and its vector, by the number of the vector's row.
        self.vectors = dict[int, tuple[int, bytes]]()
        self._row_bytes = 0

    @property
    def weight(self) -> int:
        return _SHELF_BYTES + self.signs.weight + self._row_bytes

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
