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
