"""What one recall reads of a scope: from the index's mirror where it has one, and else from the store."""

import time
from collections.abc import Collection, Set

from memvouch.evidence.sources import Scope, Source
from memvouch.memory.memos import Memo
from memvouch.store import Store
from memvouch.store.index import Filter, Hit, Matches, Mirror, Probe

# After a longer wait, as for a remote model, something may have been erased since the mirror was made.
_FRESH_SECONDS = 0.025


class Reader:
    def __init__(self, store: Store, scope: Scope, memo: Memo | None = None) -> None:
        self._store, self._scope, self.memo = store, scope, memo or Memo()
        self._model: str | None = None
        self._mirror: Mirror | None = None
        self._looked_at = 0.0

    async def look(self, model: str | None) -> None:
        """Comes before all else. Hits will have this model's vectors."""
        self._model, self._mirror = model, await self._store.index.mirror(self._scope, model)
        self._looked_at = time.monotonic()

    @property
    def changed(self) -> Set[str] | None:
        """The only sources that may have other versions or rivals, if that is known."""
        return self._mirror.changed if self._mirror else None

    async def by_words(self, terms: Collection[str], only: Filter, limit: int) -> Matches:
        if self._mirror and only == Filter():
            return self._mirror.by_words(terms, limit)
        return await self._store.index.by_words(self._scope, terms, only, limit)

    async def by_meaning(self, probe: Probe, only: Filter, limit: int) -> dict[int, float]:
        if self._mirror and only == Filter():
            return self._mirror.by_meaning(probe, limit)
        return await self._store.index.by_meaning(self._scope, probe, only, limit)

    async def hits(self, numbers: Collection[int]) -> list[Hit]:
        if self._mirror:
            return self._mirror.hits(numbers)
        return await self._store.index.hits(self._scope, numbers, self._model)

    async def around(self, hits: Collection[Hit], reach: int) -> set[int]:
        if self._mirror:
            return self._mirror.around(hits, reach)
        return await self._store.index.around(self._scope, hits, reach)

    async def sources(self, ids: Collection[str]) -> list[Source]:
        """Of passages that were found."""
        if time.monotonic() - self._looked_at > _FRESH_SECONDS:
            self._mirror = None
        return self._mirror.sources(ids) if self._mirror else await self._store.sources(self._scope, ids)
