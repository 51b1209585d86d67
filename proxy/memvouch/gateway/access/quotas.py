"""Storage quotas. A tenant's counts the text in all its partitions, and a key's the text in those that it reaches."""

import asyncio
import time

from msgspec import Struct, field

from memvouch.gateway.callers import Caller
from memvouch.store import Store
from memvouch.store.sql import sizes
from memvouch.store.sql.sizes import Sizes

# Measuring may take this share of the time, so it is exact for a small store and a little behind for a large one.
_EFFORT = 0.1
_ALWAYS_AFFORDABLE_SECONDS = 0.002
# Text that fills an older row, which was withheld or, in PostgreSQL, slow to commit, is missed until all is counted
# anew. That may take this share of the time.
_RECOUNT_EFFORT = 0.02


class _Measured(Struct):
    sizes: Sizes = Sizes()
    by_partition: dict[str, int] = {}
    until: float = 0
    recount_at: float = 0
    measuring: asyncio.Lock = field(default_factory=asyncio.Lock)


class Quotas:
    def __init__(self, store: Store) -> None:
        self._store, self._tenants = store, dict[str, _Measured]()

    async def used(self, tenant: str) -> dict[str, int]:
        """Bytes by partition."""
        own = self._tenants.setdefault(tenant, _Measured())
        if own.until and (own.measuring.locked() or time.monotonic() < own.until):
            return own.by_partition
        async with own.measuring:
            recounts = (start := time.monotonic()) >= own.recount_at
            own.sizes = await sizes.measure(self._store.sql, tenant, Sizes() if recounts else own.sizes)
            scopes = await self._store.scopes(tenant)
            own.by_partition = {each.partition: own.sizes.by_scope.get(each.number, 0) for each in scopes}
            took = max(0, time.monotonic() - start - _ALWAYS_AFFORDABLE_SECONDS)
            own.until = start + took / _EFFORT
            own.recount_at = start + took / _RECOUNT_EFFORT if recounts else own.recount_at
        return own.by_partition

    async def exceeded(self, caller: Caller) -> str:
        """Which quota is used up, in words; empty if none is."""
        own, tenants = caller.limits.megabytes, caller.tenant_limits.megabytes
        used = await self.used(caller.tenant) if own or tenants else {}
        if tenants and sum(used.values()) >= tenants * 1e6:
            return f"this tenant has used its {tenants:,} MB"
        if own and sum(size for name, size in used.items() if caller.reaches(name)) >= own * 1e6:
            return f"this key has used its {own:,} MB"
        return ""
