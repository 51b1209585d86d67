"""What each tool takes and gives. Its schemas are made from these, and its arguments are held to them."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

MOST_CHARACTERS = 50_000


def _text(description: str, longest: int = 200) -> Meta:
    return Meta(description=description, min_length=1, max_length=longest)


def _number(description: str, least: int, most: int = 100_000_000) -> Meta:
    return Meta(description=description, ge=least, le=most)


class Nothing(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class InPartition(Nothing, kw_only=True):
    partition: Annotated[str, _text("Leave out, unless the user means another partition than this one.")] = ""


class Remember(InPartition):
    text: Annotated[str, _text("One fact, as a sentence that stands by itself.", 1_000_000)]
    said_by: Annotated[
        Literal["user", "assistant"],
        Meta(description="`assistant` for your own finding, which is then recalled as unconfirmed."),
    ] = "user"
    topic: Annotated[str, _text("A label. A later note with the same topic replaces this one.")] = ""
    observed_at: Annotated[str, _text("ISO 8601: when it was said, if not now.")] = ""
    forget_after: Annotated[str, _text("ISO 8601: when it stops being true.")] = ""
    idempotency_key: Annotated[str, _text("A repeat with the same key saves nothing new.")] = ""


class Recall(InPartition):
    query: Annotated[str, _text("A whole question, with the names that the answer would hold.", 20_000)]
    budget_tokens: Annotated[int, _number("The most evidence to return.", 1, 12_000)] = 0
    as_of: Annotated[str, _text("ISO 8601: what held at that date.")] = ""
    depth: Annotated[Literal["fast", "deep"], Meta(description="`deep` asks the review model.")] | None = None


class Read(InPartition):
    id: Annotated[str, _text("A source's id, such as src_7c0889252e8f9199.")] = ""
    read_token: Annotated[str, _text("In place of `id`: the token of a piece of evidence.", 2100)] = ""
    first_line: Annotated[int, _number("Counting from 1.", 1)] = 1
    last_line: Annotated[int, _number("Inclusive.", 1)] = 0
    offset: Annotated[int, _number("Characters of the first line to skip.", 0)] = 0
    through: Annotated[str, _text("Lists the sources from `id` through this one, each by its opening.")] = ""
    containing: Annotated[str, _text("With `through`: only those that hold this text, each at that place.")] = ""
    max_characters: Annotated[int, _number("The most text to return.", 200, MOST_CHARACTERS)] = 12_000


class Forget(InPartition):
    ids: Annotated[
        list[Annotated[str, Meta(max_length=200)]],
        Meta(description="Source ids, from recall, remember or a preview.", max_length=1000),
    ] = []
    text: Annotated[str, _text("In place of `ids`: the sentence to erase, wherever it was said.", 20_000)] = ""
    preview: Annotated[bool, Meta(description="Only show what matches.")] = False
    soft: Annotated[bool, Meta(description="Only keep it from being recalled, which the user can undo.")] = False


class ListPartitions(Nothing):
    containing: Annotated[str, _text("Only names that hold this text.")] = ""
    after: Annotated[str, _text("The `next` of the last page.")] = ""


class Context(InPartition):
    query: Annotated[str, Meta(max_length=20_000)] = ""


class Result(Struct, omit_defaults=True):
    pass


class Quoting(Result):
    """It holds stored text. `about` is how the proxy knows it again."""

    about: str


class Saved(Result):
    id: str
    status: str
    partition: str


class Earlier(Result):
    text: str
    sources: list[str]
    observed_at: str


class Evidence(Earlier):
    authority: str
    lane: str
    read_token: str
    partition: str = ""
    document: dict[str, Any] | None = None
    previously: list[Earlier] = []
    may_conflict_with: list[str] = []


class Recalled(Quoting):
    status: Literal["ADMITTED", "UNKNOWN"]
    gate_reason: str
    evidence: list[Evidence]


class Profile(Quoting):
    static: list[Evidence]
    dynamic: list[Evidence]


class Lines(Result):
    first: int
    last: int
    total: int


class Passage(Result):
    id: str
    authority: str
    kind: str
    observed_at: str
    lines: Lines
    whole: bool
    text: str
    partition: str = ""


class Opened(Quoting):
    sources: list[Passage]
    next: Annotated[dict[str, Any], Meta(description="The arguments that read on.")] = {}


class Match(Result):
    id: str
    matched_by: str
    observed_at: str
    text: str = ""


class Forgotten(Quoting):
    outcome: Literal["erased", "hidden", "preview", "no_match"]
    preview: bool
    count: int
    matches: list[Match]
    receipt: str = ""


class Status(Result):
    partition: str
    sources: int
    pending: int
    degraded: bool
    embeddings: str


class Partitions(Result):
    current: str
    partitions: list[str]
    next: str = ""


class Identity(Result):
    tenant: str
    partition: str
    key: dict[str, str] | None
    scopes: list[str]
    also_read: list[str] = []
