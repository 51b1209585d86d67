"""Clients of the memory API. They import nothing else from memvouch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from memvouch.clients.errors import (
    AccessError,
    ConflictError,
    InvalidRequestError,
    MemvouchError,
    NotFoundError,
    RateLimitError,
    ServerError,
    UnreachableError,
)

if TYPE_CHECKING:
    from memvouch.clients.awaiting import AsyncClient
    from memvouch.clients.blocking import Client

__all__ = [
    "AccessError",
    "AsyncClient",
    "Client",
    "ConflictError",
    "InvalidRequestError",
    "MemvouchError",
    "NotFoundError",
    "RateLimitError",
    "ServerError",
    "UnreachableError",
]
# Hermes loads its plugin through this package, where none of our dependencies need be installed.
_LAZY = {"Client": "blocking", "AsyncClient": "awaiting"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
