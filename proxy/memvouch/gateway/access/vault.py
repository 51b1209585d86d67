"""Providers' keys at rest: encrypted under a master key that is kept outside the store."""

import re
import time
from pathlib import Path

import msgspec
from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from msgspec import Struct

from memvouch.gateway.access import record
from memvouch.gateway.upstreams import Upstream
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.service import Memory
from memvouch.receipts import key_files
from memvouch.receipts.key_files import KeyFileError
from memvouch.settings import Settings
from memvouch.store.sql.keys import CredentialRow, KeyTables
from memvouch.wire import rawjson

# Stands for every tenant that has no credential of its own.
EVERY_TENANT = "*"
HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
_SECRET = re.compile(r"[!-~]{8,4096}")


class CredentialError(ValueError):
    """The message never holds the credential."""


class Credential(Struct, frozen=True):
    """Whose it is and where it may go are sealed with it, so that no edit of a row or a setting can redirect it."""

    secret: str
    # Empty for the one that the request's protocol uses.
    header: str
    tenant: str
    origin: str

    def __repr__(self) -> str:
        return f"Credential({self.origin})"

    def as_header(self, *, anthropic: bool) -> tuple[str, str]:
        name = self.header or ("x-api-key" if anthropic else "authorization")
        return name, f"Bearer {self.secret}" if name == "authorization" else self.secret


def master_key_path(settings: Settings) -> Path:
    return Path(settings.master_key_file or Path(settings.data) / "master-key")


def is_missing(path: Path) -> bool:
    """False for a file in a folder that may not be entered: reading it names that cause."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def new_master_key() -> bytes:
    return Fernet.generate_key() + b"\n"


class Vault:
    """The file has one master key on each line. The first encrypts, and any decrypts."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._path = memory, master_key_path(memory.settings)
        self._tables = KeyTables(memory.store.sql, SAVE_PATIENCE)
        self._cipher: MultiFernet | None = None

    def _read(self, *, create: bool = False) -> tuple[list[bytes], MultiFernet]:
        if not create and is_missing(self._path):
            raise KeyFileError(f"{self._path} is missing. Restore it, or remove every credential and set each again.")
        lines = rawjson.as_utf8(key_files.read(self._path, new_master_key if create else None)).split()
        try:
            return lines, MultiFernet([Fernet(line) for line in lines])
        except ValueError:
            raise KeyFileError(f"{self._path} must hold master keys, from `memvouch credentials master-key`") from None

    def _open(self, row: CredentialRow) -> Credential:
        # The file is read again on failure, since the key may have been rotated while serving.
        for cipher in (self._cipher, None) if self._cipher else (None,):
            self._cipher = cipher or self._read()[1]
            try:
                return msgspec.json.decode(self._cipher.decrypt(row.sealed), type=Credential)
            except InvalidToken:
                continue
        raise KeyFileError(f"no master key in {self._path} opens the credential for `{row.upstream}`")

    async def of(self, tenant: str, upstream: Upstream) -> Credential | None:
        rows = {row.tenant: row for row in await self.listed(tenant) if row.upstream == upstream.name}
        if not (row := rows.get(tenant) or rows.get(EVERY_TENANT)):
            return None
        credential = self._open(row)
        if (credential.tenant, credential.origin) != (row.tenant, str(upstream.base.origin())):
            raise CredentialError(f"the credential for `{upstream.name}` was set for another address; set it again")
        return credential

    async def listed(self, tenant: str | None) -> list[CredentialRow]:
        return await self._tables.credentials(None if tenant is None else (tenant, EVERY_TENANT))

    async def set(self, tenant: str, upstream: Upstream, secret: str, header: str = "") -> None:
        if not _SECRET.fullmatch(secret := secret.strip()):
            raise CredentialError("a provider's key is 8 to 4,096 printable ASCII characters, without spaces")
        if (header := header.lower()) and header not in HEADERS:
            raise CredentialError(f"the header must be one of: {', '.join(HEADERS)}")
        rows = await self.listed(None)
        # A second master key, made by mistake on another machine, would lock each replica out of the other's rows.
        cipher = self._read(create=not rows)[1]
        for other in [row for row in rows if (row.tenant, row.upstream) != (tenant, upstream.name)][:1]:
            self._open(other)
        sealed = cipher.encrypt(msgspec.json.encode(Credential(secret, header, tenant, str(upstream.base.origin()))))
        await self._tables.set_credential(CredentialRow(tenant, upstream.name, sealed, time.time()))
        await self._entered(tenant, "credential_set", upstream=upstream.name)

    async def remove(self, tenant: str, upstream: str) -> bool:
        if removed := await self._tables.remove_credential(tenant, upstream):
            await self._entered(tenant, "credential_removed", upstream=upstream)
        return removed

    async def rotate(self) -> tuple[int, bool]:
        """Encrypts everything under the file's first key. Gives how many, and whether the file was renewed too.

        A file with a lone key gets a new one first, and loses the old one last, so a crash between loses nothing.
        """
        if not (rows := await self.listed(None)) and is_missing(self._path):
            raise KeyFileError(
                f"there is no master key to rotate yet; `memvouch credentials set UPSTREAM` makes one at {self._path}"
            )
        lines, _ = self._read()
        for row in rows:
            self._open(row)
        if renewed := len(lines) == 1:
            lines.insert(0, new_master_key().strip())
            key_files.write(self._path, b"\n".join(lines) + b"\n")
        cipher, done = self._read()[1], set[bytes]()
        # Whatever is set meanwhile may be under either key.
        while rows := [row for row in await self.listed(None) if row.sealed not in done]:
            for row in rows:
                done.add(sealed := cipher.rotate(row.sealed))
                await self._tables.reseal(row, sealed)
        if renewed:
            key_files.write(self._path, lines[0] + b"\n")
        await self._entered(EVERY_TENANT, "master_key_rotated")
        return len(await self.listed(None)), renewed

    async def _entered(self, tenant: str, change: str, **fields: str) -> None:
        whose = self._memory.actor.tenant if tenant == EVERY_TENANT else tenant
        await record.enter(self._memory, whose, change, **fields)
