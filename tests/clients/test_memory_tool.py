import asyncio
import re

import anthropic
import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from memvouch.clients import Client
from memvouch.clients.memory_tool import AsyncMemoryTool, MemoryTool
from memvouch.clients.memory_tool.files import Files
from tests.support.proxy import KEY
from tests.support.replies import Call, Reply

NOTES = "/memories/shop/notes.md"


def command(name, path=NOTES, **fields):
    return {"command": name, **({"old_path": path} if name == "rename" else {"path": path}), **fields}


def outcome(tool, given):
    try:
        return tool.call(given)
    except ToolError as error:
        return f"error: {error}"


@pytest.mark.parametrize("is_async", [False, True])
async def test_the_tool_runner_stores_finds_and_forgets(proxy, provider, is_async):
    async def run(*commands):
        provider.script(*(Reply(calls=(Call("memory", each),)) for each in commands), "Done.")
        asked = {"model": "claude-sonnet-4-5", "max_tokens": 100, "messages": [{"role": "user", "content": "Go on."}]}
        if is_async:
            async with anthropic.AsyncAnthropic(base_url=provider.url, api_key=KEY) as client:
                await client.beta.messages.tool_runner(tools=[AsyncMemoryTool(proxy.url)], **asked).until_done()
        else:
            with anthropic.Anthropic(base_url=provider.url, api_key=KEY) as client:
                runner = client.beta.messages.tool_runner(tools=[MemoryTool(proxy.url)], **asked)
                await asyncio.to_thread(runner.until_done)
        first, *later = provider.requests[-len(commands) - 1 :]
        assert first.body["tools"] == [{"type": "memory_20250818", "name": "memory"}]
        results = [seen.body["messages"][-1]["content"][0] for seen in later]
        return [(bool(each.get("is_error")), each["content"]) for each in results]

    edit = command("str_replace", old_str="Mondays", new_str="Tuesdays")
    results = await run(command("create", file_text="The kiln fires on Mondays.\n"), edit, command("view", "/etc"))
    assert [failed for failed, _ in results] == [False, False, True]
    [found] = await proxy.recall("When does the kiln fire?")
    assert (found["text"].strip(), found["authority"]) == ("The kiln fires on Tuesdays.", "assistant")
    assert found["document"]["name"] == NOTES

    (_, viewed), _ = await run(command("view"), command("delete", "/memories/shop"))
    assert "     1\tThe kiln fires on Tuesdays." in viewed
    assert await proxy.recall("When does the kiln fire?") == []
    assert b"kiln" not in proxy.on_disk()
    assert (await proxy.api("/receipts?kind=erasure")).json["items"][0]["integration_path"] == "memory_tool"


async def test_it_answers_as_the_sdks_own_backend_does(proxy, tmp_path):
    script = [
        command("view", "/memories"),
        command("view"),
        command("create", file_text="# Shop\r\none é\ntwo\n\n  three\ntwo"),
        command("create", file_text="# Shop\r\none é\ntwo\n\n  three\ntwo"),
        command("create", f"{NOTES}/x", file_text=""),
        command("create", "/memories/shop", file_text=""),
        *(command("create", f"/memories/{name}", file_text="") for name in (".hidden", "shop/a/b/c.html", "shop.txt")),
        command("create", "/memories//./shop/../big.txt", file_text="word " * 300),
        command("create", "/memories/../outside", file_text="x"),
        command("create", "notes.md", file_text="x"),
        *(command("view", view_range=each) for each in ([2, 3], [0, -1], [9, 12])),
        *(command("str_replace", old_str=old, new_str="2\n3") for old in ("two", "four", "  three")),
        *(command("insert", insert_line=line, insert_text="new\n") for line in (0, 8, 10, -1)),
        command("insert", "/memories/shop.txt", insert_line=0, insert_text="first"),
        command("insert", "/memories/shop", insert_line=0, insert_text="first"),
        command("view"),
        command("view", "/memories/shop.txt"),
        command("view", "/memories/"),
        command("rename", new_path="/memories/shop.txt"),
        command("rename", "/memories/none", new_path="/memories/other"),
        command("rename", "/memories/shop", new_path="/memories/old/shop"),
        command("view", "/memories/old/shop"),
        command("delete"),
        command("delete", "/memories/old"),
        command("view", "/memories"),
    ]

    def played(tool):
        # A directory's size on disk is its file system's business.
        return [
            re.sub(r"\n\S+(\t/memories(/.*/|/old/shop|/|))$", r"\n\1", outcome(tool, each), flags=re.M)
            for each in script
        ]

    ours = await asyncio.to_thread(played, MemoryTool(proxy.url))
    assert ours == played(BetaLocalFilesystemMemoryTool(str(tmp_path)))


async def test_it_reaches_nothing_but_its_own_files(proxy):
    other = (await proxy.api("/documents", {"name": "/memories2/a", "text": "Someone else's."})).json
    tool = MemoryTool(proxy.url)
    await asyncio.to_thread(tool.call, command("create", file_text="Mine."))
    refused = [
        *(
            command("view", path)
            for path in ("/memories2/a", "/memories/../memories2/a", "/memories/a\\..", "/memories/\0")
        ),
        command("view", "/memories/%2e%2e/memories2/a"),
        command("view", "/memories/\ud83e"),
        command("delete", "/memories/shop/.."),
        command("rename", new_path="/memories2/b"),
        command("rename", "/memories/shop", new_path="/memories/shop/in"),
        command("insert", insert_line="1", insert_text="x"),
        command("create", "/memories/b"),
        command("chmod"),
        None,
    ]

    assert all(
        each.startswith("error: ")
        for each in await asyncio.to_thread(lambda: [outcome(tool, each) for each in refused])
    )
    elsewhere = await asyncio.to_thread(outcome, MemoryTool(proxy.url, partition="other"), command("view"))
    assert "does not exist" in elsewhere
    await asyncio.to_thread(tool.clear_all_memory)
    assert [each["id"] for each in (await proxy.api("/documents")).json["items"]] == [other["id"]]


async def test_an_edit_that_crosses_another_loses_neither(proxy):
    files, crossed = Files(Client(proxy.url)), []

    def change(text):
        if not crossed:
            crossed.append(files.edit(NOTES, lambda text: f"{text} two"))
        return f"{text} three"

    await asyncio.to_thread(files.create, NOTES, "one")
    assert await asyncio.to_thread(files.edit, NOTES, change) == "one two three"
