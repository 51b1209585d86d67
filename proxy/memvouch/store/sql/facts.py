"""Facts and their versions."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from memvouch.evidence.sources import Scope, Source, Span
from memvouch.store.facts import Fact, Facts, Finder, Finding, State, Unread, Versions
from memvouch.store.index import Analysis
from memvouch.store.sql import Connection, Sql, rows
from memvouch.store.sql.rows import LIST, SCOPE, SCOPE_WIDTH, SOURCE, listed

# Of the facts about each subject, only the latest are compared with a new one.
_LATEST_ABOUT = 48
_LATEST_VERSIONS, _LATEST_DOUBTS = 12, 24
_WITHDRAWN = "coalesce((SELECT withdrawn FROM passages WHERE passages.source = facts.source LIMIT 1), 0)"
_FACT = f"facts.number, start, stop, facts.standing, lineage, {_WITHDRAWN}, {SOURCE}"
_OLDEST = "ORDER BY facts.scope, facts.number"
_FACTS = "facts JOIN sources ON sources.number = facts.source"
_FINDING = "findings.number, newer, older, state, finder, findings.standing"


class SqlFacts(Facts):
    def __init__(self, database: Sql) -> None:
        self._database = database

    async def uncompared(self, scope: Scope | None, limit: int) -> list[tuple[Scope, Fact]]:
        where = "AND facts.scope = :scope ORDER BY facts.number DESC" if scope else _OLDEST
        query = f"""SELECT {SCOPE}, {_FACT} FROM facts INDEXED BY facts_to_compare
                    CROSS JOIN sources ON sources.number = facts.source CROSS JOIN scopes ON scopes.number = facts.scope
                    WHERE NOT compared {where} LIMIT :limit"""
        database = self._database.within(scope) if scope else self._database
        found = await database.rows(query, {"scope": scope and scope.number, "limit": limit})
        return [(Scope(*row[:SCOPE_WIDTH]), _fact(row[SCOPE_WIDTH:])) for row in found]

    async def alike(self, scope: Scope, fact: Fact, limit: int, key: str = "") -> list[Fact]:
        def read(db: Connection) -> list[Fact]:
            scores, wanted = defaultdict[int, float](float), rows.hashed(scope, key)
            query = f"SELECT fact FROM subjects WHERE key = ? AND fact < ? ORDER BY fact DESC LIMIT {_LATEST_ABOUT}"
            for (subject,) in db.execute("SELECT key FROM subjects WHERE fact = ?", (fact.number,)).fetchall():
                about = db.execute(query, (subject, fact.number)).fetchall()
                for (number,) in about:
                    scores[number] += len(about) ** -0.5
                if about and subject == wanted:
                    scores[about[0][0]] = float("inf")
            best = sorted(scores, key=lambda number: (scores[number], number), reverse=True)[:limit]
            return list(_load(db, scope, best).values())

        # Each comes with its whole source, which may be a pasted file.
        return await self._database.within(scope).read(read, heavy=True)

    async def add(self, scope: Scope, source: Source, span: Span, patience: float) -> Fact | None:
        query = """INSERT INTO facts (scope, source, start, stop, observed_at, standing, compared)
                   SELECT scope, number, ?, ?, observed_at, '', TRUE FROM sources
                   WHERE scope = ? AND id = ? AND text = ?
                   ON CONFLICT (source, start, stop) DO UPDATE SET start = excluded.start RETURNING number"""

        def write(db: Connection) -> Fact | None:
            numbers = [
                number for (number,) in db.execute(query, (*span, scope.number, source.id, source.text)).fetchall()
            ]
            return next(iter(_load(db, scope, numbers).values()), None)

        return await self._database.within(scope).write(write, patience)

    async def record(
        self, scope: Scope, compared: Collection[Fact], findings: Sequence[Finding], patience: float
    ) -> None:
        # Either fact may have been erased since it was read.
        query = """INSERT OR IGNORE INTO findings (scope, newer, older, standing, state, finder)
                   SELECT :scope, :newer, :older, :standing, :state, :finder
                   WHERE (SELECT count(*) FROM facts WHERE number IN (:newer, :older)) = iif(:older > 0, 2, 1)"""

        def write(db: Connection) -> None:
            for each in findings:
                newer, older = each.newer.number, each.older.number if each.older else 0
                values = {"newer": newer, "older": older, "standing": each.standing, "state": each.state}
                added = db.execute(query, values | {"scope": scope.number, "finder": each.finder}).rowcount
                if added and each.state is State.ACCEPTED:
                    apply(db, newer, older, each.standing)
            numbers = listed([fact.number for fact in compared])
            db.execute(f"UPDATE facts SET compared = TRUE WHERE number IN {LIST}", (numbers,))

        await self._database.within(scope).write(write, patience)

    async def versions(self, scope: Scope, sources: Collection[str], as_of: float | None) -> Versions:
        own = f"""SELECT facts.number, lineage FROM sources CROSS JOIN facts ON facts.source = sources.number
                  WHERE sources.scope = ? AND id IN {LIST}"""
        doubted = f"""SELECT {_FINDING} FROM findings WHERE (newer IN {LIST} OR older IN {LIST})
                      AND +state = 'open' AND +older > 0 AND finder != 'model'
                      ORDER BY number DESC LIMIT {_LATEST_DOUBTS}"""
        latest = f"""SELECT number FROM facts WHERE lineage = ? AND observed_at <= coalesce(?, observed_at)
                     ORDER BY observed_at DESC, number DESC LIMIT {_LATEST_VERSIONS}"""

        def read(db: Connection) -> Versions:
            lineages = dict(db.execute(own, (scope.number, listed(sources))).fetchall())
            if not lineages:
                return Versions()
            doubts = _findings(db, scope, db.execute(doubted, (listed(lineages),) * 2).fetchall())
            lineages |= {fact.number: fact.lineage for each in doubts for fact in (each.newer, each.older) if fact}
            numbers = {number for number, lineage in lineages.items() if lineage}
            for lineage in set(filter(None, lineages.values())):
                numbers.update(number for (number,) in db.execute(latest, (lineage, as_of)).fetchall())
            grouped = defaultdict[int | None, list[Fact]](list)
            for fact in sorted(_load(db, scope, numbers).values(), key=lambda fact: fact.order, reverse=True):
                grouped[fact.lineage].append(fact)
            return Versions(list(grouped.values()), doubts)

        return await self._database.within(scope).read(read)

    async def of_sources(self, scope: Scope, sources: Collection[str]) -> list[Fact]:
        query = f"""SELECT {_FACT} FROM sources CROSS JOIN facts ON facts.source = sources.number
                    WHERE sources.scope = ? AND id IN {LIST}"""
        return [_fact(row) for row in await self._database.within(scope).rows(query, (scope.number, listed(sources)))]

    async def of_standing(self, scope: Scope, standing: str, since: float, limit: int) -> list[Fact]:
        query = f"""SELECT {_FACT} FROM {_FACTS} WHERE facts.scope = ? AND standing = ? AND facts.observed_at >= ?
                    ORDER BY facts.observed_at DESC, facts.number DESC LIMIT ?"""
        return [
            _fact(row) for row in await self._database.within(scope).rows(query, (scope.number, standing, since, limit))
        ]

    async def findings(self, scope: Scope, state: State, before: int | None, limit: int) -> list[Finding]:
        query = f"""SELECT {_FINDING} FROM findings WHERE scope = ? AND state = ? AND number < coalesce(?, 1 << 62)
                    ORDER BY number DESC LIMIT ?"""
        values = scope.number, state, before, limit
        return await self._database.within(scope).read(
            lambda db: _findings(db, scope, db.execute(query, values).fetchall())
        )

    async def decide(self, scope: Scope, number: int, state: State, patience: float) -> Finding | None:
        query = f"UPDATE findings SET state = ? WHERE scope = ? AND number = ? RETURNING {_FINDING}"

        def write(db: Connection) -> Finding | None:
            found = db.execute(query, (state, scope.number, number)).fetchall()
            for _, newer, older, _, _, standing in found:
                if older and state is not State.ACCEPTED:
                    _split(db, newer)
                else:
                    apply(db, newer, older, standing if state is State.ACCEPTED else "")
            return next(iter(_findings(db, scope, found)), None)

        return await self._database.within(scope).write(write, patience, synced=True)

    async def unread(self, limit: int) -> list[Unread]:
        # Sources' numbers are never used again, as those of erased passages are.
        query = f"""SELECT sources.number, {SCOPE}, {SOURCE} FROM sources NOT INDEXED
                    CROSS JOIN scopes ON scopes.number = sources.scope
                    WHERE sources.number > (SELECT number FROM progress WHERE job = 'review')
                    AND sources.number < (SELECT coalesce(min(source), 1 << 62) FROM (SELECT source FROM unindexed
                        UNION ALL SELECT source FROM facts INDEXED BY facts_to_compare WHERE NOT compared) AS queued)
                    AND authority = 'user' AND kind != 'document'
                    AND EXISTS (SELECT 1 FROM passages WHERE source = sources.number AND withdrawn = 0 AND terms != '')
                    ORDER BY sources.number LIMIT ?"""
        found = await self._database.rows(query, (limit,), heavy=True)
        return [Unread(number, Scope(*row[:SCOPE_WIDTH]), rows.source_of(row[SCOPE_WIDTH:])) for number, *row in found]

    async def mark_read(self, mark: int, patience: float) -> None:
        query = "UPDATE progress SET number = max(number, ?) WHERE job = 'review'"
        await self._database.write(lambda db: db.execute(query, (mark,)), patience)

    async def lease(self, held: int, seconds: float, patience: float) -> int:
        # A lease is the microsecond at which it ends. One that ends too far off was made before the clock was set back.
        query = """INSERT INTO progress VALUES ('review_lease', :now + :length) ON CONFLICT (job) DO UPDATE
                   SET number = excluded.number WHERE progress.number = :held OR progress.number <= :now
                   OR (:length > 0 AND progress.number > :now + 2 * :length) RETURNING number"""

        def write(db: Connection) -> int:
            values = {"held": held, "now": time.time_ns() // 1000, "length": round(seconds * 1e6)}
            return next((int(number) for (number,) in db.execute(query, values).fetchall()), 0)

        return await self._database.write(write, patience)


def insert(db: Connection, source_number: int, analysis: Analysis) -> None:
    scope, said_at = analysis.scope, analysis.source.observed_at
    query = """INSERT OR IGNORE INTO facts (scope, source, start, stop, observed_at, standing)
               VALUES (?, ?, ?, ?, ?, ?) RETURNING number"""
    for claim in analysis.claims:
        for (number,) in db.execute(
            query, (scope.number, source_number, *claim.span, said_at, claim.standing)
        ).fetchall():
            subjects = [(rows.hashed(scope, key), number) for key in claim.keys]
            db.executemany("INSERT OR IGNORE INTO subjects VALUES (?, ?)", subjects)


def remove(db: Connection, source_numbers: Collection[int]) -> int:
    """The versions on either side of an erased one stay versions of one fact."""
    found = db.execute(
        f"DELETE FROM facts WHERE source IN {LIST} RETURNING number", (listed(source_numbers),)
    ).fetchall()
    numbers = listed([number for (number,) in found])
    db.execute(f"DELETE FROM subjects WHERE fact IN {LIST}", (numbers,))
    db.execute(f"DELETE FROM findings WHERE newer IN {LIST} OR older IN {LIST}", (numbers, numbers))
    return len(found)


def _fact(row: Sequence[Any]) -> Fact:
    number, start, stop, standing, lineage, withdrawn, *source = row
    return Fact(number, rows.source_of(source), (start, stop), standing, lineage, withdrawn > 0)


def _load(db: Connection, scope: Scope, numbers: Collection[int]) -> dict[int, Fact]:
    query = f"SELECT {_FACT} FROM {_FACTS} WHERE facts.number IN {LIST} AND +facts.scope = ?"
    return {row[0]: _fact(row) for row in db.execute(query, (listed(numbers), scope.number))} if numbers else {}


def _findings(db: Connection, scope: Scope, found: Sequence[Any]) -> list[Finding]:
    facts = _load(db, scope, {number for row in found for number in row[1:3]})
    return [
        Finding(facts[newer], facts.get(older), State(state), Finder(finder), standing, number)
        for number, newer, older, state, finder, standing in found
        if newer in facts and (not older or older in facts)
    ]


def apply(db: Connection, newer: int, older: int, standing: str) -> None:
    if not older:
        db.execute("UPDATE facts SET standing = ? WHERE number = ?", (standing, newer))
        return
    query = "SELECT coalesce(lineage, number) FROM facts WHERE number IN (?, ?)"
    kept, merged = sorted(lineage for (lineage,) in db.execute(query, (newer, older)).fetchall())
    db.execute("UPDATE facts SET lineage = ? WHERE number IN (?, ?) OR lineage = ?", (kept, newer, older, merged))


def _split(db: Connection, member: int) -> None:
    """Builds a lineage again from the findings that still stand."""
    query = (
        "UPDATE facts SET lineage = NULL WHERE lineage = (SELECT lineage FROM facts WHERE number = ?) RETURNING number"
    )
    members = listed([number for (number,) in db.execute(query, (member,)).fetchall()])
    query = f"SELECT newer, older FROM findings WHERE newer IN {LIST} AND older > 0 AND +state = 'accepted'"
    for newer, older in db.execute(query, (members,)).fetchall():
        apply(db, newer, older, "")
