"""The server in a process of its own, in front of the mock provider."""

import multiprocessing
import os
import socket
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


def _work(settings, listener):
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
            self._process = _PROCESSES.Process(target=_work, args=(msgspec.convert(settings, Settings), listener))
            self._process.start()
        assert (await self.request("GET", "/healthz")).json["status"] == "ok"

    @property
    def pid(self):
        return self._process.pid

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.join()


@asynccontextmanager
async def server(data):
    """Not started yet."""
    async with Provider().running() as provider, aiohttp.ClientSession() as session:
        proxy = Worker(session, provider, data)
        try:
            yield proxy
        finally:
            proxy.kill()
