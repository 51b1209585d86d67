"""Signals, the terminal and the exit status, between a shell and a wrapped tool."""

import os
import pty
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import memvouch
from tests.support.proxy import PATIENCE

ENVIRONMENT = {"PYTHONPATH": str(Path(memvouch.__file__).parents[1]), "PATH": os.defpath}
WRAPPER = """
import os, sys
from memvouch.cli.agents import child
with child.signals_held() as blocked:
    status = child.run(sys.argv[1], sys.argv[1:], os.environ, blocked)
child.end_as(status)
"""
# So that Ctrl-Z comes between `fg` and the wrapper's own waking of the tool.
SLOW_TO_WAKE = """
import signal, sys, time
sys.addaudithook(lambda event, details: event == "os.kill" and details[1] == signal.SIGCONT and time.sleep(0.3))
"""
# Names each signal as it comes, so that two of a kind cannot pass for one.
LISTENER = """
import os, signal
heard = {signal.SIGINT, signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, heard)
print("ready", os.getppid(), os.isatty(0), "<", flush=True)
while (number := signal.sigwait(heard)) != signal.SIGTERM:
    if number == signal.SIGUSR1:
        os.kill(os.getpid(), signal.SIGSTOP)
    print(number.name, flush=True)
raise SystemExit(7)
"""


def wrapped(*command):
    return [sys.executable, "-c", WRAPPER, *command]


@pytest.mark.parametrize(("script", "status"), [("exit 3", 3), ("kill -KILL $$", -9), ("kill -PIPE $$", -13)])
def test_it_ends_as_the_tool_did(script, status):
    assert subprocess.run(wrapped("/bin/sh", "-c", script), env=ENVIRONMENT, check=False).returncode == status


def test_a_signal_for_the_wrapper_reaches_the_tool():
    command = wrapped(sys.executable, "-c", LISTENER)
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        for number in signal.SIGINT, signal.SIGHUP:
            process.send_signal(number)
            assert process.stdout.readline().decode().strip() == number.name
        process.terminate()

    assert process.returncode == 7


def test_at_a_shell_ctrl_c_comes_once_and_a_tool_that_suspends_itself_gives_the_prompt_back(tmp_path):
    (tmp_path / "wrapper.py").write_text(SLOW_TO_WAKE + WRAPPER)
    (tmp_path / "tool.py").write_text(LISTENER)
    terminal, theirs = pty.openpty()
    login = "import os; os.login_tty(0); os.execlp('bash', 'bash', '--norc', '--noediting', '-i')"
    environment = ENVIRONMENT | {"PS1": "prompt>", "HOME": str(tmp_path)}
    shell, shown = subprocess.Popen([sys.executable, "-c", login], stdin=theirs, cwd=tmp_path, env=environment), b""

    def after(typed, awaited):
        nonlocal shown
        start = len(shown)
        os.write(terminal, typed)
        while awaited not in shown[start:]:
            assert select.select([terminal], [], [], PATIENCE)[0], shown
            shown += os.read(terminal, 4096)
        return shown[start:]

    try:
        after(b"", b"prompt>")
        wrapper, has_terminal = after(f"{sys.executable} wrapper.py {sys.executable} tool.py\n".encode(), b"<").split()[
            -3:-1
        ]
        after(b"\x03", b"SIGINT")
        os.kill(int(wrapper), signal.SIGUSR1)
        after(b"", b"prompt>")
        after(b"fg\n", b"SIGUSR1")
        after(b"\x1a", b"prompt>")
        after(f"kill {int(wrapper)}; fg; echo status=$?.\n".encode(), b"status=7.")
    finally:
        os.close(terminal)
        os.close(theirs)
        shell.kill()
        shell.wait()

    assert (has_terminal, shown.count(b"SIGINT")) == (b"True", 1)
