"""`memvouch recall`."""

from collections.abc import Iterator

from msgspec import Struct

from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import access, arguments, printing
from memvouch.cli.verbs.access import Target
from memvouch.evidence import fence
from memvouch.evidence.gate import Candidate
from memvouch.evidence.sources import parse_end
from memvouch.memory.insights import words
from memvouch.settings import Depth, LanePolicy, Settings
from memvouch.surfaces import shapes
from memvouch.surfaces.asker import Asker


class Asked(Struct, frozen=True):
    query: str
    as_of: str | None
    budget: int | None
    depth: str | None
    lane_policy: str | None


async def recall(settings: Settings, target: Target, asked: Asked) -> None:
    query, as_of = arguments.text(asked.query), arguments.moment("--as-of", asked.as_of, parse_end)
    if not query.strip():
        raise CommandError("the query is empty")
    async with access.opened(settings, target, searches=True) as own:
        asker = Asker.local(own.memory, own.partition, own.upstream, own.private_to)
        if not asker.options.also_read:
            await own.require_partition()
        own.memory.tokenizer.load(settings.tokenizer_dir, offline=True)
        await own.prepare_search()
        inquiry = asker.inquiry(query, asked.budget, as_of, LanePolicy(asked.lane_policy or asker.options.lane_policy))
        verdict, review, tokens = await asker.recall(inquiry, Depth(asked.depth or asker.options.depth))
    if target.as_json:
        printing.print_json(shapes.recalled(verdict, review, tokens))
        return
    if review:
        printing.remark(words.REVIEWS.get(review.outcome, review.outcome))
    told = ["\n".join(_told(each)) for each in verdict.admitted]
    print("\n\n".join(told) or f"UNKNOWN ({verdict.reason}). {words.GATES.get(verdict.reason, '')}".rstrip())


def _told(candidate: Candidate) -> Iterator[str]:
    yield printing.heading(candidate.extract.source)
    yield from [f"  In {printing.line(place)}:"] if (place := fence.whereabouts(candidate.extract)) else ()
    yield printing.quoted(candidate.extract.text)
    for label, others in (("previously", candidate.previously), ("may conflict with", candidate.rivals)):
        for other in others:
            yield f"    {label} {printing.heading(other.source)}"
            yield printing.quoted(other.text, " " * 6)
