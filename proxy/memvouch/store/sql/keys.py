"""The rows of tenants, their API keys and their hosted credentials."""

from msgspec import Struct

from memvouch.store.sql import Connection, Sql

_KEYS = """SELECT id, tenant, hash, created, revoked, terms, limits
           FROM api_keys JOIN tenants ON tenants.name = api_keys.tenant"""


class KeyRow(Struct, frozen=True):
    id: str
    tenant: str
    hash: bytes
    created: float
    revoked: float | None
    terms: str
    tenant_limits: str = "{}"


class CredentialRow(Struct, frozen=True):
    tenant: str
    upstream: str
    sealed: bytes
    changed: float


def add_tenant(db: Connection, name: str) -> None:
    db.execute("INSERT INTO tenants (name) VALUES (?) ON CONFLICT DO NOTHING", (name,))


class KeyTables:
    """Any method may raise StoreError. Every write is synced to disk: a revocation must not be undone by a crash."""

    def __init__(self, sql: Sql, patience: float) -> None:
        self._sql, self._patience = sql, patience

    async def _change(self, query: str, *values: object, tenant: str = "") -> bool:
        def work(db: Connection) -> bool:
            if tenant:
                add_tenant(db, tenant)
            return db.execute(query, values).rowcount > 0

        return await self._sql.write(work, self._patience, synced=True)

    async def holds_keys(self) -> bool:
        return bool(await self._sql.rows("SELECT 1 FROM api_keys LIMIT 1"))

    async def key(self, id_: str) -> KeyRow | None:
        return next((KeyRow(*row) for row in await self._sql.rows(f"{_KEYS} WHERE id = ?", (id_,))), None)

    async def keys(self, tenant: str | None) -> list[KeyRow]:
        where, values = ("", ()) if tenant is None else ("WHERE tenant = ?", (tenant,))
        return [KeyRow(*row) for row in await self._sql.rows(f"{_KEYS} {where} ORDER BY created", values, heavy=True)]

    async def add_key(self, key: KeyRow) -> None:
        query = "INSERT INTO api_keys (id, tenant, hash, created, terms) VALUES (?, ?, ?, ?, ?)"
        await self._change(query, key.id, key.tenant, key.hash, key.created, key.terms, tenant=key.tenant)

    async def set_terms(self, id_: str, terms: str) -> None:
        await self._change("UPDATE api_keys SET terms = ? WHERE id = ?", terms, id_)

    async def revoke(self, id_: str, now: float) -> bool:
        return await self._change("UPDATE api_keys SET revoked = ? WHERE id = ? AND revoked IS NULL", now, id_)

    async def tenants(self) -> dict[str, str]:
        """Each one's limits."""
        return dict(await self._sql.rows("SELECT name, limits FROM tenants ORDER BY name", heavy=True))

    async def limits(self, tenant: str) -> str:
        return next(
            (row[0] for row in await self._sql.rows("SELECT limits FROM tenants WHERE name = ?", (tenant,))), "{}"
        )

    async def set_limits(self, tenant: str, limits: str) -> None:
        await self._change("UPDATE tenants SET limits = ? WHERE name = ?", limits, tenant, tenant=tenant)

    async def credentials(self, tenants: tuple[str, str] | None = None) -> list[CredentialRow]:
        where = "WHERE tenant IN (?, ?)" if tenants else ""
        query = f"SELECT tenant, upstream, sealed, changed FROM credentials {where} ORDER BY tenant, upstream"
        return [CredentialRow(*row) for row in await self._sql.rows(query, tenants or ())]

    async def set_credential(self, row: CredentialRow) -> None:
        query = """INSERT INTO credentials (tenant, upstream, sealed, changed) VALUES (?, ?, ?, ?)
                   ON CONFLICT (tenant, upstream) DO UPDATE SET sealed = excluded.sealed, changed = excluded.changed"""
        await self._change(query, row.tenant, row.upstream, row.sealed, row.changed)

    async def reseal(self, row: CredentialRow, sealed: bytes) -> bool:
        """Unless it has been replaced since it was read."""
        query = "UPDATE credentials SET sealed = ? WHERE tenant = ? AND upstream = ? AND sealed = ?"
        return await self._change(query, sealed, row.tenant, row.upstream, row.sealed)

    async def remove_credential(self, tenant: str, upstream: str) -> bool:
        return await self._change("DELETE FROM credentials WHERE tenant = ? AND upstream = ?", tenant, upstream)
