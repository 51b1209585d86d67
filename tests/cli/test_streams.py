import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.proxy import PATIENCE

PING = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
WRITERS = [("--help",), ("remember", "The crate is blue."), ("mcp",)]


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


def unread():
    reading, writing = os.pipe()
    os.close(reading)
    return os.fdopen(writing, "w")


@pytest.mark.parametrize(("command", "closed"), [("mcp", 0), ("demo", 1), ("demo", 2)])
def test_a_closed_stream_is_taken_for_the_null_device(process, command, closed):
    assert process(command, preexec_fn=lambda: os.close(closed)) == (0, "")


@pytest.mark.parametrize("words", WRITERS)
def test_output_that_nobody_reads_ends_a_command_quietly(process, words):
    with unread() as pipe:
        assert process(*words, input=PING, stdout=pipe) == (1, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("words", WRITERS)
def test_output_without_room_is_named_in_one_line(process, words):
    with Path("/dev/full").open("w") as full:
        ending = process(*words, input=PING, stdout=full)
    assert ending == (1, "memvouch: cannot write the output: No space left on device\n")


def test_workers_end_with_a_server_that_cannot_greet(process):
    with unread() as pipe:
        assert process("serve", "--port", "0", "--workers", "2", stdout=pipe) == (1, "")


def test_remarks_that_cannot_be_written_leave_the_status_as_it_is(process):
    with unread() as pipe:
        assert process("wrap", "no-such-tool", stderr=pipe) == (127, None)
