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

TINY = 1e-9  # weights or impurities that differ by less are equal
_SIDE_SHARE = 0.1  # C5.0 wants this share of an average class's weight on each side of a cut,
_SIDE_CAP = 25.0  # but never asks for more than this


class Growth(NamedTuple):
    """How to grow a tree."""

    gini: bool
    min_cases: float
    """The least weight of a branch; of at least two of them, if there are more."""
    min_split: float
    """The least weight of a node that is split."""
    max_depth: int = 2**31
    subsets: bool = True
    above_average: bool = True
    """Choose only among tests whose gain is at least the average."""
    mdl_share: float = 0.0
    """How far that minimum has moved from the average to the cost of naming a feature (MDL): 0 to 1."""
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
    """By class: the weight on the first branch."""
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
def _lookup_tables() -> tuple[Floats, Floats]:
    """Returns ``Tests.logs`` and ``Tests.partitions``, from the recurrence of the Stirling numbers."""
    whole = np.arange(1.0, 2**17)
    ways = np.full((MAX_TEXTS + 2, MAX_TEXTS + 2), -np.inf)
    ways[0, 0] = 0
    log_groups = np.log2(whole[: len(ways) - 1])
    for values in range(1, len(ways)):
        ways[values, 1:] = np.logaddexp2(log_groups + ways[values - 1, 1:], ways[values - 1, :-1])
    return np.append(0.0, whole * np.log2(whole)), ways


def blank_tests(cases: Cases, codes: int) -> Tests:
    features, count = cases.values.shape
    logs, partitions = _lookup_tables()
    return Tests(
        gain=np.empty(features),
        split_information=np.empty(features),
        threshold=np.empty(features),
        branches=np.empty(features, np.int64),
        routes=np.empty((features, codes), np.int8),
        weights=np.empty(count),
        sorted_values=np.empty(count),
        sorted_labels=np.empty(count, np.uint32),
        sorted_weights=np.empty(count),
        known=np.empty(cases.classes),
        left=np.empty(cases.classes),
        table=np.empty((codes, cases.classes)),
        sizes=np.empty(codes),
        groups=np.empty(codes, np.int64),
        losses=np.empty((codes, codes)),
        logs=logs,
        partitions=partitions,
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
    """Returns the impurity of ``counts + sign * others``."""
    total = terms = 0.0
    for label in range(len(counts)):
        count = counts[label] + sign * others[label]
        total += count
        terms += _class_term(count, gini, logs)
    return _from_terms(total, terms, gini, logs)


@inner
def information_of(branch_terms: float, known: float, weight: float, logs: Floats) -> float:
    """Returns the split information: the entropy of the branches, with the unknown cases as one more."""
    return (n_log_n(weight, logs) - branch_terms - n_log_n(weight - known, logs)) / weight


@inner
def find_threshold(
    cases: Cases, feature: int, rows: Rows, known: float, weight: float, growth: Growth, tests: Tests
) -> None:
    """Records a numeric feature's best cut in ``tests``. ``rows`` are the cases with a value, in order."""
    values, labels, weights = tests.sorted_values, tests.sorted_labels, tests.sorted_weights
    # Gathered first, so that the cache misses overlap instead of each waiting on a mispredicted branch.
    column, count = cases.values[feature], len(rows)
    for place in range(count):
        row = np.uint32(rows[place])
        values[place], labels[place], weights[place] = column[row], cases.labels[row], tests.weights[row]
    gini, logs, left = growth.gini, tests.logs, tests.left
    min_side = growth.min_cases - TINY
    if not gini:
        min_side = max(min_side, min(_SIDE_CAP, _SIDE_SHARE * known / cases.classes) - TINY)
    left.fill(0.0)
    best, best_place, best_below = math.inf, -1, 0.0
    below, cuts, tied = 0.0, 0, False
    for place in range(count - 1):
        left[labels[place]] += weights[place]
        below += weights[place]
        after_tie, tied = tied, values[place] == values[place + 1]
        if tied or below < min_side:
            continue
        if known - below < min_side:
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
            and known - below - weights[place + 1] >= min_side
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
