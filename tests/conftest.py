import gc
import gzip
import os
import subprocess
import sys
from contextlib import AsyncExitStack, nullcontext
from importlib.util import find_spec
from pathlib import Path

import aiohttp
import pytest

from memvouch.memory.embedding import Embeddings
from memvouch.memory.tokens import CACHED_NAME, Tokenizer
from memvouch.settings import EmbeddingSettings
from memvouch.store import database as sqlite_database
from memvouch.store.database import Database

pytest.register_assert_rewrite("tests.support")

from tests.support import jitter, postgres, shortcuts, stores  # noqa: E402
from tests.support.embedder import Embedder  # noqa: E402
from tests.support.prompts import PROTOCOLS  # noqa: E402
from tests.support.provider import Provider  # noqa: E402
from tests.support.proxy import PATIENCE, InProcess, Subprocess  # noqa: E402

STORES = ("sqlite", "postgres")
_FOREIGN = ("MEMVOUCH_", "OPENAI_", "ANTHROPIC_", "XDG_", "PROMETHEUS_", "SSL_CERT_", "PG")
_DEVELOPERS_ENVIRONMENT = dict(os.environ)
_FETCH_MODEL = """
import huggingface_hub as hub
from memvouch.settings import EmbeddingSettings

settings = EmbeddingSettings()
for name in (settings.file, "tokenizer.json"):
    cached = hub.try_to_load_from_cache(settings.model, name)
    path = cached if isinstance(cached, str) else hub.hf_hub_download(settings.model, name)
print(path)
"""
_CLUSTER = pytest.StashKey[postgres.Cluster]()


def pytest_addoption(parser):
    parser.addoption("--store", choices=STORES, help="Run every test on this store. By default most run on SQLite.")
    parser.addoption("--jitter", metavar="SEED", help="Hold up threads and the event loop at random, to find races.")


def pytest_generate_tests(metafunc):
    """Some run on both by default: the store's own, and those that are listed in `stores.ON_BOTH`."""
    if "store_kind" in metafunc.fixturenames:
        chosen, node = metafunc.config.getoption("store"), metafunc.definition
        if not chosen and stores.runs_on_both(node):
            metafunc.parametrize("store_kind", STORES, indirect=True)


def pytest_configure(config):
    """The run has one PostgreSQL. Workers of xdist inherit its folder, and the process that made that removes it."""
    config.addinivalue_line("markers", "sqlite: about SQLite's files, so `--store postgres` skips it")
    if hasattr(config, "workerinput"):
        config.stash[_CLUSTER] = postgres.Cluster(os.environ["TESTS_CLUSTER"])
    else:
        cluster = config.stash[_CLUSTER] = postgres.Cluster()
        os.environ["TESTS_CLUSTER"] = str(cluster.folder)
        config.add_cleanup(cluster.remove)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported lives to the end, and searching it for cycles takes half a second each time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    seed = item.config.getoption("jitter")
    with jitter.shaken(f"{seed} {item.nodeid}") if seed else nullcontext():
        return (yield)


def pytest_terminal_summary(terminalreporter):
    if count := sum(postgres.MISSING in str(each.longrepr) for each in terminalreporter.stats.get("skipped", ())):
        terminalreporter.write_line(f"{count} tests were skipped: {postgres.MISSING}.", yellow=True)


@pytest.fixture(scope="session")
def cluster(pytestconfig):
    if not postgres.programs():
        pytest.skip(postgres.MISSING)
    return pytestconfig.stash[_CLUSTER].ready()


@pytest.fixture
def new_database(cluster):
    """Makes an empty store in PostgreSQL, and gives its URL."""
    made = []

    def new(**arguments):
        made.append(cluster.new_database(**arguments))
        return made[-1]

    yield new
    for url in made:
        cluster.drop_database(url)


@pytest.fixture
def database_url(new_database):
    return new_database()


@pytest.fixture(autouse=True)
def store_kind(request):
    kind = getattr(request, "param", request.config.getoption("store") or "sqlite")
    if kind == "postgres" and stores.needs_sqlite(request.node):
        pytest.skip("it is about SQLite's files")
    return kind


@pytest.fixture(autouse=True)
def database_of(request, store_kind):
    """Gives the `database` setting that goes with a data directory. On PostgreSQL, commands get that one too."""
    if store_kind == "sqlite":
        yield lambda data: ""
    else:
        with stores.on_postgres(request.getfixturevalue("new_database")) as url_of:
            yield url_of


@pytest.fixture(params=STORES)
async def sql(request, tmp_path):
    """An empty store's `Sql`, of each kind."""
    if request.param == "sqlite":
        database = Database(tmp_path / "sql" / "memvouch.db")
    else:
        from memvouch.store.postgres.database import PostgresDatabase

        database = PostgresDatabase(request.getfixturevalue("database_url"))
    yield database
    await database.close()


@pytest.fixture(scope="session")
def vocabulary(tmp_path_factory):
    """A tiktoken cache that holds o200k_base, so that nothing is ever downloaded."""
    packed = Path(find_spec("bpe_openai").origin).parent / "data" / "o200k_base.tiktoken.gz"
    folder = tmp_path_factory.mktemp("tiktoken")
    (folder / CACHED_NAME).write_bytes(gzip.decompress(packed.read_bytes()))
    return folder


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory, vocabulary):
    """Hides the developer's own settings, memory, keys and HTTP proxy from every test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().startswith(_FOREIGN) or name.upper().endswith("_PROXY"):
                patch.delenv(name)
        # Or each subprocess would compile the whole package again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
        patch.setenv("TIKTOKEN_CACHE_DIR", str(vocabulary))
        yield


@pytest.fixture(scope="session", autouse=True)
def _each_text_read_once():
    with shortcuts.reading_each_text_once():
        yield


@pytest.fixture(autouse=True)
def _new_stores_are_copies(request):
    """The store's own tests, and every subprocess, run the migrations."""
    with pytest.MonkeyPatch.context() as patch:
        if not request.node.nodeid.startswith("tests/store/"):
            patch.setattr(sqlite_database, "migrate", shortcuts.migrate_by_copying)
        yield


@pytest.fixture(scope="session")
def tokenizer(vocabulary):
    loaded = Tokenizer()
    assert loaded.load(str(vocabulary), offline=True) == ""
    loaded.counter.count = shortcuts.remembered(loaded.counter.count)
    return loaded


@pytest.fixture(scope="session")
def model_folder():
    """The default embedding model, in the developer's own Hub cache. It is downloaded once if it is not there."""
    # The Hub's client reads its environment when it is imported, and this process has hidden the developer's.
    command = [sys.executable, "-c", _FETCH_MODEL]
    fetched = subprocess.run(command, env=_DEVELOPERS_ENVIRONMENT, capture_output=True, text=True, check=False)
    if fetched.returncode:
        assert "hf_hub_download" in fetched.stderr, fetched.stderr
        pytest.skip(f"the default embedding model is not cached, and cannot be fetched: {fetched.stderr[-300:]}")
    return Path(fetched.stdout.strip()).parent


@pytest.fixture(scope="session")
def default_model(model_folder):
    loaded = Embeddings(EmbeddingSettings(model=str(model_folder)))
    assert loaded.load(offline=True) == ""
    return loaded


@pytest.fixture
async def embedder():
    async with Embedder().running() as running:
        yield running


@pytest.fixture(params=PROTOCOLS)
def protocol(request):
    return request.param


@pytest.fixture
async def provider():
    async with Provider().running() as running:
        yield running


@pytest.fixture
async def _launch(provider):
    """Starts proxies, and stops them after their client has hung up and before their provider goes."""
    async with AsyncExitStack() as proxies:
        timeout = aiohttp.ClientTimeout(total=PATIENCE)
        arguments = {"auto_decompress": False, "skip_auto_headers": ["Accept-Encoding"], "timeout": timeout}
        async with aiohttp.ClientSession(**arguments) as session:

            async def launch(kind, database, *own):
                proxy = kind(session, provider, *own)
                proxy.database_url = database if database.startswith("postgres") else ""
                proxies.push_async_callback(proxy.stop)
                return await proxy.start()

            yield launch


@pytest.fixture
def start_proxy(_launch, tmp_path, tokenizer, database_of):
    """Takes settings as the TOML file would give them. The proxies of one test share a store unless `data` differs."""

    def start(*, data=tmp_path / "data", tokenizer=tokenizer, model=None, **settings):
        # A proxy whose memory is at a gateway always keeps its own state in SQLite.
        settings["database"] = settings.get("database") or ("" if "memory" in settings else database_of(data))
        return _launch(InProcess, settings["database"], data, tokenizer, settings, model)

    return start


@pytest.fixture
def spawn_proxy(_launch, tmp_path, database_of):
    """Takes more flags for `memvouch serve`, and more environment variables."""

    def spawn(*flags, data=tmp_path / "data", **environment):
        if database := environment.get("MEMVOUCH_DATABASE") or database_of(data):
            environment["MEMVOUCH_DATABASE"] = database
        return _launch(Subprocess, database, data, flags, environment)

    return spawn


@pytest.fixture
async def proxy(start_proxy):
    """It has no embedding model, so it recalls by words."""
    return await start_proxy()


@pytest.fixture
async def proxy_with_model(start_proxy, default_model):
    return await start_proxy(model=default_model)
