"""Commands that get a signal at a chosen moment, each in a process of its own."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.proxy import PATIENCE

SCRIPT = """
import atexit, os, signal, sys
from memvouch.__main__ import main

def stop():
    signal.raise_signal({number})

def stop_at(event, matches):
    sys.addaudithook(lambda name, details: name == event and matches(str(details[0])) and stop())

signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
{moment}
main()
"""


@pytest.fixture
def stopped(provider, tmp_path):
    """Gives the status and standard error. The command runs in `out`, which is also its temporary folder."""
    (out := tmp_path / "out").mkdir()
    own = {"DATA": str(tmp_path / "data"), "OFFLINE": "1", "OPENAI": provider.url, "ANTHROPIC": provider.url}
    environment = os.environ | {f"MEMVOUCH_{name}": value for name, value in own.items()} | {"TMPDIR": str(out)}

    def run(number, moment, *words):
        command = sys.executable, "-c", SCRIPT.format(number=int(number), moment=moment), *words
        done = subprocess.run(
            command, env=environment, cwd=out, capture_output=True, text=True, timeout=PATIENCE, check=False
        )
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize("moment", ["stop_at('import', 'typer'.__eq__)", "atexit.register(stop)"])
def test_ctrl_c_before_or_after_the_work_ends_a_command_quietly(stopped, moment):
    assert stopped(signal.SIGINT, moment, "remember", "The crate is blue.") == (-signal.SIGINT, "")


def test_ctrl_c_during_the_work_unwinds_it(stopped):
    assert stopped(signal.SIGINT, "stop_at('sqlite3.connect', bool)", "remember", "The crate is blue.") == (130, "")
