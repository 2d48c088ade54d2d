"""How far a grouping holds when it is found again from other players."""

from collections.abc import Iterable

import numpy as np
from sklearn.metrics import adjusted_rand_score

from playtype.common.arrays import Floats, Ints
from playtype.stats.significance import contingency_table

_RESAMPLES = 6
_SHARE, _MOST_ROWS = 0.8, 400  # of the players, in a subsample

Stability = tuple[float, Floats]  # overall, and of each group


def bootstraps(players: int, random: np.random.Generator) -> list[Ints]:
    return [random.integers(players, size=players) for _ in range(_RESAMPLES)]


def subsamples(players: int, random: np.random.Generator) -> list[Ints]:
    """Draws rows without replacement, for methods that would take a repeated player for a tiny group."""
    size = min(_MOST_ROWS, max(1, round(_SHARE * players)))
    return [np.sort(random.permutation(players)[:size]) for _ in range(_RESAMPLES)]


def agreement(labels: Ints, k: int, reruns: Iterable[Ints]) -> Stability:
    """Returns the mean adjusted Rand index, and each group's mean Jaccard overlap with its best match."""
    indices, overlaps = [], []
    for rerun in reruns:
        table = contingency_table(labels, rerun, k, rerun.max() + 1)
        unions = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
        overlaps.append((table / unions.clip(min=1)).max(axis=1))
        indices.append(adjusted_rand_score(labels, rerun))
    return float(np.mean(indices)), np.mean(overlaps, axis=0)


def typicality(labels: Ints, distances: Floats, references: list[Floats]) -> Floats:
    """Returns the share of each player's group, given as sorted distances, that lies at least as far out."""
    shares = np.zeros(len(labels))
    for label, reference in enumerate(references):
        members = labels == label
        nearer = np.searchsorted(reference, distances[members] * (1 - 1e-7) - 1e-12)
        shares[members] = 1 - nearer / max(1, len(reference))
    return shares
