"""Targets for the files that `memvouch import` and `memvouch replay` read. Only LogError may come out."""

import gzip
import io
import json
import zipfile
from contextlib import suppress

from memvouch.cli import logs
from memvouch.cli.logs import unpacking, values
from memvouch.cli.logs.recording import LogError
from memvouch.cli.porting import reading
from tests.cli.porting import samples as exports
from tests.cli.replay import samples
from tests.fuzz.options import as_file, shrunk


def _stream(content):
    return io.BufferedReader(io.BytesIO(content))


def _values(content):
    found = []
    with suppress(LogError):
        for value in values.read(_stream(content)):
            found.append((value.number, value.size, value.problem))
    return found


def importing(data):
    with suppress(LogError):
        list(reading.read(_stream(data[1:]))[1])
    with shrunk(values, "_CHUNK", data):
        in_pieces = _values(data[1:])
    assert in_pieces == _values(data[1:])


def replaying(data):
    with as_file(data[1:]) as path, suppress(LogError):
        for recording in logs.read(path).recordings:
            assert all(call.history.messages() for call in recording.calls)


def unpack(data):
    with as_file(data) as path, suppress(LogError):
        for member in unpacking.members(path):
            member.stream.read()
            assert member.share() >= 0


def _export():
    id_, when = f"src_{'0' * 16}", samples.stamp(0)
    shared = {"partition": "ana", "authority": "user", "observed_at": when, "metadata": {"a": "b"}}
    source = {"id": id_, "lane": "explicit", "kind": "note", "status": "stored", "shared": True, "text": "It is so."}
    source |= {"topic": "it", "forget_after": when, "length": 9, "facts": [{"span": [0, 9], "lineage": 1}]}
    document = {"id": f"doc_{'0' * 24}", "name": "a.md", "title": "A", "media_type": "text/plain", "size": 9}
    document |= {"version": 1, "created_at": when, "updated_at": when, "parts": [{"source": id_, "line": 1}]}
    return [
        {"type": "memvouch-export", "version": 1, "partitions": 1},
        {"type": "source"} | shared | source,
        {"type": "document"} | shared | document,
        {"type": "end", "sources": 1},
    ]


def _logs():
    usage = {"input_tokens": 9, "output_tokens": 1}
    session = samples.claude_code(2, sentences=1, thinking=True, usage=usage)
    segment = {"headUuid": "line-1", "tailUuid": "line-3", "anchorUuid": "line-3"}
    session.insert(4, {"uuid": "c", "parentUuid": None, "compactMetadata": {"preservedSegment": segment}})
    count = "event_msg", {"type": "token_count", "info": {"last_token_usage": usage}}
    back = "event_msg", {"type": "thread_rolled_back", "num_turns": 1}
    turn = samples.said("user", "Hello"), *samples.step("a")
    return [session, samples.rollout(*turn, count, ("compacted", {"message": "So far."}), *turn, back), turn]


def _seeds(*files):
    for records in files:
        yield from (b"\7" + each.encode() for each in (samples.jsonl(records), json.dumps(records)))


def _import_seeds():
    first = exports.claude_message(1, "human", "Hello", attachments=[{"extracted_content": "A file."}])
    second = exports.claude_message(2, "assistant", "Hi", samples.use("a"), samples.result("a"), parent=1)
    return _seeds(*_logs(), _export(), [exports.chatgpt("Hello", "Hi")], [exports.claude(first, second)])


def _packed_seeds():
    def zipped(name, content, method):
        with zipfile.ZipFile(made := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo(name), content, method)
        return made.getvalue()

    inner = zipped("conversations.json", b"[{}]", zipfile.ZIP_DEFLATED)
    return inner, zipped("conversations-1.zip", inner, zipfile.ZIP_STORED), gzip.compress(b"[{}]", mtime=0)


TARGETS = {
    "importing": (importing, _import_seeds),
    "replaying": (replaying, lambda: _seeds(*_logs(), samples.chat(2, sentences=1))),
    "unpacking": (unpack, _packed_seeds),
}
