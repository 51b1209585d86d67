"""What is left of erased text: a keyed hash, by which it is known again."""

from collections.abc import Iterable

from memvouch.evidence import words
from memvouch.evidence.sources import Scope
from memvouch.store.sql import Connection, rows

_TRIVIAL_CHARACTERS, _AT_ONCE = 40, 250


def of(scope: Scope, text: str) -> int | None:
    """None for "ok" and its like, which say nothing, and would never be captured again in any conversation."""
    if len(text) < _TRIVIAL_CHARACTERS and not words.terms(text):
        return None
    return rows.hashed(scope, f"erased {' '.join(text.split())}")


def add(db: Connection, scope: Scope, texts: Iterable[str], erasure: int) -> None:
    hashes = sorted({found for text in texts if (found := of(scope, text)) is not None})
    # One statement for many, since after each this thread has to win the interpreter back from the event loop.
    for at in range(0, len(hashes), _AT_ONCE):
        some = hashes[at : at + _AT_ONCE]
        query = f"INSERT INTO tombstones VALUES {', '.join(['(?, ?, ?)'] * len(some))} ON CONFLICT DO NOTHING"
        db.execute(query, [value for each in some for value in (scope.number, each, erasure)])


def has(db: Connection, scope: Scope, text: str) -> bool:
    return bool(among(db, scope, [text]))


def among(db: Connection, scope: Scope, texts: Iterable[str]) -> set[str]:
    """Those of `texts` that have a tombstone."""
    hashes = {text: found for text in texts if (found := of(scope, text)) is not None}
    query = f"SELECT hash FROM tombstones WHERE scope = ? AND hash IN {rows.LIST}"
    held = {each for (each,) in db.execute(query, (scope.number, rows.listed(hashes.values())))} if hashes else ()
    return {text for text, each in hashes.items() if each in held}
