"""Holds each new edit to the invariants, and grades what it covers.

This reads the bytes that are about to be forwarded. It shares no code with the planner, and takes
only one thing on its word: which positions it claims to have removed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from memvouch.context.history import Entry, History
from memvouch.context.view import Cover, Proof
from memvouch.evidence import fence
from memvouch.evidence.fence import Fence
from memvouch.evidence.sources import Extract, Kind, Source, Status
from memvouch.wire import rawjson
from memvouch.wire.conversation import Conversation, Request
from memvouch.wire.items import CACHE_MARKERS, Item, Role
from memvouch.wire.messages import THINKING


class UnprovenError(Exception):
    """The edit must not be sent. The message is a fixed phrase, never content."""


def _require(holds: object, objection: str) -> None:
    if not holds:
        raise UnprovenError(objection)


@contextmanager
def _bounded_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise UnprovenError("a message is nested too deeply to check") from None


@_bounded_depth()
def injection(sent: Request, last: bytes, forwarded: bytes, evidence: Sequence[Extract]) -> Proof:
    """Checks that `forwarded` is `last` with one fence of verbatim evidence added to its newest input."""
    before, after = Request(sent.protocol, last), Request(sent.protocol, forwarded)
    _require(_frame(before) == _frame(after) and len(before.raws) == len(after.raws), "protected state changed")
    changed = [at for at, (old, new) in enumerate(zip(before.raws, after.raws, strict=True)) if old != new]
    _require(len(changed) == 1, "more than one message changed")
    old, (new, *later) = sent.protocol.read_item(before.raws[changed[0]]), _items(after, changed[0])
    _require(all(item.role is not Role.MODEL for item in (new, *later)), "an earlier message changed")
    _require(_plain(rawjson.decode(old.raw)) == _plain(rawjson.decode(new.raw)), "a message was altered")
    added = _added_fences(old, new)
    _require(len(added) == 1, "the evidence is not in one fence")
    _require(len(added[0].quotes) == len(evidence), "the fence does not hold the evidence")
    # A ditto has no id, so it is held to the source in its place.
    cited = zip(added[0].quotes, evidence, strict=True)
    named = replace(
        added[0], quotes=[(own.source.id if id_ == fence.DITTO else id_, text) for (id_, text), own in cited]
    )
    return Proof(injected=list(_quotes(named, {each.source.id: each.source for each in evidence})))


@_bounded_depth()
def fold(
    history: History, removed: Set[int], last: bytes, forwarded: bytes, *, strict: bool, unbound: bool = False
) -> Proof:
    """Checks a fold. The caller has seen to it that every stored source of `history` is committed.

    `unbound` says that an erasure has already cost this turn its reasoning.
    """
    sent, entries = history.conversation, history.entries
    arrived = Conversation(Request(sent.protocol, forwarded))
    _require(_frame(sent.request) == _frame(arrived.request), "protected state changed")
    _require(
        not sent.restraints.fold or (unbound and sent.restraints.fold == "bound_reasoning"),
        "this request may not be folded",
    )
    _check_cut(entries, removed)
    _check_thinking(last, arrived)
    known = {source.id: source for entry in entries for source in entry.sources}
    fences, elided, tokens_elided = list[Fence](), list[str](), 0
    newest = _newest_two(entries)
    for at, item in _aligned(history, removed, arrived):
        stubbed = _check_kept(entries[at], item, may_elide=0 < at < newest)
        elided += [entries[at].sources[number].id for number in stubbed]
        tokens_elided += sum(entries[at].sizes[number] for number in stubbed)
        fences += _added_fences(entries[at].item, item)
    digests = [each for each in fences if " earlier messages " in each.preface]
    _require(len(digests) == bool(removed), "there is not exactly one digest")
    recalled = [each for each in fences if each not in digests and not any(id_ in each.preface for id_ in elided)]
    covers, tokens = _grade(entries, removed, digests[0], known) if removed else ([], {})
    _require(not strict or "pointer" not in tokens, "strict mode allows no pointer")
    return Proof(
        covers,
        elided,
        [id_ for each in recalled for id_, _ in each.quotes if id_ != fence.DITTO],
        tokens,
        tokens_elided,
    )


def _items(request: Request, start: int) -> list[Item]:
    return [request.protocol.read_item(raw) for raw in request.raws[start:]]


def _frame(request: Request) -> tuple[bytes, bytes]:
    span = request.fields.spans[request.protocol.history_field]
    return request.body[: span.start], request.body[span.stop :]


def _newest_two(entries: Sequence[Entry]) -> int:
    """Where the last reply begins. Whatever the newest two exchanges are, they hold all from there on."""
    at = max((at for at, entry in enumerate(entries) if entry.item.role is Role.MODEL), default=0)
    while at and entries[at - 1].item.role is Role.MODEL:
        at -= 1
    return at


def _check_cut(entries: Sequence[Entry], removed: Set[int]) -> None:
    task = next((at for at, entry in enumerate(entries) if entry.prompts), 0)
    _require(removed.isdisjoint((0, task)), "the opening task left")
    _require(max(removed, default=-1) < _newest_two(entries), "the newest exchanges left")
    _require(not any(entries[at].item.pinned for at in removed), "a protected item left")
    _require(not any(entry.item.compaction for entry in entries[min(removed, default=len(entries)) :]), "cut too early")
    caller: dict[str, int] = {}
    for at, entry in enumerate(entries):
        caller |= dict.fromkeys(entry.item.calls, at)
        for answer in entry.item.answers:
            _require((caller.get(answer) in removed) == (at in removed), "a call and its result were parted")
        if at and entry.item.role is entries[at - 1].item.role is Role.MODEL:
            _require((at - 1 in removed) == (at in removed), "a reply was split")
    answered = {answer for at in removed for answer in entries[at].item.answers}
    _require(all(answered.issuperset(entries[at].item.calls) for at in removed), "an open call left")
    roles = [entry.item.role for entry in entries]
    kept = [role for at, role in enumerate(roles) if at not in removed]
    _require(set(pairwise(kept)) <= set(pairwise(roles)), "the cut made a new role sequence")


def _check_thinking(last_body: bytes, arrived: Conversation) -> None:
    """Thinking may stay only where all before it is as the provider last saw it."""
    if arrived.protocol.strips_thinking:
        last = Request(arrived.protocol, last_body)
        same = len(last.lead) + last.shared_with(arrived.everything[len(last.lead) :])
        _require(not any(item.signatures for item in arrived.everything[same:]), "thinking follows an edit")


def _aligned(history: History, removed: Set[int], arrived: Conversation) -> Iterator[tuple[int, Item]]:
    """The position of each kept item that has changed, and what it has become."""
    rest, at = arrived.everything[::-1], -1
    for item in history.conversation.everything:
        at += item.role is not Role.INSTRUCTION
        if item.role is not Role.INSTRUCTION and at in removed:
            continue
        if rest and rest[-1].raw == item.raw:
            rest.pop()
        elif item.role is Role.INSTRUCTION or not rest:
            raise UnprovenError("a kept item is missing")
        elif item.parts or item.opaque or item.calls or item.answers or not item.signatures:
            yield at, rest.pop()
        else:
            _require(arrived.protocol.strips_thinking, "reasoning left by itself")
    _require(not rest, "an item was invented")


def _check_kept(entry: Entry, arrived: Item, *, may_elide: bool) -> list[int]:
    """The numbers of the parts that stubs replace. Nothing else may differ, fences and thinking aside."""
    before, stubbed = rawjson.decode(entry.item.raw), []
    texts = {part.path: part.text for part in arrived.parts}
    for number, (part, source) in enumerate(zip(entry.item.parts, entry.sources, strict=True)):
        if source.kind is Kind.OUTPUT and part.text not in (text := texts.get(part.path, part.text)):
            stub = next(fence.read(text), None)
            _require(may_elide and _is_stored(source, part.text), "an output was elided that must stay")
            _require(stub and source.id in stub.preface and _quotes(stub, {source.id: source}), "a stub is unsound")
            _put(before, part.path, text)
            stubbed.append(number)
    _require(_plain(before) == _plain(rawjson.decode(arrived.raw)), "a kept item was altered")
    return stubbed


def _put(value: Any, path: rawjson.Path, text: str) -> None:
    for step in path[:-1]:
        value = value[step]
    value[path[-1]] = text


def _plain(value: Any) -> Any:
    """`value` without fences, thinking and cache markers, and with a lone text block as its string."""
    if isinstance(value, str):
        return fence.strip(value).strip()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items() if key not in CACHE_MARKERS}
    if not isinstance(value, list):
        return value
    blocks = [_plain(each) for each in value if rawjson.as_object(each).get("type") not in THINKING]
    blocks = [each for each in blocks if not (_is_text(each) and not each["text"])]
    return blocks[0]["text"] if len(blocks) == 1 and _is_text(blocks[0]) else blocks or ""


def _is_text(block: Any) -> bool:
    return isinstance(block, dict) and block.keys() == {"type", "text"}


def _added_fences(sent: Item, arrived: Item) -> list[Fence]:
    own = Counter(each.id for part in sent.parts for each in fence.read(part.text))
    added = []
    for each in (each for part in arrived.parts for each in fence.read(part.text)):
        own[each.id] -= 1
        if own[each.id] < 0:
            added.append(each)
    return added


def _is_stored(source: Source, text: str) -> bool:
    return source.status is Status.STORED and source.text == text


def _quotes(found: Fence, known: Mapping[str, Source]) -> dict[str, list[str]]:
    quotes = defaultdict[str, list[str]](list)
    for id_, pieces in found.quotes:
        _require(id_ in known and _holds(known[id_].text, pieces), "a quote is not verbatim")
        quotes[id_] += pieces
    return quotes


def _holds(text: str, pieces: Sequence[str]) -> bool:
    """Pieces come in order, so each is sought from the last. That reads a long text once, and not once for each."""
    at = 0
    for piece in pieces:
        at = text.find(piece, max(at, 0))
        if at < 0 and piece not in text:
            return False
    return True


def _grade(
    entries: Sequence[Entry], removed: Set[int], digest: Fence, known: Mapping[str, Source]
) -> tuple[list[Cover], dict[str, int]]:
    quotes = _quotes(digest, known)
    in_view = {source.text for at, entry in enumerate(entries) if at not in removed for source in entry.sources}
    in_view |= {piece for pieces in quotes.values() for piece in pieces}
    graded, tokens = defaultdict[str, list[str]](list), Counter[str]()
    ids = [source.id for at in sorted(removed) for source in entries[at].sources]
    _require(not ids or f"{ids[0]} through {ids[-1]}" in digest.preface, "the digest does not name what left")
    for entry in (entries[at] for at in sorted(removed)):
        for part, source, size in zip(entry.item.parts, entry.sources, entry.sizes, strict=True):
            _require(_is_stored(source, part.text), "a source that left is not stored whole")
            if quoted := "".join(quotes.get(source.id, ())).strip():
                grade = "quoted" if quoted == source.text.strip() else "extracted"
            else:
                grade = "redundant" if source.text in in_view else "pointer"
            graded[grade].append(source.id)
            tokens[grade] += size
    return [Cover(sources, digest.id, grade) for grade, sources in graded.items()], dict(tokens)
