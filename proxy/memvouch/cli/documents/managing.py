"""`memvouch documents`: list, add and remove."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import msgspec
import typer
from msgspec.structs import replace
from rich.table import Table

from memvouch.cli import signals
from memvouch.cli.documents import changes
from memvouch.cli.errors import CommandError
from memvouch.cli.receipts import plain
from memvouch.cli.verbs import access, arguments, printing
from memvouch.cli.verbs.access import Access, Target
from memvouch.evidence.sources import iso_time
from memvouch.memory.documents.errors import NoSuchDocumentError
from memvouch.memory.documents.uploads import InvalidDocumentError
from memvouch.settings import Settings
from memvouch.surfaces import shapes


async def show(settings: Settings, target: Target, prefix: str, limit: int) -> None:
    async with access.opened(settings, target) as own:
        found = await own.memory.documents.listed(own.partition, arguments.text(prefix), limit=limit)
    if target.as_json:
        printing.print_json([shapes.document(each) for each in found])
        return
    table = Table("document", "updated (UTC)", "status", "bytes", "name", box=None)
    for each in found:
        name = printing.line((each.name or each.title or "") + f" ({each.reason})" * bool(each.reason))
        table.add_row(each.id, iso_time(each.updated_at, "seconds"), each.status, f"{each.size:,}", plain(name))
    printing.print_table(table, "No documents.")


async def add(settings: Settings, target: Target, paths: Sequence[str], name: str | None, *, mine: bool) -> None:
    names = [arguments.text(name or ("" if given == "-" else Path(given).name)) for given in paths]
    if len(set(names)) < len(names):
        raise CommandError(
            "these files would have one name, and so replace each other; add them one by one with --name"
        )
    report = changes.Report(as_json=target.as_json)
    async with access.opened(settings, target, creates=True) as own:
        for given, own_name in zip(paths, names, strict=True):
            path = None if given == "-" else Path(given)
            try:
                if path:
                    upload = await asyncio.to_thread(changes.read, own, path, own_name, mine=mine)
                else:
                    # Ctrl-C would wait for a thread that reads the terminal.
                    with signals.interruptible():
                        upload = changes.read(own, None, own_name, mine=mine)
            except (OSError, InvalidDocumentError) as error:
                report.add(changes.failed(arguments.text(given), error))
                continue
            # The file's own name still says what kind it is.
            report.add(
                await changes.store(own, replace(upload, title=arguments.text(path.name)) if name and path else upload)
            )
    report.end()
    if report.has_failures:
        raise typer.Exit(1)


async def remove(settings: Settings, target: Target, which: Sequence[str]) -> None:
    async with access.opened(settings, target) as own:
        ids = list(dict.fromkeys([await _id_of(own, arguments.text(each)) for each in which]))
        receipt = msgspec.json.decode(await own.memory.documents.delete(own.partition, ids))
    if target.as_json:
        printing.print_json({"ids": ids, "receipt": receipt})
    else:
        print(f"Erased {printing.counted(len(ids), 'document')}. The receipt is {receipt['id']}.")


async def _id_of(own: Access, given: str) -> str:
    try:
        return (await own.memory.documents.find(own.partition, given)).id
    except NoSuchDocumentError:
        raise CommandError(f"partition {own.partition!r} has no document {given!r}; nothing was erased") from None
