"""Follows a conversation through the store: each source names the one before it."""

from memvouch.evidence.sources import Scope
from memvouch.store import Store
from memvouch.store.sql import conversations

# A damaged file may hold a cycle.
_LONGEST = 100_000


async def between(store: Store, scope: Scope, first: str, last: str) -> list[str]:
    """The ids from `first` through `last`; none unless the one leads to the other."""
    ids = await conversations.path(store.sql, scope, first, last, _LONGEST)
    return ids if ids[:1] == [first] else []
