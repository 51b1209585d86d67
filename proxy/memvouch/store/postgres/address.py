"""A `postgresql://` URL, taken apart so that no message can quote its password."""

import re

import psycopg
from msgspec import Struct
from psycopg.conninfo import conninfo_to_dict

from memvouch.store import StoreError

_SECRETS = ("password", "sslpassword")
_ESCAPE = "write `@`, `/`, `?` and `%` in a name or password as %40, %2F, %3F and %25"
_DEFAULTS = {"application_name": "memvouch", "keepalives_idle": "30", "keepalives_interval": "5"}


class Address(Struct, frozen=True):
    parameters: dict[str, str]

    @classmethod
    def of(cls, url: str) -> "Address":
        scheme, _, rest = url.strip().partition("://")
        # libpq would take a part of such a password for the host or the port, and name that in its errors.
        if "@" in re.sub(r"^[^@/]*@", "", rest):
            raise StoreError(f"`database` is not a valid PostgreSQL URL: {_ESCAPE}")
        try:
            parameters = conninfo_to_dict(f"{scheme.lower()}://{rest}")
        except (psycopg.Error, ValueError):
            raise StoreError(f"`database` has a parameter that libpq does not know, or a typo: {_ESCAPE}") from None
        given = {name: str(value) for name, value in parameters.items()}
        if not re.fullmatch(r"[\d,]*", given.get("port", "")):
            raise StoreError(f"the port in `database` is not a number: {_ESCAPE}")
        if not re.fullmatch(r"[1-9]\d{0,3}", given.get("connect_timeout", "1")):
            raise StoreError("`connect_timeout` in `database` must be a whole number of seconds, from 1")
        return cls(_DEFAULTS | given | {"client_encoding": "UTF8"})

    def __str__(self) -> str:
        user, host, port, name = (self.parameters.get(each, "") for each in ("user", "host", "port", "dbname"))
        return f"postgresql://{user and f'{user}@'}{host.replace('/', '%2F')}{port and f':{port}'}/{name}"

    __repr__ = __str__

    @property
    def answer_seconds(self) -> float:
        """A server that takes longer than this to accept a connection is taken to hang."""
        return float(self.parameters.get("connect_timeout", 0.75))

    def explain(self, error: Exception) -> str:
        """The first line of an error in connecting."""
        said = " ".join(str(error).partition("\n")[0].split()).removeprefix("connection failed: ")
        for secret in filter(None, map(self.parameters.get, _SECRETS)):
            said = said.replace(secret, "…")
        return said
