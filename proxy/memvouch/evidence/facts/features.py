"""Turns two short texts into what `network` weighs: what each word is, and what the other text has in its place."""

import re
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from memvouch.evidence.facts import loose
from memvouch.evidence.facts.bags import SHORT, bags
from memvouch.evidence.facts.compare import as_parsed, relate
from memvouch.evidence.facts.differences import CONFLICT, SAME, of_figures
from memvouch.evidence.facts.doubts import is_doubtful
from memvouch.evidence.facts.lexicon import cues, grammar, kinds, nouns, verbs
from memvouch.evidence.facts.lexicon.stemming import IRREGULAR, listed, roots, stem
from memvouch.evidence.facts.lines import sentences
from memvouch.evidence.facts.model import Bag, Relation, Sort, Statement, Stems
from memvouch.evidence.facts.reading import statements
from memvouch.evidence.facts.tokens import Token, tokenize, word_token
from memvouch.evidence.facts.values import join_values

Array = NDArray[np.float32]
# Gives a row for each word, read in the company of the others.
Embed = Callable[[Sequence[str]], Array]

_MARK = re.compile(r"([,;?!]|(?<!\b[DM]r)(?<!Mrs)(?<!Ms)(?<!Prof)\.)(?:\s+|$)")
_TAGS = "IMDGAPYTBHX!n#ps&c-,.?"
_SMALL_WORDS = sorted(
    listed(
        """i we my our a is was has had will not no_longer in on at to for from of with by until since as after
        instead_of and but so if now still new again up down back off last next this these today yesterday
        used_to also another should"""
    )
)
_VERBS = (
    *(verbs.CHANGING, cues.CHANGING, cues.ENDING, cues.LEAVING, verbs.LIGHT, verbs.WANTING, verbs.ADDITIVE),
    *(verbs.SUPPOSING, verbs.FEELING, verbs.REPORTING, verbs.DECIDING, verbs.KNOWN),
)
_NOUNS = (
    *(nouns.VAGUE, cues.EMPTY, nouns.MARKED, nouns.ATTRIBUTES, nouns.OCCASIONS, nouns.ROLES, nouns.SINGLE),
    *(nouns.PLURAL, nouns.RELATIVES, nouns.CHOSEN, nouns.AIMS),
)
_MOODS, _MOST_TOKENS = 9, 28
VERDICTS = 5
SAMPLE = "The ferry now leaves at noon"
_FIGURES = (Sort.DATE, Sort.TIME, Sort.AMOUNT, Sort.FREQUENCY, Sort.VERSION, Sort.ADDRESS)
_NEAR = (0.3, 0.45, 0.6, 0.75)


class Wording(Struct, frozen=True):
    """What the rules read from a text. It tells whether the embedding model need be asked at all."""

    text: str
    statements: list[Statement]
    bags: list[Bag]
    tokens: list[Token]


class Text(Wording, frozen=True):
    roots: list[Stems]
    # A row for each token: what it is by the lexicon, and its vector at unit length.
    traits: Array
    vectors: NDArray[np.float16]


class Side(Struct, frozen=True):
    """One text of a pair. Each array has a row for each token."""

    traits: Array
    vectors: Array
    # How much of each token of the other text stands for this one.
    partners: Array


class Pair(Struct, frozen=True):
    sides: tuple[Side, Side]
    # What the rules make of the two. The last `VERDICTS` numbers are their conclusions.
    findings: Array


def bags_of(text: str) -> list[Bag]:
    """None unless the text is short, English, and asserts something."""
    return bags(list(sentences(text, [(0, len(text))]))) if len(text) <= SHORT else []


def tokens_of(text: str) -> list[Token]:
    found = list[Token]()
    for at, part in enumerate(_MARK.split(text.replace("’", "'"))):
        if at % 2:
            found.append(Token({";": ",", "!": "."}.get(part, part), part))
        else:
            found += (each for token in join_values(tokenize(part)) for each in _apart(token))
    # A full stop at the end says only how tidy the writer is.
    return found[:-1] if found and found[-1].tag == "." else found


def _apart(token: Token) -> list[Token]:
    """What a figure counts may be the subject: "two chickens"."""
    figure, *rest = token.word.split() or [""]
    if not (token.value and rest and stem(rest[-1]) in token.value.words):
        return [token]
    return [*_apart(replace(token, word=" ".join([figure, *rest[:-1]]))), word_token(rest[-1])]


def vectors_of(tokens: Sequence[Token], embed: Embed) -> Array:
    vectors = embed([token.word for token in tokens])
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def read(text: str, embed: Embed) -> Text | None:
    found = wording(text)
    return described(found, vectors_of(found.tokens, embed).astype(np.float16)) if found else None


def wording(text: str, stated: Sequence[Statement] = ()) -> Wording | None:
    """None if it is too long, or has no words. `stated` are its statements, where they have been read already."""
    if len(text) > SHORT or not 0 < len(tokens := tokens_of(text)) <= _MOST_TOKENS:
        return None
    stated = stated or statements(text, [(0, len(text))])
    return Wording(text, list(stated), [bag for each in stated for bag in each.bags] or bags_of(text), tokens)


def described(said: Wording, vectors: NDArray[np.float16]) -> Text:
    tokens = said.tokens
    traits = np.array([_traits(token, at, len(tokens)) for at, token in enumerate(tokens)], np.float32)
    rooted = [roots(token.stems) if token.tag == grammar.WORD else frozenset() for token in tokens]
    return Text(said.text, said.statements, said.bags, tokens, rooted, traits, vectors)


def _traits(token: Token, at: int, count: int) -> list[float]:
    word, value = token.word, token.value
    mood = token.mood | cues.MOODS.get(word, 0)
    return [
        *(token.tag == tag for tag in _TAGS),
        *(word == each for each in _SMALL_WORDS),
        *(token.verb in each for each in _VERBS),
        *(not each.isdisjoint(token.stems) for each in _NOUNS),
        *_bits(mood),
        *(value is not None and value.sort is sort for sort in _FIGURES),
        value is not None and value.sort is Sort.DATE and any(value.parts[4:]),
        token.named and at > 0,
        token.named and at == 0,
        bool(token.category),
        token.category in kinds.EXCLUSIVE,
        word in IRREGULAR or word.endswith("ed"),
        word.endswith("ing"),
        at == 0,
        at == count - 1,
        at / count,
    ]


def pair(earlier: Text, later: Text) -> Pair:
    both = list(product(earlier.statements, later.statements))
    found = [{as_parsed(*each) for each in both}, {relate(*each, later.statements) for each in both}]
    clash = loose.clearest(earlier.bags, later.bags)
    findings = [
        *_manner(earlier.bags),
        *_manner(later.bags),
        is_doubtful(earlier.text, later.text),
        clash is not None,
        Relation.REPEATS in found[0],
        *(relation in each for each in found for relation in (Relation.REPLACES, Relation.UNSURE)),
        clash[0] / 3 if clash else 0,
    ]
    return Pair(_sides(earlier, later), np.array(findings, np.float32))


def _manner(said: Sequence[Bag]) -> list[float]:
    each = [
        (bag.past, not bag.past, bag.denied, bag.own, bag.first, bag.third, bool(bag.ending), *_bits(bag.mood))
        for bag in said
    ]
    return [not said, len(said) > 1, *np.max([[0] * (7 + _MOODS), *each], axis=0)]


def _bits(mood: int) -> list[int]:
    return [mood >> bit & 1 for bit in range(_MOODS)]


def _sides(earlier: Text, later: Text) -> tuple[Side, Side]:
    old, new = earlier.vectors.astype(np.float32), later.vectors.astype(np.float32)
    cosines = old @ new.T
    relations = np.array(
        [
            [_relations(one, other, its, theirs) for other, theirs in zip(later.tokens, later.roots, strict=True)]
            for one, its in zip(earlier.tokens, earlier.roots, strict=True)
        ],
        np.float32,
    )
    old_mean, new_mean = old.mean(axis=0), new.mean(axis=0)
    whole = float(old_mean @ new_mean / np.linalg.norm(old_mean) / np.linalg.norm(new_mean))
    return (
        _side(earlier, later, cosines, relations, whole),
        _side(later, earlier, cosines.T, relations.transpose(1, 0, 2), whole),
    )


def _relations(one: Token, other: Token, its: Stems, theirs: Stems) -> tuple[bool, bool, bool, bool]:
    """Whether two tokens are the same, clashing figures, rivals of one kind, or both names."""
    if one.value and other.value:
        found = of_figures(one.value, other.value, cued=True)
        return found is SAME, found is CONFLICT, one.value.unit == other.value.unit != "", False
    if one.word == other.word or not its.isdisjoint(theirs):
        return True, False, False, False
    return False, False, one.category == other.category != "", one.named and other.named


def _side(own: Text, other: Text, cosines: Array, relations: Array, whole: float) -> Side:
    same = relations[:, :, 0]
    kept, left_over = same.max(axis=1), 1 - same.max(axis=0)
    telling = np.array([token.tag in (grammar.WORD, grammar.VALUE) for token in own.tokens], np.float32)
    lost = telling * (1 - kept)
    nearest, nearest_left = cosines.max(axis=1), (cosines * left_over).max(axis=1)
    # Between the same two words, as "front" and "back" in "the front door" and "the back door".
    around = np.pad(same, 1)
    after, before = (around[:-2, :-2] * left_over).max(axis=1), (around[2:, 2:] * left_over).max(axis=1)
    columns = [
        *(kept, lost, 2 * nearest - 1, lost * nearest, 2 * lost * nearest_left, lost * after, lost * before),
        *(lost * (nearest > bar) for bar in _NEAR),
        *(lost * (relations[:, :, kind] * left_over).max(axis=1) for kind in (1, 2, 3)),
        np.full_like(kept, 4 * (whole - 0.6)),
        np.full_like(kept, 2 * lost.sum() / max(telling.sum(), 1) - 1),
    ]
    pull = np.exp(10 * (cosines + 0.5 * same + 0.3 * relations[:, :, 1]))
    vectors = own.vectors.astype(np.float32)
    return Side(
        np.column_stack([own.traits, *columns]).astype(np.float32),
        vectors - vectors.mean(axis=0),
        pull / pull.sum(axis=1, keepdims=True),
    )
