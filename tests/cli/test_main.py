import os
import subprocess
import sys

import pytest
from typer.main import get_command

from memvouch import __version__
from memvouch.cli.main import app, app_for


async def test_version(run):
    assert (await run("--version")).stdout == f"memvouch {__version__}\n"


@pytest.mark.parametrize(
    "command", ["", "serve", "demo", "receipts", "receipts list", "receipts show", "receipts verify"]
)
async def test_every_command_has_help(run, command):
    result = await run(*command.split(), "-h")
    assert (result.exit_code, result.stdout[:6]) == (0, "Usage:")


async def test_serve_takes_the_flags_of_the_contract(run):
    flags = {
        "--host",
        "--port",
        "--data",
        "--config",
        "--offline",
        "--openai",
        "--anthropic",
        "--database",
        "--workers",
    }
    assert flags <= set((await run("serve", "--help")).stdout.split())


def with_imports(*arguments, columns=80):
    """What a new process prints, and the modules that it imports."""
    command = [sys.executable, "-X", "importtime", "-m", "memvouch", *arguments]
    done = subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | {"COLUMNS": str(columns)}
    )
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_a_commands_help_loads_nothing_that_is_slow_to_import():
    printed, imported = with_imports("serve", "--help")
    assert printed.startswith("Usage: memvouch serve ")
    assert "typer" in imported
    assert imported.isdisjoint({"aiohttp", "cryptography", "genai_prices", "matplotlib", "rich.console", "tiktoken"})


@pytest.mark.parametrize("columns", [60, 80, 200])
def test_the_recorded_help_is_what_typer_prints(capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    app(["--help"], prog_name="memvouch", standalone_mode=False)

    printed, imported = with_imports("--help", columns=columns)

    assert printed == capsys.readouterr().out, "run `make help-text`"
    assert ("typer" in imported) == (columns < 80)


def test_only_the_named_commands_group_is_built():
    every = set(get_command(app).commands)
    for name in every:
        assert {name} <= set(get_command(app_for([name, "--help"])).commands) < every
    for arguments in ([], ["--version"], ["srve"]):
        assert set(get_command(app_for(arguments)).commands) == every
