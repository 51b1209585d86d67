"""Targets for requests and answers. Each is a check and its seeds. An input's first byte chooses among the options."""

import codecs
import json
import re
from contextlib import suppress
from random import Random

from memvouch.gateway.incoming import Incoming
from memvouch.wire import answers, edits, markers, rawjson, references
from memvouch.wire.conversation import CHAT, MESSAGES, RESPONSES, Conversation, Request
from memvouch.wire.items import PartKind, Role
from memvouch.wire.messages import THINKING
from memvouch.wire.rawjson import MalformedError
from memvouch.wire.sse import EventSplitter
from tests.cli.replay import samples
from tests.fuzz.options import cut, shrunk
from tests.gateway import test_connections
from tests.wire import test_answers, test_references

WIRES = CHAT, RESPONSES, MESSAGES
_ADDED = 'A "fence" \\ é\n'
_MARKER = re.compile(rb'"cache_control"\s*:\s*\{')
_INVALID = object()


def _refuse(_):
    raise ValueError


def _loaded(raw, **hooks):
    """By the standard library, held to RFC 8259. Numbers stay as they were written."""
    try:
        return json.loads(
            raw.decode("utf-8-sig"), parse_constant=_refuse, parse_int=_number, parse_float=_number, **hooks
        )
    except ValueError:
        return _INVALID


def _number(written):
    return (written,)


def _is_comparable(raw):
    """Bytes that are not UTF-8 are found only where they are decoded, and each parser has its own greatest depth."""
    return raw.decode(errors="ignore").encode() == raw and raw.count(b"[") + raw.count(b"{") < 400


def splitting(data):
    raw = data[1:]
    try:
        with shrunk(rawjson, "_PIECE", data):
            spans, found = rawjson.members_and_elements(raw, "messages")
    except MalformedError:
        spans = found = None
    if not _is_comparable(raw):
        return
    expected = _loaded(raw)
    if not isinstance(expected, dict) or len(_loaded(raw, object_pairs_hook=list)) > len(expected):
        assert spans is None
    elif spans is None:
        assert len({re.sub("[\ud800-\udfff]", "\ufffd", key) for key in expected}) < len(expected)
    else:
        assert [_loaded(raw[span]) for span in spans.values()] == list(expected.values())
        assert found is None or [_loaded(bytes(each)) for each in found] == expected["messages"]


def _bodies():
    marker = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "sig"}
    messages = [
        {"role": "user", "content": "Hello"},
        {"role": "assistant", "content": [thinking, samples.text("Hi"), samples.use("a")]},
        {"role": "user", "content": [samples.result("a", [samples.text("fine")]), {"type": "image"}]},
        {"role": "assistant", "content": [thinking]},
        {"role": "user", "content": [samples.text("More") | marker]},
    ]
    reasoning = {"type": "reasoning", "id": "r", "encrypted_content": "e"}
    items = [samples.said("developer", "Be brief."), samples.said("user", "Hello"), reasoning, *samples.step("a")]
    tools = {"tools": [{"name": "read", "function": {"name": "read"}}]}
    yield CHAT, samples.chat(2, sentences=1)[0] | tools | {"user": "ana", "response_format": {"type": "json_object"}}
    yield CHAT, {"messages": [{"role": "user", "content": [samples.text("Hello")]}] * 3}
    yield RESPONSES, {"model": "gpt-5.1", "input": items, "conversation": {"id": "c"}, "instructions": "Hm."} | tools
    yield RESPONSES, {"input": "Hello"}
    yield MESSAGES, {"system": [samples.text("Hm.")], "messages": messages, "metadata": {"user_id": "ana"}} | tools
    yield MESSAGES, {"messages": messages[:4], "thread": {"previous_message_id": "m"}, "max_tokens": 1} | marker


def _request_seeds():
    for wire, body in _bodies():
        for at, indent in enumerate((None, None, None, 1)):
            written = json.dumps(body, indent=indent).encode("utf-8-sig" if at == 2 else "utf-8")
            yield bytes([WIRES.index(wire) + 3 * at]) + written


def _conversation(data):
    with shrunk(rawjson, "_PIECE", data):
        return Conversation(Request(WIRES[sum(data[:1]) % 3], data[1:]))


def reading(data):
    with suppress(MalformedError):
        assert all(isinstance(each, str) for each in references.in_request(data[1:]))
    with suppress(MalformedError):
        own = _conversation(data)
        assert own.items
        _ = own.restraints, own.is_one_off, own.tool_names(), own.frame(), own.instruction_texts(), own.tools_text()
        _ = own.beside_instructions(), own.identity_before_last_text(), markers.last_an_hour(markers.marked_parts(own))
        assert Conversation(own.request, own.everything[len(own.request.lead) :]).items == own.items


def _change(wire, item, random):
    results = [at for at, part in enumerate(item.parts) if part.kind is PartKind.RESULT]
    takes_text = item.role is Role.USER or (item.role is Role.TOOL and wire is MESSAGES)
    before, after = (random.choice(["", _ADDED]) * takes_text for _ in range(2))
    stubs = {at: _ADDED for at in results if random.random() < 0.5}
    return edits.Change(before, after, stubs, wire.strips_thinking and random.random() < 0.5)


def _check_message(old, new, item, change):
    """`new` is `old` but for the change."""
    for number, stub in change.stubs.items():
        *steps, last = item.parts[number].path
        holder = old
        for step in steps:
            holder = holder[step]
        holder[last] = stub
    if change.strip_thinking and item.signatures:
        old["content"] = [block for block in old["content"] if block.get("type") not in THINKING]
    if change.before or change.after:
        was, now = _blocks(old.pop("content", None)), _blocks(new.pop("content"))
        assert str(now).count("fence") - str(was).count("fence") == bool(change.before) + bool(change.after)
        assert _without_added(now) == _without_added(was)
    assert new == old


def _blocks(content):
    return content if isinstance(content, list) else [{"type": "text", "text": content or ""}]


def _without_added(blocks):
    texts = (str(block.get("text", "")).replace(_ADDED, "").strip() for block in blocks)
    plain = (block | {"text": text} for block, text in zip(blocks, texts, strict=True))
    return [block for block in plain if block["text"] or block.keys() != {"type", "text"}]


def editing(data):
    random = Random(data)
    try:
        own = _conversation(data)
        wire, count = own.protocol, len(own.items)
        removed = {at for at in range(1, count) if random.random() < 0.2}
        changes = {at: _change(wire, item, random) for at, item in enumerate(own.items)}
        body = edits.render(own, removed, changes)
    except MalformedError:
        return
    if not _is_comparable(data[1:]):
        return
    old, new = _loaded(data[1:]), _loaded(body)
    was, now = old.pop(wire.history_field), new.pop(wire.history_field)
    assert new == old
    if own.request.is_bare_text:
        was, now = [{"content": was}], [{"content": now}]
    position = -1
    for message, item in zip(was, own.everything, strict=True):
        if item.role is Role.INSTRUCTION:
            assert now.pop(0) == message
        elif (position := position + 1) not in removed and not _vanishes(message, item, changes[position]):
            _check_message(message, now.pop(0), item, changes[position])
    assert not now


def _vanishes(message, item, change):
    is_stripped = change.strip_thinking and item.signatures and not (change.before or change.after)
    return is_stripped and all(block.get("type") in THINKING for block in message["content"])


def marking(data):
    random, body = Random(data), data[1:]
    try:
        own = Conversation(Request(MESSAGES, body))
        marked = markers.add(own, body, random.randrange(len(own.items)), skip_last_block=random.random() < 0.3)
    except MalformedError:
        return
    if marked != body and _is_comparable(body):
        old, new = (_loaded(each, object_hook=_unmarked) for each in (body, marked))
        for message in (*old["messages"], *new["messages"]):
            message["content"] = _blocks(message.get("content"))
        assert new == old
        assert len(_MARKER.findall(marked)) == len(_MARKER.findall(body)) + 1


def _unmarked(members):
    return {key: value for key, value in members.items() if key != "cache_control"}


def _events(stream):
    """As the HTML standard reads them, but for byte order marks and a last event that lacks its blank line."""
    found, data = [], []
    for line in [*re.split(rb"\r\n|\r|\n", stream), b""]:
        if (bare := line.removeprefix(codecs.BOM_UTF8)).startswith(b"data:"):
            data.append(bare[5:].removeprefix(b" "))
        elif data and not bare:
            found, data = [*found, b"\n".join(data)], []
    return found


def answering(data):
    wire, stream, splitter = WIRES[sum(data[:1]) % 3], data[1:], EventSplitter()
    chunks = cut(stream)
    events = [event for chunk in chunks for event in splitter.feed(chunk)] + splitter.close()
    assert events == _events(stream)
    for streamed in (True, False):
        answer = test_answers.read(wire, *chunks, streamed=streamed)
        # An id or a name that is a number out of range, such as 1e999, is read as the repr of an object.
        is_unstable = any(
            "msgspec.Raw" in str((i.parts, i.calls, i.answers, i.server_calls, i.server_answers)) for i in answer.reply
        )
        assert is_unstable or answer == test_answers.read(wire, stream, streamed=streamed)
        assert answer.outcome == "complete" or not answer.reply
    for each in (stream, *events):
        assert references.in_event(each, in_thread=True) <= references.in_answer(each, in_thread=True)
    assert 0 < answers.share_that_fits(stream) <= 1


def _answer_seeds():
    for number, wire in enumerate(WIRES):
        stream = test_answers.sse(test_answers.STREAMS[wire])
        error = {"type": "error", "error": {"message": "prompt is too long: 210,000 tokens > 200000 maximum"}}
        wholes = (json.dumps(each).encode() for each in (test_answers.WHOLE[wire], error))
        for each in (stream, stream.replace(b"\n", b"\r\n"), test_answers.sse([error]), *wholes):
            yield bytes([number]) + each


def _reading_seeds():
    yield from _request_seeds()
    yield from (b"\1" + json.dumps(body).encode() for body in test_references.REFERRING)


def receiving(data):
    """An answer's HTTP gives the same, or breaks after the same, wherever it is cut."""

    def received(pieces):
        answer = Incoming(test_connections.Unconnected())
        for piece in pieces:
            answer.take(piece)
        answer.disconnected(in_good_order=True)
        assert answer.is_eof() != bool(answer.exception())
        assert answer.status >= 200 or not (answer.status or answer.is_eof())
        return answer.status, answer.content_length if answer.status else None, answer.is_eof(), answer.read_nowait()

    assert received([data]) == received(data[at : at + 1] for at in range(len(data)))


TARGETS = {
    "splitting": (splitting, _request_seeds),
    "reading": (reading, _reading_seeds),
    "editing": (editing, _request_seeds),
    "marking": (marking, _request_seeds),
    "answering": (answering, _answer_seeds),
    "receiving": (receiving, test_connections.WHOLE.values),
}
