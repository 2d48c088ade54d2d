"""Players who differ by degrees: whether their features are related at all, and a few styles if so."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from playtype.common.arrays import Floats, Ints
from playtype.strategies.cluster.stability import bootstraps

_MOST_AXES = 8
_SHUFFLES = 8
_MOST_STYLES = 5
_STEADY = 0.8
"""The share of players who must keep their style when the sample changes."""


def main_axes(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """The variances along the main axes and their directions, each pointing the way its players skew."""
    count = min(count, *centred.shape)
    if min(centred.shape) > 300:
        _, lengths, axes = randomized_svd(centred, count, random_state=0)
    elif centred.shape[1] > len(centred):
        _, lengths, axes = np.linalg.svd(centred, full_matrices=False)
    else:
        squares, vectors = np.linalg.eigh(centred.T @ centred)
        lengths, axes = np.sqrt(squares[::-1].clip(min=0)), vectors.T[::-1]
    places = centred @ axes[:count].T
    signs = np.where((places * np.abs(places)).sum(axis=0) < 0, -1, 1)
    return np.square(lengths[:count]) / len(centred), axes[:count] * signs[:, None]


def related_axes(centred: Floats, random: np.random.Generator) -> int:
    """How many axes hold more variance than they would if the features were unrelated (Horn, 1965).

    Flipping signs at random breaks the links between features, but keeps noisy players noisy.
    """
    variances = main_axes(centred, _MOST_AXES)[0]
    flipped = (centred * random.choice([-1.0, 1.0], centred.shape) for _ in range(_SHUFFLES))
    unrelated = np.array([main_axes(table, _MOST_AXES)[0] for table in flipped])
    usual = unrelated.mean(axis=0)
    bar = np.maximum(usual + 4 * unrelated.std(axis=0, ddof=1), 1.2 * usual)
    return int(np.flatnonzero(variances > bar + 1e-9 * variances[0]).max(initial=-1)) + 1


@dataclass(frozen=True)
class Styles:
    """Centres on the main axes: each player has the style of the nearest."""

    columns: Ints
    axes: Floats
    """From standard scores to places, weights included."""
    centres: Floats

    @property
    def k(self) -> int:
        return len(self.centres)

    def place(self, scores: Floats) -> tuple[Ints, Floats]:
        """Each player's style and distance from its centre, given their standard scores in ``columns``."""
        places = np.nan_to_num(scores) @ self.axes.T
        distances = np.array([np.square(places - centre).sum(axis=1) for centre in self.centres])
        return distances.argmin(axis=0), distances.min(axis=0)


def _k_means(places: Floats, k: int, starts: int, random: np.random.Generator) -> KMeans:
    k = min(k, len(np.unique(places.round(9), axis=0)))
    return KMeans(k, n_init=starts, random_state=random.integers(2**31)).fit(places)


def _steadiness(places: Floats, whole: KMeans, random: np.random.Generator) -> float:
    """The share of players whose style stays the same when it is found from a resample."""
    k, kept = whole.n_clusters, 0
    for rows in (draws := bootstraps(len(places), random)):
        again = _k_means(places[rows], k, 2, random)
        table = np.bincount(whole.labels_ * k + again.predict(places), minlength=k * k).reshape(k, k)
        kept += table[linear_sum_assignment(table, maximize=True)].sum()
    return kept / (len(draws) * len(places))


def _useful_cut(places: Floats, most: int, random: np.random.Generator) -> KMeans:
    """The most styles that are steady, none tiny, and each worth adding; failing that, two."""
    best = previous = _k_means(places, 2, 10, random)
    total = np.square(places - places.mean(axis=0)).sum()
    for k in range(3, min(most, _MOST_STYLES, len(places) // 8) + 1):
        cut = _k_means(places, k, 10, random)
        if previous.inertia_ - cut.inertia_ < 0.07 * total:
            break
        if (
            np.bincount(cut.labels_).min() >= max(5, 0.05 * len(places))
            and _steadiness(places, cut, random) >= _STEADY
        ):
            best = cut
        previous = cut
    return best


def find_styles(
    scores: Floats, weights: Floats, dimensions: int, most: int, random: np.random.Generator, k: int | None
) -> Styles:
    """k-means on the first ``dimensions`` axes, into ``k`` styles or as many as are useful."""
    weighted = np.nan_to_num(scores) * weights
    axes = main_axes(weighted - weighted.mean(axis=0), dimensions)[1]
    places = weighted @ axes.T
    # A few players far out would otherwise take a style for themselves.
    middle = np.median(places, axis=0)
    reach = np.linalg.norm(places - middle, axis=1, keepdims=True) + 1e-12
    places = middle + (places - middle) * np.minimum(1, max(np.quantile(reach, 0.8), reach.mean()) / reach)
    if k == 1:
        centres = places.mean(axis=0, keepdims=True)
    else:
        centres = (
            _k_means(places, k, 10, random) if k else _useful_cut(places, most, random)
        ).cluster_centers_
    return Styles(np.arange(scores.shape[1]), axes * weights, centres)
