"""Turns text in any script into search terms, and long sources into passages."""

import re
import threading
import unicodedata
from collections.abc import Iterator

import Stemmer

from memvouch.evidence import authority
from memvouch.evidence.sources import Authority, Kind, Source, Span

PASSAGE_CHARACTERS = 800
_LONGEST_TERM = 64
# Scripts written without spaces, and Korean, whose particles attach to the word.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0002fa1f"
)
# Indic and Tibetan vowel signs are part of a word, though `\w` does not match them.
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff\u0f71-\u0f84\u0f8d-\u0fbc])+)")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_LETTERS = re.compile(r"[A-Za-z0-9]{4,}")
_IDEOGRAPH = re.compile("[\u3400-\u9fff\U00020000-\U0002fa1f]")
# What one writer puts in a word and another leaves out: accents, Hebrew and Arabic vowel points, invisible joiners.
_OPTIONAL = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    "\u00ad\u200d\u2060]"
)
_BREAKS = ("\n\n", "\n", ". ", "。", "? ", "! ", " ")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about again all also am an and any are as at be because been before being both but by can could d did didn
        do does doesn doing don each for from had has have having he her here hers him his how i if in into is isn it
        its just ll m me more most much my no nor not of off on once only or other our ours out over own re s same she
        should so some such t than that the their theirs them then there these they this those through to too up us ve
        very was wasn we were what when where which while who whom whose why will with would you your yours
        hello hey hi noted ok okay please sure thank thanks yeah yes""",
    )
)
# The commonest words of other languages in Latin script that English lacks, as a word and as a name.
FOREIGN_WORDS = frozenset(
    re.findall(
        r"\w+",
        """der das und ist nicht ich mein meine ein eine wo wann wie mit auf im le la les est une des je mon du et
        dans pour quel quelle où el los las es que mi una del en por para cuál dónde cuándo está il di che è mio
        sono della não é meu minha um uma em com qual onde het een ik mijn niet och är jag att på og er jeg
        jest nie się na je se ve bir bu için yang ini saya của là và de""",
    )
)
_EMBEDDED_REPLY = 300
_MOST_NEAR_MISSES = 100
_SAVED = (Kind.NOTE, Kind.DOCUMENT)
# By each thread, at about 250 bytes a word. The usual 10,000 would mostly be figures and ids.
_STEMS_KEPT = 2000
_local = threading.local()  # A stemmer must not be shared between threads.


def terms(text: str) -> list[str]:
    """Stems of the words that carry meaning; pairs of characters where a script has no spaces."""
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", _STEMS_KEPT)
    words = _ASCII_WORD.findall(text.lower()) if text.isascii() else _words(fold_case(text))
    stems: list[str] = _local.stemmer.stemWords([word[:_LONGEST_TERM] for word in words if word not in _STOP_WORDS])
    return stems


def fold_case(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text.casefold()))
    # The capital of Turkish's dotless i is the ordinary I.
    return unicodedata.normalize("NFC", bare).lower().replace("\u0131", "i")


def _words(text: str) -> Iterator[str]:
    for run, word in _WORD.findall(text):
        if word or len(run) == 1:
            yield word or run
        else:
            yield from (run[at : at + 2] for at in range(len(run) - 1))


def index_terms(text: str) -> list[str]:
    """`terms`, and what may be a whole word in a query: each part of a camelCase name, and each ideograph."""
    found = terms(text)
    if _HUMP.search(text):
        found += terms(" ".join(_HUMP.sub(" ", name) for name in _LETTERS.findall(text) if _HUMP.search(name)))
    return found if text.isascii() else found + _IDEOGRAPH.findall(fold_case(text))


def passages(source: Source) -> Iterator[Span]:
    """The spans of a source that can be recalled. What a harness wrapped around a user's words cannot."""
    text = source.text
    if source.kind is Kind.NOTICE:
        return
    by_user = source.kind is Kind.MESSAGE and source.authority is Authority.USER
    for start, end in authority.speech(text) if by_user else [(0, len(text))]:
        while start < end:
            stop = end if end - start <= PASSAGE_CHARACTERS else boundary(text, start, start + PASSAGE_CHARACTERS)
            yield start, stop
            start = stop


def is_embedded(source: Source, span: Span) -> bool:
    """Replies and output are most of the text and the least of the facts, so only their openings get a vector."""
    return source.authority is Authority.USER or source.kind in _SAVED or span[0] == 0


def embedded_text(source: Source, span: Span) -> str:
    text = source.text[slice(*span)]
    return text if source.authority is Authority.USER or source.kind in _SAVED else text[:_EMBEDDED_REPLY]


def is_foreign(text: str) -> bool:
    """Whether `text` seems to be in another language than English."""
    text = text[:400].lower()
    if not text.isascii() and 3 * sum(each > "\u024f" and each.isalpha() for each in text) > sum(
        map(str.isalpha, text)
    ):
        return True
    said = re.findall(r"\w+", text)
    return sum(word in FOREIGN_WORDS for word in said) > sum(len(word) > 1 and word in _STOP_WORDS for word in said)


def says(whole: str, text: str) -> bool:
    """Whether `whole` says `text`, with no number cut short: "port 8080" does not say "port 80"."""
    at = -1
    for _ in range(_MOST_NEAR_MISSES):
        if (at := whole.find(text, at + 1)) < 0:
            break
        edges = whole[max(at - 1, 0) : at] + text[:1], text[-1:] + whole[at + len(text) : at + len(text) + 1]
        if not any(len(edge) == 2 and edge.isdigit() for edge in edges):
            return True
    return False


def boundary(text: str, start: int, limit: int) -> int:
    """The most natural place to stop, in the second half of `text[start:limit]`."""
    for separator in _BREAKS:
        if (found := text.rfind(separator, (start + limit) // 2, limit)) >= 0:
            return found + len(separator)
    return limit
