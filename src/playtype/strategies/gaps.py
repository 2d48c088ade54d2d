"""Whether clusters are really apart: the players must thin out between them."""

from functools import cache
from itertools import combinations

import numpy as np

from playtype.strategies.arrays import Floats, Ints

_DEEP = 0.6
"""The density in a gap is at most this share of the lower peak's."""
_SURE = 1.5
"""And lower than that peak by this many standard errors."""


def gap(one: Floats, other: Floats, shared: Floats) -> float:
    """How clear the gap is on the line that best parts two sets of players: 1 or more is clear enough."""
    sets = (one, other)
    means = [members.mean(axis=1, keepdims=True) for members in sets]
    prior = 2 * len(shared)
    spread = sum(
        ((members - mean) @ (members - mean).T + prior * shared) / (members.shape[1] + prior)
        for members, mean in zip(sets, means, strict=True)
    )
    direction = np.linalg.solve(spread, means[1] - means[0])[:, 0]
    left, right = np.sort(direction @ one), np.sort(direction @ other)
    everyone = np.concatenate([left, right])
    width = (left.std() + right.std()) / 2 * max(0.4, 1.2 * min(len(left), len(right)) ** -0.2) + 1e-9
    line = np.linspace(left[len(left) // 3], right[-1 - len(right) // 3], 25)
    density = np.exp(-0.5 * np.square((line[:, None] - everyone) / width)).sum(axis=1)
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    depth = (peaks - density) / (peaks + 1e-9) / (1 - _DEEP)
    # A sum of Gaussian kernels has about 0.7 of the variance of a count.
    certainty = (peaks - density) / np.sqrt(0.7 * (peaks + density) + 1e-9) / _SURE
    return float(np.minimum(depth, certainty).max())


def join_touching(values: Floats, labels: Ints, shared: Floats) -> Ints:
    """For each cluster, the group that it ends in once those with no gap between them are joined."""

    @cache
    def between(one: tuple[int, ...], other: tuple[int, ...]) -> float:
        return gap(values[:, np.isin(labels, one)], values[:, np.isin(labels, other)], shared)

    groups: list[tuple[int, ...]] = [(cluster,) for cluster in range(labels.max() + 1)]
    while len(groups) > 1:
        one, other = min(combinations(groups, 2), key=lambda pair: between(*pair))
        if between(one, other) >= 1:
            break
        groups = [group for group in groups if group not in (one, other)] + [one + other]
    homes = {cluster: number for number, group in enumerate(groups) for cluster in group}
    return np.array([homes[cluster] for cluster in sorted(homes)])
