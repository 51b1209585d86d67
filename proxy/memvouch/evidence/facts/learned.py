"""Where the networks have a say, and what their odds mean."""

from memvouch.evidence.facts import features, loose
from memvouch.evidence.facts.bags import UNASSERTED
from memvouch.evidence.facts.features import Wording
from memvouch.evidence.facts.lexicon.grammar import YOU, Mood
from memvouch.evidence.facts.model import Standing, Statement, Stems
from memvouch.evidence.facts.tokens import shape

# In log-odds, set on the pairs that each network was trained without.
REPLACES_FROM, UNSURE_FROM, REFUTES_BELOW = 2.0, 0.5, -1.0


def keys(text: str) -> Stems:
    """Two texts are weighed only if they share one of these, or a key of the rules."""
    return loose.keys([Statement((0, len(text)), frozenset(), Standing.NONE, bags=tuple(features.bags_of(text)))])


def may_change(earlier: Wording, later: Wording) -> bool:
    """Questions, wishes and additions change nothing, whatever the odds."""
    asserted = all(any(not bag.mood & UNASSERTED for bag in each.bags) for each in (earlier, later))
    return asserted and _is_one_fact(earlier) and _is_brief(later) and not any(b.mood & Mood.ADDED for b in later.bags)


def _is_one_fact(text: Wording) -> bool:
    """The odds are of the whole text. And the networks learned from plain facts: in small talk they see changes."""
    tags = shape(text.tokens)
    return len(text.statements) < 2 and set(tags).isdisjoint(".,?") and tags[0] != YOU and "!" not in text.text


def _is_brief(text: Wording) -> bool:
    return shape(text.tokens).count(".") < 2
