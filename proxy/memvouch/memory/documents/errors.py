"""Why something cannot be done with a document."""


class NoSuchDocumentError(LookupError):
    def __init__(self) -> None:
        super().__init__("this partition has no such document")


class ConflictError(ValueError):
    pass


class NameTakenError(ConflictError):
    pass
