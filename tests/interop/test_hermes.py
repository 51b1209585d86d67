"""The real Hermes Agent, with our provider and with its own Supermemory plugin."""

import json
import sys

import pytest

from tests.interop import programs
from tests.support.replies import Call, Reply

FACT = "The kiln fires on Tuesdays."


@pytest.fixture(scope="session")
def program():
    return programs.from_pypi("hermes", "hermes-agent==0.19.0", "supermemory==3.50.0") / "hermes"


class Hermes:
    def __init__(self, program, sandbox, provider):
        self.program, self.sandbox, self.provider, self.home = program, sandbox, provider, sandbox.home / ".hermes"
        self.home.mkdir()
        model = {"provider": "custom", "default": "gpt-5", "base_url": f"{provider.url}/v1", "api_key": "for-tests"}
        # JSON is YAML.
        settings = {"model": model | {"context_length": 200_000, "api_mode": "chat_completions"}}
        (self.home / "config.yaml").write_text(json.dumps(settings | {"security": {"tirith_enabled": False}}))

    async def chat(self, prompt, *calls):
        """A session of one turn, in which the model makes `calls` one by one. Gives its last request's messages."""
        waiting, requests = list(calls), []

        def respond(seen):
            if not (seen.protocol and seen.body.get("tools")):
                return Reply("A title")
            requests.append(seen)
            return Reply(calls=(waiting.pop(0),)) if waiting else Reply("Done.")

        self.provider.respond = respond
        done = await self.sandbox.run(self.program, "chat", "--quiet", "--toolsets", "memory", "--query", prompt)
        assert requests, done.stdout + done.stderr
        assert not waiting
        return requests[-1].body["messages"]


def results(messages):
    return [json.loads(message["content"]) for message in messages if message["role"] == "tool"]


@pytest.fixture
def hermes(program, sandbox, provider):
    return Hermes(program, sandbox, provider)


async def test_our_provider_stores_finds_and_forgets(hermes, sandbox, proxy):
    await sandbox.run(sys.executable, "-m", "memvouch", "hermes", "install", "--url", proxy.url)
    await sandbox.run(hermes.program, "memory", "setup", "memvouch")
    assert "available ✓" in (await sandbox.run(hermes.program, "memory", "status")).stdout

    mirrored = Call("memory", {"action": "add", "target": "memory", "content": "The studio has one kiln."})
    await hermes.chat(f"I am vegetarian. {FACT}", Call("memvouch_store", {"content": FACT}), mirrored)
    assert sorted((each["text"], each["authority"], each["lane"]) for each in await proxy.sources()) == [
        ("Done.", "assistant", "captured"),
        (f"I am vegetarian. {FACT}", "user", "captured"),
        (FACT, "user", "explicit"),
        ("The studio has one kiln.", "assistant", "explicit"),
    ]

    await proxy.indexed()
    calls = Call("memvouch_search", {"query": "When does the kiln fire?"}), Call("memvouch_forget", {"query": FACT})
    messages = await hermes.chat("When does the kiln fire?", *calls)
    prompt, (found, forgotten) = next(each["content"] for each in messages if each["role"] == "user"), results(messages)
    assert all(part in prompt for part in ("<memory-context>", FACT, "I am vegetarian."))
    assert (found["results"][0]["text"], forgotten["forgotten"]) == (FACT, True)
    assert b"Tuesdays" not in proxy.on_disk()

    await proxy.stop()
    [failed] = results(await hermes.chat("And now?", calls[0]))
    assert "does not answer" in failed["error"]


async def test_its_supermemory_plugin_stores_finds_and_forgets(hermes, sandbox, proxy):
    sandbox.environment |= {"SUPERMEMORY_BASE_URL": proxy.url, "SUPERMEMORY_API_KEY": "any"}
    await sandbox.run(hermes.program, "config", "set", "memory.provider", "supermemory")

    [saved] = results(await hermes.chat("I am vegetarian, as you know.", Call("supermemory_store", {"content": FACT})))
    assert {FACT, "I am vegetarian, as you know."} <= set(await proxy.texts(partition="hermes")), saved

    await proxy.indexed(partition="hermes")
    search = Call("supermemory_search", {"query": "When does the kiln fire?"})
    messages = await hermes.chat(
        "When does the kiln fire?", search, Call("supermemory_forget", {"id": saved["id"]}), search
    )
    prompt = next(each["content"] for each in messages if each["role"] == "user")
    found, forgotten, after = results(messages)
    assert all(part in prompt for part in (FACT, "vegetarian"))
    assert (found["results"][0]["content"], forgotten["forgotten"], after["results"]) == (FACT, True, [])

    await proxy.remember("My sister Ana lives in Lyon.", partition="hermes")
    forgets = [Call("supermemory_forget", {"query": f"{who} Ana lives in Lyon"}) for who in ("brother", "sister")]
    near, exact = results(await hermes.chat("Forget that.", *forgets))
    assert ("nothing was forgotten" in near["error"], exact["success"]) == (True, True)
