"""What both versions do with documents: add, change, list, describe and delete them."""

import math
import re
from collections import defaultdict
from collections.abc import Awaitable, Sequence
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta
from msgspec.structs import replace

from memvouch.gateway.errors import RefusalError, invalid
from memvouch.memory.documents.errors import ConflictError, NoSuchDocumentError
from memvouch.memory.documents.formats import Format
from memvouch.memory.documents.uploads import InvalidDocumentError, Upload
from memvouch.memory.offload import offload
from memvouch.memory.service import Memory
from memvouch.store.sql.documents import Document, Labels
from memvouch.surfaces import partitions, uploads
from memvouch.surfaces.calls import Call, converted, parsed
from memvouch.surfaces.supermemory import containers
from memvouch.surfaces.supermemory.containers import Wire
from memvouch.surfaces.supermemory.filters import Filter
from memvouch.wire import rawjson
from memvouch.wire.rawjson import Json

T = TypeVar("T")
MOST_IN_A_BATCH = 600
Ids = Annotated[list[str], Meta(min_length=1, max_length=1000)]
_URL = re.compile(r"\s*https?://\S+\s*")
# Plugins post whole exchanges as content. Half of that is not the user's statement.
_TRANSCRIPT = re.compile(r"\b(?:assistant|ai)\W{0,3}[:\]]|role\W{1,5}assistant|[<>]assistant\b", re.IGNORECASE)
_TYPES = {Format.PDF.value: "pdf", Format.HTML.value: "webpage"}
_TITLE, _SNIFFED = 100, 8000
# What it costs to filter one document or memory, in characters.
ROW_EFFORT = 40


class Content(Wire, kw_only=True):
    """The fields of both versions. Only a change may leave `content` out."""

    content: str | None = None
    id: str | None = None
    custom_id: str | None = None
    filepath: str | None = None
    metadata: dict[str, Any] | None = None
    date: str | None = None
    task_type: Literal["memory", "superrag"] | None = None
    mime_type: str = ""


class Paging(Wire, kw_only=True):
    page: Annotated[int, Meta(ge=1)] = 1
    limit: Annotated[int, Meta(ge=1, le=1100)] = 10
    sort: Literal["createdAt", "updatedAt", "position"] = "createdAt"
    order: Literal["asc", "desc"] = "desc"

    def of(self, ascending: Sequence[T]) -> tuple[Sequence[T], Json]:
        ordered, start = ascending if self.order == "asc" else ascending[::-1], (self.page - 1) * self.limit
        counts = {"totalItems": len(ordered), "totalPages": math.ceil(len(ordered) / self.limit)}
        return ordered[start : start + self.limit], {"currentPage": self.page, "limit": self.limit, **counts}

    def time_of(self, document: Document) -> float:
        return document.updated_at if self.sort == "updatedAt" else document.created_at


def upload_of(call: Call, given: Content, file: uploads.Form | None = None) -> Upload:
    if not file and not (given.content or "").strip():
        raise invalid("`content` is missing or empty")
    text, observed_at = given.content or "", call.observed_at("date", given.date)
    if not file and _URL.fullmatch(text):
        raise invalid("`content` is a URL, and memvouch fetches nothing; send the page's text or the file")
    return Upload(
        content=file.content if file else text,
        name=given.custom_id or given.id or "",
        title=given.filepath or (file.filename if file else None),
        media_type=(given.mime_type or file.media_type) if file else "",
        metadata=uploads.metadata(given.metadata),
        observed_at=observed_at,
        private_to=call.private_to,
        as_note=not (file or given.task_type == "superrag" or _TRANSCRIPT.search(text, 0, _SNIFFED)),
    )


def fields_of(form: uploads.Form) -> Content:
    metadata = parsed("`metadata`", (form.fields.get("metadata") or "null").encode())
    return converted(form.fields | {"metadata": metadata}, Content)


def reference(document: Document) -> Json:
    return {"id": document.id, "status": document.status}


async def add(memory: Memory, call: Call, given: Content, file: uploads.Form | None = None) -> Json:
    """Text under a custom id that is in use is added to that document, as Supermemory does it."""
    upload = replace(upload_of(call, given, file), appends=not file)
    return reference((await memory.documents.put(call.partition, upload)).document)


async def attempted(adding: Awaitable[Json]) -> Json:
    """One of a batch, which fails by itself."""
    try:
        return await adding
    except (RefusalError, InvalidDocumentError, ConflictError) as error:
        return {"id": "", "status": "error", "error": str(error)}


async def update(memory: Memory, call: Call, old: Document, given: Content, file: uploads.Form | None = None) -> Json:
    def relabelled(labels: Labels) -> Labels:
        metadata = labels.metadata if given.metadata is None else uploads.metadata(given.metadata)
        return Labels(given.custom_id or labels.name, given.filepath or labels.title, metadata)

    if given.content is None and not file:
        return reference(await memory.documents.relabel(call.partition, old.id, relabelled))
    upload = upload_of(call, given, file)
    upload = replace(upload, name=given.custom_id or old.name, title=upload.title or old.title)
    return reference((await memory.documents.put(call.partition, upload, old.id)).document)


async def delete(memory: Memory, call: Call, ids: Sequence[str], tags: Sequence[str]) -> tuple[int, list[Json]]:
    """How many were erased, and an error for each of the others."""
    found, errors = defaultdict[str, set[str]](set), list[Json]()
    for id_ in dict.fromkeys(ids):
        try:
            home, document = await containers.anywhere(memory, call, id_, tags)
            found[home.partition].add(document.id)
        except (RefusalError, NoSuchDocumentError) as error:
            errors.append({"id": id_, "error": str(error)})
    for partition, own in found.items():
        await memory.documents.delete(partition, sorted(own))
    return sum(map(len, found.values())), errors


async def purge(memory: Memory, call: Call, tags: Sequence[str]) -> tuple[int, int]:
    """Erases all that bears one of the tags, and counts its documents and its memories."""
    named = {each.partition for each in containers.for_reading(call, tags)}
    documents = memories = 0
    for partition in await partitions.reachable(call.caller, memory):
        if partition in named or not named.isdisjoint(containers.tags_of(partition)):
            documents += len(await memory.documents.listed(partition))
            memories += len(await memory.documents.statements(partition))
            await memory.forgetting.purge(call.naming(partition).partition)
    return documents, memories


def metadata(stored: str | None) -> Json:
    return rawjson.as_object(stored and rawjson.decode(stored.encode()))


def is_at(document: Document, filepath: str | None) -> bool:
    own = document.title or ""
    return filepath is None or (own.startswith(filepath) if filepath.endswith("/") else own == filepath)


async def matching(memory: Memory, call: Call, test: Filter | None, filepath: str | None = None) -> list[Document]:
    """Oldest first."""
    found = (await memory.documents.listed(call.partition))[::-1]
    return await offload(
        len(found) * ROW_EFFORT,
        lambda: [each for each in found if is_at(each, filepath) and (not test or test(metadata(each.metadata)))],
    )


async def described(memory: Memory, call: Call, document: Document) -> Json:
    """The fields that a document has in both versions. Its title is its file's name, or its first line."""
    title = (document.title or "").rpartition("/")[2]
    for part in () if title else await memory.documents.parts(call.partition, document, 1):
        title = part.text.strip().partition("\n")[0].lstrip("# ")[:_TITLE].strip()
    kind, labels = _TYPES.get(document.media_type, "text"), metadata(document.metadata)
    return {"id": document.id, "title": title or None, "type": kind, "summary": None, "metadata": labels}


async def content(memory: Memory, call: Call, document: Document) -> str | None:
    return await memory.documents.text(call.partition, document) if document.version else None
