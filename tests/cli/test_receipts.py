import json
import os
import subprocess
import sys

import pytest

from memvouch.receipts import signing
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT
from tests.support.tampering import tamper


@pytest.fixture
async def ids(proxy):
    """The receipts of three requests, oldest first. The second recalled a note; the third is another partition's."""
    await proxy.remember("The ferry leaves from pier 4.", partition="ines")
    answers = [
        await proxy.say(Conversation(CHAT), "Good morning.", partition="ines"),
        await proxy.say(Conversation(CHAT), "Which pier does the ferry leave from?", partition="ines"),
        await proxy.say(Conversation(CHAT, model="[bold]é\x1b[2J"), "Good evening.", partition="omar"),
    ]
    return [answer.headers["x-memvouch-receipt"] for answer in answers]


@pytest.fixture
def receipts(run, proxy):
    return lambda *arguments: run("receipts", "--data", proxy.data, *arguments)


async def test_the_list_has_whole_ids_newest_first_and_nothing_that_steers_a_terminal(receipts, ids):
    listed = (await receipts()).stdout
    assert [line.split()[0] for line in listed.splitlines()] == ["receipt", *ids[::-1]]
    assert "[bold]é [2J" in listed
    assert (await receipts("list")).stdout == listed


@pytest.mark.parametrize("form", ["{}", "list {}", "{} list"])
async def test_options_count_before_and_after_the_subcommand(receipts, proxy, ids, form):
    result = await receipts(*form.format("--json --partition ines --limit 1").split())
    assert json.loads(result.stdout) == [(await proxy.receipts(partition="ines"))[1]]


async def test_what_is_shown_can_be_verified_elsewhere(receipts, proxy, ids):
    receipt = json.loads((await receipts("show", f" {ids[1].upper()} ")).stdout)
    proof = json.loads((await receipts("show", ids[1], "--proof")).stdout)
    assert signing.problem(receipt, signing.from_jwks((await proxy.api("/keys")).json)) == ""
    assert (signing.sha256(proof), len(proof["injected"])) == (receipt["proof_sha256"], 1)


async def test_a_locale_that_has_only_ascii(proxy, ids):
    def printed(*arguments):
        command = [sys.executable, "-m", "memvouch", "receipts", "--data", proxy.data, *arguments]
        return subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})

    assert rb"[bold]\xe9" in printed()
    assert json.loads(printed("show", ids[2]))["model"] == "[bold]é\x1b[2J"


async def test_verify_needs_no_server(receipts, proxy, ids):
    await proxy.stop()
    for arguments, count in ((["verify"], 4), (["--partition", "ines", "verify"], 2), (["verify", ids[0]], 1)):
        result = await receipts(*arguments)
        assert (result.exit_code, result.stdout.count("\n")) == (0, 1)
        assert result.stdout.startswith(f"{count} entr")


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("UPDATE receipts SET signed = replace(signed, 'complete', 'refused') WHERE number = 3", "signature does not"),
        ("UPDATE receipts SET signed = (SELECT signed FROM receipts WHERE number = 2) WHERE number = 3", "another"),
        ("UPDATE receipts SET signed = '{}' WHERE number = 3", "unknown key"),
        ("UPDATE receipts SET signed = '{' WHERE number = 3", "cannot be read"),
        ("UPDATE receipts SET signed = 7 WHERE number = 3", "cannot be read"),
        ("UPDATE receipts SET edit = '' WHERE number = 3", "proof has been changed"),
        ("UPDATE edits SET proof = replace(proof, 'src_', 'src_0')", "proof has been changed"),
        ("UPDATE edits SET proof = '['", "cannot be read"),
        ("DELETE FROM edits", "proof has been changed"),
    ],
)
async def test_tampering_is_found_and_crashes_nothing(receipts, proxy, ids, statement, problem):
    await proxy.stop()
    tamper(proxy, statement)
    result = await receipts("verify")
    assert (result.exit_code, result.stderr) == (1, "memvouch: not verified: 1 problem\n")
    assert result.stdout.startswith(f"entry 2 ({ids[1]}): ")
    assert problem in result.stdout
    assert ids[1] in (await receipts()).stdout
    for arguments in (["--json"], ["show", ids[1]], ["show", ids[1], "--proof"]):
        shown = await receipts(*arguments)
        assert shown.exit_code == 0 or "damaged" in shown.stderr


async def test_what_is_not_there(receipts, ids):
    for arguments, complaint in (
        (["show", "rcpt_0"], "no receipt 'rcpt_0'"),
        (["verify", "\udcff"], "no receipt"),
        (["verify", ids[0], "--partition", "omar"], "in that partition"),
        (["--partition", "nobody"], "no partition 'nobody'"),
    ):
        result = await receipts(*arguments)
        assert (result.exit_code, result.stdout) == (1, "")
        assert complaint in result.stderr


async def test_an_empty_ledger(receipts):
    assert (await receipts()).stdout == "No receipts yet.\n"
    assert json.loads((await receipts("--json")).stdout) == []


async def test_a_missing_store_is_not_made(run, tmp_path):
    result = await run("receipts", MEMVOUCH_DATA=str(tmp_path / "absent"))
    assert result.exit_code == 1
    assert f"there is no store at {tmp_path / 'absent'}" in result.stderr
    assert list(tmp_path.iterdir()) == []
