import io

import pytest

from memvouch.cli.logs import values


@pytest.mark.parametrize("chunk", range(1, 12))
def test_an_array_is_read_alike_wherever_the_buffer_ends(chunk, monkeypatch):
    monkeypatch.setattr(values, "_CHUNK", chunk)
    stream = io.BufferedReader(io.BytesIO(b'[123456, -1.5e+3, {"a": true}, "text", 7]'))

    assert [value.json for value in values.read(stream)] == [123456, -1500.0, {"a": True}, "text", 7]


def test_a_number_of_thousands_of_digits_does_not_hide_the_rest_of_an_array():
    stream = io.BufferedReader(io.BytesIO(b'[{"n": %s}, "after"]' % (b"9" * 5000)))

    assert [value.json for value in values.read(stream)][1:] == ["after"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (b'{"a": [\n1],\n"b": 2}\n{"c": 3}', [(1, {"a": [1], "b": 2}), (4, {"c": 3})]),
        (b'{"a":\n{"b": 2}\n{"c": 3}', [(1, None), (2, {"b": 2}), (3, {"c": 3})]),
        (b'{\n{"b": 2}\n', [(1, None), (2, {"b": 2})]),
        (b'{\n "a": oops,\n "b": 2\n}\n{\n "c": 3\n}', [(2, None), (5, {"c": 3})]),
    ],
)
def test_a_value_may_span_lines_and_a_damaged_one_takes_no_other_with_it(written, expected):
    assert [(each.number, each.json) for each in values.read(io.BufferedReader(io.BytesIO(written)))] == expected
