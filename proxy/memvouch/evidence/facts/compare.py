"""Decides whether a later statement changes an earlier one: the same thing, in the same respect, another value."""

from collections.abc import Sequence

from memvouch.evidence.facts import foreign, loose
from memvouch.evidence.facts.differences import CONFLICT, INCOMPARABLE, MAYBE, SAME, Difference, difference, of_figures
from memvouch.evidence.facts.lexicon import nouns, verbs
from memvouch.evidence.facts.model import Aspect, Claim, Relation, Sort, Statement, Value
from memvouch.evidence.facts.subjects import Fit, fit

REPLACES, UNSURE, REPEATS, UNRELATED = Relation
# "I switched to Lyon's team" says nothing of these.
_UNSWITCHED = (Aspect.LIKING, Aspect.ALLERGY, Aspect.RESIDENCE)
_INTERCHANGEABLE = (Aspect.PLAIN, Aspect.USE, Aspect.HAVING, Aspect.PREFERENCE)


def relate(earlier: Statement, later: Statement, message: Sequence[Statement] = ()) -> Relation:
    """`message` is all the statements of the later one's text, where it has more than one."""
    parsed, message = as_parsed(earlier, later), message or [later]
    if parsed in (REPLACES, UNSURE) or (guessed := loose.relate(earlier, later, message)) is UNRELATED:
        return parsed
    # One statement of a message is the heir, and the parser's choice comes first.
    if any(as_parsed(earlier, each) in (REPLACES, UNSURE) for each in message):
        return parsed
    return guessed if guessed is REPLACES or parsed is UNRELATED else parsed


def as_parsed(earlier: Statement, later: Statement) -> Relation:
    if earlier.keys.isdisjoint(later.keys) or earlier.english != later.english:
        return UNRELATED
    if not later.english:
        return foreign.relate(earlier, later)
    if earlier.wording == later.wording and earlier.keys == later.keys:
        return REPEATS
    found = {_relate(old, new) for old in earlier.claims for new in later.claims}
    for relation in (REPLACES, REPEATS, UNSURE):
        if relation in found:
            return relation
    return UNRELATED


def _relate(old: Claim, new: Claim) -> Relation:
    if Aspect.WHOLE in (old.aspect, new.aspect):
        return _of_wholes(old, new) if old.aspect is new.aspect else UNRELATED
    # What was so in the past stays true, unless it is corrected: "the quote was actually $450".
    if old.ended or (new.past and not (old.past and new.cued)) or not _same_aspect(old, new):
        return UNRELATED
    subjects = fit(old, new)
    if subjects is Fit.OTHER:
        return UNRELATED
    if new.ended:
        if old.past or old.denied or old.tentative or subjects is Fit.UNSAID:
            return UNRELATED
        # "Class is cancelled on Friday" ends a class that was on that Friday, and no other.
        once = all(
            any(_closest(day, old, new) is SAME and not each.recurs for each in old.values) for day in new.values
        )
        return UNRELATED if not once else UNSURE if subjects is Fit.LOOSE else REPLACES
    compared = [_closest(after, old, new) for after in new.values]
    if new.old and not (old.past or old.denied) and _names_old_value(old, new, subjects):
        return REPLACES
    if old.denied or new.denied:
        return (
            _denial(old, new)
            if set(compared) == {SAME} and subjects is Fit.SAME and not old.past and old.aspect is new.aspect
            else UNRELATED
        )
    if subjects is Fit.UNSAID and not (new.cued and _are_rivals(old, new)):
        return UNRELATED
    if CONFLICT not in compared and MAYBE not in compared:
        repeats = set(compared) == {SAME} and len(new.values) == len(old.values) and subjects is not Fit.LOOSE
        return REPEATS if repeats and old.past == new.past else UNRELATED
    if new.additive:
        return UNRELATED
    if new.cued:
        return _announced(old, new, subjects, certain=CONFLICT in compared)
    return _restated(old, new, subjects, compared) if CONFLICT in compared else UNRELATED


def _of_wholes(old: Claim, new: Claim) -> Relation:
    if old.denied == new.denied or not new.cued or (old.owner, old.subject) != (new.owner, new.subject):
        return UNRELATED
    # "I don't eat meat" denies "I eat red meat", but not the other way round.
    denied, affirmed = (new, old) if new.denied else (old, new)
    return REPLACES if denied.values[0].words <= affirmed.values[0].words else UNRELATED


def _same_aspect(old: Claim, new: Claim) -> bool:
    if old.aspect is new.aspect or (new.ended and new.aspect is Aspect.PLAIN and old.aspect in _INTERCHANGEABLE):
        return True
    if Aspect.ANY in (old.aspect, new.aspect):
        other = new if old.aspect is Aspect.ANY else old
        return other.aspect in _INTERCHANGEABLE or (
            other is old and bool(new.old and new.values) and old.aspect not in _UNSWITCHED
        )
    if {old.aspect, new.aspect} == {Aspect.PLAIN, Aspect.NAME}:  # "The network is CorpNet", "renamed it to Acme"
        return new.moved and all(value.named and not value.link for value in old.values)
    return old.aspect in _INTERCHANGEABLE and new.aspect in _INTERCHANGEABLE


def _closest(after: Value, old: Claim, new: Claim) -> Difference:
    found = [difference(before, after, old, new) for before in old.values]
    return next((each for each in (SAME, CONFLICT, MAYBE) if each in found), INCOMPARABLE)


def _are_rivals(old: Claim, new: Claim) -> bool:
    """Where no subject is named, the values must show which is meant."""
    return any(
        (before.category and before.category == after.category and (before.named or old.single or old.owner))
        or (before.named and after.named and before.unit and before.unit == after.unit)
        for before in old.values
        for after in new.values
    )


def _names_old_value(old: Claim, new: Claim, subjects: Fit) -> bool:
    """Whether the later claim itself says which value it ends: "from Vim to Emacs", "no longer vegan"."""
    for gone in new.old:
        for before in old.values:
            if _is_meant(before, gone, subjects) and not any(_is_meant(before, each, subjects) for each in new.values):
                return True
    return False


def _is_meant(before: Value, named: Value, subjects: Fit) -> bool:
    distinctive = before.named or named.named or bool(before.category)
    if named.sort is not Sort.WORDS:
        return (subjects is not Fit.UNSAID or distinctive) and of_figures(before, named, cued=True) is SAME
    words = named.words - nouns.VAGUE or named.words
    if before.sort is not Sort.WORDS and not before.named:
        return False
    if distinctive:
        return words <= before.words or (before.named and before.sort is Sort.WORDS and before.words <= words)
    return words == (before.words - nouns.VAGUE or before.words)


def _is_reworded(old: Claim, new: Claim) -> bool:
    """Whether the two may give different measures: "we need 40" and "we have 25", "it is 20 pages" and "is at 12"."""
    if old.verb or new.verb:
        return old.verb != new.verb and not verbs.WANTING.isdisjoint((old.verb, new.verb)) and all((old.verb, new.verb))
    reached = [
        any(value.link == "at" and value.words and not value.named and value.parts for value in claim.values)
        for claim in (old, new)
    ]
    return reached[0] != reached[1]


def _stray(claim: Claim, other: Claim) -> bool:
    """Whether its clause has words, values aside, that the other lacks."""
    return not claim.aside <= other.words


def _denial(old: Claim, new: Claim) -> Relation:
    if old.denied == new.denied:
        return REPEATS
    # "The flight isn't on Friday" ends it; "I don't have the code" may be for a moment.
    return REPLACES if new.cued or (new.denied and new.aspect is not Aspect.HAVING) else UNRELATED


def _announced(old: Claim, new: Claim, subjects: Fit, *, certain: bool) -> Relation:
    """Another value, with a word that says it is new."""
    if old.tentative or new.tentative:
        particular = old.single or (old.subject & new.subject) - nouns.VAGUE
        return UNSURE if particular and certain and not old.past else UNRELATED
    if subjects is Fit.LOOSE or not certain:
        other_doer = old.personal != new.personal and not new.moved
        weak = old.past or new.indefinite or other_doer or (subjects is Fit.LOOSE and not certain)
        return UNRELATED if weak else UNSURE
    # Different labels may be two speakers or two servers.
    if old.label != new.label and not (old.owner and (old.owner == new.owner or old.owner in new.subject)):
        return REPLACES if new.owner and new.owner in old.subject else UNSURE
    return UNSURE if old.past and not new.past and not (new.moved and subjects is Fit.SAME) else REPLACES


def _restated(old: Claim, new: Claim, subjects: Fit, compared: list[Difference]) -> Relation:
    """Another value, and no word of a change."""
    if old.past or old.tentative or new.tentative or new.indefinite or subjects is Fit.LOOSE:
        return UNRELATED
    if old.label != new.label or (_stray(old, new) and _stray(new, old)):
        return UNRELATED
    if subjects is Fit.SHORTER or old.indefinite:
        return UNSURE if new.subject - nouns.VAGUE or old.subject == new.subject else UNRELATED
    if _is_reworded(old, new):
        return UNSURE
    differing = {value.sort for value, each in zip(new.values, compared, strict=True) if each in (CONFLICT, MAYBE)}
    if len(differing) > 1:
        # Another day with another time may be another occasion; with another place or figure it surely is.
        if differing != {Sort.DATE, Sort.TIME}:
            return UNRELATED if differing & {Sort.DATE, Sort.WORDS} else UNSURE
        return REPLACES if (new.definite or new.single) and new.values[0].sort is Sort.DATE else UNSURE
    dated = any(
        value.sort is Sort.DATE and each is INCOMPARABLE for value, each in zip(new.values, compared, strict=True)
    )
    return UNSURE if dated else REPLACES
