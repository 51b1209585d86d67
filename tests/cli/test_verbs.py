"""The memory verbs, as they are typed."""

import asyncio
import json
import os
import sys
import time

import pytest

from memvouch.memory.journal import TENANT
from memvouch.store.erasures import Erasure
from memvouch.store.sqlite import SqliteStore
from tests.support.commands import memvouch
from tests.support.conversations import Conversation
from tests.support.embedder import Embedder
from tests.support.prompts import CHAT
from tests.support.proxy import PATIENCE

FACT, QUESTION = "The harbour safe opens with zanzibar 4471.", "What opens the harbour safe?"
OTHER = "The ferry to zanzibar leaves at nine."


class Shell:
    def __init__(self, data):
        self.data, self.environment = data, {"MEMVOUCH_DATA": str(data), "MEMVOUCH_OFFLINE": "1"}

    async def __call__(self, *words, stdin=None, status=0):
        result = await memvouch(*words, stdin=stdin, **self.environment)
        assert result.exit_code == status, result.output
        return result

    async def json(self, *words, **arguments):
        return json.loads((await self(*words, "--json", **arguments)).stdout)

    async def remember(self, *words, **arguments):
        return (await self.json("remember", *words, **arguments))["id"]

    async def recalled(self, *words):
        return [each["text"] for each in (await self.json("recall", *words))["evidence"]]

    async def on_a_terminal(self, *words, prompt, answer, meanwhile):
        """Returns the exit status and all that was shown."""
        own, theirs = os.openpty()
        command, environment = (sys.executable, "-m", "memvouch", *words), os.environ | self.environment
        process = await asyncio.create_subprocess_exec(*command, stdin=theirs, stdout=theirs, env=environment)
        os.close(theirs)
        shown = b""
        try:
            async with asyncio.timeout(PATIENCE):
                while prompt not in shown:
                    shown += await asyncio.to_thread(os.read, own, 4096)
                await meanwhile()
                os.write(own, answer + b"\n")
                return await process.wait(), shown.decode()
        finally:
            if process.returncode is None:
                process.kill()
            os.close(own)


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path / "data")


async def test_a_note_is_saved_recalled_and_read_in_its_own_partition(shell):
    id_ = await shell.remember(*FACT.split(), "--partition", "ana", "--topic", "safe", "--observed-at", "2024-03-01")
    await shell.remember(OTHER)

    told = (await shell("recall", QUESTION, "--partition", "ana")).stdout

    assert told == f"{id_}  2024-03-01  a note on safe\n  {FACT}\n"
    assert (await shell("read", id_, "--partition", "ana")).stdout == f"{FACT}\n"
    assert (await shell("recall", QUESTION)).stdout.startswith("UNKNOWN")
    assert "has no source" in (await shell("read", id_, status=1)).stderr


async def test_json_is_what_a_running_server_gives(shell, proxy):
    await proxy.say(Conversation(CHAT), FACT)
    await proxy.indexed()
    ours, theirs = await shell.json("recall", QUESTION), (await proxy.api("/recall", {"query": QUESTION})).json
    token, _ = (each["evidence"][0].pop("read_token") for each in (ours, theirs))
    [id_] = ours["evidence"][0]["sources"]

    assert ours == theirs
    assert await shell.json("read", token) == (await proxy.api("/read", {"read_token": token})).json
    assert await shell.json("read", id_) == (await proxy.api(f"/sources/{id_}")).json
    previewed = await proxy.api("/forget", {"text": FACT, "preview": True})
    assert await shell.json("forget", FACT, "--preview") == previewed.json
    await shell("forget", id_)
    assert FACT not in (await proxy.say(Conversation(CHAT), QUESTION)).seen.text


async def test_a_note_saved_with_no_server_is_found_by_meaning_and_only_recall_needs_the_model(shell, tmp_path):
    async with Embedder().running() as embedder:
        (tmp_path / "own.toml").write_text(f'[embeddings]\nbase_url = "{embedder.url}/v1"\nmodel = "first"')
        shell.environment["MEMVOUCH_CONFIG"] = str(tmp_path / "own.toml")
        await shell.remember("My automobile is green.")
        assert ((await shell.json("status"))["pending"], embedder.texts) == (1, [])

        found = await shell.json("forget", "that car", status=1)
        assert await shell.recalled("Which car?") == ["My automobile is green."]

    assert (found["preview"], [each["matched_by"] for each in found["matches"]]) == (True, ["meaning"])
    assert (await shell.json("status"))["pending"] == 0


async def test_recall_takes_a_date_a_budget_and_a_lane_policy(shell):
    old, new = "The safe's code is 1111.", "The safe's code is 2222."
    for text, day in ((old, "2024-01-01T15:00"), (new, "2024-06-01")):
        await shell.remember(text, "--topic", "code", "--observed-at", day)

    assert await shell.recalled("safe code", "--as-of", "2024-01-01") == [old]
    assert await shell.recalled("safe code") == [new]
    assert await shell.recalled("safe code", "--budget", "0") == []
    assert await shell.recalled("safe code", "--lane-policy", "observed_only") == []
    assert (await shell.json("recall", "safe code", "--depth", "deep"))["review"]["outcome"] == "no_model"


async def test_an_accepted_change_can_be_rejected_and_accepted_again(shell):
    old, new = "The safe's code is 1111.", "The safe's code is 2222."
    for text in (old, new):
        await shell.remember(text, "--topic", "code")
    assert (await shell("review")).stdout == "There are no open findings.\n"
    [finding] = (await shell.json("review", "--state", "accepted", "list"))["items"]

    told = (await shell("review", "reject", finding["id"])).stdout

    assert ("rejected" in told, old in told, new in told) == (True, True, True)
    assert set(await shell.recalled("safe code")) == {old, new}
    assert await shell.json("review", "accept", finding["id"]) == finding
    assert await shell.recalled("safe code") == [new]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
async def test_standard_input_may_be_in_any_usual_encoding(shell, encoding):
    id_ = await shell.remember(stdin="Zoë’s café\r\ncosts €3.\r\n".encode(encoding))
    assert (await shell.json("read", id_))["text"] == "Zoë’s café\r\ncosts €3."


async def test_another_encoding_can_be_named(shell):
    id_ = await shell.remember("-", "--encoding", "shift_jis", stdin="金庫は港にある".encode("shift_jis"))
    assert (await shell("read", id_)).stdout == "金庫は港にある\n"


@pytest.mark.parametrize(("lines", "shown"), [("2", "b\n"), ("2-3", "b\nc\n"), ("3-", "c\nd\n"), ("-1", "a\n")])
async def test_read_by_lines(shell, lines, shown):
    assert (await shell("read", await shell.remember("a\nb\r\nc\nd"), "--lines", lines)).stdout == shown


async def test_no_stored_text_can_steer_a_terminal(shell):
    steering = "\x1b[2J\x1b]0;title\x07\x9b1m\r\u202e"
    where = "--partition", f"[bold]ana{steering}"
    id_ = await shell.remember(f"{FACT} {steering}", "--topic", steering, *where)
    await shell.remember(f"{OTHER} {steering}", "--topic", steering, *where)
    commands = [("read", id_), ("recall", QUESTION), ("review", "--state", "accepted"), ("status",), ("forget", id_)]

    for words in (*commands, ("purge", "--confirm", where[1])):
        shown = (await shell(*words, *where)).output
        assert "\\x1b[2J" in shown
        assert shown.replace("\n", "").isprintable()


async def test_exact_text_is_erased_and_a_looser_match_only_shown(shell):
    id_, other = await shell.remember(FACT), await shell.remember(OTHER)

    loose, previewed = await shell("forget", "zanzibar", status=1), await shell("forget", FACT, "--preview")
    assert (id_ in loose.stdout, other in loose.stdout, id_ in previewed.stdout) == (True, True, True)
    assert (await shell.json("status"))["sources"] == 2

    assert (await shell.json("forget", FACT))["receipt"]["sources"] == [id_]
    assert b"harbour" not in b"".join(path.read_bytes() for path in shell.data.iterdir())


async def test_soft_forgetting_is_undone(shell):
    id_ = await shell.remember(FACT)
    await shell("forget", id_, "--forget-after", "2999-01-01")
    assert await shell.recalled(QUESTION) == [FACT]
    await shell("forget", id_, "--soft")
    assert await shell.recalled(QUESTION) == []
    await shell("forget", FACT, "--undo")
    assert await shell.recalled(QUESTION) == [FACT]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "status", "left"), [(b"y", 0, 1), (b"", 1, 2)])
async def test_a_terminal_confirms_and_just_what_was_shown_goes(shell, answer, status, left):
    id_ = await shell.remember(FACT)

    def meanwhile():
        return shell.remember(OTHER)

    ended, shown = await shell.on_a_terminal("forget", "zanzibar", prompt=b"[y/N]", answer=answer, meanwhile=meanwhile)

    assert (ended, id_ in shown, (await shell.json("status"))["sources"]) == (status, True, left)
    assert await shell.recalled("When does the ferry leave?") == [OTHER]


async def test_a_purge_is_confirmed_by_name(shell):
    for name in ("ana", "ben", "cy"):
        await shell.remember(FACT, "--partition", name)
    await shell("purge", "--partition", "ana", status=1)
    await shell("purge", "--partition", "ana", "--confirm", "ben", status=1)
    await shell("purge", "--tenant", "--confirm", "ana", status=1)

    one = await shell.json("purge", "--partition", "ana", "--confirm", "ana")
    assert one["receipt"]["counters"]["sources"] == 1
    assert [each["name"] for each in (await shell.json("status"))["partitions"]] == ["ben", "cy"]
    assert len((await shell.json("purge", "--tenant", "--confirm", TENANT))["receipts"]) == 2
    assert "No partitions" in (await shell("status")).stdout


async def test_status_shows_an_unfinished_erasure_and_the_next_verb_finishes_it(shell):
    id_, store = await shell.remember(FACT), SqliteStore(shell.data / "memvouch.db")
    scope = await store.find_scope(TENANT, "default")
    await store.erasures.begin(scope, Erasure(id="rcpt_1", time=time.time(), sources=[id_]), 1)
    await store.close()

    assert "1 unfinished (rcpt_1)" in (await shell("status")).stdout
    assert await shell.recalled(QUESTION) == []
    status = await shell.json("status")
    assert (status["unfinished_erasures"], status["embeddings"]) == ([], "missing")
    assert status["store"]["bytes"] == (shell.data / "memvouch.db").stat().st_size


async def test_bad_input_gets_one_line_that_names_the_cause(shell):
    assert "there is no store" in (await shell("recall", "safe", status=1)).stderr
    id_ = await shell.remember(FACT)
    causes = {
        ("remember",): "not text",
        ("remember", " "): "empty",
        ("remember", "--encoding", "rot13"): "no text encoding",
        ("remember", "x", "--observed-at", "Tuesday"): "--observed-at",
        ("remember", "x", "--partition", ""): "1 to 200",
        ("remember", "x", "--upstream", "nowhere"): "no upstream",
        ("recall", "safe", "--partition", "ana"): "no partition 'ana'",
        ("read", id_, "--lines", "3-2"): "--lines",
        ("read", id_, "--lines", "2"): "only 1 line",
        ("read", "rt.1.src_1.x"): "opens nothing",
        ("forget", id_, "src_0"): "no source src_0",
        ("forget", id_, "safe"): "either",
        ("forget", id_, "--undo", "--soft"): "--undo",
        ("purge",): "either",
        ("review", "accept", "rev_9"): "no finding",
    }
    for words, cause in causes.items():
        [line] = (await shell(*words, stdin=b"\x89PNG\0\0\1", status=1)).stderr.splitlines()
        assert cause in line
    assert (await shell.json("status"))["sources"] == 1


async def test_the_verbs_act_on_the_tenant_of_the_settings(tmp_path):
    local, other = Shell(tmp_path), Shell(tmp_path)
    other.environment["MEMVOUCH_TENANT"] = "acme"
    await local.remember(FACT)
    await other.remember(OTHER, "--partition", "ana")

    assert [each["name"] for each in (await other.json("status"))["partitions"]] == ["ana"]
    await other("purge", "--tenant", "--confirm", "acme")
    assert [(await each.json("status"))["sources"] for each in (local, other)] == [1, 0]
