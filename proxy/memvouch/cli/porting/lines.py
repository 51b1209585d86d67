"""The JSON Lines format of an export, in both directions. docs/export.md describes it."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from memvouch.cli.logs.recording import LogError
from memvouch.evidence import echoes, secrets
from memvouch.evidence.sources import Authority, Kind, Lane, Source, Status, iso_time, parse_time
from memvouch.gateway.options import LONGEST_PARTITION
from memvouch.memory.documents import uploads
from memvouch.memory.documents.formats import Format
from memvouch.memory.documents.porting import Record
from memvouch.memory.withholding import Withholding
from memvouch.store.sql.documents import Document, Slot, State
from memvouch.store.transfers import Fact, Finding, Parcel
from memvouch.wire import rawjson

VERSION = 1
# Erasure finds the views that quote a source by this shape.
Id = Annotated[str, Meta(pattern=r"\Asrc_[0-9a-f]{16}\Z")]
Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_PARTITION)]
Count = Annotated[int, Meta(ge=0, lt=1 << 31)]
_TIMES = ("observed_at", "created_at", "updated_at")


class Line(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="type"):
    """An unknown field is refused: a misspelt `private_to` must not make a source public."""


class Header(Line, frozen=True, tag="memvouch-export"):
    version: int
    partitions: int


class End(Line, frozen=True, tag="end"):
    sources: int


class SourceLine(Line, frozen=True, kw_only=True, tag="source"):
    """Each names its partition, so that no damaged line can put others into the wrong one."""

    partition: Name
    id: Id
    parent: Id | None = None
    authority: Authority
    lane: Lane
    kind: Kind
    observed_at: str
    status: Status
    shared: bool
    private_to: str | None = None
    topic: str | None = None
    metadata: dict[str, Any] | None = None
    forget_after: str | None = None
    forgotten_at: str | None = None
    withdrawn: Id | None = None
    text: str
    # Of the text in which the facts were found. If it has been edited since, they are found afresh.
    length: int | None = None
    facts: list[Fact] = []
    findings: list[Finding] = []


class PartPlace(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    source: Id
    line: Count = 0
    page: Count = 0
    heading: Id | None = None


class DocumentLine(Line, frozen=True, kw_only=True, tag="document"):
    partition: Name
    id: Annotated[str, Meta(pattern=r"\Adoc_[0-9a-f]{24}\Z")]
    name: str = ""
    title: str | None = None
    metadata: dict[str, Any] | None = None
    media_type: Format
    size: Count
    version: Count
    authority: Authority
    private_to: str | None = None
    reason: Annotated[str, Meta(max_length=500)] | None = None
    observed_at: str
    created_at: str
    updated_at: str
    parts: list[PartPlace]


AnyLine = Header | End | SourceLine | DocumentLine


def recognises(value: Any) -> bool:
    kind = rawjson.as_object(value).get("type")
    return kind == "memvouch-export" or (kind in ("source", "document") and "partition" in value)


def encoded(line: Line) -> bytes:
    """Some readers take these three for the end of a line."""
    raw = msgspec.json.encode(line)
    for character in "" if raw.isascii() else "\x85\u2028\u2029":
        raw = raw.replace(character.encode(), b"\\u%04x" % ord(character))
    return raw + b"\n"


def line_of(partition: str, parcel: Parcel) -> SourceLine:
    source = parcel.source
    times = {name: _written(getattr(source, name)) for name in ("observed_at", "forget_after", "forgotten_at")}
    fields: dict[str, Any] = asdict(source) | times
    fields |= {"parent": source.parent or None, "private_to": source.private_to or None}
    fields["metadata"] = source.metadata and rawjson.decode(source.metadata.encode())
    del fields["link"]
    fields |= {"facts": list(parcel.facts), "findings": list(parcel.findings), "withdrawn": parcel.withdrawn or None}
    return SourceLine(partition=partition, length=len(source.text) if parcel.facts else None, **fields)


def document_line(partition: str, record: Record) -> DocumentLine:
    own, labels = record.document, record.labels
    fields = {name: getattr(own, name) for name in ("id", "size", "version", "authority")}
    fields |= {name: _written(getattr(own, name)) for name in _TIMES} | asdict(labels)
    fields |= {"private_to": own.private_to or None, "reason": own.reason or None}
    fields["metadata"] = labels.metadata and rawjson.decode(labels.metadata.encode())
    parts = [PartPlace(slot.source, slot.line, slot.page, slot.heading or None) for slot in record.slots]
    return DocumentLine(partition=partition, media_type=Format(own.media_type), parts=parts, **fields)


def record_of(line: DocumentLine) -> Record:
    """Raises LogError."""
    try:
        labels = uploads.labels(line.name, line.title, _metadata(line.metadata), Withholding())
    except uploads.InvalidDocumentError as error:
        raise LogError(str(error)) from None
    if line.parts and not line.version:
        raise LogError("a document with `parts` must have a `version` of 1 or more")
    fields = {name: getattr(line, name) for name in ("id", "media_type", "size", "version", "authority")}
    fields |= {name: _time(name, getattr(line, name)) for name in _TIMES}
    fields |= {"private_to": line.private_to or "", "reason": line.reason or ""}
    document = Document(generation=0, name_key=b"", status=State.FAILED if line.reason else State.DONE, **fields)
    slots = [Slot(each.source, at, b"", each.line, each.page, each.heading or "") for at, each in enumerate(line.parts)]
    return Record(document, labels, slots)


def _metadata(value: rawjson.Json | None) -> str | None:
    try:
        return None if value is None else rawjson.encode(secrets.mask_values(value)).decode()
    except RecursionError:
        raise LogError("`metadata` is nested too deeply") from None


def decoded(value: Any) -> AnyLine:
    """Raises LogError."""
    try:
        line: AnyLine = msgspec.convert(value, AnyLine, strict=False)
    except msgspec.ValidationError as error:
        # The library would quote a value that is not among the choices.
        problem, _, path = str(error).rpartition(" - at ") if " - at `$" in str(error) else (str(error), "", "")
        problem = "Not one of the values that the format allows" if problem.startswith("Invalid") else problem[:100]
        raise LogError(f"{path.replace('$.', '')}: {problem}" if path else problem) from None
    except RecursionError:
        raise LogError("it is nested too deeply") from None
    return line


def parcel_of(line: SourceLine) -> Parcel:
    """Raises LogError. The file may have been edited, so secrets are masked as they are on any other way in."""
    facts = line.facts if line.length in (None, len(line.text)) else []
    if any(not 0 <= fact.span[0] < fact.span[1] <= len(line.text) for fact in facts):
        raise LogError("a span in `facts` lies outside `text`")
    if any(not 0 <= at < 1 << 31 for at in _offsets(line.findings)):
        raise LogError("a span in `findings` is out of range")
    text = secrets.mask(echoes.strip(line.text))[0]
    source = Source(
        *(line.id, text, line.authority, line.lane, line.kind, _time("observed_at", line.observed_at)),
        status=Status.MASKED if line.status is Status.STORED and text != line.text else line.status,
        shared=line.shared,
        private_to=line.private_to or "",
        parent=line.parent or "",
        topic=line.topic and secrets.mask(line.topic)[0],
        metadata=_metadata(line.metadata),
        forget_after=None if line.forget_after is None else _time("forget_after", line.forget_after),
        forgotten_at=None if line.forgotten_at is None else _time("forgotten_at", line.forgotten_at),
    )
    return Parcel(source, facts if text == line.text else (), line.findings, line.withdrawn or "")


def _offsets(findings: list[Finding]) -> Iterator[int]:
    return (at for each in findings for place in (each.newer, each.older) if place for at in place.span)


def _written(time: float | None) -> str | None:
    return None if time is None else iso_time(time, "microseconds")


def _time(name: str, written: str) -> float:
    try:
        return parse_time(written)
    except ValueError:
        raise LogError(f"`{name}` is not an ISO 8601 date or time") from None
