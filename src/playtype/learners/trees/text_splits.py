"""The best test of a text feature: which of its values go down which branch."""

import math

from playtype.learners.coding import Cases, Rows
from playtype.learners.jit import inner
from playtype.learners.trees.numeric_splits import TINY, Growth, Tests, impurity_of, information_of, n_log_n


@inner
def tabulate(cases: Cases, feature: int, rows: Rows, tests: Tests) -> None:
    """Counts a text feature's cases by code and class."""
    tests.sizes[: cases.levels[feature]] = 0.0
    tests.table[: cases.levels[feature]] = 0.0
    for row in rows:
        code = int(cases.values[feature, row])
        tests.table[code, cases.labels[row]] += tests.weights[row]
        tests.sizes[code] += tests.weights[row]
    tests.threshold[feature] = math.nan


@inner
def split_codes(feature: int, codes: int, known: float, weight: float, growth: Growth, tests: Tests) -> None:
    """Finds CART's test: orders the codes by their share of a class, and cuts. Exact with two classes."""
    table, sizes, left, logs = tests.table, tests.sizes, tests.left, tests.logs
    best = math.inf
    for label in range(len(left)):
        for pivot in range(codes):
            if sizes[pivot] <= 0 or tests.known[label] <= TINY:
                continue
            share, below = table[pivot, label] / sizes[pivot], 0.0
            left.fill(0.0)
            for code in range(codes):
                tests.groups[code] = 0 if sizes[code] > 0 and table[code, label] / sizes[code] <= share else 1
                if tests.groups[code] == 0:
                    below += sizes[code]
                    for other in range(len(left)):
                        left[other] += table[code, other]
            if min(below, known - below) < growth.min_cases - TINY:
                continue
            impurity = impurity_of(left, left, 0.0, growth.gini, logs)
            impurity += impurity_of(tests.known, left, -1.0, growth.gini, logs)
            if impurity < best - TINY:
                best = impurity
                tests.gain[feature] = (impurity_of(tests.known, left, 0.0, growth.gini, logs) - best) / weight
                tests.branches[feature] = 2
                heavier = 0 if below > known - below else 1
                for code in range(codes):
                    tests.routes[feature, code] = tests.groups[code] if sizes[code] > 0 else heavier


@inner
def _update_losses(group: int, codes: int, growth: Growth, tests: Tests) -> None:
    table, gini, logs = tests.table, growth.gini, tests.logs
    own = impurity_of(table[group], table[group], 0.0, gini, logs)
    for other in range(codes):
        if tests.groups[other] == other and other != group:
            apart = own + impurity_of(table[other], table[other], 0.0, gini, logs)
            loss = impurity_of(table[group], table[other], 1.0, gini, logs) - apart
            tests.losses[group, other] = tests.losses[other, group] = loss


@inner
def _cheapest_merge(codes: int, heavy: int, least: float, tests: Tests) -> tuple[float, int, int]:
    """Returns the lowest loss, and its groups, among merges that leave two groups of weight ``least``."""
    loss, kept, merged = math.inf, -1, -1
    for one in range(codes):
        if tests.groups[one] != one:
            continue
        for other in range(one + 1, codes):
            leaves_two = heavy > 2 or tests.sizes[one] < least or tests.sizes[other] < least
            if tests.groups[other] == other and leaves_two and tests.losses[one, other] < loss - TINY:
                loss, kept, merged = tests.losses[one, other], one, other
    return loss, kept, merged


@inner
def _record_grouping(feature: int, codes: int, tests: Tests) -> None:
    """Gives each group a branch, and the codes that no case here has a last one of their own."""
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
def merge_codes(feature: int, codes: int, known: float, weight: float, growth: Growth, tests: Tests) -> None:
    """Finds C5.0's test: merges codes pair by pair, and keeps the stage with the best gain ratio."""
    table, sizes, groups, logs = tests.table, tests.sizes, tests.groups, tests.logs
    least = growth.min_cases - TINY
    gain = impurity_of(tests.known, tests.known, 0.0, growth.gini, logs)
    present = 0
    for code in range(codes):
        groups[code] = code if sizes[code] > 0 else -1
    for code in range(codes):
        if sizes[code] > 0:
            present += 1
            gain -= impurity_of(table[code], table[code], 0.0, growth.gini, logs)
            _update_losses(code, codes, growth, tests)
    best = -math.inf
    for remaining in range(present, 1, -1):
        heavy, terms = 0, 0.0
        for code in range(codes):
            if groups[code] == code:
                heavy += sizes[code] >= least
                terms += n_log_n(sizes[code], logs)
        loss, kept, merged = math.inf, -1, -1
        if growth.subsets and remaining > 2:
            loss, kept, merged = _cheapest_merge(codes, heavy, least, tests)
        # Codes with the same mix of classes are always merged before a stage is scored.
        if heavy >= 2 and loss > TINY:
            net = (gain - tests.partitions[present, remaining]) / weight
            information = information_of(terms, known, weight, logs)
            if net / information >= best - TINY:
                best = net / information
                tests.gain[feature], tests.split_information[feature] = net, information
                _record_grouping(feature, codes, tests)
        if kept < 0:
            return
        gain -= loss
        sizes[kept] += sizes[merged]
        for label in range(table.shape[1]):
            table[kept, label] += table[merged, label]
        for code in range(codes):
            if groups[code] == merged:
                groups[code] = kept
        _update_losses(kept, codes, growth, tests)
