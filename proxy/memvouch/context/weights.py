"""Weighs each fact of a history by how likely the next steps are to need it.

A fact weighs more the more often and the more lately the agent or the user wrote it. One that was
only seen in output weighs less, and seeing it again adds nothing. But an agent that has copied from
an output tends to go on, as when it splits a file into modules, so the rest of that output weighs more.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from memvouch.context.columns import Flags, Floats, Ints, first_of_each, lengths, pairs, sums
from memvouch.context.facts import Sort
from memvouch.context.lines import Lines
from memvouch.context.texts import Text
from memvouch.evidence.sources import Authority

# Set by what agents went on to repeat in public runs. A line of code that the agent has just written weighs 1.
_SORTS = {Sort.CODE: 1.0, Sort.PROSE: 0.3, Sort.TASK: 3.0, Sort.FAILURE: 1.5, Sort.REPLACED: 0.0}
_BY_SORT = np.array([0, *(_SORTS[sort] for sort in Sort)])
_NAME = 7.0
_PLAN = 4.0
_SEEN = 0.34
# Output that is about no file is mostly a log. Output about the files most in use weighs up to this much more.
_LOG, _IN_USE, _FULL_USE = 0.2, 2.0, 20
# Of a long listing, hardly any name is ever used. Past a few they share one weight, down to this much each.
_FEW_NAMES, _LISTING = 20, 0.1
# Output weighs up to this much more once so many of its lines have been copied lately.
_COPIED, _FULL_COPY = 4.0, 25
# Weight falls as a power of age, counted in exchanges, and is nearly flat over the first few.
_DECAY, _FLAT = 0.8, 8
_SHORT_TOKENS, _TYPICAL_TOKENS, _TYPICAL_LINE = 300, 500, 40


def superseded(newest_first: Sequence[Sequence[Text]]) -> set[Text]:
    """Outputs whose call was made again. That shows the same thing as it is now, or settles the error that it gave."""
    asked_again, found = set[str](), set[Text]()
    for step in newest_first:
        found.update(text for text in step if text.cause and text.cause.command in asked_again)
        asked_again.update(text.cause.command for text in step if text.cause)
    return found


def weigh(newest_first: Sequence[Sequence[Text]], ignored: Collection[Text]) -> dict[str, float]:
    """As `weigh_facts`, by each fact's text."""
    lines = Lines([text.source if text.blocks else None for step in newest_first for text in step])
    weights = zip(lines.facts, weigh_facts(lines, newest_first, ignored).tolist(), strict=True)
    return {fact: weight for fact, weight in weights if weight}


def weigh_facts(lines: Lines, newest_first: Sequence[Sequence[Text]], ignored: Collection[Text]) -> Floats:
    """The weight of each of `lines.facts`. Texts go by their numbers there, so the newer of two has the lower."""
    texts = [text for step in newest_first for text in step]
    ages = [age for age, step in enumerate(newest_first) for _ in step]
    counted = np.array([bool(text.blocks) and text not in ignored for text in texts], bool)
    recency = counted * np.array([(1 + age / _FLAT) ** -_DECAY for age in ages])
    written = counted & np.array([text.source.authority is not Authority.OBSERVED for text in texts], bool)
    # The rows that say something. Where a text says a line twice, the last counts.
    rows = np.flatnonzero(lines.said)[::-1]
    rows = rows[first_of_each(pairs(lines.source[rows], lines.said[rows]))]

    has_tasks = np.bincount(lines.source[lines.sort == Sort.TASK], minlength=len(texts)) > 0
    as_written = recency * np.where(has_tasks, _PLAN, 1)
    as_seen = _as_seen(lines, texts, recency, _copied(lines, rows, written, recency))
    of_lines, of_names = (np.where(written, as_written, each) for each in as_seen)
    giver, fact, weight = _given(lines, rows, of_lines, of_names, _edited_away(lines, written))
    # Each time that a fact was written adds to it, but of the times that it was seen only the weightiest.
    seen = np.zeros(len(lines.facts))
    np.maximum.at(seen, fact, weight * ~written[giver])
    return seen + sums(fact, weight * written[giver], len(seen))


def _given(
    lines: Lines, rows: Ints, of_lines: Floats, of_names: Floats, edited_away: Ints
) -> tuple[Ints, Ints, Floats]:
    """For each text and each fact in it: the two, and the weight that the one gives the other."""
    sayer, said, namer = lines.source[rows], lines.said[rows], lines.source[lines.name_rows]
    weights = of_lines[sayer] * _BY_SORT[lines.sort[rows]] * np.sqrt(lengths(lines.facts)[said] / _TYPICAL_LINE)
    weights[_newest(lines, edited_away)[said] < sayer] = 0
    # Names come first, since a line that is also a name weighs as a name.
    giver, fact = np.concatenate((namer, sayer)), np.concatenate((lines.names, said))
    once = first_of_each(pairs(giver, fact))
    return giver[once], fact[once], np.concatenate((of_names[namer] * _NAME, weights))[once]


def _copied(lines: Lines, rows: Ints, written: Flags, recency: Floats) -> Floats:
    """For each text, how many of its lines have been written since, each counted by how lately."""
    sayer = lines.source[rows]
    writer = _newest(lines, rows[written[sayer]])[lines.said[rows]]
    since = writer < sayer
    return sums(sayer[since], recency[writer[since]], len(recency))


def _as_seen(lines: Lines, texts: Sequence[Text], recency: Floats, copied: Floats) -> tuple[Floats, Floats]:
    """What the lines of each text weigh if it is an output, and what its names do."""
    in_use = defaultdict[str, float](float)
    for text, share in zip(texts, recency.tolist(), strict=True):
        for resource in text.resources if share else ():
            in_use[resource] += share
    about = [text.cause.resources if text.cause and text.blocks else [] for text in texts]
    use = np.array([max((in_use[each] for each in resources), default=0) for resources in about])
    # One line of a long output is less likely to be the one that is needed.
    tokens = np.maximum([text.tokens for text in texts], _SHORT_TOKENS)
    weight = _SEEN * recency * (tokens / _TYPICAL_TOKENS) ** -0.25 * (1 + _IN_USE * np.minimum(1, use / _FULL_USE))
    listed = np.where(use, 0, np.bincount(lines.source[lines.name_rows], minlength=len(texts)))
    return (
        weight * np.where(use, 1, _LOG) * (1 + _COPIED * np.minimum(1, copied / _FULL_COPY)),
        weight * np.maximum(_LISTING, _FEW_NAMES / np.maximum(_FEW_NAMES, listed)),
    )


def _edited_away(lines: Lines, written: Flags) -> Ints:
    """The rows that an edit replaces and does not put back."""
    saying, replaced = pairs(lines.source, lines.said), lines.sort == Sort.REPLACED
    rows = np.flatnonzero(replaced & written[lines.source])
    return rows[~np.isin(saying[rows], saying[~replaced & np.isin(lines.source, lines.source[rows])])]


def _newest(lines: Lines, rows: Ints) -> Ints:
    """For each fact, the newest text that says it in one of `rows`, or else a number past all texts."""
    newest = np.full(len(lines.facts), len(lines.source_rows))
    np.minimum.at(newest, lines.said[rows], lines.source[rows])
    return newest
