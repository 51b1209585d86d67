"""The ids by which a request reaches what a provider holds, and those that an answer gives out.

Everything made under one provider key can be read with that key. Where many share it, these ids are the only fence.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from memvouch.wire import crowding
from memvouch.wire.rawjson import MalformedError

# Fields that hold an id, a list of ids, or an object with an `id`.
_REFERRING = frozenset(
    {"previous_response_id", "conversation", "container", "audio", "prompt", "vector_store_ids", "file_ids"}
)
_REFERRING_ENDS = ("_file_id", "_container_id", "_vector_store_id", "_skill_id")
# The caller's or the model's own data, which no provider looks into.
_OPAQUE = frozenset(
    {"input_schema", "output_schema", "input_examples", "parameters", "schema", "arguments", "filters"}
    | {"metadata", "client_metadata"}
)
# What an MCP server has said. The caller chooses that server, and must not be given ids by it.
_RELAYED = {"mcp_list_tools": "tools", "mcp_call": "error"}
# Most events of a stream are pieces of text, and need not be decoded.
_MAY_GIVE = re.compile(rb'(?:file_id|"container|"audio|"response|"item|"message_start)"')


class _Members(list[tuple[str, Any]]):
    """Of a name that stands twice, the provider may take either."""

    def all(self, name: str) -> list[Any]:
        return [value for key, value in self if key == name]

    def ids(self, name: str = "id") -> Iterator[str]:
        return (value for value in self.all(name) if isinstance(value, str))

    @property
    def kind(self) -> str:
        """Empty unless there is no doubt of it."""
        kinds = self.all("type")
        return kinds[0] if len(kinds) == 1 and isinstance(kinds[0], str) else ""


def _decode(body: bytes) -> Any:
    try:
        return json.loads(body, object_pairs_hook=_Members)
    except (ValueError, RecursionError):
        raise MalformedError("the body is not JSON") from None


def _objects(root: Any) -> Iterator[_Members]:
    waiting = [root]
    while waiting:
        if isinstance(value := waiting.pop(), _Members):
            yield value
            kind = value.kind
            data = "" if value is root else "input" if kind.endswith("tool_use") else _RELAYED.get(kind, "")
            waiting += [each for key, each in value if key not in _OPAQUE and not (data and key == data)]
        elif isinstance(value, list):
            waiting += value


def _referred(members: _Members) -> Iterator[str]:
    for key, value in members:
        if isinstance(value, _Members):
            # Under `diagnostics` the same field brings in no history, and any earlier message may stand there.
            yield from value.ids() if key in _REFERRING else value.ids("previous_message_id") if key == "thread" else ()
        # Anthropic's own skills are everyone's.
        elif key == "skill_id" and members.kind == "anthropic":
            continue
        # As text, these two are content.
        elif f"_{key}".endswith(_REFERRING_ENDS) or (key in _REFERRING and key not in ("prompt", "audio")):
            yield from (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))


def _stands_for_stored(item: _Members) -> bool:
    """An input item that comes without its content is looked up by its id."""
    kinds = item.all("type")
    is_bare_reasoning = "reasoning" in kinds and not all(item.all("encrypted_content") or [None])
    has_content = any(key not in ("id", "type", "status", "role") and value is not None for key, value in item)
    return "item_reference" in kinds or is_bare_reasoning or "image_generation_call" in kinds or not has_content


def in_request(body: bytes) -> set[str]:
    """Raises MalformedError."""
    if crowding.is_crowded(body):
        raise MalformedError("the body has too many values")
    root = _decode(body)
    found = {id_ for members in _objects(root) for id_ in _referred(members)}
    for key, items in root if isinstance(root, _Members) else ():
        if key in ("input", "items") and isinstance(items, list):
            stored = (item for item in items if isinstance(item, _Members) and _stands_for_stored(item))
            found.update(id_ for item in stored for id_ in item.ids())
    return found - {""}


def in_event(data: bytes, *, in_thread: bool = False) -> set[str]:
    return in_answer(data, in_thread=in_thread) if _MAY_GIVE.search(data) else set()


def in_answer(data: bytes, *, in_thread: bool = False) -> set[str]:
    """A listing gives out nothing: it shows what others have made, too."""
    try:
        root = _decode(data)
    except MalformedError:
        return set()
    if not isinstance(root, _Members) or "list" in root.all("object") or root.all("has_more"):
        return set()
    inner = [*root.all("response"), *root.all("item"), *(root.all("message") if in_thread else ())]
    made = [each for each in (root, *inner) if isinstance(each, _Members)]
    made += [item for each in made for output in each.all("output") if isinstance(output, list) for item in output]
    # No request can go on from a completion, or from a message outside a thread, and each would cost a write.
    is_mere_reply = (root.kind == "message" and not in_thread) or bool(root.all("choices"))
    given = {id_ for each in made if isinstance(each, _Members) and not is_mere_reply for id_ in each.ids()}
    return given | {id_ for members in _objects(root) for id_ in _referred(members)}
