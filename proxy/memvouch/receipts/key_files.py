"""The private files of the data directory: the signing key, and the secret behind HMACs."""

import os
import re
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from memvouch.wire import rawjson


class KeyFileError(Exception):
    pass


def signing_key(path: Path, *, create: bool = False) -> Ed25519PrivateKey:
    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        key = serialization.load_pem_private_key(read(path, _new_pem if create else None), password=None)
        if isinstance(key, Ed25519PrivateKey):
            return key
    raise KeyFileError(f"{path} holds no Ed25519 key. Move it away to start a new one; old receipts stay valid.")


def hmac_secret(path: Path, *, create: bool = False) -> bytes:
    written = rawjson.as_utf8(read(path, _new_secret if create else None)).strip()
    if not re.fullmatch(rb"[0-9a-fA-F]{64}", written):
        raise KeyFileError(f"{path} holds no HMAC secret, which is 64 hexadecimal digits")
    return bytes.fromhex(written.decode())


def read(path: Path, make: Callable[[], bytes] | None = None) -> bytes:
    """With `make`, a missing file is created first."""
    try:
        if make and not path.exists():
            _create(path, make())
        return path.read_bytes()
    except OSError as error:
        raise KeyFileError(f"cannot use {path}: {error.strerror}") from None


def write(path: Path, content: bytes) -> None:
    """A reader finds either the old file or the new one."""
    read(successor := path.with_name(f".{path.name}.{secrets.token_hex(4)}"), lambda: content)
    replace(path, successor)


def private(path: Path, *, append: bool = False) -> IO[bytes]:
    """Opens any file for writing. A new one is its owner's alone from the start, whatever the umask."""
    return open(path, "ab" if append else "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


def replace(path: Path, successor: Path) -> None:
    try:
        successor.replace(path)
        _sync(path.parent)
    except OSError as error:
        raise KeyFileError(f"cannot replace {path}: {error.strerror}") from None


def _new_pem() -> bytes:
    return Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _new_secret() -> bytes:
    return f"{secrets.token_hex(32)}\n".encode()


def _create(path: Path, content: bytes) -> None:
    """Linking a finished file into place means that two processes starting at once end up with one key."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        with suppress(FileExistsError):
            os.link(file.name, path)
    _sync(path.parent)


def _sync(folder: Path) -> None:
    # Windows cannot open a folder, and some file systems cannot sync one.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
