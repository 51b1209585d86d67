"""The documentation and the sample settings name what the code has, and their links lead somewhere."""

import re
import tomllib
from pathlib import Path
from typing import get_args, get_origin

import msgspec
import pytest
import typer

from memvouch.cli.explain import words
from memvouch.cli.main import app
from memvouch.gateway.options import Options
from memvouch.settings import HOSTED_ROUTES, Modes, Section, Settings, loading

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "config" / "local.toml"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONFIGURATION = (ROOT / "docs" / "configuration.md").read_text("utf-8")
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def defaults(section=Settings, prefix=""):
    """Each setting's full name, such as `upstreams.NAME.private`, and its default."""
    found = {}
    for field in msgspec.structs.fields(section):
        if get_origin(field.type) is dict:
            found |= defaults(get_args(field.type)[1], f"{prefix}{field.name}.NAME.")
        elif isinstance(field.default, Section):
            found |= defaults(field.type, f"{prefix}{field.name}.")
        else:
            found[prefix + field.name] = field.default
    return found


def keys(table, prefix=""):
    for key, value in table.items():
        yield from keys(value, f"{prefix}{'NAME' if prefix else key}.") if isinstance(value, dict) else [prefix + key]


def flags(command):
    yield from (flag for parameter in command.params for flag in parameter.opts if flag.startswith("--"))
    for subcommand in getattr(command, "commands", {}).values():
        yield from flags(subcommand)


def loaded(text, folder):
    (folder / "settings.toml").write_text(text, "utf-8")
    return loading.load({"config": str(folder / "settings.toml")}, {})


def uncommented():
    """In the sample, prose has a space after its `#`, and a setting has none."""
    return re.sub(r"^#(?=\S)", "", SAMPLE.read_text("utf-8"), flags=re.MULTILINE)


def prose(page):
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_the_sample_loads_and_changes_nothing(tmp_path):
    assert loading.load({"config": str(SAMPLE)}, {}) == loaded("", tmp_path)


def test_the_sample_names_every_setting():
    assert set(keys(tomllib.loads(uncommented()))) == set(defaults())


def test_the_samples_examples_load_and_its_modes_are_the_built_in_ones(tmp_path):
    built_in = {name: getattr(Options(partition=""), name) for name in Modes.__struct_fields__}

    assert loaded(uncommented(), tmp_path).defaults == Modes(**built_in)


def test_the_configuration_page_names_every_setting():
    assert [name for name in defaults() if f"`{name}`" not in CONFIGURATION] == []


def test_the_configuration_page_gives_each_default():
    stated = {
        name: value for name, value in defaults().items() if value not in (None, "", msgspec.NODEFAULT, HOSTED_ROUTES)
    }
    rows = [f"| `{name}` | `{msgspec.json.encode(value).decode()}` |" for name, value in stated.items()]

    assert [row for row in rows if row not in CONFIGURATION] == []


def test_the_configuration_page_names_every_flag_and_no_other():
    assert set(re.findall(r"--[a-z][a-z-]*", CONFIGURATION)) == set(flags(typer.main.get_command(app)))


def test_the_configuration_page_names_every_variable_and_no_other():
    variables = {f"MEMVOUCH_{name.upper()}" for name in (*loading._VARIABLES, "config", "partition", "url", "api_key")}

    assert set(re.findall(r"MEMVOUCH_[A-Z_]+", CONFIGURATION)) == variables


def test_the_configuration_pages_examples_load(tmp_path):
    examples = [text for language, text in CODE_BLOCK.findall(CONFIGURATION) if language == "toml"]

    assert examples
    assert all(loaded(text, tmp_path) != loaded("", tmp_path) for text in examples)


def test_every_word_that_a_receipt_can_carry_is_on_some_page():
    everything = "".join(map(prose, PAGES))
    known = words.STATES | words.GATES | words.FOLDS | words.WARNINGS | words.OUTCOMES | words.GRADES

    assert [word for word in known if f"`{word}`" not in everything] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in prose(PAGES[0])] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))

    assert [link for link in links if not resolves(link, page)] == []


def test_pages_that_code_and_settings_refer_to_exist():
    patterns = ("proxy/**/*.py", "proxy/**/*.js", "tests/**/*.py", "config/*", "deploy/*")
    text = "".join(file.read_text("utf-8") for pattern in patterns for file in ROOT.glob(pattern))
    links = set(re.findall(r"(?<![\w/])docs/\w+\.md(?:#[\w-]+)?", text))

    assert links
    assert [link for link in links if not resolves(link, PAGES[0])] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`((?:\w+/)+\w+\.py)`", prose(page))

    assert [name for name in named if not any((base / name).exists() for base in (ROOT, ROOT / "proxy/memvouch"))] == []
