"""Writes what stands for history that left: the digest, and stubs. Both hold verbatim extracts and nothing else."""

from collections.abc import Iterable, Sequence

from memvouch.context.history import Count, Entry
from memvouch.evidence import authority, fence, words
from memvouch.evidence.gate import HEADING_TOKENS
from memvouch.evidence.sources import Authority, Extract, Kind, Source, Span

_OPENING_CHARACTERS = 200
# A gap shorter than this costs more to mark than to quote.
_SHORTEST_GAP = 24
# Steps that stay in place are not all newer than those that left, and a quoted call may come without its result.
_EXTRACTS = (
    " They came before or between the messages that remain. Extracts follow, oldest first;"
    " many steps and results are left out, and files may have changed since."
)


def is_speech(source: Source) -> bool:
    return source.kind is Kind.MESSAGE and source.authority is Authority.USER


def opening(source: Source, limit: int = _OPENING_CHARACTERS) -> Extract:
    """The first `limit` characters or so; of a user's message, the first that the user wrote."""
    text, spans = source.text, []
    for start, end in authority.speech(text) if is_speech(source) else [(0, len(text))]:
        if limit > 0:
            spans.append((start, end if end - start <= limit else words.boundary(text, start, start + limit)))
            limit -= end - start
    return Extract(source, tuple(spans))


def extract(source: Source, spans: Iterable[Span]) -> Extract:
    """`spans` in order, joined where little lies between them."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] < _SHORTEST_GAP:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((0 if not joined and start < _SHORTEST_GAP else start, end))
    if len(source.text) - joined[-1][1] < _SHORTEST_GAP:
        joined[-1] = joined[-1][0], len(source.text)
    return Extract(source, tuple(joined))


def cost(quoted: Extract, count: Count) -> int:
    return HEADING_TOKENS + count(quoted.text)


def write(leaving: Sequence[Entry], extracts: Sequence[Extract], read_tool: str) -> str:
    ids = [source.id for entry in leaving for source in entry.sources]
    named = f" (sources {ids[0]} through {ids[-1]})" if ids else ""
    following = _EXTRACTS if extracts else ""
    preface = f"{len(leaving)} earlier messages of this conversation were set aside{named}.{following}"
    listing = " With `id` and `through`, it lists or searches all of them." if read_tool and ids else ""
    return fence.write(f"{preface} {_way_back(read_tool)}{listing}", extracts)


def stub(quoted: Extract, read_tool: str) -> str:
    lines = quoted.source.text.count("\n") + 1
    preface = (
        f"This output ({lines} lines, {quoted.source.id}) was set aside but for this extract, and may be out of date."
    )
    return fence.write(f"{preface} {_way_back(read_tool)}", [quoted])


def _way_back(read_tool: str) -> str:
    if read_tool:
        return f"The tool {read_tool} opens a source by its id."
    return "Do not guess at what is missing: fetch it again, or ask."
