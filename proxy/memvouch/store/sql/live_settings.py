"""The rows of settings that were changed while serving."""

from memvouch.store.sql import Connection, Sql
from memvouch.store.sql.keys import add_tenant


async def version(sql: Sql, tenant: str) -> int:
    return next((row[0] for row in await sql.rows("SELECT settings FROM tenants WHERE name = ?", (tenant,))), 0)


async def of_tenant(sql: Sql, tenant: str) -> dict[str, str]:
    rows = await sql.rows("SELECT name, body FROM live_settings WHERE tenant = ?", (tenant,), heavy=True)
    return {name.decode(errors="surrogatepass"): body for name, body in rows}


async def put(sql: Sql, tenant: str, partition: str, body: str | None, patience: float) -> None:
    """None removes the row."""
    name = partition.encode(errors="surrogatepass")

    def work(db: Connection) -> None:
        add_tenant(db, tenant)
        db.execute("UPDATE tenants SET settings = settings + 1 WHERE name = ?", (tenant,))
        db.execute("DELETE FROM live_settings WHERE tenant = ? AND name = ?", (tenant, name))
        if body is not None:
            db.execute("INSERT INTO live_settings (tenant, name, body) VALUES (?, ?, ?)", (tenant, name, body))

    await sql.write(work, patience, synced=True)
