import os
import subprocess
import sys

import pytest

from tests.support.proxy import PATIENCE


@pytest.fixture
def process(provider, tmp_path):
    """Runs a command in a process of its own, with its output buffered as a user's is."""

    def run(*words, **streams):
        own = {"DATA": str(tmp_path / "data"), "OFFLINE": "1", "OPENAI": provider.url, "ANTHROPIC": provider.url}
        environment = os.environ | {f"MEMVOUCH_{name}": value for name, value in own.items()}
        environment.pop("PYTHONUNBUFFERED", None)
        streams = {"input": "", "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | streams
        command = sys.executable, "-m", "memvouch", *words
        done = subprocess.run(command, env=environment, text=True, timeout=PATIENCE, check=False, **streams)
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize(("command", "closed"), [("mcp", 0), ("demo", 1), ("demo", 2)])
def test_a_closed_stream_is_taken_for_the_null_device(process, command, closed):
    assert process(command, preexec_fn=lambda: os.close(closed)) == (0, "")
