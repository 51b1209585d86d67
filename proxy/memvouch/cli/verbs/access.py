"""Opens the Memory service for one command. The embedding model is loaded only by those that search."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from msgspec import Struct
from msgspec.structs import replace

from memvouch.cli import assembly, stores
from memvouch.cli.errors import CommandError, no_partition, no_upstream
from memvouch.cli.verbs import arguments, printing
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory import borrowing
from memvouch.memory.actors import Actor
from memvouch.memory.service import Memory
from memvouch.memory.tokens import Tokenizer
from memvouch.settings import Settings

_CATCH_UP_SECONDS, _POLL_SECONDS = 10, 0.05


class Target(Struct, frozen=True):
    """As it was typed."""

    partition: str
    upstream: str = ""
    as_json: bool = False


class Access(Struct, frozen=True):
    memory: Memory
    partition: str
    upstream: str
    private_to: str

    async def require_partition(self) -> None:
        if not await self.memory.journal.find_scope(self.partition):
            raise no_partition(self.partition)

    async def prepare_search(self) -> None:
        """Loads the model, and indexes what was saved while no server was running."""
        memory, own = self.memory, self.memory.settings.embeddings
        found = await borrowing.scopes(memory.journal, (self.partition, *memory.settings.also_read(self.partition)))
        if not (scopes := [scope for scope in found if await memory.store.index.holds_any(scope)]):
            return
        if own.model and not own.base_url and (cause := memory.embeddings.load(offline=memory.settings.offline)):
            printing.remark(f"Searching by words alone: {cause}.")
        deadline = time.monotonic() + _CATCH_UP_SECONDS
        while pending := sum([await memory.store.index.pending(each, memory.embeddings.identity) for each in scopes]):
            if memory.embeddings.state == "failing" or time.monotonic() > deadline:
                printing.remark(f"{printing.counted(pending, 'source')} not fully indexed yet may be missed.")
                break
            await asyncio.sleep(_POLL_SECONDS)


@asynccontextmanager
async def opened(
    settings: Settings, target: Target, *, creates: bool = False, searches: bool = False
) -> AsyncIterator[Access]:
    if settings.memory:
        instead = "use the running proxy's console, API or /mcp, or run this on the gateway"
        raise CommandError(f"the `memory` setting keeps memory on a gateway: {instead}")
    partition = arguments.partition(target.partition)
    if not creates:
        stores.require_store(settings)
    # The review model's reading is the server's work.
    settings = replace(settings, review=replace(settings.review, background=False))
    upstreams = Upstreams(settings)
    try:
        upstream = upstreams.named(target.upstream)
        if target.upstream and not upstream:
            raise no_upstream(target.upstream, upstreams.by_name)
        if searches and settings.embeddings.base_url:
            embeddings = assembly.open_embeddings(settings, upstreams)
        else:
            embeddings = assembly.unloaded_embeddings(settings)
        memory = assembly.open_memory(settings, upstreams, Tokenizer(), embeddings)
        async with memory.running():
            await memory.live_settings.of(settings.tenant)
            view = memory.acting_as(Actor(settings.tenant, integration_path="cli"))
            yield Access(view, partition, target.upstream, upstream.name if upstream and upstream.private else "")
    finally:
        await upstreams.close()
