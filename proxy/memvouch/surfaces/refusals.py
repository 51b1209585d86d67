"""The status and code that each error of memory is refused with, on every surface."""

from collections.abc import Iterator
from contextlib import contextmanager

from memvouch.gateway.errors import RefusalError, store_unavailable
from memvouch.memory.documents.errors import ConflictError, NameTakenError, NoSuchDocumentError
from memvouch.memory.documents.uploads import DocumentTooLargeError, InvalidDocumentError
from memvouch.memory.eraser import UnfinishedError
from memvouch.memory.forgetting import NoSuchSourceError, TooManyMatchesError
from memvouch.memory.notes import KeyReusedError, NothingToSaveError, SourceErasedError
from memvouch.store import StoreError

# The first that fits is taken.
_REFUSALS: dict[type[Exception], tuple[int, str]] = {
    NothingToSaveError: (400, "invalid_request"),
    KeyReusedError: (409, "idempotency_key_reused"),
    SourceErasedError: (409, "source_erased"),
    NoSuchSourceError: (404, "not_found"),
    TooManyMatchesError: (400, "too_many_matches"),
    NoSuchDocumentError: (404, "not_found"),
    DocumentTooLargeError: (413, "request_too_large"),
    InvalidDocumentError: (400, "invalid_request"),
    NameTakenError: (409, "name_taken"),
    ConflictError: (409, "version_conflict"),
    UnfinishedError: (503, "erasure_unfinished"),
}


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except tuple(_REFUSALS) as error:
        status, code = next(refusal for kind, refusal in _REFUSALS.items() if isinstance(error, kind))
        raise RefusalError(status, code, str(error)) from None
    except StoreError as error:
        raise store_unavailable(error) from None
