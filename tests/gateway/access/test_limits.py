"""Rates, budgets and quotas, shared by the replicas of one store; and shedding."""

import asyncio
import time
from collections import Counter

import openai
import pytest

from memvouch.evidence.sources import Authority, Kind, Lane, Source, Status
from memvouch.gateway.access.keys import Keys
from memvouch.gateway.access.limits import LEASE_SECONDS, Limiter
from memvouch.gateway.callers import Caller, Limits
from memvouch.gateway.errors import RefusalError
from memvouch.store import Batch
from memvouch.store.sql import allowances
from memvouch.surfaces import admin
from tests.support import faults
from tests.support.conversations import Conversation, prose
from tests.support.keys import MANY, id_of, new_key
from tests.support.prompts import CHAT, MESSAGES, RESPONSES
from tests.support.proxy import eventually, headers_for
from tests.support.replies import Reply

NOON = 1_800_014_400.0


def hello(protocol=CHAT, **fields):
    return Conversation(protocol, **fields).user("Hello.")


async def spent(proxy, key):
    found = await admin.spent(proxy.memory, id_of(key))
    return found["tokens_today"], found["tokens_reserved"]


@pytest.fixture(params=["sqlite", "postgres"])
async def replicas(request, start_proxy):
    store = {"database": request.getfixturevalue("database_url")} if request.param == "postgres" else {}
    return await start_proxy(**store), await start_proxy(**store)


async def test_a_burst_over_two_replicas_gets_exactly_the_rate(replicas):
    key = await new_key(replicas[0], requests_per_minute=30)
    answers = await asyncio.gather(*(replicas[at % 2].send(hello(MESSAGES), key=key) for at in range(45)))
    refused = [each for each in answers if each.status == 429]

    assert Counter(each.status for each in answers) == {200: 30, 429: 15}
    assert len(replicas[0].provider.requests) == 30
    assert {each.json["error"]["type"] for each in refused} == {"rate_limit_error"}
    assert all(1 <= int(each.headers["Retry-After"]) <= 60 for each in refused)


async def test_the_window_slides_and_a_refusal_counts_against_nobody(sql):
    async def waits(at, **rates):
        return await sql.write(lambda db: allowances.admit(db, rates, NOON + at), 5)

    assert [await waits(at, key=2, tenant=3) for at in (0, 30, 59)] == [{}, {}, {"key": 1}]
    assert await waits(59.5, other=2, tenant=3) == {}
    assert await waits(60, key=2, tenant=3) == {}
    assert await waits(61, key=2, tenant=3) == {"key": 29, "tenant": 29}


async def test_a_tenants_keys_share_its_rate(proxy):
    first, second, stranger = [await new_key(proxy, tenant=tenant) for tenant in ("north", "north", "south")]
    await Keys(proxy.memory).limit_tenant("north", Limits(requests_per_minute=1))

    assert [(await proxy.api("/whoami", key=key)).status for key in (first, stranger)] == [200, 200]
    async with openai.AsyncOpenAI(base_url=f"{proxy.url}/v1", api_key=second, max_retries=0) as client:
        with pytest.raises(openai.RateLimitError, match="this tenant may make 1 requests"):
            await client.chat.completions.create(**hello().body())


async def test_a_budget_is_reserved_before_forwarding_and_settled_from_usage(replicas):
    (one, other), stall = replicas, asyncio.Event()
    key = await new_key(one, tokens_per_day=1500)
    one.provider.script(Reply("Noted.", stall=stall))
    first = asyncio.create_task(one.send(hello(MESSAGES), key=key))
    await eventually(lambda: one.provider.requests)
    refused = await other.send(hello(MESSAGES), key=key)
    stall.set()
    usage = (await one.receipt(await first, key=key))["usage"]

    assert (refused.status, refused.state, refused.headers["Retry-After"]) == (429, "token_budget_exceeded", "5")
    assert (await other.receipt(refused, key=key))["outcome"] == "token_budget_exceeded"
    assert await spent(other, key) == (usage["input"] + usage["output"], 0)
    assert (await other.send(hello(MESSAGES), key=key)).status == 200


async def test_what_is_charged_when_the_provider_reports_nothing(proxy):
    key, charges = await new_key(proxy, tokens_per_month=100_000), []
    replies = Reply(status=500), Reply(prose(1, 10)), Reply("Cut.", cut=True)
    for reply in replies:
        proxy.provider.script(reply)
        async with proxy.open(hello(stream=True, max_tokens=900), key=key) as response:
            await asyncio.gather(response.read(), return_exceptions=True)
        charges.append((await spent(proxy, key))[0] - sum(charges))

    assert charges[0] == 0
    assert 150 < charges[1] < 300
    assert 900 < charges[2] < 930
    assert (await spent(proxy, key))[1] == 0


async def test_a_long_answer_that_ends_just_before_its_usage_is_charged_by_its_length(proxy, protocol):
    key = await new_key(proxy, tokens_per_day=100_000)
    proxy.provider.script(Reply("tide " * 16_000, cut=True))
    async with proxy.open(hello(protocol, stream=True), key=key) as response:
        await asyncio.gather(response.read(), return_exceptions=True)

    assert 16_000 < (await spent(proxy, key))[0] < 21_000


async def test_a_background_response_is_charged_once_and_can_be_fetched_with_nothing_left(proxy):
    key = await new_key(proxy, tokens_per_day=10_000)
    done = Reply(body=b'{"id": "resp_1", "status": "completed", "usage": {"total_tokens": 70}}')
    proxy.provider.script(Reply(cut=True), done, done)
    async with proxy.open(hello(RESPONSES, stream=True, background=True, max_output_tokens=9000), key=key) as response:
        await asyncio.gather(response.read(), return_exceptions=True)
    charged, keys = await spent(proxy, key), Keys(proxy.memory)
    await keys.limit(await keys.find(key), Limits(tokens_per_day=1))
    calls = ("GET", "/v1/responses/resp_1"), ("POST", "/v1/responses/resp_1/cancel"), ("POST", "/v1/embeddings")
    statuses = [(await proxy.request(*each, headers=headers_for(CHAT, key=key))).status for each in calls]

    assert statuses == [200, 200, 429]
    assert (await proxy.send(hello(MESSAGES), path="/v1/messages/count_tokens", key=key)).status == 200
    assert await spent(proxy, key) == charged > (9000, 0)


async def test_embeddings_are_charged_however_long_their_answer(proxy):
    key = await new_key(proxy, tokens_per_day=1000)
    proxy.provider.script(Reply(body=b'{"data": "%b", "usage": {"total_tokens": 700}}' % (b"A" * (20 << 20))))
    await proxy.request("POST", "/v1/embeddings", headers=headers_for(CHAT, key=key), json={})

    assert await spent(proxy, key) == (700, 0)


async def test_a_dead_replicas_reservation_lapses_and_a_live_ones_does_not(sql, monkeypatch):
    caller, dead, live = Caller(id="key", limits=Limits(tokens_per_day=100)), Limiter(sql), Limiter(sql)

    def at(seconds):
        monkeypatch.setattr(time, "time", lambda: NOON + seconds)

    at(0)
    await dead.reserve(caller, 50)
    held = await live.reserve(caller, 40)
    at(LEASE_SECONDS - 1)
    await live.keep_up()
    with pytest.raises(RefusalError, match="has 10 of its 100"):
        await live.reserve(caller, 11)
    at(LEASE_SECONDS + 1)
    with pytest.raises(RefusalError, match="has 60 of its 100"):
        await live.reserve(caller, 61)
    await live.settle(held, 95)
    with pytest.raises(RefusalError) as refused:
        await live.reserve(caller, 6)
    assert int(refused.value.headers["Retry-After"]) == 12 * 3600 - LEASE_SECONDS - 1
    at(12 * 3600)
    assert await live.reserve(caller, 100)


async def test_a_budget_fails_closed(proxy):
    key = await new_key(proxy, tokens_per_day=100_000)
    with faults.connection(proxy) as other:
        other.execute("ALTER TABLE reservations RENAME TO misplaced")
        answer = await proxy.send(hello(), key=key)

    assert (answer.status, proxy.provider.requests) == (503, [])


async def test_a_full_quota_refuses_saves_and_lets_requests_and_erasure_through(proxy):
    key, neighbour = await new_key(proxy, "yard", megabytes=1), await new_key(proxy, "dock", megabytes=1)
    note = await proxy.remember("\0" + " " * 1_000_000 + "ballast", key=key, partition="yard/ana")

    async def status():
        return (await proxy.api("/remember", {"text": "More ballast."}, key=key)).status

    await eventually(lambda: _is(status, 429))
    answer = await proxy.say(Conversation(CHAT), "The tide table is wrong.", key=key)
    assert answer.headers["x-memvouch-warning"] == "storage_quota_exceeded"
    assert await proxy.ids_of("tide table", key=key) == []
    assert await proxy.remember("Other ballast.", key=neighbour)
    await proxy.erase(note, key=key, partition="yard/ana")
    await eventually(lambda: _is(status, 200))


async def test_a_header_that_narrows_a_key_does_not_renew_its_quota(proxy):
    key = await new_key(proxy, scopes=MANY, megabytes=1)
    await proxy.remember(" " * 1_000_000 + "ballast", key=key, partition="ana")

    async def status():
        return (await proxy.api("/remember", {"text": "More."}, key=key, partition="bo", scopes="memory:write")).status

    await eventually(lambda: _is(status, 429))


async def test_text_that_fills_the_place_of_what_was_withheld_counts_against_the_quota(proxy):
    key, scope = await new_key(proxy, megabytes=1), await proxy.memory.journal.scope("yard")
    source = Source("src_1", " " * 1_000_000, Authority.USER, Lane.CAPTURED, Kind.MESSAGE, NOON)
    await proxy.memory.store.commit(scope, Batch(sources=[source.as_mark(Status.WITHHELD)]), 5)
    assert (await proxy.api("/remember", {"text": "First."}, key=key)).status == 200
    await proxy.memory.store.commit(scope, Batch(sources=[source]), 5)

    async def status():
        return (await proxy.api("/remember", {"text": "More."}, key=key)).status

    await eventually(lambda: _is(status, 429))


async def _is(probe, expected):
    return await probe() == expected


async def test_overload_is_refused_at_once_and_probes_still_answer(start_proxy):
    proxy, stall = await start_proxy(overload={"requests": 2}), asyncio.Event()
    proxy.provider.script(Reply("One.", stall=stall), Reply("Two.", stall=stall))
    taken = [asyncio.create_task(proxy.send(hello())) for _ in range(2)]
    await eventually(lambda: len(proxy.provider.requests) == 2)
    shed = await proxy.send(hello())

    assert (shed.status, shed.state, shed.headers["Retry-After"]) == (503, "overloaded", "1")
    assert await faults.health(proxy) == "ok"
    stall.set()
    assert [each.status for each in await asyncio.gather(*taken)] == [200, 200]
    assert (await proxy.send(hello())).status == 200
