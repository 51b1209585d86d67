"""Any program that uses a provider's SDK, and what the known tools share with it."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from memvouch.settings import Api

# The official SDKs read the first. LangChain and LiteLLM read the others, and prefer them.
_VARIABLES = {
    Api.OPENAI: ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    Api.ANTHROPIC: ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"),
}


class Gateway(Struct, frozen=True):
    """Where a tool would send one API's requests by itself. Without a URL, that is the provider."""

    api: Api
    url: str = ""
    # The variable, flag or file that says so.
    origin: str = ""
    # The URL includes the `/v1`, though Anthropic's own SDK would add it.
    versioned: bool = False
    # One of several providers of its API, which `--openai` and `--anthropic` do not replace.
    apart: bool = False
    # Why it may not be used.
    refusal: str = ""


class Wiring(Struct, frozen=True):
    # The proxy's base URL for each of the tool's gateways, without `/v1`.
    bases: dict[str, str]
    # Empty if the tool is to get no MCP server.
    mcp: str
    # A private folder that lasts as long as the run.
    scratch: Path

    def for_sdk(self, api: Api) -> str:
        """The base URL as that provider's own SDK takes it."""
        return f"{self.bases[api]}/v1" if api is Api.OPENAI else self.bases[api]


class Tool:
    # It is known to connect to an MCP server as it starts.
    takes_mcp = False

    def __init__(self, words: list[str], environment: Mapping[str, str], directory: Path) -> None:
        self.words, self.environment, self.directory = words, environment, directory
        self.home = Path(environment.get("HOME") or Path.home())
        self.gateways: dict[str, Gateway] = {}
        # It is paid for by the month, so a price per token would mislead.
        self.subscription = False
        # What keeps its requests from the proxy, each with the fix.
        self.warnings: list[str] = []

    def inspect(self) -> None:
        """Reads the tool's own settings, and changes nothing."""
        self.gateways = {api: self.from_variables(api, *names) for api, names in _VARIABLES.items()}

    def launch(self, wiring: Wiring) -> tuple[list[str], dict[str, str]]:
        """Its arguments, and the variables to set."""
        variables = {name: wiring.for_sdk(api) for api, names in _VARIABLES.items() for name in names}
        return self.words, variables | ({"MEMVOUCH_MCP_URL": wiring.mcp} if wiring.mcp else {})

    def from_variables(self, api: Api, *names: str, versioned: bool = False) -> Gateway:
        name = next((name for name in names if self.environment.get(name, "").strip()), "")
        return Gateway(api, self.environment[name].strip(), name, versioned) if name else Gateway(api)
