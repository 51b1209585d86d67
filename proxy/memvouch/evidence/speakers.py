"""In a transcript whose lines begin with a name, tells what was said of one person from what was said of another."""

import re
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from memvouch.evidence import words

_LABEL = re.compile(r"([^\W\d_]{2,20})(?: [^\W\d_]{2,20})?: \S")
_NO_SPEAKERS = frozenset(
    words.terms("also answer context correction edit error example fyi important input note question reminder summary")
) | frozenset(words.terms("task todo update warning"))
_SENTENCE = re.compile(r"(?<=[.!?])\s+")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e)\b")
_SECOND_PERSON = re.compile(r"(?i)\byou(?:rs?)?\b")
# A reply often leaves unsaid what the line before it named.
_NEIGHBOUR = 0.7
_Divide = Callable[[str, str, str], Mapping[bool, set[str]]]


class Line(Struct, frozen=True):
    speaker: str
    text: str
    thread: int
    place: int


def speaker(text: str) -> str:
    """The term for the name that `text` begins with, if it does."""
    found = _LABEL.match(text)
    name = words.terms(found[1]) if found and found[0][:-3].istitle() else []
    return name[0] if name and name[0] not in _NO_SPEAKERS else ""


def of_another(lines: Sequence[Line], asked: str, weights: Mapping[str, float], divide: _Divide | None = None) -> float:
    """How much more of the terms is said of someone else than of `asked`, as a share of their weight."""
    whole = sum(weights.values())
    best = {True: 0.0, False: 0.0}
    said = {(line.thread, line.place): (divide or divided)(line.text, line.speaker, asked) for line in lines}
    for (thread, place), by_subject in said.items():
        beside = [said[key] for key in ((thread, place - 1), (thread, place + 1)) if key in said]
        for of_asked, terms in by_subject.items():
            near = set[str]().union(*[each[of_asked].intersection(weights) for each in beside])
            met = sum([weight * (term in terms or _NEIGHBOUR * (term in near)) for term, weight in weights.items()])
            best[of_asked] = max(best[of_asked], met)
    return (best[False] - best[True]) / whole if whole else 0


def divided(text: str, said_by: str, asked: str) -> dict[bool, set[str]]:
    """The terms that are about `asked`, and those that are about someone else."""
    about: dict[bool, set[str]] = {True: set(), False: set()}
    for sentence in _SENTENCE.split(text):
        terms, own = words.terms(sentence), _FIRST_PERSON.search(sentence)
        addressed = sentence.endswith("?") or (not own and bool(_SECOND_PERSON.search(sentence)))
        # A line with no label may be about anyone.
        named = not said_by or (not own and said_by != asked and asked in terms)
        about[named or (said_by == asked) != addressed].update(terms)
    return about
