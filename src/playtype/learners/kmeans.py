"""k-means as a classifier, and the scaled space that it shares with the RBF network."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from playtype.common.arrays import Floats, Ints
from playtype.learners.base import TableClassifier, require
from playtype.learners.coding import one_hot

CLUSTERS = 5


@dataclass(frozen=True)
class Centres:
    """k-means centres among cases scaled to 0-1. A missing number stands at its feature's mean."""

    levels: Ints
    low: Floats
    span: Floats
    mean: Floats
    points: Floats

    @classmethod
    def fit(cls, values: Floats, levels: Ints, count: int, random_state: Any) -> Self:
        cases = one_hot(values, levels)
        low, high = np.nan_to_num(np.fmin.reduce(cases)), np.nan_to_num(np.fmax.reduce(cases))
        span = np.where(high > low, high - low, np.inf)
        scaled = (cases - low) / span
        mean = np.nansum(scaled, axis=0) / np.maximum(np.isfinite(scaled).sum(axis=0), 1)
        kmeans = KMeans(min(count, len(cases)), n_init=1, random_state=random_state)
        with warnings.catch_warnings():
            # Fewer distinct cases than centres is no trouble: the repeated centres are dropped.
            warnings.simplefilter("ignore", ConvergenceWarning)
            kmeans.fit(np.where(np.isnan(scaled), mean, scaled))
        return cls(levels, low, span, mean, np.unique(kmeans.cluster_centers_, axis=0))

    def squared_distances(self, values: Floats) -> Floats:
        """Returns the squared distance from each case to each centre."""
        scaled = (one_hot(values, self.levels) - self.low) / self.span
        return np.asarray(cdist(np.where(np.isnan(scaled), self.mean, scaled), self.points, "sqeuclidean"))


@dataclass(frozen=True)
class Clusters:
    """Clusters, each with the class proportions of its training cases."""

    centres: Centres
    shares: Floats

    @classmethod
    def fit(cls, values: Floats, levels: Ints, targets: Floats, count: int, random_state: Any) -> Self:
        """Finds the clusters. ``targets`` has a row for each case, with its weight in its class's column."""
        centres = Centres.fit(values, levels, count, random_state)
        counts = np.zeros((len(centres.points), targets.shape[1]))
        np.add.at(counts, centres.squared_distances(values).argmin(axis=1), targets)
        counts[~counts.any(axis=1)] = targets.sum(axis=0)
        return cls(centres, counts / counts.sum(axis=1, keepdims=True))

    def scores(self, values: Floats) -> Floats:
        return np.asarray(self.shares[self.centres.squared_distances(values).argmin(axis=1)])


@dataclass(kw_only=True, eq=False, repr=False)
class KMeansClassifier(TableClassifier):
    """Clusters the cases without their labels, then gives each cluster its commonest class.

    This is k-means on inputs scaled to 0-1, which Cowley et al. (2012) compared with trees.

    Example:
        >>> model = KMeansClassifier(clusters=2, random_state=0)
        >>> model.fit([[1], [2], [8], [9]], ["casual", "casual", "keen", "keen"]).predict([[7]]).tolist()
        ['keen']
    """

    clusters: int = CLUSTERS
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> Self:
        """Finds ``clusters_``."""
        require(self.clusters >= 1, "clusters", self.clusters, "at least 1")
        values, labels = self._read_training(X, y)
        targets = np.eye(len(self.classes_))[labels]
        self.clusters_ = Clusters.fit(values, self.coding_.levels, targets, self.clusters, self.random_state)
        return self

    def predict_proba(self, X: Any) -> Floats:
        values = self._read(X)
        return self.clusters_.scores(values)
