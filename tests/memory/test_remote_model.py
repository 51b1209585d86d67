"""Embeddings from an endpoint: what it is sent, a change of model, and every way in which it can fail."""

import pytest
from aiohttp import web

from memvouch.memory import embedding, service
from memvouch.memory.embedding import remote
from memvouch.settings import SettingsError
from memvouch.store.sql import vectors
from memvouch.store.sqlite import vectors as sqlite_vectors
from tests.support.conversations import Conversation
from tests.support.embedder import answer
from tests.support.prompts import CHAT
from tests.support.proxy import eventually

CAR, DOG = "The car is in the barn.", "The dog sleeps upstairs."
BY_MEANING, BY_WORDS = "Where is my automobile?", "What is in the barn?"
FAILURES = {
    "503": lambda texts: web.Response(status=503),
    "500": lambda texts: web.Response(status=500),
    "400": lambda texts: web.Response(status=400),
    "redirect": lambda texts: web.Response(status=307, headers={"Location": "/elsewhere"}),
    "html": lambda texts: web.Response(text="<html>"),
    "no_data": lambda texts: web.json_response({"error": "quota"}),
    "none": lambda texts: answer([]),
    "too_many": lambda texts: answer([[1.0] * 16] * (len(texts) + 1)),
    "empty": lambda texts: answer([[] for _ in texts]),
    "words": lambda texts: answer([["one"] * 16 for _ in texts]),
    "overflow": lambda texts: answer([[1e300] * 16 for _ in texts]),
}


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    """Shortens the pauses after a failure, which are seconds long."""
    monkeypatch.setattr(embedding, "_REST_SECONDS", 0.1)
    monkeypatch.setattr(service, "_EMBEDDING_REST_SECONDS", 0.01)
    for module in (vectors, sqlite_vectors):
        monkeypatch.setattr(module, "CLAIM_SECONDS", 0.01)


@pytest.fixture
async def proxy(start_proxy, embedder):
    return await start_proxy(embeddings=embedder.settings())


async def at_once(proxy, query):
    """What is recalled now, whatever is still pending."""
    return [each["text"] for each in (await proxy.api("/recall", {"query": query})).json["evidence"]]


def reaches(proxy, state):
    async def is_so():
        return (await proxy.status())["embeddings"] == state

    return eventually(is_so)


async def test_an_endpoint_gets_its_own_key_and_the_prefixes(start_proxy, embedder, monkeypatch):
    monkeypatch.setenv("EMBEDDER_KEY", "embedder-key")
    prefixes = {"query_prefix": "query: ", "passage_prefix": "passage: "}
    proxy = await start_proxy(embeddings=embedder.settings(api_key_env="EMBEDDER_KEY", **prefixes))
    await proxy.chat(CAR)
    await proxy.chat(DOG)

    assert await proxy.recalled(BY_MEANING) == [CAR]
    assert {f"passage: {CAR}", f"query: {BY_MEANING}"} <= set(embedder.texts)
    assert embedder.headers["Authorization"] == "Bearer embedder-key"
    assert (await proxy.request("GET", "/readyz")).json["embeddings"] == "ready"


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"model": "Xenova/all-MiniLM-L6-v2"}, "embeddings.model"),
        ({"model": ""}, "embeddings.model"),
        ({"api_key_env": "UNSET_EMBEDDER_KEY"}, "UNSET_EMBEDDER_KEY"),
        ({"base_url": "ftp://127.0.0.1/v1"}, "embeddings.base_url"),
    ],
)
async def test_a_setting_that_cannot_work_is_named(start_proxy, embedder, settings, named):
    with pytest.raises(SettingsError, match=named):
        await start_proxy(embeddings=embedder.settings() | settings)


async def test_f29_a_new_model_embeds_all_again_and_words_work_meanwhile(start_proxy, embedder):
    embedder.dimensions = 8
    proxy = await start_proxy(embeddings=embedder.settings("first"))
    await proxy.remember(CAR)
    await proxy.chat(DOG)
    assert await proxy.recalled(BY_MEANING) == [CAR]
    embedder.dimensions = 16

    # The second of these takes "dog" for what the first takes "car", so mixed vectors would find the wrong text.
    for model in ("first", "four", "first"):
        embedder.texts = []
        embedder.stall(CAR, DOG)
        await proxy.restart(embeddings=embedder.settings(model))
        await eventually(lambda: CAR in embedder.texts or DOG in embedder.texts)
        assert (await proxy.status())["pending"] == 2
        assert (await at_once(proxy, BY_WORDS), await at_once(proxy, "Where is my hound?")) == ([CAR], [])

        embedder.release()
        assert await proxy.recalled(BY_MEANING) == [CAR]
        assert await proxy.recalled("Where is my hound?") == [DOG]


async def test_a_restart_with_the_same_model_embeds_nothing_again(proxy, embedder):
    await proxy.remember(CAR)
    await proxy.indexed()
    await proxy.restart()
    await reaches(proxy, "ready")

    assert await proxy.recalled(BY_MEANING) == [CAR]
    assert embedder.texts.count(CAR) == 1


async def test_an_endpoint_that_changes_its_dimensions_is_followed(proxy, embedder):
    await proxy.chat(CAR)
    embedder.dimensions = 24

    assert await at_once(proxy, BY_WORDS) == [CAR]
    assert await proxy.recalled(BY_MEANING) == [CAR]


async def test_private_text_and_secrets_never_reach_it(start_proxy, embedder, provider):
    home = {"base_url": f"{provider.url}/v1", "private": True}
    proxy = await start_proxy(embeddings=embedder.settings(), upstreams={"home": home})
    await proxy.remember(f"{CAR} See postgres://app:example-pass@db.example/shop")
    await proxy.remember("The quokka is in the loft.", prefix="/u/home")
    await proxy.chat("The wombat is in the shed.", "A wombat!", "And the barn wombat?", prefix="/u/home")

    assert await proxy.recalled("Where is the quokka?", prefix="/u/home") == ["The quokka is in the loft."]
    await proxy.recall("Is postgres://app:example-pass@db.example/shop down?")

    assert embedder.has_seen("The car")
    assert embedder.has_seen("shop down?")
    assert not any(map(embedder.has_seen, ("quokka", "wombat", "example-pass")))


async def test_a_private_upstreams_own_server_may_embed_its_text(start_proxy, embedder):
    home = {"base_url": f"{embedder.url}/v1", "private": True}
    proxy = await start_proxy(embeddings=embedder.settings(), upstreams={"home": home})
    await proxy.remember(CAR, prefix="/u/home")

    assert await proxy.recalled(BY_MEANING, prefix="/u/home") == [CAR]


async def test_while_it_stalls_sources_are_pending_and_requests_go_by_words(proxy, embedder, monkeypatch):
    await reaches(proxy, "ready")
    monkeypatch.setattr(remote, "_QUERY_SECONDS", 0.05)
    embedder.stall()
    await proxy.remember(CAR)

    answered = await proxy.say(Conversation(CHAT), BY_WORDS, capture="off")

    assert CAR in answered.seen.text
    assert (await proxy.status())["pending"] == 1
    assert (await proxy.request("GET", "/readyz")).status == 200
    monkeypatch.setattr(remote, "_QUERY_SECONDS", 30)
    embedder.release()
    await reaches(proxy, "ready")
    assert await proxy.recalled(BY_MEANING) == [CAR]


async def test_the_proxy_stops_while_it_stalls_and_the_work_is_done_after_a_restart(proxy, embedder):
    await reaches(proxy, "ready")
    embedder.stall()
    await proxy.remember(CAR)
    await eventually(lambda: CAR in embedder.texts)

    await proxy.stop()
    embedder.release()
    await proxy.start()

    assert await proxy.recalled(BY_MEANING) == [CAR]


@pytest.mark.parametrize("failure", FAILURES)
async def test_a_failure_is_reported_and_outlived(proxy, embedder, failure, caplog):
    await reaches(proxy, "ready")
    embedder.respond = FAILURES[failure]
    await proxy.remember(CAR)

    await reaches(proxy, "failing")
    assert await at_once(proxy, BY_WORDS) == [CAR]
    assert (await proxy.status())["pending"] == 1
    assert {record.message for record in caplog.records} == {"embedding_failed"}
    assert "barn" not in str([record.__dict__ for record in caplog.records])

    embedder.respond = lambda texts: None
    await reaches(proxy, "ready")
    assert await proxy.recalled(BY_MEANING) == [CAR]


@pytest.mark.parametrize("value", [0.0, 0.25])
async def test_one_vector_for_every_text_makes_nothing_relevant(start_proxy, embedder, value):
    embedder.respond = lambda texts: answer([[value] * 16 for _ in texts])
    proxy = await start_proxy(embeddings=embedder.settings())
    await proxy.remember(CAR)

    await reaches(proxy, "failing")

    assert (await at_once(proxy, BY_WORDS), await at_once(proxy, "Name a moon of Saturn.")) == ([CAR], [])


@pytest.mark.parametrize("status", [400, 413, 500])
async def test_one_text_that_it_refuses_holds_up_no_other(proxy, embedder, status):
    embedder.stall()
    embedder.respond = lambda texts: web.Response(status=status) if DOG in texts else None
    await proxy.remember(CAR)
    await proxy.remember(DOG)
    embedder.release()

    assert await proxy.recalled(BY_MEANING) == [CAR]
    assert await proxy.recalled("Who sleeps upstairs?") == [DOG]
    assert (await proxy.status())["embeddings"] == "ready"


async def test_a_passing_500_costs_no_text_its_vector(proxy, embedder):
    await reaches(proxy, "ready")
    errors = [web.Response(status=500)]
    embedder.respond = lambda texts: errors.pop() if errors else None
    await proxy.remember(CAR)

    assert await proxy.recalled(BY_MEANING) == [CAR]
