"""Keeps track of borrowed text that is written into a view, so that an erasure can follow it there.

Two things are on record before such an edit is. The lender's ledger has a `loan` entry that names the borrower.
The borrower has a mark, a source without text, for each borrowed id: to erase that id there voids the edits that
cite it, just as if it were the borrower's own. Neither depends on the settings, which may have changed since.
"""

from collections.abc import Collection, Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence import borrowed
from memvouch.evidence.sources import Scope, Source, Status
from memvouch.memory import identity
from memvouch.memory.entries import Entries
from memvouch.memory.journal import PATIENCE, Journal
from memvouch.store import Batch, StaleError, Store

KIND = "loan"
_MARK, _PAGE = b"borrowed", 500


class _Entry(Struct):
    borrower: str


async def take(
    store: Store, journal: Journal, entries: Entries, scope: Scope, quoted: Iterable[Source]
) -> list[Source]:
    """The marks that must be committed with an edit of `scope` that quotes these sources. Raises StaleError."""
    by_id, marks = {each.id: each for each in quoted}, list[Source]()
    for name in {borrowed.lender(each) for each in by_id.values()} - {""}:
        sources = [each for each in by_id.values() if borrowed.lender(each) == name]
        lender = await journal.find_scope(name)
        assert lender, "a scope's row is never deleted"
        if (borrower := identity.opaque(scope)) not in await _borrowers(store, lender):
            await store.commit(lender, Batch(receipt=entries.signed(lender, KIND, borrower=borrower)), PATIENCE)
        # An erasure that takes them out after this look finds the entry, and voids the edit.
        if await gone(store, lender, [each.id for each in sources]):
            raise StaleError("something was erased in the meantime")
        link = _link(scope, lender)
        marks += [replace(each.as_mark(Status.WITHHELD), parent="", link=link) for each in sources]
    return marks


def is_mark(source: Source) -> bool:
    """By its link, since a purge of the borrower changes its status."""
    return source.link.startswith(_MARK)


async def borrowers(store: Store, lender: Scope) -> list[Scope]:
    named = await _borrowers(store, lender)
    return [each for each in await store.scopes(lender.tenant) if identity.opaque(each) in named] if named else []


async def lent(store: Store, lender: Scope, borrower: Scope) -> set[str]:
    """The ids that the borrower's edits have ever quoted."""
    return {mark.id for mark in await store.linked(borrower, [_link(borrower, lender)])}


async def gone(store: Store, lender: Scope, ids: Collection[str]) -> set[str]:
    return set(ids).difference(each.id for each in await store.sources(lender, ids) if each.has_text)


async def _borrowers(store: Store, lender: Scope) -> set[str]:
    named, before = set[str](), ""
    while True:
        page = await store.list_receipts(lender, before, _PAGE, KIND)
        named.update(msgspec.json.decode(each.signed, type=_Entry).borrower for each in page)
        if len(page) < _PAGE:
            return named
        before = page[-1].id


def _link(borrower: Scope, lender: Scope) -> bytes:
    return _MARK + identity.keyed(borrower, identity.opaque(lender).encode())
