"""The client for asyncio. It keeps connections open, so use it in `async with`, or close it."""

import asyncio
import io
import itertools
from collections.abc import AsyncIterator, Callable, Coroutine
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import aiohttp

from memvouch.clients import calls, operations
from memvouch.clients.calls import BaseClient, Call
from memvouch.clients.errors import MemvouchError
from memvouch.clients.replies import Page

P = ParamSpec("P")
T = TypeVar("T")


def _one(operation: Callable[P, Call[T]]) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._perform(operation(*args, **kwargs))

    return calls.named_after(operation, method)


def _each(operation: Callable[P, Call[Page[T]]]) -> Callable[Concatenate["AsyncClient", P], AsyncIterator[T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        call = operation(*args, **kwargs)
        while True:
            page = await self._perform(call)
            for item in page.items:
                yield item
            if not page.next:
                return
            call = call.after(page.next)

    return calls.named_after(operation, method)


class AsyncClient(BaseClient):
    request = _one(operations.request)
    remember = _one(operations.remember)
    recall = _one(operations.recall)
    profile = _one(operations.profile)
    read = _one(operations.read)
    capture = _one(operations.capture)
    forget = _one(operations.forget)
    restore = _one(operations.restore)
    purge = _one(operations.purge)
    status = _one(operations.status)
    whoami = _one(operations.whoami)
    source = _one(operations.source)
    correct = _one(operations.correct)
    decide = _one(operations.decide)
    add_document = _one(operations.add_document)
    document = _one(operations.document)
    document_text = _one(operations.document_text)
    change_document = _one(operations.change_document)
    delete_document = _one(operations.delete_document)
    receipt = _one(operations.receipt)
    proof = _one(operations.proof)
    inclusion = _one(operations.inclusion)
    checkpoint = _one(operations.checkpoint)
    consistency = _one(operations.consistency)
    public_keys = _one(operations.public_keys)
    settings = _one(operations.settings)
    change_settings = _one(operations.change_settings)
    create_key = _one(operations.create_key)
    revoke_key = _one(operations.revoke_key)
    set_credential = _one(operations.set_credential)
    remove_credential = _one(operations.remove_credential)
    tenant = _one(operations.tenant)
    api_keys = _each(operations.api_keys)
    credentials = _each(operations.credentials)
    changes = _each(operations.changes)
    partitions = _each(operations.partitions)
    sources = _each(operations.sources)
    reviews = _each(operations.reviews)
    documents = _each(operations.documents)
    receipts = _each(operations.receipts)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        if self._sessions:
            await self._sessions.pop().close()

    def in_partition(self, partition: str) -> Self:
        """The same client, for another partition. The two share their connections."""
        other = super().in_partition(partition)
        other._sessions = self._sessions
        return other

    @cached_property
    def _sessions(self) -> list[aiohttp.ClientSession]:
        """One at most. It is made at the first call, since it needs a running loop."""
        return []

    async def _perform(self, call: Call[T]) -> T:
        attempts = itertools.count()
        while True:
            try:
                return calls.answer(call, *await self._send(call))
            except MemvouchError as error:
                await asyncio.sleep(self._pause(call, error, next(attempts)))

    async def _send(self, call: Call[Any]) -> tuple[int, str, bytes]:
        url, headers, content = self._request(call)
        if not self._sessions:
            self._sessions.append(aiohttp.ClientSession(trust_env=not self._is_local))
        data, timeout = content and io.BytesIO(content), aiohttp.ClientTimeout(total=self.timeout)
        try:
            async with self._sessions[0].request(
                call.method, url, headers=headers, data=data, timeout=timeout, allow_redirects=False
            ) as response:
                return response.status, response.headers.get("Retry-After", ""), await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            # Its cause would print the request's headers, and the key with them.
            raise self._unreachable(error, connected=not isinstance(error, aiohttp.ClientConnectorError)) from None
