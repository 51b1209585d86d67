"""Lays admitted evidence out for a model: in the order in which it was said, and each change with its history."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence import dates
from memvouch.evidence.dates import Mention
from memvouch.evidence.gate import Candidate
from memvouch.evidence.sources import Extract, Span

_MOST_DATES = 2


class Quote(Struct, frozen=True):
    extract: Extract
    remark: str = ""


def arrange(
    recalled: Sequence[Candidate],
    profile: Sequence[Candidate] = (),
    *,
    dated: bool = False,
    days_in: Callable[[str, float], str] | None = None,
) -> list[Quote]:
    """With `dated`, a heading says which day a word such as "yesterday" means."""
    quotes = [quote for candidate in profile for quote in _with_history(candidate, "profile")]
    in_doubt = [each for each in recalled if each.rivals and _has_rival_among(each, recalled)]
    settled = [each for each in recalled if each not in in_doubt] if in_doubt else recalled
    for candidate in sorted(
        settled, key=lambda each: (each.extract.source.observed_at, each.order, each.extract.spans)
    ):
        if (
            quotes
            and not (quotes[-1].remark or candidate.previously or candidate.uncut)
            and quotes[-1].extract.source is candidate.extract.source
        ):
            quotes[-1] = Quote(_joined(quotes[-1].extract, candidate.extract))
        else:
            quotes += _with_history(candidate, "current" if candidate.previously else "")
    for candidate in sorted(in_doubt, key=lambda each: (each.extract.source.observed_at, each.order), reverse=True):
        quotes += _with_history(candidate, "may conflict, newest first")
    if not dated:
        return quotes
    days = [(days_in or single_days)(each.extract.text, each.extract.source.observed_at) for each in quotes]
    return [Quote(each.extract, f"{each.remark} {own}".strip()) for each, own in zip(quotes, days, strict=True)]


def _has_rival_among(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    return any(other.extract.overlaps(rival) for rival in candidate.rivals for other in others)


def relative_dates(extract: Extract) -> list[tuple[str, Mention]]:
    return _relative_dates(extract.text, extract.source.observed_at)


def _relative_dates(text: str, said_at: float) -> list[tuple[str, Mention]]:
    found = dates.mentions(text, said_at)
    return [(" ".join(text[slice(*each.span)].split()), each) for each in found if each.relative]


def _with_history(candidate: Candidate, remark: str) -> list[Quote]:
    if candidate.uncut:
        # A sentence with a hole in it misleads more than one that is marked.
        return _with_history(replace(candidate, extract=candidate.uncut, uncut=None), "partly outdated")
    quotes = [Quote(candidate.extract, remark)]
    for each in candidate.previously:
        quotes.append(Quote(each, "previously, now outdated"))
    return quotes


def single_days(text: str, said_at: float) -> str:
    # A model reckons "last week" well enough, and the days of the week badly.
    single = [(said, each) for said, each in _relative_dates(text, said_at) if each.first == each.last]
    return " ".join(f"({said} = {each.first})" for said, each in single[:_MOST_DATES])


def _joined(one: Extract, other: Extract) -> Extract:
    spans: list[Span] = []
    for start, end in sorted((*one.spans, *other.spans)):
        spans.append((spans[-1][0], max(end, spans.pop()[1])) if spans and start <= spans[-1][1] else (start, end))
    return Extract(one.source, tuple(spans))
