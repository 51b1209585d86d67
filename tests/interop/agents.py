"""The real coding agents under `memvouch wrap`, with everything that would call home turned off."""

import json
import sys
from contextlib import asynccontextmanager

import aiohttp

from memvouch.cli.projects import partition_of
from tests.interop import programs
from tests.support.prompts import RESPONSES
from tests.support.provider import Provider
from tests.support.proxy import KEY, Proxy
from tests.support.replies import Call, Reply

_CODEX_SETTINGS = """\
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
features.apps = false
features.daemon_auto_start = false
"""


class Agents:
    """The proxy's own upstreams are the mock provider."""

    def __init__(self, sandbox, provider, session):
        self.sandbox, self.provider, self._session = sandbox, provider, session
        self.data = sandbox.home / "memory"
        sandbox.environment |= {"MEMVOUCH_OPENAI": f"{provider.url}/v1", "MEMVOUCH_ANTHROPIC": provider.url}
        sandbox.environment |= {"MEMVOUCH_DATA": self.data, "MEMVOUCH_PORT": 0, "MEMVOUCH_OFFLINE": 1}
        self.write(".codex/config.toml", _CODEX_SETTINGS)

    @classmethod
    @asynccontextmanager
    async def running(cls, sandbox, provider):
        async with aiohttp.ClientSession() as session:
            agents = cls(sandbox, provider, session)
            try:
                yield agents
            finally:
                await agents.memvouch("stop")

    def write(self, name, content, *, append=False):
        """A file in the home folder."""
        path = self.sandbox.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a" if append else "w") as file:
            file.write(content if isinstance(content, str) else json.dumps(content))
        return path

    def memvouch(self, *words, **arguments):
        return self.sandbox.run(sys.executable, "-m", "memvouch", *words, **arguments)

    def claude(self, *words, **environment):
        program = programs.from_npm("claude", "@anthropic-ai/claude-code@2.1.358") / ".bin/claude"
        own = {"ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1, "DISABLE_AUTOUPDATER": 1}
        return self.memvouch("wrap", program, "-p", *words, **own | environment)

    def codex(self, *words, flags=(), **environment):
        program = programs.from_npm("codex", "@openai/codex@0.177.3") / ".bin/codex"
        own = "--skip-git-repo-check", "--sandbox", "danger-full-access"
        return self.memvouch("wrap", *flags, program, "exec", *own, *words, **{"CODEX_API_KEY": KEY} | environment)

    def aider(self, *words, **environment):
        program = programs.from_pypi("aider", "aider-chat==0.86.2") / "aider"
        quiet = "--no-analytics", "--no-check-update", "--no-show-release-notes", "--no-show-model-warnings"
        own = {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        # It would otherwise fetch this list.
        self.write(".aider/caches/model_prices_and_context_window.json", {"none": {}})
        return self.memvouch("wrap", program, *quiet, "--no-git", "--yes-always", *words, **own | environment)

    def opencode(self, *words, **environment):
        program = programs.from_npm("opencode", "opencode-ai@1.19.5") / ".bin/opencode"
        own = {
            f"OPENCODE_DISABLE_{name}": 1 for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        }
        return self.memvouch("wrap", program, "run", *words, **own | {"npm_config_offline": "true"} | environment)

    async def said_by(self, authority):
        return [source["text"] for source in await self.proxy().sources() if source["authority"] == authority]

    def proxy(self):
        """A client of the proxy that `wrap` left running, in the project's partition."""
        [record] = self.data.glob("proxy-*.json")
        client = Proxy(self._session, self.provider, self.data)
        client.url = f"{json.loads(record.read_text())['url']}/p/{partition_of(self.sandbox.project)}"
        return client


class AgentProvider(Provider):
    """Also gives what Codex expects: free-form calls, calls in a namespace, and compaction items."""

    def _answer(self, seen, reply):
        super()._answer(seen, reply)
        for item in seen.answer.get("output", ()):
            if item.get("name") == "exec":
                item |= {"type": "custom_tool_call", "input": json.loads(item.pop("arguments"))["source"]}
            elif "." in item.get("name", ""):
                item["namespace"], item["name"] = item["name"].split(".")
        if seen.protocol == RESPONSES and seen.items[-1].get("type") == "compaction_trigger":
            seen.answer["output"] = [{"type": "compaction", "id": "cmp_1", "encrypted_content": "sealed"}]


def shell(seen, command):
    """A reply that runs a command, in the form that the asking agent takes."""
    if seen.protocol == RESPONSES:
        # On a busy machine, Codex would otherwise go on before the command has ended.
        asked = json.dumps({"cmd": command, "yield_time_ms": 120_000})
        source = f'// @exec: {{"yield_time_ms": 120000}}\ntext((await tools.exec_command({asked})).output)'
        call = Call("exec", {"source": source})
    else:
        call = Call("Bash", {"command": command})
    return Reply(calls=(call,))
