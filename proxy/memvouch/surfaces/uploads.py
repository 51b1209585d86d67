"""Reads the body of an upload, which is larger than any other that the memory API takes."""

import asyncio
from typing import Any

from aiohttp import BodyPartReader
from aiohttp.http_exceptions import HttpProcessingError
from msgspec import Struct

from memvouch.evidence import secrets
from memvouch.gateway import bodies
from memvouch.gateway.errors import RefusalError, invalid
from memvouch.memory.documents.formats import LARGEST
from memvouch.memory.offload import offload
from memvouch.surfaces.calls import Body, Call
from memvouch.surfaces.calls import converted as converted
from memvouch.surfaces.calls import parsed as parsed
from memvouch.wire import rawjson
from memvouch.wire.rawjson import Json

_LARGEST_FIELD, _MOST_FIELDS, _READ_BYTES = 128 << 10, 32, 256 << 10


class Form(Struct, frozen=True):
    content: bytes
    filename: str
    media_type: str
    fields: dict[str, str]
    has_file: bool = True


def is_form(call: Call) -> bool:
    return call.request.content_type.lower() == "multipart/form-data"


async def json_body(call: Call, kind: type[Body]) -> Body:
    return await call.body(kind, bodies.LARGEST_BODY)


async def optional_body(call: Call) -> Json:
    return await call.body(dict[str, Any]) if call.request.body_exists else {}


def metadata(value: Json | None) -> str | None:
    try:
        return None if value is None else rawjson.encode(secrets.mask_values(value)).decode()
    except RecursionError:
        raise invalid("`metadata` is nested too deeply") from None


async def form(call: Call, *, needs_file: bool = True) -> Form:
    if not is_form(call):
        raise invalid("the body must be multipart/form-data")
    if bodies.encoding_of(call.request) not in ("", "identity"):
        raise RefusalError(415, "invalid_encoding", "a multipart body cannot have a Content-Encoding")
    if (call.request.content_length or 0) > LARGEST + _MOST_FIELDS * _LARGEST_FIELD:
        raise bodies.too_large(LARGEST)
    try:
        found = await _form(call)
    except (ValueError, AssertionError, RuntimeError, HttpProcessingError):
        raise invalid("the body is not complete, valid multipart/form-data") from None
    if needs_file and not found.has_file:
        raise invalid("the form has no `file`")
    return found


async def _form(call: Call) -> Form:
    reader, fields, files = await call.request.multipart(), dict[str, str](), list[tuple[bytes, str, str]]()
    for _ in range(_MOST_FIELDS):
        if (part := await reader.next()) is None:
            break
        if not isinstance(part, BodyPartReader):
            raise ValueError
        if part.name == "file":
            if files:
                raise invalid("send one `file` at a time")
            name = (part.filename or "").encode(errors="replace").decode()
            files.append((await _content(part, LARGEST), name, part.headers.get("Content-Type", "")))
        else:
            fields[part.name or ""] = (await _content(part, _LARGEST_FIELD)).decode()
    else:
        raise invalid("the form has too many fields")
    return Form(*files[0], fields) if files else Form(b"", "", "", fields, has_file=False)


async def _content(part: BodyPartReader, limit: int) -> bytes:
    chunks, size = [], 0
    while not part.at_eof():
        chunks.append(chunk := await part.read_chunk(_READ_BYTES))
        if (size := size + len(chunk)) > limit:
            raise bodies.too_large(limit) if limit == LARGEST else invalid(f"a field is over {limit >> 10} KiB")
        await asyncio.sleep(0)
    return await offload(size // 256, lambda: b"".join(chunks))
