"""How far a grouping holds when it is found again from other players."""

from collections.abc import Iterable

import numpy as np
from sklearn.metrics import adjusted_rand_score

from playtype.common.arrays import Floats, Ints

_RESAMPLES = 6
_SHARE = 0.8
_MOST_ROWS = 400


def bootstraps(players: int, random: np.random.Generator) -> list[Ints]:
    return [random.integers(players, size=players) for _ in range(_RESAMPLES)]


def resamples(players: int, random: np.random.Generator) -> list[Ints]:
    """Rows drawn without replacement, for methods to which a repeated player would look like a tiny group."""
    size = min(_MOST_ROWS, max(1, round(_SHARE * players)))
    return [np.sort(random.permutation(players)[:size]) for _ in range(_RESAMPLES)]


def agreement(labels: Ints, k: int, reruns: Iterable[Ints]) -> tuple[float, Floats]:
    """The mean adjusted Rand index, and each group's mean Jaccard overlap with its best match."""
    indices, overlaps = [], []
    for again in reruns:
        width = again.max() + 1
        table = np.bincount(labels * width + again, minlength=k * width).reshape(k, width)
        either = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
        overlaps.append((table / either.clip(min=1)).max(axis=1))
        indices.append(adjusted_rand_score(labels, again))
    return float(np.mean(indices)), np.mean(overlaps, axis=0)


def typicality(labels: Ints, distances: Floats, references: list[Floats]) -> Floats:
    """The share of a group, given as sorted distances, that lies at least as far out as each player."""
    shares = np.zeros(len(labels))
    for label, reference in enumerate(references):
        members = labels == label
        nearer = np.searchsorted(reference, distances[members] * (1 - 1e-7) - 1e-12)
        shares[members] = 1 - nearer / max(1, len(reference))
    return shares
