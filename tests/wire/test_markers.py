import json

import pytest

from memvouch.wire import markers
from memvouch.wire.conversation import CHAT, MESSAGES
from tests.wire.histories import assistant, parse, text, user

SHORT = {"cache_control": {"type": "ephemeral"}}
HOUR = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "sig"}
LAST = user([text("Go on.", **SHORT)])


def marked(conversation, position=0, *, skip_last_block=False):
    return markers.add(conversation, conversation.request.body, position, skip_last_block=skip_last_block)


@pytest.mark.parametrize("marker", [SHORT, HOUR])
def test_a_new_marker_is_like_the_next_one(marker):
    rest = [assistant([text("Hi", **marker)]), LAST]
    conversation = parse(MESSAGES, user("Hello"), *rest, system=[text("Be kind.", **HOUR)])
    assert json.loads(marked(conversation))["messages"] == [user([text("Hello", **marker)]), *rest]


@pytest.mark.parametrize("short", ["", "system", "message", "top"])
def test_the_marked_parts_hold_every_marker(short):
    system, message, top = (SHORT if place == short else HOUR for place in ("system", "message", "top"))
    conversation = parse(MESSAGES, user("Unmarked"), user([text("b", **message)]), system=[text("a", **system)], **top)
    parts = markers.marked_parts(conversation)
    assert markers.last_an_hour(parts) == (not short)
    assert b"Unmarked" not in parts


def test_a_top_level_marker_counts_as_the_next():
    conversation = parse(MESSAGES, user([text("a"), text("b")]), assistant(), user(), **HOUR)
    assert json.loads(marked(conversation, skip_last_block=True))["messages"][0] == user([text("a", **HOUR), text("b")])


@pytest.mark.parametrize(
    ("conversation", "position"),
    [
        pytest.param(parse(MESSAGES, user(), assistant(), user()), 0, id="the client uses none"),
        pytest.param(parse(CHAT, user(), assistant(), LAST), 0, id="another protocol"),
        pytest.param(parse(MESSAGES, user(), LAST, system=[text("a", **SHORT)] * 3), 0, id="no free slot"),
        pytest.param(parse(MESSAGES, user(), system=[text("a", **SHORT)]), 0, id="none follows"),
        pytest.param(parse(MESSAGES, LAST, assistant(), LAST), 0, id="marked already"),
        pytest.param(parse(MESSAGES, user(), assistant([THOUGHT]), LAST), 1, id="thinking"),
        pytest.param(parse(MESSAGES, user(), assistant(""), LAST), 1, id="empty text"),
    ],
)
def test_where_no_marker_is_added(conversation, position):
    assert marked(conversation, position) == conversation.request.body


@pytest.mark.parametrize(("used", "expected"), [([], False), ([HOUR, HOUR], True), ([HOUR, SHORT], False)])
def test_the_history_lasts_an_hour_only_if_every_marker_does(used, expected):
    # What a message merely quotes is no marker.
    blocks = [text(json.dumps(HOUR)), *(text("a", **marker) for marker in used)]
    assert markers.last_an_hour(parse(MESSAGES, user(blocks)).request.body) is expected


@pytest.mark.parametrize("note", ["}", '"}', "{", "\\"])
def test_a_marker_is_copied_whole_whatever_its_strings_hold(note):
    marker = {"cache_control": {"type": "ephemeral", "note": note}}
    conversation = parse(MESSAGES, user("Hello"), assistant([text("Hi", **marker)]), LAST)
    assert json.loads(marked(conversation))["messages"][0] == user([text("Hello", **marker)])
