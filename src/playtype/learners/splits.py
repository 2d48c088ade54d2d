"""The best test of one feature at one node, by entropy (C5.0) or by Gini impurity (CART).

Impurities here are multiplied by the weight of the cases, so that those of branches simply add up.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from playtype.learners.coding import MAX_TEXTS, Cases, Floats, Ints, Rows
from playtype.learners.kernels import inner
from playtype.learners.tree import Routes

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
        known,
        left,
        np.empty((codes, cases.classes)),
        np.empty(codes),
        np.empty(codes, np.int64),
        np.empty((codes, codes)),
        *_constants(),
    )


@inner
def _n_log_n(weight: float, logs: Floats) -> float:
    whole = int(weight)
    if whole == weight and 0 <= whole < len(logs):
        return float(logs[whole])
    return weight * math.log2(weight) if weight > TINY else 0.0


@inner
def _impurity(counts: Floats, others: Floats, sign: float, gini: bool, logs: Floats) -> float:
    """The impurity of ``counts + sign * others``."""
    total = terms = 0.0
    for label in range(len(counts)):
        count = counts[label] + sign * others[label]
        total += count
        terms += count * count if gini else _n_log_n(count, logs)
    return total - terms / total if gini else _n_log_n(total, logs) - terms


@inner
def _information(branch_terms: float, known: float, weight: float, logs: Floats) -> float:
    """The entropy of the branches' weights, with the unknown cases as one more branch."""
    return (_n_log_n(weight, logs) - branch_terms - _n_log_n(weight - known, logs)) / weight


@inner
def test_number(
    cases: Cases, feature: int, rows: Rows, known: float, weight: float, growth: Growth, tests: Tests
) -> None:
    """Find the best threshold. ``rows`` are the cases that have a value, in its order."""
    column, labels, weights, left = cases.values[feature], cases.labels, tests.weights, tests.left
    gini, logs = growth.gini, tests.logs
    least = (
        growth.min_cases if gini else max(growth.min_cases, min(25.0, 0.1 * known / cases.classes))
    ) - TINY
    for label in range(cases.classes):
        left[label] = 0.0
    best, best_place, best_below = math.inf, -1, 0.0
    below, cuts, tied = 0.0, 0, False
    following = column[rows[0]]
    for place in range(len(rows) - 1):
        row, next_row = rows[place], rows[place + 1]
        left[labels[row]] += weights[row]
        below += weights[row]
        value, following = following, column[next_row]
        after_tie, tied = tied, value == following
        if tied or below < least:
            continue
        if known - below < least:
            break
        cuts += 1
        # The best cut never lies inside a run of one class (Fayyad and Irani), unless it is the first or last.
        if (
            labels[row] == labels[next_row]
            and cuts > 1
            and not after_tie
            and place + 2 < len(rows)
            and column[rows[place + 2]] != following
            and known - below - weights[next_row] >= least
        ):
            continue
        impurity = _impurity(left, left, 0.0, gini, logs) + _impurity(tests.known, left, -1.0, gini, logs)
        if impurity < best - TINY:
            best, best_place, best_below = impurity, place, below
    if best_place < 0:
        return
    low, high = column[rows[best_place]], column[rows[best_place + 1]]
    gain = _impurity(tests.known, left, 0.0, gini, logs) - best
    if not gini:
        gain -= math.log2(min(float(cuts), (column[rows[len(rows) - 1]] - column[rows[0]]) / (high - low)))
        terms = _n_log_n(best_below, logs) + _n_log_n(known - best_below, logs)
        tests.split_information[feature] = _information(terms, known, weight, logs)
    middle = low / 2 + high / 2
    tests.gain[feature] = gain / weight
    tests.threshold[feature] = middle if low <= middle < high else low
    tests.branches[feature] = 2


@inner
def tabulate(cases: Cases, feature: int, rows: Rows, tests: Tests) -> None:
    """Count a text feature's cases by code and class."""
    for code in range(cases.levels[feature]):
        tests.sizes[code] = 0.0
        for label in range(cases.classes):
            tests.table[code, label] = 0.0
    for row in rows:
        code = int(cases.values[feature, row])
        tests.table[code, cases.labels[row]] += tests.weights[row]
        tests.sizes[code] += tests.weights[row]
    tests.threshold[feature] = math.nan


@inner
def halve_codes(feature: int, codes: int, known: float, weight: float, growth: Growth, tests: Tests) -> None:
    """CART's test of text: order the codes by their share of a class, and cut. Exact with two classes."""
    table, sizes, left, logs = tests.table, tests.sizes, tests.left, tests.logs
    best = math.inf
    for label in range(len(left)):
        for pivot in range(codes):
            if sizes[pivot] <= 0 or tests.known[label] <= TINY:
                continue
            share, below = table[pivot, label] / sizes[pivot], 0.0
            for other in range(len(left)):
                left[other] = 0.0
            for code in range(codes):
                tests.groups[code] = 0 if sizes[code] > 0 and table[code, label] / sizes[code] <= share else 1
                if tests.groups[code] == 0:
                    below += sizes[code]
                    for other in range(len(left)):
                        left[other] += table[code, other]
            if min(below, known - below) < growth.min_cases - TINY:
                continue
            impurity = _impurity(left, left, 0.0, growth.gini, logs) + _impurity(
                tests.known, left, -1.0, growth.gini, logs
            )
            if impurity < best - TINY:
                best = impurity
                tests.gain[feature] = (_impurity(tests.known, left, 0.0, growth.gini, logs) - best) / weight
                tests.branches[feature] = 2
                heavier = 0 if below > known - below else 1
                for code in range(codes):
                    tests.routes[feature, code] = tests.groups[code] if sizes[code] > 0 else heavier


@inner
def _price_merges(group: int, codes: int, growth: Growth, tests: Tests) -> None:
    table, gini, logs = tests.table, growth.gini, tests.logs
    own = _impurity(table[group], table[group], 0.0, gini, logs)
    for other in range(codes):
        if tests.groups[other] == other and other != group:
            apart = own + _impurity(table[other], table[other], 0.0, gini, logs)
            loss = _impurity(table[group], table[other], 1.0, gini, logs) - apart
            tests.losses[group, other] = tests.losses[other, group] = loss


@inner
def _keep_grouping(feature: int, codes: int, tests: Tests) -> None:
    """Give each group a branch, and the codes that no case here has a last one of their own."""
    branches = 0
    for code in range(codes):
        if tests.groups[code] == code:
            tests.routes[feature, code] = branches
            branches += 1
    tests.branches[feature] = branches
    for code in range(codes):
        if tests.groups[code] < 0:
            tests.routes[feature, code] = branches
            tests.branches[feature] = branches + 1
        else:
            tests.routes[feature, code] = tests.routes[feature, tests.groups[code]]


@inner
def group_codes(feature: int, codes: int, known: float, weight: float, growth: Growth, tests: Tests) -> None:
    """C5.0's test of text: merge codes pair by pair, and keep the stage with the best gain ratio."""
    table, sizes, groups, logs = tests.table, tests.sizes, tests.groups, tests.logs
    least = growth.min_cases - TINY
    gain, start = _impurity(tests.known, tests.known, 0.0, growth.gini, logs), 0
    for code in range(codes):
        groups[code] = code if sizes[code] > 0 else -1
    for code in range(codes):
        if sizes[code] > 0:
            start += 1
            gain -= _impurity(table[code], table[code], 0.0, growth.gini, logs)
            _price_merges(code, codes, growth, tests)
    best = -math.inf
    for remaining in range(start, 1, -1):
        heavy, terms = 0, 0.0
        for code in range(codes):
            if groups[code] == code:
                heavy += sizes[code] >= least
                terms += _n_log_n(sizes[code], logs)
        loss, kept, merged = math.inf, -1, -1
        for one in range(codes if growth.subsets and remaining > 2 else 0):
            for other in range(one + 1, codes if groups[one] == one else 0):
                leaves_two = heavy > 2 or sizes[one] < least or sizes[other] < least
                if groups[other] == other and leaves_two and tests.losses[one, other] < loss - TINY:
                    loss, kept, merged = tests.losses[one, other], one, other
        # Codes with the same mix of classes are always merged before a stage is scored.
        if heavy >= 2 and loss > TINY:
            net = (gain - tests.partitions[start, remaining]) / weight
            information = _information(terms, known, weight, logs)
            if net / information >= best - TINY:
                best = net / information
                tests.gain[feature], tests.split_information[feature] = net, information
                _keep_grouping(feature, codes, tests)
        if kept < 0:
            return
        gain -= loss
        sizes[kept] += sizes[merged]
        for label in range(table.shape[1]):
            table[kept, label] += table[merged, label]
        for code in range(codes):
            if groups[code] == merged:
                groups[code] = kept
        _price_merges(kept, codes, growth, tests)
