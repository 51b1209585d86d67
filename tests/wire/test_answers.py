import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvouch.wire.answers import AnswerReader, rejects_thinking
from memvouch.wire.conversation import CHAT, MESSAGES, RESPONSES
from memvouch.wire.protocol import Usage
from tests.seeded import seeded
from tests.wire.histories import mutations

DONE = "[DONE]"
TEXT = "Tschüß 大阪 🌊"


def chunk(delta, finish=None, index=0):
    return {"choices": [{"index": index, "delta": delta, "finish_reason": finish}]}


def block_delta(index, **delta):
    return {"type": "content_block_delta", "index": index, "delta": delta}


def block_start(index, **block):
    return {"type": "content_block_start", "index": index, "content_block": block}


CHAT_USAGE = {"prompt_tokens": 100, "completion_tokens": 7}
CHAT_USAGE["prompt_tokens_details"] = {"cached_tokens": 60, "cache_write_tokens": 30}
CHAT_CALL = {"id": "c1", "type": "function", "function": {"name": "tide", "arguments": '{"port":"Oban"}'}}
RESPONSE = {
    "status": "completed",
    "output": [
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TEXT}]},
        {"type": "function_call", "call_id": "c1", "name": "tide", "arguments": '{"port":"Oban"}'},
    ],
    "usage": {
        "input_tokens": 100,
        "output_tokens": 7,
        "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
    },
}
MESSAGES_USAGE = {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30}
WHOLE = {
    CHAT: {"choices": [{"message": {"content": TEXT, "tool_calls": [CHAT_CALL]}}], "usage": CHAT_USAGE},
    RESPONSES: RESPONSE,
    MESSAGES: {
        "content": [
            {"type": "thinking", "thinking": "Hm.", "signature": "sig"},
            {"type": "text", "text": TEXT},
            {"type": "tool_use", "id": "c1", "name": "tide", "input": {"port": "Oban"}},
        ],
        "usage": MESSAGES_USAGE | {"output_tokens": 7},
    },
}
STREAMS = {
    CHAT: [
        chunk({"role": "assistant", "content": TEXT[:4]}),
        chunk({"content": "another choice"}, index=1),
        chunk({"content": TEXT[4:]}),
        chunk({"tool_calls": [{"index": 0, "id": "c1", "function": {"name": "tide", "arguments": '{"port":'}}]}),
        chunk({"tool_calls": [{"index": 0, "function": {"arguments": '"Oban"}'}}]}),
        chunk({}, "tool_calls"),
        {"choices": [], "usage": CHAT_USAGE},
        DONE,
    ],
    RESPONSES: [
        {"type": "response.created", "response": {"status": "in_progress", "output": []}},
        *({"type": "response.output_item.done", "item": item} for item in RESPONSE["output"]),
        {"type": "response.completed", "response": RESPONSE},
    ],
    MESSAGES: [
        {"type": "message_start", "message": {"usage": MESSAGES_USAGE | {"output_tokens": 1}}},
        block_start(0, type="thinking", thinking=""),
        block_delta(0, type="thinking_delta", thinking="Hm."),
        block_delta(0, type="signature_delta", signature="sig"),
        block_start(1, type="text", text=TEXT[:4]),
        {"type": "ping"},
        block_delta(1, type="text_delta", text=TEXT[4:]),
        block_start(2, type="tool_use", id="c1", name="tide", input={}),
        block_delta(2, type="input_json_delta", partial_json='{"port": '),
        block_delta(2, type="input_json_delta", partial_json='"Oban"}'),
        {"type": "message_delta", "usage": {"input_tokens": None, "output_tokens": 7}},
        {"type": "message_stop"},
    ],
}
each_protocol = pytest.mark.parametrize("wire", WHOLE, ids=lambda wire: wire.name)


def sse(events):
    return "".join(f"data: {e if e == DONE else json.dumps(e, ensure_ascii=False)}\n\n" for e in events).encode()


def read(wire, *chunks, streamed):
    reader = AnswerReader(wire, streamed=streamed)
    for each in chunks:
        reader.feed(each)
    return reader.finish()


def whole(wire, answer):
    return read(wire, json.dumps(answer).encode(), streamed=False)


def streamed(wire, events):
    return read(wire, sse(events), streamed=True)


def texts(answer):
    return [part.text for item in answer.reply for part in item.parts]


@each_protocol
def test_a_whole_answer(wire):
    answer = whole(wire, WHOLE[wire])
    assert answer.outcome == "complete"
    assert answer.usage == Usage(input=100, cache_read=60, cache_write=30, output=7)
    assert texts(answer) == [TEXT, 'tide {"port":"Oban"}']


@each_protocol
def test_a_stream_cut_anywhere_reads_as_the_whole_answer(wire):
    stream, expected = sse(STREAMS[wire]), whole(wire, WHOLE[wire])
    for at in range(len(stream)):
        assert read(wire, stream[:at], stream[at:], streamed=True) == expected
    assert read(wire, *(bytes([each]) for each in stream), streamed=True) == expected


@each_protocol
def test_a_stream_that_stops_early_is_no_reply(wire):
    # A chat reply is finished with its finish reason; usage and the last line are optional.
    needed = sse(STREAMS[wire][:-2] if wire is CHAT else STREAMS[wire]).rstrip()
    for at in range(len(needed)):
        answer = read(wire, needed[:at], streamed=True)
        assert (answer.outcome, answer.reply) == ("incomplete", ())


@each_protocol
def test_the_end_is_known_at_the_last_event(wire):
    reader = AnswerReader(wire, streamed=True)
    reader.feed(sse(STREAMS[wire][:-1]))
    assert not reader.ended
    reader.feed(sse(STREAMS[wire][-1:]))
    assert reader.ended


@pytest.mark.parametrize(
    ("wire", "error"),
    [
        (CHAT, {"error": {"message": "overloaded"}}),
        (RESPONSES, {"type": "error", "message": "overloaded"}),
        (RESPONSES, {"type": "response.failed", "response": {"status": "failed"}}),
        (MESSAGES, {"type": "error", "error": {"type": "overloaded_error"}}),
    ],
)
def test_an_error_in_a_stream(wire, error):
    answer = streamed(wire, [*STREAMS[wire][:-1], error, DONE])
    assert (answer.outcome, answer.reply) == ("upstream_error", ())


@pytest.mark.parametrize(
    "event",
    [
        chunk({"content": "b"}, "stop"),
        chunk({"content": "b"}, index=1),
        chunk({"content": "b", "tool_calls": [{"index": 0, "id": "c", "function": {"name": "f", "arguments": "{}"}}]}),
        chunk({"content": "b", "function_call": {"name": "f", "arguments": "{}"}}),
        chunk({"content": "b"}) | {"usage": {"prompt_tokens": 1}},
        chunk({"content": "b"}) | {"x_groq": {"usage": {"prompt_tokens": 1}}},
        chunk({"content": "b"}) | {"error": {"message": "overloaded"}},
        chunk({"content": "b"}) | {"timings": {"prompt_n": 1}},
    ],
)
def test_a_chunk_with_more_than_text_is_not_skimmed(event):
    assert CHAT.assembler().skim(json.dumps(chunk({"content": "b"})).encode())
    assert not CHAT.assembler().skim(json.dumps(event).encode())


def test_a_cut_stream_keeps_the_usage_that_it_reported():
    assert streamed(MESSAGES, STREAMS[MESSAGES][:3]).usage == Usage(100, 60, 30, 1)


def test_a_gateway_cannot_complete_a_response_with_its_own_last_line():
    assert streamed(RESPONSES, [*STREAMS[RESPONSES][:-1], DONE]).outcome == "incomplete"


def test_a_last_event_without_output_takes_the_finished_items():
    last = {"type": "response.completed", "response": RESPONSE | {"output": []}}
    assert streamed(RESPONSES, [*STREAMS[RESPONSES][:-1], last]) == whole(RESPONSES, RESPONSE)


@pytest.mark.parametrize(
    ("status", "outcome"), [("queued", "background"), ("in_progress", "background"), ("incomplete", "incomplete")]
)
def test_an_unfinished_response_is_no_reply(status, outcome):
    answer = whole(RESPONSES, RESPONSE | {"status": status})
    assert (answer.outcome, answer.reply, answer.usage.input) == (outcome, (), 100)


@pytest.mark.parametrize("index", [{}, {"index": 0}], ids=["no index", "one index"])
def test_parallel_calls_that_are_not_numbered(index):
    pieces = [
        {"id": "c1", "function": {"name": "tide", "arguments": "{"}},
        {"function": {"arguments": "}"}},
        {"id": "c2", "function": {"name": "wind", "arguments": "{}"}},
    ]
    answer = streamed(CHAT, [*(chunk({"tool_calls": [piece | index]}) for piece in pieces), DONE])
    assert (answer.reply[0].calls, texts(answer)) == (("c1", "c2"), ["tide {}", "wind {}"])


@pytest.mark.parametrize(
    "message",
    [
        {"function_call": {"name": "tide", "arguments": "{}"}},
        {"tool_calls": [{"index": 0, "id": "c1", "type": "custom", "custom": {"name": "tide", "input": "Oban"}}]},
    ],
)
def test_other_kinds_of_call_read_the_same_when_streamed(message):
    answer = streamed(CHAT, [chunk(message, "stop")])
    assert answer.reply[0].calls
    assert answer == whole(CHAT, {"choices": [{"message": message}]})


def test_usage_that_was_not_reported_is_unknown_rather_than_zero():
    assert streamed(CHAT, [chunk({"content": "Hi"}, "stop"), DONE]).usage == Usage()
    assert whole(MESSAGES, {"content": [], "usage": {"input_tokens": 5}}).usage == Usage(input=5)
    assert whole(CHAT, {"usage": {"prompt_tokens": "9", "completion_tokens": -1}}).usage == Usage()


def test_writes_to_the_one_hour_cache_are_told_apart():
    split = {"cache_creation": {"ephemeral_5m_input_tokens": 10, "ephemeral_1h_input_tokens": 20}}
    usage = whole(MESSAGES, {"content": [], "usage": MESSAGES_USAGE | split}).usage
    assert (usage.input, usage.cache_write, usage.cache_write_1h) == (100, 30, 20)


def test_compaction_is_added_to_the_bill():
    iterations = [
        {"type": "compaction", "input_tokens": 900, "output_tokens": 50},
        {"type": "message", "input_tokens": 10, "output_tokens": 7},
    ]
    usage = {"input_tokens": 10, "output_tokens": 7, "iterations": iterations}
    assert whole(MESSAGES, {"content": [], "usage": usage}).usage == Usage(input=910, output=57)


@each_protocol
@pytest.mark.parametrize("body", [b"", b"<html>Bad gateway</html>", b"[]", b"\xff\xfe"])
def test_an_answer_that_is_no_json_object(wire, body):
    assert read(wire, body, streamed=False).outcome == "unreadable_answer"


@each_protocol
def test_no_misshapen_answer_raises(wire):
    answers = [whole(wire, each) for each in mutations(WHOLE[wire])]
    answers += [streamed(wire, each) for each in mutations(STREAMS[wire]) if isinstance(each, list)]
    assert all(answer.outcome == "complete" or not answer.reply for answer in answers)
    assert {"complete", "unreadable_answer", "incomplete"} <= {answer.outcome for answer in answers}


@seeded
@given(st.sampled_from(list(WHOLE)), st.binary(max_size=40).filter(lambda noise: DONE.encode() not in noise))
def test_noise_is_never_a_reply(wire, noise):
    assert read(wire, b"data: " + noise, streamed=True).reply == ()


def test_only_the_binding_error_rejects_thinking():
    assert rejects_thinking(b'{"error":{"message":"messages.3: The block is bound to a different conversation."}}')
    assert not rejects_thinking(b'{"error":{"message":"Invalid `signature` in `thinking` block"}}')


def test_an_overflow_in_a_stream_is_told_from_a_reply_that_mentions_one():
    error = {"type": "error", "code": "context_length_exceeded"}
    assert streamed(RESPONSES, [STREAMS[RESPONSES][0], error]).outcome == "context_overflow"
    assert streamed(CHAT, [chunk({"content": "Your prompt is too long."}, "stop")]).outcome == "complete"


def test_llama_cpps_timings_stand_in_for_usage_that_was_not_asked_for():
    last = chunk({"content": "Hi"}, "stop") | {"timings": {"cache_n": 11, "prompt_n": 1, "predicted_n": 2}}
    assert streamed(CHAT, [last, DONE]).usage == Usage(input=12, cache_read=11, output=2)
    assert streamed(CHAT, [last | {"usage": CHAT_USAGE}, DONE]).usage.input == 100
    assert streamed(CHAT, [last | {"timings": {"prompt_n": 1}}, DONE]).usage == Usage()
