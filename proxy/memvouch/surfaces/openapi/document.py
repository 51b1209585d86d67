"""Makes the OpenAPI 3.1 document from the routes themselves and the types that they read."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, get_origin

import msgspec
from msgspec import Meta

from memvouch import __version__
from memvouch.clients.replies import Page, Refusal
from memvouch.gateway.options import LONGEST_PARTITION
from memvouch.receipts.receipt import Receipt
from memvouch.surfaces.calls import LARGEST_PAGE, Routes, right_of
from memvouch.surfaces.openapi.operations import OPERATIONS, Operation
from memvouch.surfaces.rest import PREFIX
from memvouch.wire.rawjson import Json

_SCHEMAS = "#/components/schemas/{name}"
_PAGING = {
    "limit": Annotated[int, Meta(ge=1, le=LARGEST_PAGE)],
    "next": Annotated[str, Meta(pattern=r"^[A-Za-z0-9_]{0,64}$", description="As the last page gave it.")],
}
# Itself, or its bytes in UTF-8.
_CHARACTER = "[ -$&-~]|%[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3}"
_PARTITION = {
    "name": "X-Memvouch-Partition",
    "in": "header",
    "description": "Whose memory, in percent-encoded UTF-8. Default: the key's partition, or `default`.",
    "schema": {"type": "string", "pattern": f"^(?:{_CHARACTER}){{1,{LONGEST_PARTITION}}}$"},
}
_KEYS = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": "X-Memvouch-Key"},
}
_TIMES = ("observed_at", "forget_after", "as_of", "expires")
_TIME = {"description": "An ISO 8601 date or time; UTC unless it says otherwise.", "examples": ["2026-03-01"]}
_SIGNED_FIELDS = {"version": "integer", "kind": "string", "key_id": "string", "signature": "string"}


def of(routes: Routes) -> Json:
    types = [Refusal, Receipt, *(kind for each in OPERATIONS.values() for kind in _types(each))]
    made, components = msgspec.json.schema_components(types, ref_template=_SCHEMAS)
    schemas, paths = dict(zip(types, made, strict=True)), dict[str, Json]()
    listed = {_unnamed(key): key for key in OPERATIONS}
    for method, pattern, handler in routes:
        path = re.sub(r"\([^()]*\)", "{id}", pattern).replace("\\", "")
        key = listed.get(_unnamed(f"{method} {path}"), f"{method} {path}")
        right = right_of(handler)
        path = key.partition(" ")[2]
        described = _operation(OPERATIONS[key], path, schemas) if key in OPERATIONS else {}
        # A server without keys asks for none.
        security = [{}, *({name: [right] if right else []} for name in _KEYS)]
        paths.setdefault(path, {})[method.lower()] = described | {"security": security}
    for schema in components.values():
        _respell_patterns(schema)
        for name in set(_TIMES).intersection(schema.get("properties", ())):
            schema["properties"][name] |= _TIME
    refused = {"description": "`code` names the cause.", "content": _json(schemas[Refusal])}
    return {
        "openapi": "3.1.0",
        "info": {"title": "memvouch memory API", "version": __version__, "description": "Replies may gain fields."},
        "servers": [{"url": PREFIX}],
        "paths": paths,
        "components": {
            "schemas": components | {"Signed": _signed(schemas[Receipt])},
            "parameters": {"Partition": _PARTITION},
            "responses": {"Refused": refused},
            "securitySchemes": _KEYS,
        },
    }


def _respell_patterns(schema: Any) -> None:
    """JSON Schema's expressions are ECMAScript's, which has other anchors."""
    if isinstance(schema, dict) and isinstance(pattern := schema.get("pattern"), str):
        schema["pattern"] = pattern.replace(r"\A", "^").replace(r"\Z", "$")
    for each in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        _respell_patterns(each)


def _unnamed(key: str) -> str:
    return re.sub(r"\{\w+\}", "{}", key)


def _query(operation: Operation) -> Json:
    return {**operation.query, **(_PAGING if operation.paged and get_origin(operation.gives) is Page else {})}


def _types(operation: Operation) -> Iterator[Any]:
    return filter(None, (operation.gives, operation.takes, operation.form, *_query(operation).values()))


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}


def _operation(operation: Operation, path: str, schemas: dict[Any, Json]) -> Json:
    id_ = {"type": "string", "pattern": "^[A-Za-z0-9_-][A-Za-z0-9_.-]*$"}
    in_path = [{"name": name, "in": "path", "required": True, "schema": id_} for name in re.findall(r"\{(\w+)\}", path)]
    in_query = [
        {"name": name, "in": "query", "required": name in operation.required, "schema": schemas[kind]}
        for name, kind in _query(operation).items()
    ]
    given, refused = schemas[operation.gives], {"$ref": "#/components/responses/Refused"}
    content = {"text/plain": {"schema": given}} if operation.gives is str else _json(given)
    described = {
        "operationId": operation.name,
        "summary": operation.summary,
        "parameters": [*in_path, *in_query, {"$ref": "#/components/parameters/Partition"}],
        "responses": {"200": {"description": "Done.", "content": content}, "4XX": refused, "5XX": refused},
    }
    if operation.takes:
        form = {"multipart/form-data": {"schema": _form(operation.form)}} if operation.form else {}
        described["requestBody"] = {"required": True, "content": _json(schemas[operation.takes]) | form}
    return described


def _form(fields: Any) -> Json:
    """A field of a form is there or not; it cannot be null."""
    _, components = msgspec.json.schema_components([fields], ref_template=_SCHEMAS)
    own = components[fields.__name__]["properties"]
    texts = {name: next(iter(schema.get("anyOf", ())), schema) for name, schema in own.items()}
    file = {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}
    return {
        "type": "object",
        "properties": {"file": file, **texts},
        "required": ["file"],
        "additionalProperties": False,
    }


def _signed(receipt: Json) -> Json:
    return {
        "description": "Ed25519 over the RFC 8785 form of the object without `signature`.",
        "type": "object",
        "properties": {name: {"type": kind} for name, kind in _SIGNED_FIELDS.items()},
        "required": [*_SIGNED_FIELDS],
        "if": {"properties": {"kind": {"const": "request"}}},
        "then": receipt,
    }
