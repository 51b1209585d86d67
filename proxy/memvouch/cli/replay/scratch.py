"""A Memory that lives in this process alone and touches no file."""

from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from memvouch.evidence.sources import Scope
from memvouch.memory.service import Memory
from memvouch.memory.tokens import Tokenizer
from memvouch.receipts.signing import Signer
from memvouch.settings import Settings
from memvouch.store.database import TransientDatabase
from memvouch.store.sqlite import SqliteStore


class _Store(SqliteStore):
    async def create_scope(self, tenant: str, partition: str, patience: float) -> Scope:
        # Source ids derive from the key and are quoted in digests, so a random one would make counts vary between runs.
        scope = replace(
            await super().create_scope(tenant, partition, patience), key=sha256(partition.encode()).digest()
        )
        query = "UPDATE scopes SET key = ? WHERE number = ?"
        await self.sql.write(lambda db: db.execute(query, (scope.key, scope.number)), patience)
        return scope


def memory(tokenizer: Tokenizer, settings: Settings) -> Memory:
    """The caller closes its store."""
    return Memory(_Store(TransientDatabase()), Signer(Ed25519PrivateKey.generate()), tokenizer, settings)
