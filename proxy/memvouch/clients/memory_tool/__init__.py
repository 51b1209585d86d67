"""Backends for Anthropic's memory tool, whose files are memvouch's documents. They need the `anthropic` package."""

import asyncio
from typing import Any

from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam

from memvouch.clients.blocking import Client
from memvouch.clients.memory_tool.commands import Commands
from memvouch.clients.memory_tool.files import Files

__all__ = ["AsyncMemoryTool", "MemoryTool"]


class _Backend:
    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        partition: str | None = None,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        """What is not given comes from MEMVOUCH_URL, MEMVOUCH_API_KEY and MEMVOUCH_PARTITION."""
        super().__init__(cache_control=cache_control)  # type: ignore[call-arg]
        self._commands = Commands(Files(Client(url, api_key=api_key, partition=partition, integration="memory_tool")))


class MemoryTool(_Backend, BetaAbstractMemoryTool):
    def call(self, input: object) -> str:  # noqa: A002
        return self._commands.run(input)

    def execute(self, command: Any) -> str:
        return self.call(vars(command))

    view = create = str_replace = insert = delete = rename = execute

    def clear_all_memory(self) -> str:
        return self._commands.clear()


class AsyncMemoryTool(_Backend, BetaAsyncAbstractMemoryTool):
    """Like the SDK's own, it runs each command in a thread."""

    async def call(self, input: object) -> str:  # noqa: A002
        return await asyncio.to_thread(self._commands.run, input)

    async def execute(self, command: Any) -> str:
        return await self.call(vars(command))

    view = create = str_replace = insert = delete = rename = execute

    async def clear_all_memory(self) -> str:
        return await asyncio.to_thread(self._commands.clear)
