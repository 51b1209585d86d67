"""The table of lines that a fold works from, against plain ways of finding the same."""

import json
import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvouch.context import texts, weights
from memvouch.context.blocks import Cutter, Sort
from memvouch.context.exchanges import Exchange
from memvouch.context.lines import Lines
from memvouch.context.spelling import Spelling, names_in
from memvouch.context.untold import Mentions, Untold
from memvouch.evidence.sources import Authority, Kind, Lane, Source
from tests.seeded import seeded

BITS = [*"aZ1_./@#-,\n ", "pump", " the", " seal,", "2024", "é", "密", "\u0664", "½", "\U0001d400", "\ud800", "→"]
spelt = st.integers(0, 10**6).map(lambda seed: "".join(random.Random(seed).choices(BITS, k=150)))


def source(text, kind=Kind.OUTPUT):
    return Source("", text, Authority.OBSERVED if kind is Kind.OUTPUT else Authority.ASSISTANT, Lane.CAPTURED, kind, 0)


def step(text, kind=Kind.OUTPUT):
    own = source(text, kind)
    return [texts.Text(own, 0, 0, Exchange([0]), len(text) // 4, Cutter().cut(own))]


def lines_of(text, kind=Kind.OUTPUT):
    return [line for block in Cutter().cut(source(text, kind)) for line in block]


@seeded
@given(spelt)
def test_arrays_find_the_names_that_the_patterns_do(text):
    assert tuple(dict.fromkeys(Spelling(text).names()[1])) == names_in(text)


@seeded
@given(st.lists(st.sampled_from([" the"] * 6 + [" 密é", " seal,", ",", " ", "_", "\u0664", "\n"])).map("".join))
def test_prose_is_four_plain_words_in_a_row(text):
    expected = [found.start() for found in re.finditer(r"(?= (?:[^\W\d_]+,? ){4})", text)]

    assert Spelling(text).prose().tolist() == expected


@seeded
@given(st.lists(st.tuples(spelt, st.integers(1, 9)), max_size=3))
def test_rows_hold_all_that_is_not_blank_once_and_in_order(repeated):
    written = [text.replace("\n", " " * (times % 2) or "\n") * times for text, times in repeated]
    lines = Lines([None, *map(source, written)])

    for number, text in enumerate(written, 1):
        rows = [text[slice(*lines.span(row))] for row in range(*lines.source_rows[number : number + 2])]
        assert "".join("".join(rows).split()) == "".join(text.split())
        assert all(row.strip() and len(row) <= 400 and "\n" not in row for row in rows)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_block_ends_at_a_blank_line_or_after_six(line_end):
    blocks = Cutter().cut(source(line_end.join(["a", "b", "", "c", "d", "e", "f", "g", "h", "i"])))

    assert list(map(len, blocks)) == [2, 6, 1]


@pytest.mark.parametrize(
    ("written", "sort", "said"),
    [
        ("  12:\tseal = fit(gasket, flange)", Sort.CODE, "seal = fit(gasket, flange)"),
        ("+ let the old valve be(now)", Sort.CODE, "let the old valve be(now)"),
        ("So let the old valve be.", Sort.PROSE, "So let the old valve be."),
        ("- [ ] let the old valve be.", Sort.TASK, "[ ] let the old valve be."),
        ("pump.c:3: error: no such gasket", Sort.FAILURE, "error: no such gasket"),
        ("raise ValueError(gasket.name)", Sort.CODE, "raise ValueError(gasket.name)"),
        ("error: short", Sort.CODE, ""),
    ],
)
def test_a_line_is_sorted_by_what_follows_its_gutter(written, sort, said):
    _, line, _ = lines_of(f"before\n{written}\nafter")

    assert (line.sort, line.text) == (sort, said)


def test_of_a_huge_source_both_ends_are_read():
    text = "first_line\n" + ("x" * 399 + "\n") * 10_000 + "last_line"
    lines = Lines([source(text)])

    assert [lines.facts[name] for name in lines.names] == ["first_line", "last_line"]
    assert text[slice(*lines.span(-1))] == "last_line"
    assert (lines.end - lines.start).sum() <= 1_000_000


def test_a_line_that_an_edit_replaced_weighs_nothing_unless_it_was_put_back():
    gone, stays, new = (f"return the + {word} + of + them + all" for word in ("sum", "mean", "most"))
    edit = json.dumps({"old": f"{gone}\n{stays}", "new": f"{new}\n{stays}"})

    weighed = weights.weigh([step(f"edit {edit}", Kind.CALL), step(f"{gone}\n{stays}")], ())

    assert weighed.keys() == {stays, new}
    assert weighed[stays] > weighed[new]


@seeded
@given(st.lists(st.lists(st.sampled_from(["", "x", *(f"name_{n}" for n in range(9))]), max_size=3), max_size=40))
def test_a_block_offers_the_same_whether_it_is_appraised_alone_or_with_all(rows):
    (text,) = step("\n".join(["first_row", *map(" ".join, rows)]))
    lines = Lines([text.source])
    mentions = Mentions(lines, [text], np.arange(len(lines.facts)) ** 2 / 7)
    told = np.arange(len(lines.said)) % 9 == 0
    at_once, one_by_one = Untold(mentions, told), Untold(mentions, np.zeros_like(told))
    for row in np.flatnonzero(told):
        one_by_one.tell(row, row)

    for block in range(len(lines.block_source)):
        assert at_once.offers_more(block) == one_by_one.offers_more(block)
        assert not at_once.offers_more(block) or at_once.offer(block) == one_by_one.offer(block)
