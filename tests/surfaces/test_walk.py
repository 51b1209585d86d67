"""Every route and MCP tool, tried by everyone who must not get through."""

import io
import json
import re
from dataclasses import dataclass
from string import Template

import aiohttp
import pytest

from memvouch.gateway.callers import Right
from memvouch.gateway.upstreams import Upstreams
from memvouch.surfaces import supermemory
from memvouch.surfaces.mcp import catalogue
from memvouch.surfaces.rest import PREFIX, Rest
from tests.support.conversations import Conversation
from tests.support.keys import HOSTED, id_of, new_key, revoke
from tests.support.prompts import CHAT, PATHS, PROTOCOLS

# No request holds it, so an answer that does has read the memory.
SECRET = b"plover"
ASK, FILE = "What is the harbour gate code?", object()
TAG, NS, TURN = {"containerTag": "$p"}, "/ns/$p", [{"role": "user", "content": "The tide table is wrong."}]
MCP = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}


def rpc(method, **params):
    return "POST /mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def tool(name, **arguments):
    return rpc("tools/call", name=name, arguments=arguments)


def gets(*paths):
    return [(f"GET {path}", None) for path in paths]


# By the scope that each must need, in an order in which the owner can make them all. ~ is the memory API.
CALLS = {
    None: [*gets("~/keys", "~/whoami", "~/openapi.json"), tool("whoami"), rpc("tools/list")],
    Right.READ: [
        *gets("~/profile", "~/reviews?state=accepted", "~/status", "~/sources", "~/sources/$note", "~/partitions"),
        *gets("~/documents", "~/documents/$doc", "~/documents/$doc/text", "~/settings", "~/memories", "~/graph"),
        *gets("~/sources/$note/history", "~/proposals", "/v3/documents/processing", "/v3/documents/$doc"),
        *gets("/ns", f"{NS}/document/$doc", f"{NS}/memories/$note"),
        ("POST ~/recall", {"query": ASK}),
        ("POST ~/recall/explain", {"query": ASK}),
        *[(f"POST ~/remote/{route}", {"query": ASK}) for route in ("search", "profile")],
        ("POST ~/remote/sync", {"asked": []}),
        ("POST ~/remote/lapsed", {"ids": []}),
        ("POST ~/read", {"read_token": "$token"}),
        ("POST /v3/documents/list", {"includeContent": True, **TAG}),
        *[(f"POST {path}", {"q": ASK, **TAG}) for path in ("/v3/search", "/v4/search", "/v4/profile")],
        *[(f"POST {NS}/{path}", {"query": ASK}) for path in ("search", "profile", "list/memories", "list/chunks")],
        tool("recall", query=ASK, partition="$p"),
        tool("read", id="$note", partition="$p"),
        *[tool(name, partition="$p") for name in ("profile", "status")],
        tool("list_partitions"),
        rpc("resources/read", uri=catalogue.PROFILE_OF.format(partition="$p")),
        rpc("prompts/get", name="context", arguments={"query": ASK, "partition": "$p"}),
    ],
    Right.RECEIPTS: [
        *gets("~/receipts", "~/receipts/$receipt", "~/receipts/$receipt/proof", "~/receipts/$receipt/inclusion"),
        *gets("~/ledger/checkpoint", "~/ledger/consistency?from=1", "~/stats", "~/requests", "~/requests/$receipt"),
        *gets("~/requests/conversations/$conversation"),
    ],
    Right.WRITE: [
        ("POST ~/remember", {"text": "The tide table is wrong."}),
        ("POST ~/reviews/$review", {"state": "rejected"}),
        ("POST ~/proposals/$proposal", {"state": "accepted"}),
        ("POST ~/documents", {"text": "Tides.", "name": "tides.md"}),
        ("PATCH ~/documents/$doc", {"metadata": {"a": 1}}),
        ("POST ~/conversations", {"conversation_id": "c", "messages": TURN}),
        ("POST /v3/documents", {"content": "Tides.", **TAG}),
        ("POST /v3/documents/batch", {"documents": ["Tides."], **TAG}),
        ("PATCH /v3/documents/$doc", {"metadata": {"a": 2}}),
        ("POST /v4/conversations", {"conversationId": "d", "messages": TURN, **TAG}),
        ("POST /v4/memories", {"memories": [{"content": "Tides turn."}], **TAG}),
        (f"POST {NS}/document", {"content": "Tides."}),
        (f"POST {NS}/document/batch", {"documents": [{"content": "Tides."}]}),
        (f"PATCH {NS}/document/$doc", {"metadata": {"a": 3}}),
        *[(f"POST {path}", FILE) for path in ("/v3/documents/file", f"{NS}/document/file")],
        *[(f"{method} {NS}/document/file/$spare0", FILE) for method in ("POST", "PATCH")],
        ("POST ~/sources/$note/correct", {"text": "The harbour gate has no code."}),
        ("PATCH /v4/memories", {"id": "$note", "newContent": "The harbour gate is open.", **TAG}),
        tool("remember", text="Tides turn twice.", partition="$p"),
    ],
    Right.ADMIN: [
        *gets("~/admin/keys", "~/admin/credentials", "~/admin/tenant", "~/admin/changes"),
        ("PUT ~/settings", {"recall": "off"}),
        ("POST ~/admin/keys", {"name": "$p/guest", "scopes": ["admin"]}),
        ("DELETE ~/admin/keys/$key", None),
        ("PUT ~/admin/credentials/openai", {"secret": HOSTED}),
        ("DELETE ~/admin/credentials/openai", None),
    ],
    Right.DELETE: [
        ("POST ~/forget", {"text": "harbour gate code", "preview": True}),
        ("POST ~/forget", {"ids": ["$note"], "soft": True}),
        ("POST ~/restore", {"ids": ["$note"]}),
        tool("forget", ids=["$note"], soft=True, partition="$p"),
        ("DELETE /v4/memories", {"id": "$note", **TAG}),
        (f"DELETE {NS}/memories/semantic", {"query": ASK, "dryRun": True}),
        (f"DELETE {NS}/memories", {"ids": ["$proposal"]}),
        ("DELETE ~/documents/$doc", None),
        ("DELETE /v3/documents/$spare0", None),
        ("DELETE /v3/documents/bulk", {"ids": ["$spare1"]}),
        (f"DELETE {NS}/document", {"ids": ["$spare2"]}),
        ("POST ~/purge", {"confirm": "$p"}),
        (f"DELETE {NS}", None),
    ],
}
EVERY = [(right, line, body) for right, calls in CALLS.items() for line, body in calls]
TO_PROVIDERS = [
    *[(f"POST {PATHS[protocol]}", Conversation(protocol).user(ASK).body()) for protocol in PROTOCOLS],
    *gets("/v1/models", "/u/openai/anything"),
]


@dataclass
class Yard:
    """The partition `yard` of the tenant `north`, with one of everything."""

    proxy: object
    owner: str
    ids: dict

    async def call(self, key, line, body, partition="yard"):
        def filled(text):
            return Template(text).substitute(self.ids, p=partition)

        method, path = filled(line).replace("~", PREFIX).split()
        headers = {**MCP, "X-Memvouch-Partition": partition, "anthropic-version": "2023-06-01"}
        headers |= {"X-Memvouch-Key": key} if key else {}
        if body is FILE:
            (form := aiohttp.FormData({"containerTag": partition})).add_field(
                "file", io.BytesIO(b"Tides."), filename="t.txt"
            )
            return await self.proxy.request(method, path, headers=headers, data=form)
        return await self.proxy.request(
            method, path, headers=headers, json=body and json.loads(filled(json.dumps(body)))
        )

    async def state(self):
        routes = "/sources", "/documents", "/reviews?state=accepted", "/proposals", "/settings"
        seen = [(await self.proxy.api(route, key=self.owner, partition="yard")).json for route in routes]
        keys = (await self.proxy.api("/admin/keys", key=self.owner)).json["items"]
        return seen, [each["state"] for each in keys if each["id"] == self.ids["key"]]


@pytest.fixture
async def yard(proxy):
    own = {"key": await new_key(proxy, "owner", tenant="north", scopes=Right), "partition": "yard"}
    await proxy.remember("The harbour gate code is plover-A.", {"topic": "gate"}, **own)
    ids = {"note": await proxy.remember("The harbour gate code is plover-B.", {"topic": "gate"}, **own)}
    for name in ("doc", "spare0", "spare1", "spare2"):
        text = f"The harbour gate code for {name} is plover."
        ids[name] = (await proxy.api("/documents", {"text": text, "name": f"{name}-plover.md"}, **own)).json["id"]
    answer = await proxy.say(Conversation(CHAT), ASK, "I suggest we use plover as the harbour gate code.", **own)
    receipt = await proxy.receipt(answer, **own)
    ids |= {"receipt": receipt["id"], "conversation": receipt["outline"]["conversation"]}
    ids["token"] = (await proxy.recall(ASK, **own))[0]["read_token"]
    ids["review"] = (await proxy.reviews("accepted", **own))[0]["id"]
    ids["proposal"] = (await proxy.ids_of("I suggest", **own))[0]
    ids["key"] = id_of(await new_key(proxy, "yard", tenant="north"))
    proxy.provider.requests.clear()
    return Yard(proxy, own["key"], ids)


def succeeded(answer):
    failed_within = b'"isError":true' in answer.raw or b'"error":{"code":-' in answer.raw
    return answer.status < 300 and not failed_within


async def test_the_walk_has_every_route_and_the_owner_gets_through_each(yard):
    memory = yard.proxy.memory
    routes = [
        (method, PREFIX + path) for method, path, _ in Rest(memory.settings, memory, Upstreams(memory.settings)).routes
    ]
    routes += [(method, path) for method, path, _ in supermemory.routes(memory)]
    lines = [line.replace("~", PREFIX).replace("$", "").partition("?")[0] for _, line, _ in EVERY]
    tools = {
        body["params"]["name"] for *_, body in EVERY if isinstance(body, dict) and body.get("method") == "tools/call"
    }
    answers = [(line, await yard.call(yard.owner, line, body)) for _, line, body in EVERY]

    assert [route for route in routes if not any(re.fullmatch(" ".join(route), line) for line in lines)] == []
    assert tools == set(catalogue.TOOLS)
    assert [(line, answer.raw) for line, answer in answers if not succeeded(answer)] == []
    assert sum(SECRET in answer.raw for _, answer in answers) > 20


async def test_nothing_opens_without_a_key_or_with_a_revoked_one(yard):
    await revoke(yard.proxy, revoked := await new_key(yard.proxy, tenant="north", scopes=Right))
    before, calls = await yard.state(), [*(each[1:] for each in EVERY), *TO_PROVIDERS]

    for key in (None, revoked):
        assert [line for line, body in calls if (await yard.call(key, line, body)).status != 401] == []
    assert (await yard.state(), yard.proxy.provider.requests) == (before, [])


async def test_nothing_opens_without_its_scope(yard):
    before = await yard.state()
    for right in filter(None, CALLS):
        key = await new_key(yard.proxy, tenant="north", scopes=set(Right) - {right})
        assert [line for line, body in CALLS[right] if (await yard.call(key, line, body)).status != 403] == []

    assert await yard.state() == before


async def test_no_other_scope_reads_the_memory(yard):
    key = await new_key(yard.proxy, tenant="north", scopes=set(Right) - {Right.READ})
    calls = [*TO_PROVIDERS, *(each[1:] for each in EVERY)]

    assert [line for line, body in calls if b"is plover" in (await yard.call(key, line, body)).raw] == []
    assert not any(SECRET in seen.raw for seen in yard.proxy.provider.requests)


@pytest.mark.parametrize(("tenant", "names"), [("south", "yard"), ("north", "yard"), ("north", "dock")])
async def test_a_stranger_reads_and_changes_nothing(yard, tenant, names):
    held = {"scopes": set(Right) - {Right.PARTITION}} if tenant == "north" else {"scopes": Right}
    key, before = await new_key(yard.proxy, "dock", tenant=tenant, **held), await yard.state()
    calls = [*TO_PROVIDERS, *(each[1:] for each in EVERY)]
    answers = [(line, await yard.call(key, line, body, names)) for line, body in calls]
    theirs = [SECRET, *(yard.ids[name].encode() for name in ("receipt", "conversation", "key"))]

    assert [line for line, answer in answers if any(each in answer.raw for each in theirs)] == []
    assert [line for line, answer in answers if re.search(r"\$(?!p\b)", line) and succeeded(answer)] == []
    assert not any(SECRET in seen.raw for seen in yard.proxy.provider.requests)
    assert await yard.state() == before
    if (tenant, names) == ("north", "yard"):
        assert {answer.status for _, answer in answers} == {403}
