"""Input just past each limit, or far past it, with the answer that is due."""

import gzip
import io
import json
import zipfile
import zlib
from typing import Any, NamedTuple

import aiohttp
import brotli

from memvouch.gateway.bodies import zstd

MIB = 1 << 20
MODEL, API = "/v1/chat/completions", "/memvouch/v1"
_DEEP = b"[" * 100_000 + b"]" * 100_000


class Case(NamedTuple):
    """`said` must be in the answer or its state, so that a refusal for another cause does not pass."""

    name: str
    path: str
    body: Any
    status: int
    said: str
    headers: dict[str, str] = {}  # noqa: RUF012
    method: str = "POST"


def asking(content, more=b""):
    return b'{"model":"gpt-5","messages":[{"role":"user","content":%s}]%s}' % (content, more)


def _many(value, mebibytes):
    return b"[%s%s]" % ((value + b",") * (mebibytes * MIB // (len(value) + 1) - 200), value)


def _gzip_bomb():
    return gzip.compress(bytes(32 * MIB)) * 32


def _bomb(feed, finish):
    return b"".join([*(feed(bytes(MIB)) for _ in range(1024)), finish()])


async def _chunked():
    for _ in range(65):
        yield bytes(MIB)


def _form(content, **fields):
    form = aiohttp.FormData(fields)
    form.add_field("file", io.BytesIO(content), filename="a.txt")
    return form


def _unparsed(name, body):
    return Case(name, MODEL, body, 200, "unparsed")


def model_requests():
    yield Case("65 MiB, declared", MODEL, bytes(65 * MIB), 413, "64 MiB")
    yield Case("65 MiB, chunked", MODEL, _chunked(), 413, "64 MiB")
    deflate, br, zst = zlib.compressobj(1), brotli.Compressor(quality=1), zstd.ZstdCompressor()
    bombs = {"gzip": _gzip_bomb(), "br": _bomb(br.process, br.finish)}
    bombs |= {"deflate": _bomb(deflate.compress, deflate.flush), "zstd": _bomb(zst.compress, zst.flush)}
    for encoding, bomb in bombs.items():
        yield Case(f"1 GiB as {encoding}", MODEL, bomb, 413, "64 MiB", {"Content-Encoding": encoding})
    yield _unparsed("100,000 nested brackets", asking(_DEEP))
    yield _unparsed("100,000 blocks in a message", asking(b"[%s]" % b",".join([b'{"type":"x"}'] * 100_000)))
    yield _unparsed("22 million values in the tools", asking(b'"Hi"', b',"tools":%s' % _many(b"[]", 64)))
    yield _unparsed("33 million values as the history", b'{"messages":%s}' % _many(b"0", 64))
    yield _unparsed("2 million messages", b'{"messages":%s}' % _many(b'{"role":"user","content":"a"}', 64))
    yield _unparsed("105,000 messages", b'{"messages":%s}' % _many(b'{"role":"user","content":"a"}', 3))
    hello = asking(b'"Hello"')
    yield Case("A header of 65 KiB", MODEL, hello, 400, "65536 bytes", {"X-Long": "a" * (65 << 10)})
    yield Case("200 headers", MODEL, hello, 400, "Too many headers", {f"X-{n}": "a" for n in range(200)})
    yield Case("An address of 9 KiB", f"{MODEL}?{'a' * 9216}", hello, 400, "8190 bytes")
    yield Case("A partition's name of 201", MODEL, hello, 400, "200", {"X-Memvouch-Partition": "a" * 201})


def _invalid(name, path, body, said):
    return Case(name, path, body if isinstance(body, bytes) else json.dumps(body).encode(), 400, said)


def memory_calls():
    notes, documents, note = f"{API}/remember", f"{API}/documents", b'{"text":"a","metadata":{"a":%s}}'
    yield Case("5 MiB", notes, bytes(5 * MIB), 413, "4 MiB")
    yield Case("1 GiB as gzip", notes, _gzip_bomb(), 413, "4 MiB", {"Content-Encoding": "gzip"})
    yield _invalid("100,000 nested brackets", notes, note % _DEEP, "not valid JSON")
    yield Case("1.4 million values", notes, note % _many(b"[]", 4), 413, "values")
    yield _invalid("A topic of 201", notes, {"text": "a", "topic": "a" * 201}, "<= 200")
    yield _invalid("21 messages as context", f"{API}/recall", {"query": "a", "context": ["a"] * 21}, "<= 20")
    turns = {"conversation_id": "a", "messages": [{"role": "user", "content": "a"}] * 10_001}
    yield _invalid("10,001 messages", f"{API}/conversations", turns, "<= 10000")
    yield _invalid("100,001 ids to forget", f"{API}/forget", {"ids": ["a"] * 100_001}, "<= 100000")
    yield Case("A page of 501", f"{API}/sources?limit=501", None, 400, "500", method="GET")
    yield Case("A document of 51 MiB", documents, _form(b"a" * 51 * MIB), 413, "50 MiB")
    yield Case("A document in 65 MiB of JSON", documents, bytes(65 * MIB), 413, "64 MiB")
    yield Case("A document with 22 million values", documents, note % _many(b"[]", 64), 413, "values")
    yield _invalid("A document's name of 1,025", documents, {"text": "a", "name": "a" * 1025}, "1024")
    yield _invalid("A document's metadata of 65 KiB", documents, note % b'"%s"' % (b"a " * (33 << 10)), "64 KiB")
    yield Case("A form's field of 129 KiB", documents, _form(b"a", name="a" * (129 << 10)), 400, "128 KiB")
    yield Case("A form of 33 fields", documents, _form(b"a", **{f"f{n}": "" for n in range(32)}), 400, "too many")
    yield _invalid("Remote: 20,001 ids", f"{API}/remote/lapsed", {"ids": ["a"] * 20_001}, "<= 20000")
    yield Case("Remote: 13 million ids", f"{API}/remote/lapsed", b'{"ids":%s}' % _many(b'"ab"', 64), 413, "values")


def other_surfaces():
    def calling(text):
        arguments = b'{"name":"remember","arguments":{"text":%s}}' % text
        return b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%s}' % arguments

    mcp = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    yield Case("MCP: 5 MiB", "/mcp", bytes(5 * MIB), 413, "4 MiB", mcp)
    yield Case("MCP: 1.4 million values", "/mcp", calling(_many(b"[]", 4)), 413, "values", mcp)
    yield Case("MCP: a note of 1,000,001", "/mcp", calling(b'"%s"' % (b"a" * 1_000_001)), 200, "<= 1000000", mcp)
    yield _invalid("Supermemory: a batch of 601", "/v3/documents/batch", {"documents": ["a"] * 601}, "<= 600")
    nested = condition = {"key": "a", "value": "b"}
    for _ in range(13):
        nested = {"AND": [nested]}
    yield _invalid("Supermemory: a filter 13 deep", "/v3/search", {"q": "a", "filters": nested}, "12")
    yield _invalid("Supermemory: 201 conditions", "/v3/search", {"q": "a", "filters": {"OR": [condition] * 201}}, "200")


def files():
    """A name, the command's words with `{}` for the file, the file's content, and what the refusal must say."""
    with zipfile.ZipFile(zipped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", bytes(64 * MIB))
    yield "import: a zip bomb", "import {}", zipped.getvalue(), "200 times"
    yield "import: 1 GiB as gzip", "import {}", _gzip_bomb(), "200 times"
    yield "import: a line of 129 MiB", "import {}", b"a" * 129 * MIB, "128 MiB"
    yield "replay: a log of 257 MiB", "replay {}", (b'{"a":"%s"}\n' % (b"a" * MIB)) * 257, "256 MiB"
    yield "verify: 1 GiB as gzip", "verify {} --keys {}", _gzip_bomb(), "200 times"
    yield "remember: 5 MiB", "remember -", b"a" * 5 * MIB, "4 MiB"
    yield "Settings of 2 MiB", "status --config {}", b"#" * 2 * MIB, "1 MiB"
