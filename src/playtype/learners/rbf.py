"""A radial basis function network."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist

from playtype.common.arrays import Floats, Ints
from playtype.learners.base import TableClassifier, require
from playtype.learners.kmeans import Centres

CENTRES = 20
RIDGE = 0.01
_MIN_VARIANCE = 1e-12  # of a unit, since distances are divided by it


@dataclass(frozen=True)
class Network:
    centres: Centres
    variances: Floats
    output: Floats
    """A row of weights for each unit, then the intercepts."""

    @classmethod
    def fit(
        cls, values: Floats, levels: Ints, targets: Floats, count: int, seed: Any, ridge: float = RIDGE
    ) -> Self:
        """Fits ``count`` units. ``targets`` has a row for each case, with its weight under its class."""
        centres = Centres.fit(values, levels, count, seed)
        nearest = np.sort(cdist(centres.points, centres.points, "sqeuclidean"), axis=1)[:, 1:3]
        variances = np.maximum(nearest.mean(axis=1), _MIN_VARIANCE) if nearest.size else np.ones(1)
        units = _activations(centres, variances, values)
        penalty = np.diag(np.append(np.full(len(variances), ridge), 0.0))
        moments = units.T @ (units * targets.sum(axis=1, keepdims=True))
        return cls(centres, variances, np.linalg.solve(moments + penalty, units.T @ targets))

    def scores(self, values: Floats) -> Floats:
        return _activations(self.centres, self.variances, values) @ self.output


def _activations(centres: Centres, variances: Floats, values: Floats) -> Floats:
    gaussians = np.exp(-centres.squared_distances(values) / (2 * variances))
    return np.column_stack([gaussians, np.ones(len(gaussians))])


@dataclass(kw_only=True, eq=False, repr=False)
class RBFNetworkClassifier(TableClassifier):
    """Gaussian units at k-means centres, and a ridge regression on them (Moody and Darken, 1989).

    Inputs are scaled to 0-1. A unit's width is the root mean square distance to the two nearest centres.

    Args:
        centres: How many units.
        ridge: The penalty on the output weights.
        random_state: Seeds k-means.

    Example:
        >>> network = RBFNetworkClassifier().fit([[1], [2], [8], [9]], ["casual", "casual", "keen", "keen"])
        >>> network.predict([[8.5]]).tolist()
        ['keen']
    """

    centres: int = CENTRES
    ridge: float = RIDGE
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> Self:
        """Fits ``network_``."""
        require(self.centres >= 1, "centres", self.centres, "at least 1")
        require(self.ridge > 0, "ridge", self.ridge, "above 0")
        values, labels = self._read_training(X, y)
        levels, targets = self.coding_.levels, np.eye(len(self.classes_))[labels]
        self.network_ = Network.fit(values, levels, targets, self.centres, self.random_state, self.ridge)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Returns the outputs, with negative ones raised to 0, scaled to sum to 1."""
        values = self._read(X)
        outputs: Floats = np.maximum(self.network_.scores(values), 0)
        outputs /= outputs.sum(axis=1, keepdims=True)
        return outputs
