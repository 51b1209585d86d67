"""The memory API's routes for the settings of a partition that apply without a restart."""

from typing import Any

import msgspec
from multidict import MultiDict

from memvouch.gateway import options
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import invalid
from memvouch.memory import live_settings
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.live_settings import Tuned
from memvouch.memory.service import Memory
from memvouch.surfaces.calls import Call, Needing, Routes
from memvouch.wire.rawjson import Json

_DELETING = [name for name in live_settings.NAMES if name.endswith("_days")]


def _described(tuned: Tuned, partition: str) -> Json:
    settings, modes = tuned.settings, options.resolve(MultiDict(), tuned.settings, "", named=partition)
    effective = {name: settings.value_for(partition, name) for name in live_settings.NAMES if not hasattr(modes, name)}
    effective |= {name: getattr(modes, name) for name in live_settings.NAMES if hasattr(modes, name)}
    return {"partition": partition, "own": tuned.changes.get(partition, {}), "effective": effective}


def routes(memory: Memory) -> Routes:
    tenant = memory.actor.tenant

    async def show(call: Call) -> Json:
        return _described(await memory.live_settings.read(tenant), call.partition)

    async def change(call: Call) -> Json:
        try:
            changes = live_settings.checked(await call.body(dict[str, Any]))
        except (ValueError, msgspec.ValidationError) as error:
            raise invalid(str(error)) from None
        before = (await memory.live_settings.read(tenant)).changes.get(partition := call.partition, {})
        if any(changes.get(name) != before.get(name) for name in _DELETING):
            call.caller.require(Right.DELETE)
        scope = await memory.journal.scope(partition, SAVE_PATIENCE)
        tuned = await memory.live_settings.put(tenant, partition, changes)
        # What is signed holds no fractions.
        await memory.entries.record(scope, "settings", values={name: str(value) for name, value in changes.items()})
        return _described(tuned, partition)

    return [("GET", "/settings", Needing(Right.READ, show)), ("PUT", "/settings", Needing(Right.ADMIN, change))]
