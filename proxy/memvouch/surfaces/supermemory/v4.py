"""The routes under /v4: search, the profile, conversations and single memories."""

import time
from collections.abc import Sequence
from hashlib import sha256
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from memvouch.evidence import words
from memvouch.evidence.sources import Kind, Source, iso_time
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import RefusalError, invalid, not_found
from memvouch.memory.documents.errors import NoSuchDocumentError
from memvouch.memory.forgetting import Forget, TooManyMatchesError
from memvouch.memory.matching import Likeness
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory, Note, SourceErasedError
from memvouch.store.sql.documents import Document
from memvouch.surfaces import conversations, shapes, uploads
from memvouch.surfaces.asker import Asker
from memvouch.surfaces.calls import Call, Needing, Routes, moment
from memvouch.surfaces.conversations import MOST_MESSAGES, Message
from memvouch.surfaces.supermemory import containers, filters, searching, v3
from memvouch.surfaces.supermemory.containers import Tagged, Wire
from memvouch.surfaces.supermemory.searching import EARLIER, Found, Limit, Search, Threshold
from memvouch.wire.rawjson import Json

Text = Annotated[str, Meta(pattern=r"\S")]
# Before the id of a match that must not be forgotten unseen.
_NEAR, _QUOTED = "near_", 300


class Include(Wire, kw_only=True):
    documents: bool = False
    related_memories: bool = False


class Asking(Tagged, kw_only=True):
    filters: Any = None
    threshold: Threshold = 0


class Query(Asking, kw_only=True):
    q: Annotated[str, Meta(min_length=1)]
    filepath: str | None = None
    limit: Limit = 10
    search_mode: Literal["memories", "hybrid", "documents"] = "memories"
    include: Include | None = None


class ProfileQuery(Asking, kw_only=True):
    q: str | None = None
    include: list[Literal["static", "dynamic", "buckets"]] | None = None


class Turns(Tagged, kw_only=True):
    conversation_id: Annotated[str, Meta(min_length=1, max_length=255)]
    messages: Annotated[list[Message], Meta(max_length=MOST_MESSAGES)]


class NewMemory(Wire, kw_only=True):
    content: Text
    metadata: dict[str, Any] | None = None
    forget_after: str | None = None


class NewMemories(Tagged, kw_only=True):
    memories: Annotated[list[NewMemory], Meta(min_length=1, max_length=100)]


class Which(Tagged, kw_only=True):
    id: Text | None = None
    content: Text | None = None


class Update(Which, kw_only=True):
    new_content: Text
    metadata: dict[str, Any] | None = None
    forget_after: str | UnsetType | None = UNSET


def routes(memory: Memory) -> Routes:
    own = _Memories(memory)
    return [
        ("POST", "/v4/search", Needing(Right.READ, own.search)),
        ("POST", "/v4/profile", Needing(Right.READ, own.profile)),
        ("POST", "/v4/conversations", Needing(Right.WRITE, own.capture)),
        ("POST", "/v4/memories", Needing(Right.WRITE, own.add)),
        ("PATCH", "/v4/memories", Needing(Right.WRITE, own.update)),
        ("DELETE", "/v4/memories", Needing(Right.DELETE, own.forget)),
    ]


def _missing() -> RefusalError:
    return not_found("this container has no such memory")


class _Memories:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def _results(self, calls: Sequence[Call], asked: Search, include: Include) -> Json:
        began, results = time.monotonic(), []
        for found in await searching.search(self._memory, calls, asked):
            result = _result(found, as_chunk=asked.documents_only, with_history=include.related_memories)
            if include.documents:
                result["documents"] = (
                    [await v3.shape(self._memory, found.home, found.document)] if found.document else []
                )
            results.append(result)
        return {"results": results, "total": len(results), "timing": searching.milliseconds_since(began)}

    async def search(self, call: Call) -> Json:
        body = await call.body(Query)
        asked = Search(query=body.q, limit=body.limit, threshold=body.threshold, test=filters.parse(body.filters))
        asked = replace(asked, filepath=body.filepath, documents_only=body.search_mode == "documents")
        answer = await self._results(containers.for_reading(call, body.tags), asked, body.include or Include())
        # Hermes forgets the first result unseen, and its search for that is like any other. By meaning alone, a
        # paraphrase cannot be told from a near miss ("my brother" for a sister), so its `forget` must ask again.
        if call.request.headers.get("x-sm-source") == "hermes":
            results = answer["results"]
            await offload(
                len(body.q) + sum(len(each["memory"]) for each in results), lambda: _mark_near_misses(results, body.q)
            )
        return answer

    async def profile(self, call: Call) -> Json:
        body = await call.body(ProfileQuery)
        call, test = containers.for_writing(call, body.tags), filters.parse(body.filters)
        parts = await searching.profile(self._memory, call, test)
        profile: Json = {name: [each.text for each in found] for name, found in parts.items()} | {"buckets": {}}
        answer: Json = {"profile": {name: profile[name] for name in body.include or profile}}
        if body.q:
            asked = Search(query=body.q, threshold=body.threshold, test=test, with_setting=True)
            answer["searchResults"] = await self._results([call], asked, Include())
        return answer

    async def capture(self, call: Call) -> Json:
        body = await uploads.json_body(call, Turns)
        call = containers.for_writing(call, body.tags)
        taken = await conversations.take(self._memory, call, body.conversation_id, body.messages)
        return {"id": taken.id, "conversationId": body.conversation_id, "status": "done"}

    async def _remember(self, call: Call, note: Note) -> Source:
        try:
            return await Asker.of(self._memory, call).remember(note)
        except SourceErasedError as error:
            raise invalid(str(error)) from None

    async def add(self, call: Call) -> Json:
        body = await call.body(NewMemories)
        call = containers.for_writing(call, body.tags)
        notes = [
            Note(
                text=new.content,
                metadata=uploads.metadata(new.metadata),
                forget_after=moment("forgetAfter", new.forget_after),
            )
            for new in body.memories
        ]
        saved = [await self._remember(call, note) for note in notes]
        traits = await self._memory.documents.traits(call.partition, [each.id for each in saved])
        memories = [_saved(each) | {"isStatic": each.id in traits.lasting} for each in saved]
        return {"documentId": None, "memories": memories}

    async def _document(self, call: Call, id_: str | None) -> Document | None:
        try:
            return await self._memory.documents.find(call.partition, id_) if id_ else None
        except NoSuchDocumentError:
            return None

    async def _sources(self, call: Call, which: Which) -> list[Source]:
        """The one with this id, or those that say exactly this, oldest first."""
        if which.id:
            found = list(filter(None, [await self._memory.source(call.partition, which.id)]))
        elif which.content:
            asked = Forget(text=which.content, preview=True, private_to=call.private_to)
            try:
                matches = (await self._memory.forgetting.forget(call.partition, asked)).matches
            except TooManyMatchesError as error:
                raise invalid(str(error)) from None
            found = [each.source for each in matches if each.by is Likeness.EXACT]
        else:
            raise invalid("give `id` or `content`")
        if not found:
            raise _missing()
        return found

    async def update(self, call: Call) -> Json:
        body = await call.body(Update)
        call = containers.for_writing(call, body.tags)
        partition, document = call.partition, await self._document(call, body.id)
        found = await (self._memory.documents.sources(partition, [document]) if document else self._sources(call, body))
        found = [each for each in found if body.id or each.text.split() == (body.content or "").split()]
        if not found:
            raise _missing()
        if any(each.kind is Kind.DOCUMENT for each in found) or (document and len(found) > 1):
            raise invalid("that is a document, or a part of one; change it with PATCH /v3/documents/{id}")
        old, earlier = found[-1], [*searching.earlier_ids(found[-1]), found[-1].id]
        owner = (await self._memory.documents.owners(partition, [old.id])).get(old.id)
        metadata = searching.metadata_of(old, owner) if body.metadata is None else body.metadata
        note = Note(
            text=body.new_content,
            metadata=uploads.metadata(metadata | {EARLIER: earlier}),
            forget_after=old.forget_after if body.forget_after is UNSET else moment("forgetAfter", body.forget_after),
            # The same request again gives the same version.
            idempotency_key=sha256(repr((old.id, body.new_content, metadata, body.forget_after)).encode()).hexdigest(),
        )
        new = await self._remember(call, note)
        await self._memory.forgetting.forget(partition, Forget(ids=[each.id for each in found], soft=True))
        # What it took over from the old version is not for a caller who may only write.
        unread: Json = {} if body.metadata is not None or searching.quotable(call, old) else {"metadata": {}}
        return (
            _saved(new) | unread | {"version": len(earlier) + 1, "parentMemoryId": old.id, "rootMemoryId": earlier[0]}
        )

    async def forget(self, call: Call) -> Json:
        """A document's id erases it. A memory's may have come from a search, unseen, so that can be restored."""
        body = await call.body(Which)
        call = containers.for_writing(call, body.tags)
        if document := await self._document(call, body.id):
            await self._memory.documents.delete(call.partition, [document.id])
            return {"id": body.id, "forgotten": True}
        if body.id and body.id.startswith(_NEAR):
            [near] = await self._sources(call, Which(id=body.id.removeprefix(_NEAR)))
            raise invalid(
                f"nothing was forgotten: {searching.quotable(call, near)[:_QUOTED]!r} lacks some of the words that "
                f"were searched for. If it is the memory that was meant, forget it by the id {near.id}"
            )
        ids = [each.id for each in await self._sources(call, body)]
        await self._memory.forgetting.forget(call.partition, Forget(ids=ids, soft=True))
        return {"id": ids[-1], "forgotten": True}


def _mark_near_misses(results: Sequence[Json], query: str) -> None:
    asked = set(words.terms(query))
    for each in results:
        each["id"] = each["id"] if asked.issubset(words.index_terms(each["memory"])) else _NEAR + each["id"]


def _saved(source: Source) -> Json:
    return {
        "id": source.id,
        "memory": source.text,
        "metadata": searching.metadata_of(source, None),
        "createdAt": iso_time(source.observed_at),
        "forgetAfter": shapes.time_if_any(source.forget_after),
        "forgetReason": None,
    }


def _result(found: Found, *, as_chunk: bool, with_history: bool) -> Json:
    """Hermes reads nothing but `memory`, so a chunk has that too."""
    result = {
        "id": found.source.id,
        "memory": found.text,
        "similarity": found.similarity,
        "metadata": found.metadata,
        "updatedAt": found.time,
        "version": 1 + (len(searching.earlier_ids(found.source)) or len(found.previously)),
        "authority": found.source.authority,
    }
    parents = [
        {"memory": each.text, "relation": "updates", "updatedAt": iso_time(each.source.observed_at)}
        for each in found.previously
    ]
    history = {"context": {"parents": parents, "children": [], "related": []}} if with_history else {}
    return result | history | ({"chunk": found.text} if as_chunk or found.source.kind is Kind.DOCUMENT else {})
