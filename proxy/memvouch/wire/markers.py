"""Cache markers, for the protocol that caches only up to one."""

import re

from memvouch.wire import rawjson
from memvouch.wire.conversation import MESSAGES, Conversation, Request

_MARKER = re.compile(rb'"cache_control"\s*:\s*(\{(?:[^{}"]++|"(?:[^"\\]|\\.)*+")*+\})')
_FOR_AN_HOUR = re.compile(rb'"ttl"\s*:\s*"1h"')
_MOST_MARKERS = 4


def marked_parts(conversation: Conversation) -> bytes:
    """All of the request that may hold a marker, so that the whole history need not be searched each time."""
    request = conversation.request
    span = request.fields.spans[request.protocol.history_field]
    marked = [item.raw for item in conversation.everything if item.marked]
    return b"".join([request.body[: span.start], *marked, request.body[span.stop :]])


def last_an_hour(body: bytes) -> bool:
    """Whether every marker asks for that. The first to expire takes the history with it."""
    found = _MARKER.findall(body) if b'"1h"' in body else []
    return bool(found) and all(map(_FOR_AN_HOUR.search, found))


def add(conversation: Conversation, body: bytes, position: int, *, skip_last_block: bool) -> bytes:
    """`body` with a marker on the item at `position`, if the client uses markers and has left a slot free.

    `body` is the conversation as edited, with nothing removed before that item.
    """
    if conversation.protocol is not MESSAGES or not 0 < body.count(b'"cache_control"') < _MOST_MARKERS:
        return body
    request = Request(MESSAGES, body)
    index = next(at for at, item in enumerate(conversation.everything) if item is conversation.items[position])
    raws = [bytes(raw) for raw in request.raws]
    automatic = b'"cache_control":' + request.fields.raw("cache_control")
    # Markers that last an hour must come before all others, so ours is like the next in the prompt.
    model = next(filter(None, map(_MARKER.search, (*raws[index:], automatic))), None)
    if not model or b'"cache_control"' in raws[index]:
        return body
    content = rawjson.locate(raws[index], ("content",))
    spelled = raws[index][content]
    blocks = (
        [b'{"type":"text","text":%s}' % spelled]
        if spelled.startswith(b'"')
        else list(map(bytes, rawjson.elements(spelled)))
    )
    at = len(blocks) - 1 - skip_last_block
    block = rawjson.as_object(rawjson.decode(blocks[at])) if at >= 0 else {}
    if block.get("type") not in ("text", "tool_result", "tool_use", "image", "document") or block.get("text") == "":
        return body
    blocks[at] = b'%s,"cache_control":%s}' % (blocks[at][:-1], model[1])
    raws[index] = rawjson.splice(raws[index], content, rawjson.array(blocks))
    return rawjson.splice(body, request.fields.spans[MESSAGES.history_field], rawjson.array(raws))
