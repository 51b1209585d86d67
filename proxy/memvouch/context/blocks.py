"""Cuts a source into blocks of lines that can be read by themselves, and finds the facts in each line.

A fact is something that a later step may have to repeat exactly: a name (a path, a symbol, an id) or a line.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from memvouch.evidence import words
from memvouch.evidence.sources import Kind, Source, Span

_LINES_PER_BLOCK = 6
_LONGEST_LINE = 400
_SHORTEST_FACT = 20
_LINE_END = re.compile(r"\n")
# A call's arguments are JSON, where a file's lines end in an escape and each argument starts anew.
_ARGUMENT_LINE_END = re.compile(r'\n|\\n(?:(?<!\\\\n)|(?<=[^\\]\\\\\\n))|(?<=[{,])\s?(?="\w{1,60}": ?")')
_ARGUMENT = re.compile(r'"(\w+)": ?"')
# By convention, an edit's argument for the text that it replaces.
_REPLACED = re.compile(r"(?i:old|original|search)(?:[_A-Z]|$)")
# What viewers, searches and diffs put in front of a line.
_GUTTER = re.compile(r"(?:(?:[\w./-]{1,200}[:-])?\d+[:\t→|-]|[+>-])\s*")
_WORD = re.compile(r"[\w./@][\w./@#-]{3,}\w")
# As in a_b, aB, a1 or 1234. A pattern that opens with a set of characters skips the others quickly.
_NAME_LIKE = re.compile(r"[_./A-Z\d](?:(?<=\w[_./])\w|(?<=[a-z][A-Z])|(?<=[A-Za-z]\d)|(?<=\d)\d{3})")
_PROSE = re.compile(r" (?:[^\W\d_]++,? ){4}")
# As a program reports one, and not as source code raises or catches it.
_FAILURE = re.compile(r"(?:[Ee]rror|Exception|ERROR|FAILED|FAIL|fatal|panic)(?:: +\S|\[E\d| TS\d| \S+::)")


class Sort(Enum):
    CODE = auto()
    PROSE = auto()
    # An open item of a checklist.
    TASK = auto()
    FAILURE = auto()
    REPLACED = auto()


class Line(Struct, frozen=True, gc=False):
    """`text` is what the line says, without indentation, escapes or a line number. It is empty if that is little."""

    span: Span
    sort: Sort
    text: str
    names: tuple[str, ...]
    facts: tuple[str, ...]


Block = list[Line]


def names_in(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(_NAME_LIKE.search, _WORD.findall(text))))


class Cutter:
    """Agents read and write the same lines many times, so one cutter reads each only once."""

    def __init__(self) -> None:
        self._read: dict[str, tuple[Sort, str, tuple[str, ...], tuple[str, ...]]] = {}

    def cut(self, source: Source) -> list[Block]:
        blocks: list[Block] = [[]]
        is_call, replaced = source.kind is Kind.CALL, False
        for start, end in _line_spans(source):
            text = source.text[start:end]
            if is_call:
                if argument := _ARGUMENT.match(text):
                    text, replaced = text[argument.end() :], bool(_REPLACED.match(argument[1]))
                    blocks.append([])
                text = _unescaped(text)
            if not (text := text.strip()) or len(blocks[-1]) == _LINES_PER_BLOCK:
                blocks.append([])
            if text:
                sort, said, names, facts = self._read.get(text) or self._read.setdefault(text, _reading(text))
                sort = Sort.REPLACED if replaced else sort
                blocks[-1].append(Line((start, end), sort, said, names, facts))
        return list(filter(None, blocks))


def _reading(text: str) -> tuple[Sort, str, tuple[str, ...], tuple[str, ...]]:
    names = names_in(text)
    said = text[gutter.end() :] if (gutter := _GUTTER.match(text)) else text
    if len(said) < _SHORTEST_FACT:
        return Sort.CODE, "", names, names
    if text.startswith(("- [ ] ", "* [ ] ")):
        sort = Sort.TASK
    else:
        sort = Sort.FAILURE if _FAILURE.search(said) else Sort.PROSE if _PROSE.search(said) else Sort.CODE
    return sort, said, names, names if said in names else (*names, said)


def _unescaped(text: str) -> str:
    """Near enough to know a line again. What is quoted is always the source's own text."""
    text = text.removesuffix('",').removesuffix('"}')
    return text.replace("\\t", "\t").replace("\\r", "").replace('\\"', '"').replace("\\\\", "\\")


def _line_spans(source: Source) -> Iterator[Span]:
    text, start = source.text, 0
    breaks = (_ARGUMENT_LINE_END if source.kind is Kind.CALL else _LINE_END).finditer(text)
    for end, following in (*(found.span() for found in breaks), (len(text), 0)):
        while end - start > _LONGEST_LINE:
            stop = words.boundary(text, start, start + _LONGEST_LINE)
            yield start, stop
            start = stop
        yield start, end
        start = following
