"""Whether clusters are really apart: the players must thin out between them.

A gap's clarity is 1 where it is just enough to keep two clusters apart, and 2.5 where it is empty.
"""

from functools import cache
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import linkage

from playtype.common.arrays import Flags, Floats, Ints
from playtype.stats.variance import group_means

RIDGE = 0.003  # added to each variance, so that repeated features and ties cannot score without limit
_DIP_DENSITY = 0.6  # the density in a gap is at most this share of the lower peak's
_DIP_ERRORS = 1.5  # and lower than that peak by this many standard errors
_EMPTY_CLARITY = 1 / (1 - _DIP_DENSITY)
_KERNEL_VARIANCE = 0.7  # a sum of Gaussian kernels has about this share of the variance of a count
_GRID_POINTS = 25  # at which the density is estimated
_UNIMODAL_DISTANCE = 3.5  # in standard deviations: what cutting a single mode in two can give
_GAP_DISTANCE = 4.7  # in standard deviations: what counts as a gap
_FACTOR_MARGIN = 1.3  # a common factor's eigenvalue is over this many times the bound for independence
_NEGLIGIBLE_DISTANCE = 1.2  # in standard deviations: sets this close do not differ on a feature or factor
_MEAN_LINE_ALLOWANCE = 1.25  # a gap counts as at most this many times as clear as it is between the means
_PILED_SHARE = 0.85  # a set with this share of its players on a feature's lowest value never does that thing
_HANDFUL = 7  # the most stragglers that related or mostly-zero features are taken to leave


def _clarity(left: Floats, right: Floats, usual_variance: float) -> float:
    """Measures the gap between two sets of points on a line, given a cluster's usual variance along it."""
    left, right = np.sort(left), np.sort(right)
    bandwidth = (left.std() + right.std()) / 2 * max(0.4, 1.2 * min(len(left), len(right)) ** -0.2) + 1e-9
    grid = np.linspace(left[len(left) // 3], right[-1 - len(right) // 3], _GRID_POINTS)
    density = np.exp(-0.5 * np.square((grid[:, None] - np.append(left, right)) / bandwidth)).sum(axis=1)
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    depth = _EMPTY_CLARITY * (peaks - density) / (peaks + 1e-9)
    certainty = (peaks - density) / np.sqrt(_KERNEL_VARIANCE * (peaks + density) + 1e-9) / _DIP_ERRORS
    # A handful of players makes no peak to speak of, but can still be plainly far from the rest.
    sds = [np.sqrt((len(side) * side.var() + 4 * usual_variance) / (len(side) + 3)) for side in (left, right)]
    distance = 2 * (right.mean() - left.mean()) / (sum(sds) + 1e-9)
    by_distance = (distance - _UNIMODAL_DISTANCE) / (_GAP_DISTANCE - _UNIMODAL_DISTANCE)
    return float(max(np.minimum(depth, certainty).max(), min(_EMPTY_CLARITY, by_distance)))


class _Gaps:
    """Measures the gap between any two sets of clusters."""

    def __init__(self, scores: Floats, labels: Ints, selected: Ints, piles: Floats) -> None:
        self.scores, self.selected, self.piles = scores, selected, piles[selected]
        n, width = scores.shape
        residuals = scores - group_means(scores, labels, labels.max() + 1)[labels]
        self.covariance = residuals.T @ residuals / n + RIDGE * np.eye(width)
        sds = np.sqrt(self.covariance.diagonal())
        eigenvalues, axes = np.linalg.eigh(self.covariance / np.outer(sds, sds))
        # Axes of independent features stay under the Marchenko-Pastur bound.
        strong = eigenvalues > _FACTOR_MARGIN * (1 + np.sqrt(width / n)) ** 2
        self.factors = axes[:, strong] / np.sqrt(eigenvalues[strong]) / sds[:, None]

    def between(self, in_one: Flags, in_other: Flags) -> float:
        one, other = self.scores[in_one], self.scores[in_other]
        difference = other.mean(axis=0) - one.mean(axis=0)
        on_selected = one[:, self.selected], other[:, self.selected]
        clarity = self._on_discriminant(*on_selected, difference[self.selected])
        if clarity < 1:
            return clarity
        if self._differ_only_by_pile(*on_selected):
            return clarity / (1 + clarity)
        # Among many related features, some line always shows a gap. So it must show on the line between the
        # means too, unless what blurs that line is a factor that has nothing to do with these clusters.
        if self.factors.size and np.linalg.norm(difference @ self.factors) < _NEGLIGIBLE_DISTANCE:
            return clarity
        return min(clarity, _MEAN_LINE_ALLOWANCE * self._on_mean_line(one, other, difference))

    def _on_discriminant(self, one: Floats, other: Floats, difference: Floats) -> float:
        """Measures the gap on Fisher's discriminant, shrinking each set's covariance to the shared one."""
        shared = self.covariance[np.ix_(self.selected, self.selected)]
        prior = 2 * len(self.selected)
        centred = [members - members.mean(axis=0) for members in (one, other)]
        scatter = sum((rows.T @ rows + prior * shared) / (len(rows) + prior) for rows in centred)
        direction = np.linalg.solve(scatter, difference)
        overfit = 1 + 4 * len(shared) / (len(one) + len(other) + prior)
        return _clarity(one @ direction, other @ direction, overfit * (direction @ shared @ direction))

    def _on_mean_line(self, one: Floats, other: Floats, difference: Floats) -> float:
        """Measures the gap on the line between the means, without the features that barely differ."""
        variances = (one.var(axis=0) + other.var(axis=0) + self.covariance.diagonal()) / 3
        t_squared = np.square(difference) / variances / (1 / len(one) + 1 / len(other)) + 1e-9
        direction = difference / variances * (1 - min(4, t_squared.max() / 2) / t_squared).clip(min=0)
        return _clarity(one @ direction, other @ direction, direction @ self.covariance @ direction)

    def _differ_only_by_pile(self, one: Floats, other: Floats) -> bool:
        """Tells whether all that parts two sets is that one of them never does one thing."""
        variances = (one.var(axis=0) + other.var(axis=0) + self.covariance.diagonal()[self.selected]) / 3
        distances = np.abs(one.mean(axis=0) - other.mean(axis=0)) / np.sqrt(variances)
        main = distances.argmax()
        piled = max((members[:, main] <= self.piles[main]).mean() for members in (one, other))
        negligible = max(_NEGLIGIBLE_DISTANCE, 3 * np.sqrt(1 / len(one) + 1 / len(other)))
        return bool(piled >= _PILED_SHARE and (np.delete(distances, main) < negligible).all())


def join_touching(scores: Floats, labels: Ints, selected: Ints, piles: Floats) -> tuple[Ints, Floats, float]:
    """Joins the clusters that have no gap between them. ``selected`` are the columns that tell them apart.

    Returns each cluster's group, the clarity of the gap between each pair of groups, and that of the
    clearest gap that divides all the groups in two (0 where there is none to trust).
    """
    gaps = _Gaps(scores, labels, selected, piles)

    @cache
    def between(pair: tuple[tuple[int, ...], ...]) -> float:
        return gaps.between(np.isin(labels, pair[0]), np.isin(labels, pair[1]))

    groups: list[tuple[int, ...]] = [(cluster,) for cluster in range(labels.max() + 1)]
    while touching := [pair for pair in combinations(groups, 2) if between(pair) < 1]:
        closest = min(touching, key=between)
        groups = [group for group in groups if group not in closest] + [closest[0] + closest[1]]
    group_of = np.zeros(labels.max() + 1, dtype=np.int64)
    for number, group in enumerate(groups):
        group_of[list(group)] = number
    clarities = np.array([between(pair) for pair in combinations(groups, 2)])
    sizes = np.sort(np.bincount(group_of[labels]))
    # Related or mostly-zero features always leave a handful of stragglers who look like a group.
    related = _Gaps(scores, group_of[labels], selected, piles).factors.size > 0
    mostly_zero = np.isfinite(piles[selected]).mean() > 0.5
    if len(groups) == 1 or ((related or mostly_zero) and sizes[-2] <= _HANDFUL):
        return group_of, clarities, 0.0
    return group_of, clarities, float(linkage(clarities, "single")[-1, 2])
