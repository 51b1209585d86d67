import codecs
import json
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvouch.wire import rawjson
from memvouch.wire.rawjson import MalformedError
from tests.seeded import seeded

AWKWARD = st.text('a"\\{}[],: \n\0é🦊', max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | AWKWARD,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3),
    max_leaves=8,
)
SPACE = st.text(" \t\r\n", max_size=2)


@st.composite
def spelled(draw, values):
    """A value, and its JSON with any spacing and either kind of escapes."""
    value, gap = draw(values), draw(SPACE)
    style = {"ensure_ascii": draw(st.booleans()), "indent": draw(st.none() | SPACE)}
    return value, (gap + json.dumps(value, separators=(f"{gap},{gap}", f"{gap}:{gap}"), **style) + gap).encode()


@seeded
@given(spelled(st.dictionaries(AWKWARD, VALUES, max_size=4)))
def test_a_splice_changes_one_member_and_nothing_else(case):
    value, raw = case
    spans = rawjson.members(raw)
    assert {key: json.loads(raw[span]) for key, span in spans.items()} == value
    for key, span in spans.items():
        assert raw[span] == raw[span].strip()
        assert json.loads(rawjson.splice(raw, span, b'"new"')) == value | {key: "new"}


@seeded
@given(spelled(st.lists(VALUES, max_size=4)))
def test_elements_keep_their_bytes(case):
    value, raw = case
    pieces = [raw[span] for span in rawjson.element_spans(raw)]
    assert [bytes(each) for each in rawjson.elements(raw)] == pieces
    assert json.loads(rawjson.array(pieces)) == value


MESSAGES = st.lists(st.fixed_dictionaries({"role": VALUES}), min_size=1, max_size=3)
# Lists that look like the history lie before it, inside it and after it.
REQUESTS = st.fixed_dictionaries(
    {
        "a": VALUES | st.fixed_dictionaries({"messages": MESSAGES}),
        "messages": st.lists(st.fixed_dictionaries({"role": VALUES | MESSAGES}), max_size=6),
        "z": VALUES | MESSAGES,
    }
)


@seeded
@given(spelled(REQUESTS), st.integers(1, 60))
def test_a_history_that_is_read_in_pieces_is_the_same(case, piece):
    raw = case[1]
    with mock.patch.object(rawjson, "_PIECE", piece):
        spans, found = rawjson.members_and_elements(raw, "messages")
    assert spans == rawjson.members(raw)
    assert found in (None, rawjson.elements(raw[spans["messages"]]))
    assert found or raw.count(b'"messages"') > 1 or not case[0]["messages"] or len(raw) <= piece


@pytest.mark.parametrize("flaw", [(b"17}", b"17,}"), (b"17}", b"17}]"), (b"]}", b'],"messages":[]}'), (b"]}", b"]")])
def test_a_flaw_in_any_piece_of_a_history_is_refused(flaw, monkeypatch):
    monkeypatch.setattr(rawjson, "_PIECE", 30)
    raw = rawjson.encode({"messages": [{"role": n} for n in range(40)]})
    with pytest.raises(MalformedError):
        rawjson.members_and_elements(raw.replace(*flaw), "messages")


@seeded
@given(st.lists(st.tuples(st.sampled_from("ab"), VALUES), min_size=3, max_size=5))
def test_any_object_that_repeats_a_key_is_refused(pairs):
    raw = "{" + ",".join(f'"{key}":{json.dumps(value)}' for key, value in pairs) + "}"
    with pytest.raises(MalformedError, match="repeats a key"):
        rawjson.members(raw.encode())


@pytest.mark.parametrize(
    "raw",
    [
        rb'{"a":1,"\u0061":2}',
        rb'{"a":1,"a":1}',
        # Skipping by the last value's length lands on the inner key, and then on the final brace.
        rb'{"a":1,"b":{"1234567":2},"a":123456}',
    ],
)
def test_a_disguised_repeat_is_refused(raw):
    with pytest.raises(MalformedError, match="repeats a key"):
        rawjson.members(raw)


@pytest.mark.parametrize(
    "raw",
    [
        b"",
        b"[]",
        b'{"tulip":1,}',
        b'{"tulip":NaN}',
        b'{"tulip":1} {}',
        b'{"tulip\xff":1}',
        b'{"tulip":"line\nbreak"}',
        codecs.BOM_UTF8 * 2 + b'{"tulip":1}',
        pytest.param(b'{"tulip":' + b"[" * 200_000 + b"]" * 200_000 + b"}", id="deep"),
    ],
)
def test_what_is_no_object_is_refused_without_being_quoted(raw):
    with pytest.raises(MalformedError) as refusal:
        rawjson.members(raw)
    assert "tulip" not in str(refusal.value)


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (rb'"\ud83e"', "\ufffd"),
        (rb'"\uDD8A\uD83E"', "\ufffd\ufffd"),
        (rb'"\ud83e\ud83e\udd8a"', "\ufffd🦊"),
        (rb'"\ud83e\u0041"', "\ufffdA"),
        (rb'"\\ud83e\udd8a"', "\\ud83e\ufffd"),
    ],
)
def test_a_lone_surrogate_is_read_as_a_replacement_and_keeps_its_bytes(raw, text):
    assert rawjson.decode(raw) == text
    body = b'{"first":%s, "list":[%s, 7]}' % (raw, raw)
    assert body[rawjson.locate(body, ("first",))] == raw
    assert body[rawjson.locate(body, ("list", 1))] == b"7"
    assert [bytes(each) for each in rawjson.elements(b"[%s,7]" % raw)] == [raw, b"7"]


def test_an_escape_that_only_looks_like_a_lone_surrogate_is_not_mended():
    with pytest.raises(MalformedError):
        rawjson.members(rb'{"first": "\Ud83e"}')


@pytest.mark.parametrize("number", [b"18446744073709551617", b"-" + b"9" * 300, b"1e999", b"-1E+400"])
def test_numbers_past_the_machine_word_keep_their_digits(number):
    raw = b'{"n":[%s,0.5]}' % number
    assert rawjson.encode(rawjson.decode(raw)) == raw
    assert rawjson.decode(raw) == rawjson.decode(raw)


def test_an_integer_too_long_to_convert_is_located_but_not_decoded():
    raw = b'{"n":%s}' % (b"7" * 5000)
    assert rawjson.members(raw) == {"n": slice(5, 5005)}
    with pytest.raises(MalformedError):
        rawjson.decode(raw)


@pytest.mark.parametrize(("value", "count"), [(0, 0), (12, 12), (-1, None), (True, None), (1.0, None), (2**53, None)])
def test_counts(value, count):
    assert rawjson.as_count(value) is count


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_json_saved_in_another_encoding(encoding):
    assert rawjson.decode(rawjson.as_utf8('{"text":"crème €"}'.encode(encoding))) == {"text": "crème €"}


def test_a_long_value_is_encoded_in_pieces_as_it_is_whole():
    value = {"type": "file", "é": [1, {}], "a": {}, "file": {"name": "ü", "data": 'ab"\n🌊' * rawjson.LONG}}
    pieces = list(rawjson.sorted_pieces(value))
    assert b"".join(pieces) == rawjson.encode_sorted(value)
    assert max(map(len, pieces)) < 3 * rawjson.LONG
