"""Whether clusters are really apart: the players must thin out between them."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage

from playtype.common.arrays import Flags, Floats, Ints
from playtype.stats.variance import group_means

_DEEP = 0.6
"""The density in a gap is at most this share of the lower peak's."""
_SURE = 1.5
"""And lower than that peak by this many standard errors."""
_FAR = (3.5, 4.7)
"""Distances in standard deviations: what cutting one hump can give, and what counts as a gap."""
_EMPTY = 1 / (1 - _DEEP)
_HANDFUL = 7
_RIDGE = 0.003


def clarity(left: Floats, right: Floats, usual: float) -> float:
    """How clear the gap is between two sets of places on a line: 1 is enough, and 2.5 is an empty gap.

    ``usual`` is the variance of a cluster along that line.
    """
    left, right = np.sort(left), np.sort(right)
    width = (left.std() + right.std()) / 2 * max(0.4, 1.2 * min(len(left), len(right)) ** -0.2) + 1e-9
    line = np.linspace(left[len(left) // 3], right[-1 - len(right) // 3], 25)
    density = np.exp(-0.5 * np.square((line[:, None] - np.concatenate([left, right])) / width)).sum(axis=1)
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    depth = _EMPTY * (peaks - density) / (peaks + 1e-9)
    # A sum of Gaussian kernels has about 0.7 of the variance of a count.
    certainty = (peaks - density) / np.sqrt(0.7 * (peaks + density) + 1e-9) / _SURE
    # A handful of players makes no peak to speak of, but can still be plainly far from the rest.
    spreads = [np.sqrt((len(side) * side.var() + 4 * usual) / (len(side) + 3)) for side in (left, right)]
    distance = 2 * (right.mean() - left.mean()) / (sum(spreads) + 1e-9)
    return float(max(np.minimum(depth, certainty).max(), min(_EMPTY, (distance - _FAR[0]) / np.ptp(_FAR))))


class _Gaps:
    """Measures the gap between any two sets of clusters."""

    def __init__(self, scores: Floats, labels: Ints, telling: Ints, piles: Floats) -> None:
        self.scores, self.telling, self.piles = scores, telling, piles[telling]
        n, width = scores.shape
        apart = scores - group_means(scores, labels, labels.max() + 1)[labels]
        self.shared = apart.T @ apart / n + _RIDGE * np.eye(width)
        spreads = np.sqrt(self.shared.diagonal())
        strengths, axes = np.linalg.eigh(self.shared / np.outer(spreads, spreads))
        # Axes of independent features stay under the Marchenko-Pastur bound.
        strong = strengths > 1.3 * (1 + np.sqrt(width / n)) ** 2
        self.factors = axes[:, strong] / np.sqrt(strengths[strong]) / spreads[:, None]

    def between(self, one: Flags, other: Flags) -> float:
        sets = self.scores[one], self.scores[other]
        difference = sets[1].mean(axis=0) - sets[0].mean(axis=0)
        found = self._on_best_line([members[:, self.telling] for members in sets], difference[self.telling])
        if found >= 1 and self._only_a_pile([members[:, self.telling] for members in sets]):
            return found / (1 + found)
        # Among many related features, some line always shows a gap. So it must show on the plain line between
        # the means too, unless what blurs that line is a factor that has nothing to do with these clusters.
        if found >= 1 and not (self.factors.size and np.linalg.norm(difference @ self.factors) < 1.2):
            found = min(found, 1.25 * self._on_plain_line(*sets, difference))
        return found

    def _on_best_line(self, sets: list[Floats], difference: Floats) -> float:
        shared, prior = self.shared[np.ix_(self.telling, self.telling)], 2 * len(self.telling)
        centred = [members - members.mean(axis=0) for members in sets]
        spread = sum((rows.T @ rows + prior * shared) / (len(rows) + prior) for rows in centred)
        direction = np.linalg.solve(spread, difference)
        overfit = 1 + 4 * len(shared) / (len(sets[0]) + len(sets[1]) + prior)
        return clarity(sets[0] @ direction, sets[1] @ direction, overfit * (direction @ shared @ direction))

    def _on_plain_line(self, one: Floats, other: Floats, difference: Floats) -> float:
        variances = (one.var(axis=0) + other.var(axis=0) + self.shared.diagonal()) / 3
        evidence = np.square(difference) / variances / (1 / len(one) + 1 / len(other)) + 1e-9
        direction = difference / variances * (1 - min(4, evidence.max() / 2) / evidence).clip(min=0)
        return clarity(one @ direction, other @ direction, direction @ self.shared @ direction)

    def _only_a_pile(self, sets: list[Floats]) -> bool:
        """Whether all that parts two sets is that one of them never does one thing."""
        one, other = sets
        variances = (one.var(axis=0) + other.var(axis=0) + self.shared.diagonal()[self.telling]) / 3
        distances = np.abs(one.mean(axis=0) - other.mean(axis=0)) / np.sqrt(variances)
        main = distances.argmax()
        piled = max((members[:, main] <= self.piles[main]).mean() for members in sets)
        chance = 3 * np.sqrt(1 / len(one) + 1 / len(other))
        return bool(piled >= 0.85 and (np.delete(distances, main) < max(1.2, chance)).all())


class Joined(NamedTuple):
    homes: Ints
    """Each cluster's group."""
    gaps: Floats
    """For each pair of groups."""
    widest: float
    """The clearest gap that divides all the groups in two; 0 where there is none to trust."""


def join_touching(scores: Floats, labels: Ints, telling: Ints, piles: Floats) -> Joined:
    """Joins the clusters that have no gap between them. ``telling`` are the columns that tell them apart."""
    gaps = _Gaps(scores, labels, telling, piles)

    @cache
    def between(pair: tuple[tuple[int, ...], ...]) -> float:
        return gaps.between(np.isin(labels, pair[0]), np.isin(labels, pair[1]))

    groups: list[tuple[int, ...]] = [(cluster,) for cluster in range(labels.max() + 1)]
    while len(groups) > 1 and between(closest := min(combinations(groups, 2), key=between)) < 1:
        groups = [group for group in groups if group not in closest] + [closest[0] + closest[1]]
    homes = np.zeros(labels.max() + 1, dtype=np.int64)
    for number, group in enumerate(groups):
        homes[list(group)] = number
    left = np.array([between(pair) for pair in combinations(groups, 2)])
    sizes = np.sort(np.bincount(homes[labels]))
    # Related or mostly-zero features always leave a handful of stragglers who look like a group.
    ragged = (
        _Gaps(scores, homes[labels], telling, piles).factors.size or np.isfinite(piles[telling]).mean() > 0.5
    )
    if len(groups) == 1 or (ragged and sizes[-2] <= _HANDFUL):
        return Joined(homes, left, 0.0)
    return Joined(homes, left, float(linkage(left, "single")[-1, 2]))
