"""The memory API's routes that tell a caller who they are and which partitions they have."""

from memvouch.gateway.callers import Caller, Right
from memvouch.memory.service import Memory
from memvouch.surfaces.calls import Call, Needing, Routes, page
from memvouch.wire.rawjson import Json


def identity(caller: Caller, partition: str) -> Json:
    key = {"id": caller.id, "name": caller.name} if caller.id else None
    return {"tenant": caller.tenant, "partition": partition, "key": key, "scopes": sorted(caller.rights)}


async def reachable(caller: Caller, memory: Memory, containing: str = "") -> list[str]:
    part = containing.casefold()
    return [name for name in await memory.partitions() if caller.reaches(name) and part in name.casefold()]


def routes(memory: Memory) -> Routes:
    async def whoami(call: Call) -> Json:
        return identity(call.caller, call.partition)

    async def partitions(call: Call) -> Json:
        cursor, limit = call.paging()
        start = int(cursor) if cursor.isdigit() else 0
        names = await reachable(call.caller, memory, call.request.query.get("q", ""))
        shown = names[start : start + limit + 1]
        return page([{"name": name} for name in shown], [str(start + at + 1) for at in range(len(shown))], limit)

    return [("GET", "/whoami", Needing(None, whoami)), ("GET", "/partitions", Needing(Right.READ, partitions))]
