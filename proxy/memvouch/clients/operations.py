"""Each route as a function that describes a call. Both clients make their methods from these."""

import re
import secrets
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal

import msgspec

from memvouch.clients import replies
from memvouch.clients.calls import Call, given, iso
from memvouch.clients.errors import NotFoundError
from memvouch.clients.replies import Page, Signed

# A date, a datetime, or either in ISO 8601.
When = date | str
Json = dict[str, Any]
Authority = Literal["user", "assistant", "observed"]
State = Literal["open", "accepted", "rejected"]


def request(method: str, route: str, body: Json | None = None, **query: Any) -> Call[Json]:
    """Any route under /memvouch/v1, as plain JSON."""
    return Call(Json, method.upper(), f"/{route.lstrip('/')}", body, query)


def remember(
    text: str,
    *,
    topic: str | None = None,
    observed_at: When | None = None,
    forget_after: When | None = None,
    metadata: Json | None = None,
    idempotency_key: str | None = None,
    authority: Authority | None = None,
) -> Call[replies.Saved]:
    """Saves a note, which can be recalled at once."""
    body = dict(locals())
    return Call(replies.Saved, "POST", "/remember", body, repeatable=bool(idempotency_key or observed_at))


def recall(
    query: str,
    *,
    budget_tokens: int | None = None,
    lane_policy: Literal["explicit_first", "blended", "observed_only"] | None = None,
    depth: Literal["fast", "deep"] | None = None,
    as_of: When | None = None,
    context: Sequence[str] | None = None,
) -> Call[replies.Recalled]:
    """Evidence that bears on the query, or UNKNOWN and the reason."""
    body = dict(locals())
    # A deep recall pays a model each time.
    return Call(replies.Recalled, "POST", "/recall", body, repeatable=depth != "deep")


def profile() -> Call[replies.Profile]:
    """Lasting facts about the user, and recent ones."""
    return Call(replies.Profile, "GET", "/profile")


def read(read_token: str) -> Call[replies.Sources]:
    """The whole sources of a piece of evidence."""
    return Call(replies.Sources, "POST", "/read", {"read_token": read_token}, repeatable=True)


def capture(conversation_id: str, messages: Sequence[Any]) -> Call[replies.Captured]:
    """Stores turns that did not pass through the proxy: dicts, or an SDK's own messages."""
    dated = [
        {**each, "observed_at": iso(each.get("observed_at"))} if isinstance(each, Mapping) else each
        for each in messages
    ]
    body = {"conversation_id": conversation_id, "messages": dated}
    return Call(replies.Captured, "POST", "/conversations", body, repeatable=True)


def forget(
    *ids: str, text: str | None = None, preview: bool = False, soft: bool = False, forget_after: When | None = None
) -> Call[replies.Forgotten]:
    """Erases sources by id, or those that hold `text` exactly. Any other match is only previewed."""
    body = {"ids": ids or None, "text": text, "preview": preview, "soft": soft, "forget_after": forget_after}
    return Call(replies.Forgotten, "POST", "/forget", body, repeatable=preview)


def restore(*ids: str) -> Call[replies.Forgotten]:
    """Undoes soft forgetting."""
    return Call(replies.Forgotten, "POST", "/restore", {"ids": ids})


def purge(confirm: str) -> Call[replies.Erased]:
    """Erases the whole partition. `confirm` is its name."""
    return Call(replies.Erased, "POST", "/purge", {"confirm": confirm})


def status() -> Call[replies.Status]:
    return Call(replies.Status, "GET", "/status")


def whoami() -> Call[replies.Identity]:
    return Call(replies.Identity, "GET", "/whoami")


def partitions(containing: str | None = None, *, page_size: int | None = None) -> Call[Page[replies.Partition]]:
    return Call(Page[replies.Partition], "GET", "/partitions", query={"q": containing, "limit": page_size})


def sources(*, page_size: int | None = None) -> Call[Page[replies.Source]]:
    """Newest first."""
    return Call(Page[replies.Source], "GET", "/sources", query={"limit": page_size})


def source(id_: str, /) -> Call[replies.Source]:
    return Call(replies.Source, "GET", f"/sources/{_id(id_)}")


def correct(id_: str, /, text: str) -> Call[replies.Saved]:
    """Saves a note that takes the place of a source."""
    return Call(replies.Saved, "POST", f"/sources/{_id(id_)}/correct", {"text": text})


def reviews(state: State = "open", *, page_size: int | None = None) -> Call[Page[replies.Finding]]:
    return Call(Page[replies.Finding], "GET", "/reviews", query={"state": state, "limit": page_size})


def decide(id_: str, /, state: State) -> Call[replies.Finding]:
    """Accepts, rejects or reopens a review."""
    return Call(replies.Finding, "POST", f"/reviews/{_id(id_)}", {"state": state})


def add_document(
    content: str | bytes,
    *,
    name: str | None = None,
    media_type: str | None = None,
    metadata: Json | None = None,
    observed_at: When | None = None,
    authority: Authority | None = None,
    if_version: int | None = None,
) -> Call[replies.AddedDocument]:
    """A text, or a file's bytes. It replaces the document of that name, unless that is not at `if_version`."""
    fields = {key: value for key, value in locals().items() if key != "content"}
    if isinstance(content, str):
        return Call(replies.AddedDocument, "POST", "/documents", {"text": content, **fields})
    return Call(replies.AddedDocument, "POST", "/documents", form=_form(content, fields))


def documents(
    prefix: str | None = None, *, name: str | None = None, page_size: int | None = None
) -> Call[Page[replies.Document]]:
    return Call(Page[replies.Document], "GET", "/documents", query={"prefix": prefix, "name": name, "limit": page_size})


def document(id_: str, /) -> Call[replies.WholeDocument]:
    return Call(replies.WholeDocument, "GET", f"/documents/{_id(id_)}")


def document_text(id_: str, /) -> Call[str]:
    return Call(str, "GET", f"/documents/{_id(id_)}/text")


def change_document(id_: str, /, *, name: str | None = None, metadata: Json | None = None) -> Call[replies.Document]:
    """Renames it, or replaces its metadata."""
    return Call(replies.Document, "PATCH", f"/documents/{_id(id_)}", {"name": name, "metadata": metadata})


def delete_document(id_: str, /) -> Call[replies.Erased]:
    """Erases every version of it."""
    return Call(replies.Erased, "DELETE", f"/documents/{_id(id_)}")


def receipts(kind: str = "request", *, page_size: int | None = None) -> Call[Page[Signed]]:
    """The ledger's entries of one kind, newest first."""
    return Call(Page[Signed], "GET", "/receipts", query={"kind": kind, "limit": page_size})


def receipt(id_: str, /) -> Call[Signed]:
    return Call(Json, "GET", f"/receipts/{_id(id_)}")


def proof(receipt_id: str) -> Call[replies.Proof]:
    return Call(replies.Proof, "GET", f"/receipts/{_id(receipt_id)}/proof")


def inclusion(receipt_id: str) -> Call[replies.Inclusion]:
    return Call(replies.Inclusion, "GET", f"/receipts/{_id(receipt_id)}/inclusion")


def checkpoint() -> Call[Signed]:
    return Call(Json, "GET", "/ledger/checkpoint")


def consistency(earlier_size: int) -> Call[replies.Consistency]:
    """The proof that the ledger extends an earlier checkpoint."""
    return Call(replies.Consistency, "GET", "/ledger/consistency", query={"from": earlier_size})


def public_keys() -> Call[replies.PublicKeys]:
    return Call(replies.PublicKeys, "GET", "/keys")


def settings() -> Call[replies.Settings]:
    return Call(replies.Settings, "GET", "/settings")


def change_settings(**values: Any) -> Call[replies.Settings]:
    """Replaces all of the partition's earlier changes."""
    return Call(replies.Settings, "PUT", "/settings", values)


def api_keys() -> Call[Page[replies.ApiKey]]:
    return Call(Page[replies.ApiKey], "GET", "/admin/keys")


def create_key(
    name: str,
    *,
    scopes: Sequence[str] | None = None,
    partition: str | None = None,
    expires: When | None = None,
    limits: dict[str, int] | None = None,
) -> Call[replies.NewApiKey]:
    body = dict(locals())
    return Call(replies.NewApiKey, "POST", "/admin/keys", body)


def revoke_key(id_: str, /) -> Call[replies.ApiKey]:
    return Call(replies.ApiKey, "DELETE", f"/admin/keys/{_id(id_)}")


def credentials() -> Call[Page[replies.Credential]]:
    """Who has set a provider's key for each upstream."""
    return Call(Page[replies.Credential], "GET", "/admin/credentials")


def set_credential(upstream: str, secret: str, header: str | None = None) -> Call[Page[replies.Credential]]:
    body = {"secret": secret, "header": header}
    return Call(Page[replies.Credential], "PUT", f"/admin/credentials/{_id(upstream)}", body)


def remove_credential(upstream: str) -> Call[Page[replies.Credential]]:
    return Call(Page[replies.Credential], "DELETE", f"/admin/credentials/{_id(upstream)}")


def tenant() -> Call[replies.Tenant]:
    """Its limits, and what it has spent of them."""
    return Call(replies.Tenant, "GET", "/admin/tenant")


def changes(*, page_size: int | None = None) -> Call[Page[Signed]]:
    """The ledger's entries about keys and credentials."""
    return Call(Page[Signed], "GET", "/admin/changes", query={"limit": page_size})


def _id(id_: str) -> str:
    """Anything else could lead to another route."""
    if not re.fullmatch(r"[\w-][\w.-]*", id_, re.ASCII):
        raise NotFoundError(f"{id_!r} is not an id", 404, "not_found")
    return id_


def _form(content: bytes, fields: Json) -> tuple[str, bytes]:
    boundary = secrets.token_hex(16)

    def part(disposition: str, value: bytes) -> bytes:
        return f"--{boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n".encode() + value + b"\r\n"

    parts = [
        part(f'name="{name}"', value.encode() if isinstance(value, str) else msgspec.json.encode(value))
        for name, value in given(fields).items()
    ]
    parts.append(part('name="file"; filename=""', content))
    return f"multipart/form-data; boundary={boundary}", b"".join([*parts, f"--{boundary}--\r\n".encode()])
