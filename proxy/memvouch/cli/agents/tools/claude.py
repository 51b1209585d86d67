"""Claude Code. The `env` of its settings files outranks the environment, and `--settings` outranks those files."""

import json
from pathlib import Path
from typing import NamedTuple

from memvouch.cli import projects
from memvouch.cli.agents.tools import reading
from memvouch.cli.agents.tools.base import Gateway, Tool, Wiring
from memvouch.cli.agents.tools.reading import Table, within
from memvouch.settings import Api

_BASE_URL = "ANTHROPIC_BASE_URL"
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_MANAGED = Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode")


class _Layer(NamedTuple):
    source: str
    origin: str
    settings: Table


class Claude(Tool):
    takes_mcp = True

    def inspect(self) -> None:
        own = self.environment.get("CLAUDE_CONFIG_DIR")
        state_file = Path(own or self.home) / ".claude.json"
        state = reading.table(state_file)
        layers = [_Layer("state", str(state_file), state), *self._layers(Path(own or self.home / ".claude"))]
        self._given = next((each.settings for each in layers if each.source == "flag"), {})
        self._variables = dict(self.environment)
        for layer in layers:
            self._variables |= {name: str(value) for name, value in within(layer.settings, "env").items()}
        self._setter = next((each for each in layers[::-1] if _BASE_URL in within(each.settings, "env")), None)
        self.gateways = {Api.ANTHROPIC: self._gateway(state)}
        keys = self._variables.get("ANTHROPIC_API_KEY"), self._variables.get("ANTHROPIC_AUTH_TOKEN")
        helpers = (each.settings.get("apiKeyHelper") for each in layers)
        self.subscription = not any((*keys, *helpers, state.get("primaryApiKey")))
        for name in _CLOUDS:
            if self._variables.get(name, "").lower() in ("1", "true", "yes", "on"):
                self.warnings.append(f"with {name} set, Claude Code's requests do not come to the proxy; unset it")
        if self._setter and self._setter.source == "managed":
            self.warnings.append(f"{self._setter.origin} fixes the base URL; only its administrator can change that")

    def _layers(self, user: Path) -> list[_Layer]:
        """Lowest first."""
        local = dict.fromkeys((self.directory, projects.root_of(self.directory)))
        files = [("user", user / "settings.json"), ("project", self.directory / ".claude/settings.json")]
        files += [("local", folder / ".claude/settings.local.json") for folder in local]
        # In the home folder, the project's files are the user's own.
        files = [(source, path) for source, path in files if source == "user" or path != user / "settings.json"]
        if chosen := list(reading.flags(self.words, "--setting-sources")):
            files = [(source, path) for source, path in files if source in chosen[-1].value.replace(",", " ").split()]
        layers = [_Layer(source, str(path), reading.table(path)) for source, path in files]
        if given := reading.last(self.words, "--settings"):
            inline = given.lstrip().startswith("{")
            settings = reading.parsed(given, "--settings") if inline else reading.table(self.directory / given)
            layers.append(_Layer("flag", "--settings", settings))
        for folder in _MANAGED:
            for path in (folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))):
                layers.append(_Layer("managed", str(path), reading.table(path)))
        return layers

    def _gateway(self, state: Table) -> Gateway:
        setter, refusal = self._setter, ""
        if not setter:
            return self.from_variables(Api.ANTHROPIC, _BASE_URL)
        # Claude Code asks before it lets a cloned project say where the user's key goes. We must not go round that.
        if setter.source in ("project", "local") and not self._is_trusted(state):
            refusal = (
                f"{setter.origin} names a gateway, and Claude Code has not been told to trust this folder; "
                "run `claude` here once, or name the gateway with --anthropic"
            )
        return Gateway(Api.ANTHROPIC, self._variables[_BASE_URL].strip(), setter.origin, refusal=refusal)

    def _is_trusted(self, state: Table) -> bool:
        if {"-p", "--print"}.intersection(reading.options(self.words)):  # It does not ask then.
            return True
        folders = projects.root_of(self.directory), *reading.up_to_checkout(self.directory)
        return any(within(state, "projects", str(folder)).get("hasTrustDialogAccepted") for folder in folders)

    def launch(self, wiring: Wiring) -> tuple[list[str], dict[str, str]]:
        words, variables = list(self.words), {_BASE_URL: wiring.bases[Api.ANTHROPIC]}
        # It turns tool search off for any base URL but Anthropic's, and then sends every MCP tool in every request.
        if "ENABLE_TOOL_SEARCH" not in self._variables and self._is_direct():
            variables["ENABLE_TOOL_SEARCH"] = "true"
        if self._setter:
            for flag in list(reading.flags(words, "--settings"))[::-1]:
                del words[flag.start : flag.end]
            # In a file, since the user's own may hold a key.
            path = wiring.scratch / "settings.json"
            path.write_text(json.dumps(reading.merged(self._given, {"env": variables})))
            words.insert(0, f"--settings={path}")
        if wiring.mcp:
            servers = {"mcpServers": {"memvouch": {"type": "http", "url": wiring.mcp}}}
            words.insert(0, f"--mcp-config={json.dumps(servers)}")
        return words, variables

    def _is_direct(self) -> bool:
        return self.gateways[Api.ANTHROPIC].url.rstrip("/") in ("", "https://api.anthropic.com")
