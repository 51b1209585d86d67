"""A provider's HTTP answer, parsed as its bytes come."""

import asyncio
import copy

import aiohttp
import httptools
from multidict import CIMultiDict

# With this much unread, the provider has to wait for our client.
_MOST_UNREAD = 1 << 18
# The parser holds headers, trailers and a chunk's heading until they end.
_LONGEST_FRAMING = 1 << 20


class Incoming:
    """It is read as aiohttp's `ClientResponse` and that one's `content` are, and raises the same errors."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self.status, self.headers = 0, CIMultiDict[str]()
        # None once the answer has ended, when the connection may be another request's.
        self._transport: asyncio.Transport | None = transport
        self._unread, self._framing_bytes = bytearray(), 0
        self._is_complete = self._keeps_alive = False
        self._error: aiohttp.ClientError | None = None
        self._waiter: asyncio.Future[None] | None = None
        self.on_body = self._unread.extend
        self._parser = httptools.HttpResponseParser(self)
        # What aiohttp forgives in an answer.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )

    @property
    def content(self) -> "Incoming":
        return self

    @property
    def content_length(self) -> int | None:
        return int(stated) if (stated := self.headers.get("Content-Length", "")).isdecimal() else None

    def exception(self) -> aiohttp.ClientError | None:
        return self._error

    def is_eof(self) -> bool:
        return self._is_complete

    def at_eof(self) -> bool:
        return self._is_complete and not self._unread

    async def begun(self) -> None:
        while not self.status:
            await self._more()

    async def readany(self) -> bytes:
        """All that came before a break is given before the error is raised."""
        while not (self._unread or self._is_complete):
            await self._more()
        return self.read_nowait()

    def read_nowait(self, most: int = -1) -> bytes:
        taken = bytes(self._unread if most < 0 else self._unread[:most])
        was_full = len(self._unread) > _MOST_UNREAD
        del self._unread[: len(taken)]
        if was_full and self._transport:
            self._transport.resume_reading()
        return taken

    def close(self) -> None:
        """The provider stops working on an answer whose connection is gone."""
        if self._transport:
            self.broken(aiohttp.ClientConnectionError("the answer was abandoned"))

    async def _more(self) -> None:
        if self._error:
            raise copy.copy(self._error)  # Its traceback leads back here, and would keep the request alive.
        self._waiter = asyncio.get_running_loop().create_future()
        await self._waiter

    def take(self, data: bytes) -> bool:
        """Says whether the answer has ended and its connection can carry another."""
        if not (transport := self._transport):
            return False
        had = len(self._unread)
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self.broken(aiohttp.ClientPayloadError("not valid HTTP"))
            return False
        if self._is_complete:
            # A provider may refuse a request before it has read all of it.
            is_reusable = self._keeps_alive and not transport.get_write_buffer_size()
            self._end(keep=is_reusable)
            return is_reusable
        self._framing_bytes = 0 if len(self._unread) > had else self._framing_bytes + len(data)
        if self._framing_bytes > _LONGEST_FRAMING:
            self.broken(aiohttp.ClientPayloadError("the headers are too long"))
        elif len(self._unread) > _MOST_UNREAD:
            transport.pause_reading()
        self._wake()
        return False

    def disconnected(self, *, in_good_order: bool) -> None:
        is_framed = "Content-Length" in self.headers or "chunked" in self.headers.get("Transfer-Encoding", "").lower()
        if self._transport and self.status and in_good_order and not is_framed:
            self._is_complete = True
        self.broken(aiohttp.ServerDisconnectedError())

    def broken(self, error: aiohttp.ClientError) -> None:
        """Closes the connection. An answer that is already whole stays so."""
        if self._transport:
            self._error = None if self._is_complete else error
            self._end(keep=False)

    def _end(self, *, keep: bool) -> None:
        if self._transport and not keep:
            self._transport.abort()
        self._transport = None
        del self._parser  # It refers back to this.
        self._wake()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    # The parser calls the rest.

    def on_message_begin(self) -> None:
        if self._is_complete:
            raise httptools.HttpParserError("a second answer to one request")

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # Else it is a trailer.
            self.headers.add(name.decode("latin-1"), value.strip().decode(errors="surrogateescape"))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:
            self.status, self._keeps_alive = status, self._parser.should_keep_alive()
        else:
            self.headers.clear()

    def on_message_complete(self) -> None:
        self._is_complete = bool(self.status)


# Whichever client fetched it.
Answered = aiohttp.ClientResponse | Incoming
