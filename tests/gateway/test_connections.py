"""The client that posts model requests, against a provider that writes its HTTP by hand."""

import asyncio
import re
import socket
import ssl
import threading
from contextlib import suppress

import aiohttp
import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st
from yarl import URL

from memvouch.cli import serve
from memvouch.gateway import connections
from memvouch.gateway.connections import Connections
from memvouch.gateway.incoming import Incoming
from memvouch.gateway.upstreams import Upstream, Upstreams
from memvouch.settings import Settings
from memvouch.surfaces import front
from memvouch.wire import conversation as wire
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT
from tests.wire import test_answers

OK = b"HTTP/1.1 200 OK\r\n"
SIZED = OK + b"Content-Length: 5\r\n\r\nhello"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
WHOLE = {
    "sized": SIZED,
    "chunked": CHUNKED + b"2\r\nhe\r\n3;note=1\r\nllo\r\n0\r\n\r\n",
    "trailers": CHUNKED + b"5\r\nhello\r\n0\r\nX-Late: 1\r\n\r\n",
    "after hints": b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nX-Late: 1\r\n\r\n" + SIZED,
    "bare line feeds": b"HTTP/1.1 200 OK\nContent-Length: 5\n\nhello",
    "space after a chunk's size": CHUNKED + b"5 \r\nhello\r\n0\r\n\r\n",
}
HANG_UP = object()


class Server:
    """Answers each request with the next of `script`: a list of bytes to write, and perhaps HANG_UP."""

    def __init__(self):
        self.script, self.requests, self.writers, self.ended = [], [], [], asyncio.Queue()

    async def serve(self, reader, writer):
        self.writers.append(writer)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while not writer.is_closing():
                head = await reader.readuntil(b"\r\n\r\n")
                self.requests.append(head + await reader.readexactly(int(re.search(rb"Length: (\d+)", head)[1])))
                for piece in self.script.pop(0):
                    writer.close() if piece is HANG_UP else writer.write(piece)
        writer.close()
        self.ended.put_nowait(writer)


@pytest.fixture
async def server():
    scripted = Server()
    listening = await asyncio.start_server(scripted.serve, "127.0.0.1", 0)
    scripted.url = URL(f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}/v1/x?a=%20", encoded=True)
    yield scripted
    listening.close()
    for writer in scripted.writers:
        writer.transport.abort()


@pytest.fixture
async def post(server):
    client = Connections(None)

    async def posted(*pieces, headers=None):
        server.script.append(pieces)
        return await client.post(server.url, headers or {}, b"{}")

    yield posted
    client.close()


async def body_of(answer):
    body = b""
    while piece := await answer.readany():
        body += piece
    return body


async def test_a_request_is_its_headers_and_its_body_and_nothing_else(server, post):
    await post(SIZED, headers={"X-Name": "Åse \udcff", "X-Empty": ""})

    head = f"POST /v1/x?a=%20 HTTP/1.1\r\nHost: 127.0.0.1:{server.url.port}\r\nX-Name: Åse ".encode()
    assert server.requests == [head + b"\xff\r\nX-Empty: \r\nContent-Length: 2\r\n\r\n{}"]


@pytest.mark.parametrize("value", ["a\r\nX-More: 1", "a\nb", "a\0b"])
async def test_a_header_cannot_add_a_line(server, post, value):
    with pytest.raises(ValueError, match="control character"):
        await post(SIZED, headers={"X-Name": value})

    assert server.writers == []


@pytest.mark.parametrize("framed", WHOLE.values(), ids=WHOLE)
async def test_an_answer_is_read_whole_and_its_connection_used_again(server, post, framed):
    for _ in range(2):
        answer = await post(framed)

        assert (answer.status, await body_of(answer), "X-Late" in answer.headers) == (200, b"hello", False)
        answer.close()

    assert len(server.writers) == 1


async def test_headers_keep_their_repeats_and_their_bytes(post):
    answer = await post(OK + b"X-Empty:\r\nSet-Cookie: a \r\nset-cookie: \xc3\xa5\xff\r\nContent-Length: 0\r\n\r\n")

    assert [*answer.headers.items()][:3] == [("X-Empty", ""), ("Set-Cookie", "a"), ("set-cookie", "å\udcff")]
    assert (answer.content_length, answer.at_eof()) == (0, True)


async def test_an_answer_without_content_ends_at_its_headers(post):
    assert (await post(b"HTTP/1.1 204 No Content\r\n\r\n")).at_eof()


@pytest.mark.parametrize(
    "first",
    [
        [OK + b"Connection: close\r\nContent-Length: 5\r\n\r\nhello"],
        [b"HTTP/1.0 200 OK\r\nContent-Length: 5\r\n\r\nhello"],
        [OK + b"\r\nhello", HANG_UP],
        [SIZED + OK + b"Content-Length: 7\r\n\r\nanother"],
        [SIZED + b"junk"],
    ],
    ids=["asked to close", "HTTP/1.0", "ended by closing", "answered twice", "longer than it said"],
)
async def test_a_connection_that_is_in_doubt_is_not_used_again(server, post, first):
    assert await body_of(await post(*first)) == b"hello"
    assert await body_of(await post(SIZED)) == b"hello"

    assert len(server.writers) == 2


@pytest.mark.parametrize("unasked", [b"", b"HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n"])
async def test_what_a_provider_does_to_an_idle_connection_reaches_no_request(server, post, unasked):
    await body_of(await post(SIZED))
    server.writers[0].write(unasked) if unasked else server.writers[0].write_eof()
    await server.ended.get()

    assert (await post(SIZED)).status == 200


async def test_an_unread_answer_is_not_mixed_with_the_next_on_its_connection(server, post):
    first, second = await post(SIZED), await post(CHUNKED + b"3\r\nbye\r\n")
    assert await body_of(first) == b"hello"
    first.close()
    server.writers[0].write(b"0\r\n\r\n")

    assert (await body_of(second), len(server.writers)) == (b"bye", 1)


@pytest.mark.parametrize(
    "cut",
    [[SIZED[:-2], HANG_UP], [CHUNKED + b"3\r\nhel\r\n", HANG_UP], [CHUNKED + b"3\r\nhel\r\nzz\r\n"]],
    ids=["short of its length", "without its last chunk", "a broken chunk"],
)
async def test_a_cut_answer_gives_what_came_and_then_fails(post, cut):
    answer = await post(*cut)

    assert await answer.readany() == b"hel"
    with pytest.raises(aiohttp.ClientError):
        await answer.readany()
    assert not answer.is_eof()


@pytest.mark.parametrize(
    ("pieces", "cause"),
    [
        ([HANG_UP], "it closed the connection"),
        ([OK, HANG_UP], "it closed the connection"),
        ([b"SSH-2.0-OpenSSH_9.2\r\n"], "not valid HTTP"),
        ([b"HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: h2c\r\n\r\n"], "not valid HTTP"),
        ([OK + b"X-Long: " + b"a" * 3_000_000], "not valid HTTP"),
    ],
    ids=["nothing", "half the headers", "another protocol", "an upgrade", "endless headers"],
)
async def test_what_is_no_answer_is_a_502_that_says_so(server, start_proxy, pieces, cause):
    proxy = await start_proxy(openai=str(server.url.origin()))
    server.script.append(pieces)

    answer = await proxy.send(Conversation(CHAT).user("Hello."))

    assert (answer.status, (await proxy.receipt(answer))["outcome"]) == (502, "upstream_unreachable")
    assert cause in answer.json["error"]["message"]


@pytest.mark.parametrize("busy", [False, True])
async def test_only_a_busy_worker_sends_a_finished_stream_in_one_piece(server, start_proxy, monkeypatch, busy):
    monkeypatch.setattr(front, "BEGUN_AT_ONCE", 0 if busy else 1)
    proxy, events = (
        await start_proxy(openai=str(server.url.origin())),
        test_answers.sse(test_answers.STREAMS[wire.CHAT]),
    )
    head = CHUNKED.replace(OK, OK + b"Content-Type: text/event-stream\r\n")
    server.script.append([head + b"%x\r\n%s\r\n0\r\n\r\n" % (len(events), events)])

    answer = await proxy.send(Conversation(CHAT, stream=True).user("Hello."))

    assert (answer.raw, "Content-Length" in answer.headers) == (events, busy)
    assert (await proxy.receipt(answer))["outcome"] == "complete"


async def test_an_upstream_that_speaks_no_tls_is_named_so(start_proxy, provider):
    proxy = await start_proxy(openai=provider.url.replace("http", "https"))

    answer = await proxy.send(Conversation(CHAT).user("Hello."))

    assert (answer.status, "TLS handshake" in answer.json["error"]["message"]) == (502, True)


async def test_a_request_that_is_given_up_closes_its_connection(server, post):
    asking = asyncio.create_task(post())
    while not server.requests:  # noqa: ASYNC110
        await asyncio.sleep(0)
    asking.cancel()

    assert await server.ended.get() is server.writers[0]


async def test_an_unread_answer_holds_the_provider_back_and_then_comes_whole(server, post):
    sent = bytes(range(256)) * 100_000
    answer = await post(OK + b"Content-Length: %d\r\n\r\n" % len(sent), sent)
    for _ in range(500):
        await asyncio.sleep(0)

    assert len(first := answer.read_nowait()) < 1_000_000
    assert first + await body_of(answer) == sent


async def test_silent_and_idle_connections_are_closed(server, post, monkeypatch):
    monkeypatch.setattr(connections, "_SWEEP_SECONDS", 0.01)
    silent, _ = await post(CHUNKED), await post(SIZED)

    monkeypatch.setattr(connections, "IDLE_SECONDS", 0)
    assert (await server.ended.get(), silent.exception()) == (server.writers[1], None)

    monkeypatch.setattr(connections, "SILENT_SECONDS", 0)
    with pytest.raises(TimeoutError):
        await silent.readany()


async def test_a_burst_shares_one_lookup_and_a_failed_one_is_not_kept(server, post, monkeypatch):
    real, lookups = socket.getaddrinfo, []

    def flaky(*arguments, **named):
        lookups.append(arguments)
        if len(lookups) == 1:
            raise socket.gaierror(socket.EAI_AGAIN, "try again")
        return real(*arguments, **named)

    monkeypatch.setattr(socket, "getaddrinfo", flaky)
    with pytest.raises(socket.gaierror):
        await post(SIZED)

    answers = await asyncio.gather(*(post(SIZED) for _ in range(5)))

    assert ([each.status for each in answers], len(lookups)) == ([200] * 5, 2)


class Unconnected(asyncio.Transport):
    def get_write_buffer_size(self):
        return 0

    def abort(self):
        pass


@given(st.sampled_from(list(WHOLE.values())), st.lists(st.integers(1, 20), min_size=1))
def test_an_answer_reads_the_same_wherever_its_bytes_are_cut(framed, sizes):
    answer, at, is_reusable = Incoming(Unconnected()), 0, False
    while at < len(framed):
        assert not is_reusable
        is_reusable, at = answer.take(framed[at : at + (size := sizes[at % len(sizes)])]), at + size

    assert (is_reusable, answer.status, answer.read_nowait(), len(answer.headers)) == (True, 200, b"hello", 1)


@pytest.mark.parametrize("size", [140_000, 300_000, 600_000])
@pytest.mark.parametrize("lean", [True, False], ids=["lean", "aiohttp"])
def test_a_slow_reader_gets_all_that_came_over_tls_before_the_provider_hung_up(lean, size, tmp_path):
    """On the server's own event loop, from a provider that leaves without a word just as a client's buffer is full."""
    authority, serving, is_full = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), threading.Event()
    authority.issue_cert("127.0.0.1").configure_cert(serving)
    authority.cert_pem.write_to_path(bundle := str(tmp_path / "ca.pem"))

    def provide(listener):
        with serving.wrap_socket(listener.accept()[0], server_side=True) as connection:
            while not connection.recv(1000).endswith(b"{}"):
                pass
            connection.sendall(OK + b"\r\n" + b"a" * size)
            is_full.wait(10)
            connection.sendall(b"b" * 20_000)

    async def read_late(listener):
        providing = asyncio.create_task(asyncio.to_thread(provide, listener))
        url = URL(f"https://127.0.0.1:{listener.getsockname()[1]}")
        client, upstream = Upstreams(Settings(ca_bundle=bundle)), Upstream("own", url, None, False, None)
        sending = client.post(upstream, url, {}, b"{}") if lean else client.send(upstream, "POST", url, {}, b"{}")
        answer = await sending
        await asyncio.sleep(0.1)
        is_full.set()
        await providing
        await asyncio.sleep(0.1)
        bodies.append(await body_of(answer.content))
        await client.close()

    bodies = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serve.run(read_late(listener))

    assert [(body.count(b"a"), body.count(b"b")) for body in bodies] == [(size, 20_000)]
