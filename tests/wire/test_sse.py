from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvouch.wire.sse import EventSplitter
from tests.seeded import seeded


def events(*chunks):
    splitter = EventSplitter()
    return [event for chunk in chunks for event in splitter.feed(chunk)] + splitter.close()


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_a_stream_cut_at_any_two_places(newline):
    stream = "\ufeffdata: Zoë\n\n: ping\n\nevent: e\ndata:a\ndata:  b\n\ndata: 🌊\n\n".encode().replace(b"\n", newline)
    for second in range(len(stream) + 1):
        for first in range(second + 1):
            found = events(stream[:first], stream[first:second], stream[second:])
            assert found == ["Zoë".encode(), b"a\n b", "🌊".encode()]


@seeded
@given(
    st.lists(st.text("ad: \x0b\x0c\x85\u2028é", min_size=1, max_size=8), max_size=4),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.lists(st.integers(0, 80), max_size=8),
)
def test_only_cr_and_lf_end_a_line(payloads, newline, cuts):
    stream = "".join(f"data: {payload}{newline * 2}" for payload in payloads).encode()
    chunks = [stream[start:stop] for start, stop in pairwise([0, *sorted(cuts), None])]
    assert events(*chunks) == [payload.encode() for payload in payloads]


@seeded
@given(st.lists(st.sampled_from([b"data: a", b"data: ", b"\n\n", b"\n\ndata: ", b"\n", b"\r", b": c"]), max_size=8))
def test_whole_events_read_as_they_do_byte_by_byte(pieces):
    stream = b"data: " + b"".join(pieces) + b"\n\n"
    assert events(stream) == events(*(bytes([each]) for each in stream))


def test_an_event_is_given_as_soon_as_its_blank_line_begins():
    splitter = EventSplitter()
    assert splitter.feed(b"data: 1\r\n") == []
    assert splitter.feed(b"\r") == [b"1"]
    assert splitter.feed(b"\n") == []


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r", b"\r\n"])
def test_a_last_event_without_its_blank_line(ending):
    assert events(b"data: last" + ending) == [b"last"]


def test_comments_and_other_fields_are_no_events():
    assert events(b": data: no\n\nid: 4\nretry: 9\n\ndatabase: no\n\n") == []
