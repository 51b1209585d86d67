"""How long memvouch takes to start, and how large it is.

    python -m tests.benchmarks.start_up [--rounds 9] [--installed]

Each round starts a new process on a new store, with the vocabulary and the embedding model cached. Seconds run from
the launch: `serving` to the first answer of /healthz, `first_answer` to that of a model request sent right after it,
and `ready` to the first 200 of /readyz. It prints lines of JSON, with medians. It needs Linux's /proc.

--installed also runs `pip install .` in a new virtual environment, and adds up its files in MB of a million bytes.
"""

import argparse
import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import venv
from contextlib import suppress
from pathlib import Path
from statistics import median

import aiohttp

from tests.benchmarks.watched import without_own_settings
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT
from tests.support.provider import Provider
from tests.support.proxy import PATIENCE, Proxy

ROOT = Path(__file__).parents[2]
MEMVOUCH = sys.executable, "-m", "memvouch"
# Asking more often would slow what is being timed.
PAUSE = 0.01
PIPS_OWN = ("pip", "setuptools", "pkg_resources", "_distutils_hack")


def environment_in(folder):
    # Compiled modules are kept, as they are for a user.
    return without_own_settings(folder) | {"PYTHONDONTWRITEBYTECODE": ""}


def seconds_of(folder, *arguments):
    environment, began = environment_in(folder), time.perf_counter()
    subprocess.run([*MEMVOUCH, *arguments], env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


async def until_ok(proxy, path):
    async with asyncio.timeout(PATIENCE):
        while True:
            with suppress(aiohttp.ClientConnectorError):
                if (answer := await proxy.request("GET", path)).status == 200:
                    return answer.json
            await asyncio.sleep(PAUSE)


async def start(proxy, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    proxy.url = f"http://127.0.0.1:{port}"
    command = *MEMVOUCH, "serve", "--offline", "--port", str(port), "--data", str(folder / "store")
    command += "--openai", f"{proxy.provider.url}/v1", "--anthropic", proxy.provider.url
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment, began = environment_in(folder), time.perf_counter()
    process = await asyncio.create_subprocess_exec(*command, env=environment, **quiet)
    try:
        await until_ok(proxy, "/healthz")
        figures = {"serving_s": time.perf_counter() - began}
        assert (await proxy.say(Conversation(CHAT), "Is anybody there?")).status == 200
        figures["first_answer_s"] = time.perf_counter() - began
        loaded = await until_ok(proxy, "/readyz")
        figures["ready_s"] = time.perf_counter() - began
        if (loaded["counted_with"], loaded["embeddings"]) != ("o200k_base", "ready"):
            sys.exit(f"the vocabulary or the model is not cached; `memvouch serve` downloads them: {loaded}")
        await proxy.remember("We drive a 2016 Skoda Octavia.")
        assert await proxy.recalled("What car do we own?")
        return figures | {"resident_mb": resident_mb(process.pid)}
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def one_round():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        figures = {"help_s": seconds_of(folder, "--help"), "serve_help_s": seconds_of(folder, "serve", "--help")}
        async with Provider().running() as provider, aiohttp.ClientSession() as session:
            return figures | await start(Proxy(session, provider, folder), folder)


def installed():
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True, symlinks=True)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        subprocess.run([f"{folder}/bin/python", "-m", "pip", "install", "--quiet", ROOT], env=environment, check=True)
        [packages] = Path(folder).glob("lib/python*/site-packages")
        sizes = {"packages_mb": 0, "their_bytecode_mb": 0, "pip_and_setuptools_mb": 0}
        for file in filter(Path.is_file, packages.rglob("*")):
            is_pips = file.relative_to(packages).parts[0].partition("-")[0] in PIPS_OWN
            part = (
                "pip_and_setuptools_mb" if is_pips else "their_bytecode_mb" if file.suffix == ".pyc" else "packages_mb"
            )
            sizes[part] += file.stat().st_size / 1e6
    return {part: round(size, 1) for part, size in sizes.items()}


def main(arguments):
    # The first compiles what has changed, and fills the system's file cache.
    _, *rounds = (asyncio.run(one_round()) for _ in range(arguments.rounds + 1))
    for name in rounds[0]:
        values = [each[name] for each in rounds]
        summary = {name: median(values), "least": min(values), "most": max(values)}
        print(json.dumps({key: round(value, 2) for key, value in summary.items()}), flush=True)
    if arguments.installed:
        print(json.dumps(installed()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--installed", action="store_true", help="also measure a plain install; needs a registry")
    main(parser.parse_args())
