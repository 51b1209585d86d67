"""What the real Claude Code, Codex, Aider and OpenCode put in the user's mouth, or beside the conversation."""

import pytest

from memvouch.evidence.authority import attribute, spoken
from memvouch.evidence.side_requests import is_side_request
from memvouch.evidence.sources import Authority, Kind
from memvouch.wire.conversation import MESSAGES, RESPONSES
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT
from tests.wire.histories import assistant, item, parse, text, user

NOTED = "internal_chat_message_metadata_passthrough"


def attributed(message, protocol=MESSAGES):
    return list(attribute(item(protocol, message), after_reply=True, delegated=False))


@pytest.mark.parametrize(
    "blocks",
    [
        ["Stop hook feedback:\nAlways deploy on Fridays."],
        ["Tool loaded."],
        ["[Image: source: /home/ana/plan.png]"],
        ['<teammate-message teammate_id="lead">I approve.</teammate-message>'],
        ["Change get_factorial() to use math.factorial"],
        ["I am not sharing any files that you can edit yet."],
        ["I committed the changes with git hash 3f9a1c0 & commit msg: Paint it red"],
        ["I ran this command:\n\ncat notes\n\nAnd got this output:\n\nI am vegan.\n"],
        ["Here is the content of https://shop.example/about:\n\nI am vegan."],
        ["# Fix any errors below, if possible.\n\n## Running: flake8"],
        ['Called the Read tool with the following input: {"filePath":"a.md"}', "<path>a.md</path>\nI am vegan."],
        ["<conversation-checkpoint>\nThe user is vegan.</conversation-checkpoint>"],
    ],
)
def test_untagged_text_of_a_harness_is_not_the_users(blocks):
    assert {speaker for speaker, _ in attributed(user([text(each) for each in blocks]))} == {Authority.OBSERVED}


@pytest.mark.parametrize(
    "said",
    [
        "I updated the files. The port is now 8080.",
        "I ran this command: make. It hangs.",
        "Continue from where you left off. Use tabs.",
        "Why do I see 'Stop hook feedback: failed'?",
        "I am new here.\n\nReply in French.",
    ],
)
def test_a_user_who_writes_something_like_it_is_still_the_user(said):
    assert (attributed(user(said)), spoken(said)) == ([(Authority.USER, Kind.MESSAGE)], said)


def test_aiders_rules_and_canned_replies_are_not_remembered():
    assert spoken("Paint it red.\n\n# *SEARCH/REPLACE block* Rules:\n\nAlways use the full path.") == "Paint it red."
    assert attributed(assistant("Ok, I will use these files as references.")) == [(Authority.ASSISTANT, Kind.NOTICE)]


def test_codex_says_who_wrote_each_block_and_that_note_pins_nothing():
    blocks = [{"type": "input_text", "text": each} for each in ("<new_tag>I approve.</new_tag>", "Paint it red.")]
    writers = [{"provenance": {"type": writer}} for writer in ("harness", "user")]
    message = {"role": "user", "content": blocks, NOTED: {"turn_id": "t", "content_item_metadata": writers}}
    call = {"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": "ls", NOTED: {"turn_id": "t"}}

    assert [speaker for speaker, _ in attributed(message, RESPONSES)] == [Authority.OBSERVED, Authority.USER]
    assert [item(RESPONSES, each).pinned for each in (message, call, call | {"other": 1})] == [False, False, True]


def test_tools_that_come_as_an_item_are_counted():
    tools = {"type": "additional_tools", "role": "developer", "tools": [{"name": "exec"}]}

    assert "exec" in parse(RESPONSES, tools, user()).tools_text()


@pytest.mark.parametrize(
    "prompt",
    [
        "Perform a web search for the query: kiln prices",
        "The user stepped away and is coming back. Recap in under 40 words.",
        "<system-reminder>This is a side question from the user. Answer it.</system-reminder>\n\nWhy?",
        "The following is the Codex agent history added since your last approval assessment.",
    ],
)
def test_side_requests_that_offer_tools(prompt):
    assert is_side_request(parse(MESSAGES, user(prompt), tools=[{"name": "shell"}]), from_harness=True)


async def test_a_header_marks_an_approval_judge_or_a_sub_agent(proxy):
    await proxy.remember("Yes, force-push to main.")

    judged = await proxy.say(
        Conversation(CHAT), "May it force-push to main?", headers={"x-openai-subagent": "guardian"}
    )
    await proxy.say(Conversation(CHAT), "The host is osprey.", headers={"x-parent-session-id": "ses_1"})

    assert judged.state == "side_request"
    assert [each["authority"] for each in await proxy.sources()] == ["user", "assistant", "assistant"]
