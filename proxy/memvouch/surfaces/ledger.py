"""The memory API's routes for receipts, keys and checkpoints. Of other partitions they show hashes and a count."""

import re

import msgspec

from memvouch.gateway.callers import Right
from memvouch.gateway.errors import RefusalError, invalid, not_found
from memvouch.memory.service import Memory
from memvouch.receipts import exports, keyring
from memvouch.store import StoredReceipt
from memvouch.surfaces.calls import Call, Needing, Routes, signed_page
from memvouch.wire.rawjson import Json


def routes(memory: Memory) -> Routes:
    async def keys(_: Call) -> Json:
        return await keyring.jwks(memory.store, memory.signer)

    async def checkpoint(_: Call) -> msgspec.Raw:
        return msgspec.Raw(await memory.ledger.checkpoint())

    async def consistency(call: Call) -> Json:
        if not re.fullmatch(r"[0-9]{1,15}", earlier := call.request.query.get("from", "")):
            raise invalid("`from` must be the `size` of an earlier checkpoint")
        try:
            return await exports.consistency(memory.ledger, int(earlier))
        except exports.BeyondTheEndError as error:
            raise RefusalError(409, "log_is_shorter", str(error)) from None

    async def receipts(call: Call) -> Json:
        (before, limit), kind = call.paging(), call.request.query.get("kind", "request")
        return signed_page(await memory.receipts(call.partition, before, limit + 1, kind), limit)

    async def stored(call: Call) -> StoredReceipt:
        if found := await memory.receipt(call.partition, call.id):
            return found
        raise not_found("this partition has no such receipt")

    async def receipt(call: Call) -> msgspec.Raw:
        return msgspec.Raw((await stored(call)).signed)

    async def proof(call: Call) -> Json:
        return (await memory.proof(call.partition, await stored(call))).published()

    async def inclusion(call: Call) -> Json:
        return await exports.receipt(memory.ledger, await stored(call))

    return [
        ("GET", "/keys", Needing(None, keys)),
        ("GET", "/ledger/checkpoint", Needing(Right.RECEIPTS, checkpoint)),
        ("GET", "/ledger/consistency", Needing(Right.RECEIPTS, consistency)),
        ("GET", "/receipts", Needing(Right.RECEIPTS, receipts)),
        ("GET", r"/receipts/([\w-]+)", Needing(Right.RECEIPTS, receipt)),
        ("GET", r"/receipts/([\w-]+)/proof", Needing(Right.RECEIPTS, proof)),
        ("GET", r"/receipts/([\w-]+)/inclusion", Needing(Right.RECEIPTS, inclusion)),
    ]
