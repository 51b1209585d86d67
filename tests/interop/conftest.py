"""Real third-party programs against the real proxy and the mock provider. `make interop` runs these tests.

A test file names its program with `programs.from_pypi` or `programs.from_npm`, and runs it with `sandbox.run`.
"""

import asyncio
import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

import memvouch

_PATIENCE = 300


def pytest_ignore_collect(config):
    """These tests install large programs, so they run only when they are named."""
    named = (config.invocation_params.dir / argument.partition("::")[0] for argument in config.args)
    return None if any(path.resolve().is_relative_to(Path(__file__).resolve().parent) for path in named) else True


@dataclass
class Finished:
    status: int
    stdout: str
    stderr: str


class Sandbox:
    """A throw-away home and project. Its HTTP proxy refuses everything, so a program reaches only loopback."""

    def __init__(self, folder):
        self.home, self.project = folder / "home", folder / "project"
        self.home.mkdir()
        self.project.mkdir()
        # The first line of each request that a program tried to send elsewhere.
        self.refused = []
        self.environment = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(Path(memvouch.__file__).parents[1]),
            "TIKTOKEN_CACHE_DIR": os.environ["TIKTOKEN_CACHE_DIR"],
            "DO_NOT_TRACK": "1",
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
        }

    async def run(self, *command, stdin="", check=True, **environment):
        """Runs a program in the project's folder. Keyword arguments are more environment variables."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        variables = {name: str(value) for name, value in (self.environment | environment).items()}
        process = await asyncio.create_subprocess_exec(
            *map(str, command), cwd=self.project, env=variables, start_new_session=True, **pipes
        )
        try:
            output = await asyncio.wait_for(process.communicate(stdin.encode()), _PATIENCE)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        finished = Finished(process.returncode, *(each.decode(errors="replace") for each in output))
        assert not (check and finished.status), f"{finished.stdout[-3000:]}\n{finished.stderr[-3000:]}"
        return finished

    async def refuse(self, reader, writer):
        with suppress(ConnectionError):
            self.refused.append((await reader.readline()).decode(errors="replace").strip())
            writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        writer.close()


@pytest.fixture
async def sandbox(tmp_path):
    made = Sandbox(tmp_path)
    async with await asyncio.start_server(made.refuse, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        made.environment |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), url)
        yield made
