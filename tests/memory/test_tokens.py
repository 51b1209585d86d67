import asyncio
import ssl
import threading
from types import SimpleNamespace

import pytest
import tiktoken
import trustme
from aiohttp import web

from memvouch.memory import tokens
from memvouch.memory.tokens import CACHED_NAME, VOCABULARY, Tokenizer
from tests.support.conversations import prose


@pytest.fixture
async def publisher(aiohttp_server, vocabulary, tmp_path, monkeypatch):
    """Serves the vocabulary under a certificate that only its `bundle` vouches for."""
    own = SimpleNamespace(body=(vocabulary / CACHED_NAME).read_bytes(), status=200, bundle=str(tmp_path / "ca.pem"))
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(own.bundle)

    async def send(_):
        return web.Response(body=own.body, status=own.status)

    application = web.Application()
    application.router.add_get("/", send)
    server = await aiohttp_server(application, ssl=context)
    monkeypatch.setattr(tokens, "_URL", str(server.make_url("/")))
    return own


async def loaded(folder, **given):
    tokenizer = Tokenizer()
    cause = await asyncio.to_thread(tokenizer.load, str(folder), **{"offline": False, **given})
    assert not tokenizer.loading
    return cause, tokenizer.counter.name


def test_it_splits_and_ranks_as_tiktokens_own_definition(vocabulary):
    ours, theirs = tokens._encoding((vocabulary / CACHED_NAME).read_bytes()), tiktoken.get_encoding(VOCABULARY)

    assert ours._pat_str == theirs._pat_str
    ranks = list(range(ours.n_vocab))
    assert len(ranks) == len(theirs._mergeable_ranks)
    assert ours.decode_bytes(ranks) == theirs.decode_bytes(ranks)


async def test_the_download_trusts_the_ca_bundle_and_is_kept(publisher, tmp_path):
    cache = tmp_path / "new" / "cache"

    assert await loaded(cache) == ("SSLError", "estimate")
    assert await loaded(cache, ca_bundle=publisher.bundle) == ("", VOCABULARY)
    assert [each.name for each in cache.iterdir()] == [CACHED_NAME]
    assert await loaded(cache, offline=True) == ("", VOCABULARY)


async def test_a_download_that_cannot_be_kept_is_used_all_the_same(publisher, tmp_path):
    (tmp_path / "taken").touch()

    assert await loaded(tmp_path / "taken", ca_bundle=publisher.bundle) == ("", VOCABULARY)


async def test_the_bundle_adds_to_the_usual_authorities(publisher, tmp_path, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", publisher.bundle)
    trustme.CA().cert_pem.write_to_path(other := str(tmp_path / "other.pem"))

    assert await loaded(tmp_path / "cache", ca_bundle=other) == ("", VOCABULARY)


@pytest.mark.parametrize(("status", "cause"), [(200, "what was downloaded is not the vocabulary"), (403, "HTTPError")])
async def test_a_page_in_its_place_is_not_kept(publisher, tmp_path, status, cause):
    publisher.body, publisher.status = b"<html>Sign in to this network</html>", status

    assert await loaded(tmp_path / "cache", ca_bundle=publisher.bundle) == (cause, "estimate")
    assert not (tmp_path / "cache").exists()


async def test_a_damaged_file_is_not_used_and_is_replaced(publisher, tmp_path):
    (tmp_path / CACHED_NAME).write_bytes(publisher.body[:-100])

    assert await loaded(tmp_path, offline=True) == ("offline, and the vocabulary is not cached", "estimate")
    assert await loaded(tmp_path, ca_bundle=publisher.bundle) == ("", VOCABULARY)
    assert (tmp_path / CACHED_NAME).read_bytes() == publisher.body


@pytest.mark.parametrize(("start", "line_end"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
async def test_the_published_file_is_read_where_it_lies(vocabulary, tmp_path, start, line_end):
    published = tmp_path / f"{VOCABULARY}.tiktoken"
    published.write_bytes(start + (vocabulary / CACHED_NAME).read_bytes().replace(b"\n", line_end))

    assert await loaded(tmp_path, offline=True) == ("", VOCABULARY)
    assert list(tmp_path.iterdir()) == [published]


def long_texts():
    return [prose(seed, 5 + 3 * seed) for seed in range(40)]


def test_a_long_history_is_counted_as_its_texts_are_one_by_one(vocabulary):
    tokenizer, texts = Tokenizer(), ["", *long_texts()]
    tokenizer.load(str(vocabulary), offline=True)

    assert sum(map(len, texts)) > tokens._MOST_ALONE
    assert tokenizer.counter.count_each(texts) == [len(tiktoken.get_encoding(VOCABULARY).encode(t)) for t in texts]


def test_a_count_does_not_wait_for_the_second_thread_to_finish_another(vocabulary):
    tokenizer, released = Tokenizer(), threading.Event()
    tokenizer.load(str(vocabulary), offline=True)
    other = tokenizer.counter._second.submit(released.wait, 30)

    assert all(tokenizer.counter.count_each(long_texts()))
    assert not other.done()
    released.set()
