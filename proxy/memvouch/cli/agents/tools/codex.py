"""Codex. Only the address of its provider is changed: under another provider's name, its threads would be hidden."""

import json
import shutil
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from memvouch.cli.agents.tools import reading
from memvouch.cli.agents.tools.base import Gateway, Tool, Wiring
from memvouch.cli.agents.tools.reading import Table, text, within
from memvouch.settings import Api

_CHATGPT = "https://chatgpt.com/backend-api/codex"
_SYSTEM = Path("/etc/codex/config.toml")


class Codex(Tool):
    takes_mcp = True

    def inspect(self) -> None:
        self.directory /= reading.last(self.words, "-C", "--cd")
        self._home = Path(self.environment.get("CODEX_HOME") or self.home / ".codex")
        config = self._config()
        name = text(config.get("model_provider")) or "openai"
        provider = within(config, "model_providers", name) if name != "openai" else {}
        if "--oss" in reading.options(self.words) or not (provider or name == "openai"):
            self.warnings.append(
                "Codex's built-in local and cloud providers are not routed; add one as a model provider"
            )
            return
        self._key = f"model_providers.{name}.base_url" if provider else "openai_base_url"
        url = text(provider.get("base_url") if provider else config.get("openai_base_url"))
        uses_login = not provider or (provider.get("requires_openai_auth") and not provider.get("env_key"))
        self.subscription = bool(uses_login) and self._is_chatgpt(config)
        if url:
            gateway = Gateway(Api.OPENAI, url, f"Codex's `{self._key}`")
        elif self.subscription:
            gateway = Gateway(Api.OPENAI, _CHATGPT, "the ChatGPT login")
        else:
            gateway = self.from_variables(Api.OPENAI, "OPENAI_BASE_URL")
        self.gateways = {Api.OPENAI: gateway}

    def _config(self) -> Table:
        """A project's own file may not name a provider, so it is not read."""
        files = [_SYSTEM, self._home / "config.toml"]
        if profile := reading.last(self.words, "-p", "--profile"):
            files.append(self._home / f"{profile}.config.toml")
        config: Table = {}
        for path in files[:1] if "--ignore-user-config" in reading.options(self.words) else files:
            config = reading.merged(config, reading.table(path, tomllib.loads))
        # Earlier versions keep profiles in the one file.
        config = reading.merged(config, within(config, "profiles", profile or text(config.get("profile"))))
        for flag in reading.flags(self.words, "-c", "--config"):
            config = reading.merged(config, _override(flag.value))
        return config

    def _is_chatgpt(self, config: Table) -> bool:
        # Only `codex exec` takes a key from there.
        if self.environment.get("CODEX_API_KEY") and {"exec", "e"}.intersection(reading.options(self.words)):
            return False
        if login := reading.table(self._home / "auth.json"):
            mode = text(login.get("auth_mode")).lower()
            return mode.startswith("chatgpt") if mode else bool(login.get("tokens") and not login.get("OPENAI_API_KEY"))
        if config.get("cli_auth_credentials_store") in ("keyring", "auto") and (codex := shutil.which("codex")):
            with suppress(OSError, subprocess.TimeoutExpired):
                asked = subprocess.run([codex, "login", "status"], input=b"", capture_output=True, timeout=20)
                return b"using ChatGPT" in asked.stdout + asked.stderr
        return False

    def launch(self, wiring: Wiring) -> tuple[list[str], dict[str, str]]:
        values = {self._key: wiring.for_sdk(Api.OPENAI)} if wiring.bases else {}
        if wiring.mcp:
            # Merged into a `memvouch` of the user's own that has a command, a URL would be an error.
            taken = "command" in within(self._config(), "mcp_servers", "memvouch")
            values[f"mcp_servers.{'memvouch_project' if taken else 'memvouch'}.url"] = wiring.mcp
        ours = [word for key, value in values.items() for word in ("-c", f"{key}={json.dumps(value)}")]
        # The last override wins, and those after a subcommand may replace all that came before it.
        at = max((flag.end for flag in reading.flags(self.words, "-c", "--config")), default=0)
        return [*self.words[:at], *ours, *self.words[at:]], {}


def _override(assignment: str) -> Table:
    """`a.b=VALUE`, where the value is TOML or else plain text."""
    path, _, written = assignment.partition("=")
    value: Any = written.strip().strip("\"'")
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        value = tomllib.loads(f"value = {written}")["value"]
    for key in path.strip().split(".")[::-1]:
        value = {key: value}
    return dict(value)
