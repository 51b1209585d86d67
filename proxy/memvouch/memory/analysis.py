"""Reads a source for the index: its passages, their terms and days, and the facts that it states."""

from memvouch.evidence import authority, dates, days, facts, speakers, words
from memvouch.evidence.facts import Standing, Statement, learned
from memvouch.evidence.sources import Authority, Kind, Scope, Source
from memvouch.store.index import Analysis, Claim, Passage

STATIC, DYNAMIC = "static", "dynamic"
_STANDINGS = {Standing.STATIC: STATIC, Standing.DYNAMIC: DYNAMIC}
# Past this, a message is pasted material, and not the user telling of something.
_STATED_CHARACTERS, _MOST_STATEMENTS = 6000, 60
_SHORT_NOTE = 500
# Reading for facts takes this many times as long as what `offload` reckons with.
_EFFORT = 6


def analyse(scope: Scope, source: Source) -> Analysis:
    passages = []
    for span in words.passages(source):
        text = source.text[slice(*span)]
        if terms := words.index_terms(text):
            mentions = dates.mentions(text, source.observed_at) if source.authority is Authority.USER else ()
            passages.append(
                Passage(span, terms, days.of_passage(source.observed_at, mentions), words.is_embedded(source, span))
            )
    speaker = (
        speakers.speaker(source.text) if source.authority is Authority.USER and source.kind is not Kind.DOCUMENT else ""
    )
    return Analysis(scope, source, passages, _claims(source) if passages or topic(source) else (), speaker)


def effort(source: Source) -> int:
    return len(source.text) + _EFFORT * min(len(source.text), _STATED_CHARACTERS)


def statements(source: Source) -> list[Statement]:
    """Only the user states facts. What a model proposes replaces nothing, and describes no one."""
    # A document may be a draft, a quotation or years old, whoever wrote it.
    if source.authority is not Authority.USER or source.kind is Kind.DOCUMENT:
        return []
    spans = authority.speech(source.text) if source.kind is Kind.MESSAGE else [(0, len(source.text))]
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


def word_keys(source: Source) -> frozenset[str]:
    """Empty unless it is short and all the user's own, with nothing that a harness wrapped around it."""
    is_plain = source.authority is Authority.USER and "<" not in source.text
    return learned.keys(source.text) if is_plain else frozenset()


def topic(source: Source) -> str:
    return " ".join(words.fold_case(source.topic or "").split())


def topic_key(source: Source) -> str:
    """No word's key begins with a space."""
    return f" {topic(source)}"


def _claims(source: Source) -> list[Claim]:
    stated = statements(source)
    # A short note was saved because it matters, whether or not the rules can tell why.
    usual = "" if source.kind is not Kind.NOTE or len(source.text) > _SHORT_NOTE else STATIC
    usual = DYNAMIC if usual and source.forget_after is not None else usual
    loose = facts.loose_keys(stated) or (word_keys(source) if stated or usual else frozenset())
    claims = [Claim(each.span, each.keys | loose, _STANDINGS.get(each.standing, usual)) for each in stated]
    if topic(source) or (usual and not any(each.wording for each in stated)):
        keys = {key for claim in claims for key in claim.keys} | loose
        keys |= {topic_key(source)} if topic(source) else set()
        return [Claim((0, len(source.text)), frozenset(keys), claims[0].standing if claims else usual)]
    return claims
