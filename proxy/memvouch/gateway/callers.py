"""Who is calling, and what they may do. Every partition that a request names passes through here."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from memvouch.gateway.errors import RefusalError
from memvouch.memory.actors import TENANT, Actor

Amount = Annotated[int, Meta(ge=0, le=10**15)]
# Room is made by erasing, or by the operator, so any time is a guess.
_QUOTA_RETRY_SECONDS = 3600


class Right(StrEnum):
    """The scopes of a key. In the source they are rights, since a scope is a tenant's partition."""

    READ = "memory:read"
    WRITE = "memory:write"
    DELETE = "memory:delete"
    PARTITION = "memory:partition"
    RECEIPTS = "receipt:read"
    ADMIN = "admin"


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """Of a key or a tenant. 0 sets no limit."""

    requests_per_minute: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    tokens_per_day: Amount = 0
    tokens_per_month: Amount = 0
    megabytes: Amount = 0

    @property
    def has_budget(self) -> bool:
        return bool(self.tokens_per_day or self.tokens_per_month)


class Caller(Struct, frozen=True, kw_only=True):
    """Without keys, everyone is the one that these defaults describe."""

    tenant: str = TENANT
    # The id of its key or token, and the name that the operator gave that.
    id: str = ""
    name: str = ""
    rights: frozenset[Right] = frozenset(Right)
    # Without the right to name partitions, it has this one and those of its end users.
    partition: str = ""
    limits: Limits = Limits()
    tenant_limits: Limits = Limits()
    # Which storage quota is used up, in words.
    over_quota: str = ""

    def may(self, right: Right) -> bool:
        return right in self.rights

    def require(self, right: Right) -> None:
        if right not in self.rights:
            refusal = RefusalError(403, "insufficient_scope", f"this needs a key with the scope `{right}`")
            refusal.headers["WWW-Authenticate"] = f'Bearer error="insufficient_scope", scope="{right}"'
            raise refusal
        if right is Right.WRITE and self.over_quota:
            raise RefusalError(429, "storage_quota_exceeded", self.over_quota, retry_after=_QUOTA_RETRY_SECONDS)

    @property
    def serves_many(self) -> bool:
        """It is a key for any number of end users, who must not meet in the default partition."""
        return bool(self.id) and Right.PARTITION in self.rights

    def reaches(self, partition: str) -> bool:
        own = self.partition
        return Right.PARTITION in self.rights or partition == own or partition.startswith(f"{own}/")

    def actor(self, integration_path: str, pool: str = "") -> Actor:
        return Actor(self.tenant, self.id, integration_path, pool if self.serves_many else "")


LOCAL = Caller()
