"""Who is calling, and what they may do. Every partition that a request names passes through here."""

from enum import StrEnum

from msgspec import Struct

from memvouch.gateway.errors import RefusalError
from memvouch.memory.actors import TENANT, Actor


class Right(StrEnum):
    """The scopes of a key. In the source they are rights, since a scope is a tenant's partition."""

    READ = "memory:read"
    WRITE = "memory:write"
    DELETE = "memory:delete"
    PARTITION = "memory:partition"
    RECEIPTS = "receipt:read"
    ADMIN = "admin"


class Caller(Struct, frozen=True, kw_only=True):
    """Without keys, everyone is the one that these defaults describe."""

    tenant: str = TENANT
    # The id of its key or token, and the name that the operator gave that.
    id: str = ""
    name: str = ""
    rights: frozenset[Right] = frozenset(Right)
    # Without the right to name partitions, it has this one and those of its end users.
    partition: str = ""

    def may(self, right: Right) -> bool:
        return right in self.rights

    def require(self, right: Right) -> None:
        if right not in self.rights:
            raise RefusalError(403, "insufficient_scope", f"this needs a key with the scope `{right}`")

    def reaches(self, partition: str) -> bool:
        own = self.partition
        return Right.PARTITION in self.rights or partition == own or partition.startswith(f"{own}/")

    def actor(self, integration_path: str) -> Actor:
        return Actor(self.tenant, self.id, integration_path)


LOCAL = Caller()
