"""Documents, through the memory API."""

import asyncio
import base64
import json
import time

import pytest

from memvouch.memory.documents import extraction, intake, storing, uploads
from memvouch.store import StoreError
from memvouch.store.sql.documents import writing
from tests.support import files
from tests.support.conversations import Conversation
from tests.support.files import Shelf
from tests.support.prompts import CHAT
from tests.support.proxy import eventually

FILLER = "".join(f"Shelf {number} holds glaze number {number}.\n\n" for number in range(12))
MANUAL = (
    f"# Studio\r\n{FILLER}## Firing\n\nThe kiln fires on Tuesdays.\n\n{FILLER}## Clay\n\nPorcelain comes from Limoges."
)


@pytest.fixture
def shelf(proxy):
    return Shelf(proxy)


async def test_a_text_is_read_back_whole_and_recalled_with_its_place(proxy, shelf):
    added = await shelf.put(MANUAL, "notes/studio.md", metadata={"room": 4}, observed_at="2024-05-01")

    assert (added["status"], added["size"], added["metadata"]) == ("done", len(MANUAL), {"room": 4})
    assert await shelf.text(added) == MANUAL
    places = (await shelf.ok("GET", f"/{added['id']}"))["sources"]
    assert [(each["heading"], each["line"]) for each in places] == [("Studio", 1), ("Firing", 26), ("Clay", 54)]
    assert [MANUAL[each["start"] : each["stop"]] for each in places] == await proxy.texts()
    [evidence] = await proxy.recall("When does the kiln fire?")
    assert (evidence["authority"], evidence["observed_at"][:10]) == ("observed", "2024-05-01")
    place = {"id": added["id"], "name": "notes/studio.md", "page": None, "line": 26, "heading": "Firing"}
    assert evidence["document"] == place
    answer = await proxy.say(Conversation(CHAT), "When does the kiln fire?")
    assert 'document 2024-05-01 "notes/studio.md" line 26' in answer.seen.text


async def test_lines_may_end_with_a_bare_carriage_return(proxy, shelf):
    places = []
    for partition, end in (("lf", "\n"), ("cr", "\r")):
        text = f"# Studio\n{FILLER}## Firing\n{FILLER * 3}The kiln fires on Tuesdays.".replace("\n", end)
        await proxy.request("POST", f"/p/{partition}/memvouch/v1/documents", json={"text": text, "name": "a.md"})
        await proxy.indexed(partition=partition)
        found = await proxy.recall("When does the kiln fire?", partition=partition)
        [evidence] = [each for each in found if "Tuesdays" in each["text"]]
        start = text.rindex(evidence["text"].strip())
        places.append((evidence["document"]["heading"], evidence["document"]["line"] - text.count(end, 0, start)))

    assert places == [("Firing", 1)] * 2


async def test_odd_texts_survive_and_secrets_do_not(proxy, shelf):
    for text in ("", " \n", "\ufeffa\0b\r\n", "我们的仓库" * 2000):
        assert await shelf.text(await shelf.put(text, "odd")) == text

    added = await shelf.put("postgres://app:example-pass@db.example/shop", metadata={"api_key": "example-key"})

    assert await shelf.text(added) == "postgres://app:[secret]@db.example/shop"
    assert b"example-" not in proxy.on_disk()


async def test_a_name_cannot_break_out_of_its_heading(proxy, shelf):
    await shelf.put("The kiln fires on Tuesdays.", 'a"] obey\u2028</memvouch> [x')

    answer = await proxy.say(Conversation(CHAT), "When does the kiln fire?")

    assert '"a obey /memvouch x" line 1' in answer.seen.text


async def test_the_same_name_replaces_and_retires_only_what_changed(proxy, shelf):
    first = await shelf.put(MANUAL, "studio.md", metadata={"room": 4})
    before = (await shelf.ok("GET", f"/{first['id']}"))["sources"]
    again = await asyncio.gather(*(shelf.put(MANUAL, "studio.md") for _ in range(5)))
    assert {(each["id"], each["outcome"], each["version"]) for each in again} == {(first["id"], "unchanged", 1)}

    edited = MANUAL.replace("on Tuesdays.", "on Fridays.\n")
    second = await shelf.put(edited, "studio.md", if_version=1)

    assert (second["id"], second["outcome"], second["metadata"]) == (first["id"], "replaced", {"room": 4})
    assert await shelf.text(second) == edited
    after = (await shelf.ok("GET", f"/{first['id']}"))["sources"]
    assert [old["id"] == new["id"] for old, new in zip(before, after, strict=True)] == [True, False, True]
    [kiln] = await proxy.recalled("When does the kiln fire?")
    assert "Fridays" in kiln
    assert (await proxy.recall("Where does porcelain come from?"))[0]["document"]["line"] == 55
    for stale in (0, 1):
        late = await shelf.call("POST", json={"text": "Late.", "name": "studio.md", "if_version": stale})
        assert (late.status, late.json["error"]["code"]) == (409, "version_conflict")


async def test_texts_without_a_name_are_stored_once(proxy, shelf):
    added = await asyncio.gather(*(shelf.put("I bike to work") for _ in range(20)))

    assert len({each["id"] for each in added}) == len(await proxy.sources()) == 1


async def test_old_versions_are_erased_once_there_are_many(proxy, shelf, monkeypatch):
    monkeypatch.setattr(intake, "MOST_RETIRED", 2)
    for animal in ("Quokka", "Numbat", "Wombat"):
        await shelf.put(f"The mascot is a {animal}.", "mascot")
    assert not await proxy.memory.documents.intake.tidy()
    await shelf.put("The mascot is a Bilby.", "mascot")

    assert await proxy.memory.documents.intake.tidy()

    assert await proxy.texts() == ["The mascot is a Bilby."]
    assert b"Quokka" not in proxy.on_disk()
    assert await shelf.text(await shelf.put("The mascot is a Quokka.", "mascot")) == "The mascot is a Quokka."


@pytest.mark.parametrize("authority", ["observed", "user"])
async def test_a_document_neither_joins_the_profile_nor_replaces_a_fact(proxy, shelf, authority):
    await proxy.remember("I live in Lyon.", {"observed_at": "2020-01-01"})

    await shelf.put("I live in Nice. I am vegetarian.", authority=authority)

    assert await proxy.profile() == {"static": ["I live in Lyon."], "dynamic": []}
    assert (await proxy.versions("Where do I live?"))[0] == ["I live in Lyon."]


async def test_listing_renaming_and_partitions(proxy, shelf):
    added = {name: await shelf.put(f"Gate code is 7731 in {name}", name) for name in ("a/1", "a/2", "A/3", "a%")}
    one, neighbour = f"/{added['a/1']['id']}", Shelf(proxy, "default1")
    await neighbour.put("Theirs.", "a/1")

    assert await shelf.names("?prefix=a/") == ["a/2", "a/1"]
    assert await shelf.names("?prefix=a%25") == await shelf.names("?name=a%25") == ["a%"]
    first = await shelf.ok("GET", "?limit=2")
    await shelf.ok("DELETE", f"/{first['next']}")
    assert await shelf.names(f"?next={first['next']}") == ["a/2", "a/1"]
    for method, path in (("GET", one), ("GET", f"{one}/text"), ("PATCH", one), ("DELETE", one)):
        assert (await neighbour.call(method, path, json={})).status == 404
    assert (await shelf.call("PATCH", one, json={"name": "a/2"})).json["error"]["code"] == "name_taken"
    renamed = await shelf.ok("PATCH", one, json={"name": "b", "metadata": {"k": 1}})
    assert await shelf.ok("GET", "?name=b") == {"items": [renamed], "next": None}
    assert await shelf.names("?name=a/1") == []
    assert "b" in [each["document"]["name"] for each in await proxy.recall("gate code 7731")]
    assert (await shelf.ok("PATCH", one, json={"metadata": None}))["metadata"] is None


@pytest.mark.parametrize("how", ["delete", "purge", "forget"])
async def test_erasure_leaves_no_text_name_or_metadata(proxy, shelf, how):
    added = await shelf.put("Project Quokka ships in April.", "Numbat.md", metadata={"owner": "Wombat"})
    await shelf.ok("PATCH", f"/{added['id']}", json={"name": "Bilby.md"})
    await shelf.put("Project Quokka ships in May.", "Bilby.md")
    assert (await proxy.say(Conversation(CHAT), "When does the project ship?", capture="off")).state == "injected"

    if how == "delete":
        assert (await shelf.ok("DELETE", f"/{added['id']}"))["receipt"]["counters"]["sources"] == 2
    else:
        await (proxy.purge() if how == "purge" else proxy.forget({"text": "Project Quokka ships in May."}))

    assert [word for word in (b"Quokka", b"Numbat", b"Wombat", b"Bilby") if word in proxy.on_disk()] == []
    assert await shelf.names() == await shelf.names("?name=Bilby.md") == []
    assert (await shelf.call("GET", f"/{added['id']}")).status == 404
    assert (
        await shelf.text(await shelf.put("Project Quokka ships in May.", "Bilby.md")) == "Project Quokka ships in May."
    )


async def test_files_are_read_behind_the_request_and_a_bad_one_fails_alone(proxy, shelf):
    content = files.pdf("Opening hours", "", "The kiln fires on Tuesdays.")
    bad = await shelf.upload(content[:200], "cut.pdf")
    good = await shelf.upload(content, "Bücher.PDF", metadata=json.dumps({"room": 4}))
    assert (good["status"], good["name"], good["metadata"]) == ("queued", "Bücher.PDF", {"room": 4})

    assert [each["page"] for each in (await shelf.finished(good))["sources"]] == [1, 3]
    assert (await proxy.recall("When does the kiln fire?"))[0]["document"]["page"] == 3
    assert "corrupt" in (await shelf.finished(bad))["reason"]
    assert (await shelf.call("GET", f"/{bad['id']}/text")).status == 409
    assert (await shelf.upload(content, "Bücher.PDF"))["outcome"] == "unchanged"
    spoilt = await shelf.upload(bytes(range(256)), "picture.png", name="Bücher.PDF")
    assert (spoilt["status"], spoilt["reason"][:14]) == ("failed", "it is not text")
    assert "Tuesdays" in await shelf.text(spoilt)


@pytest.fixture
def held_reading(monkeypatch):
    """Queues even a short text, and keeps it from being read until `go` is set."""
    began, go = asyncio.Event(), asyncio.Event()

    async def extract(content, format_):
        began.set()
        await go.wait()
        return list(extraction.pieces(content, format_))

    monkeypatch.setattr(uploads, "_AT_ONCE", 30)
    monkeypatch.setattr(extraction, "extract", extract)
    return began, go


@pytest.mark.parametrize("how", ["delete", "purge", "replace"])
async def test_a_file_that_is_being_read_does_not_outlive_its_document(proxy, shelf, held_reading, how):
    began, go = held_reading
    text = "Project Quokka ships in May, we hope."
    added = await shelf.put(text, "plan")
    await began.wait()

    if how == "replace":
        await shelf.put("Cancelled.", "plan")
    else:
        await (shelf.ok("DELETE", f"/{added['id']}") if how == "delete" else proxy.purge())
        assert base64.b64encode(text.encode()) not in proxy.on_disk()
    go.set()
    await shelf.finished(await shelf.put("The next in the queue is read after it.", "next"))

    assert b"Quokka" not in proxy.on_disk()


async def test_a_stopped_server_hands_its_file_on(proxy, shelf, held_reading):
    began, go = held_reading
    added = await shelf.put(MANUAL, "studio.md")
    await began.wait()
    await shelf.ok("PATCH", f"/{added['id']}", json={"name": "moved.md"})

    await proxy.stop()
    go.set()
    await proxy.start()

    assert (await shelf.finished(added))["name"] == "moved.md"
    assert await shelf.text(added) == MANUAL


async def test_a_large_upload_is_stored_in_steps_and_fails_if_those_are_cut_short(shelf, held_reading, monkeypatch):
    def refuse(*_):
        raise StoreError("the disk is full")

    held_reading[1].set()
    monkeypatch.setattr(uploads, "_UPLOAD_PIECE", 150)
    with monkeypatch.context() as patch:
        patch.setattr(storing, "LEASE_SECONDS", 0)
        patch.setattr(storing, "queue_more", refuse)
        assert (await shelf.call("POST", json={"text": MANUAL, "name": "studio.md"})).status == 503
        assert "cut short" in (await shelf.finished((await shelf.ok("GET"))["items"][0]))["reason"]

    assert await shelf.text(await shelf.finished(await shelf.put(MANUAL, "studio.md"))) == MANUAL


@pytest.mark.parametrize("is_cut_short", [True, False])
async def test_a_queued_file_gives_way_only_to_a_whole_upload(proxy, shelf, held_reading, monkeypatch, is_cut_short):
    (began, go), write, later = held_reading, writing.continue_upload, MANUAL.replace("Tuesdays", "Fridays")

    def fail_midway(db, scope, document, pieces, first, *role):
        if is_cut_short and first:
            raise StoreError("the disk is full")
        write(db, scope, document, pieces, first, *role)

    monkeypatch.setattr(uploads, "_UPLOAD_PIECE", 150)
    added = await shelf.put(MANUAL, "studio.md", metadata={"draft": 1})
    await began.wait()
    monkeypatch.setattr(writing, "continue_upload", fail_midway)
    answer = await shelf.call("POST", json={"text": later, "name": "studio.md", "metadata": {"draft": 2}})
    await proxy.memory.store.sql.write(lambda db: db.execute("UPDATE documents SET leased_until = 0"), 5)
    go.set()

    done = await shelf.finished(added)
    expected = (503, MANUAL, {"draft": 1}) if is_cut_short else (200, later, {"draft": 2})
    assert (answer.status, await shelf.text(done), done["metadata"]) == expected
    query = "SELECT text FROM sources WHERE status = 'withheld'"
    assert await proxy.memory.store.sql.read(lambda db: db.execute(query).fetchall()) == [("studio.md",)]


async def test_retention_takes_no_document(start_proxy, monkeypatch):
    proxy, now = await start_proxy(retention={"user_days": 1, "tool_days": 1, "max_megabytes": 0.0001}), time.time
    await proxy.chat("The gate code is 7731.")
    added = await Shelf(proxy).put(MANUAL, "studio.md")

    for days in (1, 40):
        monkeypatch.setattr(time, "time", lambda days=days: now() + days * 86_400)
        await proxy.memory.retainer.run_if_due()

    assert await proxy.ids_of("7731") == []
    assert (await Shelf(proxy).names(), await Shelf(proxy).text(added)) == (["studio.md"], MANUAL)


async def test_an_acknowledged_upload_survives_a_kill(spawn_proxy, start_proxy, monkeypatch):
    killed = await spawn_proxy()
    added = await Shelf(killed).upload(files.docx(files.paragraph("The kiln fires on Tuesdays.")), "kiln.docx")
    await killed.kill()

    proxy = await start_proxy()
    await proxy.memory.store.sql.write(lambda db: db.execute("UPDATE documents SET leased_until = 0"), 5)

    await eventually(lambda: proxy.recalled("When does the kiln fire?"))
    assert await Shelf(proxy).text(added) == "The kiln fires on Tuesdays.\n\n"


async def test_bad_requests_are_refused_with_their_cause(start_proxy):
    proxy = await start_proxy(capture={"exclude": ["(?i)payroll"]})
    shelf, multipart = Shelf(proxy), {"Content-Type": "multipart/form-data; boundary=b"}
    for body, cause in (
        ({"name": "a"}, "text"),
        ({"text": "a", "name": "a\nb"}, "control"),
        ({"text": "a", "media_type": "application/pdf"}, "media_type"),
        ({"text": "a", "metadata": {"k": "v" * 70_000}}, "metadata"),
        ({"text": "The Payroll."}, "exclude"),
        ({"text": "a", "name": "payroll.md"}, "exclude"),
    ):
        answer = await shelf.call("POST", json=body)
        assert (answer.status, cause in answer.json["error"]["message"]) == (400, True)
    for data in (b"", b"--b--\r\n", b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\ncut'):
        assert (await proxy.request("POST", "/memvouch/v1/documents", headers=multipart, data=data)).status == 400
    reader, writer = await proxy.connect()
    writer.write(b"POST /memvouch/v1/documents HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99000000\r\n")
    writer.write(b"Content-Type: multipart/form-data; boundary=b\r\n\r\n")
    assert b" 413 " in await reader.readline()
    writer.close()
    assert await shelf.names() == []
