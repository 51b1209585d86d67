"""The transaction in which an upload becomes a document, or its next version."""

import secrets
import time
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.sources import Kind, Scope, Source
from memvouch.memory.documents import appending, uploads, versions
from memvouch.memory.documents.errors import ConflictError, NameTakenError, NoSuchDocumentError
from memvouch.memory.documents.formats import LARGEST
from memvouch.memory.documents.intake import LEASE_SECONDS
from memvouch.memory.documents.uploads import DocumentTooLargeError, InvalidDocumentError, Prepared, Upload
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import Document, Labels, Slot, State, reading, writing

_LONGEST_NOTE = 1000
# Of a queued file. More in one transaction would keep requests waiting for the lock.
PIECES_AT_ONCE = 3


class Stored(Struct, frozen=True):
    """`outcome` is added, replaced, unchanged or, for an unattended upload, erased."""

    document: Document
    outcome: str
    new: Sequence[Source] = ()
    # Whether it has a new version, and not only new labels.
    is_new_version: bool = False
    # Nothing has changed yet: the file goes to `stage`, and then to `put_staged`.
    is_staged: bool = False


def new_id(now: float) -> str:
    """Ids rise with time, so that a page can begin after one that has since been deleted."""
    return f"doc_{int(now * 1_000_000):014x}{secrets.token_hex(5)}"


def rename(db: Connection, scope: Scope, document: Document, name: str) -> None:
    key = reading.name_key(db, scope.tenant, name)
    if (other := reading.by_key(db, scope, key)) and other.id != document.id:
        if reading.is_live(scope, other):
            raise NameTakenError("another document of this partition has that name")
        writing.drop(db, scope.number, other.id)
    document.name_key = key


def put(
    scope: Scope, upload: Upload, labels: Labels, prepared: Prepared, id_: str, db: Connection, *, staged: bool = False
) -> Stored:
    # Without a name it is known by what it says, so that a request which is sent again stores nothing more.
    identity = upload.name or f"\0{prepared.fingerprint.hex()}{labels}{upload.observed_at}"
    key, now = reading.name_key(db, scope.tenant, identity), time.time()
    old = reading.by_id(db, scope, id_) if id_ else reading.by_key(db, scope, key)
    if id_ and not old:
        raise NoSuchDocumentError
    if old and not reading.is_live(scope, old):
        if upload.unattended and (old.fingerprint, old.generation) == (prepared.fingerprint, scope.generation):
            return Stored(old, "erased")
        writing.drop(db, scope.number, old.id)
        old = None
    if old:
        labels = Labels(labels.name, labels.title or old.title, labels.metadata or old.metadata)
    is_same, after = old is not None and not staged and _holds(db, scope, old, upload, prepared), list[Slot]()
    if old and upload.appends and not is_same:
        prepared, after = _appended(db, scope, old, prepared)
        is_same = bool(after) and not prepared.pieces
    if old and is_same and labels == old.labels:
        return Stored(old, "unchanged")
    if upload.if_version not in (None, old.version if old else 0) or (old and upload.if_version == 0):
        raise ConflictError(f"the document is at version {old.version}" if old else "there is no such document")
    if old and old.is_waiting and len(prepared.queued) > PIECES_AT_ONCE and not (is_same or staged):
        return _make_way(db, scope, old)
    document = old or Document(id=new_id(now), generation=scope.generation, name_key=key, created_at=now)
    if id_ and upload.name != document.name:
        rename(db, scope, document, upload.name)
    elif id_ and not upload.name and not is_same:
        document.name_key = id_.encode()
    document.updated_at, document.ticket = now, document.ticket + (not is_same)
    writing.set_labels(db, scope, document, labels)
    new = [] if is_same else _new_version(db, scope, document, upload, prepared, after, staged=staged)
    writing.save(db, scope, document)
    return Stored(document, "replaced" if old else "added", new, not is_same)


def queue_more(scope: Scope, document: Document, prepared: Prepared, first: int, db: Connection) -> None:
    _keep(db, scope, document, _lease(prepared, first))
    writing.continue_upload(db, scope, document, prepared.queued[first : first + PIECES_AT_ONCE], first)


def _make_way(db: Connection, scope: Scope, document: Document) -> Stored:
    """The file that waits was acknowledged, so it is only put off. It is read after all if the new one is cut short."""
    document.attempts -= document.status is State.EXTRACTING
    document.status, document.ticket = State.QUEUED, document.ticket + 1
    document.leased_until = time.time() + LEASE_SECONDS
    writing.drop_staged(db, scope, document)
    writing.save(db, scope, document)
    return Stored(document, "unchanged", is_staged=True)


def stage(scope: Scope, document: Document, prepared: Prepared, first: int, db: Connection) -> None:
    _keep(db, scope, document, time.time() + LEASE_SECONDS)
    pieces = prepared.queued[first : first + PIECES_AT_ONCE]
    writing.continue_upload(db, scope, document, pieces, first, writing.STAGED)


def put_staged(
    scope: Scope, upload: Upload, labels: Labels, prepared: Prepared, id_: str, document: Document, db: Connection
) -> Stored:
    _keep(db, scope, document, time.time())
    if (stored := put(scope, upload, labels, prepared, id_, db, staged=True)).document.id != document.id:
        raise ConflictError("the document was renamed during this upload")
    return stored


def _keep(db: Connection, scope: Scope, document: Document, until: float) -> None:
    if not writing.extend_lease(db, scope, document, until):
        raise ConflictError("the document was replaced or deleted during this upload")


def _lease(prepared: Prepared, first: int) -> float:
    """It keeps readers away until the last piece is there. The queue is in the order of the leases."""
    return time.time() + LEASE_SECONDS * (first + PIECES_AT_ONCE < len(prepared.queued))


def _holds(db: Connection, scope: Scope, document: Document, upload: Upload, prepared: Prepared) -> bool:
    """Whether it has this content already. To send it again on purpose retries a failure, and undoes forgetting."""
    if document.fingerprint != prepared.fingerprint:
        return False
    if document.is_waiting:
        return reading.upload(db, scope, document.id, 1) == [uploads.END]
    if upload.unattended:
        return document.reason != uploads.CUT_SHORT
    return document.status is State.DONE and not any(state for _, state in reading.slots(db, scope, document))


def _appended(db: Connection, scope: Scope, old: Document, prepared: Prepared) -> tuple[Prepared, list[Slot]]:
    """What is new, and the parts that it follows."""
    if old.is_waiting:
        raise ConflictError("the document is still being read; add to it when it is done")
    if prepared.pieces is None:
        raise InvalidDocumentError("this is too long to be added to a document; replace the document instead")
    if not (planned := appending.plan(db, scope, old, prepared.pieces)):
        return prepared, []
    held, pieces = planned
    size = sum(len(text.encode()) for text in (*(text for _, text in held), *(each.text for each in pieces)))
    if size > LARGEST:
        raise DocumentTooLargeError
    # No one upload has this content.
    return replace(prepared, pieces=pieces, size=size, fingerprint=b""), [slot for slot, _ in held]


def _new_version(
    db: Connection,
    scope: Scope,
    document: Document,
    upload: Upload,
    prepared: Prepared,
    after: Sequence[Slot],
    *,
    staged: bool,
) -> list[Source]:
    now = document.updated_at
    document.fingerprint, document.size, document.media_type = prepared.fingerprint, prepared.size, prepared.format
    document.authority, document.private_to = upload.authority, upload.private_to
    document.observed_at = now if upload.observed_at is None else upload.observed_at
    if prepared.failure:
        versions.settle(db, scope, document, prepared.failure, now)
        return []
    if prepared.pieces is None:
        document.status, document.reason, document.attempts = State.QUEUED, "", 0
        if staged:
            writing.promote_staged(db, scope, document)
        else:
            document.leased_until = _lease(prepared, 0)
            writing.set_upload(db, scope, document, prepared.queued[:PIECES_AT_ONCE])
        return []
    reusable = [] if after else reading.reusable(db, scope, document, lapsed_too=upload.unattended)
    is_note = upload.as_note and sum(len(piece.text) for piece in prepared.pieces) <= _LONGEST_NOTE
    layout = versions.lay_out(
        scope, document, prepared.pieces, reusable, Kind.NOTE if is_note else Kind.DOCUMENT, after
    )
    writing.insert_parts(db, scope, document, layout.new)
    versions.publish(db, scope, document, layout.kept, now)
    return [source for _, source in layout.new]
