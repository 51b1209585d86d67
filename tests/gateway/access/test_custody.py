"""Hosted and passed-through credentials, and the provider's ids under a hosted one."""

import json

import anthropic
import openai
import pytest

from memvouch.gateway.access.vault import Vault
from memvouch.receipts.key_files import KeyFileError
from memvouch.settings import HOSTED_ROUTES
from tests.support.conversations import Conversation
from tests.support.keys import HOSTED, MANY, host, in_providers_place, new_key
from tests.support.prompts import CHAT, MESSAGES, RESPONSES
from tests.support.proxy import KEY
from tests.support.replies import Reply

HELLO = [{"role": "user", "content": "Hello."}]


@pytest.fixture
async def gateway(start_proxy):
    routes = [*HOSTED_ROUTES, "POST /v1/files", "GET /v1/files", "GET /v1/files/{id}/content", "POST /v1/batches"]
    await host(proxy := await start_proxy(hosted_routes=routes))
    return proxy


async def test_the_sdks_need_only_our_key(gateway):
    key = await new_key(gateway)
    async with openai.AsyncOpenAI(base_url=f"{gateway.url}/v1", api_key=key, organization="org-other") as client:
        await client.chat.completions.create(model="gpt-5.6", messages=HELLO)
    async with anthropic.AsyncAnthropic(base_url=gateway.url, api_key=key) as client:
        await client.messages.create(model="claude-sonnet-5-6", max_tokens=50, messages=HELLO)
    first, second = gateway.provider.requests

    assert (first.headers["Authorization"], second.headers["x-api-key"]) == (f"Bearer {HOSTED}", HOSTED)
    assert "OpenAI-Organization" not in first.headers
    assert key not in str([*first.headers.items(), *second.headers.items()])
    assert HOSTED.encode() not in gateway.on_disk()


async def test_the_callers_own_credential_passes_through_to_any_route(gateway):
    key = await new_key(gateway)
    answer = await gateway.say(Conversation(CHAT), "Hello.", key=key)
    headers = {"Authorization": f"Bearer {KEY}", "X-Memvouch-Key": key}
    other = await gateway.request("GET", "/v1/fine_tuning/jobs", headers=headers)
    entries = (await gateway.api("/receipts?kind=passed_through", key=key)).json["items"]

    assert answer.seen.headers["Authorization"] == other.seen.headers["Authorization"] == f"Bearer {KEY}"
    assert [(each["method"], each["status"]) for each in entries] == [("GET", 200)]


async def test_a_tenants_own_credential_outranks_the_operators(gateway):
    await host(gateway, "the-norths-own-key", "north")
    sent = []
    for tenant in ("north", "south"):
        key = await new_key(gateway, tenant=tenant)
        sent.append((await gateway.say(Conversation(MESSAGES), "Hello.", headers=in_providers_place(key))).seen)

    assert [seen.headers["x-api-key"] for seen in sent] == ["the-norths-own-key", HOSTED]


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/v1/fine_tuning/jobs"),
        ("DELETE", "/v1/models"),
        ("POST", "/v1/organization/x/chat/completions"),
        ("GET", "/v1/chat/completions"),
        ("GET", "/v1/responses/resp%5F1"),
    ],
)
async def test_a_hosted_credential_serves_listed_routes_only(gateway, method, path):
    answer = await gateway.request(method, path, headers=in_providers_place(await new_key(gateway)))

    assert answer.state in ("route_not_hosted", "foreign_provider_id")
    assert gateway.provider.requests == []


async def test_a_redirect_is_not_followed(gateway):
    gateway.provider.script(Reply(status=307, body=b"", headers={"Location": f"{gateway.provider.url}/elsewhere"}))
    headers = in_providers_place(await new_key(gateway))
    answer = await gateway.request("GET", "/v1/models", headers=headers, allow_redirects=False)

    assert (answer.status, len(gateway.provider.requests)) == (307, 1)


@pytest.mark.parametrize("stream", [False, True])
async def test_a_response_is_continued_only_by_the_partition_that_made_it(gateway, stream):
    headers = in_providers_place(await new_key(gateway, scopes=MANY))
    made = (await gateway.say(Conversation(RESPONSES, stream=stream), "Hello.", headers=headers, partition="ana")).seen
    follows = Conversation(RESPONSES, previous_response_id=made.answer["id"]).user("And then?")
    item = Conversation(RESPONSES).add({"type": "item_reference", "id": made.answer["output"][0]["id"]}).user("So?")

    for request in (follows, item):
        assert (await gateway.send(request, headers=headers, partition="bo")).state == "foreign_provider_id"
        assert (await gateway.send(request, headers=headers, partition="ana")).seen
    fetched = [
        await gateway.request("GET", f"/p/{name}/v1/responses/{made.answer['id']}", headers=headers)
        for name in ("bo", "ana")
    ]
    assert [each.status for each in fetched] == [404, 200]


async def test_a_file_is_used_only_by_the_partition_that_sent_it_until_that_is_purged(gateway):
    ana, bo = [await new_key(gateway, name) for name in ("ana", "bo")]
    gateway.provider.script(
        Reply(body=b'{"id": "file-7", "object": "file"}', gzip=True),
        Reply(body=b'{"object": "list", "data": [{"id": "file-7", "file_id": "file-7"}]}'),
    )
    upload = {"Content-Type": "multipart/form-data; boundary=x", **in_providers_place(ana)}
    await gateway.request("POST", "/v1/files", headers=upload, data=b"--x--")
    await gateway.request("GET", "/v1/files", headers=in_providers_place(bo))
    reads = Conversation(CHAT).user([{"type": "file", "file": {"file_id": "file-7"}}])

    async def statuses(key):
        headers = in_providers_place(key)
        return [
            (await gateway.send(reads, headers=headers)).status,
            (await gateway.request("GET", "/v1/files/file-7/content", headers=headers)).status,
            (await gateway.request("POST", "/v1/batches", headers=headers, json={"input_file_id": "file-7"})).status,
        ]

    assert (await statuses(ana), await statuses(bo)) == ([200] * 3, [404] * 3)
    await gateway.api("/purge", {"confirm": "ana"}, key=ana)
    assert await statuses(ana) == [404] * 3


async def test_a_body_that_cannot_be_inspected_is_not_sent(gateway):
    headers, request = in_providers_place(await new_key(gateway)), Conversation(RESPONSES).user("Hello.")
    twice = json.dumps(request.body())[:-1] + ', "previous_response_id": "resp_1", "previous_response_id": null}'

    assert (await gateway.send(request, data=b"{'input': 1}", headers=headers)).status == 400
    assert (await gateway.send(request, data=twice, headers=headers)).status == 404
    assert gateway.provider.requests == []


async def test_the_master_key_is_rotated_while_serving(gateway):
    headers, path = in_providers_place(await new_key(gateway)), gateway.data / "master-key"
    await gateway.say(Conversation(CHAT), "Hello.", headers=headers)
    old = path.read_bytes()

    assert await Vault(gateway.memory).rotate() == (2, True)
    assert old.strip() not in path.read_bytes()
    assert HOSTED in (await gateway.say(Conversation(CHAT), "Hello.", headers=headers)).seen.headers["Authorization"]
    path.write_bytes(old)
    await gateway.restart()
    assert (await gateway.send(Conversation(CHAT).user("Hello."), headers=headers)).state == "credential_unusable"


async def test_a_credential_does_not_follow_its_upstream_to_another_address(gateway):
    headers = in_providers_place(await new_key(gateway))
    await gateway.restart(openai=gateway.provider.url.replace("127.0.0.1", "localhost") + "/v1")

    assert (await gateway.send(Conversation(CHAT).user("Hello."), headers=headers)).state == "credential_unusable"
    assert gateway.provider.requests == []


@pytest.mark.parametrize("stream", [False, True])
async def test_a_thread_is_continued_only_by_the_partition_that_began_it(gateway, stream):
    ana, bo = [in_providers_place(await new_key(gateway, name)) for name in ("ana", "bo")]
    begun = await gateway.say(Conversation(MESSAGES, stream=stream, thread={"type": "create"}), "Hello.", headers=ana)
    thread = {"type": "continue", "previous_message_id": begun.seen.answer["id"]}
    follows = Conversation(MESSAGES, thread=thread).user("What did I say?")

    assert [(await gateway.send(follows, headers=whose)).status for whose in (bo, ana)] == [404, 200]


async def test_an_id_is_not_claimed_by_reading_it_back_from_a_file(gateway):
    headers = in_providers_place(await new_key(gateway))
    gateway.provider.script(Reply(body=b'{"id": "file-7"}'), Reply(body=b'{"id": "resp_theirs"}'))
    await gateway.request("POST", "/v1/files", headers=headers | {"Content-Type": "multipart/form-data"}, data=b"-")

    assert (await gateway.request("GET", "/v1/files/file-7/content", headers=headers)).status == 200
    assert (await gateway.request("GET", "/v1/responses/resp_theirs", headers=headers)).status == 404


async def test_the_provider_reads_the_body_as_it_was_inspected_and_bills_the_operators_account(gateway):
    own = {"Content-Type": "application/x-www-form-urlencoded", "anthropic-user-profile-id": "uprof_theirs"}
    headers = in_providers_place(await new_key(gateway)) | own
    seen = (await gateway.say(Conversation(RESPONSES), "&previous_response_id=resp_1&", headers=headers)).seen

    assert seen.headers["Content-Type"] == "application/json"
    assert "anthropic-user-profile-id" not in seen.headers


async def test_our_key_goes_upstream_in_no_header_or_query_and_one_that_resembles_it_does(gateway):
    key, theirs = await new_key(gateway), "Bearer sk-proj-Zmvk_9"
    headers = {"X-Memvouch-Key": key, "Helicone-Auth": f"Bearer {key}", "Authorization": theirs}
    seen = (await gateway.request("GET", "/v1/models", headers=headers)).seen

    assert (key in str(dict(seen.headers)), seen.headers["Authorization"]) == (False, theirs)
    assert (await gateway.request("GET", f"/v1/models?key={key}", headers=headers)).status == 400


async def test_a_lost_master_key_is_not_made_anew_beside_its_credentials(gateway):
    (gateway.data / "master-key").unlink()

    with pytest.raises(KeyFileError, match="Restore it, or remove every credential"):
        await host(gateway)
