"""Whether clusters are really apart: the players must thin out between them."""

from functools import cache
from itertools import combinations

import numpy as np

from playtype.strategies.arrays import Floats, Ints

_DEEP = 0.6
"""The density in a gap is at most this share of the lower peak's."""
_WIDTH = 1.2
_FAR = 3.5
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
    width = (left.std() + right.std()) / 2 * max(0.4, _WIDTH * min(len(left), len(right)) ** -0.2) + 1e-9
    line = np.linspace(left[len(left) // 3], right[-1 - len(right) // 3], 25)
    density = np.exp(-0.5 * np.square((line[:, None] - everyone) / width)).sum(axis=1)
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    depth = (peaks - density) / (peaks + 1e-9) / (1 - _DEEP)
    # A sum of Gaussian kernels has about 0.7 of the variance of a count.
    certainty = (peaks - density) / np.sqrt(0.7 * (peaks + density) + 1e-9) / _SURE
    # A handful of players makes no peak to speak of, but can still be plainly far from the rest.
    usual = direction @ shared @ direction
    spreads = [np.sqrt((len(side) * side.var() + 4 * usual) / (len(side) + 3)) for side in (left, right)]
    distance = 2 * (right.mean() - left.mean()) / (sum(spreads) + 1e-9) * (1 - len(shared) / (len(everyone) + prior))
    return float(max(np.minimum(depth, certainty).max(), min(2.5, (distance - _FAR) / 1.2)))


def _only_a_pile(one: Floats, other: Floats, shared: Floats, piles: Floats) -> bool:
    """Whether all that parts two sets is that one of them never does one thing."""
    piled = np.array([(members <= piles[:, None]).mean(axis=1) for members in (one, other)])
    apart = np.abs(one.mean(axis=1) - other.mean(axis=1)) / np.sqrt((one.var(axis=1) + other.var(axis=1) + shared.diagonal()) / 3)
    main = apart.argmax()
    chance = 3 * np.sqrt(1 / one.shape[1] + 1 / other.shape[1])
    return bool(piled[:, main].max() >= 0.85 and (np.delete(apart, main) < max(1.2, chance)).all())


def join_touching(values: Floats, labels: Ints, shared: Floats, piles: Floats) -> tuple[Ints, Floats]:
    """For each cluster, the group that it ends in once those with no gap between them are joined; and
    the gaps left."""

    @cache
    def between(one: tuple[int, ...], other: tuple[int, ...]) -> float:
        sets = values[:, np.isin(labels, one)], values[:, np.isin(labels, other)]
        clarity = gap(*sets, shared)
        return clarity / (1 + clarity) if _only_a_pile(*sets, shared, piles) else clarity

    groups: list[tuple[int, ...]] = [(cluster,) for cluster in range(labels.max() + 1)]
    while len(groups) > 1:
        one, other = min(combinations(groups, 2), key=lambda pair: between(*pair))
        if between(one, other) >= 1:
            break
        groups = [group for group in groups if group not in (one, other)] + [one + other]
    homes = {cluster: number for number, group in enumerate(groups) for cluster in group}
    left = np.array([between(*pair) for pair in combinations(groups, 2)])
    return np.array([homes[cluster] for cluster in sorted(homes)]), left
