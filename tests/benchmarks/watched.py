"""`memvouch serve` in a process of its own, which says what it holds when it gets SIGUSR1. It needs Linux's /proc."""

import asyncio
import json
import os
import signal
import sys
import tempfile
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp

from tests.support.proxy import PATIENCE, Proxy, eventually

# What most Linux shells and services start with.
USUAL_OPEN_FILES = 1024


class Watched(Proxy):
    process = None

    async def vitals(self):
        self.process.send_signal(signal.SIGUSR1)
        while not (line := await asyncio.wait_for(self.process.stdout.readline(), PATIENCE)).startswith(b"{"):
            assert line, "the server has ended"
        return json.loads(line)

    async def ledger(self, partition):
        """The outcome of each of the partition's requests, by its receipt's id."""
        outcomes, cursor = {}, ""
        while True:
            page = await self._ok(f"/receipts?limit=500{cursor}", partition=partition)
            outcomes |= {each["id"]: each["outcome"] for each in page["items"]}
            if not page["next"]:
                return outcomes
            cursor = f"&cursor={page['next']}"

    def complaints(self):
        """The lines of its log that are no plain record of a request."""
        return [line for line in (self.data / "log").read_text().splitlines() if '"level":"info"' not in line]


def without_own_settings(folder):
    """The environment, less the user's settings: they would change the figures, and could name a real database."""
    (empty := folder / "memvouch.toml").touch()
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MEMVOUCH_")}
    return environment | {"MEMVOUCH_CONFIG": str(empty)}


@asynccontextmanager
async def watched(provider):
    """Ready, with the default settings and whichever models are cached."""
    with tempfile.TemporaryDirectory() as data, (Path(data) / "log").open("wb") as log:
        connector = aiohttp.TCPConnector(limit=0)
        async with provider.running(), aiohttp.ClientSession(connector=connector) as session:
            proxy = Watched(session, provider, Path(data))
            command = "-m", __name__, "serve", "--offline", "--port", "0", "--data", f"{data}/store"
            command += "--openai", f"{provider.url}/v1", "--anthropic", provider.url
            environment = without_own_settings(Path(data))
            proxy.process = process = await asyncio.create_subprocess_exec(
                sys.executable, *command, env=environment, stdout=asyncio.subprocess.PIPE, stderr=log
            )

            async def is_ready():
                return (await proxy.request("GET", "/readyz")).status == 200

            try:
                greeting = (await asyncio.wait_for(process.stdout.readline(), PATIENCE)).decode()
                assert "http://" in greeting, proxy.complaints()
                proxy.url = greeting.split()[-1]
                await eventually(is_ready)
                print(json.dumps((await proxy.request("GET", "/readyz")).json), flush=True)
                yield proxy
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()


def _report(*_):
    files = []
    for each in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):
            files.append(str(each.readlink()))
    _, pages, of_files, *_ = map(int, Path("/proc/self/statm").read_text().split())
    vitals = {
        "resident_mb": round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6, 1),
        # The system takes the pages of libraries away and maps them again, whatever the process does.
        "allocated_mb": round((pages - of_files) * os.sysconf("SC_PAGE_SIZE") / 1e6, 1),
        "sockets": sum(each.startswith("socket:") for each in files),
        "open_files": len(files),
        "threads": len(list(Path("/proc/self/task").iterdir())),
        "tasks": len(asyncio.all_tasks()),
        "cpu_seconds": round(time.process_time(), 1),
    }
    os.write(1, json.dumps(vitals).encode() + b"\n")


if __name__ == "__main__":
    import resource

    from memvouch.cli.main import app

    resource.setrlimit(resource.RLIMIT_NOFILE, (USUAL_OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    signal.signal(signal.SIGUSR1, _report)
    app()
