"""Who gets in, and to which memory."""

import time

import pytest
from msgspec.structs import replace

from memvouch.gateway.access.keys import Keys, Terms
from memvouch.gateway.callers import Right
from tests.support import faults
from tests.support.conversations import Conversation
from tests.support.keys import MANY, id_of, new_key, revoke
from tests.support.prompts import CHAT, MESSAGES

FACT, QUESTION = "The harbour gate code is 7391.", "What is the harbour gate code?"


def ask(protocol=CHAT, **fields):
    return Conversation(protocol, **fields).user(QUESTION)


async def test_the_first_key_locks_the_door_and_revoking_the_last_does_not_open_it(proxy, protocol):
    assert (await proxy.send(ask(protocol))).status == 200
    key = await new_key(proxy)
    without, wrong = await proxy.send(ask(protocol)), await proxy.send(ask(protocol), key=key[:-1] + "x")
    good = await proxy.send(ask(protocol), key=key)
    await revoke(proxy, key)
    revoked = await proxy.send(ask(protocol), key=key)
    await proxy.restart()

    assert [each.status for each in (without, wrong, good, revoked)] == [401, 401, 200, 401]
    assert (await proxy.send(ask(protocol))).status == 401
    assert "revoked" in revoked.json["error"]["message"]
    assert without.headers["WWW-Authenticate"].startswith("Bearer")
    assert protocol != MESSAGES or without.json["error"]["type"] == "authentication_error"
    assert len(proxy.provider.requests) == 2


async def test_a_key_is_stored_hashed_named_in_receipts_and_sent_to_no_provider(proxy):
    key = await new_key(proxy)
    answer = await proxy.say(Conversation(CHAT), f"My memvouch key is {key}", key=key)

    assert (await proxy.receipt(answer, key=key))["caller"] == id_of(key)
    assert key not in str(dict(answer.seen.headers))
    assert key[-64:].encode() not in proxy.on_disk()


async def test_a_key_expires(proxy):
    keys = Keys(proxy.memory)
    key, secret = await keys.create("local", Terms(name="yard", expires=time.time() + 1000))
    assert (await proxy.api("/whoami", key=secret)).status == 200
    await keys.limit(replace(key, terms=replace(key.terms, expires=time.time() - 1)), key.terms.limits)

    assert "expired" in (await proxy.api("/whoami", key=secret)).json["error"]["message"]


async def test_tenants_with_the_same_partition_share_nothing(proxy):
    ours, theirs = await new_key(proxy, tenant="north"), await new_key(proxy, tenant="south")
    note = await proxy.remember(FACT, key=ours)

    assert "7391" in (await proxy.send(ask(), key=ours)).seen.text
    assert "7391" not in (await proxy.send(ask(), key=theirs)).seen.text
    assert (await proxy.api(f"/sources/{note}", key=theirs)).status == 404


async def test_a_held_key_has_its_partition_and_its_end_users(proxy):
    key = await new_key(proxy, "yard")
    await proxy.say(Conversation(CHAT, user="ana"), FACT, key=key)
    await proxy.indexed(key=key, partition="yard/ana")

    assert (await proxy.api("/whoami", key=key)).json["partition"] == "yard"
    assert "7391" in (await proxy.send(ask(user="ana"), key=key)).seen.text
    assert "7391" not in (await proxy.send(ask(user="bo"), key=key)).seen.text
    for other in ({"partition": "default"}, {"partition": "yard2"}, {"prefix": "/p/dock"}):
        assert (await proxy.send(ask(), key=key, **other)).state == "foreign_partition"
        assert (await proxy.api("/sources", key=key, **other)).status == 403


async def test_a_key_for_many_recalls_nothing_for_a_request_that_names_nobody(start_proxy):
    proxy = await start_proxy(recall={"share_tool_output": True})
    key = await new_key(proxy, scopes=MANY)
    await proxy.remember("The harbour gate code was 1111 at first.", key=key, partition="default")
    await proxy.chat(FACT, key=key)
    await proxy.chat(FACT, key=key, partition="ana")

    nameless = await proxy.send(ask(), key=key, recall="full")
    assert nameless.seen.body == ask().body()
    assert await proxy.recalled(QUESTION, key=key) == []
    assert await proxy.profile(key=key) == {"static": [], "dynamic": []}
    assert await proxy.recalled(QUESTION, key=key, partition="default") == ["The harbour gate code was 1111 at first."]
    assert "7391" in (await proxy.send(ask(user="ana"), key=key)).seen.text


async def test_a_header_narrows_and_never_widens(proxy):
    full = await new_key(proxy, partition="yard")
    reader, writer = [await new_key(proxy, scopes=[right]) for right in (Right.READ, Right.WRITE)]
    await proxy.remember(FACT, key=full)
    everything = " ".join(Right)

    assert (await proxy.send(ask(), key=writer, recall="query", scopes=everything)).gate == "recall_off"
    assert (await proxy.send(ask(), key=full, scopes="memory:write")).gate == "recall_off"
    await proxy.say(Conversation(CHAT), "The tide table is wrong.", key=reader, capture="on", scopes=everything)
    assert await proxy.ids_of("tide table", key=full) == []
    assert (await proxy.api("/forget", {"text": FACT}, key=full, scopes="memory:read")).status == 403
    assert (await proxy.api("/sources", key=reader, scopes=everything, partition="dock")).status == 403
    assert (await proxy.api("/sources", key=full, scopes="memory:raed")).status == 400


async def test_a_key_that_may_only_delete_cannot_probe_for_text(proxy):
    await proxy.remember(FACT, key=await new_key(proxy))
    key = await new_key(proxy, scopes=[Right.DELETE])

    for guess in ("gate harbour code", "nothing of the kind"):
        assert (await proxy.api("/forget", {"text": guess}, key=key)).status == 403
    assert [each["text"] for each in (await proxy.forget({"text": FACT}, key=key))["matches"]] == [""]


async def test_giving_up_partitions_keeps_the_one_that_is_named(proxy):
    key = await new_key(proxy, scopes=MANY)
    for partition in ("ana", "bo"):
        await proxy.remember(FACT, key=key, partition=partition)

    listed = await proxy.api("/partitions", key=key, partition="ana", scopes="memory:read")
    assert listed.json["items"] == [{"name": "ana"}]
    assert (await proxy.api("/partitions", key=key, scopes="memory:read")).status == 400


async def test_a_key_for_receipts_or_administration_spends_nothing(proxy):
    key = await new_key(proxy, scopes=[Right.RECEIPTS, Right.ADMIN])

    assert (await proxy.send(ask(), key=key)).status == 403
    assert proxy.provider.requests == []


async def test_without_the_store_nobody_is_let_in(proxy):
    key = await new_key(proxy)
    assert (await proxy.send(ask(), key=key)).status == 200
    with faults.connection(proxy) as other:
        other.execute("ALTER TABLE api_keys RENAME TO misplaced")
        answers = await proxy.send(ask(), key=key), await proxy.send(ask())

    assert [each.status for each in answers] == [503, 401]
    assert len(proxy.provider.requests) == 1


@pytest.mark.parametrize(("tenant", "scopes", "status"), [("local", ["admin"], 200), ("north", ["admin"], 403)])
async def test_metrics_are_for_this_machine_and_the_operator(proxy, tenant, scopes, status):
    key, relayed = await new_key(proxy, tenant=tenant, scopes=scopes), {"X-Forwarded-For": "192.0.2.7"}

    assert (await proxy.request("GET", "/metrics")).status == 200
    assert (await proxy.request("GET", "/metrics", headers=relayed)).status == 401
    for name in ("memory.example", "localhost:port", "xn--"):
        assert (await proxy.request("GET", "/metrics", headers={"Host": name})).status == 401
    assert (await proxy.request("GET", "/metrics", headers=relayed | {"X-Memvouch-Key": key})).status == status
    assert (await proxy.request("GET", "/healthz", headers={"Host": "10.1.2.3:8484"})).status == 200


async def test_a_store_that_was_never_read_leaves_only_the_way_to_providers_open(proxy):
    with faults.connection(proxy) as other:
        other.execute("ALTER TABLE api_keys RENAME TO misplaced")
    await proxy.restart()
    paths = "/v1/models", "/u/openai/api/tags", "/u/openai/memvouch/v1/sources", "/u/openai/mcp", "/p/ana/ns"

    assert [(await proxy.request("GET", path)).status for path in paths] == [200, 200, 503, 503, 503]
