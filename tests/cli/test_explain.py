import ast
import inspect
import json
import re

import pytest

from memvouch.cli.explain import words
from memvouch.context import policy
from memvouch.evidence import gate
from memvouch.gateway import editor, folding, recalling
from memvouch.wire import chat, messages, responses
from tests.support.conversations import Conversation, long_chat, long_loop
from tests.support.prompts import CHAT
from tests.support.tampering import tamper


@pytest.fixture
def explain(run, proxy):
    async def explained(answer, *flags):
        result = await run("explain", answer.headers["x-memvouch-receipt"], "--data", proxy.data, *flags)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout) if "--json" in flags else result.stdout

    return explained


async def rewrite(proxy, answer, **fields):
    tamper(proxy, "UPDATE receipts SET signed = ?", json.dumps(await proxy.receipt(answer) | fields).encode())


async def ask_about_the_ferry(proxy, **modes):
    note = await proxy.remember("The ferry leaves from pier 4. [bold]\x1b[2J", **modes)
    conversation = Conversation(CHAT, model="gpt-5")
    return note, conversation, await proxy.say(conversation, "Which pier does the ferry leave from?", **modes)


async def test_what_was_recalled_and_what_was_refused(proxy, explain):
    weak = await proxy.remember("The pier was painted in June.", partition="ines")
    note, conversation, answer = await ask_about_the_ferry(proxy, partition="ines")
    shown = await explain(answer)
    recalled, refused = shown.partition("\nRecalled\n")[2].split("\nRefused\n")
    assert "in partition ines" in shown
    assert words.STATES["injected"] in shown
    assert "without memvouch: a loss of 0.0" in shown
    assert re.search(
        rf'{note}  a saved note, \d{{4}}-.* UTC\n.*"The ferry leaves.*\[bold\] \[2J"\n +relevance \d+%', recalled
    )
    assert weak in refused
    assert words.RULINGS["low_relevance"] in refused

    later = await explain(await proxy.say(conversation, "Thanks.", partition="ines"), "--json")
    assert (later["recalled"], [each["id"] for each in later["recalled_earlier"]]) == ([], [note])


async def test_what_left_is_grouped_by_grade_with_its_cover(proxy, explain):
    answer = await proxy.say(long_chat(CHAT), "And the roof?", recall="off")
    covers, receipt = (await proxy.proof(answer))["removed"], await proxy.receipt(answer)
    brief, full, found = [await explain(answer, *flags) for flags in ((), ("--all",), ("--json",))]
    assert covers
    for cover in covers:
        tokens = receipt["tokens"]["by_grade"][cover["grade"]]
        assert re.search(
            rf"{len(cover['sources'])} sources?, {tokens:,} tokens, covered by {cover['covered_by']}", brief
        )
        assert words.GRADES[cover["grade"]] in brief
        assert all(id_ in full for id_ in cover["sources"])
    assert "more, which --all lists" in brief
    assert "--all" not in full
    assert words.FOLDS[receipt["fold"]] in brief
    listed = {each["grade"]["word"]: [source["id"] for source in each["sources"]] for each in found["removed"]}
    assert listed == {cover["grade"]: cover["sources"] for cover in covers}


async def test_what_was_elided(proxy, explain):
    conversation = long_loop(CHAT)
    for item in conversation.items:
        if item["role"] == "assistant":
            item["vendor_field"] = "pins its step, so only the output can go"
    answer = await proxy.turn(conversation)
    elided, shown = (await proxy.proof(answer))["elided"], (await explain(answer, "--all")).partition("\nElided\n")[2]
    assert elided
    assert re.findall(r"(src_\w+)  a tool's output", shown) == elided


@pytest.mark.parametrize(
    ("statement", "status"),
    [("DELETE FROM sources WHERE id = ?", "gone"), ("UPDATE sources SET status = 'withheld' WHERE id = ?", "withheld")],
)
async def test_a_source_that_is_gone_or_withheld_is_shown_as_such(proxy, explain, statement, status):
    note, _, answer = await ask_about_the_ferry(proxy)
    tamper(proxy, statement, note)
    shown, found = await explain(answer), await explain(answer, "--json")
    assert f"{note}  {status}: " in shown
    assert found["recalled"][0]["source"]["status"] == status
    assert "pier 4" not in shown + json.dumps(found)


async def test_an_unknown_word_is_shown_as_it_is_and_a_known_warning_is_explained(proxy, explain):
    answer = await proxy.say(Conversation(CHAT), "Good morning.")
    await rewrite(proxy, answer, gate="new_reason", warnings=["history_exceeds_window"], cost=None, added_later=1)
    shown = await explain(answer)
    assert "gate     new_reason\n" in shown
    assert words.WARNINGS["history_exceeds_window"] in shown
    assert "unknown: this model's prices are not known" in shown
    assert "Refused: nothing" in shown


async def test_a_missing_store_or_a_missing_or_damaged_receipt_is_one_line(proxy, run, tmp_path):
    answer = await proxy.say(Conversation(CHAT), "Good morning.")
    await rewrite(proxy, answer, cost={"spent": "much", "baseline": "1"})
    id_, database = answer.headers["x-memvouch-receipt"], f"sqlite:///{proxy.data / 'memvouch.db'}"
    for arguments, problem in (
        ((id_, "--data", tmp_path / "none"), "there is no store"),
        (("rcpt_0", "--data", proxy.data), "there is no receipt"),
        ((id_, "--database", database), "is damaged"),
    ):
        result = await run("explain", *arguments)
        [line] = result.stderr.splitlines()
        assert (result.exit_code, problem in line) == (1, True)


def test_a_pointer_is_recoverable_and_nothing_is_called_preserved():
    assert "recoverable" in words.GRADES["pointer"].lower()
    assert "preserved" not in inspect.getsource(words).lower()


@pytest.mark.parametrize(
    "code",
    [
        gate,
        policy,
        folding,
        recalling,
        editor,
        chat.Chat.restraints,
        messages.Messages.restraints,
        responses.Responses.restraints,
    ],
    ids=lambda code: getattr(code, "__qualname__", code.__name__),
)
def test_every_reason_in_the_code_has_a_sentence(code):
    source = inspect.getsource(code)
    tree = ast.parse(source if inspect.ismodule(code) else f"if True:\n{source}")
    reasons = {each.value for each in ast.walk(tree) if isinstance(each, ast.Constant) and isinstance(each.value, str)}
    reasons = {each for each in reasons if re.fullmatch(r"[a-z]+(_[a-z]+)+", each)}
    # An event of the log, and a field of a request.
    reasons -= {"editor_failed", "fallback_credit_token"}
    assert reasons
    assert reasons - {*words.GATES, *words.FOLDS} == set()
