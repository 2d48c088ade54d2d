"""Accuracy and its confidence intervals."""

import math
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from playtype.common.arrays import Ints
from playtype.stats.significance import contingency_table

Z = 1.959963984540054  # the normal quantile for a two-sided 95% interval


class Score(TypedDict):
    balanced_accuracy: float
    interval: list[float]  # the 95% interval: low, high


def wilson(right: float, total: float) -> tuple[float, float]:
    """Returns the Wilson 95% interval of a proportion; 0 to 1 when there are no cases.

    The counts may be fractional, which SciPy's ``binomtest`` refuses.
    """
    if total <= 0:
        return 0.0, 1.0
    half = Z * math.sqrt(right * (total - right) / total + Z * Z / 4)
    centre, scale = right + Z * Z / 2, total + Z * Z
    return max(0.0, (centre - half) / scale), min(1.0, (centre + half) / scale)


def confusion_matrix(labels: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts cases by class (rows) and prediction (columns). The undecided, coded -1, get a last column."""
    return contingency_table(labels, predicted % (classes + 1), classes, classes + 1)


def balanced_accuracy(right: ArrayLike, sizes: ArrayLike, spread: float = 1.0) -> Score:
    """Returns the mean of the classes' accuracies, from their right answers and sizes, with a 95% interval.

    The interval joins the classes' Wilson intervals (Zou and Donner's MOVER), so it holds for small classes
    and near 1. Empty classes are ignored. ``spread`` multiplies the variance.
    """
    present = np.asarray(sizes) > 0
    right, sizes = np.asarray(right)[present] / spread, np.asarray(sizes)[present] / spread
    shares = right / sizes
    low, high = np.array([wilson(*pair) for pair in zip(right, sizes, strict=True)]).T
    mean = float(shares.mean())
    below, above = math.hypot(*(shares - low)) / len(shares), math.hypot(*(high - shares)) / len(shares)
    return {"balanced_accuracy": mean, "interval": [max(0.0, mean - below), min(1.0, mean + above)]}
