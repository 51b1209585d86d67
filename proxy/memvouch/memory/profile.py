"""The profile: lasting facts about the user, and what they are busy with. Each is a span of a source, and is gated."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence import gate, words
from memvouch.evidence.gate import Candidate, Inquiry, Verdict
from memvouch.evidence.sources import Extract, Scope
from memvouch.memory import borrowing, lineages
from memvouch.memory.analysis import DYNAMIC, STATIC
from memvouch.settings import ProfileSettings
from memvouch.store import Store

_CONSIDERED, _STATIC_SHARE, _DAY = 120, 0.65, 86_400
_LONGEST_SENTENCE = 200
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*\n\s*|(?<=[。！？])")


class Profile(Struct, frozen=True):
    static: Verdict = Verdict("no_candidates")
    dynamic: Verdict = Verdict("no_candidates")

    @property
    def verdict(self) -> Verdict:
        best = max(self.static, self.dynamic, key=lambda each: (len(each.admitted), len(each.rulings)))
        return Verdict(best.reason, [*self.static.rulings, *self.dynamic.rulings])


async def build(
    store: Store,
    scope: Scope | None,
    inquiry: Inquiry,
    settings: ProfileSettings,
    count: Callable[[str], int],
    lenders: Sequence[Scope] = (),
) -> Profile:
    """What is in view takes its share of the budget, or each cadence would add another page of older facts."""
    verdicts, shown, left = [], list[str](), settings.budget_tokens
    now = inquiry.now if inquiry.asked_at is None else inquiry.asked_at
    for standing, since, share in (
        (STATIC, float("-inf"), _STATIC_SHARE),
        (DYNAMIC, now - settings.recent_days * _DAY, 1),
    ):
        candidates = await _facts(store, scope, standing, since, inquiry) if scope else []
        for lender in lenders:
            candidates += borrowing.labelled(await _facts(store, lender, standing, since, inquiry), lender)
        alone = replace(inquiry, query="", budget_tokens=int(share * left), in_view=shown, set_aside=frozenset())
        chosen = gate.admit(candidates, alone, count).admitted
        texts = [each.text for candidate in chosen for each in (candidate.extract, *candidate.previously)]
        shown, left = shown + texts, left - sum(gate.HEADING_TOKENS + count(text) for text in texts)
        settled = [replace(each, lineages=(), uncut=None) for each in chosen]
        verdicts.append(gate.admit(settled, replace(alone, in_view=inquiry.in_view), count))
    return Profile(*verdicts)


async def _facts(store: Store, scope: Scope, standing: str, since: float, inquiry: Inquiry) -> list[Candidate]:
    facts = await store.facts.of_standing(scope, standing, since, _CONSIDERED)
    candidates = [
        Candidate(fact.extract, frozenset(words.terms(fact.extract.text)), -at, 1, withdrawn=fact.withdrawn)
        for at, fact in enumerate(facts)
    ]
    return list(map(_in_full, await lineages.with_versions(store, scope, candidates, inquiry.as_of)))


def _in_full(fact: Candidate) -> Candidate:
    """A fact may be a clause, and "never npm" misleads without the rest of its sentence."""
    source, (start, stop) = fact.extract.source, fact.extract.spans[0]
    first, last = next(((a, b) for a, b in words.passages(source) if a <= start and stop <= b), (start, stop))
    for end in _SENTENCE_END.finditer(source.text, first, last):
        if end.end() <= start:
            first = end.end()
        elif end.start() >= stop:
            last = end.start()
            break
    sentence = Extract(source, ((first, last),))
    partly_outdated = any(sentence.overlaps(old) for lineage in fact.lineages for old in lineage[1:])
    if partly_outdated or last - first > _LONGEST_SENTENCE:
        return fact
    return replace(fact, extract=sentence, terms=frozenset(words.terms(sentence.text)))
