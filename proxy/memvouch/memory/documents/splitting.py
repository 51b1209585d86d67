"""Cuts a text into pieces that give it back when joined, and that an edit elsewhere leaves as they were."""

import re
from collections.abc import Iterator
from zlib import crc32

from msgspec import Struct

from memvouch.evidence import echoes, secrets, words
from memvouch.evidence.sources import line_ends

LONGEST, _SHORTEST = 4000, 1500
# A heading opens a new piece, unless the last holds less than this.
_SHORTEST_SECTION = 200
_LONGEST_HEADING = 200
# A code fence, or a Markdown heading.
_STRUCTURE = re.compile(r"^ {0,3}(?:(`{3,}|~{3,})|#{1,6}[ \t]+(?=\S))(.*)", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?|\n")
_CLOSING = re.compile(r"[ \t]+#+\Z")


class Piece(Struct, frozen=True, array_like=True):
    """`line` and `page` count from 1, and are 0 in a format that has none."""

    text: str
    line: int = 0
    page: int = 0
    has_heading: bool = False
    masked: bool = False


def cleaned(text: str) -> str:
    return secrets.mask(echoes.strip(text))[0]


def headings(text: str) -> Iterator[tuple[int, str]]:
    """Where each begins, and its words. A comment in a code block is none."""
    open_fence = ""
    for found in _STRUCTURE.finditer(text.replace("\r", "\n")):
        if found[1] and (not open_fence or found[1].startswith(open_fence)):
            open_fence = "" if open_fence else found[1]
        elif not (open_fence or found[1]):
            yield found.start(), _CLOSING.sub("", found[2][:_LONGEST_HEADING].strip())


def split(text: str, *, has_headings: bool, has_lines: bool, page: int = 0, masked: bool = False) -> Iterator[Piece]:
    marks = [at for at, _ in headings(text)] if has_headings else []
    start, line, seen = 0, 1, 0
    while start < len(text):
        ahead = seen
        while ahead < len(marks) and marks[ahead] < start + _SHORTEST_SECTION:
            ahead += 1
        end = marks[ahead] if ahead < len(marks) else len(text)
        stop = end if end - start <= LONGEST else _cut(text, start)
        piece = text[start:stop]
        yield Piece(piece, line * has_lines, page, ahead > seen, masked and secrets.MASK in piece)
        start, line, seen = stop, line + line_ends(text, start, stop), ahead


def _cut(text: str, start: int) -> int:
    """After the line with the lowest hash, which is likely to be chosen again when the text before it has moved."""
    ends, limit = list[tuple[bool, int, int]](), start + LONGEST
    for at in (each.end() for each in _LINE_END.finditer(text, start + _SHORTEST, limit + 1) if each.end() <= limit):
        ends_paragraph = text.endswith(("\n\n", "\n\r\n", "\r\r"), 0, at)
        ends.append((not ends_paragraph, crc32(text[at - 64 : at].encode()), at))
    return min(ends)[2] if ends else words.boundary(text, start, limit)
