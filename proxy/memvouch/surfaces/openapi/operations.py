"""What each route of the memory API takes and gives. A new route needs a line here, and a test says so."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, defstruct
from msgspec.structs import fields

from memvouch.clients import replies
from memvouch.clients.replies import Page, Signed
from memvouch.evidence.sources import Authority, Kind, Lane
from memvouch.memory import live_settings
from memvouch.memory.insights import stats
from memvouch.memory.insights.counting import Mark
from memvouch.settings import PartitionSettings
from memvouch.store.facts import State
from memvouch.surfaces import admin, conversations, documents, forgetting, rest
from memvouch.surfaces.insights import graph, memories, proposals
from memvouch.wire.rawjson import Json


class Operation(Struct, frozen=True):
    """`gives` is `str` for plain text. A route that gives a page takes `limit` and `next`, if it is `paged`."""

    name: str
    summary: str
    gives: Any = Json
    takes: Any = None
    query: Mapping[str, Any] = {}
    required: tuple[str, ...] = ()
    # The fields of a multipart form, beside its `file`.
    form: Any = None
    paged: bool = True


def _words(*words: str) -> Any:
    return Literal[words]


_REACH = {"partitions": _words("all")}
_TRAFFIC, _MARKS = {"model": str, "key": str, **_REACH}, _words(*map(str.lower, Mark.__members__))
Size = Annotated[int, Meta(ge=0, lt=10**15)]
Credentials = Page[replies.Credential]
Changes = defstruct(
    "Changes",
    [(each.name, each.type, None) for each in fields(PartitionSettings) if each.name in live_settings.NAMES],
    forbid_unknown_fields=True,
)

OPERATIONS = {
    "POST /remember": Operation("remember", "Save a note", replies.Saved, rest.Remember),
    "POST /recall": Operation("recall", "Find evidence for a query, or say UNKNOWN", replies.Recalled, rest.Ask),
    "GET /profile": Operation("profile", "Lasting and recent facts about the user", replies.Profile),
    "POST /read": Operation("read", "Open the whole sources of a piece of evidence", replies.Sources, rest.Read),
    "POST /conversations": Operation(
        "capture", "Store turns that did not pass through the proxy", replies.Captured, conversations.Turns
    ),
    "GET /status": Operation("status", "Count sources, and those that wait for the index", replies.Status),
    "GET /sources": Operation("sources", "List sources, newest first", Page[replies.Source]),
    "GET /sources/{id}": Operation("source", "Read a source", replies.Source),
    "GET /reviews": Operation(
        "reviews", "List changes and facts to review", Page[replies.Finding], query={"state": State}
    ),
    "POST /reviews/{id}": Operation("decide", "Accept, reject or reopen a review", replies.Finding, rest.Decision),
    "POST /forget": Operation(
        "forget", "Erase or hide sources; give `ids` or `text`", replies.Forgotten, forgetting.Asked
    ),
    "POST /restore": Operation("restore", "Undo soft forgetting", replies.Forgotten, forgetting.Restore),
    "POST /remote/sync": Operation("remote_sync", "For a local proxy: send sources and receipts", takes=Json),
    "POST /remote/search": Operation("remote_search", "For a local proxy: find candidates", takes=Json),
    "POST /remote/profile": Operation("remote_profile", "For a local proxy: the profile's candidates", takes=Json),
    "POST /remote/lapsed": Operation("remote_lapsed", "For a local proxy: which evidence no longer holds", takes=Json),
    "POST /purge": Operation("purge", "Erase the partition that `confirm` names", replies.Erased, forgetting.Purge),
    "POST /documents": Operation(
        "add_document",
        "Add a document, or replace the one of its name",
        replies.AddedDocument,
        documents.Add,
        form=documents.Fields,
    ),
    "GET /documents": Operation(
        "documents", "List documents", Page[replies.Document], query={"name": str, "prefix": str}
    ),
    "GET /documents/{id}": Operation("document", "A document, and where its sources lie", replies.WholeDocument),
    "GET /documents/{id}/text": Operation("document_text", "A document's text", str),
    "PATCH /documents/{id}": Operation(
        "change_document", "Rename or relabel a document", replies.Document, documents.Change
    ),
    "DELETE /documents/{id}": Operation("delete_document", "Erase every version of a document", replies.Erased),
    "GET /receipts": Operation("receipts", "List the ledger's entries of one kind", Page[Signed], query={"kind": str}),
    "GET /receipts/{id}": Operation("receipt", "One entry of the ledger", Signed),
    "GET /receipts/{id}/proof": Operation("proof", "What left a request, and what was added to it", replies.Proof),
    "GET /receipts/{id}/inclusion": Operation("inclusion", "An entry, with its place in the ledger", replies.Inclusion),
    "GET /ledger/checkpoint": Operation("checkpoint", "A checkpoint over every entry so far", Signed),
    "GET /ledger/consistency": Operation(
        "consistency",
        "Prove that the ledger has only grown",
        replies.Consistency,
        query={"from": Size},
        required=("from",),
    ),
    "GET /keys": Operation("public_keys", "The public signing keys, as a JWKS", replies.PublicKeys),
    "GET /whoami": Operation("whoami", "The caller's tenant, partition, key and scopes", replies.Identity),
    "GET /partitions": Operation(
        "partitions", "List the caller's partitions", Page[replies.Partition], query={"q": str}
    ),
    "GET /settings": Operation("settings", "The partition's settings", replies.Settings),
    "PUT /settings": Operation("change_settings", "Replace the partition's own settings", replies.Settings, Changes),
    "GET /admin/keys": Operation("api_keys", "List the tenant's API keys", Page[replies.ApiKey], paged=False),
    "POST /admin/keys": Operation("create_key", "Make an API key", replies.NewApiKey, admin.NewKey),
    "DELETE /admin/keys/{id}": Operation("revoke_key", "Revoke an API key", replies.ApiKey),
    "GET /admin/credentials": Operation("credentials", "List hosted providers' keys", Credentials, paged=False),
    "PUT /admin/credentials/{upstream}": Operation(
        "set_credential", "Host a provider's key", Credentials, admin.NewCredential, paged=False
    ),
    "DELETE /admin/credentials/{upstream}": Operation("remove_credential", "Remove it", Credentials, paged=False),
    "GET /admin/tenant": Operation("tenant", "The tenant's limits and spending", replies.Tenant),
    "GET /admin/changes": Operation("changes", "List changes to keys and credentials", Page[Signed]),
    "GET /openapi.json": Operation("openapi", "This document"),
    "POST /sources/{id}/correct": Operation(
        "correct", "Put a note in a source's place", replies.Saved, memories.Correction
    ),
    # The console's views. Their replies follow its pages, and are not described.
    "GET /stats": Operation(
        "stats", "Sum up the requests of a period", query={"period": _words(*stats.PERIODS), **_TRAFFIC}
    ),
    "GET /requests": Operation(
        "requests", "List requests", Page[Json], query={"only": _MARKS, "gate": str, "conversation": str, **_TRAFFIC}
    ),
    "GET /requests/{id}": Operation("request_account", "What was done to a request", query=_REACH),
    "GET /requests/conversations/{id}": Operation(
        "conversation_steps", "The requests of one conversation", query=_REACH
    ),
    "GET /memories": Operation(
        "memories",
        "List sources with their states",
        Page[Json],
        query={"authority": Authority, "lane": Lane, "kind": Kind, "only": _words("lapsing")},
    ),
    "POST /recall/explain": Operation("explain_recall", "Recall, with the gate's rulings", takes=memories.Search),
    "GET /sources/{id}/history": Operation("history", "The versions of a source's facts"),
    "GET /proposals": Operation("proposals", "List what the assistant proposed", Page[Json], query={"state": State}),
    "POST /proposals/{id}": Operation("decide_proposal", "Accept or reject a proposal", takes=proposals.Decision),
    "GET /graph": Operation(
        "graph",
        "A viewport of the memory graph",
        query={"newest": _words(*graph.SIZES), "box": str, "layout": str},
    ),
}
