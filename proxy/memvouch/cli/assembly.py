"""Puts the application together from its settings."""

import socket
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from aiohttp import web

from memvouch.cli.stores import database_path as database_path
from memvouch.cli.stores import open_erasure_log as open_erasure_log
from memvouch.cli.stores import open_store as open_store
from memvouch.cli.stores import open_witness as open_witness
from memvouch.cli.stores import require_store as require_store
from memvouch.gateway import tls
from memvouch.gateway.access import service as access
from memvouch.gateway.remote.link import Link
from memvouch.gateway.remote.memory import RemoteMemory
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.embedding import Embeddings
from memvouch.memory.embedding.remote import RemoteModel
from memvouch.memory.review.model import ReviewModel
from memvouch.memory.service import Memory
from memvouch.memory.tokens import Tokenizer
from memvouch.receipts import key_files
from memvouch.receipts.signing import Signer
from memvouch.settings import ENGLISH_MODEL, Settings, SettingsError
from memvouch.surfaces.front import Front


def check(settings: Settings, upstreams: Upstreams) -> None:
    """Raises SettingsError for a setting that would stop each worker. It writes nothing and calls nobody."""
    tls.server_context(settings.tls)
    open_reviewer(settings, upstreams)
    access.check(settings, upstreams)
    if settings.memory:
        Link(settings.memory, upstreams)
    elif settings.embeddings.base_url:
        _remote_model(settings, upstreams)


def key_path(settings: Settings) -> Path:
    return Path(settings.data) / "signing-key.pem"


def secret_path(settings: Settings) -> Path:
    return Path(settings.data) / "hmac-secret"


def open_signer(settings: Settings) -> Signer:
    return Signer.at(key_path(settings), key_files.hmac_secret(secret_path(settings), create=True))


def open_embeddings(settings: Settings, upstreams: Upstreams, *, after: threading.Event | None = None) -> Embeddings:
    """A local model is loaded in the background, once `after` is set."""
    if settings.embeddings.base_url:
        return Embeddings(settings.embeddings, _remote_model(settings, upstreams))
    embeddings = unloaded_embeddings(settings)
    embeddings.load_in_background(offline=settings.offline, after=after)
    return embeddings


def unloaded_embeddings(settings: Settings) -> Embeddings:
    return Embeddings(settings.embeddings, ca_bundle=settings.ca_bundle)


def _remote_model(settings: Settings, upstreams: Upstreams) -> RemoteModel:
    own = settings.embeddings
    if own.model in (ENGLISH_MODEL, ""):
        raise SettingsError("with `embeddings.base_url`, `embeddings.model` must name one of that endpoint's models")
    return RemoteModel(upstreams.endpoint("embeddings", own.base_url, own.api_key_env), own.model)


def open_reviewer(settings: Settings, upstreams: Upstreams) -> ReviewModel | None:
    own = settings.review
    if own.base_url and own.model:
        return ReviewModel(upstreams.endpoint("review", own.base_url, own.api_key_env), own.model)
    if own.base_url or own.model or own.background:
        raise SettingsError("review needs both `review.base_url` and `review.model`")
    return None


def open_memory(
    settings: Settings, upstreams: Upstreams, tokenizer: Tokenizer, embeddings: Embeddings | None = None
) -> Memory:
    """To be used within its `running`."""
    signer, reviewer = open_signer(settings), open_reviewer(settings, upstreams)
    beside_the_store = open_erasure_log(settings), open_witness(settings)
    if settings.memory:
        link = Link(settings.memory, upstreams)
        return RemoteMemory(link, open_store(settings), signer, tokenizer, settings, reviewer, *beside_the_store)
    embeddings = embeddings or open_embeddings(settings, upstreams)
    return Memory(open_store(settings), signer, tokenizer, settings, embeddings, reviewer, *beside_the_store)


@asynccontextmanager
async def serving(
    settings: Settings,
    listener: socket.socket,
    tokenizer: Tokenizer,
    embeddings: Embeddings | None = None,
    upstreams: Upstreams | None = None,
) -> AsyncIterator[Memory]:
    """Serves on `listener` for as long as the context is open. Without `embeddings`, the settings say which."""
    upstreams, context = upstreams or Upstreams(settings), tls.server_context(settings.tls)
    memory = open_memory(settings, upstreams, tokenizer, embeddings)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(upstreams.close)
        await stack.enter_async_context(memory.running(serving=True))
        front = Front(settings, memory, upstreams)
        server = web.Server(
            front.handle,
            # A client that hangs up must take its upstream request with it.
            handler_cancellation=True,
            auto_decompress=False,
            access_log=None,
            max_field_size=65_536,
            read_bufsize=1 << 20,
        )
        runner = web.ServerRunner(server, shutdown_timeout=settings.drain_seconds)
        await runner.setup()
        await front.start()
        try:
            await web.SockSite(runner, listener, backlog=2048, ssl_context=context).start()
            yield memory
        finally:
            await runner.cleanup()
            await front.close()
