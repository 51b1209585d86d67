"""The memory API's routes that forget, restore and purge."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from memvouch.gateway.callers import Caller, Right
from memvouch.gateway.errors import RefusalError, invalid
from memvouch.memory.forgetting import Forget, Forgetting, Forgotten
from memvouch.surfaces import shapes
from memvouch.surfaces.calls import Call, Needing, Routes, moment
from memvouch.wire.rawjson import Json

Ids = Annotated[list[Annotated[str, Meta(max_length=200)]], Meta(min_length=1, max_length=100_000)]


class Asked(Struct, forbid_unknown_fields=True):
    ids: Ids | None = None
    text: Annotated[str, Meta(pattern=r"\S")] | None = None
    preview: bool = False
    soft: bool = False
    forget_after: str | None = None


class Restore(Struct, forbid_unknown_fields=True):
    ids: Ids


class Purge(Struct, forbid_unknown_fields=True):
    confirm: str


async def forget_as(caller: Caller, forgetting: Forgetting, partition: str, asked: Forget) -> Forgotten:
    result = await forgetting.forget(partition, asked)
    if asked.text and not result.receipt:
        # Whether a text matches would give it away, letter by letter.
        caller.require(Right.READ)
    return result


def _shape(call: Call, result: Forgotten) -> Json:
    return shapes.forgotten(result, may_read=call.caller.may(Right.READ))


def routes(forgetting: Forgetting) -> Routes:
    async def forget(call: Call) -> Json:
        body = await call.body(Asked)
        if (body.ids is None) == (body.text is None):
            raise invalid("give either `ids` or `text`")
        after = moment("forget_after", body.forget_after)
        asked = Forget(ids=body.ids or (), text=body.text or "", preview=body.preview, soft=body.soft, after=after)
        asked = replace(asked, private_to=call.private_to)
        return _shape(call, await forget_as(call.caller, forgetting, call.partition, asked))

    async def restore(call: Call) -> Json:
        return _shape(call, await forgetting.restore(call.partition, (await call.body(Restore)).ids))

    async def purge(call: Call) -> Json:
        if (await call.body(Purge)).confirm != call.partition:
            raise RefusalError(400, "not_confirmed", "`confirm` must be the name of this request's partition")
        return {"receipt": msgspec.Raw(await forgetting.purge(call.partition))}

    handlers = {"/forget": forget, "/restore": restore, "/purge": purge}
    return [("POST", path, Needing(Right.DELETE, handler)) for path, handler in handlers.items()]
