"""Tells, of a span that was found in a document, which document that is and where."""

from collections.abc import Sequence

from msgspec.structs import astuple, replace

from memvouch.evidence.gate import Candidate
from memvouch.evidence.sources import Citation, Cited, Extract, Kind, Scope
from memvouch.memory.documents import splitting
from memvouch.memory.documents.formats import Format
from memvouch.store import Store
from memvouch.store.sql.documents import Document, reading


def has_headings(document: Document) -> bool:
    return document.media_type not in (Format.TEXT, Format.PDF)


def heading_at(text: str, start: int, earlier: str) -> str:
    """The last heading that begins by `start` in `text`, or else the last in the `earlier` text."""
    own = [words for at, words in splitting.headings(text) if at <= start]
    return (own or [words for _, words in splitting.headings(earlier)] or [""])[-1]


async def cited(store: Store, scope: Scope, found: list[Candidate]) -> list[Candidate]:
    """Parts of a version that is not the present one are left out, so a new version takes over at one stroke."""
    if not (ids := list({each.extract.source.id for each in found if each.extract.source.kind is Kind.DOCUMENT})):
        return found
    owners = await store.sql.within(scope).read(lambda db: reading.owners(db, scope, ids))
    headed = {slot.heading for _, slot in owners.values() if slot and slot.heading}
    earlier = {each.id: each.text for each in await store.sources(scope, headed)} if headed else {}
    kept, sources = list[Candidate](), dict[str, Cited]()
    for each in found:
        source = each.extract.source
        if source.id not in owners:
            kept.append(each)
            continue
        document, slot = owners[source.id]
        if slot:
            if source.id not in sources:
                name = document.name or document.title or ""
                marks = _headings(source.text, earlier.get(slot.heading, "")) if has_headings(document) else ()
                citation = Citation(document.id, name, slot.page, slot.line, marks)
                sources[source.id] = Cited(*astuple(source), citation)  # type: ignore[call-arg]
            kept.append(replace(each, extract=Extract(sources[source.id], each.extract.spans)))
    return kept


def _headings(text: str, earlier: str) -> Sequence[tuple[int, str]]:
    return ((0, heading_at("", 0, earlier)), *splitting.headings(text))
