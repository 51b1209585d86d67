import json

import pytest

from memvouch.wire.conversation import CHAT, MESSAGES, RESPONSES, Conversation, Request
from memvouch.wire.items import PartKind, Role
from memvouch.wire.protocol import Restraints
from memvouch.wire.rawjson import MalformedError
from memvouch.wire.responses import binds_reasoning
from tests.wire.histories import assistant, item, mutations, parse, text, user

MARKER = {"cache_control": {"type": "ephemeral"}}
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "sig"}
USE = {"type": "tool_use", "id": "c1", "name": "tide", "input": {"port": "Oban"}}
RESULT = {"type": "tool_result", "tool_use_id": "c1", "content": "04:10"}
CALL = {"id": "c1", "type": "function", "function": {"name": "tide", "arguments": '{"port":"Oban"}'}}
FUNCTION_CALL = {"type": "function_call", "call_id": "c1", **CALL["function"]}
STEPS = {
    CHAT: [assistant(None, tool_calls=[CALL]), {"role": "tool", "tool_call_id": "c1", "content": "04:10"}],
    RESPONSES: [FUNCTION_CALL, {"type": "function_call_output", "call_id": "c1", "output": "04:10"}],
    MESSAGES: [assistant([USE]), user([RESULT])],
}
each_protocol = pytest.mark.parametrize("wire", STEPS, ids=lambda wire: wire.name)


@each_protocol
def test_a_tool_step_reads_the_same_in_each_protocol(wire):
    conversation = parse(wire, user("When is high tide?"), *STEPS[wire])
    assert [(i.role, i.calls, i.answers, [(p.kind, p.text) for p in i.parts]) for i in conversation.items] == [
        (Role.USER, (), (), [(PartKind.TEXT, "When is high tide?")]),
        (Role.MODEL, ("c1",), (), [(PartKind.CALL, 'tide {"port":"Oban"}')]),
        (Role.TOOL, (), ("c1",), [(PartKind.RESULT, "04:10")]),
    ]
    assert conversation.newest == 2
    assert not any(each.pinned for each in conversation.items)
    assert conversation.restraints == Restraints()


@each_protocol
def test_identity_ignores_markers_and_spelling(wire):
    spellings = ["Hello", [text("Hello")], [text("Hello", **MARKER)], [text("Hello", prompt_cache_breakpoint={"a": 1})]]
    items = [item(wire, user(content)) for content in spellings]
    assert len({each.identity for each in items}) == 1
    assert not any(each.pinned for each in items)


def test_identity_tells_apart_what_the_model_would():
    image = {"type": "image", "source": {"data": "AAAA"}}
    others = [
        user("Hello"),
        assistant("Hello"),
        user([text("Hel"), text("lo")]),
        user([text("Hello"), image]),
        user([text("Hello"), image | {"source": {"data": "BBBB"}}]),
        user([RESULT]),
        user([RESULT | {"tool_use_id": "c2"}]),
    ]
    assert len({item(MESSAGES, each).identity for each in others}) == len(others)
    assert item(MESSAGES, user([image | MARKER])).identity == item(MESSAGES, user([image])).identity


def test_identity_ignores_thinking():
    assert item(MESSAGES, assistant([THOUGHT, USE])).identity == item(MESSAGES, assistant([USE])).identity


@pytest.mark.parametrize(
    ("wire", "value"),
    [
        (CHAT, user([{"type": "input_audio", "input_audio": {}}])),
        (CHAT, assistant(audio={"id": "a"})),
        (CHAT, {"role": "narrator", "content": "Later"}),
        (CHAT, assistant(tool_calls=[CALL | {"novel": 1}])),
        (RESPONSES, {"id": "msg_1"}),
        (RESPONSES, {"type": "compaction", "encrypted_content": "x"}),
        (RESPONSES, {"type": "tool_search_output", "call_id": "c1"}),
        (RESPONSES, FUNCTION_CALL | {"async": True}),
        (MESSAGES, user([{"type": "document", "source": {}}])),
        (MESSAGES, user([text("Hello", novel=True)])),
        (MESSAGES, user([RESULT | {"status": "running"}])),
        (MESSAGES, user([RESULT | {"content": [{"type": "tool_reference", "tool_name": "tide"}]}])),
        (MESSAGES, assistant([USE | {"caller": {"type": "code_execution"}}])),
        (MESSAGES, assistant([{"type": "server_tool_use", "id": "s1"}])),
    ],
)
def test_what_no_source_can_stand_for_is_pinned(wire, value):
    assert item(wire, value).pinned


def test_the_empty_fields_of_an_sdk_dump_pin_nothing():
    assert not item(CHAT, assistant(refusal=None, audio=None, annotations=[], tool_calls=None)).pinned


def test_instructions_are_left_out_of_positions():
    rule = {"role": "system", "content": "Be brief."}
    conversation = parse(MESSAGES, user(), rule, assistant(), user(), system=[text("Be kind.")])
    assert [each.role for each in conversation.items] == [Role.USER, Role.MODEL, Role.USER]
    assert conversation.instruction_texts() == ["Be kind.", "Be brief."]
    assert conversation.beside_instructions() == {0, 1}


def test_items_read_earlier_are_reused_only_if_their_bytes_are_the_same():
    earlier = parse(CHAT, {"role": "system", "content": "It is noon."}, user("a"), assistant("b"), user("c"))
    request = parse(CHAT, {"role": "system", "content": "It is one."}, user("a"), assistant("b"), user("d")).request
    assert request.shared_with(earlier.items) == 2
    assert Conversation(request, earlier.items[:2]).everything == Conversation(request).everything


@pytest.mark.parametrize(
    ("wire", "history", "fields", "expected"),
    [
        (CHAT, [assistant()], {}, Restraints("prefill", "prefill", "prefill")),
        (MESSAGES, [assistant()], {}, Restraints("prefill", "prefill", "prefill")),
        (MESSAGES, [], {"fallback_credit_token": "t"}, Restraints(*["resumed_request"] * 3)),
        (MESSAGES, [assistant([THOUGHT, USE]), user([RESULT])], {}, Restraints(fold="bound_reasoning")),
        (MESSAGES, [assistant([THOUGHT, text("Hi")]), user()], {}, Restraints()),
        (MESSAGES, [], {"thread": {"previous_message_id": "m"}}, Restraints(fold="server_history")),
        (
            MESSAGES,
            [assistant([{"type": "server_tool_use", "id": "s1"}, USE]), user([RESULT])],
            {},
            Restraints(text="server_tool_open"),
        ),
        (RESPONSES, [], {"previous_response_id": "r"}, Restraints(fold="server_history")),
        (RESPONSES, [], {"conversation": {"id": "c"}}, Restraints(fold="server_history")),
        (RESPONSES, [{"type": "reasoning", "id": "r"}, *STEPS[RESPONSES]], {}, Restraints(fold="bound_reasoning")),
        (RESPONSES, [{"type": "reasoning", "id": "r"}, *STEPS[RESPONSES]], {"model": "gpt-5"}, Restraints()),
        (
            CHAT,
            [assistant(thinking_blocks=[THOUGHT]), user()],
            {"model": "anthropic/claude-opus-5"},
            Restraints(fold="bound_reasoning"),
        ),
    ],
)
def test_restraints(wire, history, fields, expected):
    assert parse(wire, user(), *history, **fields).restraints == expected


@pytest.mark.parametrize(
    ("model", "binds"),
    [("gpt-6.1", False), ("gpt-6.2-astra", True), ("GPT-6.10", True), ("gpt-7", True), ("o3", False), ("novel", True)],
)
def test_which_models_bind_reasoning(model, binds):
    assert binds_reasoning(model) is binds


@pytest.mark.parametrize(
    ("wire", "fields", "name"),
    [
        (CHAT, {}, ""),
        (CHAT, {"user": "ines"}, "ines"),
        (CHAT, {"user": 41}, "41"),
        (CHAT, {"user": 0}, "0"),
        (RESPONSES, {"user": "ines", "safety_identifier": "omar"}, "omar"),
        (MESSAGES, {"metadata": {"user_id": "ines"}}, "ines"),
        (MESSAGES, {"metadata": {"user_id": '{"device_id":"d","session_id":"s"}'}}, ""),
        (MESSAGES, {"metadata": {"user_id": "user_9f_account__session_1b-2c"}}, ""),
    ],
)
def test_end_user(wire, fields, name):
    assert parse(wire, user(), **fields).request.end_user == name


@pytest.mark.parametrize(
    ("wire", "fields"),
    [
        (CHAT, {"response_format": {"type": "json_object"}}),
        (RESPONSES, {"text": {"format": {"type": "json_schema"}}}),
        (MESSAGES, {"output_config": {"format": {"type": "json_schema"}}}),
    ],
)
def test_structured_output_without_tools_is_a_one_off(wire, fields):
    assert parse(wire, user(), **fields, tools=[]).is_one_off
    assert not parse(wire, user(), **fields, tools=[{"name": "tide"}]).is_one_off
    assert not parse(wire, user()).is_one_off


def test_tools_may_hold_any_number():
    body = b'{"tools":[{"name":"tide","maximum":1e999}],"messages":[{"role":"user","content":"Hi"}]}'
    assert Conversation(Request(MESSAGES, body)).tools_text() == '[{"name":"tide","maximum":1e999}]'


def read_everything(wire, body):
    """True if `body` can be read. Any failure but MalformedError is a bug."""
    try:
        conversation = Conversation(Request(wire, body))
        found = [conversation.restraints, conversation.is_one_off, conversation.frame(), conversation.tool_names()]
        return bool([*found, conversation.instruction_texts(), conversation.tools_text()])
    except MalformedError:
        return False


@each_protocol
def test_a_misshapen_request_is_read_or_refused(wire):
    history = [{"role": "system", "content": "Be brief."}, user([text("Hello")]), *STEPS[wire]]
    request = {"model": "m", "system": [text("Be kind.")], "tools": [CALL], "user": "u", wire.history_field: history}
    assert {read_everything(wire, json.dumps(each).encode()) for each in mutations(request)} == {True, False}


@each_protocol
@pytest.mark.parametrize("where", ["tools", "block"])
def test_nesting_at_any_depth_is_read_or_refused(wire, where):
    template = b'{"tools":[%s],"%s":[{"role":"user","content":[{"type":"novel","value":%s}]}]}'

    def can_read(depth):
        nested, field = b"[" * depth + b"]" * depth, wire.history_field.encode()
        return read_everything(wire, template % ((nested, field, b"0") if where == "tools" else (b"0", field, nested)))

    results = [can_read(depth) for depth in (100, 600, 950, 1200, 100_000)]
    assert (results[0], results[-1]) == (True, False)


@pytest.mark.parametrize(
    ("wire", "message"),
    [
        (CHAT, lambda count: user([text("")] * count)),
        (CHAT, lambda count: assistant(tool_calls=[{"id": "c1"}] * count)),
        (RESPONSES, lambda count: {"type": "function_call_output", "output": [{"type": "input_image"}] * count}),
        (MESSAGES, lambda count: assistant([THOUGHT] * count)),
        (MESSAGES, lambda count: user([RESULT] * count)),
        (MESSAGES, lambda count: user([RESULT | {"content": [text("a")] * (count - 2)}, text("b")])),
    ],
)
def test_a_message_of_too_many_blocks_is_not_read(wire, message, monkeypatch):
    monkeypatch.setattr("memvouch.wire.items.MOST_BLOCKS", 50)
    assert item(wire, message(50)).blocks == 50
    with pytest.raises(MalformedError, match="over 50 blocks"):
        item(wire, message(51))
