"""Ranking features by how much each differs between the classes."""

import numpy as np
from scipy import stats

from playtype.common.arrays import Floats, Ints
from playtype.learners.coding import spread_texts


def _f_test(columns: Floats, labels: Ints) -> Floats:
    """For each row of ``columns``, a one-way F test over its known values, as a normal deviate."""
    members = (labels[:, None] == np.unique(labels)).astype(np.float64)
    known = ~np.isnan(columns)
    sizes = known @ members
    count, between_freedom = sizes.sum(axis=1), np.count_nonzero(sizes, axis=1) - 1
    with np.errstate(all="ignore"):
        centred = np.where(known, columns - (np.nansum(columns, axis=1) / count)[:, None], 0.0)
        between = np.nansum((centred @ members) ** 2 / sizes, axis=1)
        total = np.einsum("ij,ij->i", centred, centred)
        within_freedom = count - between_freedom - 1
        ratio = between / between_freedom / (np.maximum(total - between, 1e-12 * total) / within_freedom)
        # Paulson's approximation, since the p values of strong features underflow and would all tie.
        a, b, root = 2 / (9 * between_freedom), 2 / (9 * within_freedom), np.cbrt(ratio)
        deviate = ((1 - b) * root - (1 - a)) / np.sqrt(a + b * root**2)
    varies = np.fmax.reduce(columns, axis=1) > np.fmin.reduce(columns, axis=1)
    return np.where(varies & np.isfinite(deviate), deviate, -np.inf)


def top_features(values: Floats, levels: Ints, labels: Ints, count: int, *, ranks: bool = False) -> Ints:
    """The ``count`` features with the most significant F tests, in their own order.

    A text feature counts as its most telling value. With ``ranks``, outliers cannot hide a feature.
    """
    if count >= len(levels):
        return np.arange(len(levels))
    scores = np.empty(len(levels))
    numbers = values[levels == 0]
    if ranks:
        numbers = np.where(
            np.isnan(numbers), np.nan, stats.rankdata(np.nan_to_num(numbers, nan=np.inf), axis=1)
        )
    scores[levels == 0] = _f_test(numbers, labels)
    for place in np.flatnonzero(levels):
        scores[place] = _f_test(spread_texts(values[[place]], levels[[place]]).T, labels).max()
    return np.sort(np.argsort(-scores, kind="stable")[:count])
