import re
from pathlib import Path

import pytest

from memvouch.settings import Api, Compress, Recall, SettingsError, UpstreamSettings
from memvouch.settings.loading import default_config, load

SAMPLE = """\
# Réglages
port = 9000

[upstreams.Local]
base_url = "http://127.0.0.1:11434/v1"
api = "openai"
private = true

[partitions."Zoë/app"]
compress = "strict"
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def from_file(tmp_path):
    def read(content, flags=None, **environment):
        path = tmp_path / "settings.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load({"config": str(path), **(flags or {})}, environment)

    return read


def test_no_flag_is_needed(home):
    settings = load({"port": None, "config": None}, {})
    assert (settings.host, settings.port, settings.workers, settings.offline) == ("127.0.0.1", 8484, 1, False)
    assert Path(settings.data).is_relative_to(home)


def test_flags_outrank_variables_which_outrank_the_file(from_file):
    assert from_file("port = 1").port == 1
    assert from_file("port = 1", MEMVOUCH_PORT="").port == 1
    assert from_file("port = 1", {"port": None}, MEMVOUCH_PORT=" 2 ").port == 2
    assert from_file("port = 1", {"port": 0}, MEMVOUCH_PORT="2").port == 0
    assert from_file("offline = true", MEMVOUCH_OFFLINE="0").offline is False


def test_which_file_is_read(tmp_path):
    default_config().parent.mkdir(parents=True)
    for port, path in enumerate((default_config(), tmp_path / "a.toml", tmp_path / "b.toml"), 1):
        path.write_text(f"port = {port}")
    named = {"MEMVOUCH_CONFIG": str(tmp_path / "a.toml")}
    assert [load({}, {}).port, load({}, named).port, load({"config": str(tmp_path / "b.toml")}, named).port] == [
        1,
        2,
        3,
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_as_any_editor_saves_it(from_file, encoding, newline):
    settings = from_file(SAMPLE.replace("\n", newline).encode(encoding))
    assert settings.port == 9000
    assert settings.upstreams == {
        "Local": UpstreamSettings(base_url="http://127.0.0.1:11434/v1", api=Api.OPENAI, private=True)
    }
    assert settings.partitions["Zoë/app"].compress is Compress.STRICT


def test_keys_and_choices_in_capitals(from_file):
    assert from_file('[Defaults]\nRECALL = "Off"').defaults.recall is Recall.OFF


def test_paths_in_a_file_are_relative_to_it(from_file, tmp_path, home):
    settings = from_file('data = "memory"\nca_bundle = "~/ca.pem"\ndatabase = "sqlite:///m.db"')
    assert (settings.data, settings.ca_bundle) == (str(tmp_path / "memory"), str(home / "ca.pem"))
    assert settings.database == f"sqlite:///{tmp_path / 'm.db'}"
    assert from_file('database = "sqlite:////srv/m.db"').database == "sqlite:////srv/m.db"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("prot = 1", "unknown key `prot`; did you mean `port`?"),
        ("[recall]\nbudget-tokens = 1", "unknown key `recall.budget-tokens`; did you mean `budget_tokens`?"),
        ("[partitions.ines]\nzebra = 1", "unknown key `partitions.ines.zebra`"),
        ("[fold]\nport = 1", "unknown key `fold.port`"),
        ("[models.gpt-5.6]\ninput = 1", "unknown key `models.gpt-5.6`; a name with a dot in it needs quotes"),
        ('[models."gpt-5.6"]\ninput = -1', "`models.gpt-5.6.input`"),
        ('port = "80"', "`port`: Expected `int`, got `str`"),
        ("port = 65536", "`port`: Expected `int` <= 65535"),
        ("workers = true", "`workers`"),
        ("data = 2030-05-06", "`data`"),
        ('allowed_hosts = "yard.test"', "`allowed_hosts`"),
        ('recall = "off"', "`recall`: Expected `object`"),
        ("[recall]\nmin_relevance = nan", "`recall.min_relevance`"),
        ("[defaults]\ncapture = false", "`defaults.capture` must be one of: on, off"),
        ("[upstreams.local]\nprivate = true", "`upstreams.local`: Object missing required field `base_url`"),
        ('[[upstreams]]\nbase_url = "x"', "`upstreams`: Expected `object`"),
        ("port = 1\nPort = 2", "`Port` is set twice"),
        ("port = 1\nhost = localhost", "line 2"),
        pytest.param("#" * (1 << 21), "1 MiB at most", id="huge"),
        pytest.param("a = " + "[" * 5000, "", id="deep"),
        (b"\x89PNG\x81", ""),
    ],
)
def test_a_wrong_file_is_an_error_that_names_it_and_the_key(from_file, content, complaint):
    with pytest.raises(SettingsError, match=rf"settings\.toml: .*{re.escape(complaint)}"):
        from_file(content)


@pytest.mark.parametrize("name", ["missing.toml", "."])
def test_a_file_that_was_named_must_be_readable(tmp_path, name):
    with pytest.raises(SettingsError, match="cannot read"):
        load({"config": str(tmp_path / name)}, {})


@pytest.mark.parametrize(("text", "offline"), [("1", True), ("TRUE", True), ("yes", True), ("Off", False)])
def test_a_switch_in_a_variable(text, offline):
    assert load({}, {"MEMVOUCH_OFFLINE": text}).offline is offline


def test_a_list_in_a_variable():
    assert load({}, {"MEMVOUCH_ALLOWED_HOSTS": "a.test, b.test"}).allowed_hosts == ("a.test", "b.test")


@pytest.mark.parametrize(
    ("flags", "environment", "named"),
    [
        ({}, {"MEMVOUCH_PORT": "eighty"}, "MEMVOUCH_PORT"),
        ({}, {"MEMVOUCH_OFFLINE": "maybe"}, "MEMVOUCH_OFFLINE"),
        ({"workers": 0}, {}, "--workers"),
        ({"data": "~no-such-user/memory"}, {}, "`data`"),
        ({"data": "a\0b"}, {}, "`data`"),
        ({"config": "~no-such-user/a.toml"}, {}, "`config`"),
    ],
)
def test_a_wrong_flag_or_variable_is_named(flags, environment, named):
    with pytest.raises(SettingsError, match=named):
        load(flags, environment)


def test_the_settings_of_a_partition_hold_for_all_beneath_it(from_file):
    settings = from_file('[partitions.team]\nkeep_tokens = 1\n[partitions."team/ana"]\nkeep_tokens = 2')

    assert [settings.value_for(name, "keep_tokens") for name in ("team/ana/x", "team/bo/x")] == [2, 1]
    assert settings.value_for("team/ana/x", "keep_tokens", "team") == 2
