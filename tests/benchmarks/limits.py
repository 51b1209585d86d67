"""Gives input past each limit to a server and to commands whose memory is capped. Linux only.

    python -m tests.benchmarks.limits [--cap-mib 512] [--only TEXT]

The exit status is 1 if any is mishandled. A model request that is `unparsed` must reach the upstream as it came.
"""

import argparse
import asyncio
import io
import re
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import aiohttp
from aiohttp import web

from tests.benchmarks import excess
from tests.benchmarks.excess import API, MIB, MODEL, Case
from tests.benchmarks.serving import Worker
from tests.benchmarks.watched import without_own_settings
from tests.support.proxy import eventually

_HELLO = excess.asking(b'"Hello"')


def _checksum(body):
    return b"%d" % zlib.crc32(body)


class _Echo:
    """An upstream that parses nothing, and answers with a checksum of the body that it got."""

    url = ""

    async def handle(self, request):
        return web.Response(body=_checksum(await request.content.read()))


class _Trial:
    def __init__(self, server, folder, options):
        self.server, self.folder, self.options, self.has_failed = server, folder, options, False

    def cap(self, pid=0):
        resource.prlimit(pid, resource.RLIMIT_DATA, (self.options.cap_mib * MIB,) * 2)

    def note(self, name, result, began, wrong):
        self.has_failed |= bool(wrong)
        took = (time.perf_counter() - began) * 1000
        print(f"  {name:36}{result:28}{took:7.0f} ms{f'  WRONG: {wrong}' if wrong else ''}", flush=True)

    async def send(self, case):
        if self.options.only not in case.name:
            return
        data, began = io.BytesIO(case.body) if isinstance(case.body, bytes) else case.body, time.perf_counter()
        try:
            answer = await self.server.request(case.method, case.path, data=data, headers=case.headers)
        except (aiohttp.ClientError, TimeoutError) as error:
            self.note(case.name, "no answer", began, type(error).__name__)
            return
        state = answer.headers.get("x-memvouch-state", "")
        is_said = (state == case.said and answer.raw == _checksum(case.body)) or case.said.encode() in answer.raw
        wrong = "" if answer.status == case.status and is_said else repr(answer.raw[:160])
        self.note(case.name, f"{answer.status} {state}", began, wrong)

    async def overload(self):
        """Bodies that are announced and never sent take up a worker's 1,000 MB."""
        writers = [(await self.server.connect())[1] for _ in range(15)]
        for writer, size in zip(writers, [64 * MIB] * 14 + [1_000_000_000 - 14 * 64 * MIB], strict=True):
            writer.write(f"POST {MODEL} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {size}\r\n\r\n".encode())
        await eventually(self.is_full)
        await self.send(Case("Over 1,000 MB under way", MODEL, _HELLO, 503, "overloaded"))
        for writer in writers:
            writer.close()

    async def is_full(self):
        return (await self.server.request("POST", f"{API}/read", data=b"{}")).status == 503

    async def allowances(self):
        for flag, path, body, code in (
            ("--requests-per-minute", f"{API}/remember", b'{"text":"One."}', "rate_limit_exceeded"),
            ("--tokens-per-day", MODEL, _HELLO, "token_budget_exceeded"),
            ("--megabytes", f"{API}/remember", b'{"text":"%s"}' % (b"\\t" * MIB + b"Two."), "storage_quota_exceeded"),
        ):
            if self.options.only in (name := f"A key's {flag}"):
                headers = {"X-Memvouch-Key": self.memvouch("keys", "create", flag[2:], flag, "1").stdout.strip()}
                await self.server.request("POST", path, data=io.BytesIO(body), headers=headers)
                await self.send(Case(name, path, body, 429, code, headers))

    def memvouch(self, *words, stdin=None):
        environment = without_own_settings(self.folder) | {"MEMVOUCH_DATA": str(self.server.data)}
        environment |= {"MEMVOUCH_OFFLINE": "true"}
        arguments = {"env": environment, "stdin": stdin, "capture_output": True, "text": True, "preexec_fn": self.cap}
        return subprocess.run([sys.executable, "-m", "memvouch", *words], check=False, **arguments)

    def give(self, name, command, content, said):
        if self.options.only in name:
            (path := self.folder / "given").write_bytes(content)
            with path.open("rb") as file:
                began = time.perf_counter()
                done = self.memvouch(*(word.format(path) for word in command.split()), stdin=file)
            is_right = done.returncode and said in done.stdout + done.stderr
            self.note(name, f"exit {done.returncode}", began, "" if is_right else repr(done.stderr[-200:]))


def _peak_mebibytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) >> 10


async def run(folder, options):
    await (runner := web.ServerRunner(web.Server((echo := _Echo()).handle))).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    echo.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=30)) as session:
        trial = _Trial(server := Worker(session, echo, folder / "data"), folder, options)
        try:
            await server.start()
            trial.cap(server.pid)
            await server.request("POST", MODEL, data=_HELLO)
            for cases in (excess.model_requests, excess.memory_calls, excess.other_surfaces):
                print(cases.__name__.replace("_", " ").capitalize())
                for case in cases():
                    await trial.send(case)
            await server.remember("The server is still at work.")
            print("Load and rate")
            await trial.overload()
            await trial.allowances()
            print(f"The server's peak: {_peak_mebibytes(server.pid)} MiB resident, under a cap of {options.cap_mib}")
        finally:
            server.kill()
            await runner.cleanup()
    print("Commands, with their start")
    for each in excess.files():
        trial.give(*each)
    return trial.has_failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cap-mib", type=int, default=512)
    parser.add_argument("--only", default="", metavar="TEXT", help="the cases with this in their names")
    with tempfile.TemporaryDirectory() as made:
        sys.exit(asyncio.run(run(Path(made), parser.parse_args())))
