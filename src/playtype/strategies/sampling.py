"""Taking a table's rows in blocks or in even samples, and numbering its clusters."""

from collections.abc import Iterator

import numpy as np

from playtype.common.arrays import Floats, Ints

_CELLS_A_BLOCK = 500_000


def blocks(X: Floats) -> Iterator[Floats]:
    """Yields the rows a few at a time, so that work on a large table needs little memory."""
    step = max(1, _CELLS_A_BLOCK // max(1, X.shape[1]))
    return (X[start : start + step] for start in range(0, len(X), step))


def even_sample(X: Floats, size: int) -> Ints:
    """Picks up to ``size`` rows, in an order that depends on neither the rows' order nor the units.

    Rows are sorted along one direction and taken at even steps, so repeated rows keep their proportion.
    """
    low, high = np.fmin.reduce(X, axis=0).astype(float), np.fmax.reduce(X, axis=0).astype(float)
    span = np.where(high > low, high - low, np.inf)

    def scaled() -> Iterator[Floats]:
        for block in blocks(X):
            yield np.fmax((block - low) / span, -0.5)  # fmax gives missing values a place of their own

    means = sum(block.sum(axis=0) for block in scaled()) / len(X)
    # Each column's own mean sets its part in the direction; its position only breaks ties.
    direction = 2 + np.sin(997 * means) + 1e-7 * np.sin(np.arange(X.shape[1]))
    order = np.argsort(np.concatenate([block @ direction for block in scaled()]))
    return order[even_steps(len(X), size)]


def even_steps(length: int, size: int) -> Ints:
    """Returns up to ``size`` positions spread evenly below ``length``."""
    size = min(size, length)
    return ((np.arange(size) + 0.5) * length / size).astype(np.intp)


def size_ranks(labels: Ints, k: int) -> Ints:
    """Returns each label's number when the largest group comes first."""
    return np.argsort(np.argsort(-np.bincount(labels, minlength=k), kind="stable"))
