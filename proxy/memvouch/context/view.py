"""What the provider has been shown of a conversation: the client's history with our edits."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from memvouch.context.history import Count, History
from memvouch.evidence.sources import Span
from memvouch.wire import edits, markers, rawjson
from memvouch.wire.conversation import Conversation
from memvouch.wire.edits import Change, Rendered
from memvouch.wire.lazy import lazy


class Digest(Struct, frozen=True):
    position: int
    text: str
    leads: bool


class Cover(Struct, frozen=True):
    sources: list[str]
    covered_by: str
    grade: str


class Proof(Struct, frozen=True, omit_defaults=True):
    """Ids and counts, and no text: a proof outlives the erasure of what it speaks of."""

    removed: list[Cover] = []
    elided: list[str] = []
    injected: list[str] = []
    tokens_by_grade: dict[str, int] = {}
    tokens_elided: int = 0

    def then(self, later: "Proof") -> "Proof":
        return msgspec.structs.replace(self, injected=[*self.injected, *later.injected])

    def published(self) -> dict[str, object]:
        return {"removed": msgspec.to_builtins(self.removed), "elided": self.elided, "injected": self.injected}


class Edit(Struct, frozen=True, omit_defaults=True):
    """Rendered text and the positions where it goes. A fold has no `parent`: it restates all that still holds."""

    id: str = ""
    parent: str = ""
    removed: tuple[Span, ...] = ()
    digest: Digest | None = None
    stubs: dict[int, dict[int, str]] = {}
    injections: dict[int, str] = {}
    # Positions whose thinking was produced under another prefix.
    stripped: tuple[Span, ...] = ()
    # The sources that each injection quotes.
    cited: dict[int, list[str]] = {}
    # Set once an erasure has taken its text: the first position that it changed, and whether it was a fold.
    erased_from: int | None = None
    unfolded: bool = False

    @property
    def holds_text(self) -> bool:
        return bool(self.digest or self.stubs or self.injections)

    def erased(self) -> "Edit":
        """The text-free mark that takes its place."""
        if not self.holds_text:
            return self
        digest = [self.digest.position] if self.digest else []
        first = min([*digest, *(start for start, _ in self.removed), *self.stubs, *self.injections])
        unfolded = bool(self.removed or self.stubs)
        return Edit(self.id, self.parent, stripped=self.stripped, erased_from=first, unfolded=unfolded)


class View:
    """A fold and the edits after it, merged. Its `id` is that of the last."""

    def __init__(self, edit: Edit | None = None, proof: Proof | None = None) -> None:
        self.edit, self.proof = edit or Edit(), proof or Proof()
        self.id = self.edit.id
        self._saved: tuple[Count, int] | None = None
        # Handed on to the views that add to this one, so that each piece is counted and rendered once.
        self._counted: dict[tuple[Count, str], int] = {}
        self._rendered: Rendered = {}

    def knowing(self, other: "View") -> "View":
        """This view, with what another of the same conversation has worked out."""
        self._counted, self._rendered = other._counted, other._rendered
        return self

    def tokens_of(self, text: str, count: Count, shortcut: Count | None = None) -> int:
        """`shortcut` gives what `count` would, sooner."""
        if (tokens := self._counted.get((count, text))) is None:
            tokens = self._counted[count, text] = (shortcut or count)(text)
        return tokens

    def then(self, edit: Edit, proof: Proof) -> "View":
        proof = proof if edit.erased_from is None else Proof()
        if not edit.parent:
            return View(edit, proof)
        erased_from = [each.erased_from for each in (self.edit, edit) if each.erased_from is not None]
        merged = msgspec.structs.replace(
            self.edit,
            id=edit.id,
            injections=self.edit.injections | edit.injections,
            cited=self.edit.cited | edit.cited,
            erased_from=min(erased_from, default=None),
            stripped=spans([*positions(self.edit.stripped), *positions(edit.stripped)]),
        )
        return View(merged, self.proof.then(proof)).knowing(self)

    @lazy
    def removed(self) -> frozenset[int]:
        return frozenset(positions(self.edit.removed))

    @lazy
    def changes(self) -> dict[int, Change]:
        edit, changes = self.edit, defaultdict[int, Change](Change)
        for at, stubs in edit.stubs.items():
            changes[at].stubs = stubs
        for at, text in edit.injections.items():
            changes[at].after = text
        if digest := edit.digest:
            change = changes[digest.position]
            if digest.leads:
                change.before = digest.text
            else:
                change.after = "\n\n".join(filter(None, (change.after, digest.text)))
        for at in set(positions(edit.stripped)) - self.removed:
            changes[at].strip_thinking = True
        return dict(changes)

    @lazy
    def proof_sha256(self) -> str:
        # With ASCII keys and no numbers, sorted compact JSON is the RFC 8785 form.
        return hashlib.sha256(rawjson.encode_sorted(self.proof.published())).hexdigest()

    def render(self, conversation: Conversation) -> bytes:
        if not (self.removed or self.changes):
            return conversation.request.body
        return edits.render(conversation, self.removed, self.changes, self._rendered)

    def with_cache_marker(self, body: bytes, conversation: Conversation) -> bytes:
        """The rendered `body` with a marker at the end of what no fold changes, so the next can read that much."""
        if not (digest := self.edit.digest):
            return body
        position = min(self.edit.removed[0][0], *self.edit.stubs, digest.position + (not digest.leads)) - 1
        return markers.add(conversation, body, position, skip_last_block=position == digest.position)

    def tokens_saved(self, history: History, count: Count) -> int:
        """Negative when more was added than taken. The positions edited never change, so this is worked out once."""
        if self._saved is None or self._saved[0] != count:
            saved = sum(history.tokens_between(*span) for span in self.edit.removed)
            for at, change in self.changes.items():
                entry = history.entries[at]
                saved += sum(entry.sizes[number] for number in change.stubs)
                saved += entry.reasoning_tokens * change.strip_thinking
                saved -= sum(
                    self.tokens_of(text, count) for text in (*change.stubs.values(), change.before, change.after)
                )
            self._saved = count, saved
        return self._saved[1]

    def first_difference(self, other: "View") -> int | None:
        """The first position at which the two would show the provider something else."""
        changed = {at for at in {*self.changes, *other.changes} if self.changes.get(at) != other.changes.get(at)}
        return min(changed | (self.removed ^ other.removed), default=None)


def new_edit_id() -> str:
    return f"ed_{secrets.token_hex(8)}"


def positions(ranges: Iterable[Span]) -> list[int]:
    return [at for start, end in ranges for at in range(start, end)]


def spans(numbers: Iterable[int]) -> tuple[Span, ...]:
    ranges: list[Span] = []
    for at in sorted(set(numbers)):
        if ranges and ranges[-1][1] == at:
            ranges[-1] = ranges[-1][0], at + 1
        else:
            ranges.append((at, at + 1))
    return tuple(ranges)
