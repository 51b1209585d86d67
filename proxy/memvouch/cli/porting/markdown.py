"""An export for people. All stored text is indented as a code block, which nothing in it can end."""

import hashlib
import json
import re
import unicodedata
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path

from memvouch.cli.errors import CommandError
from memvouch.cli.porting import outputs
from memvouch.cli.verbs.printing import safe
from memvouch.evidence.sources import Lane, Source, Status, iso_time
from memvouch.memory.documents.porting import Record
from memvouch.store.transfers import Finding, Parcel, Place

# The first line of every file, by which a later export knows what it may remove.
_OURS = b"<!-- Written by memvouch export. Editing this file changes no memory. -->\n"
_PLAIN_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)\Z)[a-z0-9][a-z0-9_-]{0,59}")


def folder_name(partition: str) -> str:
    """Distinct for distinct names on any file system, one that ignores case included."""
    if _PLAIN_NAME.fullmatch(partition):
        return partition
    letters = unicodedata.normalize("NFKD", partition).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", letters))[:40] or "partition"
    return f"{slug}+{hashlib.sha256(partition.encode()).hexdigest()[:16]}"


async def write(root: Path, partition: str, parcels: AsyncIterator[Parcel], documents: Sequence[Record] = ()) -> None:
    folder, files, last = root / folder_name(partition), dict[str, str](), dict[str, str]()
    # A new version keeps some old parts, so a document's parts come in any order, and wait until all are there.
    owners, waiting = {slot.source: each for each in documents for slot in each.slots}, dict[str, dict[str, Parcel]]()
    async for parcel in parcels:
        source = parcel.source
        if record := owners.get(source.id):
            (parts := waiting.setdefault(record.document.id, {}))[source.id] = parcel
            if len(parts) == len(record.slots):
                _write_document(folder, record, waiting.pop(record.document.id))
            continue
        opening = f"conversations/{iso_time(source.observed_at)[:10]}-{source.id}.md"
        name = files[source.id] = "notes.md" if source.lane is Lane.EXPLICIT else files.get(source.parent, opening)
        branches, last[name] = source.parent != last.get(name, ""), source.id
        if source.has_text:
            title = "Notes" if source.lane is Lane.EXPLICIT else "A conversation"
            _append(folder / name, f"# {title} in {_code(partition)}\n", _section(parcel, branches=branches))
    for record in (each for each in documents if each.document.id in waiting or not each.slots):
        _write_document(folder, record, waiting.get(record.document.id, {}))


def _write_document(folder: Path, record: Record, parts: dict[str, Parcel]) -> None:
    labels = record.labels
    about = f"\nMetadata: {_span(labels.metadata)}\n" if labels.metadata else ""
    text = "".join(_section(parts[slot.source], branches=False) for slot in record.slots if slot.source in parts)
    title = f"# The document {_code(labels.name or labels.title or record.document.id)}\n{about}"
    _append(folder / f"documents/{record.document.id}.md", title, text)


def publish(made: Path, root: Path, partition: str | None) -> None:
    """Moves the files into `root`, and removes those of an earlier export, which may hold what has been erased."""
    within = folder_name(partition) if partition else "*"
    old = {
        path
        for pattern in ("notes.md", "conversations/*.md", "documents/*.md")
        for path in root.glob(f"{within}/{pattern}")
    }
    old = set(filter(_is_ours, old))
    new = {root / path.relative_to(made): path for path in sorted(made.rglob("*.md"))}
    if foreign := next((path for path in new if path.exists() and path not in old), None):
        raise CommandError(f"{foreign} was not written by memvouch; move it away")
    for target, path in new.items():
        _make_folders(target)
        path.replace(target)
    for path in old - new.keys():
        path.unlink()
        for folder in path.parents[: len(path.relative_to(root).parts) - 1]:
            if not any(folder.iterdir()):
                folder.rmdir()


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(200).strip() == _OURS.strip()


def _make_folders(path: Path) -> None:
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(mode=0o700, exist_ok=True)


def _append(path: Path, title: str, section: str) -> None:
    if is_new := not path.exists():
        _make_folders(path)
    with outputs.private(path, append=True) as file:
        file.write((_OURS + title.encode() if is_new else b"") + section.encode())


def _section(parcel: Parcel, *, branches: bool) -> str:
    source = parcel.source
    heading = f"## {iso_time(source.observed_at, 'seconds')} {source.authority} {source.kind} {source.id}"
    text = "\n".join(f"    {line}" if line else "" for line in safe(source.text).split("\n"))
    details = [f"Follows {source.parent}."] * (branches and bool(source.parent)) + list(_details(parcel))
    # After a list, an indented block would belong to its last item. So the list comes second.
    return "\n" + "\n\n".join(filter(None, (heading, text, "\n".join(f"- {each}" for each in details)))) + "\n"


def _details(parcel: Parcel) -> Iterator[str]:
    source = parcel.source
    for label, value in ("Topic", source.topic), ("Private to", source.private_to):
        yield from [f"{label}: {_code(value)}"] if value else ()
    yield from [f"Metadata: {_span(source.metadata)}"] if source.metadata else ()
    for label, time in ("Expires", source.forget_after), ("Forgotten from", source.forgotten_at):
        yield from [f"{label}: {iso_time(time, 'seconds')}"] if time is not None else ()
    yield from ["Part of it was masked."] if source.status is Status.MASKED else ()
    yield from ["Taken back by an edit or a regeneration."] if parcel.withdrawn else ()
    yield from (_finding(each, source) for each in parcel.findings)


def _finding(finding: Finding, source: Source) -> str:
    def named(place: Place) -> str:
        return _code(source.text[slice(*place.span)][:200]) if place.source == source.id else place.source

    claim = f"replaces {named(finding.older)}" if finding.older else f"is {_code(finding.standing)} in the profile"
    return f"{finding.state.capitalize()}, by {finding.finder}: {named(finding.newer)} {claim}."


def _code(text: str) -> str:
    return _span(json.dumps(text, ensure_ascii=False))


def _span(written: str) -> str:
    """JSON has no line break, so only a backtick could end the span."""
    return "`{}`".format(safe(written).replace("`", "\\u0060"))
