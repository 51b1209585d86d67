"""`memvouch documents`, `memvouch sync`, and documents in an export."""

import asyncio
import json
import os
import shutil

import pytest

from memvouch.cli.documents import scanning, syncing
from memvouch.cli.projects import partition_of
from memvouch.cli.verbs.access import Access
from memvouch.memory.documents.errors import ConflictError
from memvouch.memory.documents.service import Documents
from tests.support import files
from tests.support.files import Shelf
from tests.support.proxy import eventually

KILN = "The kiln fires on Tuesdays."
SECTIONS = [f"# Part {number}\n{f'Glaze {number} is on its shelf. ' * 12}\n" for number in range(3)]


@pytest.fixture
def command(run, tmp_path):
    async def summary(*arguments, fails=False, data="data"):
        result = await run(*arguments, "--json", "--data", tmp_path / data, MEMVOUCH_OFFLINE="1")
        assert result.exit_code == int(fails), result.output
        return json.loads(result.stdout) if result.stdout else result.stderr

    return summary


@pytest.fixture
def notes(tmp_path):
    return write(tmp_path / "notes", {"kiln.md": KILN, "yard/plan.TXT": "Project Quokka ships in May."})


def write(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def actions(summary):
    return {each["name"]: each["action"] for each in summary["changes"]}


async def test_add_list_and_remove(command, notes):
    write(notes, {"locked.pdf": files.pdf(KILN, password="x")})

    added = await command("documents", "add", *(notes / name for name in ("locked.pdf", "none", "kiln.md")), fails=True)

    assert [each["action"] for each in added["changes"]] == ["failed", "failed", "added"]
    assert "encrypted" in added["changes"][0]["detail"]
    assert "nothing was erased" in await command("documents", "remove", "kiln.md", "other", fails=True)
    assert (await command("documents", "remove", "kiln.md"))["receipt"]["counters"]["sources"] == 1
    assert [(each["name"], each["status"]) for each in await command("documents")] == [("locked.pdf", "failed")]


async def test_sync_follows_the_folder(command, notes, proxy, tmp_path):
    shelf = Shelf(proxy)
    await shelf.put("Not from the folder.", "notes/own.md")
    assert (await command("sync", notes, "--dry-run", data="none"))["counts"] == {"added": 2}
    assert not (tmp_path / "none").exists()
    first = await command("sync", notes)
    assert actions(first) == {"notes/kiln.md": "added", "notes/yard/plan.TXT": "added"}

    (notes / "kiln.md").rename(notes / "oven.md")
    shutil.rmtree(notes / "yard")
    write(notes, {"new.md": "Gate code is 7731."})
    expected = {"notes/new.md": "added", "notes/oven.md": "renamed", "notes/yard/plan.TXT": "erased"}
    assert actions(await command("sync", notes, "--dry-run")) == actions(await command("sync", notes)) == expected

    [evidence] = await proxy.recall("When does the kiln fire?")
    assert (evidence["document"]["id"], evidence["document"]["name"]) == (first["changes"][0]["id"], "notes/oven.md")
    assert b"Quokka" not in proxy.on_disk()
    await proxy.forget({"text": "Gate code is 7731."})
    write(notes, {"oven.md": "The kiln fires on Fridays.", "own.md": "Mine."})
    expected = {"notes/new.md": "skipped", "notes/oven.md": "replaced", "notes/own.md": "failed"}
    assert actions(await command("sync", notes, fails=True)) == expected
    assert sorted(await shelf.names()) == ["notes/oven.md", "notes/own.md"]


async def test_a_folder_that_is_gone_empty_or_unreadable_wipes_nothing(command, notes, monkeypatch):
    await command("sync", notes)
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("yard"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert actions(await command("sync", notes, fails=True)) == {"notes/yard": "failed"}
    shutil.rmtree(notes)
    assert "nothing was changed" in await command("sync", notes, fails=True)
    notes.mkdir()
    assert "--force" in (await command("sync", notes, fails=True))["changes"][0]["detail"]

    assert (await command("sync", notes, "--force"))["counts"] == {"erased": 2}


def test_hidden_ignored_linked_and_other_files_are_left(notes, tmp_path):
    left = [".hidden.md", ".git/a.md", "node_modules/a.md", "~$open.docx", "a.png", "drafts/a.md", "yard/x.secret.md"]
    write(notes, dict.fromkeys([*left, "yard/kept.secret.md"], "a"))
    write(notes, {".gitignore": "\ufeffdrafts/\r\n*.secret.md\r\n", "yard/.memvouchignore": "!kept.secret.md"})
    (notes / "link.md").symlink_to(write(tmp_path, {"outside.md": "a"}) / "outside.md")
    (notes / "loop").symlink_to(notes)
    os.mkfifo(notes / "pipe.md")

    found = scanning.scan(notes)

    assert sorted(found.files) == ["kiln.md", "yard/kept.secret.md", "yard/plan.TXT"]
    assert found.links == {"link.md", "loop"}


async def test_watching_outlasts_a_folder_that_goes_away(proxy, notes, monkeypatch, capsys):
    monkeypatch.setattr(syncing, "POLL_SECONDS", 0.01)
    folder = syncing.Folder(Access(proxy.memory, "default", "", ""), notes, syncing.Asked(folder=str(notes)))
    watching = asyncio.create_task(folder.watch(None, as_json=False))

    async def holds(*names):
        return sorted(await Shelf(proxy).names()) == [f"notes/{name}" for name in names]

    try:
        await eventually(lambda: holds("kiln.md", "yard/plan.TXT"))
        away = notes.rename(notes.with_name("away"))
        await eventually(lambda: "still watching" in capsys.readouterr().err)
        assert await holds("kiln.md", "yard/plan.TXT")
        (away / "kiln.md").unlink()
        write(away, {"new.md": "New."}).rename(notes)
        await eventually(lambda: holds("new.md", "yard/plan.TXT"))
    finally:
        watching.cancel()
        await asyncio.gather(watching, return_exceptions=True)


async def test_an_export_carries_the_present_version(command, proxy, start_proxy, tmp_path):
    shelf, export, again = Shelf(proxy), tmp_path / "export.jsonl", tmp_path / "again.jsonl"
    await shelf.put("".join(["# Quokka\n" + "Old. " * 50 + "\n", *SECTIONS[1:]]), "glazes.md", metadata={"room": 4})
    glazes = await shelf.put("".join(SECTIONS), "glazes.md")
    await shelf.put("", "empty.md")
    await proxy.request("POST", "/v3/documents", json={"content": "I am vegetarian."})
    await command("export", export)
    await command("export", tmp_path / "pages", "--markdown")

    for _ in range(2):
        await command("import", export, "--no-vectors", data="other")
    await command("export", again, data="other")

    assert again.read_bytes() == export.read_bytes()
    assert b"Quokka" not in export.read_bytes()
    page = (tmp_path / f"pages/default/documents/{glazes['id']}.md").read_text()
    assert page.index("glazes.md") < page.index("Part 0") < page.index("Part 1") < page.index("Part 2")
    other = Shelf(await start_proxy(data=tmp_path / "other"))
    assert await other.ok("GET", f"/{glazes['id']}") == await shelf.ok("GET", f"/{glazes['id']}")
    assert await other.text(glazes) == "".join(SECTIONS)


async def test_an_import_neither_mixes_versions_nor_undoes_an_erasure(command, proxy, tmp_path):
    shelf, other, export = Shelf(proxy), Shelf(proxy, "other"), tmp_path / "export.jsonl"
    kiln = await shelf.put(KILN, "kiln.md")
    await command("export", export)
    await other.put("The kiln fires on Fridays.", "kiln.md")

    await command("import", export, "--no-vectors", "--partition", "other")
    assert await proxy.texts(partition="other") == ["The kiln fires on Fridays."]
    await shelf.ok("DELETE", f"/{kiln['id']}")
    assert (await command("import", export, "--no-vectors"))["sources"]["erased"] == 1
    assert await shelf.names() == []
    await command("import", export, "--no-vectors", "--include-erased")
    assert await shelf.text(kiln) == KILN


async def test_the_partition_is_chosen_as_for_the_other_verbs(command, notes, monkeypatch):
    monkeypatch.chdir(notes)
    await command("sync", notes, "--project")
    assert await command("documents") == []

    monkeypatch.setenv("MEMVOUCH_PARTITION", partition_of(notes))
    await command("documents", "remove", "notes/kiln.md")
    await command("documents", "add", notes / "kiln.md")

    monkeypatch.setenv("MEMVOUCH_PARTITION", "other")
    listed = await command("documents", "--project", "list")
    assert [each["name"] for each in listed] == ["kiln.md", "notes/yard/plan.TXT"]


async def test_a_file_that_another_upload_overtakes_fails_by_itself(command, notes, monkeypatch):
    async def overtaken(*_):
        raise ConflictError("the document was replaced or deleted during this upload")

    monkeypatch.setattr(Documents, "put", overtaken)

    assert actions(await command("documents", "add", notes / "kiln.md", fails=True)) == {"kiln.md": "failed"}
