"""The sources of a history as a fold sees them: cut into blocks, and each output tied to its call."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec import Struct

from memvouch.context.blocks import Block, Blocks, Line
from memvouch.context.exchanges import Exchange
from memvouch.context.history import Entry
from memvouch.context.lines import Lines
from memvouch.context.spelling import names_in
from memvouch.evidence.sources import Authority, Kind, Source, Span
from memvouch.wire.lazy import lazy

_CAPTION_CHARACTERS = 160
_COMMAND = re.compile(r"```\w*\n((?s:.)+?)(?:\n```|\Z)")


class Text(Struct, eq=False, dict=True):
    source: Source
    # The item's position, and the number of the part within it.
    position: int
    number: int
    exchange: Exchange
    tokens: int
    blocks: Sequence[Block]
    # For an output, what produced it: a call, or a reply that holds a command.
    cause: "Text | None" = None
    # For a cause, all of its call or command, and the part that says what it is about.
    command: str = ""
    caption: Span | None = None
    # Where its lines are in the table that it was read with.
    rows: range = range(0)

    def tokens_in(self, span: Span) -> float:
        return self.tokens * (span[1] - span[0]) / max(1, len(self.source.text))

    @lazy
    def resources(self) -> list[str]:
        """The files and addresses that a call or command is about."""
        about = self.source.text[slice(*self.caption)] if self.caption else ""
        return [name for name in names_in(about) if "." in name.rpartition("/")[2]]

    @property
    def lines(self) -> Iterator[Line]:
        return (line for block in self.blocks for line in block)


def read(entries: Sequence[Entry], exchanges: Sequence[Exchange], horizon: int) -> list[list[Text]]:
    return read_with_lines(entries, exchanges, horizon)[0]


def read_with_lines(
    entries: Sequence[Entry], exchanges: Sequence[Exchange], horizon: int
) -> tuple[list[list[Text]], Lines]:
    """The texts of each exchange, newest exchange first. Only the newest `horizon` tokens are cut into lines."""
    steps, near = list[list[Text]](), list[Source | None]()
    for exchange in reversed(exchanges):
        step = [
            Text(source, at, number, exchange, tokens, ())
            for at in exchange.positions
            for number, (source, tokens) in enumerate(zip(entries[at].sources, entries[at].sizes, strict=True))
        ]
        near += [text.source if horizon > 0 or exchange.protected else None for text in step]
        horizon -= sum(text.tokens for text in step)
        steps.append(step)
    lines = Lines(near)
    for number, text in enumerate(chain.from_iterable(steps)):
        text.blocks, text.rows = Blocks(lines, number), range(*lines.source_rows[number : number + 2])
    for step in steps:
        _tie(step, lines)
    return steps, lines


def _tie(step: Sequence[Text], lines: Lines) -> None:
    """Results come in the order of their calls."""
    causes = [text for text in step if text.source.kind is Kind.CALL]
    for call in causes:
        end = _end_of_first_argument(call.rows, lines) if call.rows else len(call.source.text)
        call.command, call.caption = call.source.text, (0, min(end, _CAPTION_CHARACTERS))
    outputs = [text for text in step if text.source.kind is Kind.OUTPUT]
    if outputs and not causes:
        causes = [text for text in step if text.source.authority is Authority.ASSISTANT][-1:]
        for reply in causes:
            reply.command, reply.caption = _command(reply.source.text)
    if len(causes) in (1, len(outputs)):
        for number, output in enumerate(outputs):
            output.cause = causes[number % len(causes)]


def _end_of_first_argument(call: range, lines: Lines) -> int:
    """The first block is the tool's name, and the second begins with that argument's first line."""
    second = lines.block_rows[lines.block[call.start] + 1]
    return int(lines.end[second if second < call.stop else call.start])


def _command(reply: str) -> tuple[str, Span]:
    """The last block of code in a reply, or else all of it; and the span of its first line."""
    found = max(_COMMAND.finditer(reply), key=lambda each: each.start(), default=None)
    start, (first, end) = (found.start(), found.span(1)) if found else (0, (0, len(reply)))
    return reply[first:end], (start, first + len(reply[first:end][:_CAPTION_CHARACTERS].partition("\n")[0]))
