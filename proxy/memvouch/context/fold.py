"""Plans a fold: which exchanges leave, which outputs are elided, and where the digest goes."""

from collections.abc import Collection, Container, Mapping, Sequence

import msgspec

from memvouch.context import digest, exchanges, keeping, read_tool
from memvouch.context.exchanges import Exchange
from memvouch.context.history import Count, Entry, History
from memvouch.context.view import Digest, Edit, View, positions, spans
from memvouch.wire.items import Role

# The share of a fold's budget that keeps the newest exchanges just as they are.
_TAIL_SHARE = 0.06


def plan(history: History, last: View, budget: int, count: Count, *, strict: bool, lapsed: Container[str] = ()) -> Edit:
    """A fold of the whole history, down to about `budget` tokens beside what is protected.

    It replaces the last fold, so the view stays bounded. Evidence that quotes a `lapsed` source goes with it.
    """
    entries, everything = history.entries, exchanges.split(history)
    recalled = {at: count(text) for at, text in last.edit.injections.items()}
    old, spent = _before_tail(everything, entries, recalled, int(_TAIL_SHARE * budget))
    choose = keeping.choose_strictly if strict else keeping.choose
    kept = choose(entries, everything, old, budget - spent, count)
    reader = read_tool.offered(history.conversation)
    placed, stubs = None, dict[int, dict[int, str]]()
    if anchor := _anchor(entries, kept.removed):
        text = digest.write([entries[at] for at in kept.removed], kept.quoted, reader)
        placed = Digest(anchor[0], text, leads=anchor[1])
    for (at, number), excerpt in sorted(kept.excerpts.items()):
        stubs.setdefault(at, {})[number] = digest.stub(excerpt, reader)
    # Evidence that was recalled for an old turn has served its purpose.
    served = {at for each in old for at in each.positions if at}
    served |= {at for at, ids in last.edit.cited.items() if any(id_ in lapsed for id_ in ids)}
    edit = Edit(
        removed=spans(kept.removed if placed else ()),
        digest=placed,
        stubs=stubs,
        injections={at: text for at, text in last.edit.injections.items() if at not in served},
        stripped=last.edit.stripped,
        cited={at: ids for at, ids in last.edit.cited.items() if at not in served},
    )
    changed = View(edit).first_difference(last)
    if changed is None or not history.conversation.protocol.strips_thinking:
        return edit
    stale = [at for at in range(changed, len(entries)) if entries[at].item.signatures]
    return msgspec.structs.replace(edit, stripped=spans([*positions(edit.stripped), *stale]))


def _before_tail(
    everything: Sequence[Exchange], entries: Sequence[Entry], recalled: Mapping[int, int], budget: int
) -> tuple[list[Exchange], int]:
    """The exchanges that are older than the tail, and how much of `budget` the tail takes."""
    spent = 0
    for number in reversed(range(len(everything))):
        size = sum(entries[at].tokens + recalled.get(at, 0) for at in everything[number].positions)
        if spent + size > budget:
            return list(everything[: number + 1]), spent
        spent += size
    return [], spent


def _anchor(entries: Sequence[Entry], removed: Collection[int]) -> tuple[int, bool] | None:
    """The user message nearest to the cut, and whether the digest goes in front of its text."""
    if not removed:
        return None
    cut, gone = max(removed), set(removed)
    hosts = [
        at
        for at in range(exchanges.last_compaction(entries) + 1, len(entries))
        if at not in gone and entries[at].item.role is Role.USER and _can_host(entries[at])
    ]
    earlier = [at for at in hosts if at < cut]
    if earlier and cut + 1 not in hosts:
        return earlier[-1], False
    return next(((at, True) for at in hosts if at > cut), None)


def _can_host(entry: Entry) -> bool:
    return bool(entry.sources or entry.item.opaque) and not entry.continues_step
