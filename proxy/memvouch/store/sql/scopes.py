"""The rows of the scopes. A purged partition keeps its row, and only a hash of its name until it is used again."""

import secrets
from hashlib import blake2b

from memvouch.evidence.sources import Scope
from memvouch.store.sql import Connection
from memvouch.store.sql.rows import SCOPE

# Longer than any partition's name may be, so that none can be taken for it.
_PURGED = "purged".ljust(201, ".")
_COLUMNS = SCOPE.replace("scopes.", "")


def purged_name(db: Connection, partition: str) -> str:
    if partition.startswith(_PURGED):
        return partition
    (salt,) = db.execute("SELECT salt FROM salts").fetchone()
    return _PURGED + blake2b(partition.encode(), key=salt, digest_size=16).hexdigest()


def find(db: Connection, tenant: str, partition: str) -> Scope | None:
    query = f"SELECT {SCOPE} FROM scopes WHERE tenant = ? AND partition = ?"
    for row in db.execute(query, (tenant, partition)).fetchall():
        return Scope(*row)
    for number, _, _, *rest in db.execute(query, (tenant, purged_name(db, partition))).fetchall():
        return Scope(number, tenant, partition, *rest, purged=True)  # type: ignore[misc]
    return None


def create(db: Connection, tenant: str, partition: str) -> Scope:
    # Both names in one statement, since a purge may be renaming the row meanwhile.
    query = f"UPDATE scopes SET partition = ? WHERE tenant = ? AND partition IN (?, ?) RETURNING {_COLUMNS}"
    for row in db.execute(query, (partition, tenant, partition, purged_name(db, partition))).fetchall():
        return Scope(*row)
    query = f"""INSERT INTO scopes (tenant, partition, key, secret) VALUES (?, ?, ?, ?)
                ON CONFLICT (tenant, partition) DO UPDATE SET key = scopes.key RETURNING {_COLUMNS}"""
    return Scope(
        *db.execute(query, (tenant, partition, secrets.token_bytes(32), secrets.token_bytes(32))).fetchall()[0]
    )


def listed(db: Connection, tenant: str | None) -> list[Scope]:
    query = f"SELECT {SCOPE} FROM scopes WHERE tenant = coalesce(?, tenant) ORDER BY tenant, partition"
    return [Scope(*row, purged=row[2].startswith(_PURGED)) for row in db.execute(query, (tenant,))]  # type: ignore[misc]
