import codecs
import gzip
import json

import pytest

from memvouch.cli import logs
from memvouch.cli.logs import recording
from memvouch.cli.logs.recording import LogError
from memvouch.wire.conversation import MESSAGES
from tests.cli.replay import samples
from tests.cli.replay.samples import jsonl, replied, sent

BODY = samples.chat(2, sentences=1)[0]
SAMPLES = {
    "claude-code": samples.claude_code(2, sentences=1),
    "codex": samples.codex(2, sentences=1),
    "chat": [BODY, BODY],
}
SAVED = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
    "cut in a character": lambda text: (text + '{"text": "é').encode()[:-1],
}


def histories(recordings):
    return [[sent(call) for call in each.calls] for each in recordings]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("how", SAVED)
def test_a_format_is_known_by_its_content_however_it_was_saved(save, read, name, how):
    log = logs.read(save(SAVED[how](jsonl(SAMPLES[name])), "LOG.TXT"))
    assert (log.format, histories(log.recordings)) == (name, histories(read(SAMPLES[name])))
    assert log.cut_line == (len(SAMPLES[name]) + 1 if how.startswith("cut") else None)


FORMATTED = {
    "indented": lambda records: "\n".join(json.dumps(each, indent=2) for each in records),
    "at the margin": lambda records: "\n".join(json.dumps(each, indent=0) for each in records),
    "wrapped at commas": lambda records: "\n".join(json.dumps(each, separators=(",\n ", ":")) for each in records),
    "in an array": lambda records: json.dumps(records, indent=2),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("how", FORMATTED)
def test_a_formatter_changes_nothing(save, read, name, how):
    log = logs.read(save(FORMATTED[how](SAMPLES[name])))
    assert (log.format, histories(log.recordings), log.left_out) == (name, histories(read(SAMPLES[name])), [])


def test_a_chats_roles_may_be_capitalised(read):
    assert histories(read(jsonl([BODY]).replace('"assistant"', '"Assistant "'))) == histories(read([BODY]))


def test_lists_of_messages_on_lines_of_their_own_stay_apart(read):
    assert histories(read([BODY["messages"]] * 2)) == histories(read([BODY] * 2))


@pytest.mark.parametrize(
    ("name", "right", "wrong", "problem"),
    [
        ("chat", '"assistant"', '"asistant"', "line 1: message 3 has an unknown role"),
        ("chat", "\n", '\n{"messages": []}\n', "line 2: a conversation holds no request"),
        ("claude-code", '"type": "assistant"', '"type": "asistant"', "line 2: a message's `type` is neither"),
        ("claude-code", '"uuid": "line-4"', '"uid": "line-4"', "line 5: a message has no `uuid`"),
        ("claude-code", '"parentUuid": "line-0"', '"parentUuid": null', "line 2: a reply has no request"),
        ("claude-code", "\n", "\n7\n", "line 2: not a JSON object"),
        ("codex", "\n", f"\n{jsonl([samples.said('usr', 'Hi.')])}", "line 2: a message has no known `role`"),
        ("codex", "\n", f"\n{jsonl([samples.said('assistant', 'Hi.')])}", "line 2: a reply has no request"),
    ],
)
def test_what_is_passed_over_is_named(save, name, right, wrong, problem):
    [found] = logs.read(save(jsonl(SAMPLES[name]).replace(right, wrong, 1))).left_out
    assert str(found).startswith(problem)


@pytest.mark.parametrize(
    "content", [json.dumps(BODY, indent=2), json.dumps(BODY["messages"]), json.dumps([BODY]), BODY["messages"]]
)
def test_every_shape_of_a_chat_gives_a_request_for_each_reply(read, content):
    assert histories(read(content)) == [[BODY["messages"][:end] for end in (2, 4, 6)]]


def test_a_body_that_awaits_its_reply_is_a_request_and_a_greeting_is_none(read):
    messages = [{"role": "assistant", "content": "Welcome."}, {"role": "user", "content": "Hi."}]
    [found] = read([{"messages": messages, "tools": [], "notes": "not sent"}])
    assert ([(sent(call), replied(call)) for call in found.calls], found.fields) == ([(messages, [])], {"tools": []})


def test_a_body_with_anthropics_blocks_is_replayed_in_its_protocol(read):
    messages = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": [samples.use("a")]}]
    assert read([messages])[0].protocol is MESSAGES


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (" \n", "it is empty"),
        (b"\x89PNG\r\n\x00\xff", "it is not a Claude Code log"),
        ('{"name": "app"}', "it is not a Claude Code log"),
        ('{"messages": []}', "it holds no request"),
        ('[{"role": "user", "content": "Hi."}, {"role": "model", "content": "Yes?"}]', ".* `user` and `assistant`"),
        (jsonl([BODY]) + "{oops\n" + jsonl([BODY]), "line 2: not valid JSON"),
        ('{"messages": [\n' + jsonl([BODY, BODY]), "line 1: not valid JSON"),
        ('{\n  "messages": [\n    oops\n  ]\n}', "line 3: not valid JSON"),
        ("[" * 100_000, "line 1: not valid JSON"),
        ([BODY, {"messages": "hi"}], "line 2: expected a list of messages"),
        ([BODY, {"messages": [{"content": "hi"}]}], r"line 2: a message has no role \(message 1\)"),
        (gzip.compress(jsonl([BODY]).encode(), mtime=0)[:-20], "its gzip data is damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_with_its_cause(read, content, problem):
    with pytest.raises(LogError, match=f"^{problem}"):
        read(content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_over_the_limit_is_refused_packed_or_not(read, monkeypatch, pack):
    monkeypatch.setattr(logs, "LARGEST_LOG", 1 << 20)
    with pytest.raises(LogError, match="over the limit of 1 MiB"):
        read(pack(b" " * (2 << 20)))


def test_a_history_over_the_limit_is_refused(read):
    with pytest.raises(LogError, match="line 1: a history is over the limit"):
        read([[{"role": "user", "content": "Hi."}] * (recording.MOST_MESSAGES + 1)])
