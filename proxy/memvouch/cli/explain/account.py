"""The account of one request, with its failures in the command line's terms."""

from memvouch.cli import receipts
from memvouch.cli.errors import CommandError
from memvouch.memory.insights import account
from memvouch.memory.insights.account import Account, Cited, Covered, Ruled, Word
from memvouch.store import Store, StoredReceipt

__all__ = ["Account", "Cited", "Covered", "Ruled", "Word", "of"]


async def of(store: Store, stored: StoredReceipt) -> Account:
    try:
        return await account.of(store, stored)
    except account.DamagedReceiptError:
        raise CommandError(f"receipt {receipts.plain(stored.id)} is damaged") from None
