"""The routes under /v3: documents, and search among them."""

import time
from typing import Annotated, Any

from aiohttp import web
from msgspec import Meta
from msgspec.structs import replace

from memvouch.evidence.sources import iso_time
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import invalid
from memvouch.gateway.routes import decode_name
from memvouch.memory.service import Memory
from memvouch.store.sql.documents import Document
from memvouch.surfaces import uploads
from memvouch.surfaces.calls import Call, Needing, Routes, converted, parsed
from memvouch.surfaces.supermemory import containers, filters, library, searching
from memvouch.surfaces.supermemory.containers import Tagged
from memvouch.surfaces.supermemory.library import MOST_IN_A_BATCH, Content, Ids, Paging
from memvouch.surfaces.supermemory.searching import Found, Limit, Search, Threshold
from memvouch.wire.rawjson import Json

# A document may match in several places.
_CHUNKS_A_DOCUMENT = 3
_ONE = "/v3/documents/([^/]+)"


class Batch(Tagged, kw_only=True):
    documents: Annotated[list[str | dict[str, Any]], Meta(min_length=1, max_length=MOST_IN_A_BATCH)]
    metadata: dict[str, Any] | None = None
    task_type: str | None = None


class Listing(Tagged, kw_only=True):
    filters: Any = None
    filepath: str | None = None
    include_content: bool = False


class Bulk(Tagged, kw_only=True):
    ids: Ids | None = None
    filepath: Annotated[str, Meta(min_length=1)] | None = None


class Query(Tagged, kw_only=True):
    q: Annotated[str, Meta(min_length=1)]
    filters: Any = None
    filepath: str | None = None
    doc_id: str | None = None
    limit: Limit = 10
    chunk_threshold: Threshold = 0
    include_full_docs: bool = False


def routes(memory: Memory) -> Routes:
    own = _Documents(memory)
    return [
        ("POST", "/v3/documents", Needing(Right.WRITE, own.add)),
        ("POST", "/v3/documents/batch", Needing(Right.WRITE, own.add_batch)),
        ("POST", "/v3/documents/file", Needing(Right.WRITE, own.add_file)),
        ("POST", "/v3/documents/list", Needing(Right.READ, own.listed)),
        ("GET", "/v3/documents/processing", Needing(Right.READ, own.processing)),
        ("DELETE", "/v3/documents/bulk", Needing(Right.DELETE, own.delete_bulk)),
        ("GET", _ONE, Needing(Right.READ, own.get)),
        ("PATCH", _ONE, Needing(Right.WRITE, own.update)),
        ("DELETE", _ONE, Needing(Right.DELETE, own.delete)),
        ("POST", "/v3/search", Needing(Right.READ, own.search)),
    ]


async def shape(memory: Memory, call: Call, document: Document, *, with_content: bool = False) -> Json:
    content = {"content": await library.content(memory, call, document)} if with_content else {}
    return await library.described(memory, call, document) | {
        "customId": document.name or None,
        "filepath": document.title if (document.title or "").startswith("/") else None,
        "status": document.status,
        "reason": document.reason or None,
        "containerTags": containers.tags_of(call.partition),
        "createdAt": iso_time(document.created_at),
        "updatedAt": iso_time(document.updated_at),
        **content,
    }


class _Documents:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def _add(self, call: Call, given: Any) -> Json:
        call = containers.for_writing(call, converted(given, Tagged).tags)
        return await library.add(self._memory, call, converted(given, Content))

    async def add(self, call: Call) -> Json:
        return await self._add(call, await uploads.json_body(call, dict[str, Any]))

    async def add_batch(self, call: Call) -> Json:
        body = await uploads.json_body(call, Batch)
        call, results = containers.for_writing(call, body.tags), []
        for each in body.documents:
            given = {"content": each} if isinstance(each, str) else each
            given = {"metadata": body.metadata, "taskType": body.task_type} | given
            results.append(await library.attempted(self._add(call, given)))
        failed = sum(each["status"] == "error" for each in results)
        return {"results": results, "success": len(results) - failed, "failed": failed}

    async def add_file(self, call: Call) -> Json:
        form = await uploads.form(call)
        tags: Any = form.fields.get("containerTags")
        if tags is not None:
            tags = parsed("`containerTags`", tags.encode()) if tags.lstrip().startswith("[") else [tags]
        call = containers.for_writing(call, converted(form.fields | {"containerTags": tags}, Tagged).tags)
        return await library.add(self._memory, call, library.fields_of(form), form)

    async def listed(self, call: Call) -> Json:
        given = await uploads.optional_body(call)
        body, paging = converted(given, Listing), converted(given, Paging, strict=False)
        test = filters.parse(body.filters)
        found = [
            (each, document)
            for each in containers.for_reading(call, body.tags)
            for document in await library.matching(self._memory, each, test, body.filepath)
        ]
        page, pagination = paging.of(sorted(found, key=lambda each: paging.time_of(each[1])))
        shapes = [await shape(self._memory, *each, with_content=body.include_content) for each in page]
        return {"memories": shapes, "pagination": pagination}

    async def processing(self, call: Call) -> Json:
        homes = [
            (call.naming(name), id_)
            for name, id_ in await self._memory.documents.waiting()
            if call.caller.reaches(name)
        ]
        found = [(home, await self._memory.documents.get(home.partition, id_)) for home, id_ in homes]
        return {"documents": [await shape(self._memory, *each) for each in found], "totalCount": len(found)}

    async def get(self, call: Call) -> Json:
        found = await containers.anywhere(self._memory, call, decode_name(call.id))
        rest = {"dreamingStatus": "done", "taskType": "memory", "raw": None}
        return await shape(self._memory, *found, with_content=True) | rest

    async def update(self, call: Call) -> Json:
        given = await uploads.json_body(call, dict[str, Any])
        tags = converted(given, Tagged).tags
        home, document = await containers.anywhere(self._memory, call, decode_name(call.id), tags)
        return await library.update(self._memory, home, document, converted(given, Content))

    async def delete(self, call: Call) -> web.Response:
        home, document = await containers.anywhere(self._memory, call, decode_name(call.id))
        await self._memory.documents.delete(home.partition, [document.id])
        return web.Response(status=204)

    async def delete_bulk(self, call: Call) -> Json:
        body, errors = await call.body(Bulk), list[Json]()
        calls = containers.for_reading(call, body.tags)
        if body.ids or body.filepath:
            at_path = [
                await library.matching(self._memory, each, None, body.filepath) for each in calls if not body.ids
            ]
            ids = body.ids or [document.id for found in at_path for document in found]
            count, errors = await library.delete(self._memory, call, ids, body.tags)
        elif body.tags:
            count, _ = await library.purge(self._memory, call, body.tags)
        else:
            raise invalid("give `ids`, `containerTags` or `filepath`")
        return {"success": not errors, "deletedCount": count, "errors": errors, "containerTags": body.tags}

    async def search(self, call: Call) -> Json:
        body, began, by_document = await call.body(Query), time.monotonic(), dict[str, list[Found]]()
        asked = Search(query=body.q, limit=body.limit * _CHUNKS_A_DOCUMENT, threshold=body.chunk_threshold)
        only = {"filepath": body.filepath, "document": body.doc_id, "test": filters.parse(body.filters)}
        calls = containers.for_reading(call, body.tags)
        if body.doc_id and not body.tags:
            calls = [(await containers.anywhere(self._memory, call, body.doc_id))[0]]
        for each in await searching.search(self._memory, calls, replace(asked, documents_only=True, **only)):
            by_document.setdefault(each.document.id if each.document else "", []).append(each)
        results = [
            await shape(self._memory, best.home, best.document, with_content=body.include_full_docs)
            | {"documentId": best.document.id, "score": best.similarity, "chunks": list(map(_chunk, (best, *rest)))}
            for best, *rest in list(by_document.values())[: body.limit]
            if best.document
        ]
        return {"results": results, "total": len(results), "timing": searching.milliseconds_since(began)}


def _chunk(found: Found) -> Json:
    return {"content": found.text, "score": found.similarity, "isRelevant": True}
