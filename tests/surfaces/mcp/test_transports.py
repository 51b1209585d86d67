import asyncio
import json
import subprocess
import sys

import pytest
from aiohttp import web
from mcp.shared.exceptions import MCPError
from typer.testing import CliRunner

from memvouch.cli import stdio_memory
from memvouch.cli.main import app
from memvouch.cli.projects import partition_of
from memvouch.gateway import routes, telemetry
from memvouch.gateway.callers import Caller, Right
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.upstreams import Upstreams
from memvouch.settings import Settings
from memvouch.surfaces.calls import Call
from memvouch.surfaces.mcp import Mcp
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT
from tests.surfaces.mcp.clients import VERSIONS, connect, over_stdio, recalled, refusal, use

KILN, WHEN = "The kiln fires on Tuesdays.", "When does the kiln fire?"
ACCEPT = {"Accept": "application/json, text/event-stream"}


async def use_everything(client, version, partition):
    assert client.protocol_version == version
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert set(tools) == {"remember", "recall", "read", "status", "forget", "profile", "list_partitions", "whoami"}
    assert all(tool.output_schema["type"] == tool.input_schema["type"] == "object" for tool in tools.values())
    assert {name for name, tool in tools.items() if not tool.annotations.read_only_hint} == {"remember", "forget"}
    assert {name for name, tool in tools.items() if tool.annotations.destructive_hint} == {"forget"}

    assert (await use(client, "recall", query=WHEN))["status"] == "UNKNOWN"
    saved = await use(client, "remember", text=KILN)
    await use(client, "remember", text="I am allergic to walnuts.")
    [found] = (await use(client, "recall", query=WHEN))["evidence"]
    assert (found["text"], found["sources"], found["authority"]) == (KILN, [saved["id"]], "user")
    for way in ({"id": saved["id"]}, {"read_token": found["read_token"]}):
        assert (await use(client, "read", **way))["sources"][0]["text"] == KILN
    assert (await use(client, "status"))["sources"] == 2
    assert (await use(client, "whoami"))["partition"] == partition
    assert (await use(client, "list_partitions"))["partitions"] == [partition]
    assert "walnuts" in (await use(client, "profile"))["static"][0]["text"]

    profile, partitions = (await client.list_resources()).resources
    [template] = (await client.list_resource_templates()).resource_templates
    for uri in (profile.uri, template.uri_template.format(partition=partition.replace("/", "%2F"))):
        assert "walnuts" in (await client.read_resource(uri)).contents[0].text
    assert json.loads((await client.read_resource(partitions.uri)).contents[0].text)["partitions"] == [partition]
    assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["context"]
    [message] = (await client.get_prompt("context", {"query": WHEN})).messages
    assert "walnuts" in message.content.text
    assert KILN in message.content.text

    assert (await use(client, "forget", ids=[saved["id"]]))["outcome"] == "erased"
    assert await recalled(client, WHEN) == []
    assert "was erased" in await refusal(client, "read", id=saved["id"])


@pytest.mark.parametrize("version", VERSIONS)
async def test_the_official_client_uses_everything_over_http(proxy, version):
    async with connect(f"{proxy.url}/p/studio%2Fana/mcp", version) as client:
        await use_everything(client, version, "studio/ana")

    assert b"Tuesdays" not in proxy.on_disk()
    for kind in ("save", "recall", "read", "profile", "erasure"):
        entries = (await proxy.api(f"/receipts?kind={kind}", partition="studio/ana")).json["items"]
        assert {entry["integration_path"] for entry in entries} == {"mcp"}


async def test_stdio_needs_no_server_and_takes_the_projects_partition(tmp_path):
    (project := tmp_path / "shop").joinpath(".git").mkdir(parents=True)
    (project / "src").mkdir()

    async with connect(over_stdio(tmp_path / "data", cwd=project / "src"), VERSIONS[0]) as client:
        await client.list_tools()
        assert not (tmp_path / "data").exists()
        await use_everything(client, VERSIONS[0], partition_of(project))


async def test_stdio_shares_the_memory_of_a_running_server(proxy):
    variables = {"MEMVOUCH_PARTITION": "atelier é", "MEMVOUCH_DATABASE": proxy.settings.database}
    async with connect(over_stdio(proxy.data, **variables)) as client:
        await use_everything(client, VERSIONS[1], "atelier é")
        await use(client, "remember", text="The glaze order arrives on Friday.")
        answer = await proxy.say(Conversation(CHAT), "When does the glaze order arrive?", partition="atelier%20%C3%A9")
        await proxy.remember("The slip bucket is under the stairs.", partition="atelier%20%C3%A9")

        assert "Friday" in answer.seen.text
        assert await recalled(client, "Where is the slip bucket?") == ["The slip bucket is under the stairs."]


@pytest.mark.parametrize(("flags", "cause"), [(["--partition", ""], "1 to 200"), (["--upstream", "x"], "no upstream")])
def test_a_bad_flag_ends_the_command_with_its_cause(tmp_path, flags, cause):
    result = CliRunner().invoke(app, ["mcp", "--offline", "--data", str(tmp_path), *flags])

    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_the_server_starts_without_the_sdk():
    check = "import sys, memvouch.cli.main, memvouch.cli.serve; sys.exit('mcp' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


async def test_a_store_that_cannot_be_opened_is_named_to_the_model(tmp_path, monkeypatch):
    (file := tmp_path / "file").touch()
    monkeypatch.setattr(telemetry, "log_to_stderr", lambda: None)

    with pytest.raises(RefusalError, match=r"memory cannot be opened.*file"):
        await stdio_memory.opened(Settings(data=str(file / "data"), offline=True), "default", "").__aenter__()


async def test_requests_that_are_no_mcp_are_refused_and_the_next_is_served(proxy):
    listing = b'{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'

    async def status(data, method="POST", **headers):
        headers = {"Content-Type": "application/json", **ACCEPT, **headers}
        return (await proxy.request(method, "/mcp", data=data, headers=headers)).status

    assert await asyncio.gather(*(status(listing) for _ in range(3))) == [200] * 3
    assert [await status(bad) for bad in (b"", b"{", b"[]", b"\xff\xfe\xfd", b"[" * 100_000)] == [400] * 5
    assert await status(None, "GET") == 405
    assert await status(listing, Origin="http://elsewhere.example") == 403
    assert await status(b" " * (4 << 20) + listing) == 413
    assert await status(b"\xef\xbb\xbf" + listing) == 200
    async with connect(f"{proxy.url}/mcp") as client:
        for wrong in (client.call_tool("erase"), client.read_resource("memvouch://keys"), client.get_prompt("x")):
            with pytest.raises(MCPError, match="no such"):
                await wrong


@pytest.fixture
async def serve_as(proxy, aiohttp_server):
    """The URL of an MCP endpoint whose every request comes from one caller."""
    mcp, upstreams = Mcp(), Upstreams(proxy.settings)

    async def serve(caller):
        async def handle(request):
            call = Call.of(request, routes.parse("/mcp"), caller, proxy.settings, upstreams)
            try:
                return await mcp.handle(call, proxy.memory.acting_as(caller.actor("mcp")))
            except RefusalError as error:
                return error.response(None)

        application = web.Application()
        application.router.add_post("/mcp", handle)
        return str((await aiohttp_server(application)).make_url("/mcp"))

    yield serve
    await mcp.close()
    await upstreams.close()


async def test_a_missing_scope_is_a_403(proxy, serve_as):
    for right, method, params in (
        (Right.WRITE, "tools/call", {"name": "remember", "arguments": {"text": KILN}}),
        (Right.DELETE, "tools/call", {"name": "forget", "arguments": {"text": KILN}}),
        *((Right.READ, "tools/call", {"name": n}) for n in ("recall", "read", "status", "profile", "list_partitions")),
        (Right.READ, "resources/read", {"uri": "memvouch://profile"}),
        (Right.READ, "prompts/get", {"name": "context"}),
    ):
        url = await serve_as(Caller(id="key", rights=frozenset(Right) - {right}))
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}

        async with proxy.session.post(url, json=body, headers=ACCEPT) as response:
            assert (response.status, (await response.json())["error"]["code"]) == (403, "insufficient_scope"), params


async def test_a_caller_has_only_its_own_partitions_and_tenant(proxy, serve_as):
    theirs = await proxy.remember("Gate code is 7731.", partition="ana")
    await proxy.remember(KILN, partition="ana1")
    held = Caller(id="key", partition="ana1", rights=frozenset(Right) - {Right.PARTITION})

    async with connect(await serve_as(held)) as client:
        assert await recalled(client, "What is the gate code?") == []
        assert (await use(client, "list_partitions"))["partitions"] == ["ana1"]
        assert "not_found" in await refusal(client, "read", id=theirs)
        assert "not_found" in await refusal(client, "forget", ids=[theirs])
        for tool, arguments in {"recall": {"query": "gate"}, "read": {"id": theirs}, "remember": {"text": "x"}}.items():
            assert "foreign_partition" in await refusal(client, tool, partition="ana", **arguments)
        for asked in (
            client.read_resource("memvouch://partitions/ana/profile"),
            client.get_prompt("context", {"partition": "ana"}),
        ):
            with pytest.raises(MCPError, match="foreign_partition"):
                await asked
    async with connect(await serve_as(Caller(tenant="other"))) as client:
        assert await recalled(client, "What is the gate code?", partition="ana") == []
    async with connect(await serve_as(Caller(rights=frozenset({Right.DELETE, Right.PARTITION})))) as client:
        preview = await use(client, "forget", ids=[theirs], partition="ana", preview=True)
        assert preview["count"] == 1
        assert "7731" not in str(preview)
        for guess in ("7731", "7732"):
            assert "insufficient_scope" in await refusal(client, "forget", text=guess, partition="ana")
