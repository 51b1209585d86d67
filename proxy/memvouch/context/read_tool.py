"""Finds the name under which a request offers our `read` tool, so that a stub or digest can point to it."""

import re

from memvouch.wire import rawjson
from memvouch.wire.conversation import Conversation
from memvouch.wire.rawjson import as_objects, as_text

# Each client joins the server's name to the tool's in its own way.
_NAME = re.compile(r"[\w.-]{0,40}memvouch(?:[\w.-]{0,20}[._-])?read")
# Codex may offer tools only to the scripts that its `exec` tool runs. It declares them in that tool's description,
# or just lists their server in a developer's message.
_DECLARED = re.compile(r"declare const tools: \{ (mcp__memvouch\w{0,20}__read)\(")
_DEFERRED = re.compile(
    r"^Deferred tool namespaces:\n(?:- .*\n){0,200}?- (mcp__memvouch\w{0,20}?)(?:__)?:", re.MULTILINE
)


def offered(conversation: Conversation) -> str:
    """Empty if there is none."""
    # Codex sends its tools as an item of the input.
    added = [rawjson.as_object(rawjson.decode(item.raw)) for item in conversation.instructions if not item.parts]
    groups = [*as_objects(conversation.request.fields.get("tools"))]
    groups += [group for item in added for group in as_objects(item.get("tools"))]
    inner = [(as_text(group.get("name")), tool) for group in groups for tool in as_objects(group.get("tools"))]
    names = [*conversation.tool_names(), *(f"{group}.{as_text(tool.get('name'))}" for group, tool in inner)]
    for tool in (*groups, *(tool for _, tool in inner)):
        names += _DECLARED.findall(as_text(tool.get("description")))
    names += [f"{server}__read" for text in conversation.instruction_texts() for server in _DEFERRED.findall(text)]
    return next(filter(_NAME.fullmatch, names), "")
