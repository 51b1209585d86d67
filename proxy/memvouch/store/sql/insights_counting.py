"""Keeps the sums over the receipts: reads those that are not counted yet, and adds them exactly once."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from operator import add

from msgspec import Struct
from msgspec.structs import astuple

from memvouch.store.sql import Connection, Sql

# The grains of the sums, in seconds.
MINUTE, HOUR, DAY = 60, 3600, 86_400
# The scope of the rows that sum up a whole tenant.
WHOLE_TENANT = 0
# No transaction stays open for this long, so a number that is still missing was never used.
_GAP_SECONDS = 3600
# A tenant, a grain, a scope, a start, a model and a caller.
Cell = tuple[str, int, int, int, str, str]
_CELL = "tenant, grain, scope, start, model, caller"


class Sums(Struct, frozen=True, gc=False):
    """Money is in units of 1e-10 dollars. What was gained and lost, or shed and added, is summed apart."""

    requests: int = 0
    failed: int = 0
    folds: int = 0
    priced: int = 0
    spent: int = 0
    gained: int = 0
    lost: int = 0
    # What folding would have saved, in shadow mode.
    shadowed: int = 0
    original: int = 0
    shed: int = 0
    added: int = 0
    # The provider's count of the input, and how much of that it read from its cache.
    prompt: int = 0
    cached: int = 0

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*map(add, astuple(self), astuple(other)))


class Uncounted(Struct, frozen=True, gc=False):
    number: int
    scope: int
    tenant: str
    signed: bytes


class Backlog(Struct, frozen=True):
    """One batch. `gaps` are the ranges of numbers that it passes over without having seen them."""

    round: int
    through: int
    receipts: list[Uncounted]
    gaps: list[tuple[int, int]]
    is_empty: bool
    more: bool


class Request(Struct, frozen=True, gc=False):
    number: int
    scope: int
    time: int
    conversation: str
    model: str
    caller: str
    gate: str
    marks: int


class Tally(Struct, frozen=True):
    requests: Sequence[Request]
    sums: Mapping[Cell, Sums]
    counts: Mapping[tuple[Cell, str], int]


_RECEIPT = "receipts.number, receipts.scope, scopes.tenant, receipts.signed, receipts.kind"
_NEW = f"""SELECT {_RECEIPT} FROM receipts LEFT JOIN scopes ON scopes.number = receipts.scope
           WHERE receipts.number > ? ORDER BY receipts.number LIMIT ?"""
_LATE = f"""SELECT {_RECEIPT} FROM counting_gaps CROSS JOIN receipts ON receipts.number BETWEEN low AND high
            CROSS JOIN scopes ON scopes.number = receipts.scope WHERE receipts.kind = 'request'
            AND NOT EXISTS (SELECT 1 FROM counted_requests WHERE counted_requests.number = receipts.number) LIMIT ?"""


async def backlog(sql: Sql, limit: int) -> Backlog:
    def read(db: Connection) -> Backlog:
        round_, through = db.execute("SELECT round, through FROM counting").fetchone()
        new, late = db.execute(_NEW, (through, limit)).fetchall(), db.execute(_LATE, (limit,)).fetchall()
        numbers = [through, *(row[0] for row in new)]
        receipts = [
            Uncounted(number, scope, tenant, signed)
            for number, scope, tenant, signed, kind in (*late, *new)
            if kind == "request" and tenant is not None
        ]
        more = limit in (len(new), len(late))
        return Backlog(round_, numbers[-1], receipts, list(_gaps(numbers)), not (new or late), more)

    return await sql.read(read, heavy=True)


def _gaps(numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
    return ((one + 1, other - 1) for one, other in pairwise(numbers) if other > one + 1)


async def commit(sql: Sql, read: Backlog, tally: Tally, now: int, patience: float) -> None:
    """Does nothing if another worker has counted since `read` was read."""
    names = Sums.__struct_fields__
    summed = ", ".join(f"{name} = request_sums.{name} + excluded.{name}" for name in names)

    def write(db: Connection) -> None:
        claim = "UPDATE counting SET round = round + 1, through = ? WHERE round = ?"
        if not db.execute(claim, (read.through, read.round)).rowcount:
            return
        db.execute("DELETE FROM counting_gaps WHERE noticed < ?", (now - _GAP_SECONDS,))
        db.executemany("INSERT INTO counting_gaps VALUES (?, ?, ?)", [(*gap, now) for gap in read.gaps])
        db.executemany(f"INSERT INTO counted_requests VALUES (?{', ?' * 7})", list(map(astuple, tally.requests)))
        db.executemany(
            f"""INSERT INTO request_sums VALUES (?, ?, ?, ?, ?, ?{", ?" * len(names)})
                ON CONFLICT ({_CELL}) DO UPDATE SET {summed}""",
            [(*cell, *astuple(sums)) for cell, sums in tally.sums.items()],
        )
        db.executemany(
            f"""INSERT INTO request_counts VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT ({_CELL}, word) DO UPDATE SET times = request_counts.times + excluded.times""",
            [(*cell, word, times) for (cell, word), times in tally.counts.items()],
        )

    await sql.write(write, patience, heavy=True)


async def prune(sql: Sql, oldest: Mapping[int, int], patience: float) -> None:
    """Drops the fine sums that no period shows any more. `oldest` is by grain."""

    def write(db: Connection) -> None:
        for table in ("request_sums", "request_counts"):
            db.executemany(f"DELETE FROM {table} WHERE tenant = ? AND grain = ? AND start < ?", doomed)

    tenants = await sql.rows("SELECT DISTINCT tenant FROM scopes", heavy=True)
    if doomed := [(tenant, grain, start) for (tenant,) in tenants for grain, start in oldest.items()]:
        await sql.write(write, patience, heavy=True)


async def is_behind(sql: Sql) -> bool:
    """Cheap enough to ask all the time."""
    query = """SELECT 1 FROM counting WHERE EXISTS (SELECT 1 FROM receipts WHERE number > through)
               OR EXISTS (SELECT 1 FROM counting_gaps)"""
    return bool(await sql.rows(query))


async def uncounted(sql: Sql) -> int:
    """About how many ledger entries have not been read."""
    query = "SELECT (SELECT coalesce(max(number), 0) FROM receipts) - through FROM counting"
    return max(0, int((await sql.rows(query))[0][0]))
