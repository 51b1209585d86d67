"""Brings candidates up to date for the gate: what has been replaced gives way to what replaced it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence import words
from memvouch.evidence.candidates import Candidate, Inquiry
from memvouch.evidence.sources import Authority, Extract, Kind

MOST_PREVIOUS = 3
_BEHIND_ITS_HEIR = 0.99


def up_to_date(
    candidates: Sequence[Candidate], inquiry: Inquiry, may_show: Callable[[Extract], bool]
) -> Iterator[tuple[Candidate, str]]:
    """A candidate that states an outdated fact gives way to the current one. What else it says stays."""
    changed = [each for each in candidates if each.lineages]
    changes = _changes(changed, inquiry)
    stale = [each for each in candidates if any(_says_back(each, change) for change in changes)] if changes else []
    yield from ((replace(each, relevance=each.relevance * _BEHIND_ITS_HEIR), "superseded") for each in stale)
    yield from ((each, "") for each in candidates if not each.lineages and each not in stale)
    changed = [each for each in changed if each not in stale]
    asked = frozenset(words.terms(inquiry.query)) if changed else frozenset[str]()
    current, successions = list[Candidate](), list[_Succession]()
    for candidate in changed:
        rest, own = _divided(candidate, asked, inquiry)
        terms = frozenset(words.terms(rest.text)) if rest != candidate.extract else candidate.terms
        if rest == candidate.extract:
            current.append(candidate)
        elif terms & asked or any(rest.overlaps(each.newest) for each in own):
            current.append(replace(candidate, extract=rest, terms=terms, uncut=candidate.extract if own else None))
        else:
            # The rest of a message is only the setting of what it said, and goes into history with it.
            whole = candidate.extract.source.kind is Kind.MESSAGE and len(own) == 1
            own = [replace(each, older=[candidate.extract, *each.older]) for each in own] if whole else own
            yield replace(candidate, relevance=candidate.relevance * _BEHIND_ITS_HEIR), "superseded"
        successions += own
    for each in successions:
        at = next((at for at, held in enumerate(current) if held.extract.overlaps(each.newest)), len(current))
        heir = (
            current[at] if at < len(current) else Candidate(each.newest, frozenset(words.terms(each.newest.text)), 0, 0)
        )
        allowed = [old for old in each.older if may_show(old)]
        inherited = {
            name: max(getattr(heir, name), getattr(each.found, name)) for name in ("score", "relevance", "support")
        }
        current[at : at + 1] = [
            replace(heir, previously=_distinct([*heir.previously, *allowed], heir.extract), **inherited)
        ]
    yield from ((each, "") for each in current)


class _Succession(Struct, frozen=True):
    found: Candidate
    newest: Extract
    older: list[Extract]


def _divided(candidate: Candidate, asked: frozenset[str], inquiry: Inquiry) -> tuple[Extract, list[_Succession]]:
    """What of a candidate still holds, and the changes to it that bear on the query."""
    rest, successions = candidate.extract, []
    for lineage in candidate.lineages:
        if not (versions := [each for each in lineage if not inquiry.lapse(each.source)]):
            continue
        newest, *older = versions
        outdated = [each for each in older if candidate.extract.overlaps(each)]
        rest = Extract(rest.source, ()) if _echoes(candidate, older, newest) else rest.without(outdated)
        said = " ".join(each.text for each in outdated)
        matters = outdated and (len(said) >= len(rest.text) or not asked.isdisjoint(words.terms(said)))
        if matters or candidate.extract.overlaps(newest):
            successions.append(_Succession(candidate, newest, [*outdated, *older[:MOST_PREVIOUS]]))
    return rest, successions


def _echoes(reply: Candidate, older: Sequence[Extract], newest: Extract) -> bool:
    """Whether a model's reply to an outdated fact says that fact back."""
    source = reply.extract.source
    for fact in (each for each in older if each.source.id == source.parent and source.authority is Authority.ASSISTANT):
        terms, said = frozenset(words.terms(fact.text)), frozenset(words.terms(reply.extract.text))
        outdated = terms.difference(words.terms(newest.text))
        if 2 * len(outdated & said) >= len(outdated) > 0 and 2 * len(terms & said) >= min(len(terms), len(said)):
            return True
    return False


class _Change(Struct, frozen=True):
    """The terms of an outdated fact, those of them that were its value, and those that the current one brought."""

    old: frozenset[str]
    value: frozenset[str]
    new: frozenset[str]
    time: float


def _changes(candidates: Iterable[Candidate], inquiry: Inquiry) -> list[_Change]:
    lineages = {(each[0].source.id, each[0].spans): each for found in candidates for each in found.lineages}
    changes = []
    for lineage in lineages.values():
        versions = [each for each in lineage if not inquiry.lapse(each.source)]
        terms = [frozenset(words.terms(each.text)) for each in versions]
        for old in terms[1:]:
            gone = old - terms[0]
            if value := frozenset(term for term in gone if not term.isalpha()) or gone:
                changes.append(_Change(old, value, terms[0] - old, versions[0].source.observed_at))
    return changes


def _says_back(reply: Candidate, change: _Change) -> bool:
    """Whether a model, in any conversation, gave what is now the outdated value."""
    source, said = reply.extract.source, reply.terms
    if source.authority is not Authority.ASSISTANT or not change.value <= said:
        return False
    knows_better = source.observed_at >= change.time and not said.isdisjoint(change.new)
    return 3 * len(change.old & said) >= 2 * len(change.old) and not knows_better


def _distinct(versions: Sequence[Extract], current: Extract) -> list[Extract]:
    """Newest first, and none that another of them or the current one says already."""
    kept = list[Extract]()
    for each in sorted(versions, key=lambda each: -len(each.text)):
        if not any(words.says(other.text, each.text) for other in (current, *kept)):
            kept.append(each)
    return sorted(sorted(kept, key=versions.index)[: MOST_PREVIOUS + 1], key=lambda each: -each.source.observed_at)
