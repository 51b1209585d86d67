"""Reads a source for the index: its passages, their terms and days, and the facts that it states."""

from collections.abc import Sequence

from memvouch.evidence import authority, dates, days, facts, speakers, words
from memvouch.evidence.facts import Standing, Statement, learned
from memvouch.evidence.sources import Authority, Kind, Scope, Source, Span
from memvouch.store.index import Analysis, Claim, Passage

STATIC, DYNAMIC = "static", "dynamic"
_STANDINGS = {Standing.STATIC: STATIC, Standing.DYNAMIC: DYNAMIC}
# Past this, a message is pasted material, and not the user telling of something.
_STATED_CHARACTERS, _MOST_STATEMENTS = 6000, 60
_SHORT_NOTE = 500
# Reading for facts takes this many times as long as what `offload` reckons with.
_EFFORT = 80


def analyse(scope: Scope, source: Source, stated: list[Statement] | None = None) -> Analysis:
    """`stated` are its `statements`, where they have been read already."""
    passages = []
    for span in words.passages(source):
        text = source.text[slice(*span)]
        if terms := words.index_terms(text):
            mentions = dates.mentions(text, source.observed_at) if source.authority is Authority.USER else ()
            passages.append(
                Passage(span, terms, days.of_passage(source.observed_at, mentions), words.is_embedded(source, span))
            )
    speaker = speakers.speaker(source.text) if may_state(source) else ""
    if not (passages or topic(source)):
        return Analysis(scope, source, passages, (), speaker)
    return Analysis(scope, source, passages, _claims(source, statements(source) if stated is None else stated), speaker)


def effort(source: Source) -> int:
    return len(source.text) + _EFFORT * min(len(source.text), _STATED_CHARACTERS) * may_state(source)


def may_state(source: Source) -> bool:
    """Only the user states facts. What a model proposes replaces nothing, and describes no one."""
    # A document may be a draft, a quotation or years old, whoever wrote it.
    return source.authority is Authority.USER and source.kind is not Kind.DOCUMENT


def is_read_whole(source: Source) -> bool:
    """Whether its `statements` are those of its text as it stands."""
    return len(source.text) <= _STATED_CHARACTERS and _spoken(source) == [(0, len(source.text))]


def _spoken(source: Source) -> list[Span]:
    return authority.speech(source.text) if source.kind is Kind.MESSAGE else [(0, len(source.text))]


def statements(source: Source) -> list[Statement]:
    if not may_state(source):
        return []
    spans = _spoken(source)
    first = spans[0][0] if spans else 0
    limit = min(len(source.text), first + _STATED_CHARACTERS)
    limit = words.boundary(source.text, first, limit) if limit < len(source.text) else limit
    spans = [(start, min(stop, limit)) for start, stop in spans if start < limit]
    # The rules look at a sentence's whole line, so what a harness wrapped around the user's words is blanked out.
    ends = [0, *(stop for _, stop in spans)]
    said = "".join(
        "\n" * (start - end) + source.text[start:stop] for end, (start, stop) in zip(ends, spans, strict=False)
    )
    return facts.statements(said, spans)[:_MOST_STATEMENTS]


def word_keys(source: Source, stated: Sequence[Statement] = ()) -> frozenset[str]:
    """Empty unless it is short and all the user's own, with nothing that a harness wrapped around it."""
    if source.authority is not Authority.USER or "<" in source.text:
        return frozenset()
    return facts.loose_keys(stated) if stated and is_read_whole(source) else learned.keys(source.text)


def topic(source: Source) -> str:
    return " ".join(words.fold_case(source.topic or "").split())


def topic_key(source: Source) -> str:
    """No word's key begins with a space."""
    return f" {topic(source)}"


def _claims(source: Source, stated: Sequence[Statement]) -> list[Claim]:
    # A short note was saved because it matters, whether or not the rules can tell why.
    usual = "" if source.kind is not Kind.NOTE or len(source.text) > _SHORT_NOTE else STATIC
    usual = DYNAMIC if usual and source.forget_after is not None else usual
    loose = facts.loose_keys(stated) or (word_keys(source, stated) if stated or usual else frozenset())
    claims = [Claim(each.span, each.keys | loose, _STANDINGS.get(each.standing, usual)) for each in stated]
    if topic(source) or (usual and not any(each.wording for each in stated)):
        keys = {key for claim in claims for key in claim.keys} | loose
        keys |= {topic_key(source)} if topic(source) else set()
        return [Claim((0, len(source.text)), frozenset(keys), claims[0].standing if claims else usual)]
    return claims
