"""Turns text into vectors, once a model is there. Until then, and whenever it fails, recall goes by words."""

import logging
import threading
import time
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from memvouch.evidence import secrets, words
from memvouch.memory import heap, loaders
from memvouch.memory.embedding import local
from memvouch.memory.embedding.model import PAIRS, EmbeddingError, Model, Scale, UnreadableError
from memvouch.settings import EmbeddingSettings
from memvouch.store.index import Probe, Vector

# After a failure, requests do not wait for the model for this long.
_REST_SECONDS = 5
log = logging.getLogger(__name__)


class Ready(Struct, frozen=True):
    model: Model
    scale: Scale
    identity: str

    @property
    def batch_characters(self) -> int:
        return self.model.batch_characters


class Embeddings:
    def __init__(
        self, settings: EmbeddingSettings | None = None, model: Model | None = None, *, ca_bundle: str = ""
    ) -> None:
        self._settings, self._model, self._ca_bundle = settings or EmbeddingSettings(), model, ca_bundle
        self._ready: Ready | None = None
        self._failed_at = float("-inf")
        # Readiness waits for a model on disk, and never for a download.
        self.loading = self._awaited = False

    @property
    def identity(self) -> str | None:
        """Of the vectors that sources are to get. Empty while the model is on its way, and None if none is."""
        return self._ready.identity if self._ready else "" if self._model or self._awaited else None

    @property
    def local_model(self) -> local.LocalModel | None:
        return self._model if isinstance(self._model, local.LocalModel) else None

    @property
    def state(self) -> str:
        failing = time.monotonic() - self._failed_at < 2 * _REST_SECONDS
        return "off" if self.identity is None else "failing" if failing else "ready" if self._ready else "loading"

    def load_in_background(self, *, offline: bool, after: threading.Event | None = None) -> None:
        def load() -> None:
            if cause := self.load(offline=offline):
                log.warning("recall_by_words_only", extra={"fields": {"cause": cause}})

        if self._model is None and self._settings.model:
            self.loading = self._awaited = True
            loaders.start(load, after)

    def load(self, *, offline: bool) -> str:
        """Loads the local model, and returns why it could not be had, if it could not."""
        try:
            files = local.locate(
                self._settings,
                offline=offline,
                on_download=lambda: setattr(self, "loading", False),
                ca_bundle=self._ca_bundle,
            )
            model = local.LocalModel(*files, self._settings.pooling)
            ready = self._calibrated(model, model.vectors(self._samples()))
            heap.trim()
            self._ready, self._model, self.loading = ready, model, False
        except EmbeddingError as error:
            return str(error)
        except Exception as error:  # noqa: BLE001 - Three libraries may fail here, and none may stop the proxy.
            return f"the model cannot be loaded ({type(error).__name__})"
        finally:
            self.loading = self._awaited = False
        return ""

    async def ready(self) -> Ready | None:
        """An endpoint is first tried here. Raises EmbeddingError."""
        if self._model and not self._ready:
            samples = await self._embed(self._model, self._samples())
            if np.allclose(samples, samples[0]):
                # Everything would be relevant to every question.
                raise self._failed(EmbeddingError("the endpoint gives every text the same vector"))
            self._ready = self._calibrated(self._model, samples)
        return self._ready

    def _samples(self) -> list[str]:
        prefixes = self._settings.query_prefix, self._settings.passage_prefix
        return [prefix + pair[side] for side, prefix in enumerate(prefixes) for pair in PAIRS]

    def _calibrated(self, model: Model, samples: Vector) -> Ready:
        reads = "english" if self._settings.reads_english_only else "any"
        identity = f"{model.name} {samples.shape[1]} {reads} {self._settings.passage_prefix}".strip()
        return Ready(model, Scale.of(samples[: len(PAIRS)], samples[len(PAIRS) :]), identity)

    def similarity(self, cosines: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._ready.scale.similarity(cosines) if self._ready else cosines

    def similarity_of(self, cosine: float) -> float:
        return float(self.similarity(np.array([cosine]))[0])

    async def probe(self, query: str, private_to: str) -> Probe | None:
        ready = self._ready
        if not ready or not self._reads(ready, query, private_to) or time.monotonic() - self._failed_at < _REST_SECONDS:
            return None
        try:
            [vector] = await self._units(ready, [self._settings.query_prefix + secrets.mask(query)[0]], urgent=True)
        except EmbeddingError:
            return None
        return Probe(ready.identity, vector)

    async def of_passages(self, ready: Ready, texts: Sequence[tuple[str, str]]) -> list[Vector | None]:
        """Takes each text with the upstream that it is private to. Raises EmbeddingError."""
        readable = [self._settings.passage_prefix + text if self._reads(ready, text, to) else "" for text, to in texts]
        if not any(readable):
            return [None] * len(texts)
        try:
            vectors = iter(await self._units(ready, list(filter(None, readable)), urgent=False))
        except UnreadableError:
            # One text that the endpoint refuses must not hold up the queue; but it may be refusing them all.
            if len(texts) > 1:
                return [(await self.of_passages(ready, [each]))[0] for each in texts]
            return [await self._second_try(ready, readable[0])]
        return [next(vectors) if text else None for text in readable]

    async def _second_try(self, ready: Ready, text: str) -> Vector | None:
        """None if the endpoint takes another text and then refuses this one again."""
        try:
            await self._units(ready, self._samples()[:1], urgent=False)
        except UnreadableError as error:
            raise self._failed(EmbeddingError(str(error))) from None
        try:
            [vector] = await self._units(ready, [text], urgent=False)
        except UnreadableError as error:
            log.warning("passage_not_embedded", extra={"fields": {"cause": str(error)}})
            return None
        return np.asarray(vector)

    def _reads(self, ready: Ready, text: str, private_to: str) -> bool:
        # To an English model, any two texts in another language look alike.
        return ready.model.may_read(private_to) and not (self._settings.reads_english_only and words.is_foreign(text))

    async def _units(self, ready: Ready, texts: Sequence[str], *, urgent: bool) -> Vector:
        vectors = await self._embed(ready.model, texts, urgent=urgent)
        if vectors.shape[1] != len(ready.scale.centre):
            self._ready = None
            raise EmbeddingError("the endpoint has changed its model")
        return ready.scale.unit(vectors)

    async def _embed(self, model: Model, texts: Sequence[str], *, urgent: bool = False) -> Vector:
        try:
            return await model.embed(texts, urgent=urgent)
        except EmbeddingError as error:
            if not (isinstance(error, UnreadableError) and self._ready):
                self._failed(error)
            raise

    def _failed(self, error: EmbeddingError) -> EmbeddingError:
        if self.state != "failing":
            log.warning("embedding_failed", extra={"fields": {"cause": str(error)}})
        self._failed_at = time.monotonic()
        return error

    async def close(self) -> None:
        if self._model:
            await self._model.close()
