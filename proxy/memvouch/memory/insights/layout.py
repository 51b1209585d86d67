"""Places memories in a plane: like ones in one disc, and like discs near each other. Nothing is left to chance."""

import math
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Indexes = NDArray[np.intp]
# The n-th of a disc's places is `SPACING * sqrt(n + 0.5)` from its centre, turned by n golden angles.
SPACING = 10.0
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_MARGIN, _GAP = 10.0, 26.0
_BAG_WIDTH, _BAG_WEIGHT = 192, 0.6
_ROUNDS, _SETTLING, _SAMPLE = 4, 120, 4000
_SIMILAR, _COMPARED = 0.55, 1000


def features(terms: Sequence[Sequence[str]], vectors: Sequence[bytes]) -> Matrix:
    """Each row's embedding, where it has one, beside its rarer words. Rows have unit length."""
    held = Counter(term for own in terms for term in set(own))
    hashed = {term: zlib.crc32(term.encode(errors="replace")) for term in held}
    weights = {term: math.log(1 + len(terms) / held[term]) * (1 if hashed[term] >> 31 else -1) for term in held}
    rows = [row for row, own in enumerate(terms) for _ in own]
    bags, flat = np.zeros((len(terms), _BAG_WIDTH), np.float32), [term for own in terms for term in own]
    if flat:
        np.add.at(bags, (rows, [hashed[each] % _BAG_WIDTH for each in flat]), [weights[each] for each in flat])
    if not (width := max(map(len, vectors))):
        return _unit(bags)
    dense = np.frombuffer(b"".join(each.ljust(width, b"\0") for each in vectors), np.int8).reshape(-1, width)
    return _unit(np.hstack([_unit(dense.astype(np.float32)), _BAG_WEIGHT * _unit(bags)]))


def _dots(rows: Matrix, others: Matrix) -> Matrix:
    """`einsum` keeps to this thread, where a matrix product would wake those of BLAS."""
    return np.asarray(np.einsum("ij,kj->ik", rows, others))


def _unit(rows: Matrix) -> Matrix:
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-9)[:, None]
    return rows


def clusters(rows: Matrix) -> Indexes:
    """Spherical k-means on a sample. Each seed is the row that is least like the seeds before it."""
    sample = rows[:: len(rows) // _SAMPLE + 1]
    pool = sample[:: len(sample) // 500 + 1]
    seeds, nearest = [0], _dots(pool, pool[:1])[:, 0]
    for _ in range(round(math.sqrt(len(rows) / 3)) - 1):
        seeds.append(int(np.argmin(nearest)))
        nearest = np.maximum(nearest, _dots(pool, pool[seeds[-1:]])[:, 0])
        nearest[seeds] = 1
    centres = pool[seeds]
    for _ in range(_ROUNDS):
        belongs = np.argmax(_dots(sample, centres), axis=1)
        centres = _unit(np.array([sample[belongs == each].sum(axis=0) for each in range(len(seeds))]))
    return np.asarray(np.argmax(_dots(rows, centres), axis=1), np.intp)


def _around(count: int) -> Matrix:
    """Directions of which no two are the same."""
    angles = np.arange(count) * _GOLDEN_ANGLE
    return np.array([np.cos(angles), np.sin(angles)], np.float32).T


def _plane(rows: Matrix) -> Matrix:
    """About the first two principal components."""
    centred = rows - rows.mean(axis=0)
    axes = _around(rows.shape[1]).T.copy()
    for _ in range(3):
        axes = _unit(np.einsum("ik,ij->kj", _dots(centred, axes), centred))
        axes[1] -= (axes[0] * axes[1]).sum() * axes[0]
    return _dots(centred, _unit(axes))


def _snaked(points: Matrix) -> Indexes:
    """Up one column and down the next, so that neighbours in this order are neighbours in the plane."""
    height = math.isqrt(len(points) - 1) + 1
    column = np.argsort(np.argsort(points[:, 0], kind="stable")) // height
    rank = np.argsort(np.argsort(points[:, 1], kind="stable"))
    return np.lexsort((np.where(column % 2, -rank, rank), column))


def _halved(points: Matrix) -> Indexes:
    """Splits by x and by y in turn. Two sets of points in this order match place for place, in the large."""
    order = ranks = np.arange(len(points))
    for level in range(len(points).bit_length()):
        order = order[np.lexsort((points[order, level % 2], (ranks << level) // len(points)))]
    return order


def radius(count: int) -> float:
    return SPACING * math.sqrt(count) + _MARGIN


def within_disc(rows: Matrix, *, in_order: bool) -> Matrix:
    """Places around the origin. Equal rows, such as the versions of a fact, lie side by side."""
    slots = (SPACING * np.sqrt(np.arange(len(rows)) + 0.5)[:, None] * _around(len(rows))).astype(np.float32)
    places = np.empty((len(rows), 2), np.float32)
    if in_order:
        places[:] = slots[_snaked(slots)]
    else:
        places[_halved(np.round(_plane(rows), 4))] = slots[_halved(slots)]
    return places


def discs(centres: Matrix, radii: Sequence[float]) -> Matrix:
    """Starts from where their meanings put them, draws them together, and pushes apart those that overlap."""
    sizes = np.array(radii, np.float32) + _GAP / 2
    places = _plane(centres) + 0.01 * _around(len(radii))
    places *= math.sqrt(float(sizes @ sizes)) / max(1e-6, float(np.abs(places).max()))
    least, share = (sizes[:, None] + sizes) * (1 - np.eye(len(sizes))), sizes / (sizes[:, None] + sizes)
    for round_ in range(_SETTLING):
        # Screens are wide, so the pull is stronger from above and below.
        places *= (0.985, 0.96) if round_ < 0.7 * _SETTLING else (1, 1)
        apart = places[:, None] - places
        distance = np.maximum(np.hypot(apart[..., 0], apart[..., 1]), 1e-3)
        places += np.einsum("ijk,ij->ik", apart, np.maximum(least - distance, 0) * share / distance)
    return places


def similar(rows: Matrix, families: Indexes) -> list[tuple[int, int]]:
    """Each row with the one most like it that is of another family, if they are alike enough."""
    pairs = set[tuple[int, int]]()
    for start in range(0, len(rows), _COMPARED):
        some, kin = rows[start : start + _COMPARED], families[start : start + _COMPARED]
        alike = np.where(kin[:, None] == kin, 0, _dots(some, some))
        for one, other in enumerate(np.argmax(alike, axis=1).tolist()):
            if alike[one, other] >= _SIMILAR:
                pairs.add((start + min(one, other), start + max(one, other)))
    return sorted(pairs)
