"""What the client raises."""


class MemvouchError(Exception):
    """`code` is the server's word for the cause, and `status` is 0 if no answer came."""

    def __init__(self, message: str, status: int = 0, code: str = "", retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.retry_after = status, code, retry_after


class UnreachableError(MemvouchError):
    """With the code `not_connected` nothing was sent. With `no_answer`, a write may or may not have been done."""


class InvalidRequestError(MemvouchError):
    pass


class AccessError(MemvouchError):
    pass


class NotFoundError(MemvouchError):
    pass


class ConflictError(MemvouchError):
    pass


class RateLimitError(MemvouchError):
    pass


class ServerError(MemvouchError):
    pass
