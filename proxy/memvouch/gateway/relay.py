"""Relays an answer as it comes, byte for byte, and reads it on the side."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

import aiohttp
from aiohttp import web
from aiohttp.http import StreamWriter

from memvouch.gateway import bodies, upstreams
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.incoming import Answered, Incoming
from memvouch.wire.answers import Answer, AnswerReader
from memvouch.wire.protocol import Protocol

Conclude = Callable[[Answer], Awaitable[None]]
# Takes the decoded bytes of an answer, and whether they are a stream of events.
Tap = Callable[[bytes, bool], None]
# About one event. Each further piece that is taken from the buffer would keep the first waiting.
_FIRST_BYTES = 512
log = logging.getLogger(__name__)


class _Begun(web.StreamResponse):
    """Its first bytes are at hand, so the headers leave in one packet with them."""

    _send_headers_immediately = False


class Listener:
    """Reads usage and the reply from the bytes of an answer. What it cannot read is still relayed."""

    def __init__(self, protocol: Protocol | None, answer: Answered, tap: Tap | None = None) -> None:
        encoding, self._status = bodies.encoding_of(answer), answer.status
        self._decoder = bodies.Decoder(encoding)
        self._protocol = protocol if encoding in bodies.READABLE else None
        self._tap = tap if encoding in bodies.READABLE else None
        self._reader: AnswerReader | None = None
        self._streamed, self._has_begun = is_stream(answer), False

    @property
    def ended(self) -> bool:
        return bool(self._reader and self._reader.ended)

    def feed(self, chunk: bytes) -> None:
        try:
            text = self._decoder.feed(chunk) if self._protocol or self._tap else b""
        except bodies.UndecodableError:
            self._protocol = self._reader = self._tap = None
            return
        if text and not self._has_begun:
            # Some backends stream without saying so.
            self._streamed, self._has_begun = self._streamed or text.startswith((b"event:", b"data:")), True
            self._reader = AnswerReader(self._protocol, streamed=self._streamed) if self._protocol else None
        if text and self._reader:
            self._reader.feed(text)
        if text and self._tap:
            self._tap(text, self._streamed)

    def finish(self, broken_by: str = "") -> Answer:
        answer = self._reader.finish() if self._reader else Answer("unreadable_answer")
        failure = "upstream_error" if self._status >= 300 else broken_by
        return Answer(failure, answer.usage) if failure else answer


def is_stream(answer: Answered) -> bool:
    return "text/event-stream" in answer.headers.get("Content-Type", "").lower()


async def relay(
    request: web.BaseRequest,
    answer: Answered,
    own_headers: Mapping[str, str],
    listener: Listener,
    conclude: Conclude,
    already_read: bytes = b"",
    *,
    busy: bool = False,
) -> web.StreamResponse:
    """Calls `conclude` once, whatever happens, and before the client can have the answer's last byte.

    If that raises RefusalError, the client does not get the whole answer. A `busy` worker sends a stream that has
    already ended in one piece, since any turn of its loop takes longer than the receipt does.
    """
    headers = upstreams.end_to_end(answer.headers)
    headers.update(own_headers)
    if is_events := is_stream(answer):
        headers["X-Accel-Buffering"] = "no"
    content, left = answer.content, answer.content_length
    concluding: asyncio.Task[None] | None = None

    async def record(broken_by: str) -> None:
        try:
            await conclude(listener.finish(broken_by))
        except RefusalError:
            raise
        except Exception:
            # The provider has been paid for this answer, and no trouble of ours may withhold it.
            log.exception("receipt_failed")

    async def conclude_once(broken_by: str = "") -> None:
        nonlocal concluding
        concluding = concluding or asyncio.create_task(record(broken_by))
        # A client that hangs up cancels this handler, and must not take the receipt with it.
        await asyncio.shield(concluding)

    try:
        is_events &= answer.status == 200
        if content.is_eof() and not content.exception() and (busy or not is_events):
            body = already_read + content.read_nowait()
            listener.feed(body)
            await conclude_once()
            return web.Response(status=answer.status, headers=headers, body=body)
        already_read += b"" if content.exception() else content.read_nowait(_FIRST_BYTES)
        response = (_Begun if already_read else web.StreamResponse)(status=answer.status, headers=headers)
        await response.prepare(request)
        chunk = already_read or await _next(content)
        while chunk:
            # The first event does not wait for those that came with it to be read, or for their receipt.
            cut = chunk.find(b"\n\n") + 2 if is_events and b"\n\n" in chunk else len(chunk)
            chunk, held, is_events = chunk[:cut], chunk[cut:], False
            listener.feed(chunk)
            left = None if left is None else left - len(chunk)
            if not held and content.at_eof() and not content.exception():
                await conclude_once()
                await response.write_eof(chunk)
                return response
            if listener.ended or left == 0:
                await conclude_once()
            await response.write(chunk)
            if held:
                await asyncio.sleep(0)  # uvloop sends what was written once the loop has turned.
            chunk = await _next(content, held)
        if chunk is None:
            await conclude_once("incomplete")
            # Ending the body in good order would pass a fragment off as the whole answer.
            if request.transport:
                request.transport.close()
            return response
        await conclude_once()
        return response
    except RefusalError:
        if not (request.writer.output_size and request.transport):
            # The refusal replaces headers that have not left, and must not inherit their framing.
            if isinstance(request.writer, StreamWriter):
                request.writer.chunked = False
            raise
        request.transport.close()
        return web.Response(status=503)
    except ConnectionError:
        return web.Response(status=499)
    finally:
        # An answer that was read to its end has given its connection back already.
        answer.close()
        if not (concluding and concluding.done()):
            with suppress(RefusalError):
                await conclude_once("client_disconnected")


async def _next(content: aiohttp.StreamReader | Incoming, held: bytes = b"") -> bytes | None:
    """None if the upstream broke off."""
    if held:
        return held if content.exception() else held + content.read_nowait()
    try:
        return await content.readany()
    except (aiohttp.ClientError, TimeoutError, ConnectionError):
        return None
