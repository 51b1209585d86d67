"""An ONNX model on this machine's CPU, from a folder or from the Hugging Face Hub."""

import asyncio
import hashlib
import mmap
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np

from memvouch.memory.embedding.model import EmbeddingError, Model
from memvouch.settings import EmbeddingSettings, Pooling
from memvouch.store.index import Vector

_TOKENIZER = "tokenizer.json"
_MOST_TOKENS, _QUERY_TOKENS = 256, 128
_BACKGROUND_NICENESS = 10


def locate(
    settings: EmbeddingSettings, *, offline: bool, on_download: Callable[[], None], ca_bundle: str = ""
) -> tuple[Path, Path]:
    """The model's file and its tokenizer's. The Hub is asked only for what is not in its cache."""
    names = settings.file, _TOKENIZER
    if (folder := Path(settings.model)).is_dir():
        files = [
            next((each for each in (folder / name, folder / Path(name).name) if each.is_file()), None) for name in names
        ]
        if files[0] and files[1]:
            return files[0], files[1]
        raise EmbeddingError(f"the model's folder must hold {names[0]} and {names[1]}")
    if folder.is_absolute():
        raise EmbeddingError("the model's folder does not exist")
    import huggingface_hub.constants

    def fetched(name: str) -> Path:
        # The cache's documented layout. `try_to_load_from_cache` would import the Hub's whole client: 0.3 s, 11 MB.
        repository = Path(huggingface_hub.constants.HF_HUB_CACHE, f"models--{settings.model.replace('/', '--')}")
        with suppress(OSError):
            if (cached := repository / "snapshots" / (repository / "refs/main").read_text() / name).is_file():
                return cached
        if offline:
            raise EmbeddingError("offline, and the model is not cached")
        on_download()
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
        if ca_bundle:
            _trust(ca_bundle)
        return Path(huggingface_hub.hf_hub_download(settings.model, name))

    return fetched(names[0]), fetched(names[1])


def _trust(ca_bundle: str) -> None:
    """Gives the Hub a client like its own, which trusts the bundle besides the usual authorities."""
    import huggingface_hub.constants

    usual = huggingface_hub.get_session()
    # The Hub catches only its own library's errors, and that is httpx in version 1 and httpx2 in version 2.
    library = sys.modules[type(usual).__module__.partition(".")[0]]
    context = library.create_ssl_context()
    context.load_verify_locations(ca_bundle)
    kept = {name: getattr(usual, name) for name in ("event_hooks", "follow_redirects", "timeout")}
    huggingface_hub.set_client_factory(lambda: library.Client(verify=context, **kept))
    # Xet would fetch the large file with a client of its own, which cannot be given the bundle.
    huggingface_hub.constants.HF_HUB_DISABLE_XET = True


class LocalModel(Model):
    # About a tenth of a second of work, so that a new note never waits longer for its turn.
    batch_characters = 600

    def __init__(self, model: Path, tokenizer: Path, pooling: Pooling) -> None:
        self._threads = {
            True: ThreadPoolExecutor(2, thread_name_prefix="query"),
            False: ThreadPoolExecutor(1, thread_name_prefix="embed", initializer=_yield_to_requests),
        }
        digest = self._threads[True].submit(_sha256, model)
        # From 1.29, importing it would keep a device id and report to Microsoft, before any call could forbid that.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena, options.log_severity_level = 1, False, 4
        self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        self._inputs, self._pooling = [each.name for each in self._session.get_inputs()], pooling
        specification = tokenizers.Tokenizer.from_file(tokenizer)
        specification.padding = specification.truncation = None
        self._tokenizer = specification.compile()
        self.name = f"onnx {digest.result()[:16]} {pooling}"

    async def embed(self, texts: Sequence[str], *, urgent: bool) -> Vector:
        most = _QUERY_TOKENS if urgent else _MOST_TOKENS
        return await asyncio.get_running_loop().run_in_executor(self._threads[urgent], self.vectors, texts, most)

    def vectors(self, texts: Sequence[str], most_tokens: int = _MOST_TOKENS) -> Vector:
        try:
            # One at a time: padding is wasted work, and would make a quantised model's result depend on its batch.
            return np.stack([self._vector(text, most_tokens) for text in texts])
        except Exception as error:  # noqa: BLE001 - ONNX Runtime's errors share no other base.
            raise EmbeddingError(f"the model failed with {type(error).__name__}") from None

    def _vector(self, text: str, most_tokens: int) -> Vector:
        tokens = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        output = self._run(tokens if len(tokens) <= most_tokens else [*tokens[: most_tokens - 1], tokens[-1]])
        pooled = output if output.ndim == 1 else output[0] if self._pooling is Pooling.CLS else output.mean(axis=0)
        return np.asarray(pooled, np.float32)

    def word_vectors(self, words: Sequence[str]) -> Vector:
        """A row for each word of one short text, read in the company of the others."""
        encoded = [self._tokenizer.encode(word.encode(errors="replace").decode()).ids for word in words]
        # A word of which the tokenizer keeps nothing is read as a separator.
        pieces = [each[1:-1] or each[-1:] for each in encoded]
        output = self._run([encoded[0][0], *chain.from_iterable(pieces), encoded[0][-1]])
        bounds = pairwise(accumulate(map(len, pieces), initial=1))
        return np.stack([output[start:stop].mean(axis=0) for start, stop in bounds])

    def _run(self, tokens: Sequence[int]) -> Vector:
        ids = np.array([tokens], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(self._session.run(None, {name: given[name] for name in self._inputs})[0][0])

    def may_read(self, private_to: str) -> bool:
        return True

    async def close(self) -> None:
        pass


def _sha256(path: Path) -> str:
    """In one call, which needs no GIL, and so costs no time beside whatever else is loading."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as whole:
        return hashlib.sha256(whole).hexdigest()


def _yield_to_requests() -> None:
    if sys.platform == "linux":  # Elsewhere a priority holds for the whole process.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _BACKGROUND_NICENESS)
