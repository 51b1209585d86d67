import json
from itertools import count

import pytest

from tests.support.conversations import Conversation
from tests.support.prompts import CHAT
from tests.support.tampering import tamper


class Operator:
    """Runs commands on a proxy's data directory, and `verify` on files."""

    def __init__(self, run, proxy, folder):
        self._run, self.proxy, self._folder, self._numbers = run, proxy, folder, count()

    async def run(self, *words):
        return await self._run(*words, "--data", self.proxy.data)

    async def output(self, *words):
        result = await self.run(*words)
        assert result.exit_code == 0, result.output
        return result.stdout

    async def json(self, *words):
        return json.loads(await self.output(*words))

    async def ledger(self):
        """The header, then a line for each entry."""
        return [json.loads(line) for line in (await self.output("ledger", "export")).splitlines()]

    def file(self, content):
        """A tuple is written as JSON Lines."""
        if not isinstance(content, bytes):
            values = content if isinstance(content, tuple) else [content]
            content = "".join(f"{json.dumps(value)}\n" for value in values).encode()
        path = self._folder / f"{next(self._numbers)}.json"
        path.write_bytes(content)
        return path

    async def verify(self, content, keys, *flags, checkpoint=None):
        held = ["--checkpoint", self.file(checkpoint)] if checkpoint else []
        return await self._run("verify", self.file(content), "--keys", self.file(keys), *held, *flags)

    async def problems(self, content, keys, *flags, checkpoint=None):
        return _problems(await self.verify(content, keys, "--json", *flags, checkpoint=checkpoint))

    async def problems_in_store(self):
        return _problems(await self.run("receipts", "verify", "--json"))

    def tamper(self, statements):
        tamper(self.proxy, statements)

    async def work(self):
        """Makes seven entries: save, request, request, save, recall, erasure, request."""
        proxy = self.proxy
        await proxy.remember("The ferry leaves from pier 4.", partition="ines")
        await proxy.say(Conversation(CHAT), "Which pier does the ferry leave from?", partition="ines")
        await proxy.say(Conversation(CHAT, model="modèle"), "Good evening.", partition="omar")
        note = await proxy.remember("The gate code is kept by Omar.", partition="omar")
        await proxy.recall("Who keeps the gate code?", partition="omar")
        await proxy.api("/forget", {"ids": [note]}, partition="omar")
        await proxy.say(Conversation(CHAT), "Good night.", partition="ines")


def _problems(result):
    report = json.loads(result.stdout)
    assert (result.exit_code, report["verified"]) == ((1, False) if report["problems"] else (0, True))
    return [(each["code"], each["index"], each["id"]) for each in report["problems"]]


@pytest.fixture
async def operator(run, proxy, tmp_path):
    found = Operator(run, proxy, tmp_path)
    await found.work()
    return found


@pytest.fixture
async def keys(operator):
    return await operator.json("signing-key")
