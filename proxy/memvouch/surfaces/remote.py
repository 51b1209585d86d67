"""The memory API's routes for local proxies that keep their memory here."""

from typing import TypeVar

import msgspec
from msgspec.structs import replace

from memvouch.evidence.gate import Inquiry
from memvouch.gateway import bodies
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import invalid
from memvouch.gateway.remote import taking
from memvouch.gateway.remote.messages import Found, Lapsed, Search, Sync, Synced
from memvouch.memory.journal import PATIENCE
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.memory.withholding import Withholding
from memvouch.store import Batch
from memvouch.surfaces.asker import Asker
from memvouch.surfaces.calls import Call, Needing, Routes

T = TypeVar("T")


async def _message(call: Call, kind: type[T]) -> T:
    body = await bodies.read_decoded(call.request)
    try:
        return await offload(len(body) // 100, lambda: msgspec.json.decode(body, type=kind))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise invalid(f"the body is not what a proxy sends: {error}") from None


def routes(memory: Memory) -> Routes:
    def inquiry_of(call: Call, asked: Search) -> Inquiry:
        inquiry = replace(
            Asker.of(memory, call).inquiry(asked.query, asked.budget_tokens, lane_policy=asked.lane_policy),
            upstream=asked.upstream,
            private=asked.private,
            before=asked.before,
            asked_at=asked.asked_at,
            # Retrieval supplies more where much may be in view.
            in_view=["", ""] * asked.mid_conversation,
            set_aside=set(asked.set_aside),
        )
        return Withholding.of(memory.settings, call.partition).screened(inquiry)

    async def lent(call: Call, found: Found) -> Found:
        """What is from another partition leaves its marks here, by which its erasure reaches the local views."""
        if borrowed := [each for each in found.sources.values() if each.partition]:
            scope = await memory.journal.scope(call.partition)
            await memory.store.commit(scope, Batch(sources=await memory.marks_for(scope, borrowed)), PATIENCE)
        return found

    async def sync(call: Call) -> Synced:
        return await taking.sync(
            memory, call.options, await _message(call, Sync), may_write=call.caller.may(Right.WRITE)
        )

    async def search(call: Call) -> Found:
        asked, scope = await _message(call, Search), await memory.journal.find_scope(call.partition)
        set_aside = {each.id: each for each in await memory.store.sources(scope, asked.set_aside)} if scope else {}
        in_order = [set_aside[id_] for id_ in asked.set_aside if id_ in set_aside]
        found = await memory.candidates(call.partition, inquiry_of(call, asked), in_order)
        return Found(None) if found is None else await lent(call, Found.of([found], set_aside))

    async def profile(call: Call) -> Found:
        found = await memory.profile(call.partition, inquiry_of(call, await _message(call, Search)))
        return await lent(call, Found.of([found.static.admitted, found.dynamic.admitted], ()))

    async def lapsed(call: Call) -> Lapsed:
        asked, scope = await _message(call, Lapsed), await memory.journal.find_scope(call.partition)
        return Lapsed(sorted(await memory.lapsed(scope, asked.ids)) if scope else [])

    return [("POST", f"/remote/{each.__name__}", Needing(Right.READ, each)) for each in (sync, search, profile, lapsed)]
