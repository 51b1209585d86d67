"""What each tool's own settings say, and how it is then started. The real tools run in tests/interop/."""

import json

import pytest

from memvouch.cli.agents import tools
from memvouch.cli.agents.tools.base import Wiring
from memvouch.cli.errors import CommandError

OURS, MCP = "http://127.0.0.1:1/p/shop", "http://127.0.0.1:1/p/shop/mcp"
ONE, TWO = "https://one.example/v1", "https://two.example"


class Machine:
    def __init__(self, root):
        self.root = root
        (root / "home/shop/.git").mkdir(parents=True)

    def write(self, name, content, encoding="utf-8"):
        path = self.root / "home" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode(encoding))

    def tool(self, *command, **environment):
        return tools.for_command(list(command), {"HOME": str(self.root / "home"), **environment})

    def urls(self, *command, **environment):
        return {slot: gateway.url for slot, gateway in self.tool(*command, **environment).gateways.items()}

    def launch(self, *command, **environment):
        tool = self.tool(*command, **environment)
        return tool.launch(Wiring(dict.fromkeys(tool.gateways, OURS), MCP, self.root))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    made = Machine(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "home/shop")
    return made


def base_url(url, **more):
    return {"env": {"ANTHROPIC_BASE_URL": url, **more}}


def test_any_command_gets_every_sdks_variable_and_keeps_its_arguments(machine):
    words, variables = machine.launch("python", "--", "-c")

    assert machine.urls("python", OPENAI_API_BASE=f" {ONE}", ANTHROPIC_BASE_URL="") == {"openai": ONE, "anthropic": ""}
    assert words == ["--", "-c"]
    assert variables["OPENAI_BASE_URL"] == variables["OPENAI_API_BASE"] == f"{OURS}/v1"
    assert variables["ANTHROPIC_BASE_URL"] == variables["ANTHROPIC_API_URL"] == OURS


def test_claude_gets_tool_search_back_only_where_it_would_have_had_it(machine):
    assert machine.launch("/opt/bin/claude")[1] == {"ANTHROPIC_BASE_URL": OURS, "ENABLE_TOOL_SEARCH": "true"}
    assert machine.launch("claude", ENABLE_TOOL_SEARCH="false")[1] == {"ANTHROPIC_BASE_URL": OURS}
    assert machine.launch("claude", ANTHROPIC_BASE_URL=TWO)[1] == {"ANTHROPIC_BASE_URL": OURS}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_claudes_settings_outrank_the_environment_however_they_were_saved(machine, encoding):
    machine.write(".claude/settings.json", f'{{\r\n"env": {{"ANTHROPIC_BASE_URL": "{TWO}", "BY": "é"}}}}', encoding)

    assert machine.urls("claude", ANTHROPIC_BASE_URL=ONE) == {"anthropic": TWO}
    assert machine.urls("claude", "--setting-sources=project", ANTHROPIC_BASE_URL=ONE) == {"anthropic": ONE}


def test_claudes_own_settings_flag_is_merged_into_ours_and_stays_off_the_command_line(machine):
    machine.write("shop/own.json", {"model": "haiku", **base_url(TWO, ANTHROPIC_AUTH_TOKEN="secret")})

    (servers, settings, *rest), _ = machine.launch("claude", "--", "--settings", "own.json", "-p", "hello")

    assert rest == ["-p", "hello"]
    assert json.loads(servers.removeprefix("--mcp-config="))["mcpServers"]["memvouch"]["url"] == MCP
    assert settings == f"--settings={machine.root / 'settings.json'}"
    merged = json.loads((machine.root / "settings.json").read_text())
    assert merged == {"model": "haiku", **base_url(OURS, ANTHROPIC_AUTH_TOKEN="secret")}


def test_a_cloned_project_names_claudes_gateway_only_once_it_is_trusted(machine):
    machine.write("shop/.claude/settings.json", base_url(TWO))
    assert "trust" in machine.tool("claude").gateways["anthropic"].refusal

    machine.write(".claude.json", {"projects": {str(machine.root / "home/shop"): {"hasTrustDialogAccepted": True}}})
    assert not machine.tool("claude").gateways["anthropic"].refusal


def test_claude_without_a_key_is_a_subscription_and_on_a_cloud_is_warned_of(machine):
    assert machine.tool("claude").subscription
    assert not machine.tool("claude", ANTHROPIC_API_KEY="key").subscription
    assert "CLAUDE_CODE_USE_BEDROCK" in machine.tool("claude", CLAUDE_CODE_USE_BEDROCK="1").warnings[0]


def test_codex_keeps_its_provider_and_our_override_comes_after_the_users(machine):
    machine.write(".codex/config.toml", f'[model_providers.office]\r\nbase_url = "{ONE}"', "utf-8-sig")
    machine.write(".codex/work.config.toml", 'model_provider = "office"')

    words, _ = machine.launch("codex", "exec", "-c", "model_provider=office", "hello")

    assert machine.urls("codex") == {"openai": ""}
    assert machine.urls("codex", "-p", "work") == {"openai": ONE}
    assert machine.urls("codex", f"--config=openai_base_url='{TWO}'") == {"openai": TWO}
    ours = ["-c", f'model_providers.office.base_url="{OURS}/v1"', "-c", f'mcp_servers.memvouch.url="{MCP}"']
    assert words == ["exec", "-c", "model_provider=office", *ours, "hello"]


def test_a_chatgpt_login_goes_to_chatgpt_and_never_to_the_variables_gateway(machine):
    machine.write(".codex/auth.json", {"OPENAI_API_KEY": None, "tokens": {"access_token": "token"}})

    assert machine.tool("codex").subscription
    assert machine.urls("codex", OPENAI_BASE_URL=ONE) == {"openai": "https://chatgpt.com/backend-api/codex"}
    assert machine.urls("codex", "exec", CODEX_API_KEY="key") == {"openai": ""}


def test_aiders_files_outrank_the_environment_and_its_other_variables_are_kept(machine):
    machine.write(".aider.conf.yml", f"openai-api-base: {ONE}\r\nset-env:\r\n  - COLOUR=red\r\n", "utf-16")
    machine.write("shop/.env", f'export ANTHROPIC_API_BASE="{TWO}/v1/messages" # ours\r\n', "utf-8-sig")

    words, _ = machine.launch("aider", "app.py")

    assert machine.urls("aider", OPENAI_API_BASE=TWO, ANTHROPIC_API_BASE=ONE) == {"openai": ONE, "anthropic": TWO}
    assert words[:3] == ["app.py", "--set-env", "COLOUR=red"]
    assert {f"OPENAI_BASE_URL={OURS}/v1", f"ANTHROPIC_API_BASE={OURS}"} < set(words)


def test_aiders_env_file_may_begin_with_a_tilde(machine):
    machine.write("shop/~office.env", f"OPENAI_API_BASE={ONE}\n")

    assert machine.urls("aider", "--env-file", "~office.env")["openai"] == ONE


def test_each_of_opencodes_providers_that_is_in_use_is_routed(machine):
    machine.write(".local/share/opencode/auth.json", {"anthropic": {"type": "api"}, "openai": {"type": "oauth"}})
    office = '"office": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "{env:GATE}", "timeout": {env:T}},}'
    machine.write("shop/opencode.jsonc", f'{{ // a "comment"\n"provider": {{{office}, /* and */}}}}')

    _, variables = machine.launch("opencode", GATE=ONE, OPENCODE_CONFIG_CONTENT='{"model": "office/m"}')
    config = json.loads(variables["OPENCODE_CONFIG_CONTENT"])

    assert machine.urls("opencode", GATE=ONE) == {"office": ONE, "anthropic": ""}
    assert "subscription" in machine.tool("opencode").warnings[0]
    assert config["provider"] == {name: {"options": {"baseURL": f"{OURS}/v1"}} for name in ("office", "anthropic")}
    assert (config["model"], config["mcp"]["memvouch"]["url"]) == ("office/m", MCP)


@pytest.mark.parametrize(
    ("tool", "name", "content"),
    [
        ("claude", ".claude/settings.json", '{"env": {"KEY": "secret"'),
        ("claude", ".claude/settings.json", "[" * 100_000),
        ("codex", ".codex/config.toml", 'key = "secret'),
        ("aider", ".aider.conf.yml", "key: [secret\n  : :"),
        ("opencode", ".config/opencode/opencode.json", '["secret"]'),
    ],
    ids=range(5),
)
def test_a_damaged_file_is_named_and_not_quoted_or_passed_over(machine, tool, name, content):
    machine.write(name, content)

    with pytest.raises(CommandError, match=name) as refusal:
        machine.tool(tool)
    assert "secret" not in str(refusal.value)
