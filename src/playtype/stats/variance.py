"""Means of groups, and how much of the variance lies between them."""

import numpy as np

from playtype.common.arrays import Floats, Ints


def group_means(X: Floats, labels: Ints, k: int) -> Floats:
    """Returns a row of means for each label; zeros for a label that no row has."""
    members = (labels == np.arange(k)[:, None]).astype(float)
    return np.asarray(members @ X / np.maximum(members.sum(axis=1), 1)[:, None])


def eta_squared(X: Floats, labels: Ints) -> float:
    """Returns the share of the variance of a column or a table that lies between the labels' means."""
    centred = (X - X.mean(axis=0)).reshape(len(X), -1)
    sizes, total = np.bincount(labels), np.square(centred).sum()
    between = sizes @ np.square(group_means(centred, labels, len(sizes))).sum(axis=1)
    return float(between / total) if np.ptp(X, axis=0).any() else 0.0


def varies(values: Floats) -> bool:
    """Tells whether the values differ by more than rounding."""
    return bool(len(values) and np.ptp(values) > 1e-10 * np.abs(values).max())
