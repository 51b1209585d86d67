"""What is remembered of a partition's texts is what would be worked out again, and stays with that partition."""

import random

from msgspec.structs import replace

from memvouch.evidence import words
from memvouch.evidence.sources import Scope
from memvouch.memory import memos, scanning
from memvouch.memory.memos import Memo, Memos
from memvouch.store.index import Matches
from tests.evidence.samples import source

PIECES = ["\n", "\n", "\n[3fa9 ", "\n[3fa9", "]\n", "\r\n", " ", "  ", "\t", "/", "//", ".", "'s", "…", "\x1c", "\xa0"]
PIECES += ["\u2028", "\u0301", "user", "Ab", "2026", "7", "東京", "🙂", "[", "src_0f"]


def test_a_fence_has_as_many_tokens_by_its_lines_as_whole(tokenizer):
    dice, memo, count = random.Random(0), Memo(), tokenizer.counter.count
    texts = ["".join(dice.choices(PIECES, k=dice.randrange(14))) for _ in range(3000)]

    assert tokenizer.counter.name == "o200k_base"
    assert [text for text in texts if memo.tokens(count, text) != count(text)] == []


def test_memos_are_apart_bounded_and_void_after_an_erasure(monkeypatch):
    monkeypatch.setattr(memos, "_MOST_BYTES", 5000)
    held, read = Memos(), []
    ana, others = Scope(1, "acme", "ana", b"1"), [Scope(2, "acme", "ben", b"2"), Scope(3, "zeta", "ana", b"3")]

    def length(text):
        read.append(text)
        return len(text)

    def is_remembered(scope, text="crate"):
        before = len(read)
        assert held.of(scope).of(length)(text) == len(text)
        return len(read) == before

    assert [is_remembered(scope) for scope in (ana, ana, *others)] == [False, True, False, False]
    assert [is_remembered(ana := replace(ana, erasures=1)), is_remembered(ana)] == [False, True]
    assert [is_remembered(ana, "x" * 1000), is_remembered(ana)] == [False, False]


def test_what_was_set_aside_is_read_once_and_found_at_every_turn(monkeypatch):
    texts = ["The KILN is cold.", "Nothing here. " * 80 + "Fire the kiln on Tuesday.", "Glaze comes on Friday."]
    sources = [source(text, f"src_{number}") for number, text in enumerate(texts)]
    memo, read, passages = Memo(), [], words.passages
    monkeypatch.setattr(words, "passages", lambda each: read.append(each.id) or passages(each))

    def found(query, among):
        hits, matches = scanning.with_scanned([], Matches(), among, frozenset(words.terms(query)), memo)
        return [(hit.source, hit.span[0] > 0, hit.place) for hit in hits], matches.total

    assert found("kiln", []) == ([], 0)
    assert found("fire the kiln", sources[:2]) == ([("src_1", True, 3), ("src_0", False, 1)], 3)
    assert found("glaze", sources) == ([("src_2", False, 4)], 4)
    assert read == ["src_0", "src_1", "src_2"]
