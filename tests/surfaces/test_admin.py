"""What a tenant's administrator can do over HTTP, and the record of it."""

import pytest

from memvouch.gateway.access.keys import USUAL_RIGHTS
from memvouch.gateway.callers import Right
from memvouch.memory import live_settings
from tests.support.conversations import Conversation
from tests.support.keys import MANY, id_of, in_providers_place, new_key
from tests.support.prompts import CHAT
from tests.support.proxy import headers_for

FACT, QUESTION = "The harbour gate code is 7391.", "What is the harbour gate code?"


def call(proxy, method, route, body=None, **modes):
    return proxy.request(method, f"/memvouch/v1{route}", headers=headers_for(**modes), json=body)


@pytest.fixture
async def admin(proxy):
    return await new_key(proxy, "admin", tenant="north", scopes=Right)


async def test_keys_are_made_listed_and_revoked_within_the_tenant(proxy, admin):
    stranger = await new_key(proxy, tenant="south")
    made = (await call(proxy, "POST", "/admin/keys", {"name": "ci", "limits": {"megabytes": 5}}, key=admin)).json
    listed = await call(proxy, "GET", "/admin/keys", key=admin)

    assert (await proxy.api("/whoami", key=made["key"])).json["tenant"] == "north"
    assert [each["name"] for each in listed.json["items"]] == ["admin", "ci"]
    assert made["key"].encode() not in listed.raw
    assert (await call(proxy, "DELETE", f"/admin/keys/{id_of(stranger)}", key=admin)).status == 404
    assert (await call(proxy, "DELETE", f"/admin/keys/{made['id']}", key=admin)).json["state"] == "revoked"
    assert (await proxy.api("/whoami", key=made["key"])).status == 401
    changes = (await call(proxy, "GET", "/admin/changes", key=admin)).json["items"]
    assert [(each["change"], each["key"], each.get("caller")) for each in changes] == [
        ("key_revoked", made["id"], id_of(admin)),
        ("key_created", made["id"], id_of(admin)),
        ("key_created", id_of(admin), None),
    ]


async def test_no_key_is_made_with_more_than_its_maker_has(proxy):
    assert (await call(proxy, "POST", "/admin/keys", {"name": "first"})).status == 403
    held = await new_key(proxy, "yard", scopes=[Right.ADMIN, Right.READ])
    asked = [
        {"name": "yard", "scopes": ["memory:write"]},
        {"name": "yard", "scopes": ["memory:read", "memory:partition"]},
        {"name": "dock", "scopes": ["memory:read"]},
        {"name": "yard", "scopes": []},
        {"name": "yard\n", "scopes": ["memory:read"]},
        {"name": "yard/ana", "scopes": ["memory:read"]},
    ]

    statuses = [(await call(proxy, "POST", "/admin/keys", each, key=held)).status for each in asked]
    assert statuses == [403, 403, 403, 400, 400, 200]


async def test_no_key_is_made_that_escapes_its_makers_limits_or_outlives_it(proxy):
    limited = await new_key(proxy, scopes=Right, tokens_per_day=1000)
    ending = await call(
        proxy,
        "POST",
        "/admin/keys",
        {"name": "a", "scopes": [*USUAL_RIGHTS, "admin"], "expires": "2090-01-01"},
        key=await new_key(proxy, scopes=Right),
    )
    asked = [{"name": "a", "expires": each} for each in (None, "2099-01-01", "2080-01-01")]
    made = [(await call(proxy, "POST", "/admin/keys", each, key=ending.json["key"])).json for each in asked]

    assert [each["expires"][:4] for each in made] == ["2090", "2090", "2080"]
    assert (await call(proxy, "POST", "/admin/keys", {"name": "b"}, key=limited)).status == 403


async def test_a_retention_period_is_changed_only_by_a_key_that_may_delete(proxy):
    keeper, eraser = (
        await new_key(proxy, scopes=[Right.ADMIN]),
        await new_key(proxy, scopes=[Right.ADMIN, Right.DELETE]),
    )
    brief = {"keep_user_days": 0.001}
    steps = (keeper, brief), (eraser, brief), (keeper, brief | {"recall": "off"}), (keeper, {})

    assert [(await call(proxy, "PUT", "/settings", body, key=key)).status for key, body in steps] == [
        403,
        200,
        200,
        403,
    ]


async def test_a_tenant_hosts_a_credential_of_its_own(proxy, admin):
    put = await call(proxy, "PUT", "/admin/credentials/openai", {"secret": "the-norths-own-key"}, key=admin)
    answer = await proxy.say(Conversation(CHAT), "Hello.", headers=in_providers_place(admin))
    removed = await call(proxy, "DELETE", "/admin/credentials/openai", key=admin)

    assert [each["set_by"] for each in put.json["items"]] == ["tenant", None]
    assert b"norths" not in put.raw
    assert answer.seen.headers["Authorization"] == "Bearer the-norths-own-key"
    assert [each["set_by"] for each in removed.json["items"]] == [None, None]
    assert (await call(proxy, "PUT", "/admin/credentials/openai", {"secret": "a b\r\nc: d"}, key=admin)).status == 400


async def test_a_change_to_the_settings_file_enters_the_ledger_once(proxy):
    key = await new_key(proxy, scopes=Right)
    for settings in ({}, {}, {"partitions": {"secret-client": {"recall": "off"}}}):
        await proxy.restart(**settings)
    listed = await call(proxy, "GET", "/admin/changes", key=key)

    assert [each["change"] for each in listed.json["items"]] == ["settings_loaded", "settings_loaded", "key_created"]
    assert listed.json["items"][0]["changed"] == ["partitions"]
    assert b"secret-client" not in listed.raw
    assert (await proxy.api("/partitions", key=key)).json["items"] == []


async def test_a_partitions_settings_apply_at_once_on_every_replica_and_in_one_tenant(start_proxy, monkeypatch):
    monkeypatch.setattr(live_settings, "FRESH_SECONDS", 0)
    one, other = await start_proxy(), await start_proxy()
    ours = {"key": await new_key(one, tenant="north", scopes=Right), "partition": "yard"}
    theirs = {"key": await new_key(one, tenant="south", scopes=MANY), "partition": "yard"}
    for whose in (ours, theirs):
        await one.remember(FACT, **whose)

    changed = await call(one, "PUT", "/settings", {"recall_tokens": 5, "capture_user": "off", "depth": None}, **ours)
    assert changed.json["own"] == {"recall_tokens": 5, "capture_user": "off"}
    assert (changed.json["effective"]["recall_tokens"], changed.json["effective"]["depth"]) == (5, "fast")
    assert "7391" not in (await other.say(Conversation(CHAT), QUESTION, **ours)).seen.text
    assert await other.ids_of(QUESTION, **ours) == []
    assert "7391" in (await other.say(Conversation(CHAT), QUESTION, **theirs)).seen.text
    await call(one, "PUT", "/settings", {}, **ours)
    assert await other.recalled(QUESTION, **ours) == [FACT]
    entries = (await other.api("/receipts?kind=settings", **ours)).json["items"]
    assert [each["values"] for each in entries] == [{}, {"recall_tokens": "5", "capture_user": "off"}]


@pytest.mark.parametrize("body", [{"exclude": ["x"]}, {"recall": "sometimes"}, {"keep_tokens": -1}, [1]], ids=str)
async def test_a_setting_that_cannot_be_changed_here_is_refused(proxy, body):
    assert (await call(proxy, "PUT", "/settings", body)).status == 400
