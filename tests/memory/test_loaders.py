"""A process that is stopped while its model loads ends as it would have afterwards, and does not crash."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import msgspec
import pytest

from memvouch.settings import EmbeddingSettings, Settings
from tests.support.proxy import PATIENCE, eventually

# The load never ends, and keeps going in and out of ONNX Runtime.
ENDLESS_LOAD = """
import os, pathlib
from memvouch.memory.embedding.local import LocalModel

def calibrate(model, texts, real=LocalModel.vectors):
    pathlib.Path(__file__).with_name(f"{os.getpid()}.loading").touch()
    while True:
        real(model, texts)

LocalModel.vectors = calibrate
"""
NO_PATIENCE = "from memvouch.cli import stdio_memory; stdio_memory._CATCH_UP_SECONDS = 0"
ENDING = """
import atexit, sys, threading
from memvouch.memory import loaders

with loaders.abandoned_at_exit():
    atexit.register(print, "tidied", end="")
    loaders.start(threading.Event().wait)
    {ending}
"""


@pytest.fixture
def loading(tmp_path, model_folder):
    """Runs Python, gives its process and a way to wait for the loads, and then expects a clean end."""

    async def begun(processes=1):
        await eventually(lambda: len(list(tmp_path.glob("*.loading"))) == processes)

    @asynccontextmanager
    async def run(*arguments, also=""):
        (tmp_path / "sitecustomize.py").write_text(ENDLESS_LOAD + also)
        own = {"PYTHONPATH": str(tmp_path), "HF_HUB_CACHE": str(model_folder.parents[2])}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(sys.executable, *arguments, env=os.environ | own, **pipes)
        try:
            async with asyncio.timeout(PATIENCE):
                yield process, begun
                _, log = await process.communicate()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        assert (process.returncode, [line for line in log.splitlines() if not line.startswith(b"{")]) == (0, [])

    return run


@pytest.mark.parametrize("workers", [1, 2])
async def test_serve(loading, provider, tmp_path, workers):
    flags = ["--offline", "--port", "0", "--data", str(tmp_path / "data"), "--workers", str(workers)]
    flags += ["--openai", f"{provider.url}/v1", "--anthropic", provider.url]
    async with loading("-m", "memvouch", "serve", *flags) as (process, begun):
        await begun(workers)
        process.terminate()


async def test_the_proxy_that_wrap_leaves_running(loading, provider, tmp_path, model_folder):
    upstreams = {"openai": f"{provider.url}/v1", "anthropic": provider.url}
    model = EmbeddingSettings(model=str(model_folder))
    settings = Settings(port=0, data=str(tmp_path / "data"), offline=True, embeddings=model, **upstreams)
    async with loading("-m", "memvouch.cli.agents.background") as (process, begun):
        process.stdin.write(msgspec.json.encode(settings))
        process.stdin.close()
        await begun()
        process.terminate()


async def test_mcp(loading, tmp_path):
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "status", "arguments": {}}},
    ]
    flags = ["--offline", "--data", str(tmp_path / "data"), "--partition", "mine"]
    async with loading("-m", "memvouch", "mcp", *flags, also=NO_PATIENCE) as (process, begun):
        process.stdin.writelines(json.dumps({"jsonrpc": "2.0", **each}).encode() + b"\n" for each in messages)
        await begun()
        process.stdin.close()


@pytest.mark.parametrize(
    ("ending", "status", "said"),
    [
        ("pass", 0, ""),
        ("sys.exit()", 0, ""),
        ("sys.exit(3)", 3, ""),
        ("sys.exit('no store')", 1, "no store"),
        ("raise KeyError('kiln')", 1, "KeyError: 'kiln'"),
    ],
)
def test_the_exit_status_the_output_and_the_handlers_are_kept(ending, status, said):
    command = [sys.executable, "-c", ENDING.format(ending=ending)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False, timeout=PATIENCE)

    assert (ended.returncode, ended.stdout) == (status, "tidied")
    assert ended.stderr.strip().rpartition("\n")[2] == said
