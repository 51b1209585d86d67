"""What every command prints with. Stored text came from anywhere, so nothing in it may steer a terminal."""

import json
import re
import sys
import textwrap
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import msgspec

from memvouch.evidence import borrowed
from memvouch.evidence.sources import Authority, Kind, Source, iso_time

if TYPE_CHECKING:
    from rich.table import Table

# Controls but for tab and newline, line separators, and the marks that reorder text.
_STEERING = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SNIPPET = 200
_SPEAKERS = {Authority.USER: "the user", Authority.ASSISTANT: "the assistant", Authority.OBSERVED: "a tool"}


def safe(text: str) -> str:
    """With whatever could steer a terminal spelt out."""
    return _STEERING.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def printable(text: str) -> str:
    """With a space for whatever could steer a terminal, so that it keeps its width."""
    return "".join(each if each.isprintable() else " " for each in text)


def line(text: str) -> str:
    return " ".join(safe(text).split())


def quoted(text: str, indent: str = "  ") -> str:
    """Indented, so that no line of it can pass for a heading."""
    return textwrap.indent(safe(text), indent)


def snippet(text: str) -> str:
    short = line(text[:_SNIPPET])
    return short if len(text) <= _SNIPPET else f"{short}... ({len(text):,} characters)"


def heading(source: Source) -> str:
    what = {Kind.NOTE: "a note", Kind.DOCUMENT: "from a document"}.get(
        source.kind, f"from {_SPEAKERS[source.authority]}"
    )
    topic = f" on {line(source.topic)}" if source.topic else ""
    return f"{line(source.id)}  {iso_time(source.observed_at)[:10]}  {what}{topic}  {borrowed.remark(source)}".rstrip()


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def dollars(amount: Decimal | str) -> str:
    size = abs(signed := Decimal(amount))
    return f"{'-' * (signed < 0)}${size:,.{4 if 0 < size < 1 else 2}f}"


def remark(text: str) -> None:
    print(safe(text), file=sys.stderr)


def print_json(value: Any) -> None:
    """In ASCII, which any locale can print and which cannot steer a terminal."""
    print(json.dumps(json.loads(msgspec.json.encode(value)), indent=2))


def print_table(table: "Table", if_empty: str = "") -> None:
    from rich.console import Console

    # An id that is cut to fit the terminal cannot be copied, and a figure would mislead.
    Console(width=2000, highlight=False).print(table if table.row_count else if_empty)
