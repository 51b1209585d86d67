"""What each tool needs in order to use the proxy. To add one, write a `Tool` and list it here."""

from collections.abc import Mapping
from pathlib import Path

from memvouch.cli import projects
from memvouch.cli.agents.tools.aider import Aider
from memvouch.cli.agents.tools.base import Tool
from memvouch.cli.agents.tools.claude import Claude
from memvouch.cli.agents.tools.codex import Codex
from memvouch.cli.agents.tools.opencode import OpenCode

KNOWN: dict[str, type[Tool]] = {"claude": Claude, "codex": Codex, "aider": Aider, "opencode": OpenCode}


def for_command(command: list[str], environment: Mapping[str, str]) -> Tool:
    program, *words = command
    kind = KNOWN.get(Path(program).name, Tool)
    directory = projects.current_folder()
    # In `wrap claude -- --help`, the dashes are meant for us.
    tool = kind(words[1:] if kind is not Tool and words[:1] == ["--"] else words, environment, directory)
    tool.inspect()
    return tool
