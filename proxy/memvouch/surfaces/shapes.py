"""Sources, documents, evidence and findings as the memory API gives them."""

import re
import time
from collections.abc import Sequence

import msgspec

from memvouch.evidence import borrowed, quoting
from memvouch.evidence.gate import Candidate, Verdict
from memvouch.evidence.sources import Extract, Source, iso_time
from memvouch.memory.documents.catalogue import Part
from memvouch.memory.forgetting import Forgotten
from memvouch.memory.review.deep import REVIEWED
from memvouch.receipts.receipt import Review
from memvouch.settings import Depth
from memvouch.store.facts import Finding
from memvouch.store.sql.documents import Document
from memvouch.wire.rawjson import Json

FINDING_PREFIX = "rev_"


def time_if_any(moment: float | None) -> str | None:
    return None if moment is None else iso_time(moment)


def source(source: Source) -> Json:
    return {
        "id": source.id,
        "text": source.text,
        "authority": source.authority,
        "lane": source.lane,
        "kind": source.kind,
        "observed_at": iso_time(source.observed_at),
        "status": "forgotten" if source.lapse(time.time()) == "forgotten" else source.status,
        "previous": source.parent or None,
        "topic": source.topic,
        "forget_after": time_if_any(source.forget_after),
        "forgotten_at": time_if_any(source.forgotten_at),
        "metadata": source.metadata and msgspec.Raw(source.metadata),
        **_lender(source),
    }


def evidence(candidate: Candidate, read_token: str) -> Json:
    days = quoting.relative_dates(candidate.extract)
    return _extract(candidate.extract) | {
        "relevance": round(candidate.relevance, 2),
        "previously": [_extract(each) for each in candidate.previously],
        "may_conflict_with": [each.source.id for each in candidate.rivals],
        "dates": [{"text": said, "first": each.first, "last": each.last} for said, each in days],
        "read_token": read_token,
        "document": _citation(candidate.extract),
    }


def admitted(verdict: Verdict, read_tokens: Sequence[str]) -> list[Json]:
    return [evidence(each, token) for each, token in zip(verdict.admitted, read_tokens, strict=True)]


def _citation(extract: Extract) -> Json | None:
    if not (cited := extract.citation):
        return None
    heading = cited.headings[0][1] if cited.headings else ""
    return {"id": cited.document, "name": cited.name or None, **_place(cited.page, cited.line, heading)}


def _place(page: int, line: int, heading: str) -> Json:
    return {"page": page or None, "line": line or None, "heading": heading or None}


def document(document: Document) -> Json:
    return {
        "id": document.id,
        "name": document.name or None,
        "status": document.status,
        "reason": document.reason or None,
        "media_type": document.media_type,
        "size": document.size,
        "version": document.version,
        "authority": document.authority,
        "observed_at": iso_time(document.observed_at),
        "created_at": iso_time(document.created_at),
        "updated_at": iso_time(document.updated_at),
        "metadata": document.metadata and msgspec.Raw(document.metadata),
    }


def places(parts: Sequence[Part]) -> list[Json]:
    """`start` and `stop` count characters in the document's text."""
    found, start = [], 0
    for part in (each for each in parts if each.text):
        place = _place(part.slot.page, part.slot.line, part.heading)
        found.append({"id": part.slot.source, "start": start, "stop": (start := start + len(part.text)), **place})
    return found


def saved(source: Source) -> Json:
    return {"id": source.id, "status": source.status}


def recalled(verdict: Verdict, review: Review | None, read_tokens: Sequence[str]) -> Json:
    return {
        "status": "ADMITTED" if verdict.evidence else "UNKNOWN",
        "gate_reason": verdict.reason,
        "depth": Depth.DEEP if review and review.outcome == REVIEWED else Depth.FAST,
        "review": review,
        "evidence": admitted(verdict, read_tokens),
    }


def forgotten(result: Forgotten, *, may_read: bool = True) -> Json:
    unread = {} if may_read else {"text": "", "topic": None, "metadata": None}
    matches = [source(each.source) | {"matched_by": each.by} | unread for each in result.matches]
    done = {"receipt": msgspec.Raw(result.receipt)} if result.receipt else {}
    return {"matches": matches, "preview": not done, **done}


def finding(finding: Finding, *, may_read: bool = True) -> Json:
    unread = {} if may_read else {"text": ""}
    return {
        "id": f"{FINDING_PREFIX}{finding.number}",
        "kind": "change" if finding.older else "fact",
        "state": finding.state,
        "found_by": finding.finder,
        "fact": _extract(finding.newer.extract) | unread,
        "replaces": finding.older and _extract(finding.older.extract) | unread,
        "standing": finding.standing or None,
    }


def finding_number(id_: str) -> int:
    """0, which no finding has, if it is not an id."""
    found = re.fullmatch(rf"{FINDING_PREFIX}([0-9]{{1,18}})", id_)
    return int(found[1]) if found else 0


def _extract(extract: Extract) -> Json:
    return {
        "text": extract.text,
        "sources": [extract.source.id],
        "authority": extract.source.authority,
        "lane": extract.source.lane,
        "observed_at": iso_time(extract.source.observed_at),
        **_lender(extract.source),
    }


def _lender(source: Source) -> Json:
    return {"partition": name} if (name := borrowed.lender(source)) else {}
