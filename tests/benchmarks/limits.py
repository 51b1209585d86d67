"""Sends input past each limit to a server whose memory is capped, and exits with 1 if any is mishandled. Linux only.

python -m tests.benchmarks.limits [--cap-mib 512]
"""

import argparse
import asyncio
import gzip
import io
import re
import resource
import sys
import tempfile
import time
import zlib
from pathlib import Path

import aiohttp
import brotli
from aiohttp import web

from memvouch.gateway.bodies import zstd
from tests.benchmarks.serving import Worker

MIB = 1 << 20
MODEL, NOTES, DOCUMENTS = "/v1/chat/completions", "/memvouch/v1/remember", "/memvouch/v1/documents"
_DEEP = b"[" * 100_000 + b"]" * 100_000


def _asking(content):
    return b'{"model":"gpt-5","messages":[{"role":"user","content":%s}]}' % content


async def _chunked():
    for _ in range(65):
        yield bytes(MIB)


def _bomb(feed, finish):
    return b"".join([*(feed(bytes(MIB)) for _ in range(1024)), finish()])


def cases():
    """A name, a path, a body, its encoding, and the status that is due. 200 means forwarded as it came."""
    yield "65 MiB, declared", MODEL, bytes(65 * MIB), "", 413
    yield "65 MiB, chunked", MODEL, _chunked(), "", 413
    deflate, br, zst = zlib.compressobj(1), brotli.Compressor(quality=1), zstd.ZstdCompressor()
    bombs = {"gzip": gzip.compress(bytes(128 * MIB)) * 8, "br": _bomb(br.process, br.finish)}
    bombs |= {"deflate": _bomb(deflate.compress, deflate.flush), "zstd": _bomb(zst.compress, zst.flush)}
    for encoding, bomb in bombs.items():
        yield f"1 GiB as {encoding}", MODEL, bomb, encoding, 413
    yield "100,000 nested brackets", MODEL, _asking(_DEEP), "", 200
    yield "100,000 blocks in a message", MODEL, _asking(b"[%s]" % b",".join([b'{"type":"x"}'] * 100_000)), "", 200
    yield "Memory API: 5 MiB", NOTES, bytes(5 * MIB), "", 413
    yield "Memory API: 1 GiB as gzip", NOTES, bombs["gzip"], "gzip", 413
    yield "Memory API: 100,000 nested brackets", NOTES, b'{"text":"a","metadata":{"a":%s}}' % _DEEP, "", 400
    form = aiohttp.FormData()
    form.add_field("file", io.BytesIO(b"a" * 51 * MIB), filename="a.txt")
    yield "A document of 51 MiB", DOCUMENTS, form, "", 413


class _Echo:
    """An upstream that parses nothing, and answers with the body that it got."""

    async def handle(self, request):
        return web.Response(body=await request.content.read())


def _mebibytes(pid, name):
    return int(re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) >> 10


async def run(folder, cap):
    await (runner := web.ServerRunner(web.Server((echo := _Echo()).handle))).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    echo.url, failed = f"http://127.0.0.1:{runner.addresses[0][1]}", False
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=30)) as session:
        server = Worker(session, echo, folder / "data")
        try:
            await server.start()
            resource.prlimit(server.pid, resource.RLIMIT_DATA, (cap * MIB, cap * MIB))
            await server.request("POST", MODEL, data=_asking(b'"Hello"'))
            for name, path, body, encoding, due in cases():
                headers, began = {"Content-Encoding": encoding} if encoding else {}, time.perf_counter()
                data = io.BytesIO(body) if isinstance(body, bytes) else body
                answer = await server.request("POST", path, data=data, headers=headers)
                is_right = answer.status == due and (due != 200 or answer.raw == body)
                failed |= not is_right
                took, state = time.perf_counter() - began, answer.headers.get("x-memvouch-state", "")
                print(f"{name:38}{answer.status} {state:18}{took * 1000:7.0f} ms{'' if is_right else '  WRONG'}")
            await server.remember("The server is still at work.")
            print(f"Peak resident memory: {_mebibytes(server.pid, 'VmHWM')} MiB, under a cap of {cap} MiB")
        finally:
            server.kill()
            await runner.cleanup()
    return failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cap-mib", type=int, default=512)
    with tempfile.TemporaryDirectory() as made:
        sys.exit(asyncio.run(run(Path(made), parser.parse_args().cap_mib)))
