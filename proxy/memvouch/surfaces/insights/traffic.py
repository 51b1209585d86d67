"""Stats and requests. Unless a call names a partition, they cover all that its caller may reach."""

import asyncio
import time
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from memvouch.evidence.sources import Scope
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import RefusalError, not_found
from memvouch.memory.insights import account, picture, stats, words
from memvouch.memory.insights.account import Account, Cited, DamagedReceiptError
from memvouch.memory.insights.counting import Mark
from memvouch.memory.insights.picture import Picture
from memvouch.memory.service import Memory
from memvouch.receipts import exports
from memvouch.store import StoredReceipt, StoreError
from memvouch.store.sql import insights_requests
from memvouch.store.sql.insights_requests import Listed, Selection
from memvouch.surfaces.calls import Call, Needing, Routes, page
from memvouch.surfaces.insights import queries
from memvouch.wire.rawjson import Json

_MOST_STEPS = 2000


class Reach:
    """The partitions that a call covers."""

    def __init__(self, call: Call, tenant: str, scopes: list[Scope]) -> None:
        is_named = "X-Memvouch-Partition" in call.request.headers or "/p/" in call.request.raw_path.partition("?")[0]
        # A local proxy names a partition in every call that it hands on to its gateway.
        is_named = is_named and not queries.choice(call, "partitions", ["all"])
        is_whole = call.caller.may(Right.PARTITION) and not is_named
        covers = call.partition.__eq__ if is_named else call.caller.reaches
        self.scopes = {each.number: each for each in scopes if is_whole or (not each.purged and covers(each.partition))}
        self.names = {number: each.partition for number, each in self.scopes.items() if not each.purged}
        only = queries.text(call, "model"), queries.text(call, "key")
        self.chosen = Selection(tenant, None if is_whole else list(self.scopes), *only)


def routes(memory: Memory) -> Routes:
    store, tenant = memory.store, memory.actor.tenant

    async def reach(call: Call) -> Reach:
        """What has just been answered is counted first. A store that cannot be written can still be read."""
        if memory.journal.barred:
            raise StoreError(memory.journal.barred)
        with suppress(StoreError):
            await memory.counting.count_some()
        return await asyncio.to_thread(Reach, call, tenant, await store.scopes(tenant))

    async def summary(call: Call) -> Json:
        period, own = queries.choice(call, "period", stats.PERIODS, "auto"), await reach(call)
        return await stats.over(store.sql, own.chosen, period, own.names, time.time())

    async def requests(call: Call) -> Json:
        (before, limit), own = call.paging(), await reach(call)
        only = queries.choice(call, "only", (name.lower() for name in Mark.__members__))
        found = await insights_requests.listed(
            store.sql,
            own.chosen,
            limit + 1,
            before=before,
            marks=Mark[only.upper()].value if only else 0,
            gate=queries.text(call, "gate"),
            conversation=queries.text(call, "conversation"),
        )
        items = [{"partition": own.names.get(each.scope), "receipt": msgspec.Raw(each.signed)} for each in found]
        return page(items, [_id(each) for each in found], limit)

    async def steps(call: Call) -> Json:
        own = await reach(call)
        found = await insights_requests.listed(store.sql, own.chosen, _MOST_STEPS + 1, conversation=call.id)
        if not found:
            raise not_found("there is no such conversation")
        listed = await asyncio.to_thread(lambda: [_step(each) for each in reversed(found[:_MOST_STEPS])])
        whole = len(found) <= _MOST_STEPS
        return {"id": call.id, "partition": own.names.get(found[0].scope), "complete": whole, "steps": listed}

    async def request(call: Call) -> Json:
        own, home = await reach(call), await store.scope_of(call.id)
        scope = own.scopes.get(home.number) if home else None
        if not scope or not (stored := await store.receipt(scope, call.id)) or stored.kind != "request":
            raise not_found("there is no such request")
        try:
            told, drawn = await account.of(store, stored, with_proof=False), await picture.of(store, scope, stored)
        except DamagedReceiptError:
            raise RefusalError(500, "receipt_damaged", "this receipt is damaged") from None
        if not call.caller.may(Right.READ):
            told, drawn = _without_text(told, drawn)
        said = {name: getattr(told, name) for name in ("state", "gate", "fold", "outcome", "warnings")}
        return {
            "partition": own.names.get(scope.number),
            "receipt": msgspec.Raw(stored.signed),
            "proof": (await exports.proof_of(store, stored.id)).published(),
            "words": said | {"grades": words.GRADES},
            "recalled": told.recalled,
            "refused": told.refused,
            "picture": drawn,
        }

    return [
        ("GET", "/stats", Needing(Right.RECEIPTS, summary)),
        ("GET", "/requests", Needing(Right.RECEIPTS, requests)),
        ("GET", r"/requests/([\w-]+)", Needing(Right.RECEIPTS, request)),
        ("GET", r"/requests/conversations/([\w-]+)", Needing(Right.RECEIPTS, steps)),
    ]


class _Named(msgspec.Struct):
    id: str


def _id(listed: Listed) -> str:
    return msgspec.json.decode(listed.signed, type=_Named).id


def _step(listed: Listed) -> Json:
    receipt = account.decoded(StoredReceipt("", listed.signed))
    names = "id", "time", "model", "state", "fold", "outcome", "cost"
    sizes = {name: getattr(receipt.tokens, name) for name in ("original", "forwarded", "recalled")}
    return {name: getattr(receipt, name) for name in names} | sizes | {"cache_read": receipt.usage.cache_read}


def _without_text(told: Account, drawn: Picture) -> tuple[Account, Picture]:
    """For a caller who may read receipts, but not memory."""

    def bare(source: Cited) -> Cited:
        return replace(source, snippet=None)

    recalled, refused = (
        [replace(each, source=bare(each.source)) for each in own] for own in (told.recalled, told.refused)
    )
    blocks = [replace(each, source=each.source and bare(each.source)) for each in drawn.blocks]
    evidence = [replace(each, preface="", quotes=[]) for each in drawn.evidence]
    return replace(told, recalled=recalled, refused=refused), replace(drawn, blocks=blocks, evidence=evidence)
