"""How long recall takes in a large memory, and how soon a new note is found by meaning.

    python -m tests.benchmarks.recall_speed [--sources 10000 100000] [--queries 300] [--partitions 1] [--keep FOLDER]

The sources are generated: words from the model's vocabulary, drawn with Zipf's law, in conversations of twenty
messages. To embed them all would take too long, so only --themes texts are embedded. Each source keeps most of one
theme's words, and its vector is that theme's with noise added. They are not read for facts or dates, so no recall
here follows a change. Queries are embedded by the real model, and that time is included.

With --partitions, the sources are divided among so many, and each query goes to one at random.
With --keep, each store is built once in that folder, and a copy of it is measured.
"""

import argparse
import asyncio
import json
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import aiohttp
import numpy as np

from memvouch.cli import assembly, serve
from memvouch.evidence import days, words
from memvouch.evidence.sources import Authority, Kind, Lane, Source
from memvouch.memory.embedding import local
from memvouch.settings import ENGLISH_MODEL, EmbeddingSettings, LanePolicy
from memvouch.store import Batch
from memvouch.store.index import Analysis, Passage
from tests.benchmarks import rig
from tests.support.provider import Provider
from tests.support.proxy import InProcess

VOCABULARY, WORDS_A_SOURCE, WORDS_A_QUERY, MESSAGES_A_CONVERSATION = 15_000, 24, 7, 20
KEPT_SHARE, NOISE = 0.7, 0.6
BATCH, WARM_UP, PATIENCE = 2000, 10, 60
# No question shares a search term with its note.
PARAPHRASES = {
    "My physician is Okafor.": "Who is my doctor?",
    "Our automobile is a Skoda.": "What is our car?",
    "My attorney is Lindqvist.": "Who is my lawyer?",
    "Our sofa is turquoise.": "What about our couch?",
    "My bicycle is a Brompton.": "What is my bike?",
}


class Figures(NamedTuple):
    """Times are in milliseconds."""

    sources: int
    admitted: float
    first: float
    median: float
    p95: float
    median_cpu: float
    median_over_http: float
    until_found_by_meaning: float


class Corpus:
    def __init__(self, model, themes):
        _, tokenizer = local.locate(EmbeddingSettings(model=model), offline=True, on_download=lambda: None)
        known = json.loads(tokenizer.read_text("utf-8"))["model"]["vocab"]
        # A WordPiece vocabulary lists the commonest words first.
        whole = (word for word in sorted(known, key=known.get) if word.isascii() and word.isalpha() and len(word) > 1)
        self._words, self.random = np.array(list(whole)[:VOCABULARY]), np.random.default_rng(0)
        self.themes = self._drawn(themes)

    def _drawn(self, count):
        odds = 1 / np.arange(1, len(self._words) + 1)
        return self.random.choice(len(self._words), (count, WORDS_A_SOURCE), p=odds / odds.sum())

    def texts(self, rows):
        return [" ".join(row) + "." for row in self._words[rows].tolist()]

    def variations(self, themes):
        kept = self.random.random((len(themes), WORDS_A_SOURCE)) < KEPT_SHARE
        return self.texts(np.where(kept, self.themes[themes], self._drawn(len(themes))))


def source_id(number):
    return f"src_{number:016x}"


def partition_of(number, count, partitions):
    return f"p{number * partitions // count}"


def analysed(scope, number, text, now):
    place, said_at = number % MESSAGES_A_CONVERSATION, now - 60 * number
    authority, parent = (Authority.USER, Authority.ASSISTANT)[place % 2], source_id(number - 1) if place else ""
    source = Source(source_id(number), text, authority, Lane.CAPTURED, Kind.MESSAGE, said_at, parent=parent)
    return Analysis(scope, source, [Passage((0, len(text)), words.index_terms(text), days.of_passage(said_at, ()))])


@asynccontextmanager
async def running(data, models):
    async with Provider().running() as provider, aiohttp.ClientSession() as session:
        proxy = await InProcess(session, provider, data, models[0], {}, models[1]).start()
        try:
            yield proxy
        finally:
            await proxy.stop()


async def embedded_themes(corpus, embeddings):
    themes = [(text, "") for text in corpus.texts(corpus.themes)]
    vectors = await embeddings.of_passages(await embeddings.ready(), themes)
    # Random words may pass for another language, and get no vector.
    corpus.themes = corpus.themes[[vector is not None for vector in vectors]]
    return np.stack([vector for vector in vectors if vector is not None])


async def build(data, models, count, options):
    """Writes to the store with the proxy stopped, or it would start to embed."""
    corpus, identity = Corpus(options.model, options.themes), models[1].identity
    theme_vectors = await embedded_themes(corpus, models[1])
    names = [partition_of(number, count, options.partitions) for number in range(count)]
    async with running(data, models) as proxy:
        scopes = {name: await proxy.memory.journal.scope(name) for name in dict.fromkeys(names)}
    store, now = assembly.open_store(proxy.settings), time.time()
    themes = corpus.random.integers(len(theme_vectors), size=count)
    for start in range(0, count, BATCH):
        texts = enumerate(corpus.variations(themes[start : start + BATCH]), start)
        analyses = [analysed(scopes[names[number]], number, text, now) for number, text in texts]
        for scope, own in groupby(analyses, key=lambda each: each.scope):
            sources = [each.source for each in own]
            await store.commit(scope, Batch(sources=sources, to_index=[each.id for each in sources]), PATIENCE)
        await store.index.add(analyses, PATIENCE)
        while batch := await store.index.unembedded(identity, sys.maxsize, PATIENCE):
            vectors = theme_vectors[[themes[int(each.source.id.removeprefix("src_"), 16)] for each in batch]]
            vectors += corpus.random.normal(0, NOISE / vectors.shape[1] ** 0.5, vectors.shape)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            made = [(each.passage, vector) for each, vector in zip(batch, vectors, strict=True)]
            await store.index.add_vectors(identity, made, PATIENCE)
    await store.close()


async def questions(memory, count, partitions, how_many):
    """Each is a partition, and a run of words from one of its sources."""
    random, asked = np.random.default_rng(1), []
    for number in random.integers(count, size=how_many).tolist():
        partition, start = partition_of(number, count, partitions), random.integers(WORDS_A_SOURCE - WORDS_A_QUERY)
        said = (await memory.source(partition, source_id(number))).text.split()
        asked.append((partition, " ".join(said[start : start + WORDS_A_QUERY]) + "?"))
    return asked


async def timed(work, inputs):
    """The results of `work`, the milliseconds that each took, and those that the process spent on a CPU."""
    results, times = [], []
    for each in inputs:
        start, cpu = time.perf_counter(), time.process_time()
        results.append(await work(*each))
        times.append((time.perf_counter() - start, time.process_time() - cpu))
    return results, *(1000 * np.array(times).T)


async def measure(proxy, count, options):
    async def recall(partition, query):
        verdict = await proxy.memory.recall(partition, proxy.memory.inquiry(query, LanePolicy.EXPLICIT_FIRST, ""))
        return bool(verdict.admitted)

    async def over_http(partition, query):
        return [
            each["sources"]
            for each in (await proxy.api("/recall", {"query": query}, partition=partition)).json["evidence"]
        ]

    async def until_found(note, question):
        id_ = await proxy.remember(note, partition="p0")
        async with asyncio.timeout(PATIENCE):
            while [id_] not in await over_http("p0", question):  # noqa: ASYNC110
                await asyncio.sleep(0.002)

    if (status := await proxy.status(partition="p0"))["pending"] or not status["sources"]:
        sys.exit(f"the store was not filled: {status}")
    asked = await questions(proxy.memory, count, options.partitions, WARM_UP + 2 * options.queries)
    _, (first, *_), _ = await timed(recall, asked[:WARM_UP])
    admitted, times, cpu = await timed(recall, asked[WARM_UP::2])
    _, http_times, _ = await timed(over_http, asked[WARM_UP + 1 :: 2])
    _, waits, _ = await timed(until_found, PARAPHRASES.items())
    median, *others = map(statistics.median, (times, cpu, http_times, waits))
    return Figures(count, statistics.mean(admitted), first, median, np.percentile(times, 95), *others)


async def copy_of_store(folder, models, count, options):
    """Measuring saves notes, so a store that is kept is never measured itself."""
    data = Path(folder) / "data"
    kept = options.keep and options.keep / f"{count}-{options.partitions}-{options.themes}"
    if kept and kept.is_dir():
        return shutil.copytree(kept, data)
    await build(data, models, count, options)
    if kept:
        shutil.copytree(data, kept.with_suffix(".part"), dirs_exist_ok=True).rename(kept)
    return data


async def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sources", nargs="+", type=int, default=(10_000, 100_000))
    parser.add_argument("--queries", type=int, default=300)
    parser.add_argument("--partitions", type=int, default=1)
    parser.add_argument("--themes", type=int, default=1000, help="how many texts are really embedded")
    parser.add_argument("--model", default=ENGLISH_MODEL, help="the default model, or a folder that holds it")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where stores are kept between runs")
    options = parser.parse_args(arguments)
    if min(*options.sources, options.queries, options.themes, options.partitions) < 1:
        parser.error("each count must be at least 1")
    models, measured = rig.models(options.model), []
    print(f"Stored vectors are derived from about {options.themes:,} real ones. Times are in milliseconds.")
    print("  ".join(Figures._fields))
    for count in options.sources:
        with tempfile.TemporaryDirectory() as folder:
            async with running(await copy_of_store(folder, models, count, options), models) as proxy:
                measured.append(await measure(proxy, count, options))
        print(
            "  ".join(f"{round(value, 2):>{len(name)}}" for name, value in measured[-1]._asdict().items()), flush=True
        )
    return measured


if __name__ == "__main__":
    serve.run(main())
