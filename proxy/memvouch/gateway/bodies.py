"""Reads and decodes bodies, within a limit that holds before the memory is spent."""

import asyncio
import sys
import zlib
from collections.abc import AsyncIterator, Callable
from typing import Any

import brotli
from aiohttp import web

from memvouch.gateway.errors import RefusalError
from memvouch.wire import crowding

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LARGEST_BODY = 64 << 20
# Each member's end copies all the input after it. Fed whole, a body of tiny members would take hours.
_SLICE = 8192
# Copying this much takes about a millisecond.
LARGEST_COPY = 1 << 20
_STREAMS: dict[str, Callable[[], Any]] = {
    "gzip": lambda: zlib.decompressobj(16 + zlib.MAX_WBITS),
    "x-gzip": lambda: zlib.decompressobj(16 + zlib.MAX_WBITS),
    "deflate": zlib.decompressobj,
    "zstd": zstd.ZstdDecompressor,
    "br": brotli.Decompressor,
}
READABLE = frozenset({"", "identity", *_STREAMS})


class UndecodableError(Exception):
    pass


class TooLargeError(UndecodableError):
    pass


class Decoder:
    """Undoes one of the READABLE encodings, piece by piece."""

    def __init__(self, encoding: str, limit: int | None = None) -> None:
        self._new = _STREAMS.get(encoding)
        self._stream: Any = self._new and self._new()
        self._room = limit or LARGEST_BODY

    @property
    def finished(self) -> bool:
        stream = self._stream
        return stream is None or bool(stream.is_finished() if self._new is brotli.Decompressor else stream.eof)

    def feed(self, chunk: bytes) -> bytes:
        if not self._new:
            return self._counted(chunk)
        pieces = []
        try:
            if self._new is brotli.Decompressor:
                return self._counted(self._stream.process(chunk, output_buffer_limit=self._room + 1))
            for at in range(0, len(chunk), _SLICE):
                rest = chunk[at : at + _SLICE]
                while rest:
                    # gzip members and zstd frames may follow one another.
                    self._stream = self._new() if self._stream.eof else self._stream
                    pieces.append(self._counted(self._stream.decompress(rest, self._room + 1)))
                    rest = self._stream.unused_data
        except (zlib.error, zstd.ZstdError, brotli.error):
            raise UndecodableError from None
        return b"".join(pieces)

    def _counted(self, piece: bytes) -> bytes:
        self._room -= len(piece)
        if self._room < 0:
            raise TooLargeError
        return piece


def encoding_of(message: web.BaseRequest | Any) -> str:
    return str(message.headers.get("Content-Encoding", "")).strip().lower()


def too_large(limit: int) -> RefusalError:
    return RefusalError(413, "request_too_large", f"the body is over the limit of {limit >> 20} MiB, decoded")


async def in_pieces(body: bytes) -> AsyncIterator[bytes]:
    for at in range(0, len(body), LARGEST_COPY // 4):
        yield body[at : at + LARGEST_COPY // 4]
        await asyncio.sleep(0)


async def read(request: web.BaseRequest, limit: int = LARGEST_BODY) -> tuple[bytes, bytes | None]:
    """The body as it was sent, and decoded; None if its encoding is not one that we know."""
    if (request.content_length or 0) > limit:
        raise too_large(limit)
    chunks, size = [], 0
    while not request.content.at_eof() and (chunk := await request.content.readany()):
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise too_large(limit)
    sent = b"".join(chunks) if size <= LARGEST_COPY else await asyncio.to_thread(b"".join, chunks)
    encoding = encoding_of(request)
    if encoding not in _STREAMS:
        return sent, sent if encoding in READABLE else None
    decoder = Decoder(encoding, limit)
    try:
        decoded = await asyncio.to_thread(decoder.feed, sent)
        if not decoder.finished:
            raise UndecodableError
    except TooLargeError:
        raise too_large(limit) from None
    except UndecodableError:
        raise RefusalError(400, "invalid_encoding", f"the body is not complete, valid {encoding}") from None
    return sent, decoded


async def read_decoded(request: web.BaseRequest, limit: int = LARGEST_BODY) -> bytes:
    """For JSON that we must read ourselves, and cannot pass on as it came."""
    _, decoded = await read(request, limit)
    if decoded is None:
        raise RefusalError(415, "invalid_encoding", "the body's Content-Encoding is not gzip, deflate, br or zstd")
    if len(decoded) > crowding.NEVER_CROWDED and await asyncio.to_thread(crowding.is_crowded, decoded):
        raise RefusalError(413, "request_too_large", f"the body has over {crowding.MOST_VALUES:,} JSON values")
    return decoded
