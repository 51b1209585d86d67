"""The providers' other routes, which are relayed as they are."""

import asyncio
from contextlib import suppress
from typing import Any

from aiohttp import web

from memvouch.gateway import bodies, closing, relay
from memvouch.gateway.access.escort import Escort
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.leg import Leg
from memvouch.memory.service import Memory
from memvouch.store import StoreError
from memvouch.wire.answers import Answer

_OWN_HEADERS = {"x-memvouch-state": "passed_through"}


async def pass_through(leg: Leg) -> web.StreamResponse:
    async def nothing(_: Answer) -> None:
        pass

    answer = await leg.send(_as_it_comes(leg))
    return await relay.relay(leg.request, answer, _OWN_HEADERS, relay.Listener(None, answer), nothing)


async def pass_through_keyed(leg: Leg, escort: Escort, memory: Memory, partition: str) -> web.StreamResponse:
    """It may cost the tenant money, so it counts against the budget and enters the ledger."""
    request, status = leg.request, 0
    if escort.loan and request.body_exists and not request.content_type.startswith("multipart/"):
        body, decoded = await bodies.read(request)
    else:
        body, decoded = _as_it_comes(leg), b""

    async def conclude(heard: Answer) -> None:
        await escort.conclude(None, heard, was_sent=200 <= status < 300)
        with suppress(StoreError):
            facts = {"upstream": leg.upstream.name, "method": request.method, "status": status or None}
            await memory.entries.record(await memory.journal.scope(partition), "passed_through", **facts)

    await escort.inspect(partition, decoded)
    if memory.settings.require_receipts:
        await closing.require_writable(memory)
    await escort.reserve(None)
    try:
        answer = await leg.send(body)
    except (Exception, asyncio.CancelledError) as error:
        await conclude(Answer(error.code if isinstance(error, RefusalError) else "interrupted"))
        raise
    status = answer.status
    return await relay.relay(request, answer, _OWN_HEADERS, relay.Listener(None, answer, escort.tap), conclude)


def _as_it_comes(leg: Leg) -> Any:
    if leg.request.content_length:
        leg.headers["Content-Length"] = str(leg.request.content_length)
    return leg.request.content if leg.request.body_exists else None
