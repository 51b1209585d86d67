import asyncio
import inspect
import socket
from datetime import UTC, date, datetime
from urllib.parse import quote

import msgspec
import pytest
from aiohttp import web
from anthropic.types import TextBlock

from memvouch import clients
from memvouch.clients import AsyncClient, Client, calls, operations
from memvouch.gateway.callers import Right
from memvouch.surfaces.openapi.operations import OPERATIONS
from tests.support.conversations import Conversation
from tests.support.keys import HOSTED, new_key
from tests.support.prompts import CHAT


@pytest.fixture(params=[Client, AsyncClient])
async def connect(request, monkeypatch):
    """Either client, as a function that takes a method's name. Pages come as one list."""
    monkeypatch.setattr(calls, "_FIRST_PAUSE", 0)
    made = []

    def connect(*arguments, **settings):
        made.append(client := request.param(*arguments, **settings))

        async def call(name, /, *given, within=None, **named):
            method = getattr(client.in_partition(within) if within else client, name)
            result = await asyncio.to_thread(method, *given, **named)
            if inspect.isasyncgen(result):
                return [each async for each in result]
            if inspect.isgenerator(result):
                return await asyncio.to_thread(list, result)
            return await result if inspect.iscoroutine(result) else result

        return call

    yield connect
    for client in made if request.param is AsyncClient else ():
        await client.close()


def test_both_clients_have_every_operation():
    functions = inspect.getmembers(operations, inspect.isfunction)
    names = {name for name, each in functions if each.__module__ == operations.__name__ and not name.startswith("_")}

    assert names <= vars(Client).keys() & vars(AsyncClient).keys()
    assert names - {"request"} <= {each.name for each in OPERATIONS.values()}


async def test_memory_from_saving_to_purging(proxy, connect, monkeypatch):
    monkeypatch.setenv("MEMVOUCH_URL", f"{proxy.url}/")
    monkeypatch.setenv("MEMVOUCH_PARTITION", "ana/é 1%")
    call = connect()

    old = await call("remember", "Standup is at 9:00.", observed_at=date(2026, 3, 1), metadata={"a": None})
    await call("remember", "Standup moved to 9:30.")
    reply = {"role": "assistant", "content": [TextBlock(type="text", text="Noted.")]}
    captured = await call("capture", "c", [{"role": "user", "content": "I am vegetarian."}, reply])
    [found] = (await call("recall", "When is standup?")).evidence
    assert (found.text, found.previously[0].observed_at) == ("Standup moved to 9:30.", datetime(2026, 3, 1, tzinfo=UTC))
    assert [each.id for each in (await call("read", found.read_token)).sources] == found.sources
    await proxy.indexed(partition=quote("ana/é 1%"))
    assert [each.text for each in (await call("profile")).static] == ["I am vegetarian."]
    assert [each.id for each in await call("sources", page_size=1)] == [*captured.sources[::-1], *found.sources, old.id]
    assert (await call("source", old.id)).metadata == {"a": None}
    assert (await call("recall", "When is standup?", within="ana")).status == "UNKNOWN"
    [review] = await call("reviews", "accepted")
    assert (await call("decide", review.id, "rejected")).state == "rejected"

    corrected = await call("correct", captured.sources[0], "I am vegan.")
    assert (await call("source", corrected.id)).text == "I am vegan."

    assert (await call("forget", text="standup")).preview
    assert (await call("forget", old.id, soft=True)).receipt["integration_path"] == "python"
    assert (await call("restore", old.id)).matches[0].id == old.id
    with pytest.raises(clients.NotFoundError):
        await call("source", old.id, within="ana")
    with pytest.raises(clients.NotFoundError):
        await call("source", "../status")
    with pytest.raises(clients.InvalidRequestError, match="as_of") as refused:
        await call("recall", "standup", as_of="soon")
    assert (refused.value.status, refused.value.code) == (400, "invalid_request")
    assert [each.name for each in await call("partitions")] == [(await call("whoami")).partition] == ["ana/é 1%"]
    assert (await call("purge", "ana/é 1%")).receipt["counters"]["sources"] == 5
    assert (await call("status")).sources == (await call("request", "get", "status"))["sources"] == 0


async def test_documents_and_the_ledger(proxy, connect):
    call = connect(proxy.url)
    content, about = "# Café\r\nOpen at 8.".encode("utf-16"), {"metadata": {"a": 1}, "observed_at": date(2026, 3, 1)}

    added = await call("add_document", content, name='a "b" é.md', if_version=0, **about)
    assert (added.name, added.media_type, added.metadata) == ('a "b" é.md', "text/markdown", {"a": 1})
    with pytest.raises(clients.ConflictError):
        await call("add_document", "Other.", name=added.name, if_version=0)
    await call("change_document", added.id, name="menu/b.md")
    assert [each.id for each in await call("documents", "menu/")] == [added.id]
    assert (await call("document", added.id)).sources[0].heading == "Café"
    assert "Café" in await call("document_text", added.id)
    assert (await call("delete_document", added.id)).receipt["kind"] == "erasure"

    await proxy.say(Conversation(CHAT), "Hello")
    [receipt] = await call("receipts")
    exported = await call("inclusion", receipt["id"])
    assert receipt == await call("receipt", receipt["id"]) == exported.entry
    assert msgspec.to_builtins(exported) == (await proxy.api(f"/receipts/{receipt['id']}/inclusion")).json
    assert await call("proof", receipt["id"]) == exported.proof
    assert (await call("consistency", 1)).checkpoint["size"] == (await call("checkpoint"))["size"]
    assert [key.kid for key in (await call("public_keys")).keys] == [receipt["key_id"]]


async def test_a_gateway_is_administered(proxy, connect):
    call = connect(proxy.url, api_key=await new_key(proxy, scopes=Right))

    made = await call("create_key", "ana", scopes=["memory:read"], expires=date(2999, 1, 1))
    reader = connect(proxy.url, api_key=made.key)
    assert (await reader("whoami")).key.id == made.id
    with pytest.raises(clients.AccessError, match="memory:write"):
        await reader("remember", "A note.")
    assert (await call("revoke_key", made.id)).revoked
    assert {each.state for each in await call("api_keys")} == {"active", "revoked"}
    assert (await call("change_settings", recall="full")).own == (await call("settings")).own == {"recall": "full"}
    await call("set_credential", "openai", HOSTED)
    assert [each.upstream for each in await call("credentials") if each.set_by] == ["openai"]
    assert not any(each.set_by for each in (await call("remove_credential", "openai")).items)
    assert (await call("tenant")).tenant == "local"
    # The settings enter the ledger in the background, some time after the first key.
    changes = [each["change"] for each in await call("changes", page_size=2) if each["change"] != "settings_loaded"]
    assert changes == ["credential_removed", "credential_set", "key_revoked", "key_created", "key_created"]


async def test_only_what_is_safe_is_tried_again_and_no_redirect_is_followed(aiohttp_raw_server, connect):
    seen, answer = [], {}

    async def respond(request):
        seen.append(request.headers["Authorization"])
        if not answer["status"]:
            request.transport.abort()
        return web.Response(status=answer["status"] or 200, headers=answer["headers"], text="<html>")

    call = connect(str((await aiohttp_raw_server(respond)).make_url("")), api_key="key-for-tests")

    async def attempts(status, error, *arguments, headers=None, **named):
        seen.clear()
        answer.update(status=status, headers=headers)
        with pytest.raises(error):
            await call(*arguments, **named)
        assert set(seen) == {"Bearer key-for-tests"}
        return len(seen)

    assert await attempts(503, clients.ServerError, "status") == 3
    assert await attempts(503, clients.ServerError, "purge", "default") == 1
    assert await attempts(0, clients.UnreachableError, "remember", "A note.") == 1
    assert await attempts(0, clients.UnreachableError, "remember", "A note.", idempotency_key="k") == 3
    assert await attempts(429, clients.RateLimitError, "purge", "default", headers={"Retry-After": "0"}) == 3
    assert await attempts(429, clients.RateLimitError, "status", headers={"Retry-After": "3600"}) == 1
    assert await attempts(401, clients.AccessError, "status") == 1
    assert await attempts(200, clients.ServerError, "status") == 1
    assert await attempts(302, clients.ServerError, "status", headers={"Location": "/elsewhere"}) == 1
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(clients.UnreachableError) as failed:
            await connect(f"http://127.0.0.1:{closed.getsockname()[1]}")("status")
    assert failed.value.code == "not_connected"


@pytest.mark.parametrize(
    "settings", [{"partition": ""}, {"url": "localhost:8484"}, {"url": "http://a:b@localhost"}, {"api_key": "a\nb"}]
)
def test_faulty_settings_are_refused(settings):
    with pytest.raises(ValueError, match=r"partition|URL|key"):
        Client(**settings)
