"""What a fold keeps before it weighs anything, in this order: what the user said, the latest plan,
errors that are still open, and the newest view of each file in use."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from memvouch.context import digest
from memvouch.context.facts import Sort
from memvouch.context.history import Count
from memvouch.context.lines import Lines
from memvouch.context.texts import Text
from memvouch.context.working_set import Picks, WorkingSet
from memvouch.evidence.gate import HEADING_TOKENS
from memvouch.evidence.sources import Authority, Extract, Kind, Span

Quote = tuple[Text, list[Span]]
# Long messages are cut back to these many characters, in turn, until all that the user said fits in this share.
_SPEECH_LIMITS = ((10_000_000, 0.5), (4000, 1), (1000, 1), (200, 1))
_LONGEST_PLAN = 2000
_PLAN_LINE = re.compile(r"\n(?:[ \t]*[-*] \[[ xX]\] |\W{0,6}(?i:(?:\w+ )?plan|todo|next steps)\W{0,4}$)", re.MULTILINE)
_OPEN_ITEM = re.compile(r'"status": ?"(?:pending|in_progress)"')
_OPEN_ERRORS, _ERROR_LINES = 3, 2
# A file is in use if one of this many latest calls was about it. Its view is an output of at least a few lines.
_LATEST_CALLS, _VIEW_LINES, _VIEWS_SHARE = 12, 4, 0.25
# An agent that rewrites or splits a file repeats most of what it has just read. If that view is too large for its
# share, it may take this much on top of the budget, so that nothing else has to make room.
JUST_READ_SHARE = 0.6


def choose(working_set: WorkingSet, leaving: Collection[Text], budget: int, count: Count) -> tuple[Picks, int]:
    """As much of them as fits, and the budget that is left. If not all speech fits, the newest does."""
    current = [text for text in reversed(working_set.texts) if text not in working_set.superseded]
    picks: Picks = {}
    views, extra = _views(current, leaving, budget)
    budget += extra
    for text, spans in (
        *_speech([text for text in current if text in leaving], budget),
        *_plan(current),
        *_open_errors(current, working_set.lines),
        *views,
    ):
        if text not in leaving or not spans:
            continue
        if (tokens := digest.cost(Extract(text.source, tuple(spans)), count)) <= budget:
            picks.setdefault(text, []).extend(spans)
            budget -= tokens
        elif digest.is_speech(text.source):
            return picks, 0
    return picks, budget


def _speech(newest_first: Sequence[Text], budget: int) -> list[Quote]:
    distinct = {text.source.text: text for text in reversed(newest_first) if digest.is_speech(text.source)}
    said = sorted(distinct.values(), key=lambda text: -text.position)
    for limit, share in _SPEECH_LIMITS:
        picks = [(text, list(digest.opening(text.source, limit).spans)) for text in said]
        sizes = [text.tokens_in(span) for text, spans in picks for span in spans]
        if sum(sizes) + HEADING_TOKENS * len(picks) <= share * budget:
            break
    return picks


def _plan(newest_first: Sequence[Text]) -> Iterator[Quote]:
    for text in newest_first:
        said = text.source.text if text.source.authority is Authority.ASSISTANT else ""
        if starts := [found.start() for found in (_PLAN_LINE.search(f"\n{said}"), _OPEN_ITEM.search(said)) if found]:
            start = 0 if len(said) <= _LONGEST_PLAN else min(starts)
            yield text, [(start, min(len(said), start + _LONGEST_PLAN))]
            return


def _open_errors(newest_first: Sequence[Text], lines: Lines) -> Iterator[Quote]:
    """The last lines that report a failure, in the newest outputs whose call has not been made again."""
    told, failures = set[int](), np.flatnonzero(lines.sort == Sort.FAILURE).tolist()
    for text in (text for text in newest_first if text.source.kind is Kind.OUTPUT):
        rows = failures[bisect_left(failures, text.rows.start) : bisect_left(failures, text.rows.stop)][-_ERROR_LINES:]
        if rows and lines.said[rows[-1]] not in told:
            told.add(lines.said[rows[-1]])
            yield from _with_cause(text, list(map(lines.span, rows)))
        if len(told) == _OPEN_ERRORS:
            return


def _views(newest_first: Sequence[Text], leaving: Collection[Text], budget: int) -> tuple[list[Quote], int]:
    """Whole, as far as there is room, and what they take on top of `budget`. The rest compete like other output."""
    calls = [text for text in newest_first if text.caption][:_LATEST_CALLS]
    unseen = {resource for call in calls for resource in call.resources}
    quotes, room, extra = list[Quote](), _VIEWS_SHARE * budget, 0
    for text in newest_first:
        shows = unseen.intersection(text.cause.resources) if text.cause else ()
        if shows and text.source.text.strip().count("\n") >= _VIEW_LINES:
            unseen.difference_update(shows)
            if text not in leaving:
                continue
            if text.tokens <= room:
                room -= text.tokens
            elif text.cause in calls and _VIEWS_SHARE * budget < text.tokens <= JUST_READ_SHARE * budget - extra:
                extra += text.tokens
            else:
                continue
            quotes += _with_cause(text, [(0, len(text.source.text))])
    return quotes, extra


def _with_cause(output: Text, spans: list[Span]) -> Iterator[Quote]:
    if output.cause and output.cause.caption:
        yield output.cause, [output.cause.caption]
    yield output, spans
