import gzip
import json
import os
import re
import subprocess
import sys
from decimal import Decimal
from xml.etree import ElementTree

import pytest

from memvouch.cli.replay import command, report
from memvouch.cli.replay.kept import Share
from memvouch.cli.replay.results import Bill, Result, Step
from memvouch.settings import Compress, Modes, Settings
from tests.cli.replay import samples

ODD_NAME = "[red]$\\oops{$\x1b[2J海.jsonl"


async def test_files_and_directories_are_replayed_once_each_and_summed(run, save, tmp_path):
    named = save(samples.codex(2), "logs/a.jsonl")
    save(gzip.compress(samples.jsonl(samples.chat(2) * 2).encode()), "logs/deep/B.JSONL.GZ")
    save('{"entries": []}', "logs/index.json")
    result = await run("replay", tmp_path / "logs", named, "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, result.stderr) == (0, "")
    rows = [(file["format"], file["conversations"], file["requests"]) for file in found["files"]]
    assert rows == [("codex", 1, 2), ("chat", 2, 6)]
    assert found["total"]["with"]["tokens"] == sum(file["with"]["tokens"] for file in found["files"])
    assert "Skipped: 1 file with nothing to replay." in found["notes"]


@pytest.mark.parametrize(
    "other",
    [
        [{"name": "Ana", "role": "user"}, {"name": "Bo", "role": "assistant"}],
        {"ok": True, "messages": [{"user": "U1", "text": "Lunch?"}]},
        {"messages": {"greeting": "Hola"}},
    ],
    ids=["staff", "a tool's result", "translations"],
)
async def test_other_json_in_a_directory_is_skipped_though_it_has_a_chats_keys(run, save, tmp_path, other):
    log = save(samples.claude_code(2), "logs/a.jsonl")
    save(json.dumps(other), "logs/other.json")
    result = await run("replay", tmp_path / "logs", "--json")
    assert (result.exit_code, [each["file"] for each in json.loads(result.stdout)["files"]]) == (0, [str(log)])


async def test_whatever_is_skipped_is_counted_and_named(run, save, tmp_path):
    log = save(samples.jsonl(samples.chat(1) * 11).replace('"tool"', '"tol"'), "logs/a.jsonl")
    other = save("{}", "logs/other.json")
    found = json.loads((await run("replay", tmp_path / "logs", "--json")).stdout)
    shown = " ".join((await run("replay", tmp_path / "logs")).stdout.split())
    assert [each["file"] for each in found["skipped"]] == [str(other), *[str(log)] * 11]
    for words in "other.json: it is not", "11 parts", "a.jsonl: line 10: message 4 has an unknown role", "the other 1,":
        assert words in shown


async def test_the_table_has_the_figures_and_says_what_is_estimated(run, save):
    path = save(samples.claude_code(12, pause=900, usage={"input_tokens": 5000}))
    total = json.loads((await run("replay", path, "--keep-tokens", 500, "--json")).stdout)["total"]
    shown = " ".join((await run("replay", path, "--keep-tokens", 500)).stdout.split())
    assert f"total 12 {total['folds']} {total['without']['tokens']:,} {total['with']['tokens']:,} " in shown
    assert "saved $" in shown
    assert "estimates from a model of the provider's prompt cache" in shown
    assert "estimated from the logged usage" in shown


async def test_a_model_without_prices_gets_a_ratio_and_no_money(run, save):
    shown = (await run("replay", save(samples.chat(2)), "--model", "home-grown")).stdout
    assert "No prices are known for home-grown" in shown
    assert "1.00x" in shown
    assert "$" not in shown


@pytest.mark.parametrize(
    ("dollars", "verdict"), [((Decimal(4), Decimal(5)), "LOST $1.00"), ((None, None), "LOST 25.0%")]
)
def test_a_loss_shows_as_a_loss(capsys, dollars, verdict):
    bills = {"direct": Bill(9, 0, 4, dollars[0]), "proxied": Bill(5, 0, 5, dollars[1])}
    shares = {"names": Share(9999, 10_000), "lines": Share()}
    step = Step(model="m", state="folded", fold="break_even", folded=True, over_window=False, **bills, **shares)
    file = report.Replayed(path="a", format="chat", results=[Result([step])], timed=True, cut_line=None)
    report.print_table(report.Report(counted_with="estimate", files=[file]))
    assert re.search(rf"total .* 1\.25x .* {re.escape(verdict)} +99\.9% +-", capsys.readouterr().out)


async def test_bad_files_get_a_line_each_and_the_rest_are_replayed(run, save, tmp_path):
    good, bad = save(samples.chat(1)), save("{}\n{\n{}\n", "bad.jsonl")
    other, missing = save("{}", "other/package.json").parent, tmp_path / "missing"
    result = await run("replay", bad, missing, good, other, "--json")
    assert (result.exit_code, json.loads(result.stdout)["total"]["requests"]) == (1, 2)
    assert result.stderr.splitlines() == [
        f"memvouch: {bad}: line 2: not valid JSON",
        f"memvouch: {missing}: cannot read it: No such file or directory",
        f"memvouch: {other}: there are no logs under it",
    ]


async def test_what_a_resumed_session_copied_is_billed_once(run, save):
    old, resumed = save(samples.claude_code(3), "old.jsonl"), save(samples.claude_code(5), "resumed.jsonl")
    both, alone = [json.loads((await run("replay", *each, "--json")).stdout) for each in ((old, resumed), (resumed,))]
    assert [file["requests"] for file in both["files"]] == [3, 2]
    assert both["total"] == alone["total"]


@pytest.mark.parametrize(
    ("configured", "flag", "used"), [("shadow", None, "on"), ("strict", None, "strict"), ("off", "strict", "strict")]
)
def test_flags_outrank_settings_and_a_replay_always_folds(configured, flag, used):
    settings = command.tuned(Settings(defaults=Modes(compress=Compress(configured))), 0, flag)
    assert (settings.defaults.compress, settings.fold.keep_tokens) == (used, 0)


async def test_a_files_name_stays_text_in_the_table_and_the_plot(run, save, tmp_path):
    result = await run("replay", save(samples.chat(2), ODD_NAME), "--plot", tmp_path / "plot.SVG")
    name = ODD_NAME.replace("\x1b", " ")
    assert (result.exit_code, result.stderr) == (0, "")
    assert name in result.stdout
    assert ElementTree.parse(tmp_path / "plot.SVG").getroot().tag.endswith("svg")
    assert name in (tmp_path / "plot.SVG").read_text()


async def test_a_png_is_drawn(run, save, tmp_path):
    await run("replay", save(samples.chat(0) * 4), "--plot", tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "installed", "problem"),
    [("a.pdf", True, ".png or .svg"), ("no/a.png", True, "cannot write"), ("a.png", False, '".[plot]"')],
)
async def test_a_plot_that_cannot_be_drawn_fails_before_any_work(run, tmp_path, monkeypatch, name, installed, problem):
    if not installed:
        monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    result = await run("replay", tmp_path / "missing.jsonl", "--plot", tmp_path / name)
    [line] = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert problem in line


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_terminal_it_shows_progress_and_it_writes_no_file_and_connects_nowhere(save, tmp_path):
    guarded = """if True:
        import sys
        def guard(event, arguments):
            writes = event == "open" and arguments[2] & 3
            stores = event == "sqlite3.connect" and arguments[0] != ":memory:"
            if writes or stores or event in ("socket.connect", "socket.getaddrinfo", "os.mkdir"):
                print("forbidden:", event, arguments)
                raise OSError
        sys.addaudithook(guard)
        from memvouch.cli.main import app
        app()
    """
    path, (screen, terminal) = save(samples.chat(8)), os.openpty()
    # With no vocabulary at hand, a replay that was not offline would try to download it.
    environment = os.environ | {"TERM": "xterm", "TIKTOKEN_CACHE_DIR": str(tmp_path / "none")}
    words = [sys.executable, "-B", "-c", guarded, "replay", path.name, "--keep-tokens", "500"]
    with subprocess.Popen(words, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        drawn = b""
        while chunk := _read(screen):
            drawn += chunk
        os.close(screen)
        shown = process.stdout.read().decode()
    assert (process.returncode, "forbidden" in shown, list(tmp_path.iterdir())) == (0, False, [path])
    assert "a token was taken to be four bytes" in shown
    assert b"9/9" in drawn


def _read(screen):
    try:
        return os.read(screen, 4096)
    except OSError:  # Linux's way of saying that the other end has closed.
        return b""
