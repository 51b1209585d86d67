"""The memory API's routes that forget, restore and purge."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from memvouch.gateway.callers import Right
from memvouch.gateway.errors import RefusalError
from memvouch.memory.eraser import UnfinishedError
from memvouch.memory.forgetting import Forget, Forgetting, Forgotten, NoSuchSourceError, TooManyMatchesError
from memvouch.surfaces import calls, shapes
from memvouch.surfaces.calls import Call, Needing, Routes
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


def _shape(call: Call, result: Forgotten) -> Json:
    return shapes.forgotten(result, may_read=call.caller.may(Right.READ))


def routes(forgetting: Forgetting) -> Routes:
    async def forget(call: Call) -> Json:
        body = await call.body(Asked)
        if (body.ids is None) == (body.text is None):
            raise RefusalError(400, "invalid_request", "give either `ids` or `text`")
        how = {"preview": body.preview, "soft": body.soft}
        after = calls.moment("forget_after", body.forget_after)
        asked = Forget(ids=body.ids or (), text=body.text or "", after=after, private_to=call.private_to, **how)
        try:
            result = await forgetting.forget(call.options.partition, asked)
        except NoSuchSourceError as error:
            raise RefusalError(404, "not_found", str(error)) from None
        except TooManyMatchesError as error:
            raise RefusalError(400, "too_many_matches", str(error)) from None
        except UnfinishedError as error:
            raise RefusalError(503, "erasure_unfinished", str(error)) from None
        if body.text and not result.receipt:
            # Whether a text matches would give it away, letter by letter.
            call.caller.require(Right.READ)
        return _shape(call, result)

    async def restore(call: Call) -> Json:
        try:
            return _shape(call, await forgetting.restore(call.options.partition, (await call.body(Restore)).ids))
        except NoSuchSourceError as error:
            raise RefusalError(404, "not_found", str(error)) from None

    async def purge(call: Call) -> Json:
        if (await call.body(Purge)).confirm != call.options.partition:
            raise RefusalError(400, "not_confirmed", "`confirm` must be the name of this request's partition")
        try:
            return {"receipt": msgspec.Raw(await forgetting.purge(call.options.partition))}
        except UnfinishedError as error:
            raise RefusalError(503, "erasure_unfinished", str(error)) from None

    handlers = {"/forget": forget, "/restore": restore, "/purge": purge}
    return [("POST", path, Needing(Right.DELETE, handler)) for path, handler in handlers.items()]
