"""X-means (Pelleg and Moore, 2000), and the weighted similarity that Li et al. (2013) ran it with."""

from typing import Any, Literal, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import xlogy
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from playtype.common.arrays import Floats, Ints
from playtype.common.errors import PlaytypeError
from playtype.stats.variance import group_means
from playtype.strategies.sampling import by_size


def range_scaled(column: Floats) -> Floats:
    """From 0 to 1, with the mean for a missing value.

    Li et al.'s similarity is the weighted sum over features of ``1 - |x - y| / (max - min)``. On these
    columns times their weights, that is the sum of the weights less the city-block distance.
    """
    column = np.where(np.isnan(column), np.nanmean(column), column)
    return np.asarray((column - column.min()) / (np.ptp(column) or 1))


def bic(X: Floats, labels: Ints) -> float:
    """The BIC of round clusters with one variance; higher is better. Constant columns do not count."""
    sizes = np.bincount(labels)
    rows, clusters, dimensions = len(X), np.count_nonzero(sizes), np.count_nonzero(np.ptp(X, axis=0))
    if rows <= clusters or not dimensions:
        return -np.inf
    error = np.square(X - group_means(X, labels, len(sizes))[labels]).sum()
    freedom = dimensions * (rows - clusters)
    variance = max(error / freedom, 1e-12 * X.var(axis=0).mean())
    likelihood = xlogy(sizes, sizes / rows).sum() - rows * dimensions / 2 * np.log(2 * np.pi * variance)
    return float(likelihood - freedom / 2 - clusters * (dimensions + 1) / 2 * np.log(rows))


class XMeans(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """k-means that chooses k, by splitting each cluster in two for as long as the BIC improves.

    Pelleg and Moore (2000), "X-means: Extending K-means with Efficient Estimation of the Number of
    Clusters", with the variance corrected for the number of dimensions. ``metric`` says which centre is
    nearest; centres are always means, and the BIC is always on squared distance.

    Fitted: ``labels_`` (0 is the largest cluster), ``cluster_centers_``, ``n_clusters_``, ``bic_``.

    >>> square = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> XMeans().fit(np.vstack([square, square + 10])).n_clusters_
    2
    """

    def __init__(
        self,
        *,
        min_clusters: int = 1,
        max_clusters: int = 12,
        metric: Literal["euclidean", "cityblock"] = "euclidean",
        n_init: int = 5,
        max_iter: int = 50,
        random_state: Any = 0,
    ) -> None:
        self.min_clusters = min_clusters
        self.max_clusters = max_clusters
        self.metric = metric
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=float)
        if not 1 <= self.min_clusters <= min(self.max_clusters, len(X)):
            raise PlaytypeError(
                f"min_clusters is {self.min_clusters}. It must be at least 1, and at most max_clusters "
                f"({self.max_clusters}) and the number of rows ({len(X)})."
            )
        random = check_random_state(self.random_state)
        ordered = X[np.lexsort(X.T)]
        seen = [model for _ in range(self.n_init) for model in self._grow(ordered, random)]
        self.bic_, centres = max(seen, key=lambda model: model[0])
        self.cluster_centers_ = centres[np.argsort(by_size(self._nearest(X, centres), len(centres)))]
        self.n_clusters_ = len(centres)
        self.n_iter_ = len(seen)
        self.labels_ = self._nearest(X, self.cluster_centers_)
        return self

    def predict(self, X: Any) -> Ints:
        check_is_fitted(self)
        return self._nearest(validate_data(self, X, dtype=float, reset=False), self.cluster_centers_)

    def _nearest(self, X: Floats, centres: Floats) -> Ints:
        return np.asarray(cdist(X, centres, self.metric).argmin(axis=1))

    def _settle(self, X: Floats, centres: Floats) -> tuple[Floats, Ints]:
        """k-means from these centres. A centre that loses all its rows is dropped."""
        labels = self._nearest(X, centres)
        for _ in range(self.max_iter):
            centres = group_means(X, labels, len(centres))[np.unique(labels)]
            previous, labels = labels, self._nearest(X, centres)
            if np.array_equal(previous, labels):
                break
        used, labels = np.unique(labels, return_inverse=True)
        return centres[used], labels

    def _grow(self, X: Floats, random: np.random.RandomState) -> list[tuple[float, Floats]]:
        """The BIC and centres of each model on one run from the fewest clusters."""
        distinct = np.unique(X, axis=0) if self.min_clusters > 1 else X
        centres = distinct[random.permutation(len(distinct))[: self.min_clusters]]
        seen: list[tuple[float, Floats]] = []
        for _ in range(self.max_clusters):
            centres, labels = self._settle(X, centres)
            seen.append((bic(X, labels), centres))
            splits = [self._split(X[labels == cluster], random) for cluster in range(len(centres))]
            ranked = sorted(range(len(splits)), key=lambda cluster: -splits[cluster][0])
            kept = [cluster for cluster in ranked if splits[cluster][0] > 0]
            if not (kept := kept[: self.max_clusters - len(centres)]):
                break
            centres = np.vstack([np.delete(centres, kept, axis=0), *(splits[cluster][1] for cluster in kept)])
        return seen

    def _split(self, X: Floats, random: np.random.RandomState) -> tuple[float, Floats]:
        """The gain in BIC from halving one cluster, and the children's centres."""
        centre = X.mean(axis=0)
        offset = random.normal(size=len(X)) @ (X - centre) / np.sqrt(len(X))
        children, labels = self._settle(X, np.array([centre - offset, centre + offset]))
        if len(children) < 2 or len(X) <= 2:
            return -np.inf, children
        return bic(X, labels) - bic(X, np.zeros_like(labels)), children
