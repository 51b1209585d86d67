"""Lays out a new version of a document, in which the parts that have not changed keep their sources."""

from collections import defaultdict, deque
from collections.abc import Sequence

from msgspec import Struct

from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source, Status
from memvouch.memory import identity
from memvouch.memory.documents.splitting import Piece
from memvouch.store.sql import Connection
from memvouch.store.sql.documents import Document, Slot, State, writing


class Layout(Struct):
    kept: list[Slot] = []
    new: list[tuple[Slot, Source]] = []


def digest(scope: Scope, document: Document, kind: Kind, text: str) -> bytes:
    return identity.keyed(scope, f"part\0{document.authority}\0{document.private_to}\0{kind}\0{text}".encode())


def lay_out(
    scope: Scope,
    document: Document,
    pieces: Sequence[Piece],
    reusable: Sequence[Slot],
    kind: Kind = Kind.DOCUMENT,
    after: Sequence[Slot] = (),
) -> Layout:
    """The parts in `after` stay as they are, and the pieces follow them."""
    earlier, layout, heading = defaultdict[bytes, deque[str]](deque), Layout(list(after)), ""
    for slot in reusable:
        earlier[slot.digest].append(slot.source)
    for position, piece in enumerate(pieces, after[-1].position + 1 if after else 0):
        same = earlier.get(hashed := digest(scope, document, kind, piece.text))
        id_ = same[0] if same else writing.new_source_id()
        slot = Slot(id_, position, hashed, piece.line, piece.page, heading)
        heading = id_ if piece.has_heading else heading
        if same:
            same.popleft()
            layout.kept.append(slot)
        else:
            authority = Authority.USER if kind is Kind.NOTE else document.authority
            about = authority, Lane.EXPLICIT, kind, document.observed_at
            status = Status.MASKED if piece.masked else Status.STORED
            source = Source(id_, piece.text, *about, status, private_to=document.private_to, link=hashed)
            layout.new.append((slot, source))
    return layout


def publish(db: Connection, scope: Scope, document: Document, kept: Sequence[Slot], now: float) -> None:
    """Makes the version whose new parts have been stored the one that is read and recalled."""
    writing.insert_slots(db, scope, document, kept)
    document.version = document.ticket
    settle(db, scope, document, "", now)


def settle(db: Connection, scope: Scope, document: Document, failure: str, now: float) -> None:
    """After a failure, the last good version stays."""
    document.status, document.reason = State.FAILED if failure else State.DONE, failure
    writing.retire_others(db, scope, document, now)
    writing.set_upload(db, scope, document, ())
    writing.save(db, scope, document)
