"""What happened to each file, and how that is told."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from memvouch.cli.verbs import printing
from memvouch.cli.verbs.access import Access
from memvouch.evidence.sources import Authority
from memvouch.memory.documents.errors import ConflictError, NoSuchDocumentError
from memvouch.memory.documents.formats import LARGEST
from memvouch.memory.documents.uploads import DocumentTooLargeError, InvalidDocumentError, Upload

FAILED, UNCHANGED = "failed", "unchanged"


class Change(Struct, frozen=True, omit_defaults=True):
    action: str
    name: str
    id: str = ""
    # Why it failed or was left, or the name that it had.
    detail: str = ""

    def __str__(self) -> str:
        return printing.line(f"{self.action} {self.name}" + f": {self.detail}" * bool(self.detail))


def failed(name: str, error: Exception) -> Change:
    return Change(FAILED, name, detail=getattr(error, "strerror", None) or str(error))


def read(own: Access, path: Path | None, name: str, *, mine: bool) -> Upload:
    """Without a path, standard input. Raises OSError and DocumentTooLargeError."""
    if path:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_size > LARGEST:
                raise DocumentTooLargeError
            content, written_at = file.read(LARGEST + 1), status.st_mtime
    else:
        content, written_at = sys.stdin.buffer.read(LARGEST + 1), None
    authority = Authority.USER if mine else Authority.OBSERVED
    return Upload(content=content, name=name, observed_at=written_at, authority=authority, private_to=own.private_to)


async def store(own: Access, upload: Upload) -> Change:
    """Returns when the file has been read."""
    documents = own.memory.documents
    try:
        stored = await documents.put(own.partition, upload)
        if stored.outcome == "erased":
            return Change("skipped", upload.name, detail="it was erased from memory, and has not changed since")
        document = await documents.finished(own.partition, stored.document.id)
    except (ConflictError, InvalidDocumentError, NoSuchDocumentError) as error:
        return failed(upload.name, error)
    return Change(FAILED if document.reason else stored.outcome, upload.name, document.id, document.reason)


class Report:
    """Prints each change as it is made, or all of them as JSON at the end."""

    def __init__(self, *, as_json: bool, dry_run: bool = False) -> None:
        self._as_json, self._dry_run, self.changes = as_json, dry_run, list[Change]()

    def add(self, change: Change) -> None:
        self.changes.append(change)
        if change.action == FAILED and not self._as_json:
            printing.remark(f"memvouch: {change}")
        elif change.action != UNCHANGED and not self._as_json:
            print(change, flush=True)

    @property
    def has_failures(self) -> bool:
        return any(each.action == FAILED for each in self.changes)

    def end(self) -> None:
        counts = Counter(each.action for each in self.changes)
        if self._as_json:
            printing.print_json({"dry_run": self._dry_run, "counts": counts, "changes": _notable(self.changes)})
        else:
            summary = ", ".join(f"{count:,} {action}" for action, count in counts.items()) or "No files to store"
            print(f"{summary}." + " This was a dry run, and nothing was changed." * self._dry_run)
        sys.stdout.flush()


def _notable(changes: Sequence[Change]) -> list[Change]:
    return [each for each in changes if each.action != UNCHANGED]
