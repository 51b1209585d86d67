import json
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from memvouch.wire import crowding
from tests.seeded import seeded

TEXTS = st.text('\\",[{\na', max_size=6)
VALUES = st.recursive(TEXTS | st.none(), lambda v: st.lists(v) | st.dictionaries(TEXTS, v), max_leaves=8)


def count(value):
    if not isinstance(value, list | dict):
        return 0
    return max(1, len(value)) + sum(map(count, value.values() if isinstance(value, dict) else value))


@seeded
@given(VALUES, st.integers(1, 9))
def test_what_is_in_a_string_does_not_count_wherever_a_piece_ends(value, piece):
    for most in (count(value), count(value) - 1):
        with patch.multiple(crowding, MOST_VALUES=most, NEVER_CROWDED=0, _PIECE=piece):
            assert crowding.is_crowded(json.dumps(value).encode()) == (most < count(value))


def test_an_escaped_quote_hides_no_values_in_utf_16():
    assert crowding.is_crowded(('["\\"",' + "0," * crowding.MOST_VALUES + "0]").encode("utf-16"))
