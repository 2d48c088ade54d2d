"""A radial basis function network."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist

from playtype.common.arrays import Floats
from playtype.learners.base import TableClassifier, require
from playtype.learners.kmeans import Centres

RIDGE = 0.01


@dataclass(frozen=True)
class Network:
    centres: Centres
    variances: Floats
    output: Floats
    """A row of weights for each unit, then the intercepts."""

    @classmethod
    def of(cls, centres: Centres, values: Floats, targets: Floats, ridge: float = RIDGE) -> Self:
        """``targets`` has a row for each case, with its weight in its class's column."""
        nearest = np.sort(cdist(centres.points, centres.points, "sqeuclidean"), axis=1)[:, 1:3]
        variances = np.maximum(nearest.mean(axis=1), 1e-12) if nearest.size else np.ones(1)
        units = _units(centres, variances, values)
        penalty = np.diag([*[ridge] * len(variances), 0.0])
        moments = units.T @ (units * targets.sum(axis=1, keepdims=True))
        return cls(centres, variances, np.linalg.solve(moments + penalty, units.T @ targets))

    def scores(self, values: Floats) -> Floats:
        return _units(self.centres, self.variances, values) @ self.output


def _units(centres: Centres, variances: Floats, values: Floats) -> Floats:
    return np.column_stack(
        [np.exp(-centres.squared_distances(values) / (2 * variances)), np.ones(values.shape[1])]
    )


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

    def __init__(self, *, centres: int = 20, ridge: float = RIDGE, random_state: Any = 0) -> None:
        self.centres = centres
        self.ridge = ridge
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit ``network_``."""
        require(self.centres >= 1, "centres", self.centres, "at least 1")
        require(self.ridge > 0, "ridge", self.ridge, "above 0")
        values, labels = self._read_training(X, y)
        centres = Centres.of(values, self.coding_.levels, self.centres, self.random_state)
        self.network_ = Network.of(centres, values, np.eye(len(self.classes_))[labels], self.ridge)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The outputs, which sum to 1, with negative ones raised to 0."""
        values = self._read(X)
        outputs: Floats = np.maximum(self.network_.scores(values), 0)
        outputs /= outputs.sum(axis=1, keepdims=True)
        return outputs
