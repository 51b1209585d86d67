"""`memvouch read`."""

import re

from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import access, arguments, printing
from memvouch.cli.verbs.access import Access, Target
from memvouch.evidence.borrowed import Borrowed
from memvouch.evidence.sources import Source
from memvouch.memory.read_tokens import ExpiredTokenError
from memvouch.settings import Settings
from memvouch.surfaces import shapes
from memvouch.wire.rawjson import Json

_RANGE = re.compile(r"([0-9]{0,9})(?:([-:])([0-9]{0,9}))?")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


async def read(settings: Settings, target: Target, what: str, lines: str | None) -> None:
    what, wanted = arguments.text(what).strip(), None if lines is None else _range(lines)
    is_token = what.startswith("rt.")
    async with access.opened(settings, target) as own:
        sources = await (_by_token if is_token else _by_id)(own, what)
    shaped = [shapes.source(source) | (_cut(source.text, *wanted) if wanted else {}) for source in sources]
    if target.as_json:
        printing.print_json({"sources": shaped} if is_token else shaped[0])
        return
    for source, each in zip(sources, shaped, strict=True):
        part = ", lines {first:,} to {last:,} of {total:,}".format(**each["lines"]) if wanted else ""
        printing.remark(f"{printing.heading(source)}{part}{', forgotten' * (each['status'] == 'forgotten')}")
        print(printing.safe(each["text"]).removesuffix("\n"), flush=True)


async def _by_token(own: Access, token: str) -> list[Source]:
    try:
        found = await own.memory.read(own.partition, token, own.memory.settings.also_read(own.partition))
    except ExpiredTokenError:
        raise CommandError("this read token has expired; recall again") from None
    if not found:
        raise CommandError(f"this token opens nothing in the partition {own.partition!r}")
    return found


async def _by_id(own: Access, id_: str) -> list[Source]:
    for partition in (own.partition, *own.memory.settings.also_read(own.partition)):
        if source := await own.memory.source(partition, id_.lower()):
            return [source if partition == own.partition else Borrowed.of(source, partition)]
    raise CommandError(f"the partition {own.partition!r} has no source {id_!r}")


def _range(written: str) -> tuple[int, int | None]:
    if (found := _RANGE.fullmatch(written.strip())) and (found[1] or found[3]):
        first = int(found[1] or 1)
        last = int(found[3]) if found[3] else None if found[2] else first
        if first >= 1 and (last is None or last >= first):
            return first, last
    raise CommandError(f"--lines must be like 7, 10-20, 10- or -20, counting from 1, not {written!r}")


def _cut(text: str, first: int, last: int | None) -> Json:
    lines = _LINE.findall(text)
    if first > len(lines):
        raise CommandError(f"the source has only {printing.counted(len(lines), 'line')}")
    kept = lines[first - 1 : last]
    return {"text": "".join(kept), "lines": {"first": first, "last": first + len(kept) - 1, "total": len(lines)}}
