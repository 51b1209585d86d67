"""`memvouch mcp`. Memory is opened at the first call, so a client that only lists the tools pays for none of it."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from importlib import import_module
from typing import TYPE_CHECKING

from mcp.server.stdio import stdio_server

from memvouch.cli import projects
from memvouch.cli.errors import CommandError, no_upstream
from memvouch.settings import Settings
from memvouch.surfaces.mcp import server

if TYPE_CHECKING:
    from memvouch.surfaces.mcp.tools import Tools

# As in `gateway/options.py`, which takes too long to import.
_LONGEST_PARTITION = 200


async def serve(settings: Settings, partition: str | None, upstream: str) -> None:
    partition = _partition(partition)
    if upstream:
        await _check_upstream(settings, upstream)
    # asyncio's own handler would wait for the thread that reads standard input. What is committed survives.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.stdin.isatty():
        print(f"Serving the partition {partition!r} to an MCP client. Ctrl-D ends it.", file=sys.stderr)
    async with AsyncExitStack() as resources:
        opened, lock = list[Callable[[], Awaitable["Tools"]]](), asyncio.Lock()

        async def tools() -> "Tools":
            async with lock:
                if not opened:
                    module = await asyncio.to_thread(import_module, "memvouch.cli.stdio_memory")
                    opened.append(await resources.enter_async_context(module.opened(settings, partition, upstream)))
                return await opened[0]()

        mcp = server.build(lambda _: asyncio.shield(tools()))
        async with stdio_server() as (incoming, outgoing):
            await mcp.run(incoming, outgoing, mcp.create_initialization_options())
        # A call that was cancelled may have left the opening under way.
        async with lock:
            pass


def _partition(named: str | None) -> str:
    if named is None:
        named = os.environ.get("MEMVOUCH_PARTITION", "").strip() or projects.partition_of(projects.current_folder())
    # Bytes that are not in the locale's encoding arrive as lone surrogates.
    if not 0 < len(named) <= _LONGEST_PARTITION or named != named.encode(errors="replace").decode():
        raise CommandError(f"a partition's name must be text of 1 to {_LONGEST_PARTITION} characters")
    return named


async def _check_upstream(settings: Settings, name: str) -> None:
    from memvouch.gateway.upstreams import Upstreams

    upstreams = Upstreams(settings)
    await upstreams.close()
    if name not in upstreams.by_name:
        raise no_upstream(name, upstreams.by_name)
