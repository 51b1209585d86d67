"""`memvouch review`."""

from collections.abc import Sequence

from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import access, printing
from memvouch.cli.verbs.access import Target
from memvouch.settings import Settings
from memvouch.store.facts import Finding, State
from memvouch.surfaces import calls, shapes


async def show(settings: Settings, target: Target, state: str, limit: int) -> None:
    async with access.opened(settings, target) as own:
        await own.require_partition()
        found = await own.memory.findings(own.partition, State(state), None, limit + 1)
    items = [shapes.finding(each) for each in found]
    if target.as_json:
        printing.print_json(calls.page(items, [item["id"] for item in items], limit))
        return
    print("\n\n".join(map(_told, found[:limit])) or f"There are no {state} findings.")
    if len(found) > limit:
        printing.remark("There are more; --limit shows them.")


async def decide(settings: Settings, target: Target, ids: Sequence[str], state: str) -> None:
    """With `--json`, each finding is one document."""
    async with access.opened(settings, target) as own:
        for id_ in ids:
            number = shapes.finding_number(id_.strip().lower())
            if not (finding := await own.memory.decide(own.partition, number, State(state))):
                raise CommandError(f"the partition {own.partition!r} has no finding {id_!r}")
            if target.as_json:
                printing.print_json(shapes.finding(finding))
            else:
                print(_told(finding))


def _told(finding: Finding) -> str:
    claim = "the newer replaces the older" if finding.older else f"it belongs in the profile as {finding.standing}"
    lines = [f"{shapes.FINDING_PREFIX}{finding.number}  {finding.state}: {claim} (found by {finding.finder})"]
    for label, fact in (("newer  " if finding.older else "", finding.newer), ("older  ", finding.older)):
        if fact:
            lines += [f"  {label}{printing.heading(fact.source)}", printing.quoted(fact.extract.text, " " * 4)]
    return "\n".join(lines)
