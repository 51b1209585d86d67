"""Reads the parameters of a query."""

from collections.abc import Iterable
from typing import overload

from memvouch.gateway.errors import invalid
from memvouch.surfaces.calls import Call


@overload
def choice(call: Call, name: str, among: Iterable[str]) -> str | None: ...
@overload
def choice(call: Call, name: str, among: Iterable[str], default: str) -> str: ...
def choice(call: Call, name: str, among: Iterable[str], default: str | None = None) -> str | None:
    if (given := call.request.query.get(name)) is None:
        return default
    if (given := given.strip().lower()) not in (known := list(among)):
        raise invalid(f"`{name}` must be one of: {', '.join(known)}")
    return given


def text(call: Call, name: str) -> str | None:
    """Bytes that are no UTF-8 match nothing."""
    given = call.request.query.get(name)
    return given and given.encode(errors="replace").decode()
