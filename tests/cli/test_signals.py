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

    def run(number, moment, *words, **more):
        command = sys.executable, "-c", SCRIPT.format(number=int(number), moment=moment), *words
        done = subprocess.run(
            command,
            env=environment | more,
            cwd=out,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
            start_new_session=True,
        )
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize("moment", ["stop_at('import', 'typer'.__eq__)", "atexit.register(stop)"])
def test_ctrl_c_before_or_after_the_work_ends_a_command_quietly(stopped, moment):
    assert stopped(signal.SIGINT, moment, "remember", "The crate is blue.") == (-signal.SIGINT, "")


def test_ctrl_c_during_the_work_unwinds_it(stopped):
    assert stopped(signal.SIGINT, "stop_at('sqlite3.connect', bool)", "remember", "The crate is blue.") == (130, "")


@pytest.mark.parametrize(
    ("number", "moment", "words"),
    [
        (signal.SIGTERM, "stop_at('open', lambda name: name.endswith('memvouch.db'))", "backup all.zip"),
        (signal.SIGHUP, "stop_at('os.rename', lambda name: name.endswith('part'))", "export all.jsonl"),
        (signal.SIGTERM, "stop_at('os.rename', lambda name: '.all' in name)", "ledger export --output all.jsonl"),
        (signal.SIGHUP, "stop_at('sqlite3.connect', bool)", "demo"),
        (
            signal.SIGTERM,
            "stop_at('sqlite3.connect', lambda name: 'restoring' in name)",
            "restore ../kept.zip --data .",
        ),
        (signal.SIGTERM, "stop_at('sqlite3.connect', bool)", "sync --dry-run . --data ../none"),
    ],
)
async def test_a_command_that_is_ended_leaves_no_copy_of_memory(run, stopped, tmp_path, number, moment, words):
    await run("remember", "The crate is blue.", "--data", tmp_path / "data")
    await run("backup", tmp_path / "kept.zip", "--data", tmp_path / "data")

    assert stopped(number, moment, *words.split()) == (-number, "")
    assert list((tmp_path / "out").iterdir()) == []


async def test_a_hangup_that_is_to_be_ignored_stops_nothing(run, stopped, tmp_path):
    await run("remember", "The crate is blue.", "--data", tmp_path / "data")
    under_nohup = "signal.signal(signal.SIGHUP, signal.SIG_IGN); stop_at('os.rename', bool)"

    assert stopped(signal.SIGHUP, under_nohup, "export", "all.jsonl") == (0, "")
    assert "The crate is blue." in (tmp_path / "out" / "all.jsonl").read_text()


def test_ctrl_c_while_workers_start_is_a_clean_stop(stopped, tmp_path):
    pressed = """if True:
        import os, signal, sys
        if "--multiprocessing-fork" in sys.orig_argv:
            # Or the supervisor's answer to Ctrl-C might come first.
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.killpg(0, signal.SIGINT)
    """
    (tmp_path / "sitecustomize.py").write_text(pressed)
    words, path = ("serve", "--port", "0", "--workers", "2"), os.pathsep.join([str(tmp_path), *sys.path])

    assert stopped(signal.SIGINT, "", *words, PYTHONPATH=path) == (0, "")


def test_one_ctrl_c_ends_the_wait_for_a_document_on_standard_input(stopped):
    never_typed = """
import threading, types
def read(size):
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    threading.Event().wait()
sys.stdin = types.SimpleNamespace(buffer=types.SimpleNamespace(read=read))"""

    assert stopped(signal.SIGINT, never_typed, "documents", "add", "-") == (130, "")


@pytest.mark.parametrize("words", ["import -", "replay /dev/stdin"])
def test_one_ctrl_c_ends_the_wait_for_a_log_from_a_pipe(stopped, words):
    pressed_once_it_reads = """
import threading, time
os.dup2(os.pipe()[0], 0)
def press(reader=threading.get_ident()):
    while sys._current_frames()[reader].f_code.co_name != "readinto":
        time.sleep(0.01)
    # Python notices a signal only if it comes during the read, and not just before.
    while time.sleep(0.5) or sys._current_frames()[reader].f_code.co_name == "readinto":
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.pthread_kill(reader, signal.SIGINT)
threading.Thread(target=press, daemon=True).start()"""

    assert stopped(signal.SIGINT, pressed_once_it_reads, *words.split()) == (130, "")


def test_a_program_may_run_a_command_in_a_thread_of_its_own(stopped):
    in_a_thread = "import threading; (own := threading.Thread(target=main)).start(); main = own.join"

    assert stopped(0, in_a_thread, "--version") == (0, "")
