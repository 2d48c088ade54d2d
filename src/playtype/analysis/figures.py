"""Small sums and phrases that the analyses share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.summary import Correlation
from playtype.strategies.arrays import Flags, Floats
from playtype.strategies.differences import SMALLEST_CELL
from playtype.wording import listed

_MOST_GROUPS = 12


def varies(values: Floats) -> bool:
    """Whether the values differ by more than rounding."""
    return bool(len(values) and np.ptp(values) > 1e-10 * np.abs(values).max())


def correlation(x: Floats, y: Floats, *, tested: bool = True) -> Correlation | None:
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


def large_groups(labels: pd.Series) -> dict[str, Flags]:
    """The members of the commonest labels, leaving out groups so small that a mean could point to someone."""
    codes, names = pd.factorize(labels.astype(object), sort=True)
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    commonest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS])
    return {str(names[code]): codes == code for code in commonest if sizes[code] >= SMALLEST_CELL}


@contextmanager
def constants_allowed() -> Iterator[None]:
    """SciPy warns when a sample has no spread. That is common in counts, and callers check the result."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


def rules_words(numbers: list[int]) -> str:
    return f"rule{'s' * (len(numbers) != 1)} {listed([str(number) for number in numbers])}"
