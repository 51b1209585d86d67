"""Every route of the 5.x SDK that memvouch serves."""

import json
import os
import time
from pathlib import Path

import supermemory

client = supermemory.Supermemory(base_url=os.environ["SUPERMEMORY_BASE_URL"], max_retries=0)
documents, memories, ana = client.documents, client.memories, "team:ana é"


def valid(answer):
    """The SDK builds its models without checking them."""
    type(answer).model_validate(answer.model_dump(by_alias=True, exclude_unset=True))
    return answer


def found(query, **more):
    return valid(client.search(ana, query=query, **more)).results


def finished(id_):
    while (read := valid(documents.get(ana, id_, include=["chunks", "memories"]))).system.status != "done":
        assert read.system.status != "failed"
        time.sleep(0.05)
    return read


client.add("bo", content="The spare key is under the anchor.")
diet = valid(client.add(ana, content="I am vegetarian.", id="diet", metadata={"topic": "food"}, date="2024-05-01"))
changes = [{"content": "Standup is at 9:00."}, {"content": "Standup moved to 9:30."}, {"content": ""}]
batch = valid(documents.batch_add(ana, documents=changes))
assert (batch.count, batch.failed) == (2, 1)
pdf = ("kiln.pdf", Path("kiln.pdf").read_bytes())
file = valid(documents.upload_file(ana, file=pdf, metadata=json.dumps({"rank": 9})))
assert [each.content.strip() for each in finished(file.id).chunks] == ["Opening hours", "The kiln fires on Tuesdays."]
assert [each.memory for each in finished("diet").memories] == ["I am vegetarian."]

high = {"field": "rank", "operator": "gt", "value": 5}
listed = valid(client.list(ana, "documents", limit=3, order="asc", include={"content": True}))
assert (listed.pagination.total_items, listed.documents[0].content) == (4, "I am vegetarian.")
chunks = valid(client.list(ana, "chunks", filter=high, sort="position", order="asc")).chunks
assert [(each.document_id, each.position) for each in chunks] == [(file.id, 0), (file.id, 1)]
assert [each.is_latest for each in valid(client.list(ana, "memories", order="asc")).memories] == [True, False, True]
assert [each.document_count for each in valid(client.namespaces.list(q="ANA")).namespaces] == [4]

[hit] = found("When does the kiln fire?", search_mode="chunks", filter=high, include={"documents": True})
assert (hit.chunk, hit.included.document.id) == ("The kiln fires on Tuesdays.", file.id)
[hit] = found("When is standup?", include={"related": True})
assert [each.memory for each in hit.included.related.parents] == ["Standup is at 9:00."]
read = valid(memories.get(ana, hit.id, include=["related", "documents"]))
assert (read.included.document.id, len(read.included.related.parents)) == (batch.results[1].id, 1)
assert found("spare key") == []
food = {"field": "topic", "operator": "eq", "value": "food"}
[fact] = valid(client.profile(ana, filter=food)).profile.static
assert fact.memory == "I am vegetarian."
whole = valid(client.profile(ana)).profile
assert "Standup moved to 9:30." in [each.memory for each in (*whole.static, *whole.dynamic)], whole

assert valid(memories.forget_matching(ana, query="standup", dry_run=True)).count == len(found("standup")) == 1
memories.forget_matching(ana, query="standup", dry_run=False)
assert found("standup") == []
gone = valid(memories.forget(ana, ids=[fact.id, "unknown"]))
assert (gone.count, len(gone.errors), memories.get(ana, fact.id).is_forgotten) == (1, 1, True)
assert valid(documents.update(ana, "diet", content="I eat fish.")).id == diet.id
assert [(each.memory, each.metadata) for each in found("fish")] == [("I eat fish.", {"topic": "food"})]
documents.update_file(ana, file.id, metadata=json.dumps({"rank": 1}))
assert finished(file.id).metadata == {"rank": 1}
documents.replace_with_file(ana, file.id, file=("kiln.md", b"The kiln fires on Fridays."))
assert (finished(file.id).content, finished(file.id).metadata) == ("The kiln fires on Fridays.", {})

assert valid(documents.delete(ana, ids=[file.id, "unknown"])).count == 1
try:
    documents.get(ana, file.id)
except supermemory.NotFoundError:
    pass
else:
    raise AssertionError("the document is still there")
assert valid(client.namespaces.delete(ana)).deleted_documents_count == 3
assert found("fish") == []
