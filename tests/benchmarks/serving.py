"""The server in a process of its own, in front of the mock provider."""

import asyncio
import multiprocessing
import os
import signal
import socket
import time
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import msgspec

from memvouch.cli import serve
from memvouch.settings import Settings
from tests.support.provider import Provider
from tests.support.proxy import Proxy

# Importing takes longer than all the rest of a start, so each server is forked from a process that has done it.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__, "genai_prices.data"])


def _time_turns(longest, last=None):
    """Comes round each millisecond, so that whatever holds the event loop lies between two calls."""
    now = time.thread_time(), time.perf_counter()
    for at, (before, after) in enumerate(zip(last or now, now, strict=True)):
        longest[at] = max(longest[at], after - before)
    asyncio.get_running_loop().call_later(0.001, _time_turns, longest, now)


def _work(settings, listener, longest_turn):
    if hasattr(signal, "SIGUSR1"):
        signal.signal(signal.SIGUSR1, lambda *_: _time_turns(longest_turn))
    with Path(f"{settings.data}.log").open("ab") as log:
        os.dup2(log.fileno(), 2)
    serve.work(settings, listener)


class Worker(Proxy):
    """What `memvouch serve` runs. It recalls by words alone and estimates its counts, so it has nothing to load."""

    _process = None

    async def start(self):
        settings = {"data": str(self.data), "openai": f"{self.provider.url}/v1", "anthropic": self.provider.url}
        settings |= {"offline": True, "embeddings": {"model": ""}, "tokenizer_dir": str(self.data.parent)}
        settings["database"] = self.database_url
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            self._longest_turn = _PROCESSES.RawArray("d", 2)
            given = msgspec.convert(settings, Settings), listener, self._longest_turn
            self._process = _PROCESSES.Process(target=_work, args=given)
            self._process.start()
        assert (await self.request("GET", "/healthz")).json["status"] == "ok"

    @property
    def pid(self):
        return self._process.pid

    def time_turns(self):
        os.kill(self.pid, signal.SIGUSR1)

    def longest_turn(self):
        """Of its event loop since the last call, in seconds of the loop's own CPU time and by the clock."""
        longest, self._longest_turn[:] = self._longest_turn[:], (0, 0)
        return longest

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.join()


@asynccontextmanager
async def server(data, provider=None):
    """Not started yet."""
    async with (provider or Provider()).running() as provider, aiohttp.ClientSession() as session:
        proxy = Worker(session, provider, data)
        try:
            yield proxy
        finally:
            proxy.kill()
