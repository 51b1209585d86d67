"""Runs each recipe of docs/clients.md, with nothing changed but the proxy's port."""

import re
from pathlib import Path

import pytest

from tests.interop import programs
from tests.support.proxy import KEY
from tests.support.replies import Call, Reply

PAGE = (Path(__file__).parents[2] / "docs/clients.md").read_text("utf-8")
RECIPES = dict(re.findall(r"^## (.+)\n\n```\w+\n((?s:.*?))^```", PAGE, re.MULTILINE))
PACKAGES = {
    "LangChain": ("langchain", "langchain==1.7.1", "langchain-openai==1.8.11", "langchain-anthropic==1.9.3"),
    "OpenAI Agents SDK": ("openai-agents", "openai-agents==0.28.0"),
    "Pydantic AI": ("pydantic-ai", "pydantic-ai-slim[openai,anthropic]==2.82.0"),
    "Vercel AI SDK": ("vercel", "ai@7.1.5", "@ai-sdk/openai@4.0.133", "@ai-sdk/anthropic@4.0.119", "zod@4.6.7"),
}


def answer(seen):
    if "When does our kiln fire?" in seen.text:
        return Reply("On Tuesdays." if "kiln fires on Tuesdays" in seen.text else "I do not know.")
    return Reply("There are twelve.")


@pytest.mark.parametrize("framework", RECIPES)
async def test_a_recipe_uses_a_tool_and_recalls_in_a_new_conversation(framework, sandbox, proxy, provider):
    if RECIPES[framework].startswith("import {"):
        (sandbox.project / "node_modules").symlink_to(programs.from_npm(*PACKAGES[framework]))
        interpreter, script = "node", sandbox.project / "recipe.mjs"
    else:
        interpreter, script = programs.from_pypi(*PACKAGES[framework]) / "python", sandbox.project / "recipe.py"
    script.write_text(RECIPES[framework].replace("http://127.0.0.1:8484", proxy.url))
    provider.script(Reply(calls=(Call("stock", {"item": "mug"}),)))
    provider.respond = answer

    finished = await sandbox.run(interpreter, script, OPENAI_API_KEY=KEY, ANTHROPIC_API_KEY=KEY)

    assert finished.stdout.strip() == "On Tuesdays."
    assert (provider.refusals, sandbox.refused) == ([], [])
    sources = [(each["authority"], each["text"]) for each in await proxy.sources(partition="shop")]
    assert ("observed", "12") in sources
    assert [text[:14] for speaker, text in sources if speaker == "user"] == ["Our kiln fires", "When does our "]
    receipts = await proxy.receipts(partition="shop")
    assert [(each["outcome"], bool(each["cost"])) for each in receipts] == [("complete", True)] * 3
