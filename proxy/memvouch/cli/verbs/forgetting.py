"""`memvouch forget`. Text is matched once, and what is then done is done to the ids that were shown."""

import re
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import access, arguments, printing
from memvouch.cli.verbs.access import Access, Target
from memvouch.evidence.sources import iso_time
from memvouch.memory.forgetting import Forget, Forgotten, NoSuchSourceError, TooManyMatchesError
from memvouch.memory.matching import Likeness, Match
from memvouch.settings import Settings
from memvouch.surfaces import shapes

_ID = re.compile(r"src_\w+", re.ASCII | re.IGNORECASE)
_MATCHED = {Likeness.WORDS: ", matched by its words", Likeness.MEANING: ", matched by meaning"}


class Asked(Struct, frozen=True):
    what: Sequence[str]
    preview: bool
    soft: bool
    after: str | None
    undo: bool


async def forget(settings: Settings, target: Target, asked: Asked) -> None:
    after = arguments.moment("--forget-after", asked.after)
    if asked.undo and (asked.soft or after is not None):
        raise CommandError("--undo cannot go with --soft or --forget-after")
    ids, text = _ids_or_text(asked.what)
    async with access.opened(settings, target, searches=bool(text)) as own:
        await own.require_partition()
        try:
            matches = await _matches(own, ids, text, undo=asked.undo)
            if not target.as_json:
                _show(matches)
            result = Forgotten(matches)
            if not asked.preview and (ids or _is_agreed(matches, _deed(asked, after, len(matches)), target)):
                result = Forgotten(
                    matches, await _apply(own, ids or [each.source.id for each in matches], asked, after)
                )
        except (NoSuchSourceError, TooManyMatchesError) as error:
            raise CommandError(str(error)) from None
    if target.as_json:
        printing.print_json(shapes.forgotten(result))
    elif result.receipt:
        print(f"Done: {_deed(asked, after, len(matches))}. Receipt {msgspec.json.decode(result.receipt)['id']}.")
    elif asked.preview:
        print(f"Without --preview, this would {_deed(asked, after, len(matches))}{_proviso(matches)}.")
    if not (result.receipt or asked.preview):
        raise CommandError("nothing was done; to act on a match, give its id" if matches else "nothing matches")


def _ids_or_text(what: Sequence[str]) -> tuple[list[str], str]:
    words = (text := arguments.text(" ".join(what))).replace(",", " ").split()
    ids = [word.lower() for word in words if _ID.fullmatch(word)]
    if not text.strip() or 0 < len(ids) < len(words):
        raise CommandError("give either the ids of sources, or some text")
    return ids, "" if ids else text


async def _matches(own: Access, ids: Sequence[str], text: str, *, undo: bool) -> Sequence[Match]:
    preview = Forget(ids=ids, text=text, preview=True, private_to=own.private_to)
    found = (await own.memory.forgetting.forget(own.partition, preview)).matches
    if text and not found:
        await own.prepare_search()
        found = (await own.memory.forgetting.forget(own.partition, preview)).matches
    return [each for each in found if each.source.forgotten_at is not None] if undo and text else found


def _show(matches: Sequence[Match]) -> None:
    for each in matches:
        print(f"{printing.heading(each.source)}{_MATCHED.get(each.by, '')}\n  {printing.snippet(each.source.text)}")


def _proviso(matches: Sequence[Match]) -> str:
    return ", once confirmed" if any(each.by in _MATCHED for each in matches) else ""


def _is_agreed(matches: Sequence[Match], deed: str, target: Target) -> bool:
    if not _proviso(matches):
        return bool(matches)
    if target.as_json or not arguments.can_ask():
        return False
    return arguments.answer(f"{deed[0].upper()}{deed[1:]}? [y/N]").strip().lower() in ("y", "yes")


def _deed(asked: Asked, after: float | None, count: int) -> str:
    sources = printing.counted(count, "source")
    if asked.undo:
        return f"recall {sources} again"
    if after is not None:
        return f"stop recalling {sources} from {iso_time(after)}"
    return f"stop recalling {sources}" if asked.soft else f"erase {sources} for good"


async def _apply(own: Access, ids: Sequence[str], asked: Asked, after: float | None) -> bytes | None:
    forgetting = own.memory.forgetting
    if asked.undo:
        return (await forgetting.restore(own.partition, ids)).receipt
    return (await forgetting.forget(own.partition, Forget(ids=ids, soft=asked.soft, after=after))).receipt
