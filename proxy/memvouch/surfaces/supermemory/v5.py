"""The routes under /ns for namespaces, their documents and their lists."""

from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from memvouch.evidence.sources import Kind, iso_time
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import invalid
from memvouch.gateway.routes import decode_name
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.store.sql.documents import Document
from memvouch.surfaces import partitions, uploads
from memvouch.surfaces.calls import Call, Needing, Routes, converted
from memvouch.surfaces.supermemory import containers, filters, library, v5_memories
from memvouch.surfaces.supermemory.containers import Wire
from memvouch.surfaces.supermemory.filters import Filter
from memvouch.surfaces.supermemory.library import MOST_IN_A_BATCH, Content, Paging
from memvouch.surfaces.supermemory.v5_memories import NAMESPACE, Several, included
from memvouch.wire.rawjson import Json


class Batch(Wire, kw_only=True):
    documents: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=MOST_IN_A_BATCH)]
    task_type: str | None = None


class Include(Wire, kw_only=True):
    content: bool = False
    forgotten: bool = False


class Listing(Wire, kw_only=True):
    filter: Any = None
    include: Include | None = None


def routes(memory: Memory) -> Routes:
    own, one, file = _Namespaces(memory), f"{NAMESPACE}/document/([^/]+)", f"{NAMESPACE}/document/file/([^/]+)"
    return [
        ("GET", "/ns", Needing(Right.READ, own.namespaces)),
        ("DELETE", NAMESPACE, Needing(Right.DELETE, own.purge)),
        ("POST", f"{NAMESPACE}/document", Needing(Right.WRITE, own.add)),
        ("POST", f"{NAMESPACE}/document/batch", Needing(Right.WRITE, own.add_batch)),
        ("POST", f"{NAMESPACE}/document/file", Needing(Right.WRITE, own.add_file)),
        ("DELETE", f"{NAMESPACE}/document", Needing(Right.DELETE, own.delete)),
        ("GET", one, Needing(Right.READ, own.get)),
        ("PATCH", one, Needing(Right.WRITE, own.update)),
        ("POST", file, Needing(Right.WRITE, own.update_file)),
        ("PATCH", file, Needing(Right.WRITE, own.update_file)),
        ("POST", f"{NAMESPACE}/list/(documents|chunks|memories)", Needing(Right.READ, own.listed)),
    ]


class _Namespaces:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def namespaces(self, call: Call) -> Json:
        paging = replace(converted(dict(call.request.query), Paging, strict=False), order="asc")
        names = await partitions.reachable(call.caller, self._memory, call.request.query.get("q", ""))
        page, pagination = paging.of(names)
        return {"namespaces": [await self._namespace(name) for name in page], "pagination": pagination}

    async def _namespace(self, name: str) -> Json:
        documents, memories = await self._memory.documents.listed(name), await self._memory.documents.statements(name)
        times = [each.updated_at for each in documents] + [each.observed_at for each in memories] or [0]
        system = {"createdAt": iso_time(min(times)), "updatedAt": iso_time(max(times))}
        counts = {"documentCount": len(documents), "memoryCount": sum(not each.lapsed for each in memories)}
        return {"id": name, "namespace": name, "description": None, "system": system, **counts}

    async def purge(self, call: Call) -> Json:
        name = containers.namespace(call).partition
        if "moveTo" in call.request.query:
            raise invalid("`moveTo` is not supported, and nothing was deleted; use memvouch export and import")
        documents, memories = await library.purge(self._memory, call, [name])
        counts = {"deletedDocumentsCount": documents, "deletedMemoriesCount": memories}
        return {"status": "deleted", "namespace": name, **counts}

    async def add(self, call: Call) -> Json:
        return await library.add(self._memory, containers.namespace(call), await uploads.json_body(call, Content))

    async def add_batch(self, call: Call) -> Json:
        call, body = containers.namespace(call), await uploads.json_body(call, Batch)

        async def add(given: Json) -> Json:
            return await library.add(self._memory, call, converted({"taskType": body.task_type} | given, Content))

        results = [await library.attempted(add(each)) for each in body.documents]
        failed = sum(each["status"] == "error" for each in results)
        return {"results": results, "count": len(results) - failed, "failed": failed}

    async def add_file(self, call: Call) -> Json:
        call, form = containers.namespace(call), await uploads.form(call)
        return await library.add(self._memory, call, library.fields_of(form), form)

    async def delete(self, call: Call) -> Json:
        name, body = containers.namespace(call).partition, await call.body(Several)
        count, errors = await library.delete(self._memory, call, body.ids, [name])
        return {"count": count, "errors": errors}

    async def _named(self, call: Call) -> tuple[Call, Document]:
        call = containers.namespace(call)
        return call, await self._memory.documents.find(call.partition, decode_name(call.parts[1]))

    async def update(self, call: Call) -> Json:
        return await library.update(self._memory, *await self._named(call), await uploads.json_body(call, Content))

    async def update_file(self, call: Call) -> Json:
        (call, document), replaces = await self._named(call), call.request.method == "POST"
        form = await uploads.form(call, needs_file=replaces)
        given = library.fields_of(form)
        given.metadata = {} if replaces and given.metadata is None else given.metadata
        return await library.update(self._memory, call, document, given, form if form.has_file else None)

    async def get(self, call: Call) -> Json:
        call, document = await self._named(call)
        found = await v5_memories.document_shape(self._memory, call, document)
        found["content"] = await library.content(self._memory, call, document)
        sources = await self._memory.documents.sources(call.partition, [document]) if included(call) else []
        if "chunks" in included(call):
            found["chunks"] = [_chunk(document, at, each.id, each.text) for at, each in enumerate(sources)]
        if "memories" in included(call):
            notes = [each for each in sources if each.kind is Kind.NOTE]
            found["memories"] = await v5_memories.shapes(self._memory, call, notes)
        return found

    async def listed(self, call: Call) -> Json:
        call, body = containers.namespace(call), converted(await uploads.optional_body(call), Listing)
        paging = converted(dict(call.request.query), Paging, strict=False)
        lister = {"documents": self._documents, "chunks": self._chunks, "memories": self._memories}[call.parts[1]]
        items, pagination = await lister(call, paging, filters.parse(body.filter), body.include or Include())
        return {"documents": [], "chunks": [], "memories": [], call.parts[1]: items, "pagination": pagination}

    async def _documents(self, call: Call, paging: Paging, test: Filter | None, include: Include) -> tuple[Any, Json]:
        page, pagination = paging.of(sorted(await library.matching(self._memory, call, test), key=paging.time_of))
        shapes = [await v5_memories.document_shape(self._memory, call, each) | {"url": None} for each in page]
        for shape, document in zip(shapes, page, strict=True) if include.content else ():
            shape["content"] = await library.content(self._memory, call, document)
        return shapes, pagination

    async def _chunks(self, call: Call, paging: Paging, test: Filter | None, _: Include) -> tuple[Any, Json]:
        documents = sorted(await library.matching(self._memory, call, test), key=paging.time_of)
        places = await self._memory.documents.places(call.partition, documents)
        page, pagination = paging.of(sorted(places, key=lambda each: each[1].position * (paging.sort == "position")))
        sources = await self._memory.documents.by_ids(call.partition, [slot.source for _, slot in page])
        texts = {each.id: each.text for each in sources}
        return [_chunk(own, slot.position, slot.source, texts.get(slot.source, "")) for own, slot in page], pagination

    async def _memories(self, call: Call, paging: Paging, test: Filter | None, include: Include) -> tuple[Any, Json]:
        found = await self._memory.documents.statements(call.partition)
        shown = [each for each in found if include.forgotten or not each.lapsed]
        ids = await offload(
            len(shown) * library.ROW_EFFORT,
            lambda: [each.id for each in shown if not test or test(library.metadata(each.metadata))],
        )
        page, pagination = paging.of(ids)
        sources = await self._memory.documents.by_ids(call.partition, page)
        return await v5_memories.shapes(self._memory, call, sources), pagination


def _chunk(document: Document, position: int, id_: str, text: str) -> Json:
    own = {"id": id_, "documentId": document.id, "position": position, "content": text, "type": "text"}
    return own | {
        "metadata": library.metadata(document.metadata),
        "system": {"createdAt": iso_time(document.updated_at)},
    }
