"""Adds to a document, for a client that may send only what is new, or everything again."""

import re
from collections.abc import Sequence

from memvouch.evidence.sources import Scope, line_ends
from memvouch.memory.documents import extraction
from memvouch.memory.documents.formats import Format
from memvouch.memory.documents.splitting import Piece
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import Document, Slot, reading

_LEAST_LINES = 3
# What each turn of a transcript repeats: a tag such as `[role: user]`, a speaker's label, or a rule.
_FRAME = re.compile(r"\s*[\[<].*[\]>]\s*|\W*(?:(?:\w+:|user|assistant|human|ai)\W*)?", re.IGNORECASE)
_LONGEST_FRAME = 60


def addition(held: str, sent: str) -> str | None:
    """What to put after `held`. None if `sent` is an edited copy of it, and so takes its place."""
    if sent.startswith(held) and not (held[-1:].isalnum() and sent[len(held) : len(held) + 1].isalnum()):
        return sent[len(held) :]
    if f"\n{held.rstrip()}".endswith(f"\n{sent.strip()}"):
        return ""
    lines = {line for line in set(held.splitlines()) if len(line) > _LONGEST_FRAME or not _FRAME.fullmatch(line)}
    shared = lines.intersection(sent.splitlines())
    is_most = 2 * len(shared) > len(lines) and 2 * sum(map(len, shared)) > sum(map(len, lines))
    return None if is_most and len(lines) >= _LEAST_LINES else f"\n\n{sent}"


def plan(
    db: Connection, scope: Scope, document: Document, sent: Sequence[Piece]
) -> tuple[list[tuple[Slot, str]], list[Piece]] | None:
    """The parts that stay, with their texts, and the pieces that follow them. None if nothing stays."""
    lapsed = {slot.source for slot, state in reading.slots(db, scope, document) if state}
    held = [each for each in reading.texts(db, scope, document.id) if each[0].source not in lapsed]
    text = "".join(text for _, text in held)
    if not held or (more := addition(text, "".join(piece.text for piece in sent))) is None:
        return None
    pieces, lines = extraction.of_text(more, Format.MARKDOWN), line_ends(text, 0, len(text))
    return held, [Piece(each.text, each.line + lines, 0, each.has_heading, each.masked) for each in pieces]
