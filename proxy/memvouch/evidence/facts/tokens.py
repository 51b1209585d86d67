"""Cuts a clause into tagged tokens. A figure, an address or a day's name already carries its value."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.dates import MONTHS, WEEKDAYS
from memvouch.evidence.facts.lexicon import grammar, kinds
from memvouch.evidence.facts.lexicon.grammar import ADVERB, BE, OWNS, VALUE, WORD, Mood
from memvouch.evidence.facts.lexicon.stemming import listed, stem, verb_stem
from memvouch.evidence.facts.model import Sort, Value
from memvouch.evidence.words import fold_case


class Token(Struct, frozen=True, gc=False):
    tag: str
    word: str
    stems: tuple[str, ...] = ()
    # Its stem as a verb, whether or not it is one here.
    verb: str = ""
    # Capitalised, quoted, or spelled like an identifier.
    named: bool = False
    value: Value | None = None
    category: str = ""
    mood: int = 0


_PIECE = re.compile(
    r"""`[^`]{1,80}`|"[^"]{1,60}"|(?<!\w)'[^']{1,40}'(?!\w)|[a-z]{2,12}://\S{1,300}(?<![.,;)])"""
    r"|1:1s?\b|(?:\+\d{1,3}[ -]?)?(?:\(\d{3}\) ?|\d{2,4}[ -])\d{3,4}[ -]\d{3,4}\b"
    r"|(?:[$€£¥₹#@]|[~.]?/)?\w++(?:(?:[-./@+'&]|(?<=\d),(?=\d{3})|:)\w++)*+(?:[%€]|°[CF]?|\+\+|#|(?<=s)')?"
    r"|->|=>|[:=,&@→%$€£]"
)
# Elsewhere, a colon with no space after it is part of a name: "python:3.12".
_PAIR = re.compile(r"((?:[\w-]+ )?[\w-]*[^\W\d]):(?!//)(\S+)")
_AMOUNT = re.compile(r"([$€£¥₹#]?)(\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,6})?)-?([a-z%€°]*)(?:/([a-z]+))?")
_CLOCK = re.compile(r"(\d\d?)(?:[:.h](\d\d))?(?:([ap])\.?m?)?")
_ADDRESSES = {
    "url": re.compile(r"[a-z]+://.*|[\w.-]+\.(?:com|org|net|io|dev|app|co|ai|internal|local)(?:[/:].*)?"),
    "email": re.compile(r"[^@]+@[^@]+"),
    "ip": re.compile(r"\d{1,3}(?:\.\d{1,3}){3}(?:[:/]\d+)?"),
    "path": re.compile(r"[~.]?/.*"),
    "phone": re.compile(r"[+(]?\d[\d() -]{3,}\d{3}"),
}
_VERSION = re.compile(r"v(\d+(?:\.[\dx]+)*(?:-\w+)?)|(\d+\.(?:\d+\.[\w.-]+|x))")
_PART = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_NEAR_DAYS = listed("today tonight tomorrow yesterday")
_DAY_SETS = {"weekday": "01234", "weekend": "56"}
_SOLID = {"stand-up": "standup", "wi-fi": "wifi", "e-mail": "email", "on-call": "oncall", "go-live": "golive"}
_SOLID |= {
    "kick-off": "kickoff",
    "off-site": "offsite",
    "1:1": "oneonone",
    "1:1s": "oneonone",
    "one-on-one": "oneonone",
    "1-on-1": "oneonone",
    "check-in": "checkin",
    "node.js": "node",
}
_ADVERB_ENDINGS = (
    "ally",
    "ously",
    "ively",
    "ently",
    "antly",
    "edly",
    "ingly",
    "fully",
    "ately",
    "ctly",
    "ckly",
    "arly",
)
_LONGEST_KEPT = 32
_TAKES_IS = listed("it that he she there here what who where how everything everyone")

_PHRASES: dict[str, list[list[str]]] = {}
_JOINED = {"new york", "new zealand", "new delhi", "new jersey", "new orleans", "on call", "time zone", "new hire"}
for _phrase in sorted({*grammar.TAGS, *grammar.ADVERBS, *kinds.CATEGORIES, *_JOINED}, key=len, reverse=True):
    if " " in _phrase:
        _PHRASES.setdefault(_phrase.split()[0], []).append(_phrase.split())


def tokenize(text: str) -> list[Token]:
    pieces = _PIECE.findall(text)
    if ":" in text and (pair := _PAIR.fullmatch(text.strip())):
        pieces = [*_PIECE.findall(pair[1]), ":", *_PIECE.findall(pair[2])]
    tokens = [token for piece in pieces for token in (_read if len(piece) > _LONGEST_KEPT else _read_again)(piece)]
    joined, at = [], 0
    while at < len(tokens):
        token, length = tokens[at], 1
        for phrase in _PHRASES.get(token.word, ()):
            following = tokens[at : at + len(phrase)]
            if phrase == ["plan", "to"] and at and tokens[at - 1].tag in (WORD, *grammar.DETERMINERS):
                break  # "Change my plan to Pro"
            if following[-1].word == phrase[-1] and [each.word for each in following] == phrase:
                token, length = word_token(" ".join(phrase), token.named), len(phrase)
                break
        joined.append(token)
        at += length
    return joined


def shape(tokens: list[Token]) -> str:
    return "".join([token.tag for token in tokens])


def _read(piece: str) -> tuple[Token, ...]:
    word = fold_case(piece) if not piece.isascii() and piece.lower() not in grammar.FOREIGN else piece.lower()
    if piece[0] in "`\"'":
        inner = word[1:-1].strip(" .,")
        return (replace(_plain(inner, named=True), verb=""),) if _PART.search(inner) else ()
    if word in grammar.RESPELLED:
        return tuple(word_token(each) for each in grammar.RESPELLED[word].split())
    if "'" in word and word not in grammar.TAGS and word not in grammar.ADVERBS:
        for ending, meant in grammar.CONTRACTIONS.items():
            if word.endswith(ending) and word != ending:
                return word_token(word.removesuffix(ending)), word_token(meant)
        if word.endswith(("'s", "s'")):
            owner = word_token(word.removesuffix("'s").removesuffix("'"), piece[0].isupper())
            return owner, Token(BE, "is") if owner.word in _TAKES_IS else Token(OWNS, "'s")
    count, _, unit = word.partition("-")
    if (count in kinds.NUMBERS and unit in kinds.UNITS) or (count in kinds.PARTS_OF_A_MONTH and unit in MONTHS):
        return word_token(count), word_token(unit)
    if piece == "US" or piece == "IT":
        return (Token(WORD, word + ".", (word,), named=True),)
    if _HUMP.search(piece) and piece[0].islower():
        return (_plain(_HUMP.sub("_", piece).lower(), named=True),)
    return (word_token(word, not piece.islower()),)


# About 2 MB. Figures and names never run out, so a larger cache would only fill up with those.
_read_again = lru_cache(maxsize=4096)(_read)


@lru_cache(maxsize=512)
def word_token(word: str, named: bool = False) -> Token:
    if word in grammar.ADVERBS:
        return Token(ADVERB, word, mood=grammar.ADVERBS[word])
    if word in grammar.TAGS:
        return Token(grammar.TAGS[word], word, mood=Mood.CHANGED if word in ("no longer", "became") else 0)
    if len(word) > 6 and not named and word.endswith(_ADVERB_ENDINGS):
        return Token(ADVERB, word)
    return _plain(_SOLID.get(word, word), named)


def _plain(word: str, named: bool) -> Token:
    parts = [word.replace(" ", "")] if word in kinds.CATEGORIES or word in _JOINED else _PART.findall(word)
    stems = tuple(stem(part) for part in parts[:8])
    if word not in kinds.CATEGORIES and (value := _value(word, named)):
        return Token(VALUE, word, stems, named=named, value=value)
    category = kinds.CATEGORIES.get(word, "")
    if word.isalpha():
        return Token(WORD, word, stems, verb_stem(word), named, category=category)
    category = category or next((name for name, form in kinds.FORMS.items() if form.fullmatch(word)), "")
    if category in kinds.FORMS:
        stems = ("".join(parts),)
    spelled = word.replace("-", "").replace(" ", "").isalpha()
    return Token(WORD, word, stems, named=named or not spelled, category=category)


def date_value(weekday: object = "", day: object = "", month: object = "", year: object = "", near: str = "") -> Value:
    return Value(Sort.DATE, (str(weekday), str(day), str(month), str(year), near))


def _value(word: str, named: bool) -> Value | None:
    if word.isalpha():
        return _spelled(word, named)
    if not word or len(word) > 320:
        return None
    if found := re.fullmatch(r"(\d{4})[-/](\d\d)[-/](\d\d)", word):
        return date_value("", int(found[3]), int(found[2]), found[1])
    if found := re.fullmatch(r"(\d\d?)/(\d\d?)(?:/(\d{2,4}))?", word):
        return date_value("", int(found[2]), int(found[1]), found[3] or "")
    if found := re.fullmatch(r"([0-3]?\d)(?:st|nd|rd|th)", word):
        return date_value(day=int(found[1]))
    if re.fullmatch(r"q[1-4]", word):
        return date_value(month=word)
    if (found := _CLOCK.fullmatch(word)) and (word.endswith(("am", "pm", ".m")) or ":" in word):
        return clock_value(int(found[1]), found[2] or "00", found[3] or ("a" if word[0] == "0" else ""))
    if (
        re.fullmatch(r"\d\d?(?::\d\d)?(?:[ap]m)?-\d\d?(?::\d\d)?(?:[ap]m)?", word)
        and not word.replace("-", "").isdigit()
    ):
        return Value(Sort.TIME, (re.sub("[ap]m|:00", "", word), "", ""), unit="range")
    if found := re.fullmatch(r"[$€£]?(\d{1,4})-[$€£]?(\d{1,3})", word):
        return Value(Sort.AMOUNT, (word,), (int(found[1]) + int(found[2])) / 2)
    if found := _AMOUNT.fullmatch(word):
        return _amount(*found.groups(""))
    for unit, pattern in _ADDRESSES.items():
        if pattern.fullmatch(word) and not (unit == "url" and "@" in word and "://" not in word):
            return Value(Sort.ADDRESS, (re.sub(r"\D", "", word) if unit == "phone" else word,), unit=unit)
    if found := _VERSION.fullmatch(word):
        return Value(Sort.VERSION, (found[1] or found[2],))
    return None


def _spelled(word: str, named: bool) -> Value | None:
    singular = word.removesuffix("s")
    if word in WEEKDAYS or singular in WEEKDAYS or word in ("weekdays", "weekends"):
        days = _DAY_SETS.get(singular) or WEEKDAYS.get(word, WEEKDAYS.get(singular))
        return replace(date_value(days), recurs=word.endswith(("days", "ends")))
    if word in MONTHS:
        return date_value(month=MONTHS[word])
    if word in _NEAR_DAYS:
        return date_value(near=word)
    if word in ("noon", "midday", "midnight"):
        return clock_value(12, "00", "a" if word == "midnight" else "p")
    if word in kinds.NUMBERS:
        return Value(Sort.AMOUNT, (str(kinds.NUMBERS[word]),), kinds.NUMBERS[word])
    return None


def clock_value(hour: int, minute: str, half: str) -> Value:
    return Value(Sort.TIME, (str(hour % 12), minute, "p" if hour > 12 else half))


def _amount(sign: str, figure: str, suffix: str, per: str) -> Value | None:
    figure = figure.replace(",", "")
    unit, size = kinds.UNITS.get(suffix) or ("", kinds.MULTIPLES.get(suffix, 1.0))
    if suffix and not unit and suffix not in kinds.MULTIPLES:
        if len(suffix) < 3 and suffix != "x":
            return None  # A name, such as seat 14C.
        unit = stem(suffix)
    return Value(Sort.AMOUNT, (figure,), float(figure) * size, size, sign.strip("#") or unit, period(per))


def period(word: str) -> str:
    """One spelling for what an amount is "per"."""
    return str(kinds.UNITS[word][1]) if word in kinds.UNITS else word and stem(word)
