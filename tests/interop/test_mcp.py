"""The real Claude Code and Codex, given `memvouch mcp` as docs/agents.md says."""

import sys

import pytest

from memvouch.cli.projects import partition_of
from memvouch.context import read_tool
from memvouch.wire import conversation
from memvouch.wire.conversation import Conversation, Request
from tests.interop import programs
from tests.interop.agents import AgentProvider, Agents
from tests.support.proxy import KEY
from tests.support.replies import Call, Reply

KILN, ASKED = "The kiln fires on Tuesdays.", {"query": "When does the kiln fire?"}
SCRIPT = {"source": "text(await tools.mcp__memvouch__recall({query: 'When does the kiln fire?'}))"}


@pytest.fixture
async def provider():
    async with AgentProvider().running() as running:
        yield running


@pytest.fixture
async def partition(sandbox, proxy):
    await proxy.remember(KILN, partition=(name := partition_of(sandbox.project)))
    return name


def server(proxy):
    return "memvouch", "--", sys.executable, "-m", "memvouch", "mcp", "--offline", "--data", proxy.data


async def check(proxy, partition, protocol, name):
    last = [seen for seen in proxy.provider.requests if seen.protocol == protocol.name][-1]
    assert KILN in last.raw.decode()
    assert read_tool.offered(Conversation(Request(protocol, last.raw))) == name
    assert len(await proxy.ids_of(KILN, partition=partition)) == 1


async def test_claude_code(sandbox, proxy, provider, partition):
    program = programs.from_npm("claude", "@anthropic-ai/claude-code@2.1.358") / ".bin/claude"
    own = {"ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1, "DISABLE_AUTOUPDATER": 1}
    own |= {"ANTHROPIC_BASE_URL": f"{proxy.url}/p/{partition}", "ENABLE_TOOL_SEARCH": "true"}
    provider.script(Reply(calls=(Call("mcp__memvouch__recall", ASKED),)))

    await sandbox.run(program, "mcp", "add", "--scope", "user", *server(proxy), **own)
    await sandbox.run(program, "-p", "Hello.", "--allowedTools", "mcp__memvouch__recall", **own)

    await check(proxy, partition, conversation.MESSAGES, "mcp__memvouch__read")


@pytest.mark.parametrize(
    ("omitted", "call", "name"),
    [
        ([], Call("exec", SCRIPT), "mcp__memvouch__read"),
        (["deferred"], Call("exec", SCRIPT), "mcp__memvouch__read"),
        (["deferred", "code_mode"], Call("mcp__memvouch.recall", ASKED), "mcp__memvouch.read"),
    ],
)
async def test_codex(sandbox, proxy, provider, partition, omitted, call, name):
    program = programs.from_npm("codex", "@openai/codex@0.177.3") / ".bin/codex"
    agents = Agents(sandbox, provider, proxy.session)
    provider.script(Reply(calls=(call,)))

    await sandbox.run(program, "mcp", "add", *server(proxy))
    # It hands a server few of its own variables, and does not wait for one that is not required.
    own = f"omit_tools_from = {omitted}\nrequired = true\nstartup_timeout_sec = 60\nenv_vars = ['PYTHONPATH']\n"
    agents.write(".codex/config.toml", own, append=True)
    base = f'openai_base_url="{proxy.url}/p/{partition}/v1"'
    await sandbox.run(program, "exec", "--skip-git-repo-check", "-c", base, "Hello.", CODEX_API_KEY=KEY)

    await check(proxy, partition, conversation.RESPONSES, name)
