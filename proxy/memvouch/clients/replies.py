"""What the memory API answers. The OpenAPI document is made from these too. Words are open sets, so they are `str`."""

from datetime import date, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import Meta, Struct, field

T = TypeVar("T")
Time = Annotated[datetime, Meta(tz=True)]
# It stays a dict, since a signature covers the fields that this version does not know as well.
Signed = Annotated[dict[str, Any], Meta(extra_json_schema={"$ref": "#/components/schemas/Signed"})]


class Page(Struct, Generic[T]):
    items: list[T]
    next: str | None


class Saved(Struct):
    id: str
    status: str


class Source(Struct):
    """One occurrence of text. `previous` is the source before it in its conversation."""

    id: str
    text: str
    authority: str
    lane: str
    kind: str
    observed_at: Time
    status: str
    previous: str | None
    topic: str | None
    forget_after: Time | None
    forgotten_at: Time | None
    metadata: dict[str, Any] | None


class Sources(Struct):
    sources: list[Source]


class Quote(Struct):
    text: str
    sources: list[str]
    authority: str
    lane: str
    observed_at: Time


class Days(Struct):
    """The days that a word such as "yesterday" means."""

    text: str
    first: date
    last: date


class Place(Struct):
    page: int | None
    line: int | None
    heading: str | None


class Citation(Place):
    id: str
    name: str | None


class Evidence(Quote):
    """Verbatim text that the gate admitted. `previously` has the versions that it replaced, newest first."""

    relevance: float
    previously: list[Quote]
    may_conflict_with: list[str]
    dates: list[Days]
    read_token: str
    document: Citation | None = None


class Recalled(Struct):
    status: Literal["ADMITTED", "UNKNOWN"]
    gate_reason: str
    depth: str
    review: dict[str, Any] | None
    evidence: list[Evidence]


class Profile(Struct):
    static: list[Evidence]
    dynamic: list[Evidence]


class Captured(Struct):
    """`sources` are those of the messages that are stored, now (`added`) or before (`present`)."""

    id: str
    sources: list[str]
    added: int
    present: int
    withheld: int
    erased: int


class Finding(Struct):
    """That `fact` replaces another, or belongs in the profile."""

    id: str
    kind: str
    state: str
    found_by: str
    fact: Quote
    replaces: Quote | None
    standing: str | None


class Match(Source):
    matched_by: str


class Forgotten(Struct):
    """If `preview` is true, nothing was done."""

    matches: list[Match]
    preview: bool
    receipt: Signed | None = None


class Erased(Struct):
    receipt: Signed


class Status(Struct):
    """`pending` counts the sources that are not fully indexed."""

    sources: int
    pending: int
    degraded: bool
    embeddings: str


class Key(Struct):
    id: str
    name: str


class Identity(Struct):
    tenant: str
    partition: str
    key: Key | None
    scopes: list[str]


class Partition(Struct):
    name: str


class Document(Struct):
    """`status` goes from `queued` to `done`, or to `failed` with a `reason`."""

    id: str
    name: str | None
    status: str
    reason: str | None
    media_type: str
    size: int
    version: int
    authority: str
    observed_at: Time
    created_at: Time
    updated_at: Time
    metadata: dict[str, Any] | None


class AddedDocument(Document):
    outcome: str


class Passage(Place):
    """A source, and the characters of its document's text that it holds."""

    id: str
    start: int
    stop: int


class WholeDocument(Document):
    sources: list[Passage]


class Cover(Struct):
    sources: list[str]
    covered_by: str
    grade: str


class Proof(Struct):
    removed: list[Cover]
    elided: list[str]
    injected: list[str]


class PublicKey(Struct):
    kty: str
    crv: str
    x: str
    kid: str
    vouched: bool = True


class PublicKeys(Struct):
    keys: list[PublicKey]


class Export(Struct):
    format: str
    version: int
    checkpoint: Signed
    key_entries: list[Signed]
    path: list[str]


class Inclusion(Export):
    """An entry and its place in the ledger. As JSON, it is what `memvouch verify` takes."""

    index: int
    entry: Signed | None
    proof: Proof | None


class Consistency(Export):
    earlier: int = field(name="from")


class Settings(Struct):
    """`own` are the partition's changes, and `effective` what applies with them."""

    partition: str
    own: dict[str, Any]
    effective: dict[str, Any]


class Spent(Struct):
    tokens_today: int
    tokens_this_month: int
    tokens_reserved: int


class ApiKey(Key):
    tenant: str
    state: str
    scopes: list[str]
    partition: str | None
    limits: dict[str, int]
    created: Time
    expires: Time | None
    revoked: Time | None
    spent: Spent | None


class NewApiKey(ApiKey):
    """`key` is its secret, which is shown only this once."""

    key: str


class Credential(Struct):
    upstream: str
    set_by: str | None
    changed: Time | None


class Tenant(Struct):
    tenant: str
    limits: dict[str, int]
    spent: Spent | None


class Cause(Struct):
    code: str
    message: str


class Refusal(Struct):
    error: Cause
