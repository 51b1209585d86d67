"""Supermemory's routes over plain HTTP. tests/interop/test_supermemory.py drives them with its SDKs."""

import asyncio

import pytest

from memvouch.gateway.callers import Right
from memvouch.gateway.errors import RefusalError
from memvouch.memory.documents import appending
from memvouch.surfaces.supermemory import filters
from tests.support import keys

LONG = (
    "".join(f"Shelf {number} holds glaze number {number}.\n\n" for number in range(40)) + "The kiln fires on Tuesdays."
)
TAGGED = {"team": "Ops", "rank": 3, "live": True, "tags": ["a", "B"], "a.b": "7"}


class Client:
    def __init__(self, proxy):
        self.proxy = proxy

    async def __call__(self, route, status=200, **body):
        method, _, path = route.rpartition(" ")
        answer = await self.proxy.request(method or "POST", path, json=body or None)
        assert answer.status == status, answer.raw
        return answer.raw and answer.json

    async def add(self, content, tag="ana", **more):
        return (await self("/v3/documents", content=content, containerTags=[tag], **more))["id"]

    async def found(self, query, tag="ana", **more):
        return [each["memory"] for each in (await self("/v4/search", q=query, containerTag=tag, **more))["results"]]


@pytest.fixture
def client(proxy):
    return Client(proxy)


async def test_a_short_text_is_the_users_statement_and_a_long_one_a_document(proxy, client):
    await client.add("I am vegetarian.", metadata={"from": "app"})
    await client.add("I live in Lyon.", taskType="superrag")
    await client.add("user: What do I drink?\nassistant: I prefer absinthe.")
    await client.add(LONG)

    answer = await client("/v4/profile", containerTag="ana", q="Am I vegetarian?")

    assert answer["profile"] == {"static": ["I am vegetarian."], "dynamic": [], "buckets": {}}
    [note] = answer["searchResults"]["results"]
    assert (note["metadata"], note["authority"], "chunk" in note) == ({"from": "app"}, "user", False)
    [chunk] = (await client("/v4/search", q="When does the kiln fire?", containerTag="ana"))["results"]
    assert chunk["memory"] == chunk["chunk"]
    assert chunk["memory"].endswith("The kiln fires on Tuesdays.")
    [entry] = (await proxy.api("/receipts?kind=recall&limit=1", partition="ana")).json["items"]
    assert (entry["integration_path"], entry["sources"]) == ("supermemory", [chunk["id"]])


async def test_weak_matches_are_not_returned(proxy, client):
    turns = [("user", "The kiln fires on Tuesdays."), ("assistant", "Noted: the kiln fires on Tuesdays at noon sharp.")]
    turns += [("user", "The kiln room needs paint and new shelves."), ("assistant", "Porcelain comes from Limoges.")]
    messages = [{"role": role, "content": content} for role, content in turns]
    for _ in range(2):
        await client("/v4/conversations", conversationId="c1", messages=messages, containerTags=["ana"])
    await proxy.indexed(partition="ana")

    assert len(await proxy.sources(partition="ana")) == 4
    assert await client.found("kiln fires on Tuesdays") == ["The kiln fires on Tuesdays."]
    assert await client.found("my passport number") == []
    assert await client.found("porcelain Limoges") == ["(assistant, unconfirmed) Porcelain comes from Limoges."]


async def test_forgetting_by_meaning_spares_a_near_miss(proxy_with_model):
    client = Client(proxy_with_model)
    await client.add("My sister Ana lives in Lyon.")
    await proxy_with_model.indexed(partition="ana")

    for who, count in (("brother", 0), ("sister", 1)):
        answer = await client("DELETE /ns/ana/memories/semantic", query=f"where my {who} lives", dryRun=False)
        assert (answer["count"], len(await client.found("my sister"))) == (count, 1 - count)


async def test_hermes_is_asked_again_before_it_forgets_a_near_miss(proxy_with_model):
    client, hermes = Client(proxy_with_model), {"x-sm-source": "hermes"}
    await client.add("My sister Ana lives in Lyon.")
    await proxy_with_model.indexed(partition="ana")

    async def first(query):
        body = {"q": query, "containerTag": "ana", "limit": 5}
        return (await proxy_with_model.request("POST", "/v4/search", json=body, headers=hermes)).json["results"][0]

    near, exact = await first("where my brother lives"), await first("where my sister lives")
    refusal = await client("DELETE /v4/memories", 400, containerTag="ana", id=near["id"])

    assert near["memory"] in refusal["error"]
    assert refusal["error"].endswith(f" {exact['id']}")
    assert await client.found("my sister") == ["My sister Ana lives in Lyon."]
    await client("DELETE /v4/memories", containerTag="ana", id=exact["id"])
    assert await client.found("my sister") == []


async def test_search_and_profile_borrow_but_forgetting_does_not(start_proxy):
    own = {"ana": {"also_read": ["book"]}, "bo": {"also_read": ["book"], "recall_tokens": 1}}
    client = Client(await start_proxy(partitions=own))
    await client.add("I am vegetarian.", "book")
    manual = await client.add(LONG, "book", metadata={"room": 4})
    await client.proxy.indexed(partition="book")
    asked = "When does the kiln fire?"

    [hit] = (await client("/v4/search", q=asked, containerTags=["ana", "bo"]))["results"]
    [document] = (await client("/v3/search", q=asked, containerTag="ana", includeFullDocs=True))["results"]
    ana, bo = [await client("/v4/profile", containerTag=tag, q=asked) for tag in own]

    assert hit["metadata"] == {"room": 4}
    assert (document["documentId"], document["containerTags"], document["content"]) == (manual, ["book"], LONG)
    assert ana["profile"]["static"] == ["I am vegetarian."]
    assert (ana["searchResults"]["total"], bo["searchResults"]["total"]) == (1, 0)
    assert await client.found(asked, "cy") == []
    await client("DELETE /v4/memories", 404, containerTag="ana", id=hit["id"])
    assert (await client("DELETE /ns/ana/memories/semantic", query="I am vegetarian.", dryRun=False))["count"] == 0


async def test_a_key_that_may_only_delete_is_shown_no_text(proxy):
    id_ = await proxy.remember("Gate code is 7731.", partition="ana")
    secret = await keys.new_key(proxy, partition="ana", scopes=["memory:delete"])
    await proxy.restart()

    headers = {"Authorization": f"Bearer {secret}"}
    answer = await proxy.request("DELETE", "/ns/ana/memories", json={"ids": [id_]}, headers=headers)

    assert answer.json["matches"] == [{"id": id_, "memory": ""}]


async def test_forgetting_takes_either_kind_of_id(proxy, client):
    document = await client.add("Project Quokka ships in May.")
    await client.add("I bike to work.")
    [hit] = (await client("/v4/search", q="bike to work", containerTag="ana"))["results"]

    for id_ in (document, hit["id"]):
        await client("DELETE /v4/memories", 404, containerTag="ana1", id=id_)
        assert await client("DELETE /v4/memories", containerTag="ana", id=id_) == {"id": id_, "forgotten": True}

    assert await client.found("Project Quokka") == await client.found("bike to work") == []
    assert b"Quokka" not in proxy.on_disk()
    await client.add("I bike to work.")
    assert await client.found("bike to work") == ["I bike to work."]
    await client("DELETE /v4/memories", 404, containerTag="ana", content="bike")
    await client("DELETE /v4/memories", containerTag="ana", content="I bike to work.")
    assert await client.found("bike to work") == []


async def test_a_write_may_be_repeated_and_a_custom_id_adds_to_its_document(client):
    assert len(set(await asyncio.gather(*(client.add("I bike to work.") for _ in range(5))))) == 1
    said = ["Standup is at 9:00.", "Standup is at 9:00.", "Standup moved to 9:30.", "Standup moved to 9:30."]

    [id_] = {await client.add(text, customId="standup") for text in said}

    assert (await client("GET /v3/documents/standup"))["content"] == "Standup is at 9:00.\n\nStandup moved to 9:30."
    assert await client.found("When is standup?") == ["Standup moved to 9:30."]
    await client(f"PATCH /v3/documents/{id_}", content="Retro is on Friday.")
    assert await client.found("When is standup?") == []
    change = {"containerTag": "ana", "content": "I bike to work.", "newContent": "I walk to work."}
    first, again = await client("PATCH /v4/memories", **change), await client("PATCH /v4/memories", **change)
    assert (first, first["version"]) == (again, 2)
    assert await client.found("How do I get to work?") == ["I walk to work."]


@pytest.mark.parametrize(
    ("held", "sent", "added"),
    [
        ("a\nb", "a\nb\nc", "\nc"),
        ("a\nb", "b", ""),
        ("port 80", "port 8080", "\n\nport 8080"),
        ("not ready", "ready", "\n\nready"),
        ("a\nb\nc", "a\nx\nc", None),
    ],
)
def test_what_is_new_in_a_text_sent_again(held, sent, added):
    assert appending.addition(held, sent) == added


@pytest.mark.parametrize(
    "turn",
    [
        "[role: user]\n{}\n[user:end]\n\n[role: assistant]\nNoted.\n[assistant:end]",
        "**User:**\n{}\n---\n## Assistant\nNoted.",
        "From: Ana\nTo: Bo\n{}",
    ],
)
def test_a_further_turn_in_the_same_frame_replaces_nothing(turn):
    further = turn.format("The kiln fires on Tuesdays.")

    assert appending.addition(turn.format("Our van is blue."), further) == f"\n\n{further}"


async def test_tags_keep_users_apart(proxy, client):
    shared = await client("/v3/documents", content="Gate code is 7731.", containerTags=["project", "ana"])
    for tag in ("ana", "bo"):
        await client.add(f"The locker of {tag} is red.", tag, customId="locker")

    async def total(*tags):
        return (await client("/v3/search", q="gate code", containerTags=tags))["total"]

    assert [await total("ana", "project"), await total("bo", "project"), await total("ana1"), await total()] == [
        1,
        0,
        0,
        0,
    ]
    assert (await client(f"GET /v3/documents/{shared['id']}"))["containerTags"] == ["ana", "project"]
    assert "several" in (await client("DELETE /v3/documents/locker", 400))["error"]
    await client(f"GET /ns/bo/document/{shared['id']}", 404)
    assert (await client("DELETE /ns/bo/document", ids=[shared["id"]]))["count"] == 0
    assert (await client("/v3/documents", 400, content="a", containerTag=""))["details"] == "invalid_partition"
    assert (await client("DELETE /v3/documents/bulk", containerTags=["ana"]))["deletedCount"] == 2
    assert b"7731." not in proxy.on_disk()
    assert await client.found("locker", "bo") == ["The locker of bo is red."]


async def test_an_id_alone_opens_only_what_the_key_may_reach(start_proxy):
    proxy = await start_proxy()
    own, foreign = (
        await Client(proxy).add("Mine.", "ana/home", customId="x"),
        await Client(proxy).add("His.", "ana1", customId="x"),
    )
    held, other_tenant = (
        await keys.new_key(proxy, partition="ana"),
        await keys.new_key(proxy, tenant="t", scopes=keys.MANY),
    )
    await proxy.restart()

    async def content(secret, id_):
        answer = await proxy.request("GET", f"/v3/documents/{id_}", headers={"Authorization": f"Bearer {secret}"})
        return answer.json.get("content") or answer.status

    assert [await content(held, id_) for id_ in (own, "x", foreign)] == ["Mine.", "Mine.", 404]
    assert [await content(other_tenant, id_) for id_ in (own, "x")] == [404, 404]


async def test_a_filter_applies_before_paging_and_better_matches_do_not_hide_its_own(client):
    documents = [{"content": f"Invoice {number} is overdue.", "metadata": {"n": number}} for number in range(120)]
    documents[0]["content"] = "The first invoice of all, which went to the bakery on the corner, is overdue."
    added = await client("/ns/ana/document/batch", documents=[*documents, {"content": " "}], taskType="superrag")
    assert (added["count"], added["failed"]) == (120, 1)
    await client.proxy.indexed(partition="ana")

    page = await client("/ns/ana/list/documents?page=2&limit=2&order=asc", filter=_new("n", "lt", 5))

    assert [each["metadata"]["n"] for each in page["documents"]] == [2, 3]
    assert page["pagination"] == {"currentPage": 2, "limit": 2, "totalItems": 5, "totalPages": 3}
    found = await client("/ns/ana/search", query="overdue invoice", filter=_new("n", "eq", 0), limit=1)
    assert [each["memory"] for each in found["results"]] == [documents[0]["content"]]


def _new(field, operator, value, **more):
    return {"field": field, "operator": operator, "value": value, **more}


def test_filters_of_both_languages():
    old = [
        {"key": "team", "value": "Ops"},
        {"key": "team", "value": "ops", "ignoreCase": "true"},
        {"key": "team", "value": "Op", "filterType": "string_contains"},
        {"key": "rank", "value": "3"},
        {"key": "rank", "value": "2.5", "filterType": "numeric", "numericOperator": ">"},
        {"key": "live", "value": "true"},
        {"key": "tags", "value": "B", "filterType": "array_contains"},
    ]
    for condition in old:
        negated = condition | {"negate": True}
        assert filters.parse({"AND": [condition, {"OR": [negated, condition]}]})(TAGGED), condition
        assert not filters.parse({"AND": [condition, negated]})(TAGGED), condition
        assert not filters.parse(condition)({})
    met = [
        _new("rank", "eq", 3.0),
        _new("a.b", "eq", "7"),
        _new("gone", "neq", 1),
        _new("tags", "arrayNotContains", "b"),
    ]
    met += [_new("team", "contains", "OP", caseSensitive=False), _new("rank", "lte", 3)]
    unmet = [_new("live", "eq", 1), _new("rank", "eq", "3"), _new("team", "gt", 1), _new("team", "notContains", "Op")]
    assert filters.parse({"operator": "and", "operands": met})(TAGGED)
    assert not filters.parse({"operator": "or", "operands": unmet})(TAGGED)
    assert filters.parse('{"AND": [{"key": "team", "value": "Ops"}]}')(TAGGED)


@pytest.mark.parametrize("bad", ["{", [1], {"AND": 1}, {"team": "Ops"}, _new("a", "like", "b"), _new("a", "gt", "b")])
def test_a_filter_that_is_not_understood_is_refused(bad):
    with pytest.raises(RefusalError):
        filters.parse(bad)


async def test_refusals_have_supermemorys_shape(client):
    for route, body, cause in (
        ("/v3/documents", {"content": "https://example.com/page"}, "fetches nothing"),
        ("/v3/documents", {"containerTag": "ana"}, "content"),
        ("/v3/documents/list", {"page": "0"}, "page"),
        ("DELETE /v3/documents/bulk", {"other": 1}, "ids"),
        ("DELETE /ns/ana?moveTo=bo", {}, "moveTo"),
        ("DELETE /ns/ana/memories/semantic", {"query": "a"}, "dryRun"),
    ):
        refusal = await client(route, 400, **body)
        assert (cause in refusal["error"], refusal["details"]) == (True, "invalid_request")


@pytest.mark.parametrize(("scopes", "shown"), [([Right.WRITE], {}), ([Right.READ, Right.WRITE], {"bed": "4"})])
async def test_a_new_version_shows_the_old_ones_metadata_only_to_a_reader(proxy, client, scopes, shown):
    saved = await client(
        "/v4/memories", containerTag="ana", memories=[{"content": "I am ill.", "metadata": {"bed": "4"}}]
    )
    change = {"containerTag": "ana", "id": saved["memories"][0]["id"], "newContent": "I am well."}
    key = await keys.new_key(proxy, scopes=[*scopes, Right.PARTITION])

    answer = await proxy.request("PATCH", "/v4/memories", json=change, headers={"X-Memvouch-Key": key})

    assert (answer.status, answer.json["metadata"]) == (200, shown)
