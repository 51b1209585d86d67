"""The `read` tool: one source by its lines, or the run of sources that a digest names."""

import re
import time
from collections.abc import Sequence
from functools import partial

import msgspec
from msgspec.structs import replace

from memvouch.evidence.echoes import ABOUT
from memvouch.evidence.sources import Scope, Source, iso_time
from memvouch.gateway.errors import RefusalError, invalid, not_found
from memvouch.memory import borrowing, loans, read_tokens, threads
from memvouch.memory.offload import offload
from memvouch.surfaces.asker import Asker
from memvouch.surfaces.mcp import forms

# In a listing: what is shown of each source, how much of that comes before a match, and the size of its other fields.
_OPENING, _BEFORE_MATCH, _DETAILS = 240, 80, 160
_AT_ONCE = 50


async def read(asker: Asker, asked: forms.Read) -> forms.Opened:
    if bool(asked.id) == bool(asked.read_token):
        raise invalid("give either `id` or `read_token`")
    if asked.containing and not asked.through:
        raise invalid("`containing` needs `through`")
    scope, source = await _find(asker, asked)
    asked = replace(asked, id=source.id, read_token="", through=asked.through.strip().lower())
    if asked.through:
        opened = await _run(asker, scope, asked)
    elif reason := _why_closed(asker, source):
        raise RefusalError(404, "not_readable", f"this source {reason}")
    else:
        opened = await offload(len(source.text) // 20, partial(_lines, source, asked))
    await asker.memory.entries.record(scope, "read", sources=[each.id for each in opened.sources])
    lender = "" if scope.partition == asker.partition else scope.partition
    return replace(opened, sources=[replace(each, partition=lender) for each in opened.sources])


async def _find(asker: Asker, asked: forms.Read) -> tuple[Scope, Source]:
    for scope in await borrowing.scopes(asker.memory.journal, (asker.partition, *asker.options.also_read)):
        ids = [asked.id.strip().lower()] if asked.id else _opened_by(asked.read_token, scope)
        for source in await asker.memory.store.sources(scope, ids):
            if not loans.is_mark(source):
                return scope, source
    raise not_found(f"the partition `{asker.partition}` has no such source")


def _opened_by(token: str, scope: Scope) -> list[str]:
    try:
        return read_tokens.open_(scope, token, time.time())
    except read_tokens.ExpiredTokenError:
        raise RefusalError(410, "token_expired", "this read token has expired; give the source's `id`") from None


def _why_closed(asker: Asker, source: Source) -> str:
    if not source.has_text:
        return f"was {source.status}"
    if not asker.may_see(source):
        return "came through a private upstream, and goes to no other"
    return f"is {lapse}" if (lapse := source.lapse(time.time())) else ""


def _lines(source: Source, asked: forms.Read) -> forms.Opened:
    """Lines are counted as a stub counts them. A page ends with a whole line, unless one line is longer than it."""
    text, lines = source.text, source.text.split("\n")
    last = min(asked.last_line or len(lines), len(lines))
    if asked.first_line > len(lines):
        raise invalid(f"the source ends at line {len(lines)}")
    if asked.first_line > last:
        raise invalid("`last_line` comes before `first_line`")
    if asked.offset > len(lines[asked.first_line - 1]):
        raise invalid("`offset` is past the end of the first line")
    start = sum(map(len, lines[: asked.first_line - 1])) + asked.first_line - 1 + asked.offset
    end = min(sum(map(len, lines[:last])) + last, len(text))
    if end - start <= asked.max_characters:
        return forms.Opened(ABOUT, [_passage(source, start, end)])
    end = text.rfind("\n", start, start + asked.max_characters) + 1 or start + asked.max_characters
    rest = replace(asked, first_line=text.count("\n", 0, end) + 1, offset=end - text.rfind("\n", 0, end) - 1)
    return forms.Opened(ABOUT, [_passage(source, start, end)], msgspec.to_builtins(rest))


async def _run(asker: Asker, scope: Scope, asked: forms.Read) -> forms.Opened:
    store = asker.memory.store
    if not (ids := await threads.between(store, scope, asked.id, asked.through)):
        raise invalid("`through` is not a later source of the same conversation, or those between are no longer kept")
    listed, room = list[forms.Passage](), asked.max_characters
    for at in range(0, len(ids), _AT_ONCE):
        some = ids[at : at + _AT_ONCE]
        found = {each.id: each for each in await store.sources(scope, some)}
        readable = [found[id_] for id_ in some if id_ in found and not _why_closed(asker, found[id_])]
        size = sum(len(each.text) for each in readable) // 20
        for passage in await offload(size, partial(_openings, readable, asked.containing)):
            if (room := room - _DETAILS - len(passage.text)) < 0 and listed:
                return forms.Opened(ABOUT, listed, msgspec.to_builtins(replace(asked, id=passage.id)))
            listed.append(passage)
    return forms.Opened(ABOUT, listed)


def _openings(sources: Sequence[Source], containing: str) -> list[forms.Passage]:
    pattern = re.compile(re.escape(containing), re.IGNORECASE)
    places = ((each, pattern.search(each.text)) for each in sources if each.text)
    starts = ((each, max(0, found.start() - _BEFORE_MATCH)) for each, found in places if found)
    return [_passage(each, start, start + _OPENING) for each, start in starts]


def _passage(source: Source, start: int, end: int) -> forms.Passage:
    text, first = source.text[start:end], source.text.count("\n", 0, start) + 1
    lines = forms.Lines(first, first + text.count("\n", 0, len(text) - 1), source.text.count("\n") + 1)
    whole = len(text) == len(source.text)
    return forms.Passage(source.id, source.authority, source.kind, iso_time(source.observed_at), lines, whole, text)
