"""Opens memory for `memvouch mcp`. It uses the store directly, as a worker does, with or without a server beside it."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import access
from memvouch.gateway import telemetry
from memvouch.gateway.errors import RefusalError
from memvouch.memory.actors import Actor
from memvouch.memory.service import Memory
from memvouch.receipts.signing import KeyFileError
from memvouch.settings import Settings, SettingsError
from memvouch.store import StoreError
from memvouch.surfaces.asker import Asker
from memvouch.surfaces.mcp.tools import Tools

_CATCH_UP_SECONDS, _POLL_SECONDS = 10, 0.05


@asynccontextmanager
async def opened(settings: Settings, partition: str, upstream: str) -> AsyncIterator[Callable[[], Awaitable[Tools]]]:
    """Raises RefusalError, so that the model can tell the user why. The next call tries again."""
    actor = Actor(settings.tenant, integration_path="mcp")

    async def tools() -> Tools:
        """For one call, since a partition's settings may be changed while serving."""
        await own.memory.live_settings.of(actor.tenant)
        return Tools(Asker.local(own.memory.acting_as(actor), partition, own.upstream, own.private_to))

    telemetry.log_to_stderr()
    async with AsyncExitStack() as stack:
        try:
            opening = access.opened(settings, access.Target(partition, upstream), creates=True, searches=True)
            own = await stack.enter_async_context(opening)
        except (CommandError, KeyFileError, SettingsError, StoreError) as error:
            raise RefusalError(503, "store_unavailable", f"memory cannot be opened: {error}") from None
        memory = own.memory.acting_as(actor)
        memory.tokenizer.load_in_background(
            settings.tokenizer_dir, offline=settings.offline, ca_bundle=settings.ca_bundle
        )
        memory.embeddings.load_in_background(offline=settings.offline)
        with suppress(StoreError):
            await _catch_up(memory, partition)
        yield tools


async def _catch_up(memory: Memory, partition: str) -> None:
    """Waits for a model that is on disk, and for the index of what was saved while nothing was running."""
    deadline, embeddings = time.monotonic() + _CATCH_UP_SECONDS, memory.embeddings
    while time.monotonic() < deadline:
        is_indexing = embeddings.state in ("ready", "off") and (await memory.counts(partition))[1]
        if not (embeddings.loading or is_indexing):
            return
        await asyncio.sleep(_POLL_SECONDS)
