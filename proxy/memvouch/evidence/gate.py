"""The gate: found is not allowed. Every rule that admits or refuses a candidate is in this file.

A candidate is first brought up to date, then held to its standing (may this asker have this source?),
its worth (does it tell the model anything?) and the budget.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence import fence, words
from memvouch.evidence.query import COURTESIES
from memvouch.evidence.scoring import TRUST
from memvouch.evidence.sources import Authority, Extract, Kind, Lane, Source, Status
from memvouch.settings import LanePolicy

PASSED = "passed"
HEADING_TOKENS, DITTO_TOKENS = 24, 6
_MOST_PREVIOUS = 3
# Once something relevant is found, captured text may join it with this share of the bar, of the best
# relevance and of the best score: an answer is often spread over turns that each say little.
_JOINING_BAR, _JOINING_RELEVANCE, _JOINING_SCORE = 0.55, 0.35, 0.25
_ANSWERING_SUPPORT = 0.65
# The model would have seen a message that was set aside, so bringing it back takes less.
_SET_ASIDE_BAR = 0.8
_REPEATED_SHARE, _BEHIND_ITS_HEIR = 0.9, 0.99
_MOST_NEAR_MISSES = 100
# Text that is longer than this for the budget that is left is not even counted.
_MOST_CHARACTERS_A_TOKEN = 6
_QUESTION_MARKS = "?？؟"
_BARE_QUESTION = re.compile(rf"[^.!。\n,;，،]{{0,120}}[{_QUESTION_MARKS}]")


class Candidate(Struct, frozen=True, gc=False):
    """A span that retrieval found. `score` ranks it; `relevance`, from 0 to 1, is how well it meets the query."""

    extract: Extract
    terms: frozenset[str]
    score: float
    relevance: float
    # Its relevance when read with the turns around it.
    support: float = 0
    # The user edited this turn or had it generated again.
    withdrawn: bool = False
    # The query is about one person, and memory says this of another.
    of_another: bool = False
    # For each of its facts that has other versions, all of them, newest first.
    lineages: Sequence[Sequence[Extract]] = ()
    # Facts that may or may not be other versions of its own.
    rivals: Sequence[Extract] = ()
    previously: Sequence[Extract] = ()
    # The span as it was found, if an outdated part has been cut from it.
    uncut: Extract | None = None
    # Rises through a conversation.
    order: int = 0


class Inquiry(Struct, frozen=True, kw_only=True):
    """Who is asking, and what they can already see."""

    query: str
    now: float
    budget_tokens: int
    min_relevance: float
    lane_policy: LanePolicy = LanePolicy.EXPLICIT_FIRST
    upstream: str = ""
    as_of: float | None = None
    share_tool_output: bool = False
    # The turns before the query, oldest first, and the date against which it is read.
    before: Sequence[str] = ()
    asked_at: float | None = None
    # The texts that the model will be shown, and the ids of this conversation's sources that it will not.
    in_view: Sequence[str] = ()
    set_aside: Container[str] = frozenset()
    # The upstream is private, so the query may go to no other.
    private: bool = False
    # The query may not be stored, so it goes to no server but the upstream.
    withheld: bool = False
    # Other partitions that are searched too.
    also_read: Sequence[str] = ()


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
    for each, reason in _up_to_date(list(candidates), inquiry):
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
    if lapse := _lapse(source, inquiry):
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


def _lapse(source: Source, inquiry: Inquiry) -> str:
    """Why a source does not hold at the time asked about. Then it replaces nothing either."""
    too_late = inquiry.as_of is not None and source.observed_at > inquiry.as_of
    return source.lapse(inquiry.now) or ("after_as_of" if too_late else "")


def _up_to_date(candidates: Sequence[Candidate], inquiry: Inquiry) -> Iterator[tuple[Candidate, str]]:
    """A candidate that states an outdated fact gives way to the current one. What else it says stays."""
    changed = [each for each in candidates if each.lineages]
    changes = _changes(changed, inquiry)
    stale = [each for each in candidates if any(_says_back(each, change) for change in changes)] if changes else []
    yield from ((replace(each, relevance=each.relevance * _BEHIND_ITS_HEIR), "superseded") for each in stale)
    yield from ((each, "") for each in candidates if not each.lineages and each not in stale)
    changed = [each for each in changed if each not in stale]
    asked = frozenset(words.terms(inquiry.query)) if changed else frozenset[str]()
    current, successions = list[Candidate](), list[_Succession]()
    for candidate in changed:
        rest, own = _divided(candidate, asked, inquiry)
        terms = frozenset(words.terms(rest.text)) if rest != candidate.extract else candidate.terms
        if rest == candidate.extract:
            current.append(candidate)
        elif terms & asked or any(rest.overlaps(each.newest) for each in own):
            current.append(replace(candidate, extract=rest, terms=terms, uncut=candidate.extract if own else None))
        else:
            # The rest of a message is only the setting of what it said, and goes into history with it.
            whole = candidate.extract.source.kind is Kind.MESSAGE and len(own) == 1
            own = [replace(each, older=[candidate.extract, *each.older]) for each in own] if whole else own
            yield replace(candidate, relevance=candidate.relevance * _BEHIND_ITS_HEIR), "superseded"
        successions += own
    for each in successions:
        at = next((at for at, held in enumerate(current) if held.extract.overlaps(each.newest)), len(current))
        heir = (
            current[at] if at < len(current) else Candidate(each.newest, frozenset(words.terms(each.newest.text)), 0, 0)
        )
        allowed = [old for old in each.older if _may_show(old, inquiry)]
        inherited = {
            name: max(getattr(heir, name), getattr(each.found, name)) for name in ("score", "relevance", "support")
        }
        current[at : at + 1] = [
            replace(heir, previously=_distinct([*heir.previously, *allowed], heir.extract), **inherited)
        ]
    yield from ((each, "") for each in current)


class _Succession(Struct, frozen=True):
    found: Candidate
    newest: Extract
    older: list[Extract]


def _divided(candidate: Candidate, asked: frozenset[str], inquiry: Inquiry) -> tuple[Extract, list[_Succession]]:
    """What of a candidate still holds, and the changes to it that bear on the query."""
    rest, successions = candidate.extract, []
    for lineage in candidate.lineages:
        if not (versions := [each for each in lineage if not _lapse(each.source, inquiry)]):
            continue
        newest, *older = versions
        outdated = [each for each in older if candidate.extract.overlaps(each)]
        rest = Extract(rest.source, ()) if _echoes(candidate, older, newest) else rest.without(outdated)
        said = " ".join(each.text for each in outdated)
        matters = outdated and (len(said) >= len(rest.text) or not asked.isdisjoint(words.terms(said)))
        if matters or candidate.extract.overlaps(newest):
            successions.append(_Succession(candidate, newest, [*outdated, *older[:_MOST_PREVIOUS]]))
    return rest, successions


def _echoes(reply: Candidate, older: Sequence[Extract], newest: Extract) -> bool:
    """Whether a model's reply to an outdated fact says that fact back."""
    source = reply.extract.source
    for fact in (each for each in older if each.source.id == source.parent and source.authority is Authority.ASSISTANT):
        terms, said = frozenset(words.terms(fact.text)), frozenset(words.terms(reply.extract.text))
        outdated = terms.difference(words.terms(newest.text))
        if 2 * len(outdated & said) >= len(outdated) > 0 and 2 * len(terms & said) >= min(len(terms), len(said)):
            return True
    return False


class _Change(Struct, frozen=True):
    """The terms of an outdated fact, those of them that were its value, and those that the current one brought."""

    old: frozenset[str]
    value: frozenset[str]
    new: frozenset[str]
    time: float


def _changes(candidates: Iterable[Candidate], inquiry: Inquiry) -> list[_Change]:
    lineages = {(each[0].source.id, each[0].spans): each for found in candidates for each in found.lineages}
    changes = []
    for lineage in lineages.values():
        versions = [each for each in lineage if not _lapse(each.source, inquiry)]
        terms = [frozenset(words.terms(each.text)) for each in versions]
        for old in terms[1:]:
            gone = old - terms[0]
            if value := frozenset(term for term in gone if not term.isalpha()) or gone:
                changes.append(_Change(old, value, terms[0] - old, versions[0].source.observed_at))
    return changes


def _says_back(reply: Candidate, change: _Change) -> bool:
    """Whether a model, in any conversation, gave what is now the outdated value."""
    source, said = reply.extract.source, reply.terms
    if source.authority is not Authority.ASSISTANT or not change.value <= said:
        return False
    knows_better = source.observed_at >= change.time and not said.isdisjoint(change.new)
    return 3 * len(change.old & said) >= 2 * len(change.old) and not knows_better


def _distinct(versions: Sequence[Extract], current: Extract) -> list[Extract]:
    """Newest first, and none that another of them or the current one says already."""
    kept = list[Extract]()
    for each in sorted(versions, key=lambda each: -len(each.text)):
        if not any(_holds(other.text, each.text) for other in (current, *kept)):
            kept.append(each)
    return sorted(sorted(kept, key=versions.index)[: _MOST_PREVIOUS + 1], key=lambda each: -each.source.observed_at)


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
    seen = inquiry.in_view and all(
        any(_holds(shown, each.strip()) for shown in inquiry.in_view) for each in extract.pieces
    )
    return "in_view" if seen else ""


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
        if candidate.rivals:
            candidate = replace(candidate, rivals=[each for each in candidate.rivals if _may_show(each, self._inquiry)])
        # Where it is unsure which of two facts holds, both are shown or neither is, newest first.
        group = sorted([candidate, *self._rivals(candidate)], key=lambda each: -each.extract.source.observed_at)
        for shown in (group, [replace(each, previously=()) for each in group]):
            if (cost := sum(map(self._cost, shown))) <= self._left:
                self._left -= cost
                self._headings.update(fence.speaker_and_day(each.extract.source) for each in shown)
                self.admitted += shown
                self.rulings += [Ruling(each, PASSED) for each in shown]
                return
            if not any(each.previously for each in group):
                break
        self.rulings.append(Ruling(candidate, "over_budget"))

    def _rivals(self, candidate: Candidate) -> Iterator[Candidate]:
        for extract in candidate.rivals[:_MOST_PREVIOUS]:
            terms = frozenset(words.terms(extract.text))
            rival = Candidate(extract, terms, candidate.score, candidate.relevance, rivals=[candidate.extract])
            rival = next((each for each in self._found if each.extract.overlaps(extract)), rival)
            if not (_repeats(rival, self.admitted) or _idle(rival, self._inquiry)):
                yield rival

    def _cost(self, candidate: Candidate) -> int:
        extract = candidate.uncut or candidate.extract
        ditto = fence.may_follow(candidate.extract) and fence.speaker_and_day(extract.source) in self._headings
        heading = DITTO_TOKENS if ditto and not (candidate.previously or candidate.rivals) else HEADING_TOKENS
        earlier = sum(HEADING_TOKENS + self._count(each.text) for each in candidate.previously)
        place = self._count(where) if (where := fence.whereabouts(extract)) else 0
        return heading + place + self._count(extract.text) + earlier


def _holds(whole: str, text: str) -> bool:
    """Whether `whole` says `text`, with no number cut short: "port 8080" does not say "port 80"."""
    at = -1
    for _ in range(_MOST_NEAR_MISSES):
        if (at := whole.find(text, at + 1)) < 0:
            break
        edges = whole[max(at - 1, 0) : at] + text[:1], text[-1:] + whole[at + len(text) : at + len(text) + 1]
        if not any(len(edge) == 2 and edge.isdigit() for edge in edges):
            return True
    return False


def _repeats(candidate: Candidate, admitted: Sequence[Candidate]) -> bool:
    extract, terms, source = candidate.extract, candidate.terms, candidate.extract.source
    # A model that says our evidence back, in any words, adds no second witness.
    may_echo = source.authority is Authority.ASSISTANT
    for earlier in admitted:
        if terms <= earlier.terms and _holds(earlier.extract.text, extract.text.strip()):
            return True
        if source.id == earlier.extract.source.id:
            if extract.overlaps(earlier.extract):
                return True
        elif may_echo and earlier.extract.source.authority is not source.authority:
            overlap = len(terms & earlier.terms)
            if 3 * overlap >= len(terms) and overlap >= _REPEATED_SHARE * len(earlier.terms):
                return True
    return False
