"""Aider. Its `.env` files outrank the environment, and `--set-env` outranks them. It has no MCP client."""

import io
import os
import re
from typing import Any

import yaml
from dotenv import dotenv_values

from memvouch.cli.agents.tools import reading
from memvouch.cli.agents.tools.base import Gateway, Tool, Wiring
from memvouch.cli.agents.tools.reading import Table, text
from memvouch.settings import Api

# In the order that LiteLLM, which makes its requests, prefers them.
_VARIABLES = {
    Api.OPENAI: ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    Api.ANTHROPIC: ("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
}


class Aider(Tool):
    def inspect(self) -> None:
        folders = [self.home, reading.checkout(self.directory) or self.directory, self.directory]
        named = reading.last(self.words, "-c", "--config")
        config: Table = {}
        for path in [self.directory / named] if named else [folder / ".aider.conf.yml" for folder in folders]:
            config |= reading.table(path, _yaml)
        # Each variable's value, and what set it.
        found = {name: (value, name) for name, value in self.environment.items()}

        def option(name: str) -> str:
            variable = f"AIDER_{name.upper().replace('-', '_')}"
            return reading.last(self.words, f"--{name}") or found.get(variable, ("",))[0] or text(config.get(name))

        files = [self.home / ".aider/oauth-keys.env", *(folder / ".env" for folder in folders)]
        # pathlib would raise for a `~name` that is no user's.
        own = os.path.expanduser(option("env-file") or ".env")  # noqa: PTH111
        for path in (*files, self.directory / own):
            found |= {name: (value, str(path)) for name, value in reading.table(path, _dotenv).items() if value}
        # A `--set-env` of ours hides those of its settings, so they are given again.
        given = [flag.value for flag in reading.flags(self.words, "--set-env")]
        listed = _listed(found.get("AIDER_SET_ENV", ("",))[0]) or config.get("set-env") or []
        self._hidden = [] if given else [str(each) for each in (listed if isinstance(listed, list) else [listed])]
        for name, _, value in (each.partition("=") for each in given or self._hidden):
            found[name.strip()] = value, "aider's `set-env`"
        if base := option("openai-api-base"):
            found["OPENAI_API_BASE"] = base, "aider's `openai-api-base`"
        for api, names in _VARIABLES.items():
            url, origin = next((found[name] for name in names if found.get(name, ("",))[0].strip()), ("", ""))
            self.gateways[api] = Gateway(api, url.strip().removesuffix("/v1/messages"), origin)
        if re.match(r"(?!openai/|anthropic/)\w+/", model := option("model")):
            self.warnings.append(f"only aider's OpenAI and Anthropic models are routed; name {model} as openai/MODEL")

    def launch(self, wiring: Wiring) -> tuple[list[str], dict[str, str]]:
        ours = [f"{name}={wiring.for_sdk(api)}" for api, names in _VARIABLES.items() for name in names]
        added = [word for each in (*self._hidden, *ours) for word in ("--set-env", each)]
        at = len(reading.options(self.words))
        return [*self.words[:at], *added, "--openai-api-base", wiring.for_sdk(Api.OPENAI), *self.words[at:]], {}


def _listed(variable: str) -> Any:
    """A variable holds one value, or several in brackets."""
    return reading.parsed(f"list: {variable}", "AIDER_SET_ENV", _yaml)["list"] if variable[:1] == "[" else variable


def _yaml(source: str) -> Any:
    try:
        return yaml.safe_load(source)
    except yaml.YAMLError as error:
        # Its own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"it is not valid YAML{f' at line {mark.line + 1}' if mark else ''}") from None


def _dotenv(source: str) -> Any:
    return dotenv_values(stream=io.StringIO(source))
