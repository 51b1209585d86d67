"""Records a small store in the current format, for test_formats.py: `python -m tests.store.record_format`.

formats/N.sql is the store, and formats/N.json is what its client sent and was told. Neither is ever
written again: they stand for the files that users have.
"""

import asyncio
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import aiohttp

from memvouch.gateway.callers import Right
from memvouch.memory.tokens import Tokenizer
from tests.support.conversations import Conversation, prose
from tests.support.keys import host, new_key
from tests.support.prompts import CHAT, MESSAGES, RESPONSES
from tests.support.provider import Provider
from tests.support.proxy import InProcess
from tests.support.replies import Reply

FOLDER = Path(__file__).with_name("formats")
PARTITION = "boatyard/inès"
NOTE = {
    "text": "The launch is booked for Monday at the Søndervig slipway.",
    "topic": "launch",
    "observed_at": "2025-03-02",
    "metadata": {"tugs": 2},
    "idempotency_key": "booking-1",
}
DOCUMENT = {"name": "tides/spring.md", "text": "# Tides\n\nThe spring tide floods the slipway at noon.\n"}


def _histories():
    """Each with its compression mode. Between them they get a digest on either side, a stub and stripped thinking."""
    chat = Conversation(CHAT).user("Help me plan the boat shed.").assistant("Gladly.")
    chat.user("The roof must be cedar shingle.").assistant(prose(1, 14))
    chat.user("And the doors?").assistant(prose(2, 18))
    yield chat.user("Go on.").assistant("That is all."), "on"
    for protocol, compress in ((RESPONSES, "strict"), (MESSAGES, "on")):
        loop = Conversation(protocol, agent=True).user("Survey the notes folder.").step(prose(protocol, 32))
        yield loop.assistant("It is read.").user("Anything else?").assistant("No.", thinking="All done."), compress


async def _use(proxy):
    await proxy.api("/remember", NOTE, partition=PARTITION)
    await proxy.remember("The spare key is under the anchor.", partition="neighbour")
    talks = []
    for talk, compress in _histories():
        question, reply = "When is the launch booked?", Reply("Monday.", thinking="As noted.")
        answer = await proxy.say(talk, question, reply, partition=PARTITION, compress=compress)
        assert answer.state == "folded_and_injected", f"the {talk.protocol} history is too short to fold"
        talks.append(
            {"protocol": talk.protocol, "fields": talk.fields, "items": talk.items, "shown": answer.seen.items}
        )
    await proxy.indexed(partition=PARTITION)
    recorded = {
        "partition": PARTITION,
        "note": NOTE,
        "conversations": talks,
        "sources": await proxy.sources(partition=PARTITION),
        "receipts": [receipt["id"] for receipt in await proxy.receipts(partition=PARTITION)],
    }
    document = (await proxy.api("/documents", DOCUMENT, partition="library")).json
    await proxy.indexed(partition="library")
    await proxy.request("PUT", "/p/library/memvouch/v1/settings", json={"recall_tokens": 900})
    await proxy.api("/stats")
    await host(proxy)
    key = await new_key(proxy, scopes=Right, requests_per_minute=100_000, tokens_per_month=10**9)
    master_key = (proxy.data / "master-key").read_text("ascii")
    return recorded | {"document": DOCUMENT | {"id": document["id"]}, "key": key, "master_key": master_key}


def _literal(value):
    if isinstance(value, bytes):
        # JSON stays legible, and half the size.
        is_json = value.startswith(b'{"') and value.endswith(b"}")
        return f"CAST({_literal(value.decode())} AS BLOB)" if is_json else f"X'{value.hex()}'"
    if isinstance(value, str):
        return "'{}'".format(value.replace("'", "''"))
    return "NULL" if value is None else repr(value)


def _dump(database, version):
    """`iterdump` cannot restore FTS5 tables on every Python, so the tables behind them are filled directly."""
    yield f"PRAGMA user_version = {version};"
    kinds = dict(database.execute("SELECT name, type FROM pragma_table_list"))
    for name, sql in database.execute("SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'").fetchall():
        if kinds.get(name) != "shadow":
            yield f"{sql};"
        if kinds.get(name) in ("table", "shadow"):
            for row in database.execute(f"SELECT * FROM {name}"):
                yield f"REPLACE INTO {name} VALUES ({', '.join(map(_literal, row))});"


async def _written(data):
    async with Provider().running() as provider, aiohttp.ClientSession() as session:
        # With nothing kept, a short history is enough to fold.
        proxy = await InProcess(session, provider, data, Tokenizer(), {"fold": {"keep_tokens": 0}}).start()
        try:
            return await _use(proxy)
        finally:
            await proxy.stop()


def main():
    with tempfile.TemporaryDirectory() as data:
        client = asyncio.run(_written(Path(data)))
        with closing(sqlite3.connect(Path(data) / "memvouch.db")) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            texts = {"sql": "\n".join(_dump(database, version)), "json": json.dumps(client, ensure_ascii=False)}
    if (FOLDER / f"{version}.sql").exists():
        raise SystemExit(f"format {version} has been recorded already")
    for suffix, text in texts.items():
        (FOLDER / f"{version}.{suffix}").write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    main()
