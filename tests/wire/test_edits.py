import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvouch.wire.conversation import CHAT, MESSAGES, RESPONSES, Conversation, Request
from memvouch.wire.edits import Change, render
from memvouch.wire.rawjson import MalformedError
from tests.seeded import seeded
from tests.wire.histories import assistant, parse, text, user

THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "sig"}
IMAGE = {"type": "image", "source": {}}
MARKER = {"cache_control": {"type": "ephemeral"}}


def edited(wire, history, removed=(), changes=None):
    return json.loads(render(parse(wire, *history), removed, changes or {}))[wire.history_field]


def test_what_is_not_edited_keeps_its_bytes():
    head = b' {\r\n"z" : 1.50, "big":18446744073709551617,\t"messages" : ['
    kept = rb'{ "content" : "caf\u00e9 \/ \ud83d" , "role":"user","far":1e999}'
    last = rb'{"role":"user",  "content":"cut \udc00%s", "n": -0.0}'
    tail = b'] ,"a":[ ] }\n'
    body = head + kept + b' , {"role":"assistant","content":"gone"},\n' + last % b"" + tail
    forwarded = render(Conversation(Request(CHAT, body)), {1}, {2: Change(after="added")})
    assert forwarded == head + kept + b"," + last % rb"\n\nadded" + tail


@pytest.mark.parametrize(
    ("wire", "content", "expected"),
    [
        (CHAT, "Hi", "A\n\nHi\n\nZ"),
        (CHAT, [text("Hi", **MARKER)], [text("A\n\nHi\n\nZ", **MARKER)]),
        (CHAT, [text("Hi"), IMAGE], [text("A"), text("Hi"), IMAGE, text("Z")]),
        (CHAT, None, [text("A"), text("Z")]),
        (RESPONSES, [IMAGE], [text("A", type="input_text"), IMAGE, text("Z", type="input_text")]),
        (MESSAGES, "Hi", [text("A"), text("Hi"), text("Z")]),
        (MESSAGES, [text("Hi")], [text("A"), text("Hi"), text("Z")]),
        (MESSAGES, [], [text("A"), text("Z")]),
        (MESSAGES, "", [text("A"), text("Z")]),
        (MESSAGES, None, [text("A"), text("Z")]),
    ],
)
def test_text_is_added_inside_the_message(wire, content, expected):
    assert edited(wire, [user(content)], changes={0: Change("A", "Z")}) == [user(expected)]


@seeded
@given(st.text(), st.text(min_size=1), st.text(min_size=1))
def test_any_text_can_be_added_to_any_text(said, before, after):
    assert edited(CHAT, [user(said)], changes={0: Change(before, after)}) == [user(f"{before}\n\n{said}\n\n{after}")]


def test_a_rendered_item_is_used_again_only_for_the_same_bytes_and_change():
    known = {}
    for said, added in (("Hi", "A"), ("Hi", "A"), ("Ho", "A"), ("Ho", "B")):
        conversation = Conversation(Request(CHAT, json.dumps({"messages": [user(said)]}).encode()))
        forwarded = render(conversation, (), {0: Change(after=added)}, known)
        assert json.loads(forwarded)["messages"] == [user(f"{said}\n\n{added}")]
        assert known[0][2] in forwarded


def test_a_bare_input_stays_a_string():
    conversation = Conversation(Request(RESPONSES, b'{"input": "Hi", "store":false}'))
    assert render(conversation, (), {0: Change(after="Z")}) == rb'{"input": "Hi\n\nZ", "store":false}'


def test_instructions_stay_and_are_not_counted():
    rule = {"role": "system", "content": "Be brief."}
    history = [rule, user("0"), assistant("1"), user("2"), rule, assistant("3"), user("4")]
    assert edited(CHAT, history, {1, 2}) == [rule, user("0"), rule, assistant("3"), user("4")]


def test_a_stub_replaces_only_its_text():
    def results(first, second):
        failed = {"type": "tool_result", "tool_use_id": "a", "content": first, "is_error": True, **MARKER}
        return user([failed, {"type": "tool_result", "tool_use_id": "b", "content": [text(" "), IMAGE, text(second)]}])

    changes = {0: Change(stubs={0: 'a "longer" stub', 1: "s"})}
    assert edited(MESSAGES, [results("x", "long output")], changes=changes) == [results('a "longer" stub', "s")]


def test_stripping_thinking_leaves_no_empty_message():
    hidden = {"type": "redacted_thinking", "data": "x"}
    history = [user(), assistant([THOUGHT, hidden, text("Hi")]), user(), assistant([THOUGHT]), user("Well?")]
    changes = dict.fromkeys(range(5), Change(strip_thinking=True))
    assert edited(MESSAGES, history, changes=changes) == [user(), assistant([text("Hi")]), user(), user("Well?")]


def test_a_message_that_repeats_a_key_is_never_edited():
    conversation = Conversation(Request(CHAT, b'{"messages":[{"role":"user","content":"a","content":"b"}]}'))
    with pytest.raises(MalformedError):
        render(conversation, (), {0: Change(after="Z")})


@pytest.mark.parametrize("wire", [CHAT, RESPONSES, MESSAGES], ids=lambda wire: wire.name)
def test_a_message_without_content_cannot_be_edited(wire):
    with pytest.raises(MalformedError):
        edited(wire, [{"role": "user"}], changes={0: Change(after="Evidence")})
