"""Follows a conversation through the store: each source names the one before it."""

from memvouch.evidence.sources import Scope
from memvouch.store import Store

# A damaged file may hold a cycle.
_LONGEST = 100_000
_BACKWARDS = f"""
    WITH RECURSIVE thread (id, parent, steps) AS (
        SELECT id, parent, 0 FROM sources WHERE scope = ? AND id = ?
        UNION ALL
        SELECT sources.id, sources.parent, steps + 1 FROM thread, sources
        WHERE sources.scope = ? AND sources.id = thread.parent AND thread.id != ? AND steps < {_LONGEST}
    )
    SELECT id FROM thread ORDER BY steps DESC"""


async def between(store: Store, scope: Scope, first: str, last: str) -> list[str]:
    """The ids from `first` through `last`; none unless the one leads to the other."""
    rows = await store.sql.within(scope).rows(_BACKWARDS, (scope.number, last, scope.number, first), heavy=True)
    return [id_ for (id_,) in rows] if rows and rows[0][0] == first else []
