"""One request as blocks in their order: what the client sent, what became of each, and the evidence that we added."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from memvouch.context.view import View
from memvouch.evidence import fence
from memvouch.evidence.sources import Scope, Source
from memvouch.memory.insights import account, loading
from memvouch.memory.insights.account import Cited
from memvouch.receipts.receipt import Outline, Receipt
from memvouch.store import Store, StoredReceipt
from memvouch.store.sql import conversations

_MOST_SOURCES = 5000
# What a message costs beside its text, in characters.
_OVERHEAD = 16


class Block(Struct, omit_defaults=True):
    """`part` is one of the outline's. A block with no source stands for all of its part that has none."""

    part: str
    tokens: int
    source: Cited | None = None
    grade: str | None = None
    # The id of the evidence that covers it.
    covered_by: str | None = None


class Quote(Struct, frozen=True):
    source: str | None
    pieces: list[str]


class Evidence(Struct):
    """`kind` is `digest`, `stub`, `recalled`, `recalled_earlier`, or `not_stored` for all that the store lacks."""

    id: str
    kind: str
    preface: str
    quotes: list[Quote]
    # The source that a stub stands for.
    replaces: str | None = None
    tokens: int = 0


class Picture(Struct, frozen=True):
    parts: dict[str, int]
    blocks: list[Block]
    evidence: list[Evidence]


async def of(store: Store, scope: Scope, stored: StoredReceipt) -> Picture:
    receipt, view = account.decoded(stored), View()
    for edit, proof in await store.edits(scope, stored.edit):
        # An erased edit has lost its text, and its proof still says what this request left out.
        view = View(view.then(edit, proof).edit, view.proof.then(proof) if edit.parent else proof)
    if outline := receipt.outline:
        ids = await conversations.path(store.sql, scope, outline.first, outline.last, _MOST_SOURCES)
    else:
        ids = [*(id_ for cover in view.proof.removed for id_ in cover.sources), *view.proof.elided]
    cited = (id_ for own in view.edit.cited.values() for id_ in own)
    sources = await loading.sources(store, scope, (*ids, *cited))
    return await asyncio.to_thread(_drawn, receipt, view, ids, sources)


def _drawn(receipt: Receipt, view: View, ids: Sequence[str], sources: Mapping[str, Source]) -> Picture:
    parts, evidence = _parts(receipt), list(_evidence(receipt, view, sources))
    blocks = list(_blocks(receipt.outline, view, evidence, ids, sources))
    for part in ("instructions", "removed", "elided", "kept", "protected"):
        if own := [block for block in blocks if block.part == part]:
            _share_out(parts[part], own)
        elif parts[part]:
            blocks.insert(0 if part == "instructions" else len(blocks), Block(part, parts[part]))
    _share_out(parts["evidence"], evidence)
    if parts["evidence"] > 0 and not evidence:
        # It was erased or retired, or a local proxy holds it. The provider saw it all the same.
        evidence.append(Evidence("", "not_stored", "", [], tokens=parts["evidence"]))
    return Picture(parts, blocks, evidence)


def _parts(receipt: Receipt) -> dict[str, int]:
    names = "instructions", "protected", "kept", "elided", "removed", "evidence"
    if receipt.outline:
        return {name: getattr(receipt.outline, name) for name in names}
    # A receipt from before there were outlines says only what left.
    tokens = receipt.tokens
    removed = sum(tokens.by_grade.values())
    kept = max(0, (tokens.original or 0) - removed - tokens.elided)
    return dict(zip(names, (0, 0, kept, tokens.elided, removed, max(0, (tokens.forwarded or 0) - kept)), strict=True))


def _blocks(
    outline: Outline | None, view: View, evidence: Sequence[Evidence], ids: Sequence[str], sources: Mapping[str, Source]
) -> Iterator[Block]:
    """Their sizes are in characters."""
    covers = {id_: cover for cover in view.proof.removed for id_ in cover.sources}
    stubs, elided = {each.replaces: each.id for each in evidence}, set(view.proof.elided)
    opening = outline.opening if outline and ids and ids[0] == outline.first else 0
    newest = len(ids) - (outline.newest if outline else 0)
    # What retention has taken from the middle of the path cuts off all before it.
    lost = [id_ for id_ in (*covers, *view.proof.elided) if id_ not in sources] if outline else []
    for at, id_ in enumerate([*lost, *ids], -len(lost)):
        source = sources.get(id_)
        size, cited = _OVERHEAD + len(source.text if source else ""), account.cited(id_, source)
        if cover := covers.get(id_):
            yield Block("removed", size, cited, cover.grade, cover.covered_by)
        elif id_ in elided:
            yield Block("elided", size, cited, covered_by=stubs.get(id_))
        else:
            yield Block("protected" if at < opening or at >= newest else "kept", size, cited)


def _evidence(receipt: Receipt, view: View, sources: Mapping[str, Source]) -> Iterator[Evidence]:
    """Their sizes are in characters."""
    edit = view.edit
    newest = max(edit.injections, default=-1) if receipt.tokens.recalled else -1
    texts = [("digest", edit.digest.text)] if edit.digest else []
    texts += [("stub", text) for stubs in edit.stubs.values() for text in stubs.values()]
    texts += [("recalled" if at == newest else "recalled_earlier", text) for at, text in edit.injections.items()]
    recalled = [sources[id_] for ids in edit.cited.values() for id_ in ids if id_ in sources]
    whole = {each.text.strip(): each.id for each in recalled}
    # What was read from another partition has only a mark in this one, and is not this reader's to see.
    own = {each.id for each in recalled if each.has_text}
    for kind, text in texts:
        for each in fence.read(text):
            named = [(whole.get(said[0].strip()) if id_ == fence.DITTO else id_, said) for id_, said in each.quotes]
            quotes = [Quote(id_, said if id_ in own or kind in ("digest", "stub") else []) for id_, said in named]
            replaces = quotes[0].source if kind == "stub" and quotes else None
            yield Evidence(each.id, kind, each.preface, quotes, replaces, len(text))


def _share_out(total: int, sized: Sequence[Block] | Sequence[Evidence]) -> None:
    """Divides a part's tokens by characters, so that they add up exactly and nothing is counted again."""
    characters = sum(each.tokens for each in sized)
    for each in sized:
        share = total * each.tokens // characters
        total, characters, each.tokens = total - share, characters - each.tokens, share
