"""Finds the sources of a conversation that was sent to the memory API."""

from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source, Status
from memvouch.store.sql import Connection, Sql


async def held(sql: Sql, scope: Scope, link: bytes) -> dict[str, Source]:
    """By id, oldest first and without their text. There may be thousands, so it leaves the event loop."""
    query = "SELECT id, authority, kind, observed_at, status, number FROM sources WHERE scope = ? AND link = ?"

    def read(db: Connection) -> dict[str, Source]:
        # Asked to sort them, SQLite might walk the whole scope in order.
        rows = sorted(db.execute(query, (scope.number, link)), key=lambda row: row[-1])
        return {
            id_: Source(id_, "", Authority(authority), Lane.CAPTURED, Kind(kind), moment, Status(status))
            for id_, authority, kind, moment, status, _ in rows
        }

    return await sql.within(scope).read(read, heavy=True)
