"""The gate: found is not allowed. Every rule that admits or refuses a current candidate is in this file.

A candidate is first brought up to date (`succession.py`), then held to its standing (may this asker have this
source?), its worth (does it tell the model anything?) and the budget.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence import fence, words
from memvouch.evidence.candidates import Candidate as Candidate
from memvouch.evidence.candidates import Inquiry as Inquiry
from memvouch.evidence.query import COURTESIES
from memvouch.evidence.scoring import TRUST
from memvouch.evidence.sources import Authority, Extract, Kind, Lane, Source, Status
from memvouch.evidence.succession import MOST_PREVIOUS, up_to_date
from memvouch.settings import LanePolicy

PASSED = "passed"
HEADING_TOKENS, DITTO_TOKENS = 24, 6
# Once something relevant is found, captured text may join it with this share of the bar, of the best
# relevance and of the best score: an answer is often spread over turns that each say little.
_JOINING_BAR, _JOINING_RELEVANCE, _JOINING_SCORE = 0.55, 0.35, 0.25
_ANSWERING_SUPPORT = 0.65
# The model would have seen a message that was set aside, so bringing it back takes less.
_SET_ASIDE_BAR = 0.8
_REPEATED_SHARE = 0.9
# Text that is longer than this for the budget that is left is not even counted.
_MOST_CHARACTERS_A_TOKEN = 6
_QUESTION_MARKS = "?？؟"
_BARE_QUESTION = re.compile(rf"[^.!。\n,;，،]{{0,120}}[{_QUESTION_MARKS}]")


class Ruling(Struct, frozen=True, gc=False):
    candidate: Candidate
    reason: str


class Verdict(Struct, frozen=True):
    """`reason` is `passed`, or why the best candidate was refused."""

    reason: str
    rulings: Sequence[Ruling] = ()

    @property
    def admitted(self) -> list[Candidate]:
        return [ruling.candidate for ruling in self.rulings if ruling.reason == PASSED]

    @property
    def evidence(self) -> list[Extract]:
        return [candidate.extract for candidate in self.admitted]


def can_cover(source: Source) -> bool:
    """Whether a digest or stub may stand for this source: only if the store can give it back whole."""
    return source.status is Status.STORED


def admit(candidates: Iterable[Candidate], inquiry: Inquiry, count: Callable[[str], int]) -> Verdict:
    current, refused = list[Candidate](), list[Ruling]()
    for each, reason in up_to_date(list(candidates), inquiry, partial(_may_show, inquiry=inquiry)):
        if reason := reason or standing(each, inquiry):
            refused.append(Ruling(each, reason))
        else:
            current.append(each)
    current.sort(key=lambda each: _rank(each, inquiry.lane_policy))
    by_relevance = sorted(current, key=lambda each: -each.relevance)
    lead = next((each for each in by_relevance if _may_lead(each, inquiry) and not _idle(each, inquiry)), None)
    bench = _Bench(inquiry, count, current)
    for candidate in current:
        if _is_relevant(candidate, inquiry) or (lead and _joins(candidate, lead, inquiry)):
            bench.hear(candidate)
        else:
            bench.rulings.append(Ruling(candidate, "low_relevance"))
    # One that was refused by itself may have come in beside its rival.
    passed = {id(each.extract) for each in bench.admitted}
    heard = [each for each in bench.rulings if each.reason == PASSED or id(each.candidate.extract) not in passed]
    rulings = [*heard, *sorted(refused, key=lambda ruling: _rank(ruling.candidate, inquiry.lane_policy))]
    if bench.admitted or not rulings:
        return Verdict(PASSED if bench.admitted else "no_candidates", rulings)
    best = max(rulings, key=lambda ruling: ruling.candidate.relevance)
    # Something is always the nearest. That it has expired, say, is not why an unrelated question got nothing.
    return Verdict(best.reason if _is_relevant(best.candidate, inquiry) else "low_relevance", rulings)


def standing(candidate: Candidate, inquiry: Inquiry) -> str:
    """Why this asker may not have this source, whatever it says."""
    source = candidate.extract.source
    if not source.has_text:
        return "not_stored"
    if source.id in inquiry.set_aside:
        # The client itself sends this text to this upstream, in this very request.
        return ""
    if source.private_to and source.private_to != inquiry.upstream:
        return "private_upstream"
    if lapse := inquiry.lapse(source):
        return lapse
    if candidate.withdrawn:
        return "withdrawn"
    if inquiry.lane_policy is LanePolicy.OBSERVED_ONLY and source.lane is Lane.EXPLICIT:
        return "lane_policy"
    if not source.shared and not (inquiry.share_tool_output and source.kind is Kind.OUTPUT):
        return "other_conversation"
    return "about_someone_else" if candidate.of_another else ""


def _may_show(version: Extract, inquiry: Inquiry) -> bool:
    return not standing(Candidate(version, frozenset(), 0, 0), inquiry)


def _rank(candidate: Candidate, policy: LanePolicy) -> tuple[bool, float, float, str]:
    source = candidate.extract.source
    # A document was saved as a whole, and not for this passage, which must earn its place beside what the user said.
    later = policy is LanePolicy.EXPLICIT_FIRST and (source.lane is not Lane.EXPLICIT or source.kind is Kind.DOCUMENT)
    return later, -_weight(candidate), -source.observed_at, source.id


def _weight(candidate: Candidate) -> float:
    return candidate.score * TRUST[candidate.extract.source.authority]


def _is_relevant(candidate: Candidate, inquiry: Inquiry) -> bool:
    source = candidate.extract.source
    # Code and output share a word or two with any question, so they get no allowance.
    was_in_view = source.id in inquiry.set_aside and source.kind is Kind.MESSAGE
    return candidate.relevance >= inquiry.min_relevance * (_SET_ASIDE_BAR if was_in_view else 1)


def _may_lead(candidate: Candidate, inquiry: Inquiry) -> bool:
    """The user's answer to this same question need not repeat a word of it, but must be near its subject."""
    bar = inquiry.min_relevance
    answers = candidate.support >= max(bar, _ANSWERING_SUPPORT) and candidate.relevance >= _JOINING_BAR * bar
    return answers or _is_relevant(candidate, inquiry)


def _joins(candidate: Candidate, lead: Candidate, inquiry: Inquiry) -> bool:
    least = max(_JOINING_BAR * inquiry.min_relevance, _JOINING_RELEVANCE * lead.relevance)
    in_a_talk = candidate.extract.source.kind is Kind.MESSAGE
    return in_a_talk and candidate.support >= least and _weight(candidate) >= _JOINING_SCORE * _weight(lead)


def _idle(candidate: Candidate, inquiry: Inquiry) -> str:
    """Why this span would tell the model nothing."""
    extract, text = candidate.extract, candidate.extract.text.strip()
    if text[-1:] in _QUESTION_MARKS and extract.source.lane is Lane.CAPTURED and _BARE_QUESTION.fullmatch(text):
        return "only_a_question"
    if extract.source.authority is Authority.ASSISTANT and candidate.terms <= COURTESIES and extract.is_whole:
        return "only_a_courtesy"
    for piece in [text] if len(extract.spans) == 1 else map(str.strip, extract.pieces):
        if not any(words.says(shown, piece) for shown in inquiry.in_view if piece in shown):
            return ""
    return "in_view" if inquiry.in_view else ""


class _Bench:
    """Hears relevant candidates, best first, until the budget is spent."""

    def __init__(self, inquiry: Inquiry, count: Callable[[str], int], found: Sequence[Candidate]) -> None:
        self._found = found
        self._inquiry, self._count, self._left = inquiry, count, inquiry.budget_tokens
        self.rulings, self.admitted, self._headings = list[Ruling](), list[Candidate](), set[str]()

    def hear(self, candidate: Candidate) -> None:
        if candidate.rivals and any(each.extract == candidate.extract for each in self.admitted):
            return
        too_long = sum([end - start for start, end in candidate.extract.spans]) > _MOST_CHARACTERS_A_TOKEN * self._left
        reason = "over_budget" if too_long else _idle(candidate, self._inquiry)
        if not reason and _repeats(candidate, self.admitted):
            reason = "redundant"
        if reason:
            self.rulings.append(Ruling(candidate, reason))
            return
        group = [candidate]
        if candidate.rivals:
            candidate = replace(candidate, rivals=[each for each in candidate.rivals if _may_show(each, self._inquiry)])
            # Where it is unsure which of two facts holds, both are shown or neither is, newest first.
            group = sorted([candidate, *self._rivals(candidate)], key=lambda each: -each.extract.source.observed_at)
        if self._admits(group):
            return
        has_history = any(each.previously for each in group)
        if not (has_history and self._admits([replace(each, previously=()) for each in group])):
            self.rulings.append(Ruling(candidate, "over_budget"))

    def _admits(self, group: Sequence[Candidate]) -> bool:
        """All of them, if the budget allows."""
        headings = [fence.speaker_and_day(each.extract.source) for each in group]
        if (cost := sum(map(self._cost, group, headings))) > self._left:
            return False
        self._left -= cost
        self._headings.update(headings)
        self.admitted += group
        self.rulings += map(Ruling, group, repeat(PASSED))
        return True

    def _rivals(self, candidate: Candidate) -> Iterator[Candidate]:
        for extract in candidate.rivals[:MOST_PREVIOUS]:
            terms = frozenset(words.terms(extract.text))
            rival = Candidate(extract, terms, candidate.score, candidate.relevance, rivals=[candidate.extract])
            rival = next((each for each in self._found if each.extract.overlaps(extract)), rival)
            if not (_repeats(rival, self.admitted) or _idle(rival, self._inquiry)):
                yield rival

    def _cost(self, candidate: Candidate, heading: str) -> int:
        extract, is_plain = candidate.uncut or candidate.extract, not (candidate.previously or candidate.rivals)
        is_ditto = is_plain and heading in self._headings and fence.may_follow(candidate.extract)
        cost = (DITTO_TOKENS if is_ditto else HEADING_TOKENS) + self._count(extract.text)
        for each in candidate.previously:
            cost += HEADING_TOKENS + self._count(each.text)
        return cost + self._count(where) if (where := fence.whereabouts(extract)) else cost


def _repeats(candidate: Candidate, admitted: Sequence[Candidate]) -> bool:
    extract, terms, source = candidate.extract, candidate.terms, candidate.extract.source
    # A model that says our evidence back, in any words, adds no second witness.
    may_echo = source.authority is Authority.ASSISTANT
    for earlier in admitted:
        if terms <= earlier.terms and words.says(earlier.extract.text, extract.text.strip()):
            return True
        if source.id == earlier.extract.source.id:
            if extract.overlaps(earlier.extract):
                return True
        elif may_echo and earlier.extract.source.authority is not source.authority:
            overlap = len(terms & earlier.terms)
            if 3 * overlap >= len(terms) and overlap >= _REPEATED_SHARE * len(earlier.terms):
                return True
    return False
