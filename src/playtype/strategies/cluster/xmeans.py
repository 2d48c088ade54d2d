"""X-means (Pelleg and Moore, 2000), and the weighted similarity that Li et al. (2013) ran it with."""

from dataclasses import dataclass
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
from playtype.strategies.sampling import size_ranks


def range_scaled(column: Floats) -> Floats:
    """Scales a column from 0 to 1, with the mean for a missing value.

    Li et al.'s similarity is the weighted sum over features of ``1 - |x - y| / (max - min)``. On these
    columns times their weights, that is the sum of the weights less the city-block distance.
    """
    column = np.where(np.isnan(column), np.nanmean(column), column)
    return np.asarray((column - column.min()) / (np.ptp(column) or 1))


def bic(X: Floats, labels: Ints) -> float:
    """Returns the BIC of round clusters with one variance; higher is better. Constant columns are ignored."""
    sizes = np.bincount(labels)
    rows, clusters = len(X), np.count_nonzero(sizes)
    dimensions = np.count_nonzero(np.ptp(X, axis=0))
    if rows <= clusters or not dimensions:
        return -np.inf
    error = np.square(X - group_means(X, labels, len(sizes))[labels]).sum()
    freedom = dimensions * (rows - clusters)
    variance = max(error / freedom, 1e-12 * X.var(axis=0).mean())
    likelihood = xlogy(sizes, sizes / rows).sum() - rows * dimensions / 2 * np.log(2 * np.pi * variance)
    return float(likelihood - freedom / 2 - clusters * (dimensions + 1) / 2 * np.log(rows))


@dataclass(kw_only=True, eq=False, repr=False)
class XMeans(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Runs k-means and chooses k, by splitting each cluster in two for as long as the BIC improves.

    Pelleg and Moore (2000), "X-means: Extending K-means with Efficient Estimation of the Number of
    Clusters", with the variance corrected for the number of dimensions. ``metric`` says which centre is
    nearest; centres are always means, and the BIC is always on squared distance.

    Fitted: ``labels_`` (0 is the largest cluster), ``cluster_centers_``, ``n_clusters_``, ``bic_``.

    >>> square = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> XMeans().fit(np.vstack([square, square + 10])).n_clusters_
    2
    """

    min_clusters: int = 1
    max_clusters: int = 12
    metric: Literal["euclidean", "cityblock"] = "euclidean"
    n_init: int = 5
    max_iter: int = 50
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=float)
        if not 1 <= self.min_clusters <= min(self.max_clusters, len(X)):
            raise PlaytypeError(
                f"min_clusters is {self.min_clusters}. It must be at least 1, and at most max_clusters "
                f"({self.max_clusters}) and the number of rows ({len(X)})."
            )
        random = check_random_state(self.random_state)
        ordered = X[np.lexsort(X.T)]
        models = [model for _ in range(self.n_init) for model in self._grow(ordered, random)]
        self.bic_, centres = max(models, key=lambda model: model[0])
        self.cluster_centers_ = centres[np.argsort(size_ranks(self._nearest(X, centres), len(centres)))]
        self.n_clusters_ = len(centres)
        self.n_iter_ = len(models)
        self.labels_ = self._nearest(X, self.cluster_centers_)
        return self

    def predict(self, X: Any) -> Ints:
        check_is_fitted(self)
        return self._nearest(validate_data(self, X, dtype=float, reset=False), self.cluster_centers_)

    def _nearest(self, X: Floats, centres: Floats) -> Ints:
        return np.asarray(cdist(X, centres, self.metric).argmin(axis=1))

    def _k_means(self, X: Floats, centres: Floats) -> tuple[Floats, Ints]:
        """Runs k-means from these centres. A centre that loses all its rows is dropped."""
        labels = self._nearest(X, centres)
        for _ in range(self.max_iter):
            centres = group_means(X, labels, len(centres))[np.unique(labels)]
            previous, labels = labels, self._nearest(X, centres)
            if np.array_equal(previous, labels):
                break
        used, labels = np.unique(labels, return_inverse=True)
        return centres[used], labels

    def _grow(self, X: Floats, random: np.random.RandomState) -> list[tuple[float, Floats]]:
        """Returns the BIC and centres of each model on one run from the fewest clusters."""
        distinct = np.unique(X, axis=0) if self.min_clusters > 1 else X
        centres = distinct[random.permutation(len(distinct))[: self.min_clusters]]
        models: list[tuple[float, Floats]] = []
        for _ in range(self.max_clusters):
            centres, labels = self._k_means(X, centres)
            models.append((bic(X, labels), centres))
            splits = (self._split(X[labels == cluster], random) for cluster in range(len(centres)))
            gains, children = zip(*splits, strict=True)
            ranked = sorted(range(len(centres)), key=lambda cluster: -gains[cluster])
            chosen = [cluster for cluster in ranked if gains[cluster] > 0][: self.max_clusters - len(centres)]
            if not chosen:
                break
            centres = np.vstack([np.delete(centres, chosen, axis=0), *(children[at] for at in chosen)])
        return models

    def _split(self, X: Floats, random: np.random.RandomState) -> tuple[float, Floats]:
        """Returns the gain in BIC from halving one cluster, and the children's centres."""
        centre = X.mean(axis=0)
        offset = random.normal(size=len(X)) @ (X - centre) / np.sqrt(len(X))
        children, labels = self._k_means(X, np.array([centre - offset, centre + offset]))
        if len(children) < 2 or len(X) <= 2:
            return -np.inf, children
        return bic(X, labels) - bic(X, np.zeros_like(labels)), children
