"""The route that serves the memory API's OpenAPI document."""

import asyncio

import msgspec

from memvouch.surfaces.calls import Call, Needing, Routes


def routes(served: Routes) -> Routes:
    """`served` is read when the document is asked for, by when these routes are among them."""

    def encoded() -> msgspec.Raw:
        # It needs the types of every surface, and no start-up should pay for it.
        from memvouch.surfaces.openapi import document

        return msgspec.Raw(msgspec.json.encode(document.of(served)))

    async def describe(_: Call) -> msgspec.Raw:
        return await asyncio.to_thread(encoded)

    return [("GET", r"/openapi\.json", Needing(None, describe))]
