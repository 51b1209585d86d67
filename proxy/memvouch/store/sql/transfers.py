"""Export and import."""

from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from functools import partial

from memvouch.evidence.sources import Scope, Source, Status
from memvouch.store import StaleError
from memvouch.store.facts import Finder, State
from memvouch.store.sql import Connection, Sql, facts, passages, tombstones
from memvouch.store.sql.insertion import insert_source
from memvouch.store.sql.rows import LIST, SOURCE, VISIBLE, listed, source_of
from memvouch.store.transfers import Arrival, Backlog, Fact, Finding, Parcel, Place, Transfers

_PAGE_ROWS, _PAGE_CHARACTERS = 500, 4 << 20


class SqlTransfers(Transfers):
    def __init__(self, database: Sql) -> None:
        self._database = database

    async def parcels(self, scope: Scope) -> AsyncIterator[Parcel]:
        found = await self._database.within(scope).rows(
            "SELECT number FROM sources WHERE scope = ?", (scope.number,), heavy=True
        )
        numbers, at, lineages = sorted(number for (number,) in found), 0, dict[int, int]()
        while page := numbers[at : at + _PAGE_ROWS]:
            read = await self._database.within(scope).read(partial(_page, page, lineages), heavy=True)
            at += len(read)
            for parcel in filter(None, read):
                yield parcel

    async def statuses(self, scope: Scope, ids: Collection[str]) -> dict[str, Status]:
        query = f"SELECT id, status FROM sources WHERE scope = ? AND id IN {LIST}"
        return {
            id_: Status(status)
            for id_, status in await self._database.within(scope).rows(query, (scope.number, listed(ids)))
        }

    async def add(self, scope: Scope, arrivals: Sequence[Arrival], patience: float) -> list[Status | None]:
        def write(db: Connection) -> list[Status | None]:
            query = "SELECT generation, erasures FROM scopes WHERE number = ?"
            generation, erasures = db.execute(query, (scope.number,)).fetchone()
            if generation != scope.generation:
                raise StaleError("the partition was purged during the import")
            statuses = []
            for each in arrivals:
                statuses.append(_add_source(db, scope, each, may_be_erased=bool(erasures) and not each.revived))
                for finding in each.parcel.findings:
                    _add_finding(db, scope, finding)
            return statuses

        return await self._database.within(scope).write(write, patience, heavy=True)

    async def backlog(self, scope: Scope) -> Backlog:
        query = f"""SELECT (SELECT count(*) FROM (SELECT source FROM unindexed WHERE scope = :scope UNION
                        SELECT source FROM facts INDEXED BY facts_to_compare WHERE scope = :scope AND NOT compared
                    ) AS queued),
                    (SELECT count(DISTINCT source) FROM vectors JOIN passages ON passages.number = passage
                        WHERE vectors.scope = :scope AND model <= {passages.NEW})"""
        return Backlog(*(await self._database.within(scope).rows(query, {"scope": scope.number}, heavy=True))[0])


def _page(numbers: Sequence[int], lineages: dict[int, int], db: Connection) -> list[Parcel | None]:
    """As many of these as fit a page, with None for a row that has gone. `lineages` gains those that it meets."""
    read, size = list[Parcel | None](), 0
    db.execute("BEGIN")
    with db:
        for number in numbers:
            row = db.execute(f"SELECT {SOURCE} FROM sources WHERE number = ?", (number,)).fetchone()
            read.append(row and _parcel(db, number, source_of(row), lineages))
            if row and (size := size + len(row[1])) > _PAGE_CHARACTERS:
                break
    return read


def _parcel(db: Connection, number: int, source: Source, lineages: dict[int, int]) -> Parcel:
    if not source.has_text:
        return Parcel(source, withdrawn="")
    # Erasure can leave a lineage with one member. A fact that waits to be compared is read again on import.
    query = """SELECT start, stop, standing,
               (SELECT lineage FROM facts other WHERE other.lineage = facts.lineage AND other.number != facts.number
                LIMIT 1)
               FROM facts WHERE source = ? AND compared ORDER BY start, stop"""
    stated = [
        Fact((start, stop), standing, lineage and lineages.setdefault(lineage, len(lineages) + 1))
        for start, stop, standing, lineage in db.execute(query, (number,)).fetchall()
    ]
    return Parcel(source, stated, list(_findings(db, number)), _withdrawn(db, number))


def _findings(db: Connection, number: int) -> Iterator[Finding]:
    own = "(SELECT number FROM facts WHERE source = :source)"
    query = f"""SELECT later.id, new.start, new.stop, earlier.id, old.start, old.stop,
                findings.standing, state, finder FROM findings
                CROSS JOIN facts new ON new.number = newer CROSS JOIN sources later ON later.number = new.source
                LEFT JOIN facts old ON old.number = older LEFT JOIN sources earlier ON earlier.number = old.source
                WHERE findings.number IN (SELECT number FROM findings WHERE newer IN {own}
                                          UNION SELECT number FROM findings WHERE older IN {own})
                AND max(new.source, coalesce(old.source, 0)) = :source ORDER BY findings.number"""
    for row in db.execute(query, {"source": number}).fetchall():
        newer, older = Place(row[0], row[1:3]), row[3] and Place(row[3], row[4:6])
        yield Finding(newer=newer, older=older, standing=row[6], state=State(row[7]), finder=Finder(row[8]))


def _withdrawn(db: Connection, number: int) -> str:
    query = "SELECT thread, withdrawn FROM passages WHERE source = ? AND withdrawn != 0 LIMIT 1"
    if not (branch := db.execute(query, (number,)).fetchone()):
        return ""
    query = f"""SELECT id FROM passages JOIN sources ON sources.number = source
                WHERE thread = ? AND withdrawn = ? AND {VISIBLE} ORDER BY source LIMIT 1"""
    return str(db.execute(query, branch).fetchone()[0])


def _add_source(db: Connection, scope: Scope, arrival: Arrival, *, may_be_erased: bool) -> Status | None:
    source = arrival.parcel.source
    # Unlike a request that is sent again, an import does not fill in what was withheld.
    if db.execute("SELECT 1 FROM sources WHERE scope = ? AND id = ?", (scope.number, source.id)).fetchall():
        return None
    if may_be_erased and source.has_text and tombstones.has(db, scope, source.text):
        source = source.as_mark(Status.ERASED)
    if (number := insert_source(db, scope, source)) and source.has_text:
        if source.forgotten_at is not None:
            db.execute("INSERT INTO forgotten VALUES (?, ?)", (number, source.forgotten_at))
        if arrival.analysis:
            passages.insert(db, number, arrival.analysis, _branch(db, scope, arrival.parcel.withdrawn))
            facts.insert(db, number, arrival.analysis)
        _settle_facts(db, scope, number, arrival)
    return source.status


def _branch(db: Connection, scope: Scope, first: str | None) -> int | None:
    if not first:
        return None if first is None else 0
    query = """SELECT min(passages.number) FROM passages
               WHERE source = (SELECT number FROM sources WHERE scope = ? AND id = ?)"""
    return db.execute(query, (scope.number, first)).fetchone()[0] or passages.OWN_BRANCH


def _settle_facts(db: Connection, scope: Scope, source_number: int, arrival: Arrival) -> None:
    # One that the rules do not find was found by a model, and has no subjects to be compared by.
    query = """INSERT INTO facts (scope, source, start, stop, observed_at, standing, compared)
               VALUES (?, ?, ?, ?, ?, ?, TRUE)
               ON CONFLICT (source, start, stop) DO UPDATE SET standing = excluded.standing, compared = ?
               RETURNING number"""
    said_at = arrival.parcel.source.observed_at
    for fact in arrival.parcel.facts:
        values = scope.number, source_number, *fact.span, said_at, fact.standing, arrival.compared
        [(number,)] = db.execute(query, values).fetchall()
        if (earlier := _fact_at(db, scope, arrival.versions.get(fact.span))) not in (0, number):
            facts.apply(db, number, earlier, "")


def _add_finding(db: Connection, scope: Scope, finding: Finding) -> None:
    newer, older = _fact_at(db, scope, finding.newer), _fact_at(db, scope, finding.older)
    if not newer or newer == older or (finding.older and not older):
        return
    query = "INSERT OR IGNORE INTO findings (scope, newer, older, standing, state, finder) VALUES (?, ?, ?, ?, ?, ?)"
    values = scope.number, newer, older, finding.standing, finding.state, finding.finder
    if db.execute(query, values).rowcount and finding.state is State.ACCEPTED:
        facts.apply(db, newer, older, finding.standing)


def _fact_at(db: Connection, scope: Scope, place: Place | None) -> int:
    query = """SELECT number FROM facts WHERE source = (SELECT number FROM sources WHERE scope = ? AND id = ?)
               AND start = ? AND stop = ?"""
    found = place and db.execute(query, (scope.number, place.source, *place.span)).fetchone()
    return int(found[0]) if found else 0
