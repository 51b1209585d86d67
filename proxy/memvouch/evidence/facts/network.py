"""A few small networks that weigh whether one short text changes another. tests/benchmarks/changes_train.py makes them.

Each reads a token, then the token among its neighbours and its partners in the other text, and then the strongest
signs of both texts beside the rules' own findings. Only operators are used, so that training can differentiate it.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from msgspec import Struct

from memvouch.evidence.facts.features import Array, Pair

Weights = Mapping[str, Array]


class Batch(Struct, frozen=True):
    """Pairs, padded to one length. Each list holds the earlier texts' array, and the later texts'."""

    tokens: list[Array]
    present: list[Array]
    partners: list[Array]
    findings: Array


def batch(pairs: Sequence[Pair], projection: Array) -> Batch:
    sides = list(zip(*(pair.sides for pair in pairs), strict=True))
    return Batch(
        [padded([np.hstack([each.traits, each.vectors @ projection]) for each in side]) for side in sides],
        [padded([np.ones((len(each.traits), 1), np.float32) for each in side]) for side in sides],
        [padded([each.partners for each in side]) for side in sides],
        np.stack([pair.findings for pair in pairs]),
    )


def padded(arrays: Sequence[Array]) -> Array:
    found = np.zeros((len(arrays), *np.max([each.shape for each in arrays], axis=0)), np.float32)
    for into, each in zip(found, arrays, strict=True):
        into[: each.shape[0], : each.shape[1]] = each
    return found


def forward(weights: Weights, pairs: Batch, noise: Callable[[Array], Array] = lambda x: x) -> tuple[Array, list[Array]]:
    """Each pair's log-odds of being a change, and each token's last state."""
    alone = [
        noise(_positive(_times(tokens, weights["token"]) + weights["token_bias"][side]) * pairs.present[side])
        for side, tokens in enumerate(pairs.tokens)
    ]
    whole, states = noise(pairs.findings) @ weights["findings"] + weights["whole_bias"], []
    for side, (own, present) in enumerate(zip(alone, pairs.present, strict=True)):
        before = np.eye(own.shape[1], k=-1, dtype=np.float32)
        mean = own.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)
        company = before @ own, before.T @ own, pairs.partners[side] @ alone[1 - side], mean
        state = _times(own, weights["own"][side]) + weights["state_bias"][side]
        for at, each in enumerate(company):
            state = state + _times(each, weights["company"][at])
        states.append(state := _positive(state) * present)
        whole = whole + noise(state.max(axis=1)) @ weights["strongest"][side]
        whole = whole + noise(state.sum(axis=1) / 5) @ weights["summed"][side]
    return _positive(whole) @ weights["verdict"] + weights["verdict_bias"], states


def _positive(array: Array) -> Array:
    return array * (array > 0)


def _times(tokens: Array, matrix: Array) -> Array:
    return (tokens.reshape(-1, tokens.shape[-1]) @ matrix).reshape((*tokens.shape[:-1], matrix.shape[-1]))


class Ensemble:
    def __init__(self, stored: Weights) -> None:
        arrays = {name: each.astype(np.float32) for name, each in stored.items()}
        self._projection, self._sample = arrays.pop("projection"), arrays.pop("sample")
        self._members = [{name: each[at] for name, each in arrays.items()} for at in range(len(arrays["verdict"]))]

    def fits(self, sample: Array) -> bool:
        """Whether these vectors of `features.SAMPLE` are from the embedding model that it was trained on."""
        return sample.shape == self._sample.shape and bool((sample * self._sample).sum(axis=1).min() > 0.9)

    def odds(self, pairs: Sequence[Pair]) -> Array:
        together = batch(pairs, self._projection)
        return np.asarray(np.mean([forward(each, together)[0] for each in self._members], axis=0))
