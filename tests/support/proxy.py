"""The real proxy, in this process or in one of its own, with a client that speaks plain HTTP to it."""

import asyncio
import json
import os
import socket
import sys
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import msgspec

import memvouch
from memvouch.cli import assembly
from memvouch.settings import Settings
from tests.support import postgres
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT, MESSAGES, PATHS
from tests.support.provider import Seen

KEY = "provider-key-for-tests"
# Only a hung test ever waits this long. On a busy machine, embedding at its low priority can take over half a minute.
PATIENCE = 90


async def eventually(condition):
    """Waits until `condition()`, which may be a coroutine, is true, and returns its value."""
    pause = 0.005
    async with asyncio.timeout(PATIENCE):
        while True:
            value = condition()
            if value := await value if asyncio.iscoroutine(value) else value:
                return value
            await asyncio.sleep(pause)
            # Asking takes time from the work that is waited for.
            pause = min(pause * 1.5, 0.05)


def headers_for(protocol=None, **modes):
    """A provider's own headers, and ours: `lane_policy="blended"` is X-Memvouch-Lane-Policy."""
    ours = {f"X-Memvouch-{name.replace('_', '-')}": value for name, value in modes.items()}
    if protocol == MESSAGES:
        return {"x-api-key": KEY, "anthropic-version": "2023-06-01", **ours}
    return {"Authorization": f"Bearer {KEY}", **ours} if protocol else ours


@dataclass
class Answer:
    status: int
    headers: dict
    raw: bytes
    # The request that the provider answered, if it got that far.
    seen: Seen | None

    @property
    def json(self):
        return json.loads(self.raw)

    @property
    def state(self):
        return self.headers["x-memvouch-state"]

    @property
    def gate(self):
        return self.headers["x-memvouch-gate"]

    @property
    def saved(self):
        return int(self.headers["x-memvouch-tokens-original"]) - int(self.headers["x-memvouch-tokens-forwarded"])


class Proxy:
    """Extra keyword arguments become X-Memvouch headers: `partition="ana"`, `recall="off"`."""

    def __init__(self, session, provider, data):
        self.session, self.provider, self.data, self.url = session, provider, data, ""
        # Empty unless the store is in PostgreSQL.
        self.database_url = ""

    async def request(self, method, path, *, headers=None, **arguments):
        async with self.session.request(method, self.url + path, headers=headers, **arguments) as response:
            number, raw = response.headers.get("request-id"), await response.read()
        return Answer(response.status, response.headers, raw, number and self.provider.requests[int(number)])

    async def connect(self):
        """A reader and a writer, for what no HTTP client would send."""
        return await asyncio.open_connection("127.0.0.1", int(self.url.rpartition(":")[2]))

    def _arguments(self, conversation, data, headers, modes):
        own = {"Content-Type": "application/json", **headers_for(conversation.protocol, **modes)}
        return {"data": conversation.encoded() if data is None else data, "headers": own | (headers or {})}

    async def send(self, conversation, *, prefix="", path=None, data=None, headers=None, **modes):
        """Posts the conversation as it stands, or `data` in its place."""
        path = prefix + (path or PATHS[conversation.protocol])
        return await self.request("POST", path, **self._arguments(conversation, data, headers, modes))

    def open(self, conversation, **modes):
        """Like `send`, but gives aiohttp's response with its body still to be read."""
        arguments = self._arguments(conversation, None, None, modes)
        return self.session.post(self.url + PATHS[conversation.protocol], **arguments)

    async def turn(self, conversation, reply=None, **arguments):
        """Sends the conversation, which must succeed, and adds the reply to it."""
        if reply:
            self.provider.script(reply)
        answer = await self.send(conversation, **arguments)
        assert answer.status == 200, answer.raw
        conversation.take(answer.seen.answer)
        return answer

    async def say(self, conversation, content, reply=None, **arguments):
        return await self.turn(conversation.user(content), reply, **arguments)

    async def api(self, route, body=None, *, prefix="", **modes):
        """Calls the memory API: a POST if there is a body."""
        path, headers = f"{prefix}/memvouch/v1{route}", headers_for(**modes)
        return await self.request("GET" if body is None else "POST", path, headers=headers, json=body)

    async def _ok(self, route, body=None, **arguments):
        answer = await self.api(route, body, **arguments)
        assert answer.status == 200, answer.raw
        return answer.json

    async def chat(self, *turns, **arguments):
        """A new conversation, a request a turn: what the user says, the reply, and so on. Waits for the index."""
        conversation = Conversation(CHAT)
        for said, reply in zip_longest(turns[::2], turns[1::2]):
            await self.say(conversation, said, reply, **arguments)
        await self.indexed(**arguments)
        return conversation

    async def remember(self, text, fields=None, **arguments):
        return (await self._ok("/remember", {"text": text, **(fields or {})}, **arguments))["id"]

    async def verdict(self, query, fields=None, **arguments):
        """What /recall answers, once everything has been indexed."""
        await self.indexed(**arguments)
        return await self._ok("/recall", {"query": query, **(fields or {})}, **arguments)

    async def recall(self, query, fields=None, **arguments):
        return (await self.verdict(query, fields, **arguments))["evidence"]

    async def recalled(self, query, fields=None, **arguments):
        return [evidence["text"] for evidence in await self.recall(query, fields, **arguments)]

    async def versions(self, query, fields=None, **arguments):
        """For each piece of evidence, its text and then those that it replaced."""
        found = await self.recall(query, fields, **arguments)
        return [[each["text"] for each in (evidence, *evidence["previously"])] for evidence in found]

    async def profile(self, **arguments):
        await self.indexed(**arguments)
        parts = await self._ok("/profile", **arguments)
        return {name: [each["text"] for each in evidence] for name, evidence in parts.items()}

    async def reviews(self, state="open", **arguments):
        await self.indexed(**arguments)
        return (await self._ok(f"/reviews?state={state}", **arguments))["items"]

    async def status(self, **arguments):
        return await self._ok("/status", **arguments)

    async def forget(self, fields, **arguments):
        return await self._ok("/forget", fields, **arguments)

    async def erase(self, *ids, **arguments):
        return await self.forget({"ids": ids}, **arguments)

    async def purge(self, partition="default"):
        return await self._ok("/purge", {"confirm": partition}, partition=partition)

    async def ids_of(self, text, **arguments):
        return [source["id"] for source in await self.sources(**arguments) if text in source["text"]]

    async def indexed(self, **arguments):
        async def is_done():
            return not (await self._ok("/status", **arguments))["pending"]

        await eventually(is_done)

    async def sources(self, **arguments):
        """Oldest first."""
        return (await self._ok("/sources?limit=500", **arguments))["items"][::-1]

    async def texts(self, **arguments):
        return [source["text"] for source in await self.sources(**arguments)]

    async def receipts(self, **arguments):
        """Oldest first."""
        return (await self._ok("/receipts?limit=500", **arguments))["items"][::-1]

    async def receipt(self, answer, **arguments):
        return await self._ok(f"/receipts/{answer.headers['x-memvouch-receipt']}", **arguments)

    async def proof(self, answer, **arguments):
        return await self._ok(f"/receipts/{answer.headers['x-memvouch-receipt']}/proof", **arguments)

    def on_disk(self):
        """Every byte in the data directory. Of PostgreSQL, every row that can be read."""
        rows = postgres.every_row(self.database_url) if self.database_url else b""
        return rows + b"".join(path.read_bytes() for path in self.data.iterdir() if not path.name.endswith("-shm"))


class InProcess(Proxy):
    def __init__(self, session, provider, data, tokenizer, settings, model=None):
        super().__init__(session, provider, data)
        self.tokenizer, self.memory, self._running = tokenizer, None, AsyncExitStack()
        self._model = model
        self._settings = {"offline": True, "openai": f"{provider.url}/v1", "anthropic": provider.url, **settings}

    async def start(self):
        self.settings = msgspec.convert({**self._settings, "data": str(self.data)}, Settings)
        listener = self._running.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        serving = assembly.serving(self.settings, listener, self.tokenizer, self._model)
        self.memory = await self._running.enter_async_context(serving)
        return self

    async def stop(self):
        await self._running.aclose()

    async def restart(self, **settings):
        """Nothing survives but the data directory. The port changes."""
        await self.stop()
        self._settings |= settings
        await self.start()


class Subprocess(Proxy):
    """`memvouch serve --offline`. What it writes to standard error is in `log`."""

    def __init__(self, session, provider, data, flags, environment):
        super().__init__(session, provider, data)
        self._flags, self._environment, self._process = flags, environment, None
        self._log = data.with_name(f"{data.name}.log")
        # Called in the new process at each start, before the server runs.
        self.confine = None

    @property
    def pid(self):
        return self._process.pid

    @property
    def log(self):
        return self._log.read_text()

    async def start(self):
        command = [sys.executable, "-m", "memvouch", "serve", "--offline", "--port", "0", "--data", str(self.data)]
        command += ["--openai", f"{self.provider.url}/v1", "--anthropic", self.provider.url, *self._flags]
        environment = {**os.environ, "PYTHONPATH": str(Path(memvouch.__file__).parents[1]), **self._environment}
        with self._log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                *command, env=environment, stdout=asyncio.subprocess.PIPE, stderr=log, preexec_fn=self.confine
            )
        greeting = (await asyncio.wait_for(self._process.stdout.readline(), PATIENCE)).decode()
        assert "http://" in greeting, self.log
        self.url = greeting.split()[-1]

        async def is_ready():
            return (await self.request("GET", "/readyz")).status == 200

        await eventually(is_ready)
        return self

    async def stop(self):
        if self._process and self._process.returncode is None:
            self._process.terminate()
            await self._process.wait()

    async def kill(self):
        self._process.kill()
        await self._process.wait()
