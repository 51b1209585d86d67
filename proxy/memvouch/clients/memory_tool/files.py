"""Documents as files under /memories. A document's name is its path, and a directory is a prefix that some have."""

import json
import time
from collections.abc import Callable

from anthropic.lib.tools import ToolError

from memvouch.clients.blocking import Client
from memvouch.clients.errors import ConflictError
from memvouch.clients.replies import Document

ROOT = "/memories"
_EDIT_ATTEMPTS = 5
_POLL_SECONDS, _POLLS = 0.2, 300


def refusal(cause: str, path: str) -> ToolError:
    """In the words of the SDK's own backend."""
    return ToolError(f"memory: {cause}: {json.dumps(path.removeprefix(ROOT).lstrip('/'), ensure_ascii=False)}")


def confined(path: str) -> str:
    """The path in its one spelling. Nothing in it is decoded, so an encoded `..` is just a name."""
    if path != ROOT and not path.startswith(f"{ROOT}/"):
        raise ToolError(f"Path must start with /memories, got: {path}")
    if "\\" in path or not path.isprintable():
        raise refusal(
            "not a path this module accepts", "".join(each if each.isprintable() else "\ufffd" for each in path)
        )
    names = list[str]()
    for name in path.split("/")[2:]:
        if name == ".." and not names:
            raise refusal("path leads outside the root", path)
        names = names[:-1] if name == ".." else names if name in ("", ".") else [*names, name]
    return "/".join([ROOT, *names])


class Files:
    """Every path must be `confined`."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def find(self, path: str) -> Document | None:
        return next(self._client.documents(name=path), None)

    def under(self, path: str) -> dict[str, Document]:
        return {each.name: each for each in self._client.documents(f"{path}/", page_size=500) if each.name}

    def read(self, path: str) -> tuple[str, int]:
        """Its text, and a version that is no newer than that."""
        if found := self.find(path):
            return self._client.document_text(found.id), found.version
        if self._is_directory(path):
            raise refusal("not a regular file", path)
        raise ToolError(f"The path {path} does not exist. Please provide a valid path.")

    def create(self, path: str, text: str) -> None:
        self._require_free(path)
        try:
            self._write(path, text, 0)
        except ConflictError:
            raise refusal("already exists", path) from None

    def edit(self, path: str, change: Callable[[str], str]) -> str:
        """The text as it is stored, with secrets masked. If another agent writes in between, it starts again."""
        for _ in range(_EDIT_ATTEMPTS):
            text, version = self.read(path)
            try:
                return self._client.document_text(self._write(path, change(text), version).id)
            except ConflictError:
                continue
        raise refusal("others keep changing it", path)

    def delete(self, path: str) -> bool:
        found = self._at(path)
        for each in found.values():
            self._client.delete_document(each.id)
        return bool(found)

    def rename(self, old: str, new: str) -> None:
        if not (found := self._at(old)):
            raise refusal("no such file or directory", old)
        self._require_free(new)
        if new.startswith(f"{old}/"):
            raise refusal("a directory cannot be moved into itself", old)
        for path, each in found.items():
            self._client.change_document(each.id, name=new + path.removeprefix(old))

    def _at(self, path: str) -> dict[str, Document]:
        return {path: found} if (found := self.find(path)) else self.under(path)

    def _is_directory(self, path: str) -> bool:
        return path == ROOT or any(self._client.documents(f"{path}/", page_size=1))

    def _require_free(self, path: str) -> None:
        if self.find(path) or self._is_directory(path):
            raise refusal("already exists", path)
        parent = path
        while (parent := parent.rpartition("/")[0]) != ROOT:
            if self.find(parent):
                raise refusal("not a directory", path)

    def _write(self, path: str, text: str, version: int) -> Document:
        # A model wrote it, so it must never be recalled as the user's own words.
        stored: Document = self._client.add_document(text, name=path, authority="assistant", if_version=version)
        for _ in range(_POLLS):
            if stored.status == "done":
                return stored
            if stored.status == "failed":
                break
            time.sleep(_POLL_SECONDS)
            stored = self._client.document(stored.id)
        raise refusal(stored.reason or "it is still being stored", path)
