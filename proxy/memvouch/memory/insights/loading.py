"""Reads many sources, a few at a time, so that requests are served in between."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

from memvouch.evidence.sources import Scope, Source
from memvouch.store import Store

T = TypeVar("T")


async def in_turns(items: Iterable[T], size: int) -> AsyncIterator[list[T]]:
    distinct = list(dict.fromkeys(items))
    for at in range(0, len(distinct), size):
        yield distinct[at : at + size]
        await asyncio.sleep(0)


async def sources(store: Store, scope: Scope, ids: Iterable[str]) -> dict[str, Source]:
    return {each.id: each async for some in in_turns(ids, 500) for each in await store.sources(scope, some)}
