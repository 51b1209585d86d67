"""Where a progress bar is drawn, and where it would be in the way."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest


@pytest.fixture
async def data(run, tmp_path):
    await run("remember", "The kiln fires on Tuesdays.", "--data", tmp_path / "data", MEMVOUCH_OFFLINE="1")
    return tmp_path / "data"


def on_a_terminal(data, *words):
    ours, theirs = pty.openpty()
    command, shown = [sys.executable, "-m", "memvouch", *map(str, words), "--data", str(data)], b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):  # Linux ends a terminal with EIO.
            while chunk := terminal.read(4096):
                shown += chunk
    assert process.returncode == 0, shown
    return shown.decode().lower()


@pytest.mark.parametrize("words", [("export",), ("ledger", "export", "-o")], ids=" ".join)
def test_no_bar_is_drawn_through_an_export_to_the_terminal(data, tmp_path, words):
    assert "exporting" in on_a_terminal(data, *words, tmp_path / "out.jsonl")
    assert "exporting" not in on_a_terminal(data, *words, "-")


async def test_forced_colour_puts_no_bar_in_a_log(run, data):
    result = await run("receipts", "verify", "--data", data, FORCE_COLOR="1", TERM="xterm")

    assert (result.exit_code, result.stderr) == (0, "")
