"""Writes the ledger, a receipt, a checkpoint or a spreadsheet. JSON is in ASCII, which survives any shell."""

import codecs
import csv
import io
import json
import sys
from typing import Any

from memvouch.cli import receipts
from memvouch.cli.errors import CommandError
from memvouch.cli.ledger import files, keys
from memvouch.cli.verbs.printing import counted
from memvouch.receipts import exports
from memvouch.receipts.spreadsheet import COLUMNS, row
from memvouch.settings import Settings


async def ledger(settings: Settings, output: str | None) -> None:
    async with keys.keeping(settings) as keeper:
        # A bar would be drawn through lines that go to the same terminal.
        with files.written(output) as file, files.progress("Exporting", hidden=file.isatty()) as on_progress:
            header = await exports.ledger_header(keeper)
            file.write(_json(header))
            size, whole = header["checkpoint"]["size"], 0
            async for line in exports.ledger_lines(keeper.store, size):
                file.write(_json(line))
                whole += line["entry"] is not None
                on_progress(line["index"] + 1, size)
    if whole < size:
        raise CommandError(f"the store has lost {size - whole:,} of {size:,} entries; the export shows which")
    if output:
        print(f"Wrote {counted(size, 'entry', 'entries')} to {output}.", file=sys.stderr)


async def receipt(settings: Settings, id_: str, output: str | None) -> None:
    async with keys.keeping(settings) as keeper:
        stored = await receipts.find(keeper.store, id_)
        receipts.readable(stored)
        export = await exports.receipt(keeper, stored)
    with files.written(output) as file:
        file.write(_json(export, indent=2))


async def checkpoint(settings: Settings, output: str | None) -> None:
    async with keys.keeping(settings) as keeper:
        signed = await keeper.checkpoint()
    with files.written(output) as file:
        file.write(_json(json.loads(signed), indent=2))


async def spreadsheet(settings: Settings, partition: str | None, output: str | None) -> None:
    async with receipts.opened(settings) as store:
        scope = await receipts.scope_named(store, partition, settings.tenant)
        with files.written(output) as file:
            # Without the mark, Excel reads UTF-8 as its own code page.
            file.write(codecs.BOM_UTF8 + _csv(COLUMNS))
            async for stored in receipts.requests(store, scope):
                file.write(_csv(row(receipts.readable(stored))))


def _json(value: Any, indent: int | None = None) -> bytes:
    return json.dumps(value, indent=indent, separators=None if indent else (",", ":")).encode() + b"\n"


def _csv(cells: list[str]) -> bytes:
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue().encode()
