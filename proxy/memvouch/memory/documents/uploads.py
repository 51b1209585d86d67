"""Checks what is uploaded, and makes it ready to be stored. None of this touches the store."""

import base64
from collections.abc import Sequence
from hashlib import blake2b

from msgspec import Struct

from memvouch.evidence import secrets
from memvouch.evidence.sources import Authority, Scope
from memvouch.memory.documents import extraction, formats, splitting
from memvouch.memory.documents.formats import LARGEST, Format, UnreadableError, html
from memvouch.memory.documents.splitting import Piece
from memvouch.memory.withholding import Withholding
from memvouch.store.sql.documents import Labels

LONGEST_NAME, LARGEST_METADATA = 1024, 64 << 10
# Text of up to this many characters is stored at once, and anything else is queued.
_AT_ONCE = 1 << 20
_UPLOAD_PIECE = 3 << 18
# Follows the last piece of a queued file. A large one is stored in several transactions, and a crash may cut it short.
END, CUT_SHORT = ".", "the upload was cut short; send it again"
EXCLUDED = "it matches an `exclude` pattern of this partition, and was not stored"


class InvalidDocumentError(ValueError):
    pass


class DocumentTooLargeError(InvalidDocumentError):
    def __init__(self) -> None:
        super().__init__(f"a document may be {LARGEST >> 20} MiB at most")


class Upload(Struct, frozen=True, kw_only=True):
    """`content` is a text, or the bytes of a file. `metadata` is JSON, with its secrets masked."""

    content: str | bytes
    name: str = ""
    # The name of the file, if that is not to be the document's.
    title: str | None = None
    media_type: str = ""
    metadata: str | None = None
    observed_at: float | None = None
    authority: Authority = Authority.OBSERVED
    private_to: str = ""
    # If it is short, it is stored as a note: the user's own statement, which may join the profile and replace a fact.
    as_note: bool = False
    # It is added to the document of that name, unless it repeats or rewrites that.
    appends: bool = False
    # It is refused unless the document is at this version; 0 means that there must be none.
    if_version: int | None = None
    # Whoever sends it has not chosen it this time, so what has been erased of it stays erased.
    unattended: bool = False


class Prepared(Struct, frozen=True):
    """It has `pieces` if it could be split at once, a `failure` if it cannot be read, and else is `queued`."""

    format: Format
    size: int
    fingerprint: bytes
    pieces: Sequence[Piece] | None = None
    queued: Sequence[str] = ()
    failure: str = ""


def labels(name: str, title: str | None, metadata: str | None, rules: Withholding) -> Labels:
    """Raises InvalidDocumentError."""
    if len(name) > LONGEST_NAME or any(each < " " for each in name):
        raise InvalidDocumentError(f"`name` must have up to {LONGEST_NAME} characters, and no control character")
    if len(metadata or "") > LARGEST_METADATA:
        raise InvalidDocumentError(f"`metadata` may be {LARGEST_METADATA >> 10} KiB at most")
    if any(map(rules.excludes, filter(None, (name, title, metadata)))):
        raise InvalidDocumentError(EXCLUDED)
    return Labels(secrets.mask(name)[0], title and secrets.mask(title[:LONGEST_NAME])[0], metadata)


def prepare(scope: Scope, upload: Upload, rules: Withholding) -> Prepared:
    """Raises InvalidDocumentError. Whatever can be masked without parsing it is masked before it is stored."""
    content = upload.content.encode() if isinstance(upload.content, str) else upload.content
    if len(content) > LARGEST:
        raise DocumentTooLargeError
    format_ = _format(upload)
    about = format_, len(content), fingerprint(scope, upload)
    if format_ not in (Format.PDF, Format.DOCX):
        try:
            encoding = html.declared_encoding(content) if format_ is Format.HTML else ""
            text = upload.content if isinstance(upload.content, str) else formats.decoded(content, encoding)
        except UnreadableError as error:
            return Prepared(*about, failure=str(error))
        if rules.excludes(text):
            raise InvalidDocumentError(EXCLUDED)
        text = splitting.cleaned(text)
        if format_.is_verbatim and len(text) <= _AT_ONCE:
            return Prepared(*about, pieces=extraction.of_text(text, format_))
        content = text.encode()
    starts = range(0, len(content), _UPLOAD_PIECE)
    queued = [base64.b64encode(content[at : at + _UPLOAD_PIECE]).decode() for at in starts]
    return Prepared(*about, queued=[*queued, END])


def fingerprint(scope: Scope, upload: Upload) -> bytes:
    digest = blake2b(
        f"{_format(upload)} {upload.authority} {upload.private_to}\0".encode(), key=scope.key, digest_size=16
    )
    digest.update(upload.content.encode() if isinstance(upload.content, str) else upload.content)
    return digest.digest()


def joined(queued: Sequence[str]) -> bytes:
    """Raises UnreadableError."""
    if END not in queued[-1:]:
        raise UnreadableError(CUT_SHORT)
    return b"".join(map(base64.b64decode, queued[:-1]))


def _format(upload: Upload) -> Format:
    if isinstance(upload.content, bytes):
        return formats.of_file(upload.content, upload.title or upload.name, upload.media_type)
    if not upload.media_type:
        # A text is kept as it was sent, whatever it is called, unless it is said to be HTML.
        return Format.TEXT if formats.by_suffix(upload.name) is Format.TEXT else Format.MARKDOWN
    if (format_ := formats.named(upload.media_type)) in (Format.TEXT, Format.MARKDOWN, Format.HTML):
        return format_
    raise InvalidDocumentError("with `text`, `media_type` must be text/plain, text/markdown or text/html")
