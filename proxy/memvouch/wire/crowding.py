"""Counts the values in JSON before it is decoded. A tiny one takes 50 times its size in memory."""

import json
from collections.abc import Iterator

MOST_VALUES = 1_000_000
# Each value takes two bytes at least, with its comma or its brackets.
NEVER_CROWDED = 2 * MOST_VALUES
# Other threads can run between two pieces.
_PIECE = 64_000
_UNCOUNTED = bytes(set(range(256)) - set(b",[{"))
_UNCOUNTED_BUT_QUOTES = _UNCOUNTED.replace(b'"', b"")


def is_crowded(raw: bytes) -> bool:
    """Goes by commas and opening brackets, so an empty array or object counts twice."""
    if len(raw) <= NEVER_CROWDED or not _exceeds(len(piece.translate(None, _UNCOUNTED)) for piece in _pieces(raw)):
        return False
    # Strings cannot be told by their bytes in UTF-16.
    return not json.detect_encoding(raw).startswith("utf-8") or _exceeds(_outside_strings(raw))


def _pieces(raw: bytes) -> Iterator[bytes]:
    return (raw[at : at + _PIECE] for at in range(0, len(raw), _PIECE))


def _outside_strings(raw: bytes) -> Iterator[int]:
    is_inside = is_escaped = False
    for piece in _pieces(raw):
        bare = piece[is_escaped:].replace(b"\\\\", b"").replace(b'\\"', b"")
        runs = bare.translate(None, _UNCOUNTED_BUT_QUOTES).replace(b'""', b"").split(b'"')
        yield sum(map(len, runs[is_inside::2]))
        is_inside, is_escaped = is_inside ^ (len(runs) % 2 == 0), bare.endswith(b"\\")


def _exceeds(counts: Iterator[int]) -> bool:
    total = 0
    return any((total := total + count) > MOST_VALUES for count in counts)
