"""`memvouch verify`: checks a file. It reads no settings and opens no store."""

from typing import Any

from memvouch.cli.errors import CommandError
from memvouch.cli.ledger import files
from memvouch.cli.ledger.telling import tell
from memvouch.cli.verbs.printing import printable
from memvouch.receipts import audit, key_files, signing
from memvouch.receipts.findings import Finding
from memvouch.receipts.trust import Keys

_ED25519_BYTES = 32


def verify(name: str, jwks: str, earlier: str | None, secret: str | None, *, as_json: bool) -> None:
    trusted, checkpoint = _public_keys(jwks), None if earlier is None else _checkpoint(earlier)
    hmac_secret = b"" if secret is None else key_files.hmac_secret(files.expanded(secret))
    try:
        with files.progress("Verifying") as on_progress:
            report = audit.verify(files.records(name, on_progress), trusted, checkpoint, hmac_secret)
    except audit.NotAnExportError as error:
        raise CommandError(printable(f"{name}: {error}")) from None
    if secret and not report.hmacs:
        report.notes.append(Finding("hmac", "nothing here has an HMAC to check"))
    alone = "" if report.checkpoint else " Only signatures were checked; `memvouch receipts export` proves the rest."
    tell(report, alone, as_json=as_json)


def _public_keys(name: str) -> Keys:
    value = files.first_value(name)
    try:
        listed = value.get("keys", [value])
        ours = [key for key in listed if key.get("crv") == "Ed25519" and key.get("vouched", True)]
        found = signing.from_jwks({"keys": ours})
    except (AttributeError, LookupError, TypeError, ValueError):
        found = {}
    if not found or any(len(key) != _ED25519_BYTES for key in found.values()):
        raise CommandError(f"{name} is no JWKS of Ed25519 keys; `memvouch signing-key` prints one")
    return found


def _checkpoint(name: str) -> dict[str, Any]:
    """A checkpoint by itself, or the one in an export."""
    value = files.first_value(name)
    found = value.get("checkpoint", value) if isinstance(value, dict) else None
    if not isinstance(found, dict) or found.get("kind") != "checkpoint":
        raise CommandError(f"{name} holds no checkpoint; `memvouch ledger checkpoint` writes one")
    return found
