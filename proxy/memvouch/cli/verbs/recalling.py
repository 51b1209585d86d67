"""`memvouch recall`."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace
from multidict import MultiDict

from memvouch.cli.errors import CommandError
from memvouch.cli.explain import words
from memvouch.cli.receipts import print_json
from memvouch.cli.verbs import access, arguments, printing
from memvouch.cli.verbs.access import Target
from memvouch.evidence import fence
from memvouch.evidence.gate import Candidate
from memvouch.evidence.sources import parse_end
from memvouch.gateway import options
from memvouch.settings import Depth, LanePolicy, Settings
from memvouch.surfaces import shapes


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
        memory, usual = own.memory, options.resolve(MultiDict[str](), own.memory.settings, own.partition)
        if not usual.also_read:
            await own.require_partition()
        memory.tokenizer.load(settings.tokenizer_dir, offline=True)
        await own.prepare_search()
        policy = LanePolicy(asked.lane_policy or usual.lane_policy)
        inquiry = memory.inquiry(
            query, policy, own.upstream, budget_tokens=asked.budget, as_of=as_of, partition=own.partition
        )
        inquiry = replace(inquiry, also_read=usual.also_read)
        verdict, review = await memory.recall_at(
            Depth(asked.depth or usual.depth), own.partition, replace(inquiry, private=bool(own.private_to))
        )
        tokens = await memory.vouch(own.partition, "recall", verdict)
    if target.as_json:
        print_json(shapes.recalled(verdict, review, tokens))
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
