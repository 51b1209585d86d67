"""A backup is taken while serving, and a restore neither surprises a server nor undoes an erasure."""

import asyncio
import stat
import zipfile

import pytest

from tests.cli.porting.samples import zipped

FACT, OTHER = "The harbour safe opens with zanzibar 4471.", "The harbour office opens at nine."


@pytest.fixture
def path(tmp_path):
    return tmp_path / "backup.zip"


async def test_a_backup_under_load_restores_elsewhere_with_its_keys(proxy, start_proxy, here, there, path):
    before = [await proxy.remember(FACT)]
    keys, running = (await proxy.api("/keys")).json, asyncio.create_task(here.run("backup", path))
    while not running.done():
        before.append(await proxy.remember(f"Note {len(before)}."))

    await there.summary("restore", path)

    assert "signing key and all stored text" in running.result().stdout
    assert {stat.S_IMODE(each.stat().st_mode) for each in (path, *there.data.iterdir())} == {0o600}
    restored = await start_proxy(data=there.data)
    ids = [source["id"] for source in await restored.sources()]
    assert ids == before[: max(1, len(ids))]
    assert (await restored.api("/keys")).json == keys
    assert (await there.run("receipts", "verify")).exit_code == 0


async def test_a_backup_is_not_written_into_the_data_directory(proxy, here, tmp_path):
    (tmp_path / "link").symlink_to(here.data)

    for target in (here.data / "b.zip", tmp_path / "link" / "b.zip"):
        assert "erasure could not reach" in (await here.run("backup", target)).stderr
    assert not (here.data / "b.zip").exists()


async def test_a_restore_waits_for_the_server_asks_first_and_repeats_erasures(spawn_proxy, here, path):
    proxy = await spawn_proxy()
    id_, _ = await proxy.remember(FACT), await proxy.remember(OTHER)
    await here.summary("backup", path)
    await proxy.api("/forget", {"ids": [id_]})
    await proxy.remember("Said after the backup.")

    assert "stop the server" in (await here.run("restore", path, "--replace")).stderr
    await proxy.kill()
    assert "--replace destroys it" in (await here.run("restore", path)).stderr
    assert len(await here.texts()) == 2
    summary = await here.summary("restore", path, "--replace")

    assert summary["erasures_repeated"] == 1
    assert b"zanzibar" not in proxy.on_disk()
    assert await here.texts() == [OTHER]
    assert (await here.run("receipts", "verify")).exit_code == 0


async def test_a_newer_backups_erasures_hold_for_an_older_one(proxy, here, there, path):
    await proxy.remember(FACT)
    await here.summary("backup", path)
    await proxy.api("/purge", {"confirm": "default"})
    await here.summary("backup", newer := path.with_name("newer.zip"))

    await there.summary("restore", newer)
    await there.summary("restore", path, "--replace")

    assert await there.texts() == []


async def test_a_restore_keeps_a_key_that_was_rotated(proxy, here, path):
    await proxy.remember(FACT)
    await here.summary("backup", path)
    await proxy.stop()
    await here.summary("signing-key", "rotate")
    rotated = (here.data / "signing-key.pem").read_bytes()

    summary = await here.summary("restore", path, "--replace")

    assert (summary["keys_kept"], (here.data / "signing-key.pem").read_bytes()) == (["signing-key.pem"], rotated)


async def test_a_damaged_backup_changes_nothing_and_a_damaged_store_is_replaced(proxy, here, path):
    await proxy.remember(FACT)
    await here.summary("backup", path)
    await proxy.stop()
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    torn = zipped(path.with_name("torn.zip"), members | {"memvouch.db": members["memvouch.db"][:9000]})

    for bad in (torn, here.file(path.read_bytes()[:-99]), here.file("{}")):
        assert "nothing was changed" in (await here.run("restore", bad, "--replace")).stderr
    assert await here.texts() == [FACT]

    (here.data / "memvouch.db").write_bytes(b"rubbish" * 1000)
    await here.summary("restore", path, "--replace")
    assert await here.texts() == [FACT]


@pytest.mark.parametrize(
    ("changes", "said"),
    [({8: 1}, "is encrypted"), ({10: zipfile.ZIP_LZMA}, "Deflate"), ({9: 8, 46: 0xFF}, "is damaged")],
    ids=["a password", "another method", "a name that is not UTF-8"],
)
async def test_a_zip_that_cannot_be_read_is_refused_with_the_cause(here, path, changes, said):
    content = bytearray(zipped(path, {"memvouch-backup.json": "{}"}).read_bytes())
    for offset, value in changes.items():
        content[content.index(b"PK\1\2") + offset] = value

    assert said in (await here.run("restore", here.file(bytes(content)))).stderr
