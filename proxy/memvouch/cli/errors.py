"""The error that ends a command."""

from collections.abc import Iterable


class CommandError(Exception):
    """The message is printed as it is, so it names the cause and, where there is one, the fix."""


def no_partition(name: str) -> CommandError:
    return CommandError(f"there is no partition {name!r}; `memvouch status` lists them")


def no_upstream(name: str, known: Iterable[str]) -> CommandError:
    return CommandError(f"there is no upstream {name!r}; there are: {', '.join(known)}")
