"""Weighs whether a short message changes a statement, where it is too freely worded for the parser.

A change needs a clash: another figure, name or state, or the old one said to be over. The words around the clash
then give signs for and against, and these are added up.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from memvouch.evidence.facts.bags import UNASSERTED
from memvouch.evidence.facts.differences import CONFLICT, SAME, of_figures
from memvouch.evidence.facts.lexicon import cues, kinds
from memvouch.evidence.facts.lexicon.grammar import Mood
from memvouch.evidence.facts.model import NOTHING, Bag, Relation, Role, Sort, Statement, Stems, Value, Word
from memvouch.evidence.sources import Span

# Set on model-labelled pairs; the look-alikes that pass the vetoes begin just below the first.
_REPLACES_FROM, _UNSURE_FROM = 3.5, 2.75
_LIKE_SIZE = 4
# A longer statement says more than any one clash undoes.
_MOST_OLD_BAGS = 2
# For all of the earlier subject; a word counts towards it by its role.
_COVERED = 3.0
_SHARE = {Role.NAME: 1.0, Role.NOUN: 1.0, Role.VERB: 0.6, Role.VAGUE: 0.4, Role.LIGHT: 0.1}
_WEIGHTS = {
    "several words shared": 0.5,
    "word of change": 2.0,
    "word of change nearby": 1.5,
    "values of one kind": 1.0,
    "old value over": 1.5,
    "surely over": 1.0,
    "successor named": 1.25,
    "weak clash": -0.5,
    "subject elsewhere": -0.5,
    "strange thing": -1.0,
    "strange things": -0.5,
    "strange verb": -1.25,
    "verb exchanged": -1.25,
    "topic missing": -0.5,
    "one occasion": -1.5,
    "narrowed": -3.0,
}
# Each may be all that shows another subject ("breakfast at the hotel"), so no sum outweighs it.
_DOUBTS = {"strange thing", "strange verb", "verb exchanged", "narrowed"}

_THINGS = (Role.NOUN, Role.NAME)
_FORMER = ("from", "instead of", "rather than", "not", "than")
_UNTIL = ("until", "till", "through")
_SINCE = ("since", "as of", "effective")
_LONG_AGO = [(f"last {span}",) for span in ("year", "quarter", "summer", "winter")]
_PLACES = ("in", "at", "on")


class _Clash(Struct):
    """What cannot hold beside the earlier statement, if both are about one thing."""

    signs: dict[str, bool]
    # The words of the old value and of the new, which are no part of either subject.
    gone: Stems = NOTHING
    come: Stems = NOTHING
    # A state is over, so the past tense tells how things are.
    ends: bool = False


def keys(message: Sequence[Statement]) -> Stems:
    """Statements that share none of these are unrelated by this rule."""
    return _roots(w for each in message for bag in each.bags for w in bag.words if _is_telling(w) and w.root.isalnum())


def relate(earlier: Statement, later: Statement, message: Sequence[Statement]) -> Relation:
    """Of the statements of a `message`, only the one with the clearest clash changes the earlier one."""
    old = [bag for bag in earlier.bags if earlier.span[0] < bag.span[1] and bag.span[0] < earlier.span[1]]
    new = [bag for each in message for bag in each.bags]
    if not (later.bags and _may_be_changed(earlier, old)) or any(bag.mood & Mood.ADDED for bag in new):
        return Relation.UNRELATED
    if {bag.speaker for bag in old} != {bag.speaker for bag in new}:
        return Relation.UNRELATED
    score, span = clearest(old, new) or (0.0, None)
    if score < _UNSURE_FROM or all(bag.span != span for bag in later.bags):
        return Relation.UNRELATED
    return Relation.REPLACES if score >= _REPLACES_FROM else Relation.UNSURE


def clearest(earlier: Sequence[Bag], later: Sequence[Bag]) -> tuple[float, Span] | None:
    """The score of the clearest clash, and the span of its bag."""
    pair = _Pair(earlier, later)
    return max(((pair.score(bag, clash), bag.span) for bag in later for clash in pair.clashes(bag)), default=None)


def _may_be_changed(earlier: Statement, old: list[Bag]) -> bool:
    """What was so in the past stays true, and a lone word with a figure may be in any language."""
    if len(old) > _MOST_OLD_BAGS or any(bag.mood & UNASSERTED for bag in old):
        return False
    is_lone = sum(len(bag.words) for bag in old) < 2 and all(claim.indefinite for claim in earlier.claims)
    return not is_lone and any(not bag.past or bag.mood & Mood.CHANGED for bag in old)


class _Pair:
    """An earlier statement beside a later message."""

    def __init__(self, earlier: Sequence[Bag], later: Sequence[Bag]) -> None:
        self.earlier, self.later = earlier, later
        self.old = [word for bag in earlier for word in bag.words]
        self.old_figures = [figure for bag in earlier for figure in bag.figures]
        self.known = _roots(self.old)
        self.named = _roots(word for word in self.old if word.role is Role.NAME)
        self.shared = self.known & _roots(word for bag in later for word in bag.words)
        self.over = self.known & _roots(
            word for bag in later for word in bag.words if word.link in _FORMER or word in self._ended(bag)
        )

    def _ended(self, bag: Bag) -> list[Word]:
        """The earlier words that are said to be over, unless more is meant: "two Chrome extensions"."""
        if not bag.ending or bag.denied or bag.ending.root in self.known:
            return []
        ended = [word for word in bag.words if word.group == bag.ending.group]
        ended = [word for word in ended if word.role is not Role.VAGUE] or ended
        things = _roots(word for word in self.old if word.role in _THINGS)
        same = all(word.root in self.known and not (word.role is Role.VERB and word.root in things) for word in ended)
        return ended if same else []

    def clashes(self, bag: Bag) -> Iterator[_Clash]:
        if bag.mood & UNASSERTED or not self.shared:
            return
        if not bag.denied:
            yield from self._figures(bag)
        if self.old_figures and not any(figure.sort is Sort.FREQUENCY for figure in self.old_figures):
            # The figure is what was said, and a name or a state beside it is not.
            return
        if not bag.denied:
            yield from self._names(bag)
            yield from self._states(bag)
        yield from self._endings(bag)

    def _figures(self, bag: Bag) -> Iterator[_Clash]:
        if not self.named <= self.shared or (bag.past and any(each.parts[4:] in _LONG_AGO for each in bag.figures)):
            return
        stated = [each for other in self.later if not other.ending or other is bag for each in other.figures]
        stated = [each for each in stated if each.link not in _FORMER]
        fresh = [each for each in bag.figures if each in stated and each.link not in _SINCE]
        fresh = [each for each in fresh if not (_is_occasion(each) or _is_among(each, self.old_figures))]
        recurs = any(each.per or each.sort is Sort.FREQUENCY for each in self.old_figures)
        # "It costs $11 to make."
        for_purpose = (
            any(w.link == "to" and w.role not in _THINGS and w.root not in self.known for w in bag.words[-1:])
            and not bag.mood & Mood.CHANGED
        )
        # With a second new figure it is another occasion, but a move may give both a day and a time.
        is_moment = {each.sort for each in fresh} == {Sort.DATE, Sort.TIME} and not any(each.recurs for each in fresh)
        if len(fresh) > 1 and not (is_moment and bag.mood & Mood.CHANGED):
            return
        if bag.ending and self._ended(bag) and not bag.mood & Mood.CHANGED:  # "Three members have resigned."
            return
        for after in fresh:
            for before in self.old_figures:
                if _is_among(before, stated) or (after.per and not recurs) or _is_out_of_scale(before, after):
                    continue
                if of_figures(before, after, cued=True) is CONFLICT:
                    put_off = after.link in _UNTIL and (after.sort is Sort.DATE or not bag.past)
                    yield _Clash(
                        {
                            "values of one kind": before.unit == after.unit != "",
                            "word of change": put_off,
                            "narrowed": for_purpose,
                        }
                    )

    def _names(self, bag: Bag) -> Iterator[_Clash]:
        if self.known & cues.ONE_OF_MANY or any(figure.link in _UNTIL for figure in bag.figures):
            return
        if bag.ending and not self._ended(bag):  # "Ben dropped a parcel"
            return
        here, cued = _roots(bag.words), any(each.mood & Mood.CHANGED for each in self.later)
        fresh = [word for word in bag.words if word.root not in self.known and _may_be_name(word) and not word.owns]
        names = [word for word in self.old if word.role is Role.NAME] or [*filter(_may_be_name, self.old)]
        for before in names:
            gone = _roots(word for word in names if word.group == before.group)
            left = bool(gone & self.over)
            if before.owns or not (left or (cued and not gone <= here and here & self.shared)):
                continue
            for after in fresh:
                rivals = before.category == after.category != ""
                placed = before.link in _PLACES, after.link in _PLACES
                # "With Laura" and "in Boston" both hold.
                unlike = placed[0] != placed[1] and after.link != "to" and bool(before.link or before.opens)
                # A trainer who moves to Spain is still the trainer.
                unlike |= after.link == "to" and not (before.link or before.opens) and bool(self.shared & cues.ROLES)
                if (bag.ending and bag.ending.group == after.group) or (unlike and not (left or rivals)):
                    continue
                alike = rivals or before.link == after.link != "" or (before.opens and after.opens)
                signs = {
                    "weak clash": not left,
                    "values of one kind": alike,
                    "old value over": left,
                    "successor named": left,
                }
                yield _Clash(signs, gone, _roots(word for word in fresh if word.group == after.group))

    def _states(self, bag: Bag) -> Iterator[_Clash]:
        for before in self.old:
            if before.root in self.shared - self.over:
                continue
            for after in bag.words:
                rivals = before.category == after.category and before.category in kinds.EXCLUSIVE
                opposed = before.root in cues.STATES and cues.STATES[before.root] ^ 1 == cues.STATES.get(after.root)
                if (rivals or opposed) and after.root not in self.known:
                    yield _Clash({"values of one kind": True}, frozenset([before.root]), frozenset([after.root]), True)

    def _endings(self, bag: Bag) -> Iterator[_Clash]:
        if any(each.denied for each in self.earlier):
            return
        if bag.denied:
            if bag.mood & Mood.CHANGED and self.shared & _roots(bag.words):
                yield _Clash({"old value over": True}, ends=True)
        elif bag.ending and (ended := _roots(self._ended(bag))):
            last = max((word.group for word in self.old if word.role is not Role.LIGHT), default=0)
            trailing = _roots(word for word in bag.words if word.group > bag.ending.group and word.role in _THINGS)
            signs = {
                "old value over": any(word.root in ended for word in self.old if word.group == last),
                "surely over": bag.ending.sure,
                "weak clash": not bag.ending.sure,
                "one occasion": bag.ending.sure and any(map(_is_occasion, bag.figures)),
                # "I left the bike at home."
                "narrowed": bag.ending.trailed and not trailing <= self.known,
            }
            yield _Clash(signs, ends=True)

    def score(self, bag: Bag, clash: _Clash) -> float:
        subject = [word for word in self.old if word.root not in clash.gone]
        kept = [word for word in subject if word.root in self.shared]
        missing = [word for word in subject if word.root not in self.shared and word.role is not Role.LIGHT]
        unknown = [w for w in bag.words if w.root not in self.known | clash.come and w.role is not Role.LIGHT]
        is_linked = any(map(_is_telling, kept)) or clash.gone & self.over
        if not is_linked or self._is_another(bag, missing, unknown, clash):
            return 0.0
        strange = [word for word in unknown if word.role in _THINGS and word not in self._agent(bag)]
        topic = next((word.group for word in subject if word.role in _THINGS), None)
        changed = bool(bag.mood & Mood.CHANGED) or clash.signs.get("word of change", False)
        ends_it = bag.ending.root if bag.ending and (clash.ends or clash.gone & self.over) else ""
        does = any(word.role is Role.VERB and word.root != ends_it for word in unknown)
        # The word that ends a thing is counted once.
        is_ending = clash.ends and not clash.gone
        passing = not (changed or clash.ends or clash.gone & self.over or cues.READINGS & _roots(bag.words))
        signs = {
            "several words shared": len(_roots(filter(_is_telling, kept))) > 1,
            "word of change": changed and not is_ending,
            "word of change nearby": not changed and any(each.mood & Mood.CHANGED for each in self.later),
            "subject elsewhere": bool(bag.words) and not self.shared & _roots(bag.words) and not clash.gone & self.over,
            "strange thing": bool(strange),
            "strange things": len(strange) > (0 if clash.signs.get("weak clash") else 1),
            "strange verb": does,
            "verb exchanged": (does and any(word.role is Role.VERB for word in missing))
            or bool(_roots(missing + unknown) & cues.WANTING),
            "topic missing": topic is not None
            and not self.named & self.over
            and all(word.group != topic for word in kept),
            "one occasion": passing and (bag.past or any(map(_is_occasion, bag.figures))),
            "narrowed": self._is_narrowed(bag, strange, clash)
            or any(word.root in cues.MARKED and word.role is not Role.VERB for word in missing + unknown),
        }
        covered = sum(_SHARE[word.role] for word in kept) / sum(_SHARE[word.role] for word in subject) if kept else 0
        shown = {sign for each in (signs, clash.signs) for sign, holds in each.items() if holds}
        score = _COVERED * covered + sum(_WEIGHTS[sign] for sign in shown)
        return min(score, _UNSURE_FROM) if shown & _DOUBTS and "successor named" not in shown else score

    def _agent(self, bag: Bag) -> tuple[Word, ...]:
        """Who made the change is no part of its subject: "the council moved bin day"."""
        for at, word in enumerate(bag.words):
            if word.root in self.shared:
                break
            if word.root in cues.CHANGING_ROOTS and word.role is Role.LIGHT:
                return bag.words[:at] if self.shared & _roots(bag.words) else ()
        return ()

    def _is_another(self, bag: Bag, missing: list[Word], unknown: list[Word], clash: _Clash) -> bool:
        """Whether the later text is about someone else, or has another word where the earlier has one of its own."""
        if any(word.root in cues.RELATIVES or (word.owns and word.role is not Role.VAGUE) for word in unknown):
            return True
        if self.earlier[0].own and any(w.theirs and w.root in self.shared for bag in self.later for w in bag.words):
            return True
        if self.earlier[0].own and bag.third and not bag.own and not self.known & (cues.RELATIVES | cues.ROLES):
            return True
        # "I weigh", and "my suitcase weighs".
        if (
            self.earlier[0].first
            and not bag.first
            and any(a in unknown and a.role in _THINGS and b.root in self.shared for a, b in pairwise(bag.words))
        ):
            return True
        named = (self.named & self.shared) - clash.gone
        if not named and any(word.root in cues.RELATIVES or word.owns or word.opens for word in missing):
            return True
        if (
            cues.GOAL in _roots(missing)
            or cues.ASIDES & _roots(unknown)
            or (cues.ATTRIBUTES & _roots(missing) and cues.ATTRIBUTES & _roots(unknown))
        ):
            return True
        lost = [word for word in missing if word.role in _THINGS or word.root in cues.MARKED]
        if any(one.link == other.link != "" for one in lost for other in unknown if other.role in _THINGS):
            return True
        bereft = _roots(word for word in self.old if any(word.group == each.group for each in lost))
        return any(word.root in bereft for word, _ in self._qualified(clash))

    def _is_narrowed(self, bag: Bag, strange: list[Word], clash: _Clash) -> bool:
        """Whether it is about a part or a kind: "the course textbook", "the deposit for the camp", "for trucks"."""
        if any(other.role in _THINGS or other.root in cues.MARKED for _, other in self._qualified(clash)):
            return True
        return bool(strange) and any(
            word.link in ("for", "of") and (word in strange or word.group > strange[0].group)
            for word in bag.words
            if word.root not in clash.come
        )

    def _qualified(self, clash: _Clash) -> Iterator[tuple[Word, Word]]:
        """Each shared word with each new word that stands together with it."""
        usual = self.known | clash.come | cues.FILLERS
        for bag in self.later:
            for word in bag.words:
                if word.root in self.shared - clash.gone:
                    yield from ((word, w) for w in bag.words if w.group == word.group and w.root not in usual)


def _roots(words: Iterable[Word]) -> Stems:
    return frozenset(word.root for word in words)


def _is_telling(word: Word) -> bool:
    return word.role is not Role.LIGHT and word.root not in cues.FILLERS


def _may_be_name(word: Word) -> bool:
    return word.role is Role.NAME or (word.role is Role.NOUN and word.opens)


def _is_among(figure: Value, others: list[Value]) -> bool:
    return any(of_figures(figure, other, cued=False) is SAME for other in others)


def _is_out_of_scale(before: Value, after: Value) -> bool:
    """A bare figure takes the other's unit only if it is of a like size."""
    low, high = sorted((before.amount / before.scale, after.amount / after.scale))
    return before.sort is after.sort and before.unit != after.unit and high > _LIKE_SIZE * low


def _is_occasion(figure: Value) -> bool:
    """Words like "today" and "last week" tell when something happened."""
    return figure.sort is Sort.DATE and bool(figure.parts[4]) and not figure.parts[4].startswith("next")
