"""The memory API's routes for keys, checkpoints and proofs. Of other partitions they show hashes and a count."""

import re

import msgspec

from memvouch.gateway.callers import Right
from memvouch.gateway.errors import RefusalError
from memvouch.memory.service import Memory
from memvouch.receipts import exports, keyring
from memvouch.surfaces.calls import Call, Needing, Routes
from memvouch.wire.rawjson import Json


def routes(memory: Memory) -> Routes:
    async def keys(_: Call) -> Json:
        return await keyring.jwks(memory.store, memory.signer)

    async def checkpoint(_: Call) -> msgspec.Raw:
        return msgspec.Raw(await memory.ledger.checkpoint())

    async def consistency(call: Call) -> Json:
        if not re.fullmatch(r"[0-9]{1,15}", earlier := call.request.query.get("from", "")):
            raise RefusalError(400, "invalid_request", "`from` must be the `size` of an earlier checkpoint")
        try:
            return await exports.consistency(memory.ledger, int(earlier))
        except exports.BeyondTheEndError as error:
            raise RefusalError(409, "log_is_shorter", str(error)) from None

    async def inclusion(call: Call) -> Json:
        if not (receipt := await memory.receipt(call.options.partition, call.id)):
            raise RefusalError(404, "not_found", "this partition has no such receipt")
        return await exports.receipt(memory.ledger, receipt)

    return [
        ("GET", "/keys", Needing(None, keys)),
        ("GET", "/ledger/checkpoint", Needing(Right.RECEIPTS, checkpoint)),
        ("GET", "/ledger/consistency", Needing(Right.RECEIPTS, consistency)),
        ("GET", r"/receipts/([\w-]+)/inclusion", Needing(Right.RECEIPTS, inclusion)),
    ]
