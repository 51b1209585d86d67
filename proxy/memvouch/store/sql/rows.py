"""What the parts of the store share: how a source is read, and lists of values in a query."""

from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b
from typing import Any, TypeVar

import msgspec

from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source, Status
from memvouch.store import StoreError
from memvouch.store.sql import Connection

T = TypeVar("T")
_DETAILS = "authority lane kind observed_at status shared private_to parent link topic forget_after metadata"
DETAILS = ", ".join(f"sources.{name}" for name in _DETAILS.split())
SOURCE = f"sources.id, sources.text, {DETAILS}, (SELECT since FROM forgotten WHERE source = sources.number)"
SOURCE_COLUMNS = ", ".join(["id", "text", *_DETAILS.split()])
VISIBLE = "status NOT IN ('withheld', 'erased')"
SCOPE = "scopes.number, scopes.tenant, scopes.partition, scopes.key, scopes.secret, scopes.generation, scopes.erasures"
SCOPE_WIDTH = SCOPE.count(",") + 1
# Stands for the list that `listed` makes, so that one prepared statement serves any number of values.
LIST = "(SELECT value FROM json_each(?))"
AUTHORITIES, LANES = {each.value: each for each in Authority}, {each.value: each for each in Lane}
_KINDS, _STATUSES = {each.value: each for each in Kind}, {each.value: each for each in Status}


def source_of(row: Sequence[Any]) -> Source:
    id_, text, authority, lane, kind, observed_at, status, shared, *rest = row
    return Source(
        id_, text, AUTHORITIES[authority], LANES[lane], _KINDS[kind], observed_at, _STATUSES[status], shared > 0, *rest
    )


def decoded(stored: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(stored, type=kind)
    except (ValueError, TypeError):
        raise StoreError("a stored record is damaged") from None


def listed(values: Collection[int] | Collection[str]) -> str:
    return msgspec.json.encode(list(values)).decode()


def among(db: Connection, query: str, values: Sequence[Any], *first: Any) -> Iterator[Any]:
    """For values that JSON cannot hold. `query` has `%s` in the place of the list."""
    for at in range(0, len(values), 500):
        # A connection keeps a statement for each length, of up to 80 kB, so the last value fills up to a power of two.
        some = [*values[at : at + 500]]
        some += some[-1:] * ((1 << (len(some) - 1).bit_length()) - len(some))
        yield from db.execute(query % ",".join("?" * len(some)), (*first, *some))


def hashed(scope: Scope, text: str) -> int:
    """A number that stands for `text` in this scope alone."""
    digest = blake2b(text.encode(errors="surrogatepass"), key=scope.key, digest_size=8)
    return int.from_bytes(digest.digest(), signed=True)
