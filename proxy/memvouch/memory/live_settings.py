"""Settings of a partition that are changed while serving. They outrank the file's, and reach every replica."""

import time
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.settings import PartitionSettings, Settings
from memvouch.store import Store, StoreError
from memvouch.store.sql import live_settings

# The rest says whose memory may be read, or costs the operator time, and stays in the operator's file.
NAMES = (
    *("recall", "depth", "lane_policy", "compress", "capture", "capture_user", "capture_assistant", "capture_tool"),
    *("recall_tokens", "profile_tokens", "keep_tokens", "keep_user_days", "keep_assistant_days", "keep_tool_days"),
)
FRESH_SECONDS = 1.0


class Tuned(Struct, frozen=True, eq=False):
    """A tenant's own changes by partition, and the settings that they lead to."""

    settings: Settings
    changes: dict[str, dict[str, object]] = {}
    version: int = 0


def checked(changes: dict[str, object]) -> dict[str, object]:
    """Without those that are None, which go back to the file's. Raises ValueError."""
    if unknown := sorted(changes.keys() - set(NAMES)):
        raise ValueError(f"`{unknown[0]}` cannot be set here; these can: {', '.join(NAMES)}")
    msgspec.convert(changes, PartitionSettings)
    return {name: value for name, value in changes.items() if value is not None}


class LiveSettings:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._untouched = store, Tuned(settings)
        self._known: dict[str, tuple[Tuned, float]] = {}

    def last(self, tenant: str) -> Tuned:
        return self._known[tenant][0] if tenant in self._known else self._untouched

    async def of(self, tenant: str) -> Tuned:
        """Without the store, the last reading serves."""
        if tenant not in self._known or time.monotonic() >= self._known[tenant][1]:
            if tenant in self._known:
                self._known[tenant] = self.last(tenant), time.monotonic() + FRESH_SECONDS
            with suppress(StoreError):
                await self.read(tenant)
        return self.last(tenant)

    async def read(self, tenant: str) -> Tuned:
        sql, settings = self._store.sql, self._untouched.settings
        if (version := await live_settings.version(sql, tenant)) > (tuned := self.last(tenant)).version:
            rows = await live_settings.of_tenant(sql, tenant)
            changes = {name: msgspec.json.decode(body) for name, body in rows.items()}
            partitions = dict(settings.partitions)
            for name, own in changes.items():
                from_file = msgspec.to_builtins(partitions.get(name, PartitionSettings()))
                partitions[name] = msgspec.convert(from_file | own, PartitionSettings)
            tuned = Tuned(replace(settings, partitions=partitions), changes, version)
        # Another reading may have overtaken this one.
        tuned = max(self.last(tenant), tuned, key=lambda each: each.version)
        self._known[tenant] = tuned, time.monotonic() + FRESH_SECONDS
        return tuned

    async def put(self, tenant: str, partition: str, changes: dict[str, object]) -> Tuned:
        """Replaces the partition's earlier changes."""
        body = msgspec.json.encode(changes).decode() if changes else None
        await live_settings.put(self._store.sql, tenant, partition, body, SAVE_PATIENCE)
        return await self.read(tenant)
