"""Players who differ by degrees: whether their features are related at all, and a few styles if so."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from playtype.common.arrays import Floats, Ints
from playtype.stats.significance import contingency_table
from playtype.strategies.cluster.stability import bootstraps

_LARGEST_EXACT = 300  # with more rows and more columns than this, the axes are approximated
_MOST_AXES = 8
_SHUFFLES = 8
_CHANCE_SDS, _CHANCE_RATIO = 4, 1.2  # how far an axis's variance must exceed that of unrelated features
_MOST_STYLES = 5
_PLAYERS_A_STYLE = 8  # needed on average for a cut into more than two
_LEAST_PLAYERS, _LEAST_SHARE = 5, 0.05  # that the smallest style holds
_LEAST_GAIN = 0.07  # the share of the variance that a further style must explain
_STEADY = 0.8  # the share of players who must keep their style when the sample changes
_RADIUS_QUANTILE = 0.8  # players beyond this quantile of distance from the median are drawn in


def principal_axes(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """Returns the variances along the first axes and their directions, each pointing the way players skew."""
    count = min(count, *centred.shape)
    if min(centred.shape) > _LARGEST_EXACT:
        _, singular_values, axes = randomized_svd(centred, count, random_state=0)
    elif centred.shape[1] > len(centred):
        _, singular_values, axes = np.linalg.svd(centred, full_matrices=False)
    else:
        eigenvalues, vectors = np.linalg.eigh(centred.T @ centred)
        singular_values, axes = np.sqrt(eigenvalues[::-1].clip(min=0)), vectors.T[::-1]
    points = centred @ axes[:count].T
    signs = np.where((points * np.abs(points)).sum(axis=0) < 0, -1, 1)
    return np.square(singular_values[:count]) / len(centred), axes[:count] * signs[:, None]


def parallel_analysis(centred: Floats, random: Generator) -> int:
    """Counts the axes that hold more variance than they would if the features were unrelated (Horn, 1965).

    Flipping signs at random breaks the links between features, but keeps noisy players noisy.
    """
    variances = principal_axes(centred, _MOST_AXES)[0]
    flipped = (centred * random.choice([-1.0, 1.0], centred.shape) for _ in range(_SHUFFLES))
    unrelated = np.array([principal_axes(table, _MOST_AXES)[0] for table in flipped])
    expected = unrelated.mean(axis=0)
    threshold = np.maximum(expected + _CHANCE_SDS * unrelated.std(axis=0, ddof=1), _CHANCE_RATIO * expected)
    return int(np.flatnonzero(variances > threshold + 1e-9 * variances[0]).max(initial=-1)) + 1


@dataclass(frozen=True)
class Styles:
    """Centres on the principal axes: each player has the style of the nearest."""

    columns: Ints
    axes: Floats  # from standard scores to coordinates, weights included
    centres: Floats

    @property
    def k(self) -> int:
        return len(self.centres)

    def assign(self, scores: Floats) -> tuple[Ints, Floats]:
        """Returns each player's style and distance from its centre, from their scores in ``columns``."""
        points = np.nan_to_num(scores) @ self.axes.T
        distances = np.array([np.square(points - centre).sum(axis=1) for centre in self.centres])
        return distances.argmin(axis=0), distances.min(axis=0)


def _k_means(points: Floats, k: int, random: Generator, starts: int = 10) -> KMeans:
    k = min(k, len(np.unique(points.round(9), axis=0)))
    return KMeans(k, n_init=starts, random_state=random.integers(2**31)).fit(points)


def _steadiness(points: Floats, cut: KMeans, random: Generator) -> float:
    """Returns the share of players whose style stays the same when it is found from a bootstrap sample."""
    k, kept = cut.n_clusters, []
    for rows in bootstraps(len(points), random):
        rerun = _k_means(points[rows], k, random, starts=2)
        table = contingency_table(cut.labels_, rerun.predict(points), k, k)
        kept.append(table[linear_sum_assignment(table, maximize=True)].sum())
    return float(sum(kept) / (len(kept) * len(points)))


def _choose_cut(points: Floats, most: int, random: Generator) -> KMeans:
    """Cuts into the most styles that are steady, none tiny, and each worth adding; failing that, two."""
    best = previous = _k_means(points, 2, random)
    total = np.square(points - points.mean(axis=0)).sum()
    min_size = max(_LEAST_PLAYERS, _LEAST_SHARE * len(points))
    for k in range(3, min(most, _MOST_STYLES, len(points) // _PLAYERS_A_STYLE) + 1):
        cut = _k_means(points, k, random)
        if previous.inertia_ - cut.inertia_ < _LEAST_GAIN * total:
            break
        if np.bincount(cut.labels_).min() >= min_size and _steadiness(points, cut, random) >= _STEADY:
            best = cut
        previous = cut
    return best


def find_styles(
    scores: Floats, weights: Floats, dimensions: int, random: Generator, k: int | None, most: int = 2
) -> Styles:
    """Runs k-means on the first ``dimensions`` axes, for ``k`` styles or up to ``most`` useful ones."""
    weighted = np.nan_to_num(scores) * weights
    axes = principal_axes(weighted - weighted.mean(axis=0), dimensions)[1]
    points = weighted @ axes.T
    # A few players far out would otherwise take a style for themselves.
    median = np.median(points, axis=0)
    radii = np.linalg.norm(points - median, axis=1, keepdims=True) + 1e-12
    limit = max(np.quantile(radii, _RADIUS_QUANTILE), radii.mean())
    points = median + (points - median) * np.minimum(1, limit / radii)
    if k == 1:
        centres = points.mean(axis=0, keepdims=True)
    else:
        cut = _k_means(points, k, random) if k else _choose_cut(points, most, random)
        centres = cut.cluster_centers_
    return Styles(np.arange(scores.shape[1]), axes * weights, centres)
