"""Correlation between two measures."""

from typing import TypedDict

import numpy as np
from scipy import stats

from playtype.common.arrays import Floats
from playtype.stats.variance import varies


class Correlation(TypedDict):
    players: int
    pearson: float
    pearson_p: float | None
    spearman: float
    spearman_p: float | None


def correlation(x: Floats, y: Floats, *, tested: bool = True) -> Correlation | None:
    """Correlates the finite pairs. Returns None if there are under three, or if a side is constant."""
    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known]
    if len(x) < 3 or not (varies(x) and varies(y)):
        return None
    pearson, spearman = stats.pearsonr(x, y), stats.spearmanr(x, y)
    return Correlation(
        players=len(x),
        pearson=float(pearson.statistic),
        pearson_p=float(pearson.pvalue) if tested else None,
        spearman=float(spearman.statistic),
        spearman_p=float(spearman.pvalue) if tested else None,
    )
