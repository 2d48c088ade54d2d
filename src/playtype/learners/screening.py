"""Ranking features by how much each differs between the classes."""

import numpy as np
from scipy import stats

from playtype.common.arrays import Floats, Ints
from playtype.learners.coding import one_hot

_MIN_WITHIN = 1e-12  # the least share of the variance that is taken to lie within the classes


def _f_test(columns: Floats, labels: Ints) -> Floats:
    """Runs a one-way F test on the known values of each row, and returns it as a normal deviate."""
    members = (labels[:, None] == np.unique(labels)).astype(np.float64)
    known = ~np.isnan(columns)
    sizes = known @ members
    count = sizes.sum(axis=1)
    df_between = np.count_nonzero(sizes, axis=1) - 1
    with np.errstate(all="ignore"):
        centred = np.where(known, columns - (np.nansum(columns, axis=1) / count)[:, None], 0.0)
        between = np.nansum((centred @ members) ** 2 / sizes, axis=1)
        total = np.einsum("ij,ij->i", centred, centred)
        df_within = count - df_between - 1
        ratio = between / df_between / (np.maximum(total - between, _MIN_WITHIN * total) / df_within)
        # Paulson's approximation, since the p values of strong features underflow and would all tie.
        a, b = 2 / (9 * df_between), 2 / (9 * df_within)
        root = np.cbrt(ratio)
        deviate = ((1 - b) * root - (1 - a)) / np.sqrt(a + b * root**2)
    varies = np.fmax.reduce(columns, axis=1) > np.fmin.reduce(columns, axis=1)
    return np.where(varies & np.isfinite(deviate), deviate, -np.inf)


def top_features(values: Floats, levels: Ints, labels: Ints, count: int, *, ranks: bool = False) -> Ints:
    """Returns the ``count`` features with the most significant F tests, in their own order.

    A text feature counts as its most significant value. With ``ranks``, outliers cannot hide a feature.
    """
    if count >= len(levels):
        return np.arange(len(levels))
    scores = np.empty(len(levels))
    numbers = values[levels == 0]
    if ranks:
        ranked = stats.rankdata(np.nan_to_num(numbers, nan=np.inf), axis=1)
        numbers = np.where(np.isnan(numbers), np.nan, ranked)
    scores[levels == 0] = _f_test(numbers, labels)
    for place in np.flatnonzero(levels):
        scores[place] = _f_test(one_hot(values[[place]], levels[[place]]).T, labels).max()
    return np.sort(np.argsort(-scores, kind="stable")[:count])
