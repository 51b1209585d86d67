"""The client that blocks. It holds no connection, so threads may share it and nothing needs closing."""

import itertools
import socket
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from http.client import HTTPException
from typing import Any, Concatenate, ParamSpec, Self, TypeVar
from urllib.request import HTTPErrorProcessor, OpenerDirector, ProxyHandler, Request, build_opener

from memvouch.clients import calls, operations
from memvouch.clients.calls import BaseClient, Call
from memvouch.clients.errors import MemvouchError
from memvouch.clients.replies import Page

P = ParamSpec("P")
T = TypeVar("T")


def _one(operation: Callable[P, Call[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._perform(operation(*args, **kwargs))

    return calls.named_after(operation, method)


def _each(operation: Callable[P, Call[Page[T]]]) -> Callable[Concatenate["Client", P], Iterator[T]]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        page = self._perform(call := operation(*args, **kwargs))
        yield from page.items
        while page.next:
            page = self._perform(call.after(page.next))
            yield from page.items

    return calls.named_after(operation, method)


class _EveryStatus(HTTPErrorProcessor):
    """Without this, urllib would follow a redirect to any host, with the key."""

    def http_response(self, request: Request, response: Any) -> Any:
        return response

    https_response = http_response


class Client(BaseClient):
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    @cached_property
    def _opener(self) -> OpenerDirector:
        return build_opener(_EveryStatus, ProxyHandler({} if self._is_local else None))

    def _perform(self, call: Call[T]) -> T:
        attempts = itertools.count()
        while True:
            try:
                return calls.answer(call, *self._send(call))
            except MemvouchError as error:
                time.sleep(self._pause(call, error, next(attempts)))

    def _send(self, call: Call[Any]) -> tuple[int, str, bytes]:
        url, headers, content = self._request(call)
        try:
            with self._opener.open(
                Request(url, content, headers, method=call.method), timeout=self.timeout
            ) as response:
                return response.status, response.headers.get("Retry-After", ""), response.read()
        except (OSError, HTTPException) as error:
            cause = reason if isinstance(reason := getattr(error, "reason", None), OSError) else error
            connected = not isinstance(cause, ConnectionRefusedError | socket.gaierror)
            raise self._unreachable(cause, connected=connected) from error
