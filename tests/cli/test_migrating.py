import json

import pytest

from tests.support import postgres
from tests.support.conversations import Conversation, extends, long_loop
from tests.support.prompts import CHAT, MESSAGES
from tests.support.tampering import tamper

FACT, QUESTION = "The harbour safe opens with zanzibar 4471.", "What opens the harbour safe?"
ERASED, ODD = "The gate code is kept by Omar in Tromsø.", "A note with \0 and \uffff0000 in it."


@pytest.fixture
def migrate(run, tmp_path, database_url):
    return lambda *flags: run("migrate", "--data", tmp_path / "data", "--database", database_url, *flags)


async def test_everything_goes_on_in_postgresql_as_it_was(start_proxy, embedder, run, migrate, database_url):
    settings = {"embeddings": {"base_url": f"{embedder.url}/v1", "model": "toy"}}
    proxy, talk = await start_proxy(**settings), long_loop(MESSAGES)
    for text in (FACT, ODD, "The car is in the barn.", "I live in Bergen.", "I live in Oslo now."):
        await proxy.remember(text)
    await proxy.erase(await proxy.remember(ERASED))
    await proxy.remember(FACT, partition="gone")
    await proxy.purge("gone")
    await proxy.turn(talk, "Done.")
    last = await proxy.say(talk, QUESTION)

    async def state(of):
        found = [await of.versions(query) for query in (QUESTION, "Where is my automobile?", "Where do I live?")]
        return found, await of.sources(), await of.receipts(), await of.proof(last)

    before = await state(proxy)
    assert all(before[0])
    assert "in use" in (await migrate()).stderr
    await proxy.stop()
    log = json.loads((proxy.data / "memvouch.checkpoint.json").read_text())["log"]

    moved = await migrate()

    assert (moved.exit_code, "read each back" in moved.stdout, postgres.PASSWORD in moved.output) == (0, True, False)
    again = await start_proxy(database=database_url, **settings)
    assert await state(again) == before
    following = await again.say(talk, "Go on.")
    assert (following.state, extends(following.seen, last.seen)) == ("replayed", True)
    await again.say(Conversation(CHAT), ERASED)
    await again.erase(*await again.ids_of("zanzibar"))
    assert (await again.ids_of("Tromsø"), await again.recalled("zanzibar")) == ([], [])
    await again.remember("The tide turns at six.")
    assert await again.recalled("When does the tide turn?") == ["The tide turns at six."]
    assert json.loads(await again.memory.ledger.checkpoint())["log"] == log
    assert (await run("receipts", "verify", "--data", again.data, "--database", database_url)).exit_code == 0

    # To repeat it brings nothing back.
    assert json.loads((await migrate("--json")).stdout)["moved_before"]
    assert b"zanzibar" not in postgres.every_row(database_url)
    # The file's log must not go on under the same name.
    await (await proxy.start()).remember("The file is served again.")
    assert json.loads(await proxy.memory.ledger.checkpoint())["log"] != log
    await proxy.stop()
    assert "has changed since" in (await migrate()).stderr


async def test_a_move_that_cannot_be_whole_leaves_the_database_as_it_was(
    proxy, start_proxy, run, migrate, database_url
):
    await proxy.remember(FACT)
    await proxy.stop()
    empty = postgres.every_row(database_url)

    tamper(proxy, "UPDATE sources SET scope = 'one'")
    assert "a row of `sources` is damaged" in (await migrate()).stderr
    tamper(proxy, "UPDATE sources SET scope = 1")
    with postgres.as_superuser(database_url) as db:
        db.execute(
            """CREATE FUNCTION garble() RETURNS trigger LANGUAGE plpgsql
               AS 'BEGIN NEW.text = upper(NEW.text); RETURN NEW; END';
               CREATE TRIGGER garble BEFORE INSERT ON sources FOR EACH ROW EXECUTE FUNCTION garble()"""
        )
    assert "`sources` did not arrive as it was sent" in (await migrate()).stderr
    assert postgres.every_row(database_url) == empty
    with postgres.as_superuser(database_url) as db:
        db.execute("DROP TRIGGER garble ON sources")

    other = await start_proxy(data=proxy.data.with_name("other"), database=database_url)
    await other.remember("Another store.")
    assert "stop it first" in (await migrate()).stderr
    await other.stop()
    assert "holds another store" in (await migrate()).stderr
    assert "no store at" in (await migrate("--from", "none.db")).stderr
    assert "--database postgresql://" in (await run("migrate", "--data", proxy.data)).stderr
