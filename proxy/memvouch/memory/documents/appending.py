"""Adds to a document, for a client that may send only what is new, or everything again."""

from collections.abc import Sequence

from memvouch.evidence.sources import Scope
from memvouch.memory.documents import extraction
from memvouch.memory.documents.formats import Format
from memvouch.memory.documents.splitting import Piece
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import Document, Slot, reading

_LEAST_LINES = 3


def addition(held: str, sent: str) -> str | None:
    """What to put after `held`. None if `sent` is an edited copy of it, and so takes its place."""
    if sent.startswith(held) and not (held[-1:].isalnum() and sent[len(held) : len(held) + 1].isalnum()):
        return sent[len(held) :]
    if f"\n{held.rstrip()}".endswith(f"\n{sent.strip()}"):
        return ""
    lines = {line for line in held.splitlines() if line.strip()}
    if len(lines) >= _LEAST_LINES and 2 * len(lines.intersection(sent.splitlines())) > len(lines):
        return None
    return f"\n\n{sent}"


def plan(
    db: Connection, scope: Scope, document: Document, sent: Sequence[Piece]
) -> tuple[list[tuple[Slot, str]], list[Piece]] | None:
    """The parts that stay, with their texts, and the pieces that follow them. None if nothing stays."""
    lapsed = {slot.source for slot, state in reading.slots(db, scope, document) if state}
    held = [each for each in reading.texts(db, scope, document.id) if each[0].source not in lapsed]
    text = "".join(text for _, text in held)
    if not held or (more := addition(text, "".join(piece.text for piece in sent))) is None:
        return None
    pieces, lines = extraction.of_text(more, Format.MARKDOWN), text.count("\n")
    return held, [Piece(each.text, each.line + lines, 0, each.has_heading, each.masked) for each in pieces]
