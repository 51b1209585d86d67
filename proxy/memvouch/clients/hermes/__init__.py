"""memvouch as a MemoryProvider for Hermes.

This folder is copied into Hermes as it is, so it imports only itself and the standard library.
"""

from typing import Any

from .provider import MemvouchProvider

__all__ = ["MemvouchProvider", "register"]


def register(ctx: Any) -> None:
    ctx.register_memory_provider(MemvouchProvider())
