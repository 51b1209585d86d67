"""Lets captured sources go by age and by size, behind the requests. It never takes a note, or what a view needs."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence

from memvouch.evidence.sources import Scope
from memvouch.memory.entries import Entries
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.live_settings import LiveSettings
from memvouch.memory.upkeep import Upkeep
from memvouch.receipts.receipt import first_id
from memvouch.settings import Settings
from memvouch.store import Store, StoreError
from memvouch.store.retention import Sweep, Tier

DAY = 86_400
VIEW_DAYS = 30
COUNTERS = ("sources", "bytes", "passages", "vectors", "facts", "views", "turns")
_INTERVAL, _LOOK_SECONDS = DAY / 2, 60
# How long each scope keeps each tier.
Days = dict[tuple[int, Tier], float]
log = logging.getLogger(__name__)


def _days(settings: Settings, scope: Scope, tier: Tier) -> float:
    return float(settings.value_for(scope.partition, f"keep_{tier}_days"))


def _days_of_all(scopes: Sequence[Scope], by_tenant: Mapping[str, Settings]) -> Days:
    return {(each.number, tier): _days(by_tenant[each.tenant], each, tier) for each in scopes for tier in Tier}


class Retainer:
    def __init__(self, store: Store, entries: Entries, settings: Settings, live: LiveSettings | None = None) -> None:
        self._live = live or LiveSettings(store, settings)
        self._store, self._retention, self._entries, self._settings = store, store.retention, entries, settings
        self.upkeep = Upkeep(self.run_if_due, _LOOK_SECONDS)

    async def run_if_due(self) -> bool:
        """Of the processes that share a store, one gets each pass. What a pass leaves undone, the next does."""
        now = time.time()
        if await self._retention.claim(now, _INTERVAL, SAVE_PATIENCE):
            try:
                scopes = await self._store.scopes(None)
                tuned = {name: (await self._live.read(name)).settings for name in {each.tenant for each in scopes}}
                days = await asyncio.to_thread(_days_of_all, scopes, tuned)
                if self._settings.retention.max_megabytes or any(days.values()):
                    await self._run(days, now)
            except StoreError as error:
                log.error("retention_failed", extra={"fields": {"cause": str(error)}})
        return False

    async def _run(self, days: Days, now: float) -> None:
        since = now - VIEW_DAYS * DAY
        sweep = await self._retention.sweep(since, first_id(since), SAVE_PATIENCE)
        await self._by_age(sweep, days, now)
        await self._by_size(sweep, now)
        for scope, counts in await self._retention.unreported():
            await self._entries.record(scope, "retention", counters=dict.fromkeys(COUNTERS, 0) | counts)
            await self._retention.reported(scope, counts, SAVE_PATIENCE)

    async def _by_age(self, sweep: Sweep, days: Days, now: float) -> None:
        """Age counts from when a source was stored, or an import would be gone as soon as it had come."""
        last = {each: await self._retention.arrived_by(now - each * DAY) if each else 0 for each in {0, *days.values()}}
        async for held in sweep.held(max(last.values())):
            await sweep.take(
                [each.number for each in held if each.number <= last[days.get((each.scope, each.tier), 0)]]
            )

    async def _by_size(self, sweep: Sweep, now: float) -> None:
        """A tier gives way only for itself and those above it: no flood of tool output costs the user a word."""
        if not (limit := self._settings.retention.max_megabytes * 1e6):
            return
        sizes = await self._retention.text_bytes(limit)
        # Anything newer may belong to a conversation that is still going, which would only store it again.
        through = await self._retention.arrived_by(now - DAY)
        for tier in Tier:
            excess = sum(sizes.values()) - limit
            del sizes[tier]
            async for held in sweep.held(through if excess > 0 else 0):
                excess -= await sweep.take([each.number for each in held if each.tier is tier], excess)
                if excess <= 0:
                    break
