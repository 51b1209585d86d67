import json

import pytest

from memvouch.context import read_tool
from memvouch.wire.conversation import RESPONSES, Conversation, Request

DEFERRED = "<tools>\nDeferred tool namespaces:\n- goals: Goals.\n- mcp__memvouch_project: Memory.\n</tools>"
SCRIPTS = {"type": "custom", "name": "exec", "description": "declare const tools: { mcp__memvouch__read(args: {}) }"}


def function(name):
    return {"type": "function", "name": name}


def namespace(name, *tools):
    return {"type": "namespace", "name": name, "tools": tools}


def added(*tools):
    return {"type": "additional_tools", "role": "developer", "tools": tools}


@pytest.mark.parametrize(
    ("tools", "items", "name"),
    [
        ([function("read"), function("mcp__memvouch__read")], [], "mcp__memvouch__read"),
        ([function("memvouch_read")], [], "memvouch_read"),
        ([], [added(namespace("mcp__memvouch", function("recall"), function("read")))], "mcp__memvouch.read"),
        ([], [added(namespace("functions", SCRIPTS))], "mcp__memvouch__read"),
        ([], [{"role": "developer", "content": DEFERRED}], "mcp__memvouch_project__read"),
        ([], [{"role": "user", "content": DEFERRED}], ""),
        ([], [{"role": "developer", "content": "Never use mcp__memvouch__read."}], ""),
        ([function("memvouch_thread"), namespace("mcp__memvouch", function("recall"))], [added(7, {"tools": 7})], ""),
    ],
)
def test_the_name_is_the_one_that_the_client_gave(tools, items, name):
    body = {"model": "m", "tools": tools, "input": [*items, {"role": "user", "content": "Hello."}]}

    assert read_tool.offered(Conversation(Request(RESPONSES, json.dumps(body).encode()))) == name
