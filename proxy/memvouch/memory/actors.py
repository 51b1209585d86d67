"""On whose behalf memory is used, and by which way."""

from typing import Any

from msgspec import Struct

# The one tenant of a proxy without keys.
TENANT = "local"


class Actor(Struct, frozen=True):
    tenant: str = TENANT
    # The id of the API key or token, never its secret.
    caller: str = ""
    integration_path: str = ""
    # The partition that requests fall into which name none, if strangers meet there. Nothing is recalled from it.
    pool: str = ""

    @property
    def marks(self) -> dict[str, Any]:
        """What a ledger entry says of it."""
        fields = {"caller": self.caller, "integration_path": self.integration_path}
        return {name: value for name, value in fields.items() if value}
