import json
import re

from jsonschema import Draft202012Validator

from memvouch.gateway.callers import Right
from memvouch.gateway.upstreams import Upstreams
from memvouch.surfaces.openapi.operations import OPERATIONS
from memvouch.surfaces.rest import PREFIX, Rest
from tests.support.conversations import Conversation
from tests.support.keys import HOSTED, new_key
from tests.support.prompts import CHAT


async def test_every_route_is_described_and_no_other(proxy):
    document = (await proxy.api("/openapi.json")).json
    described = {f"{method.upper()} {path}" for path, methods in document["paths"].items() for method in methods}
    routes = Rest(proxy.settings, proxy.memory, Upstreams(proxy.settings)).routes

    assert described == set(OPERATIONS), "each route needs a line in surfaces/openapi/operations.py"
    assert len(described) == len(routes)
    for method, pattern, _ in routes:
        assert any(re.fullmatch(f"{method} {pattern}", re.sub(r"\{\w+\}", "1", each)) for each in described)
    for schema in document["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
    for kind, name in re.findall(r'"#/components/(\w+)/([^"]+)"', json.dumps(document)):
        assert name in document["components"][kind]
    assert (await proxy.request("PUT", f"{PREFIX}/documents")).headers["Allow"] == "POST, GET"
    assert {"bearer": ["memory:delete"]} in document["paths"]["/purge"]["post"]["security"]


async def test_real_requests_and_answers_fit_it(proxy):
    document, called, headers = (await proxy.api("/openapi.json")).json, set(), {}

    def check(content, value):
        schema = content["application/json"]["schema"] | {"components": document["components"]}
        Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER).validate(value)

    async def call(key, body=None, id_="", query="", status=200):
        method, path = key.split()
        operation = document["paths"][path][method.lower()]
        answer = await proxy.request(method, PREFIX + re.sub(r"\{\w+\}", id_, path) + query, json=body, headers=headers)
        assert answer.status == status, answer.raw
        called.add(key)
        if body and status == 200:
            check(operation["requestBody"]["content"], body)
        response = operation["responses"]["200"] if status == 200 else document["components"]["responses"]["Refused"]
        assert answer.headers["Content-Type"].partition(";")[0] in response["content"]
        if "application/json" in response["content"]:
            check(response["content"], answer.json)
            return answer.json
        return None

    note = {"text": "Standup is at 9:00.", "metadata": {"a": 1}, "observed_at": "2026-03-01", "topic": "standup"}
    saved = await call("POST /remember", note)
    await call("POST /remember", {"text": "Standup moved to 9:30 yesterday.", "topic": "standup"})
    turn = [
        {"role": "user", "content": "Which database?"},
        {"role": "assistant", "content": "I suggest we use Postgres."},
    ]
    captured = await call("POST /conversations", {"conversation_id": "c", "messages": turn})
    added = await call("POST /documents", {"text": "# Rooms\nStandup is in the attic.", "name": "rooms.md"})
    await proxy.indexed()
    receipt = (await proxy.say(Conversation(CHAT), "When is standup?")).headers["x-memvouch-receipt"]
    evidence = (await call("POST /recall", {"query": "When and where is standup?"}))["evidence"]
    assert all(any(each[field] for each in evidence) for field in ("previously", "dates", "document"))
    await call("POST /read", {"read_token": evidence[0]["read_token"]})
    [review] = (await call("GET /reviews", query="?state=accepted"))["items"]
    await call("POST /reviews/{id}", {"state": "rejected"}, review["id"])
    await call("GET /ledger/consistency", query="?from=1")
    headers["X-Memvouch-Key"] = await new_key(proxy, scopes=Right)
    await call("PUT /settings", {"recall": "full"})
    made = await call("POST /admin/keys", {"name": "ana", "expires": "2999-01-01", "limits": {"tokens_per_day": 5}})
    await call("DELETE /admin/keys/{id}", id_=made["id"])
    await call("PUT /admin/credentials/{upstream}", {"secret": HOSTED}, "openai")
    await call("DELETE /admin/credentials/{upstream}", id_="openai")
    for route, body in (
        ("sync", {}),
        ("search", {"query": "standup"}),
        ("profile", {"query": ""}),
        ("lapsed", {"ids": []}),
    ):
        await call(f"POST /remote/{route}", body)
    await call("POST /recall/explain", {"query": "When is standup?"})
    await call("POST /proposals/{id}", {"state": "accepted"}, captured["sources"][1])
    conversation = (await call("GET /receipts/{id}", id_=receipt))["outline"]["conversation"]
    await call("GET /requests/conversations/{id}", id_=conversation)
    ids = {"sources": saved["id"], "documents": added["id"], "receipts": receipt, "requests": receipt}
    for key in sorted(key for key in OPERATIONS.keys() - called if key.startswith("GET ")):
        await call(key, id_=ids.get(key.split("/")[1], ""))
    await call("PATCH /documents/{id}", {"metadata": {"a": 1}}, added["id"])
    await call("DELETE /documents/{id}", id_=added["id"])
    await call("POST /forget", {"ids": [saved["id"]], "soft": True})
    await call("POST /restore", {"ids": [saved["id"]]})
    await call("POST /sources/{id}/correct", {"text": "Standup is at 10:00."}, saved["id"])
    await call("POST /purge", {"confirm": "other"}, status=400)
    await call("POST /purge", {"confirm": "default"})

    assert called == set(OPERATIONS), "a route that is no plain GET needs a call here"
