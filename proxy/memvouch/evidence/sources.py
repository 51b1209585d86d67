"""A source is one occurrence of text. Everything that the model is shown points back to one."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from enum import StrEnum

from msgspec import Struct

Span = tuple[int, int]
# As a float, the last microsecond of the year 9999 rounds up to a time that has no date.
_LAST_MOMENT = datetime(9999, 12, 31, 23, 59, 59, 999_000, UTC).timestamp()


class Scope(Struct, frozen=True):
    """A tenant's partition. `key` makes ids and hashes that mean nothing in any other scope."""

    number: int
    tenant: str
    partition: str
    key: bytes
    # Keys what must be worthless after a purge, which replaces it and begins a new generation.
    secret: bytes = b""
    generation: int = 0
    # Rises whenever something is erased, or taken by retention. What was read at a lower count may be gone.
    erasures: int = 0
    # Purged, and not used since.
    purged: bool = False

    def __repr__(self) -> str:
        return f"Scope({self.number})"


class Authority(StrEnum):
    USER = "user"
    OBSERVED = "observed"
    ASSISTANT = "assistant"


class Lane(StrEnum):
    EXPLICIT = "explicit"
    CAPTURED = "captured"


class Kind(StrEnum):
    MESSAGE = "message"
    CALL = "call"
    OUTPUT = "output"
    # Text that a harness inserted: a passing notice, or context that stays in force.
    NOTICE = "notice"
    CONTEXT = "context"
    NOTE = "note"
    # A part of an uploaded file or text.
    DOCUMENT = "document"


class Status(StrEnum):
    STORED = "stored"
    # Stored without a secret, or without evidence of our own that it repeated.
    MASKED = "masked"
    # Seen while capture was off, or excluded. Only the keyed id is kept, so that a later request does not store it.
    WITHHELD = "withheld"
    # Only the keyed id is left, so that it is never used again.
    ERASED = "erased"


class Source(Struct, gc=False):
    id: str
    text: str
    authority: Authority
    lane: Lane
    kind: Kind
    observed_at: float
    status: Status = Status.STORED
    # Whether other conversations may recall it.
    shared: bool = True
    # The private upstream that it came through, and the only one that it may go to.
    private_to: str = ""
    # The source before it in its conversation, and a keyed hash of the two texts.
    parent: str = ""
    link: bytes = b""
    topic: str | None = None
    forget_after: float | None = None
    metadata: str | None = None
    # From then on it is not recalled, until that is undone.
    forgotten_at: float | None = None

    @property
    def has_text(self) -> bool:
        """Whether the store holds it."""
        return self.status is not Status.WITHHELD and self.status is not Status.ERASED

    def as_mark(self, status: Status) -> "Source":
        """Nothing but its place."""
        place = self.id, "", self.authority, self.lane, self.kind, self.observed_at, status
        return Source(*place, shared=False, private_to=self.private_to, parent=self.parent, link=self.link)

    def lapse(self, now: float) -> str:
        """Why it may no longer be recalled, if it may not."""
        if self.forgotten_at is not None and self.forgotten_at <= now:
            return "forgotten"
        return "expired" if self.forget_after is not None and self.forget_after <= now else ""


class Citation(Struct, frozen=True):
    """Where a part of a document begins; 0 where the format has no pages or lines. A heading comes with its offset."""

    document: str
    name: str
    page: int = 0
    line: int = 0
    headings: Sequence[tuple[int, str]] = ()


class Cited(Source, gc=False):
    """A part of a document as recall gives it. Its place is not stored with it, since an edit elsewhere moves it."""

    citation: Citation = Citation("", "")


class Extract(Struct, frozen=True, gc=False):
    """Verbatim spans of one source, in order."""

    source: Source
    spans: tuple[Span, ...]

    @classmethod
    def whole(cls, source: Source) -> "Extract":
        return cls(source, ((0, len(source.text)),))

    @property
    def pieces(self) -> list[str]:
        return [self.source.text[start:end] for start, end in self.spans]

    @property
    def text(self) -> str:
        return self.source.text[slice(*self.spans[0])] if len(self.spans) == 1 else "\n".join(self.pieces)

    @property
    def is_whole(self) -> bool:
        return self.text.strip() == self.source.text.strip()

    @property
    def citation(self) -> Citation | None:
        """If it is from a document: where it begins, with the one heading that it stands under."""
        if not (isinstance(self.source, Cited) and self.source.citation.document and self.spans):
            return None
        own, text, start = self.source.citation, self.source.text, self.spans[0][0]
        start += len(self.pieces[0]) - len(self.pieces[0].lstrip())
        line = own.line and own.line + line_ends(text, 0, start)
        return Citation(own.document, own.name, own.page, line, [h for h in own.headings if h[0] <= start][-1:])

    def overlaps(self, other: "Extract") -> bool:
        return self.source.id == other.source.id and any(a < d and c < b for a, b in self.spans for c, d in other.spans)

    def without(self, others: Iterable["Extract"]) -> "Extract":
        spans = list(self.spans)
        for cut, end in (span for other in others for span in other.spans):
            spans = [part for a, b in spans for part in ((a, min(b, cut)), (max(a, end), b)) if part[0] < part[1]]
        return Extract(self.source, tuple(span for span in spans if self.source.text[slice(*span)].strip(" \n.,;")))


def iso_time(moment: float, precision: str = "milliseconds") -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def parse_time(text: str) -> float:
    """An ISO 8601 date or time; UTC unless it says otherwise. Raises ValueError."""
    moment = datetime.fromisoformat(text.strip().upper())
    try:
        return min((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC).timestamp(), _LAST_MOMENT)
    except OverflowError:
        raise ValueError("out of range") from None


def parse_end(text: str) -> float:
    """Like `parse_time`, but a date means its last moment: what held at a date includes what was said on that day."""
    is_date = re.fullmatch(r"\d{4}-?\d\d-?\d\d", text.strip())
    return parse_time(f"{text.strip()}T23:59:59.999999" if is_date else text)


def line_ends(text: str, start: int, stop: int) -> int:
    """Of any kind. A CRLF that `stop` divides counts with what follows."""
    return text.count("\n", start, stop) + text.count("\r", start, stop) - text.count("\r\n", start, stop + 1)
