"""OpenCode. OPENCODE_CONFIG_CONTENT is merged over its settings files."""

import json
import re
from contextlib import suppress
from pathlib import Path

from memvouch.cli.agents.tools import reading
from memvouch.cli.agents.tools.base import Gateway, Tool, Wiring
from memvouch.cli.agents.tools.reading import Table, text, within
from memvouch.settings import Api

_INLINE = "OPENCODE_CONFIG_CONTENT"
_NAMES = ("opencode.json", "opencode.jsonc")
_PACKAGES = {"@ai-sdk/openai": Api.OPENAI, "@ai-sdk/openai-compatible": Api.OPENAI, "@ai-sdk/anthropic": Api.ANTHROPIC}
# A placeholder may stand for a number or a switch, without quotes.
_BARE = re.compile(r'("(?:[^"\\\n]|\\.)*+")|\{(?:env|file):[^}]+\}')


class OpenCode(Tool):
    takes_mcp = True

    def inspect(self) -> None:
        first = next(iter(self.words), "")
        is_project = first not in ("run", "web", "serve") and first[:1] != "-" and (self.directory / first).is_dir()
        self.directory = (self.directory / (first if is_project else reading.last(self.words, "--dir"))).resolve()
        self._inline = reading.parsed(self.environment.get(_INLINE, ""), _INLINE)
        providers: Table = {}
        urls: dict[str, tuple[str, str]] = {}
        files = [(reading.table(path, _jsonc), str(path), path.parent) for path in self._files()]
        for config, origin, folder in (*files, (self._inline, _INLINE, self.directory)):
            providers = reading.merged(providers, within(config, "provider"))
            for name in within(config, "provider"):
                if url := self._filled(text(within(config, "provider", name, "options").get("baseURL")), folder):
                    urls[name] = url, origin
        for name, (url, origin) in urls.items():
            built_in = name in tuple(Api)
            if api := _PACKAGES.get(text(within(providers, name).get("npm"))) or (Api(name) if built_in else None):
                self.gateways[name] = Gateway(api, url, origin, versioned=True, apart=not built_in)
        self._add_built_in(providers)
        if not self.gateways:
            self.warnings.append("no provider of OpenCode's can be routed; give one an API key or a `baseURL`")

    def _add_built_in(self, providers: Table) -> None:
        """Only those in use: naming another would add it to OpenCode's list of models."""
        data = Path(self.environment.get("XDG_DATA_HOME") or self.home / ".local/share")
        logins = reading.table(data / "opencode/auth.json")
        kinds = {name: within(logins, name).get("type") for name in logins}
        for api in Api:
            in_use = api in providers or api in logins or self.environment.get(f"{api.upper()}_API_KEY")
            if kinds.get(api) == "oauth":
                self.gateways.pop(api, None)
                self.warnings.append(f"OpenCode's {api} subscription login is not routed; an API key is")
            elif in_use and api not in self.gateways and "wellknown" in kinds.values():
                self.warnings.append(f"your organisation may set OpenCode's {api} gateway; give it as its `baseURL`")
            elif in_use and api not in self.gateways:
                self.gateways[api] = self.from_variables(api, f"{api.upper()}_BASE_URL", versioned=True)

    def _files(self) -> list[Path]:
        """Lowest first."""
        own = Path(self.environment.get("XDG_CONFIG_HOME") or self.home / ".config") / "opencode"
        files = [own / name for name in ("config.json", *_NAMES)]
        files += [Path(named)] if (named := self.environment.get("OPENCODE_CONFIG")) else []
        above = reading.up_to_checkout(self.directory)
        if self.environment.get("OPENCODE_DISABLE_PROJECT_CONFIG", "").lower() in ("1", "true"):
            above = []
        folders = [*above[::-1], *(each / ".opencode" for each in (*above, self.home))]
        folders += [Path(named)] if (named := self.environment.get("OPENCODE_CONFIG_DIR")) else []
        return files + [folder / name for folder in folders for name in _NAMES]

    def _filled(self, value: str, folder: Path) -> str:
        def fill(found: re.Match[str]) -> str:
            if found[1] == "env":
                return self.environment.get(found[2], "")
            with suppress(OSError, ValueError, RuntimeError):
                return (folder / Path(found[2]).expanduser()).read_text("utf-8-sig").strip()
            return found[0]

        return re.sub(r"\{(env|file):([^}]+)\}", fill, value)

    def launch(self, wiring: Wiring) -> tuple[list[str], dict[str, str]]:
        providers = {name: {"options": {"baseURL": f"{base}/v1"}} for name, base in wiring.bases.items()}
        ours: Table = {"provider": providers} if providers else {}
        if wiring.mcp:
            ours["mcp"] = {"memvouch": {"type": "remote", "url": wiring.mcp, "oauth": False}}
        return self.words, {_INLINE: json.dumps(reading.merged(self._inline, ours))}


def _jsonc(source: str) -> object:
    return reading.jsonc(_BARE.sub(lambda found: found[1] or "null", source))
