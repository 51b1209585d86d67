"""Every route of the 3.x SDK that memvouch serves. The SDK holds each answer to its models."""

import json
import time
from pathlib import Path

import supermemory

client = supermemory.Supermemory(_strict_response_validation=True, max_retries=0)
documents, memories, ana = client.documents, client.memories, {"container_tag": "ana"}


def found(query, **more):
    return client.search.memories(q=query, **ana, **more).results


client.add(content="The spare key is under the anchor.", container_tag="bo")
diet = client.add(content="I am vegetarian.", custom_id="diet", metadata={"topic": "food"}, entity_context="x", **ana)
batch = documents.batch_add(documents=[{"content": "I bike to work.", "metadata": {"rank": 2}}, {"content": ""}], **ana)
assert (batch.success, batch.failed) == (1, 1)
assert documents.batch_add(documents=["My locker is number 52."], **ana).success == 1
file = documents.upload_file(file=Path("kiln.pdf"), container_tags='["ana"]', metadata=json.dumps({"rank": 9}))
while documents.list_processing().total_count:
    time.sleep(0.05)

read = documents.get(file.id)
assert (read.status, read.type, read.title, read.container_tags) == ("done", "pdf", "kiln.pdf", ["ana"]), read
assert "Tuesdays" in read.content
listed = documents.list(container_tags=["ana"], limit="3", page=1, order="asc", include_content=True)
assert (listed.pagination.total_items, listed.pagination.total_pages) == (4, 2)
assert (listed.memories[0].custom_id, listed.memories[0].content) == ("diet", "I am vegetarian.")
high = {"AND": [{"key": "rank", "value": "5", "filter_type": "numeric", "numeric_operator": ">"}]}
assert [each.id for each in documents.list(container_tags=["ana"], filters=high).memories] == [file.id]

[hit] = client.search.documents(q="When does the kiln fire?", container_tags=["ana"], filters=high).results
assert (hit.document_id, hit.chunks[0].content) == (file.id, "The kiln fires on Tuesdays.")
assert client.search.execute(q="kiln", doc_id=file.id, include_full_docs=True).results[0].content == read.content
[hit] = found("kiln", search_mode="hybrid", include={"documents": True, "related_memories": True}, threshold=0.6)
assert (hit.chunk, hit.documents[0].id) == (hit.memory, file.id)
assert found("spare key") == found("vegetarian", filters=high) == []
profile = client.profile(q="Am I vegetarian?", **ana)
assert "I am vegetarian." in profile.profile.static
assert profile.search_results.results[0]["memory"] == "I am vegetarian."

documents.update("diet", metadata={"topic": "meals"})
[old] = found("vegetarian")
new = memories.update_memory(id=old.id, new_content="I am vegan.", forget_after="2999-01-01T00:00:00Z", **ana)
assert (new.version, new.parent_memory_id, new.metadata) == (2, old.id, {"topic": "meals"}), new
assert memories.update_memory(content="I am vegan.", new_content="I eat fish.", **ana).root_memory_id == old.id
assert memories.forget(content="I eat fish.", reason="asked", **ana).forgotten
assert found("vegetarian vegan fish") == []
made = client.post(
    "/v4/memories", cast_to=object, body={"containerTag": "ana", "memories": [{"content": "I am tall."}]}
)
assert made["memories"][0]["isStatic"]

documents.delete(file.id)
try:
    documents.get(file.id)
except supermemory.NotFoundError:
    pass
else:
    raise AssertionError("the document is still there")
gone = documents.delete_bulk(ids=[diet.id, "unknown"])
assert (gone.deleted_count, [each.id for each in gone.errors]) == (1, ["unknown"])
assert documents.delete_bulk(container_tags=["ana"]).deleted_count == 2
assert found("locker") == []
