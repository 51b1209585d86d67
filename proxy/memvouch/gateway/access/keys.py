"""API keys and tenants. A key is shown once, and only its hash is kept."""

import hashlib
import hmac
import re
import secrets
import time
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from memvouch.gateway.access import record
from memvouch.gateway.callers import Caller, Limits, Right
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.service import Memory
from memvouch.store.sql.keys import KeyRow, KeyTables

PREFIX = "mvk_"
USUAL_RIGHTS = frozenset({Right.READ, Right.WRITE, Right.DELETE, Right.RECEIPTS})
_KEY = re.compile(rf"{PREFIX}([0-9a-f]{{12}})_[0-9a-f]{{64}}")
# Finds a key within other text, even one that is cut short. A provider's key may hold the prefix alone by chance.
TRACE = re.compile(rf"{PREFIX}[0-9a-f]{{12}}_")
_ID = re.compile(r"key_[0-9a-f]{12}")
_TENANT = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
Name = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"\A[^\x00-\x1f\x7f-\x9f]*\Z")]


class TermsError(ValueError):
    pass


class Terms(Struct, frozen=True, kw_only=True):
    name: Name
    scopes: frozenset[Right] = USUAL_RIGHTS
    # None for a key that may name any.
    partition: Name | None = None
    expires: float | None = None
    limits: Limits = Limits()


class Key(Struct, frozen=True):
    id: str
    tenant: str
    created: float
    revoked: float | None
    terms: Terms
    tenant_limits: Limits

    @classmethod
    def of(cls, row: KeyRow) -> "Key":
        terms, limits = msgspec.json.decode(row.terms, type=Terms), msgspec.json.decode(row.tenant_limits, type=Limits)
        return cls(row.id, row.tenant, row.created, row.revoked, terms, limits)

    def state(self, now: float) -> str:
        if self.revoked is not None:
            return "revoked"
        return "expired" if self.terms.expires is not None and self.terms.expires <= now else "active"

    @property
    def caller(self) -> Caller:
        return Caller(
            tenant=self.tenant,
            id=self.id,
            name=self.terms.name,
            rights=self.terms.scopes,
            partition=self.terms.partition or "",
            limits=self.terms.limits,
            tenant_limits=self.tenant_limits,
        )


def tenant_name(typed: str) -> str:
    if not _TENANT.fullmatch(name := typed.strip().lower()):
        raise TermsError("a tenant's name is up to 64 letters, digits, dots, hyphens and underscores")
    return name


def checked(terms: Terms) -> Terms:
    """A key that may not name partitions is held to one, which by default is named like the key."""
    try:
        terms = msgspec.convert(msgspec.to_builtins(terms), Terms)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise TermsError(f"a key cannot have these terms: {error}") from None
    if not terms.scopes:
        raise TermsError("a key needs at least one scope")
    if Right.PARTITION in terms.scopes and terms.partition:
        raise TermsError(f"a key with `{Right.PARTITION}` has every partition, and cannot be held to one")
    if terms.expires is not None and terms.expires <= time.time():
        raise TermsError("the key would have expired already")
    return terms if Right.PARTITION in terms.scopes else replace(terms, partition=terms.partition or terms.name)


def _hash(secret: str) -> bytes:
    """256 random bits cannot be guessed, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).digest()


class Keys:
    """Each change enters the ledger."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self.tables = memory, KeyTables(memory.store.sql, SAVE_PATIENCE)

    async def find(self, secret: str) -> Key | None:
        row = await self.tables.key(f"key_{found[1]}") if (found := _KEY.fullmatch(secret)) else None
        return Key.of(row) if row and hmac.compare_digest(row.hash, _hash(secret)) else None

    async def named(self, id_: str) -> Key | None:
        return Key.of(row) if _ID.fullmatch(id_) and (row := await self.tables.key(id_)) else None

    async def listed(self, tenant: str | None) -> list[Key]:
        return [Key.of(row) for row in await self.tables.keys(tenant)]

    async def create(self, tenant: str, terms: Terms) -> tuple[Key, str]:
        """The key's record, and the key itself."""
        terms, public = checked(terms), secrets.token_hex(6)
        secret = f"{PREFIX}{public}_{secrets.token_hex(32)}"
        row = KeyRow(f"key_{public}", tenant, _hash(secret), time.time(), None, msgspec.json.encode(terms).decode())
        await self.tables.add_key(row)
        limits = msgspec.to_builtins(terms.limits)
        await record.enter(self._memory, tenant, "key_created", key=row.id, scopes=sorted(terms.scopes), limits=limits)
        return Key.of(row), secret

    async def revoke(self, key: Key) -> Key:
        if not await self.tables.revoke(key.id, now := time.time()):
            return key
        await record.enter(self._memory, key.tenant, "key_revoked", key=key.id)
        return replace(key, revoked=now)

    async def limit(self, key: Key, limits: Limits) -> Key:
        terms = replace(key.terms, limits=limits)
        await self.tables.set_terms(key.id, msgspec.json.encode(terms).decode())
        await record.enter(self._memory, key.tenant, "key_limited", key=key.id, limits=msgspec.to_builtins(limits))
        return replace(key, terms=terms)

    async def tenant_limits(self, tenant: str) -> Limits:
        return msgspec.json.decode(await self.tables.limits(tenant), type=Limits)

    async def limit_tenant(self, tenant: str, limits: Limits) -> None:
        await self.tables.set_limits(tenant, msgspec.json.encode(limits).decode())
        await record.enter(self._memory, tenant, "tenant_limited", limits=msgspec.to_builtins(limits))
