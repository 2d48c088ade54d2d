"""Significance tests, and their effect sizes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from scipy import stats

from playtype.common.arrays import Floats, Ints
from playtype.stats.variance import eta_squared

ALPHA = 0.05


class Significance(NamedTuple):
    test: str | None = None
    statistic: float | None = None
    p: float | None = None
    effect: float | None = None


def nominal_test(table: Ints, seed: int = 0) -> Significance:
    """Chi-square; where expected counts are too small for its usual p value, that of random tables."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return Significance()
    statistic, p, _, expected = stats.chi2_contingency(table, correction=False)
    effect = float(np.sqrt(statistic / (table.sum() * (min(table.shape) - 1))))
    if expected.min() >= 5:
        return Significance("chi-square", float(statistic), float(p), effect)
    drawn = stats.random_table(table.sum(axis=1), table.sum(axis=0)).rvs(9999, random_state=seed)
    as_extreme = (np.square(drawn - expected) / expected).sum(axis=(1, 2)) >= statistic - 1e-9
    return Significance("exact (Monte Carlo)", float(statistic), float(as_extreme.sum() + 1) / 10000, effect)


def numeric_test(values: Floats, labels: Ints) -> Significance:
    """Welch's analysis of variance, which for two strategies is his two-tailed t test."""
    samples = [values[labels == label] for label in np.unique(labels)]
    if len(samples) < 2 or not np.ptp(values):
        return Significance()
    # Welch weighs a group by the inverse of its variance, so a group with none needs ranks instead.
    if all(np.ptp(sample) for sample in samples):
        name, found = "Welch", stats.f_oneway(*samples, equal_var=False)
    else:
        name, found = "Kruskal-Wallis", stats.kruskal(*samples)
    return Significance(name, float(found.statistic), float(found.pvalue), eta_squared(values, labels))


def ordinal_test(codes: Floats, labels: Ints) -> Significance:
    samples = [codes[labels == label] for label in np.unique(labels)]
    if len(samples) < 2 or not np.ptp(codes):
        return Significance()
    statistic, p = map(float, stats.kruskal(*samples))
    return Significance("Kruskal-Wallis", statistic, p, statistic / (len(codes) - 1))


@contextmanager
def constants_allowed() -> Iterator[None]:
    """SciPy warns when a sample has no spread. That is common in counts, and callers check the result."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yield
