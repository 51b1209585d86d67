"""What each key sees of the console's routes, and the console's own files."""

import json

from tests.support.conversations import Conversation, long_chat
from tests.support.keys import MANY, id_of, new_key
from tests.support.prompts import CHAT


async def test_a_key_sees_only_its_tenant_and_its_partitions(proxy, get):
    wide, shop = await new_key(proxy, scopes=MANY), await new_key(proxy, partition="shop")
    stranger = await new_key(proxy, tenant="other", scopes=MANY)
    for name in ("shop", "shop/ana", "shopping"):
        answer = await proxy.say(Conversation(CHAT, model=f"model-of-{name}"), "Hello.", key=wide, partition=name)
    receipt = await proxy.receipt(answer, key=wide, partition="shopping")

    for key, names in ((wide, {"shop", "shop/ana", "shopping"}), (shop, {"shop", "shop/ana"}), (stranger, set())):
        stats = await get("/stats", key=key)
        assert {row["name"] for row in stats["partitions"]["items"]} == names
        assert {row["name"] for row in stats["models"]["items"]} == {f"model-of-{name}" for name in names}
        for route in ("/requests", "/requests?partitions=all"):
            assert {item["partition"] for item in (await get(route, key=key))["items"]} == names
        for route in (receipt["id"], f"conversations/{receipt['outline']['conversation']}"):
            assert (await proxy.api(f"/requests/{route}", key=key)).status == (200 if key == wide else 404)
    assert [(await get(f"/stats?key={id_of(each)}", key=wide))["total"]["requests"] for each in (wide, shop)] == [3, 0]
    for route in ("/stats", "/requests", "/memories", "/graph", "/proposals"):
        assert (await proxy.api(route, key=shop, partition="shopping")).status == 403


async def test_each_route_holds_a_key_to_its_scopes(proxy, get):
    own = {"key": await new_key(proxy)}
    await proxy.remember("The ferry leaves from pier 4.", **own)
    answer = await proxy.say(long_chat(CHAT), "Which pier does the ferry leave from?", "I suggest the ferry.", **own)
    route, [proposal] = f"/requests/{answer.headers['x-memvouch-receipt']}", (await get("/proposals", **own))["items"]
    auditor = await new_key(proxy, scopes={"receipt:read"})
    writer = await new_key(proxy, scopes={"memory:read", "memory:write"})

    whole, bare = json.dumps(await get(route, **own)), json.dumps(await get(route, key=auditor))

    assert [(word in whole, word in bare) for word in ("ferry", "boat shed", "anchor")] == [(True, False)] * 3
    assert [(await proxy.api(each, key=auditor)).status for each in ("/memories", "/graph", "/proposals")] == [403] * 3
    assert [(await proxy.api(each, key=writer)).status for each in ("/stats", "/requests", route)] == [403] * 3
    decisions = [{"state": state} for state in ("rejected", "accepted", "open")]
    statuses = [(await proxy.api(f"/proposals/{proposal['id']}", each, key=writer)).status for each in decisions]
    assert statuses == [403, 200, 403]
    blind, [note] = await new_key(proxy, scopes={"memory:write"}), await proxy.ids_of("from pier 4", **own)
    for guess in ("The ferry leaves from pier 4.", "The ferry leaves from pier 5."):
        assert (await proxy.api(f"/sources/{note}/correct", {"text": guess}, key=blind)).status == 403


async def test_the_picture_quotes_nothing_of_a_partition_that_was_only_read(start_proxy):
    proxy = await start_proxy(partitions={"default": {"also_read": ["board"]}})
    await proxy.remember("The ferry leaves from pier 4.", partition="board")
    answer = await proxy.say(Conversation(CHAT), "Which pier does the ferry leave from?")

    found = await proxy.api(f"/requests/{answer.headers['x-memvouch-receipt']}", partition="default")

    assert [each["kind"] for each in found.json["picture"]["evidence"]] == ["recalled"]
    assert b"pier 4" not in found.raw


async def test_the_files_need_no_key_and_no_other_file_is_served(proxy):
    await new_key(proxy)

    index = await proxy.request("GET", "/console")

    assert (index.status, index.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    assert "default-src 'none'" in index.headers["Content-Security-Policy"]
    assert "unsafe" not in index.headers["Content-Security-Policy"]
    assert (await proxy.request("GET", "/console/", headers={"If-None-Match": index.headers["ETag"]})).status == 304
    assert (await proxy.request("POST", "/console/")).status == 405
    for path in ("__init__.py", "css", "/etc/passwd", "..%2F__init__.py"):
        assert (await proxy.request("GET", f"/console/{path}")).status in (400, 404)
