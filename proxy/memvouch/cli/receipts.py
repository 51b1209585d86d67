"""`memvouch receipts`: lists and shows receipts. It reads the store, so no server need be running."""

from collections.abc import AsyncIterator
from typing import Any

import msgspec
from rich.table import Table
from rich.text import Text

from memvouch.cli.errors import CommandError, no_partition
from memvouch.cli.stores import opened as opened
from memvouch.cli.verbs.printing import print_json as print_json
from memvouch.cli.verbs.printing import print_table, printable
from memvouch.evidence.sources import Scope
from memvouch.memory.journal import TENANT
from memvouch.receipts import exports
from memvouch.settings import Settings
from memvouch.store import Store, StoredReceipt


async def show_list(settings: Settings, partition: str | None, limit: int, *, as_json: bool) -> None:
    async with opened(settings) as store:
        receipts = await store.list_receipts(await scope_named(store, partition, settings.tenant), "", limit)
    if as_json:
        print_json([readable(receipt) for receipt in receipts])
        return
    table = Table("receipt", "time (UTC)", "model", "state", "gate", "outcome", "sent", "forwarded", box=None)
    for receipt in receipts:
        table.add_row(plain(receipt.id), *_cells(receipt))
    print_table(table, "No receipts yet.")


async def show(settings: Settings, id_: str, *, proof: bool) -> None:
    async with opened(settings) as store:
        receipt = await find(store, id_)
        print_json((await exports.proof_of(store, receipt.id)).published() if proof else readable(receipt))


async def find(store: Store, id_: str, scope: Scope | None = None) -> StoredReceipt:
    if receipt := await store.receipt(scope, id_.strip().lower().encode(errors="replace").decode()):
        return receipt
    raise CommandError(f"there is no receipt {id_!r}{' in that partition' if scope else ''}")


def plain(text: str | None) -> Text:
    """Text from a request, safe to print: no markup, and nothing that could steer a terminal."""
    return Text(printable(text or "-"))


async def scope_named(store: Store, partition: str | None, tenant: str = TENANT) -> Scope | None:
    if partition is None:
        return None
    if scope := await store.find_scope(tenant, partition.encode(errors="replace").decode()):
        return scope
    raise no_partition(partition)


async def requests(store: Store, scope: Scope | None) -> AsyncIterator[StoredReceipt]:
    """All of them, newest first."""
    before = ""
    while page := await store.list_receipts(scope, before, 1000):
        for receipt in page:
            yield receipt
        before = page[-1].id


def readable(receipt: StoredReceipt) -> dict[str, Any]:
    try:
        return msgspec.json.decode(receipt.signed, type=dict[str, Any])
    except (ValueError, TypeError, RecursionError):
        raise CommandError(f"receipt {plain(receipt.id)} is damaged") from None


def _cells(stored: StoredReceipt) -> list[Text]:
    try:
        receipt = readable(stored)
        words = [receipt["time"][:19], *(receipt[key] for key in ("model", "state", "gate", "outcome"))]
        counts = [receipt["tokens"][key] for key in ("original", "forwarded")]
        return [*map(plain, words), *(Text("-" if n is None else f"{n:,}", justify="right") for n in counts)]
    except (CommandError, LookupError, TypeError, ValueError, AttributeError):
        return [Text("damaged")]
