"""Claude Code's session logs.

Lines form a tree through `parentUuid`: a rewind branches it, and a compaction starts a new root. Each
block of a reply has a line of its own, and each result hangs from its own call's line, so one path
through the tree can miss parts of a reply. Those are gathered by message id and by call id.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from msgspec import Struct

from memvouch.cli.logs.recording import (
    UNASKED,
    Call,
    Chain,
    LogError,
    Record,
    Recording,
    item_of,
    moment,
    objects,
    time_of,
)
from memvouch.memory.transcribing import Said
from memvouch.wire.conversation import MESSAGES
from memvouch.wire.items import Item
from memvouch.wire.protocol import Usage
from memvouch.wire.rawjson import Json, as_object, as_objects, as_text

# The client writes errors and fillers as replies of this model.
_NO_MODEL = "<synthetic>"


class _Reply(Struct, eq=False):
    blocks: list[Json] = []
    usage: Usage = Usage()
    # The history up to and including it, once its request has been worked out.
    chain: Chain | None = None


class _Line(Struct, eq=False):
    number: int
    uuid: str
    record: Json
    parent: "_Line | None"
    # Empty for the main conversation, else a name for the sub-agent.
    agent: str
    reply: _Reply | None = None
    # What a user's line says.
    blocks: list[Json] = []
    # What a reply's line says that its earlier lines did not.
    added: list[Json] = []


def recognises(value: Any) -> bool:
    return isinstance(value, dict) and "parentUuid" in value


def read(records: Sequence[Record], problems: list[LogError] | None = None) -> list[Recording]:
    """What is passed over goes to `problems`."""
    problems = [] if problems is None else problems
    session, calls = _Session(problems), dict[str, list[Call]]()
    for number, record in objects(records, problems):
        session.add(number, record)
    for line in session.lines.values():
        if line.reply and not line.reply.chain:
            if call := session.call(line, line.reply):
                calls.setdefault(line.agent, []).append(call)
            else:
                problems.append(LogError(UNASKED, line.number))
    return [
        Recording(protocol=MESSAGES, calls=own, from_harness=True, delegated=bool(agent))
        for agent, own in calls.items()
    ]


def said(records: Iterable[Record], problems: list[LogError]) -> list[Said]:
    """One message for each line, so that a log which grows only gains messages. Bad lines go to `problems`."""
    session, found, reached = _Session(problems), list[Said](), dict[_Line | None, Said | None]({None: None})
    for number, record in records:
        try:
            if not (line := session.add(number, record)):
                continue
            before = reached[line] = reached[line.parent]
            if blocks := line.blocks or line.added:
                item = _message("assistant" if line.reply else "user", blocks, number)
                inserted = bool(record.get("isMeta") or record.get("isCompactSummary"))
                found.append(Said(item, moment(record, "timestamp", number), before, bool(line.agent), inserted))
                reached[line] = found[-1]
        except LogError as error:
            problems.append(error)
    return found


class _Session:
    def __init__(self, problems: list[LogError]) -> None:
        self._problems = problems
        self.lines: dict[str, _Line] = {}
        self._replies: dict[tuple[str, str], _Reply] = {}
        self._results: dict[str, Json] = {}
        # What a compaction kept of the old history, by the line that it now follows.
        self._kept: dict[str, list[_Line]] = {}

    def add(self, number: int, record: Any) -> _Line | None:
        """None for bookkeeping, and for a line that has been seen."""
        uuid, message = as_text(as_object(record).get("uuid")), as_object(as_object(record).get("message"))
        if uuid in self.lines:
            return None
        if "role" in message and not uuid:
            self._problems.append(LogError("a message has no `uuid`", number))
        elif "role" in message and record.get("type") not in ("user", "assistant"):
            self._problems.append(LogError("a message's `type` is neither `user` nor `assistant`", number))
        if not uuid:
            return None
        line = self.lines[uuid] = self._line(number, uuid, record)
        return line

    def _line(self, number: int, uuid: str, record: Json) -> _Line:
        # A parent is looked for among earlier lines only, so no path can loop.
        parent, agent = self.lines.get(as_text(record.get("parentUuid"))), ""
        if record.get("isSidechain"):
            agent = as_text(record.get("agentId")) or (parent.agent if parent else "") or uuid
        line, message = _Line(number, uuid, record, parent, agent), as_object(record.get("message"))
        if record.get("type") == "user":
            line.blocks = _blocks(message, number)
            for block in filter(_is_result, line.blocks):
                self._results.setdefault(str(block.get("tool_use_id")), block)
        elif record.get("type") == "assistant" and message.get("model") != _NO_MODEL:
            reply = line.reply = self._replies.setdefault((agent, as_text(message.get("id")) or uuid), _Reply())
            line.added = [block for block in _blocks(message, number) if block not in reply.blocks]
            reply.blocks += line.added
            # Earlier lines of a reply were written before its output had been counted.
            reply.usage = max(
                reply.usage, MESSAGES.usage(message), key=lambda each: (each.output or 0, each.input or 0)
            )
        elif segment := as_object(as_object(record.get("compactMetadata")).get("preservedSegment")):
            self._kept[as_text(segment.get("anchorUuid"))] = self._segment(segment)
        return line

    def _segment(self, segment: Json) -> list[_Line]:
        """Newest first."""
        found, line = [], self.lines.get(as_text(segment.get("tailUuid")))
        while line:
            found.append(line)
            if line.uuid == segment.get("headUuid"):
                return found
            line = line.parent
        return []

    def call(self, first: _Line, reply: _Reply) -> Call | None:
        """The request whose reply begins at `first`. None if the log lacks what was asked."""
        since, line = list[_Line](), first.parent
        while line and not line.reply:
            since += [*self._kept.get(line.uuid, ()), line]
            line = line.parent
        earlier = line.reply if line else None
        asked = list(self._messages(earlier, since[::-1], first.number))
        history = ((earlier and earlier.chain) or Chain()).then(asked, first.number)
        answer = _message("assistant", reply.blocks, first.number)
        reply.chain = history.then([answer], first.number) if history.length else history
        if not asked:
            return None
        message = first.record["message"]
        # A reply's line is written when its first block ends, which can be minutes after the request left.
        sent = max(filter(None, (time_of(each.record) for each in since)), default=None) or time_of(first.record)
        model, id_ = as_text(message.get("model")), as_text(message.get("id"))
        return Call(history=history, reply=[answer], model=model, time=sent, usage=reply.usage, id=id_)

    def _messages(self, last: _Reply | None, lines: Sequence[_Line], number: int) -> Iterator[Item]:
        """What follows the reply `last`. Only the lines that a compaction kept hold further replies."""
        said: list[Json] = []
        for reply, run in groupby(lines, lambda line: line.reply):
            if reply and reply is not last:
                yield from self._user_message(last, said, number)
                yield _message("assistant", reply.blocks, number)
                last, said = reply, []
            said += [block for line in run for block in line.blocks]
        yield from self._user_message(last, said, number)

    def _user_message(self, last: _Reply | None, said: list[Json], number: int) -> Iterator[Item]:
        calls = [str(block.get("id")) for block in (last.blocks if last else ()) if block.get("type") == "tool_use"]
        on_path = {str(block.get("tool_use_id")): block for block in said if _is_result(block)}
        results = filter(None, (on_path.get(call) or self._results.get(call) for call in calls))
        if blocks := [*results, *(block for block in said if not _is_result(block))]:
            yield _message("user", blocks, number)


def _blocks(message: Json, line: int) -> list[Json]:
    content = message.get("content")
    if not isinstance(content, str | list):
        raise LogError("a message has no content", line)
    # Checked here, where the line is still known.
    item_of(MESSAGES, {"role": "user", "content": content}, line)
    return [{"type": "text", "text": content}] if isinstance(content, str) else as_objects(content)


def _is_result(block: Json) -> bool:
    return block.get("type") == "tool_result"


def _message(role: str, blocks: list[Json], line: int) -> Item:
    return item_of(MESSAGES, {"role": role, "content": blocks}, line)
