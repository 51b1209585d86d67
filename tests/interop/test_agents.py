"""The real Claude Code, Codex, Aider and OpenCode, each under `memvouch wrap`."""

import base64
import json
import sys
from datetime import UTC, datetime

import pytest

from tests.interop.agents import AgentProvider, Agents, shell
from tests.support.prompts import MESSAGES
from tests.support.proxy import KEY
from tests.support.replies import Call, Reply

FACT, QUESTION = "Our deploy day is Thursday.", "What is our deploy day?"
OTHER_FACT, OTHER_QUESTION = "The staging host is called osprey.", "What is the staging host called?"
BASH = "--allowedTools", "Bash"
STEPS = 28


@pytest.fixture
async def provider():
    async with AgentProvider().running() as running:
        yield running


@pytest.fixture
async def agents(sandbox, provider):
    async with Agents.running(sandbox, provider) as running:
        yield running
    assert provider.refusals == []


def play(provider, *replies):
    """Each is a Reply, or a shell command for whichever agent asks."""
    left = list(replies)

    def respond(seen):
        reply = left.pop(0) if left else Reply("Noted.")
        return shell(seen, reply) if isinstance(reply, str) else reply

    provider.respond = respond


async def test_a_fact_told_to_one_reaches_the_provider_in_the_others_request(agents, provider, sandbox):
    play(provider, "echo made-by-$((6 * 7)) > made.txt; cat made.txt")
    claude = await agents.claude(FACT, *BASH)
    assert "made-by-42" in provider.last.text
    assert (claude.stdout.strip(), (sandbox.project / "made.txt").exists()) == ("Noted.", True)
    assert "memvouch: 2 requests" in claude.stderr

    first = len(provider.requests)
    play(provider, f"{sys.executable} -m memvouch recall deploy day | tr a-z A-Z")
    codex = await agents.codex(f"{QUESTION} {OTHER_FACT}")
    assert FACT in provider.requests[first].text
    assert FACT.upper() in provider.last.text
    assert "memvouch: 2 requests" in codex.stderr

    await agents.claude(OTHER_QUESTION)
    assert OTHER_FACT in provider.last.text
    assert await agents.said_by("user") == [FACT, f"{QUESTION} {OTHER_FACT}", OTHER_QUESTION]
    assert sandbox.refused == []


async def test_each_has_the_mcp_server_in_the_projects_partition(agents, provider):
    load = Call("ToolSearch", {"query": "select:mcp__memvouch__remember", "max_results": 1})
    play(provider, Reply(calls=(load,)), Reply(calls=(Call("mcp__memvouch__remember", {"text": FACT}),)))
    await agents.claude("Save it.", "--allowedTools", "mcp__memvouch")

    source = f"text(await tools.mcp__memvouch__recall({json.dumps({'query': QUESTION})}))"
    play(provider, Reply(calls=(Call("exec", {"source": source}),)))
    await agents.codex("Look it up.")

    assert FACT in json.dumps(provider.last.items[-1])
    assert [text for text in await agents.said_by("user") if text != FACT] == ["Save it.", "Look it up."]


@pytest.mark.parametrize("name", ["claude", "codex"])
async def test_a_long_run_is_folded_resumed_compacted_and_resumed_again(name, agents, provider):
    agents.write(".config/memvouch/config.toml", "fold.keep_tokens = 4000")
    play(provider, *(f"seq -f 'step {step} line %g of the build log' 200" for step in range(STEPS)))
    if name == "claude":
        run, start, again, compact = agents.claude, BASH, ["--continue"], ["--continue", "/compact"]
    else:
        run, start, again = agents.codex, (), ["resume", "--last"]
        compact = ["-c", "model_auto_compact_token_limit=1000", *again, "Go on."]

    finished = await run(f"{FACT} Build it.", *start)
    receipts, folded = await agents.proxy().receipts(), provider.last
    saved = sum(each["tokens"]["original"] - each["tokens"]["forwarded"] for each in receipts)
    assert f"memvouch: {STEPS + 1} requests, {saved:,} of " in finished.stderr
    # Whole steps have left, and not only their output.
    assert len(folded.items) < 2 * STEPS
    assert "step 3 line 100 " not in folded.text
    assert f"step {STEPS - 1} line 100 " in folded.text

    # A new process goes on from the same view, so the provider's cache holds.
    await run(*again, "Is it built?")
    assert provider.last.usage.cache_read >= 0.95 * folded.usage.input

    before = len(provider.requests)
    play(provider, Reply("<summary>The build ran.</summary>"))
    await run(*compact)
    compaction = (await agents.proxy().receipts())[before]
    assert compaction["state"] == "side_request"
    assert compaction["tokens"]["forwarded"] < compaction["tokens"]["original"]

    await run(*again, QUESTION)
    assert ("The build ran." if name == "claude" else "sealed") in provider.last.text
    assert FACT in provider.last.text
    assert "step 3 line" not in provider.last.text
    assert set(await agents.said_by("user")) - {"Go on."} == {f"{FACT} Build it.", "Is it built?", QUESTION}
    assert {each["outcome"] for each in await agents.proxy().receipts()} == {"complete"}


@pytest.mark.parametrize("name", ["claude", "codex", "opencode"])
async def test_a_sub_agents_prompt_is_not_stored_as_the_users(name, agents, provider):
    task = {"description": "Look", "prompt": OTHER_FACT}
    spawn = Call("collaboration.spawn_agent", {"task_name": "look", "message": OTHER_FACT})
    header, calls = {
        "claude": ("x-claude-code-agent-id", [Call("Agent", task | {"subagent_type": "general-purpose"})]),
        "codex": ("x-openai-subagent", [spawn, Call("collaboration.wait_agent")]),
        "opencode": ("x-parent-session-id", [Call("task", task | {"subagent_type": "general"})]),
    }[name]

    def respond(seen):
        is_parents_turn = header not in seen.headers and (seen.protocol != MESSAGES or seen.body.get("tools"))
        return Reply(calls=(calls.pop(0),)) if calls and is_parents_turn else Reply("Noted.")

    provider.respond = respond
    model = ["--model", "anthropic/claude-sonnet-4-5"] if name == "opencode" else []
    await getattr(agents, name)(*model, "Delegate.", ANTHROPIC_API_KEY=KEY)

    assert any(header in seen.headers and OTHER_FACT in seen.text for seen in provider.requests)
    assert await agents.said_by("user") == ["Delegate."]


async def test_the_gateway_in_each_ones_own_settings_is_its_upstream_and_no_file_changes(agents, provider):
    agents.write(
        ".codex/config.toml", 'model_provider = "office"\n[model_providers.office]\nname = "Office"\n', append=True
    )
    files = [
        agents.write(
            ".codex/config.toml", f'base_url = "{provider.url}/codex"\nenv_key = "CODEX_API_KEY"', append=True
        ),
        agents.write(".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": f"{provider.url}/claude"}}),
    ]
    before = [path.read_bytes() for path in files]

    await agents.claude(FACT)
    await agents.codex("-c", "model=gpt-5.2", QUESTION)

    assert [seen.path for seen in provider.requests] == ["/claude/v1/messages?beta=true", "/codex/responses"]
    assert FACT in provider.last.text
    assert files[1].read_bytes() == before[1]
    assert "memvouch" not in files[0].read_text().removeprefix(before[0].decode()).replace(
        str(agents.sandbox.project), ""
    )


async def test_a_subscriptions_login_reaches_its_upstream_and_is_shown_no_money(agents, provider):
    """The logins are made up, and `--openai` stands in for ChatGPT's address."""
    claims = {"exp": 2**32, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "a"}}
    token = f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.c2ln"
    tokens = {"id_token": token, "access_token": token, "refresh_token": "r", "account_id": "a"}
    agents.write(
        ".codex/auth.json", {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": datetime.now(UTC).isoformat()}
    )

    codex = await agents.codex(FACT, flags=["--openai", f"{provider.url}/backend-api/codex"], CODEX_API_KEY="")
    assert (provider.last.path, provider.last.headers["Authorization"]) == (
        "/backend-api/codex/responses",
        f"Bearer {token}",
    )
    claude = await agents.claude(
        QUESTION, "--model", "claude-sonnet-4-5", ANTHROPIC_API_KEY="", CLAUDE_CODE_OAUTH_TOKEN="login"
    )
    assert (provider.last.headers["Authorization"], FACT in provider.last.text) == ("Bearer login", True)

    assert all(each["cost"] for each in await agents.proxy().receipts())
    lines = [finished.stderr.splitlines()[-1] for finished in (codex, claude)]
    assert [("input tokens" in line, "$" in line) for line in lines] == [(True, False)] * 2


async def test_aider_and_opencode_share_it_too(agents, provider, sandbox):
    (sandbox.project / ".env").write_text(f"ANTHROPIC_API_BASE={provider.url}/aider\n")
    office = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{provider.url}/opencode"},
        "models": {"m": {}},
    }
    agents.write(".config/opencode/opencode.json", {"provider": {"office": office}, "model": "office/m"})

    await agents.aider("--model", "anthropic/claude-sonnet-4-5", "--message", FACT)
    assert provider.last.path == "/aider/v1/messages"
    assert [text.partition("\n")[0] for text in await agents.said_by("user")] == [FACT]

    await agents.opencode(QUESTION)
    [turn] = [seen for seen in provider.requests if seen.path == "/opencode/chat/completions" and "tools" in seen.body]
    assert (FACT in turn.text, "SEARCH/REPLACE" in turn.text, "memvouch_recall" in turn.text) == (True, False, True)
