"""The real Claude Code and Codex on a hosted credential, with only our key."""

import pytest

from tests.interop.agents import AgentProvider, Agents, shell
from tests.support.keys import HOSTED
from tests.support.replies import Reply


@pytest.fixture
async def provider():
    async with AgentProvider().running() as running:
        yield running


async def test_nothing_that_they_send_is_refused(sandbox, provider):
    async with Agents.running(sandbox, provider) as agents:
        scopes = "memory:read,memory:write,memory:partition"
        made = await agents.memvouch("keys", "create", "ana", "--scope", scopes, "--tokens-per-day", 10_000_000)
        key = made.stdout.strip()
        for upstream in ("anthropic", "openai"):
            await agents.memvouch("credentials", "set", upstream, stdin=HOSTED)
        # Each first runs a command, and then answers.
        provider.respond = lambda seen: (
            Reply("Noted.") if "made-by-42" in seen.text else shell(seen, "echo made-by-$((6 * 7))")
        )
        await agents.claude("Build it.", "--allowedTools", "Bash", ANTHROPIC_API_KEY=key)
        await agents.codex("Build it.", CODEX_API_KEY=key)
        await agents.codex("resume", "--last", "Go on.", CODEX_API_KEY=key)
        log = (agents.data / "proxy.log").read_text()

    headers = [str(dict(seen.headers)) for seen in provider.requests]
    assert len(headers) >= 5
    assert all(HOSTED in each and key not in each for each in headers)
    assert [code for code in ("foreign_provider_id", "route_not_hosted", "invalid_request") if code in log] == []
