"""Records which facts replace which, and tells the gate of it. The rules are in `evidence.facts`."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from itertools import combinations, product

from msgspec.structs import replace

from memvouch.evidence import facts
from memvouch.evidence.facts import Relation, Statement, learned
from memvouch.evidence.gate import Candidate
from memvouch.evidence.sources import Authority, Extract, Scope, Source
from memvouch.memory import analysis
from memvouch.memory.readings import Judge, Reading, Readings
from memvouch.store import Store
from memvouch.store.facts import Fact, Finder, Finding, State

_COMPARED, _WEIGHED, _MOST_DOUBTS = 16, 3, 2
_SENTENCE_END, _LONGEST_SETTING = re.compile(r"[.!?]\s+|\n+"), 300


async def compare(
    store: Store, scope: Scope, new: Sequence[Fact], patience: float, readings: Readings | None = None
) -> None:
    """Holds each fact against those stored before it, which may have been said later."""
    readings = readings or Readings()
    for fact in new:
        alike = await store.facts.alike(scope, fact, _COMPARED, analysis.topic_key(fact.source))
        if alike := [each for each in alike if each.source.id != fact.source.id]:
            read = readings.of(scope, (each.source for each in (fact, *alike)))
            # The next fact must see the lineages that this one has joined.
            if findings := await asyncio.to_thread(_findings, fact, alike, read, readings):
                await store.facts.record(scope, (), findings, patience)
    await store.facts.record(scope, new, (), patience)


def _findings(fact: Fact, alike: Sequence[Fact], read: dict[str, Reading], readings: Readings) -> list[Finding]:
    by_other = {other.number: finding for other in alike if (finding := _finding(fact, other, read))}
    if (judge := readings.judge()) and all(each.state is State.OPEN for each in by_other.values()):
        weighed = {other.number: _weighed(fact, other, read, judge) for other in _nearest(fact, alike, read)}
        by_other |= {number: finding for number, finding in weighed.items() if finding}
    elif judge:
        by_other = {number: _checked(each, read, judge) for number, each in by_other.items()}
    found = list(by_other.values())
    if _is_ambiguous([each.older for each in found if each.older and _replaces_by_rule(each, fact)], read):
        found = [replace(each, state=State.OPEN) if _replaces_by_rule(each, fact) else each for each in found]
    accepted = [each for each in found if each.state is State.ACCEPTED]
    return accepted + [each for each in found if each.state is State.OPEN][:_MOST_DOUBTS]


def _nearest(fact: Fact, alike: Sequence[Fact], read: dict[str, Reading]) -> list[Fact]:
    """The few that share most of their words with it. Each more that is weighed is a chance to be wrong."""
    own = read[fact.source.id].keys
    keyed = [(each, keys) for each in alike if own and (keys := read[each.source.id].keys)]
    keyed.sort(key=lambda each: (len(own & each[1]) / len(own | each[1]), each[0].order), reverse=True)
    return [each for each, _ in keyed[:_WEIGHED]]


def _weighed(one: Fact, other: Fact, read: dict[str, Reading], judge: Judge) -> Finding | None:
    older, newer = sorted((one, other), key=lambda fact: fact.order)
    old, new = read[older.source.id], read[newer.source.id]
    if older.withdrawn or newer.withdrawn or (analysis.topic(older.source) and analysis.topic(newer.source)):
        return None
    if not _is_heir(newer, old, new) or (odds := judge.odds(old, new)) is None or odds < learned.UNSURE_FROM:
        return None
    is_sure = odds >= learned.REPLACES_FROM and not _is_doubtful(older, newer)
    return Finding(newer, older, State.ACCEPTED if is_sure else State.OPEN, Finder.RULE)


def _checked(finding: Finding, read: dict[str, Reading], judge: Judge) -> Finding:
    """A replacement by the rules that the networks firmly deny is left to a person."""
    if finding.older and finding.finder is Finder.RULE and finding.state is State.ACCEPTED:
        odds = judge.odds(read[finding.older.source.id], read[finding.newer.source.id])
        if odds is not None and odds < learned.REFUTES_BELOW:
            return replace(finding, state=State.OPEN)
    return finding


def _is_heir(newer: Fact, old: Reading, new: Reading) -> bool:
    """Of a message's statements, one stands for it: the rules' choice, or else the nearest in its words."""

    def claim(statement: Statement) -> tuple[bool, int]:
        relations = {facts.relate(each, statement, new.statements) for each in old.statements}
        return bool(relations & {Relation.REPLACES, Relation.UNSURE}), len(facts.loose_keys([statement]) & old.keys)

    return len(new.statements) < 2 or max(new.statements, key=claim) in new.within(newer)


def _replaces_by_rule(finding: Finding, fact: Fact) -> bool:
    return finding.newer is fact and finding.state is State.ACCEPTED and finding.finder is Finder.RULE


def _is_ambiguous(replaced: Sequence[Fact], read: dict[str, Reading]) -> bool:
    """A change to "the standup" may be about either of two standups, and must not replace both."""
    distinct = {fact.lineage or -fact.number: fact for fact in sorted(replaced, key=lambda fact: fact.order)}.values()
    return any(_relations(one, other, read) <= {Relation.UNRELATED} for one, other in combinations(distinct, 2))


def _relations(older: Fact, newer: Fact, read: dict[str, Reading]) -> set[Relation]:
    old, new = read[older.source.id], read[newer.source.id]
    return {facts.relate(a, b, new.statements) for a, b in product(old.within(older), new.within(newer))}


def _finding(one: Fact, other: Fact, read: dict[str, Reading]) -> Finding | None:
    older, newer = sorted((one, other), key=lambda fact: fact.order)
    topics = analysis.topic(older.source), analysis.topic(newer.source)
    if all(topics):
        # Whoever names topics has said which notes belong together, and which do not.
        return Finding(newer, older, State.ACCEPTED, Finder.TOPIC) if topics[0] == topics[1] else None
    if older.withdrawn or newer.withdrawn:
        return None
    relations = _relations(older, newer, read)
    # A note under a topic is one fact, of which a rule may have seen only a part.
    partly = bool(topics[0]) and len(read[older.source.id].statements) > 1
    if Relation.REPLACES in relations and not partly and not _is_doubtful(older, newer):
        return Finding(newer, older, State.ACCEPTED, Finder.RULE)
    return Finding(newer, older, State.OPEN, Finder.RULE) if relations & {Relation.REPLACES, Relation.UNSURE} else None


def _is_doubtful(older: Fact, newer: Fact) -> bool:
    """A short message is weighed whole, since a second sentence may take the first back."""
    is_short = len(newer.source.text) <= _LONGEST_SETTING
    return facts.is_doubtful(older.extract.text, newer.source.text if is_short else newer.extract.text)


def _in_its_sentence(fact: Fact) -> Extract:
    text, (start, stop) = fact.source.text, fact.span
    before = [end.end() for end in _SENTENCE_END.finditer(text, max(0, start - _LONGEST_SETTING), start)]
    after = _SENTENCE_END.search(text, stop - 1, stop + _LONGEST_SETTING)
    start = before[-1] if before else 0 if start <= _LONGEST_SETTING else start
    stop = after.start() + 1 if after else len(text) if len(text) - stop <= _LONGEST_SETTING else stop
    return Extract(fact.source, ((start, stop),)) if "<" not in text[start:stop] else fact.extract


async def with_versions(
    store: Store, scope: Scope, candidates: Sequence[Candidate], as_of: float | None, among: Set[str] | None = None
) -> list[Candidate]:
    """A reply is given the versions of what it answered, since it may repeat an outdated one.

    `among` names the only sources that may have any, if that is known.
    """

    def about(source: Source) -> str:
        return source.parent if source.authority is Authority.ASSISTANT else source.id

    found = {about(each.extract.source) for each in candidates} if among is None or among else set()
    if not (asked := found if among is None else found & among):
        return list(candidates)
    versions = await store.facts.versions(scope, asked, as_of)
    if heirs := {lineage[0].source.id for lineage in versions.lineages} - found:
        versions = await store.facts.versions(scope, asked | heirs, as_of)
    changed = Counter(fact.source.id for lineage in versions.lineages for fact in lineage)
    if not (versions.lineages or versions.doubts):
        return list(candidates)
    lineages, outdated = defaultdict[str, list[list[Extract]]](list), set[int]()
    for lineage in versions.lineages:
        standing = [fact for fact in lineage if not fact.withdrawn]
        outdated.update(fact.number for fact in standing[1:] if as_of is None)
        # A clause reads better in its sentence, unless something else there has changed too.
        extracts = [
            _in_its_sentence(fact) if fact.source.id in heirs and changed[fact.source.id] == 1 else fact.extract
            for fact in standing
        ]
        for id_ in {fact.source.id for fact in standing}:
            lineages[id_].append(extracts)
    rivals = defaultdict[str, list[tuple[Extract, Extract]]](list)
    for doubt in versions.doubts:
        pair = [
            fact for fact in (doubt.newer, doubt.older) if fact and not fact.withdrawn and fact.number not in outdated
        ]
        for own, other in (pair, pair[::-1]) if len(pair) == 2 else ():
            rivals[own.source.id].append((own.extract, other.extract))
    return [
        replace(
            each,
            lineages=lineages.get(about(each.extract.source), ()),
            rivals=[other for own, other in rivals.get(each.extract.source.id, ()) if own.overlaps(each.extract)],
        )
        for each in candidates
    ]
