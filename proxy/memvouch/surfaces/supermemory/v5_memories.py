"""The routes under /ns for search, the profile and memories."""

import time
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta

from memvouch.evidence.sources import Kind, Source, iso_time
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import not_found
from memvouch.gateway.routes import decode_name
from memvouch.memory.forgetting import Forget
from memvouch.memory.service import Memory
from memvouch.store.sql.documents import Document
from memvouch.surfaces import uploads
from memvouch.surfaces.calls import Call, Needing, Routes
from memvouch.surfaces.supermemory import containers, filters, library, searching
from memvouch.surfaces.supermemory.containers import Wire
from memvouch.surfaces.supermemory.library import Ids
from memvouch.surfaces.supermemory.searching import Found, Limit, Search, Threshold
from memvouch.wire.rawjson import Json

NAMESPACE = "/ns/([^/]+)"
# Forgetting by meaning takes the best match, and those that are this near to it.
_AS_GOOD, _MOST_FORGOTTEN = 0.05, 100
# The gate's bar alone lets "my brother" find what was said of a sister.
_SURE_ENOUGH = 0.85
_NO_SUCH_MEMORY = "this namespace has no such memory"


class Include(Wire, kw_only=True):
    documents: bool = False
    related: bool = False


class Query(Wire, kw_only=True):
    query: Annotated[str, Meta(min_length=1)]
    filter: Any = None
    limit: Limit = 10
    threshold: Threshold = 0
    search_mode: Literal["hybrid", "memories", "chunks"] = "hybrid"
    include: Include | None = None


class Several(Wire, kw_only=True):
    ids: Ids


class ByMeaning(Wire, kw_only=True):
    query: Annotated[str, Meta(min_length=1)]
    dry_run: bool


def routes(memory: Memory) -> Routes:
    own = _Memories(memory)
    return [
        ("POST", f"{NAMESPACE}/search", Needing(Right.READ, own.search)),
        ("POST", f"{NAMESPACE}/profile", Needing(Right.READ, own.profile)),
        ("DELETE", f"{NAMESPACE}/memories", Needing(Right.DELETE, own.forget)),
        ("DELETE", f"{NAMESPACE}/memories/semantic", Needing(Right.DELETE, own.forget_by_meaning)),
        ("GET", f"{NAMESPACE}/memories/([^/]+)", Needing(Right.READ, own.get)),
    ]


def included(call: Call) -> set[str]:
    return {name.strip() for given in call.request.query.getall("include", []) for name in given.split(",")}


async def document_shape(memory: Memory, call: Call, document: Document) -> Json:
    times = {"createdAt": iso_time(document.created_at), "updatedAt": iso_time(document.updated_at)}
    system = {"status": document.status, "reason": document.reason or None, "dreamingStatus": "done", **times}
    return await library.described(memory, call, document) | {"system": system}


async def shapes(memory: Memory, call: Call, sources: Sequence[Source]) -> list[Json]:
    ids, now = [each.id for each in sources], time.time()
    owners = await memory.documents.owners(call.partition, ids)
    traits = await memory.documents.traits(call.partition, ids)
    return [
        _brief(each, each.text, searching.metadata_of(each, owners.get(each.id)))
        | {"isStatic": each.id in traits.lasting, "isLatest": each.id not in traits.replaced}
        | {"isForgotten": bool(each.lapse(now))}
        for each in sources
    ]


def _brief(source: Source, text: str, metadata: Json) -> Json:
    when, version = iso_time(source.observed_at), 1 + len(searching.earlier_ids(source))
    own = {"id": source.id, "memory": searching.labelled(source, text), "metadata": metadata, "version": version}
    return own | {"isInference": False, "authority": source.authority, "system": {"createdAt": when, "updatedAt": when}}


def _related(parents: Sequence[tuple[Source, str]]) -> Json:
    shown = [_brief(each, text, searching.metadata_of(each, None)) | {"relation": "updates"} for each, text in parents]
    return {"parents": shown, "children": [], "siblings": []}


class _Memories:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def search(self, call: Call) -> Json:
        call, body, began = containers.namespace(call), await call.body(Query), time.monotonic()
        test, chunks = filters.parse(body.filter), body.search_mode == "chunks"
        asked = Search(query=body.query, limit=body.limit, threshold=body.threshold, test=test, documents_only=chunks)
        results = [await self._result(each, body) for each in await searching.search(self._memory, [call], asked)]
        return {"results": results, "searchTime": searching.milliseconds_since(began)}

    async def _result(self, found: Found, body: Query) -> Json:
        result = _brief(found.source, "", found.metadata)
        result |= {"memory": found.text, "similarity": found.similarity, "isLatest": True}
        if body.search_mode == "chunks" or found.source.kind is Kind.DOCUMENT:
            result["chunk"] = found.text
        if include := body.include:
            result["included"] = {}
            if include.documents and found.document:
                result["included"]["document"] = await document_shape(self._memory, found.home, found.document)
            if include.related:
                result["included"]["related"] = _related([(each.source, each.text) for each in found.previously])
        return result

    async def profile(self, call: Call) -> Json:
        call, test = containers.namespace(call), filters.parse((await uploads.optional_body(call)).get("filter"))
        parts = await searching.profile(self._memory, call, test)
        facts = {name: list(map(_match, found)) for name, found in parts.items()}
        return {"profile": {**facts, "buckets": {}}}

    async def get(self, call: Call) -> Json:
        call, documents = containers.namespace(call), self._memory.documents
        if not (source := await self._memory.source(partition := call.partition, decode_name(call.parts[1]))):
            raise not_found(_NO_SUCH_MEMORY)
        [shape], extras = await shapes(self._memory, call, [source]), {}
        if "documents" in included(call) and (owner := (await documents.owners(partition, [source.id])).get(source.id)):
            extras["document"] = await document_shape(self._memory, call, owner)
        if "related" in included(call):
            earlier = await documents.by_ids(partition, searching.earlier_ids(source)[::-1])
            replaced = (await documents.traits(partition, [source.id])).earlier.get(source.id, [])
            extras["related"] = _related(
                [(each, each.text) for each in earlier] or [(e.source, e.text) for e in replaced]
            )
        return shape | ({"included": extras} if extras else {})

    async def _forget(self, call: Call, ids: Sequence[str]) -> None:
        if ids:
            await self._memory.forgetting.forget(call.partition, Forget(ids=ids, soft=True))

    async def forget(self, call: Call) -> Json:
        call, ids = containers.namespace(call), list(dict.fromkeys((await call.body(Several)).ids))
        found = {each.id: each for each in await self._memory.documents.by_ids(call.partition, ids)}
        await self._forget(call, list(found))
        errors = [{"id": id_, "error": _NO_SUCH_MEMORY} for id_ in ids if id_ not in found]
        matches = [{"id": each.id, "memory": searching.quotable(call, each)} for each in found.values()]
        return {"count": len(found), "errors": errors, "matches": matches}

    async def forget_by_meaning(self, call: Call) -> Json:
        call, body = containers.namespace(call), await call.body(ByMeaning)
        call.caller.require(Right.READ)
        asked = Search(query=body.query, limit=_MOST_FORGOTTEN, threshold=_SURE_ENOUGH, borrows=False)
        found = await searching.search(self._memory, [call], asked)
        found = [each for each in found if each.similarity >= found[0].similarity - _AS_GOOD]
        # Without its present version, a fact's last one would be recalled again.
        earlier = [old.source.id for each in found for old in each.previously]
        await self._forget(call, [] if body.dry_run else [*(each.source.id for each in found), *earlier])
        return {"count": len(found), "errors": [], "matches": list(map(_match, found))}


def _match(found: Found) -> Json:
    return {"id": found.source.id, "memory": found.text}
