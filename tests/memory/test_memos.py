"""What is remembered of a partition's texts is what would be worked out again, and stays with that partition."""

import random

from msgspec.structs import replace

from memvouch.evidence.sources import Scope
from memvouch.memory import memos
from memvouch.memory.memos import Memo, Memos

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
