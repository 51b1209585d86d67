"""Where a request goes: named and private upstreams, other routes, TLS and HTTP proxies."""

import asyncio
import socket
import ssl
from contextlib import suppress

import pytest
import trustme
from yarl import URL

from tests.support.conversations import Conversation, long_chat
from tests.support.prompts import CHAT, MESSAGES
from tests.support.proxy import KEY, headers_for
from tests.support.replies import Reply

FACT, QUESTION = "The insurer values the trawler at 480,000.", "What does the insurer value the trawler at?"


def hello(protocol=CHAT):
    return Conversation(protocol).user("Hello.")


@pytest.fixture
def closed_port():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("protocol", "base", "path", "expected"),
    [
        (CHAT, "/api/v1", "/v1/chat/completions", "/api/v1/chat/completions"),
        (CHAT, "/v1/", "/chat/completions?a=%26&a=2", "/v1/chat/completions?a=%26&a=2"),
        (CHAT, "", "/v1/chat/completions", "/v1/chat/completions"),
        (CHAT, "/v1beta/openai", "/v1/chat/completions", "/v1beta/openai/chat/completions"),
        (CHAT, "/openai/v1?api-version=2", "/v1/chat/completions?b=1", "/openai/v1/chat/completions?api-version=2&b=1"),
        (CHAT, "", "/openai/v1/chat/completions", "/openai/v1/chat/completions"),
        (MESSAGES, "/anthropic", "/v1/messages", "/anthropic/v1/messages"),
        (MESSAGES, "/api/v1", "/v1/messages", "/api/v1/messages"),
    ],
)
async def test_h9_a_named_upstream_gets_memory_under_its_own_base(
    start_proxy, provider, protocol, base, path, expected
):
    proxy = await start_proxy(upstreams={"other": {"base_url": provider.url + base}})
    await proxy.remember(FACT)

    answer = await proxy.say(Conversation(protocol), QUESTION, prefix="/u/other", path=path)

    assert answer.seen.path == expected
    assert FACT in answer.seen.text
    assert (await proxy.receipt(answer))["upstream"] == "other"


@pytest.mark.parametrize(("prefix", "status"), [("/u/typo", 404), ("/u/", 400), ("/p/crew/u/local", 400)])
async def test_an_upstream_that_is_named_wrongly_is_not_replaced_by_the_default(with_private, provider, prefix, status):
    answer = await with_private.send(hello(), prefix=prefix)

    assert answer.status == status
    assert provider.requests == []


@pytest.fixture
async def with_private(start_proxy, provider):
    private = {"base_url": provider.url, "private": True}
    return await start_proxy(upstreams={"local": private, "regional": private})


async def test_what_a_private_upstream_was_told_goes_to_no_other(with_private, protocol):
    proxy = with_private
    await proxy.say(Conversation(protocol), FACT, prefix="/u/local")
    await proxy.remember("The insurer values the trawler's nets at 9,000.", prefix="/u/local")

    own = await proxy.say(Conversation(protocol), QUESTION, "At 480,000, says the insurer.", prefix="/u/local")

    assert "480,000" in own.seen.text
    assert "9,000" in own.seen.text
    for prefix in ("", "/u/regional"):
        assert ",000" not in (await proxy.say(Conversation(protocol), QUESTION, prefix=prefix)).seen.text
        assert await proxy.recalled(QUESTION, prefix=prefix) == []


async def test_a_private_upstream_may_recall_what_others_were_told(with_private):
    await with_private.say(Conversation(CHAT), FACT)

    assert FACT in (await with_private.say(Conversation(CHAT), QUESTION, prefix="/u/local")).seen.text


@pytest.mark.parametrize("failed", [False, True], ids=["continued", "retried"])
async def test_private_evidence_is_not_replayed_when_a_conversation_changes_upstream(with_private, provider, failed):
    await with_private.remember(FACT, prefix="/u/local")
    talk = long_chat(CHAT).user(QUESTION)
    provider.script(Reply("Noted.", status=503 if failed else 200))
    private = await with_private.send(talk, prefix="/u/local")

    public = await with_private.send(talk if failed else talk.take(private.seen.answer).user("Thanks."))

    assert FACT in private.seen.text
    assert FACT not in public.seen.text


@pytest.mark.parametrize(
    ("method", "path", "protocol", "expected"),
    [
        ("GET", "/v1/models?after=a%26b", CHAT, "/o/v1/models?after=a%26b"),
        ("GET", "/v1/models", MESSAGES, "/a/v1/models"),
        ("HEAD", "/p/crew/v1/models", CHAT, "/o/v1/models"),
        ("GET", "/v1/responses/resp_1/input_items", CHAT, "/o/v1/responses/resp_1/input_items"),
        ("POST", "/v1/responses/resp_1/cancel", CHAT, "/o/v1/responses/resp_1/cancel"),
        ("DELETE", "/v1/responses/resp_1", CHAT, "/o/v1/responses/resp_1"),
        ("GET", "/v1/chat/completions", CHAT, "/o/v1/chat/completions"),
        ("POST", "/v1/threads/t1/messages", CHAT, "/o/v1/threads/t1/messages"),
        ("POST", "/v1/messages/batches", MESSAGES, "/a/v1/messages/batches"),
    ],
)
async def test_r5_h9_other_routes_pass_through_to_their_provider(
    start_proxy, provider, method, path, protocol, expected
):
    proxy = await start_proxy(openai=f"{provider.url}/o/v1", anthropic=f"{provider.url}/a")
    body = hello().encoded() if method == "POST" else b""

    answer = await proxy.request(method, path, headers=headers_for(protocol), data=body or None)

    assert (answer.status, answer.seen.method, answer.seen.raw) == (200, method, body)
    assert answer.seen.path == expected
    assert int(answer.headers["Content-Length"]) == len(answer.seen.sent)
    assert answer.raw == (b"" if method == "HEAD" else answer.seen.sent)
    assert await proxy.texts() == []


@pytest.mark.parametrize("chunked", [False, True])
async def test_an_upload_passes_through_byte_for_byte(proxy, chunked):
    piece = bytes(range(256)) * 2000

    async def pieces():
        for _ in range(4):
            yield piece

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    answer = await proxy.request("POST", "/v1/files", data=pieces() if chunked else piece * 4, headers=headers)

    assert answer.seen.raw == piece * 4
    assert answer.seen.headers["Content-Type"] == headers["Content-Type"]


@pytest.mark.parametrize("base", ["/v1", "/p/shop/ana", "/p/shop/v1", "/u/openai/v1"])
async def test_a_note_that_is_sent_to_a_mistaken_base_url_does_not_reach_the_provider(proxy, provider, base):
    async with proxy.session.post(f"{proxy.url}{base}/memvouch/v1/remember", json={"text": "Tulip."}) as response:
        assert (response.status, (await response.json())["error"]["code"]) == (400, "invalid_path")

    assert provider.requests == []


@pytest.mark.parametrize("path", ["/", "/favicon.ico", "/v1/%2e%2e/admin", "/v1/..%5cadmin"])
async def test_a_path_that_is_no_providers_stays_here(proxy, provider, path):
    async with proxy.session.get(URL(proxy.url + path, encoded=True)) as response:
        assert response.status in (400, 404)

    assert provider.requests == []


async def test_h6_an_unreachable_upstream_is_an_error_in_the_protocols_shape(start_proxy, closed_port, protocol):
    proxy = await start_proxy(openai=f"http://127.0.0.1:{closed_port}/v1", anthropic=f"http://127.0.0.1:{closed_port}")

    answer = await proxy.send(hello(protocol))

    assert answer.status == 502
    if protocol == MESSAGES:
        assert (answer.json["type"], set(answer.json["error"])) == ("error", {"type", "message"})
    else:
        assert set(answer.json["error"]) == {"message", "type", "param", "code"}
    assert KEY.encode() not in answer.raw
    assert (await proxy.receipt(answer))["outcome"] == "upstream_unreachable"
    assert (await proxy.request("GET", "/v1/models", headers=headers_for(protocol))).status == 502


@pytest.fixture
async def secure(start_proxy, provider, tmp_path):
    """The provider on HTTPS under an authority of its own, as settings that trust it."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    async with provider.running(context):
        yield {"ca_bundle": str(tmp_path / "authority.pem")}


@pytest.fixture
async def tunnel(monkeypatch):
    """An HTTP proxy on loopback, named in HTTPS_PROXY. Gives the heads of the requests that it got."""
    heads = []

    async def pipe(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.close()

    async def connect(reader, writer):
        heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
        far_reader, far_writer = await asyncio.open_connection(
            "127.0.0.1", int(heads[-1].split()[1].rpartition(":")[2])
        )
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    server = await asyncio.start_server(connect, "127.0.0.1", 0)
    monkeypatch.setenv("HTTPS_PROXY", f"http://yard:gate@127.0.0.1:{server.sockets[0].getsockname()[1]}")
    yield heads
    server.close()


async def test_a_certificate_is_trusted_only_with_its_bundle(start_proxy, provider, secure):
    refused = await (await start_proxy()).send(hello())
    assert (refused.status, provider.requests) == (502, [])
    assert "ca_bundle" in refused.json["error"]["message"]

    assert (await (await start_proxy(**secure)).send(hello())).status == 200


async def test_ssl_cert_file_is_trusted(start_proxy, secure, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", secure["ca_bundle"])

    assert (await (await start_proxy()).send(hello())).status == 200


async def test_u6_https_proxy_is_used_and_sees_no_key(tunnel, start_proxy, provider, secure):
    answer = await (await start_proxy(**secure)).send(hello())

    [head] = tunnel
    assert answer.status == 200
    assert head.startswith(f"CONNECT {provider.url.removeprefix('https://')} ")
    assert "Proxy-Authorization: Basic" in head
    assert KEY not in head
    assert "Proxy-Authorization" not in answer.seen.headers


@pytest.mark.parametrize("no_proxy", ["127.0.0.1", "*", "yard.example, 127.0.0.1", "127.0.0.0/8"])
async def test_no_proxy_is_honoured(tunnel, start_proxy, secure, monkeypatch, no_proxy):
    monkeypatch.setenv("NO_PROXY", no_proxy)

    answer = await (await start_proxy(**secure)).send(hello())

    assert (answer.status, tunnel) == (200, [])


async def test_no_proxy_for_other_hosts_leaves_the_proxy_in_use(tunnel, start_proxy, secure, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "yard.example,192.0.2.0/24,2001:db8::/32,not/a/range")

    answer = await (await start_proxy(**secure)).send(hello())

    assert (answer.status, len(tunnel)) == (200, 1)


async def test_a_local_model_is_reached_directly_whatever_http_proxy_says(start_proxy, closed_port, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{closed_port}")

    assert (await (await start_proxy()).send(hello())).status == 200


async def test_an_unreachable_http_proxy_is_named_without_its_login(start_proxy, secure, closed_port, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", f"http://yard:gate-word@127.0.0.1:{closed_port}")

    answer = await (await start_proxy(**secure)).send(hello())

    assert answer.status == 502
    assert "HTTP proxy" in answer.json["error"]["message"]
    assert b"gate-word" not in answer.raw
