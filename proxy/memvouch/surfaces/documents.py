"""The memory API's routes for documents."""

from typing import Annotated, Any

import msgspec
from aiohttp import web
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from memvouch.evidence.sources import Authority
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import RefusalError
from memvouch.memory.documents.uploads import Upload
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.store.sql.documents import Labels
from memvouch.surfaces import shapes, uploads
from memvouch.surfaces.calls import Call, Needing, Routes, converted, page, parsed
from memvouch.wire.rawjson import Json

Name = Annotated[str, Meta(min_length=1)]
# The router refuses for every route now. This name stays for programs that import it.
refusing = Needing


class Fields(Struct, forbid_unknown_fields=True, kw_only=True):
    name: Name | None = None
    media_type: str | None = None
    metadata: dict[str, Any] | None = None
    observed_at: str | None = None
    authority: Authority = Authority.OBSERVED
    if_version: Annotated[int, Meta(ge=0)] | None = None


class Add(Fields, kw_only=True):
    text: str


class Change(Struct, forbid_unknown_fields=True):
    name: Name | None = None
    metadata: dict[str, Any] | UnsetType | None = UNSET


async def _upload(call: Call) -> Upload:
    fields: Fields
    if uploads.is_form(call):
        form = await uploads.form(call)
        given = {"metadata": parsed("`metadata`", form.fields.get("metadata", "null").encode())}
        fields = converted(form.fields | given, Fields, strict=False)
        title = form.filename if fields.name and form.filename != fields.name else None
        upload = Upload(content=form.content, name=form.filename, title=title or None, media_type=form.media_type)
    else:
        fields = await uploads.json_body(call, Add)
        upload = Upload(content=fields.text)
    return replace(
        upload,
        name=fields.name or upload.name,
        media_type=fields.media_type or upload.media_type,
        metadata=uploads.metadata(fields.metadata),
        observed_at=call.observed_at("observed_at", fields.observed_at),
        authority=fields.authority,
        private_to=call.private_to,
        if_version=fields.if_version,
    )


def routes(memory: Memory) -> Routes:
    async def add(call: Call) -> Json:
        stored = await memory.documents.put(call.partition, await _upload(call))
        return shapes.document(stored.document) | {"outcome": stored.outcome}

    async def listed(call: Call) -> Json:
        (before, limit), query = call.paging(), call.request.query
        if "name" in query:
            found = list(filter(None, [await memory.documents.named(call.partition, query["name"])]))
        else:
            found = await memory.documents.listed(call.partition, query.get("prefix", ""), before, limit + 1)
        return page([shapes.document(each) for each in found], [each.id for each in found], limit)

    async def one(call: Call) -> Json:
        document = await memory.documents.get(call.partition, call.id)
        parts = await memory.documents.parts(call.partition, document)
        return shapes.document(document) | {"sources": await offload(len(parts) * 8, lambda: shapes.places(parts))}

    async def text(call: Call) -> web.Response:
        document = await memory.documents.get(call.partition, call.id)
        if not document.version:
            raise RefusalError(409, "no_text", f"the document has no text: {document.reason or 'it is being read'}")
        found = await memory.documents.text(call.partition, document)
        body = await offload(len(found) // 256, found.encode)
        return web.Response(
            body=body, content_type="text/plain", charset="utf-8", headers={"X-Content-Type-Options": "nosniff"}
        )

    async def change(call: Call) -> Json:
        body = await call.body(Change)

        def changed(old: Labels) -> Labels:
            metadata = old.metadata if body.metadata is UNSET else uploads.metadata(body.metadata)
            return replace(old, name=body.name or old.name, metadata=metadata)

        return shapes.document(await memory.documents.relabel(call.partition, call.id, changed))

    async def delete(call: Call) -> Json:
        return {"id": call.id, "receipt": msgspec.Raw(await memory.documents.delete(call.partition, [call.id]))}

    return [
        ("POST", "/documents", Needing(Right.WRITE, add)),
        ("GET", "/documents", Needing(Right.READ, listed)),
        ("GET", r"/documents/([\w-]+)", Needing(Right.READ, one)),
        ("GET", r"/documents/([\w-]+)/text", Needing(Right.READ, text)),
        ("PATCH", r"/documents/([\w-]+)", Needing(Right.WRITE, change)),
        ("DELETE", r"/documents/([\w-]+)", Needing(Right.DELETE, delete)),
    ]
