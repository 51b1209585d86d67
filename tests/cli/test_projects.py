"""Which folders are one project."""

import os
import re
import subprocess

import pytest

from memvouch.cli.projects import partition_of


def git(folder, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *settings, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def repository(folder, *flags):
    git(folder, "init", *flags)
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def test_folders_worktrees_submodules_and_links_of_a_project_share_its_partition(tmp_path):
    shop = tmp_path / "shop"
    before_git = partition_of(shop)
    repository(shop)
    git(shop, "worktree", "add", tmp_path / "fix")
    git(shop, "submodule", "add", repository(tmp_path / "library"), "vendor/library")
    (tmp_path / "fix/web").mkdir()
    (tmp_path / "fix/web/package.json").write_text("{}")
    (tmp_path / "link").symlink_to(shop / "vendor")

    places = [shop, tmp_path / "fix", tmp_path / "fix/web", shop / "vendor/library", tmp_path / "link"]

    assert {partition_of(place) for place in places} == {before_git}
    assert re.fullmatch("shop-[0-9a-f]{8}", before_git)
    assert partition_of(repository(tmp_path / "other/shop")) != before_git


def test_worktrees_of_a_repository_that_is_kept_elsewhere_share_its_partition(tmp_path):
    main = repository(tmp_path / "main", "--separate-git-dir", tmp_path / "shop.git")
    git(main, "worktree", "add", tmp_path / "fix")

    assert partition_of(main) == partition_of(tmp_path / "fix")
    assert partition_of(main).startswith("shop-")


def test_a_repository_at_home_does_not_join_the_projects_under_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".git").mkdir()
    (tmp_path / "notes").mkdir()
    (tmp_path / "shop/src").mkdir(parents=True)
    (tmp_path / "shop/pyproject.toml").touch()
    (tmp_path / "shop/src/.git").write_bytes(b"\xff\0 not a pointer")

    assert partition_of(tmp_path / "shop/src") == partition_of(tmp_path / "shop") != partition_of(tmp_path / "notes")


@pytest.mark.parametrize("name", ["Café 東京", "a%2Fb?c#d", "x" * 250, "...", os.fsdecode(b"caf\xe9"), "two\nlines"])
def test_any_folder_name_gives_a_plain_partition(tmp_path, name):
    assert re.fullmatch(r"\w[\w.-]{0,60}-[0-9a-f]{8}", partition_of(tmp_path / name))


@pytest.mark.parametrize(
    "words", ["status --project --data data", "mcp --offline --data data", "wrap --data data true"]
)
async def test_a_folder_that_was_removed_is_named_as_the_cause(run, tmp_path, monkeypatch, words):
    (gone := tmp_path / "fix").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()

    result = await run(*words.split())

    assert result.exit_code
    assert "the current folder no longer exists" in result.stderr
