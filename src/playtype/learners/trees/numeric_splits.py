"""Scoring a test by entropy (C5.0) or Gini impurity (CART), and the best test of a numeric feature.

Impurities here are multiplied by the weight of the cases, so that those of branches simply add up.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playtype.common.arrays import Floats, Ints
from playtype.learners.coding import MAX_TEXTS, Cases, Rows
from playtype.learners.jit import inlined, inner
from playtype.learners.trees.tree import Routes

TINY = 1e-9


class Growth(NamedTuple):
    """How to grow a tree."""

    gini: bool
    min_cases: float
    """The least weight of a branch; of at least two of them, if there are more."""
    min_split: float
    """The least weight of a node that is split."""
    max_depth: int = 2**31
    subsets: bool = True
    bar: bool = True
    """Choose only among tests whose gain is at least the average."""
    slide: float = 0.0
    """How far that bar has moved from the average to one based on the number of features: 0 to 1."""
    many_values: float = math.inf
    """A text feature with this many values is left out of the average."""


class Tests(NamedTuple):
    """The best test of each feature at a node, and room to work them out."""

    gain: Floats
    split_information: Floats
    threshold: Floats
    branches: Ints
    routes: Routes
    weights: Floats
    """Each case's weight at this node."""
    sorted_values: Floats
    sorted_labels: NDArray[np.uint32]
    sorted_weights: Floats
    known: Floats
    """By class: the weight that has a value for the feature."""
    left: Floats
    table: Floats
    """By code and class: the weight."""
    sizes: Floats
    groups: Ints
    losses: Floats
    """For each pair of groups of codes: the impurity that merging them adds."""
    logs: Floats
    """``n log n`` for small whole numbers."""
    partitions: Floats
    """The logarithm of the number of ways to divide so many values into so many groups."""


@cache
def _constants() -> tuple[Floats, Floats]:
    whole = np.arange(1.0, 2**17)
    ways = np.full((MAX_TEXTS + 2, MAX_TEXTS + 2), -np.inf)
    ways[0, 0] = 0
    for values in range(1, len(ways)):
        ways[values, 1:] = np.logaddexp2(
            np.log2(whole[: len(ways) - 1]) + ways[values - 1, 1:], ways[values - 1, :-1]
        )
    return np.append(0.0, whole * np.log2(whole)), ways


def blank_tests(cases: Cases, codes: int) -> Tests:
    features, count = cases.values.shape
    gain, split_information, threshold = np.empty((3, features))
    known, left = np.empty((2, cases.classes))
    return Tests(
        gain,
        split_information,
        threshold,
        np.empty(features, np.int64),
        np.empty((features, codes), np.int8),
        np.empty(count),
        np.empty(count),
        np.empty(count, np.uint32),
        np.empty(count),
        known,
        left,
        np.empty((codes, cases.classes)),
        np.empty(codes),
        np.empty(codes, np.int64),
        np.empty((codes, codes)),
        *_constants(),
    )


@inlined
def n_log_n(weight: float, logs: Floats) -> float:
    whole = int(weight)
    if whole == weight and 0 <= whole < len(logs):
        return float(logs[whole])
    return weight * math.log2(weight) if weight > TINY else 0.0


@inlined
def _class_term(count: float, gini: bool, logs: Floats) -> float:
    return count * count if gini else n_log_n(count, logs)


@inlined
def _from_terms(total: float, terms: float, gini: bool, logs: Floats) -> float:
    return total - terms / total if gini else n_log_n(total, logs) - terms


@inner
def impurity_of(counts: Floats, others: Floats, sign: float, gini: bool, logs: Floats) -> float:
    """The impurity of ``counts + sign * others``."""
    total = terms = 0.0
    for label in range(len(counts)):
        count = counts[label] + sign * others[label]
        total += count
        terms += _class_term(count, gini, logs)
    return _from_terms(total, terms, gini, logs)


@inner
def information_of(branch_terms: float, known: float, weight: float, logs: Floats) -> float:
    """The entropy of the branches' weights, with the unknown cases as one more branch."""
    return (n_log_n(weight, logs) - branch_terms - n_log_n(weight - known, logs)) / weight


@inner
def cut_number(
    cases: Cases, feature: int, rows: Rows, known: float, weight: float, growth: Growth, tests: Tests
) -> None:
    """Find the best threshold. ``rows`` are the cases that have a value, in its order."""
    values, labels, weights, left = tests.sorted_values, tests.sorted_labels, tests.sorted_weights, tests.left
    # Gathered first, so that the cache misses overlap instead of each waiting on a mispredicted branch.
    column, count = cases.values[feature], len(rows)
    for place in range(count):
        row = np.uint32(rows[place])
        values[place], labels[place], weights[place] = column[row], cases.labels[row], tests.weights[row]
    gini, logs = growth.gini, tests.logs
    least = (
        growth.min_cases if gini else max(growth.min_cases, min(25.0, 0.1 * known / cases.classes))
    ) - TINY
    for label in range(cases.classes):
        left[label] = 0.0
    best, best_place, best_below = math.inf, -1, 0.0
    below, cuts, tied = 0.0, 0, False
    for place in range(count - 1):
        left[labels[place]] += weights[place]
        below += weights[place]
        after_tie, tied = tied, values[place] == values[place + 1]
        if tied or below < least:
            continue
        if known - below < least:
            break
        cuts += 1
        # Only the first or last cut can be best from inside a run of one class (Fayyad and Irani).
        # Gini impurity costs less to work out than to skip.
        if (
            not gini
            and labels[place] == labels[place + 1]
            and cuts > 1
            and not after_tie
            and place + 2 < count
            and values[place + 2] != values[place + 1]
            and known - below - weights[place + 1] >= least
        ):
            continue
        lower = upper = 0.0
        for label in range(cases.classes):
            lower += _class_term(left[label], gini, logs)
            upper += _class_term(tests.known[label] - left[label], gini, logs)
        impurity = _from_terms(below, lower, gini, logs) + _from_terms(known - below, upper, gini, logs)
        if impurity < best - TINY:
            best, best_place, best_below = impurity, place, below
    if best_place < 0:
        return
    low, high = values[best_place], values[best_place + 1]
    gain = impurity_of(tests.known, left, 0.0, gini, logs) - best
    if not gini:
        gain -= math.log2(min(float(cuts), (values[count - 1] - values[0]) / (high - low)))
        terms = n_log_n(best_below, logs) + n_log_n(known - best_below, logs)
        tests.split_information[feature] = information_of(terms, known, weight, logs)
    middle = low / 2 + high / 2
    tests.gain[feature] = gain / weight
    tests.threshold[feature] = middle if low <= middle < high else low
    tests.branches[feature] = 2
