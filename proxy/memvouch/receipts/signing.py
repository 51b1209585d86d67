"""Ed25519 signatures over the RFC 8785 form of a JSON object."""

import base64
import hashlib
import hmac
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from memvouch.receipts import key_files
from memvouch.receipts.key_files import KeyFileError as KeyFileError
from memvouch.wire import rawjson

VERSION = 1


class Signer:
    def __init__(self, key: Ed25519PrivateKey, secret: bytes = b"", path: Path | None = None) -> None:
        """`secret` keys HMACs; without one, nobody will be able to check them. `path` is where the key came from."""
        self._secret, self.path = secret or secrets.token_bytes(32), path
        self._key, self.public_key = key, key.public_key().public_bytes_raw()
        self.key_id = key_id(self.public_key)

    @classmethod
    def at(cls, path: Path, secret: bytes = b"") -> "Signer":
        """The key in `path`, which is made if it is not there."""
        return cls(key_files.signing_key(path, create=True), secret, path)

    @property
    def own_key(self) -> dict[str, bytes]:
        """The public key by its id, as verifiers take them."""
        return {self.key_id: self.public_key}

    def successor(self) -> "Signer | None":
        """The key that has taken this one's place in its file, if one has."""
        with suppress(KeyFileError):
            if self.path and (found := Signer(key_files.signing_key(self.path))).public_key != self.public_key:
                return found
        return None

    def become(self, successor: "Signer") -> None:
        self._key, self.public_key, self.key_id = successor._key, successor.public_key, successor.key_id

    def sign(self, kind: str, fields: Mapping[str, Any]) -> bytes:
        """The signed object as JSON.

        Keys must be ASCII and numbers whole. Sorted compact JSON is then the RFC 8785 form, and
        msgspec writes it many times faster than the library that `problem` checks it with.
        """
        unsigned = {**fields, "version": VERSION, "kind": kind, "key_id": self.key_id}
        unsigned.pop("signature", None)
        signature = self._key.sign(rawjson.encode_sorted(unsigned))
        return msgspec.json.encode({**unsigned, "signature": _encode(signature)})

    def sign_with_hmac(self, kind: str, fields: Mapping[str, Any]) -> bytes:
        """`hmac_sha256` covers all that the signature does but itself, and the signature covers it."""
        covered = {**fields, "version": VERSION, "kind": kind, "key_id": self.key_id}
        mac = hmac.digest(self._secret, rawjson.encode_sorted(covered), "sha256")
        return self.sign(kind, {**fields, "hmac_sha256": mac.hex()})


def problem(signed: Mapping[str, Any], public_keys: Mapping[str, bytes]) -> str:
    """Why `signed` does not verify; empty if it does."""
    if (key := public_keys.get(str(signed.get("key_id")))) is None:
        return "it is signed with an unknown key"
    try:
        canonical = rfc8785.dumps({name: value for name, value in signed.items() if name != "signature"})
        signature = _decode(written := str(signed.get("signature")))
        Ed25519PublicKey.from_public_bytes(key).verify(signature, canonical)
    except (InvalidSignature, ValueError, TypeError, RecursionError):
        return "its signature does not match"
    # The decoder skips stray characters and spare bits, which another verifier would refuse.
    return "" if _encode(signature) == written else "its signature does not match"


def hmac_matches(signed: Mapping[str, Any], secret: bytes) -> bool:
    """For an object whose signature holds."""
    covered = {name: value for name, value in signed.items() if name not in ("signature", "hmac_sha256")}
    return hmac.digest(secret, rfc8785.dumps(covered), "sha256").hex() == signed.get("hmac_sha256")


def sha256(value: Any) -> str:
    return hashlib.sha256(rfc8785.dumps(value)).hexdigest()


def key_id(public_key: bytes) -> str:
    """The key's RFC 7638 thumbprint, shortened."""
    return _encode(hashlib.sha256(rfc8785.dumps(_jwk(public_key))).digest()[:12])


def jwks(public_keys: Mapping[str, bytes]) -> dict[str, Any]:
    return {"keys": [{**_jwk(key), "kid": name, "use": "sig", "alg": "EdDSA"} for name, key in public_keys.items()]}


def from_jwks(published: Mapping[str, Any]) -> dict[str, bytes]:
    return {key["kid"]: _decode(key["x"]) for key in published["keys"]}


def _jwk(key: bytes) -> dict[str, str]:
    return {"kty": "OKP", "crv": "Ed25519", "x": _encode(key)}


def _encode(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def _decode(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")
