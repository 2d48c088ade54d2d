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
_LEAST_EXPECTED = 5  # the count that each cell must expect for the chi-square distribution to hold
_RANDOM_TABLES = 9999


class Significance(NamedTuple):
    test: str | None = None
    statistic: float | None = None
    p: float | None = None
    effect: float | None = None


def contingency_table(rows: Ints, columns: Ints, height: int, width: int) -> Ints:
    """Counts how often each pair of codes occurs."""
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width)


def nominal_test(table: Ints, seed: int = 0) -> Significance:
    """Runs a chi-square test, with Cramér's V. Where expected counts are small, p is from random tables."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return Significance()
    name, method = "chi-square", None
    if stats.contingency.expected_freq(table).min() < _LEAST_EXPECTED:
        name, method = "exact (Monte Carlo)", stats.MonteCarloMethod(n_resamples=_RANDOM_TABLES, rng=seed)
    found = stats.chi2_contingency(table, correction=False, method=method)
    cramers_v = stats.contingency.association(table, method="cramer")
    return Significance(name, float(found.statistic), float(found.pvalue), cramers_v)


def numeric_test(values: Floats, labels: Ints) -> Significance:
    """Runs Welch's analysis of variance, with eta squared. For two groups it is his two-tailed t test."""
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
    """Runs the Kruskal-Wallis test, with epsilon squared."""
    samples = [codes[labels == label] for label in np.unique(labels)]
    if len(samples) < 2 or not np.ptp(codes):
        return Significance()
    statistic, p = map(float, stats.kruskal(*samples))
    return Significance("Kruskal-Wallis", statistic, p, statistic / (len(codes) - 1))


@contextmanager
def constants_allowed() -> Iterator[None]:
    """Silences SciPy's warning of a constant sample. Those are common, and callers check the result."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yield
