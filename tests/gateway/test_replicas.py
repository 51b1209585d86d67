"""Proxies that share a PostgreSQL database, and nothing else."""

import asyncio
import json
from itertools import pairwise

import pytest
from typer.testing import CliRunner

from memvouch.cli.main import app
from tests.support import postgres
from tests.support.conversations import Conversation, extends, long_loop
from tests.support.faults import recovered
from tests.support.prompts import CHAT, MESSAGES
from tests.support.proxy import eventually

FACT, QUESTION = "The harbour safe opens with zanzibar 4471.", "What opens the harbour safe?"


@pytest.fixture
async def replicas(start_proxy, database_url, tmp_path):
    """Each has made a signing key of its own."""
    return [await start_proxy(data=tmp_path / name, database=database_url) for name in ("one", "two")]


async def command(proxy, *words):
    words = [*words, "--data", str(proxy.data), "--database", proxy.database_url]
    return await asyncio.to_thread(CliRunner().invoke, app, words, catch_exceptions=False)


async def problems(proxy):
    return {
        each["code"] for each in json.loads((await command(proxy, "receipts", "verify", "--json")).stdout)["problems"]
    }


async def forks(proxy):
    return [json.loads(each.signed) for each in await proxy.memory.store.ledger.unscoped(["fork"])]


async def test_either_continues_a_conversation_with_the_same_view(replicas):
    await replicas[0].remember(FACT)
    talk = long_loop(MESSAGES)
    answers = [await replicas[0].turn(talk, "Done."), await replicas[1].say(talk, QUESTION)]
    for n in range(4):
        answers.append(await replicas[n % 2].say(talk, f"Go on with step {n}."))

    assert [answer.state for answer in answers] == ["folded", "injected", *["replayed"] * 4]
    assert all(extends(later.seen, earlier.seen) for earlier, later in pairwise(answers))


async def test_the_first_edit_wins_and_an_erasure_on_one_reaches_the_other(replicas):
    one, two = replicas
    id_, talk = await one.remember(FACT), Conversation(CHAT).user(QUESTION)

    answers = await asyncio.gather(*(each.send(talk) for each in (one, two) * 2))
    assert len({answer.seen.raw for answer in answers}) == 1
    talk.take(answers[0].seen.answer)
    assert "zanzibar" in (await two.say(talk, "Thank you.")).seen.text
    await one.erase(id_)

    assert "zanzibar" not in (await two.say(talk, "Say it again.")).seen.text
    assert await two.recalled("zanzibar") == []
    assert b"zanzibar" not in two.on_disk()


async def test_one_ledger_holds_what_several_keys_have_signed(replicas, start_proxy, tmp_path, caplog):
    one, two = replicas
    for _ in range(2):
        await asyncio.gather(*(each.say(Conversation(CHAT), "Good morning.") for each in replicas * 4))
        await asyncio.gather(*(each.memory.ledger.checkpoint() for each in replicas))
    assert await problems(one) >= {"untrusted_key"}

    assert (await command(one, "signing-key", "endorse", two.memory.signer.key_id)).exit_code == 0
    assert await problems(one) == set()
    (tmp_path / "ledger").write_text((await command(one, "ledger", "export")).stdout)
    (tmp_path / "keys").write_text((await command(one, "signing-key")).stdout)
    verified = CliRunner().invoke(app, ["verify", str(tmp_path / "ledger"), "--keys", str(tmp_path / "keys")])
    assert verified.exit_code == 0, verified.output
    assert (await one.memory.store.ledger.own.head()).size == 17

    # A new replica has no copy of the last checkpoint, and that is no sign of a restore.
    await start_proxy(data=tmp_path / "three", database=one.database_url)
    assert (await forks(one), "signing_key_differs" in caplog.messages) == ([], True)


async def test_a_restored_database_forks_the_log_once_and_is_held_to_later_erasures(
    replicas, start_proxy, new_database, tmp_path
):
    id_, url = await replicas[0].remember(FACT), replicas[0].database_url
    for each in replicas:
        await each.memory.ledger.checkpoint()
        await each.stop()
    backup = new_database(template=postgres.name_in(url))
    await (await replicas[0].start()).erase(id_)
    await replicas[0].stop()

    restored = [await start_proxy(data=each.data, database=backup) for each in replicas]
    for each in restored * 3:
        await each.say(Conversation(CHAT), "Good morning.")
        await each.memory.ledger.checkpoint()

    assert b"zanzibar" not in restored[1].on_disk()
    assert len(await forks(restored[0])) == 1


async def test_workers_and_commands_use_the_database_and_never_show_its_password(spawn_proxy, database_url, tmp_path):
    proxy = await spawn_proxy("--workers", "2", MEMVOUCH_DATABASE=database_url)
    await proxy.remember(FACT)
    answers = await asyncio.gather(*(proxy.say(Conversation(CHAT), QUESTION, capture="off") for _ in range(6)))

    status, exported = await command(proxy, "status"), await command(proxy, "export", "-")
    backup = await command(proxy, "backup", str(tmp_path / "backup.zip"))

    assert all("zanzibar" in answer.seen.text for answer in answers)
    assert (await problems(proxy), "zanzibar" in exported.stdout) == (set(), True)
    assert "postgresql://memvouch@" in status.stdout
    assert (backup.exit_code, "pg_dump" in backup.stderr) == (1, True)
    await proxy.stop()
    assert postgres.PASSWORD not in status.output + proxy.log
    assert postgres.PASSWORD.encode() not in proxy.on_disk()
    assert not list(proxy.data.glob("*.db"))


@pytest.fixture(scope="module")
def own_cluster(cluster):
    """One that can be stopped under nobody else's feet."""
    own = postgres.Cluster()
    try:
        yield own.ready()
    finally:
        own.remove()


async def test_a_server_that_hangs_or_crashes_degrades_requests_and_loses_no_receipt(start_proxy, own_cluster):
    url = own_cluster.url(postgres.name_in(own_cluster.new_database()), connect_timeout=2)
    proxy, talk = await start_proxy(database=url), Conversation(CHAT)
    await proxy.remember(FACT)
    answers = [await proxy.say(talk, QUESTION)]

    with own_cluster.frozen():
        answers += [await proxy.say(talk, "And then?"), await proxy.say(talk, "And after that?")]
        refused = await proxy.api("/remember", {"text": "This is refused."})
        # The cause is the silence or a connection that timed out, whichever was noticed last.
        assert (refused.status, refused.state) == (503, "store_unavailable")

    async def all_are_stored():
        return len((await proxy.api("/receipts")).json.get("items", ())) == len(answers)

    await eventually(all_are_stored)
    await asyncio.to_thread(own_cluster.stop)
    answers.append(await proxy.say(talk, "Are you there?"))
    await asyncio.to_thread(own_cluster.start)
    await eventually(all_are_stored)
    await recovered(proxy)
    answers.append(await proxy.say(talk, "Good."))

    assert [answer.state for answer in answers] == ["injected", "degraded", "degraded", "degraded", "replayed"]
    assert all("zanzibar" in answer.seen.text for answer in answers)
    assert await problems(proxy) == set()
