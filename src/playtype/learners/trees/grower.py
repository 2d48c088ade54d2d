"""The one tree grower, which C5.0 and CART share.

Cases are sorted once. Each node owns a stretch of every feature's order, and a split divides that stretch
among its branches, so nothing is sorted again. A case whose value is missing goes to every branch with part
of its weight, which makes the children longer than their parent. There is room for that because the node
being split always owns the last stretch.
"""

import math
from typing import NamedTuple

import numpy as np

from playtype.common.arrays import Floats, Ints
from playtype.learners.coding import Cases, Rows
from playtype.learners.jit import inner, kernel
from playtype.learners.trees.numeric_splits import TINY, Growth, Tests, blank_tests, find_threshold
from playtype.learners.trees.text_splits import merge_codes, split_codes, tabulate
from playtype.learners.trees.tree import LEAF, MISSING, Routes, Tree, branch_of

_NO_ROOM = -1
_ROUNDING = 1e-12  # CART's margin in comparing gains and purity
_MIN_GAIN = 1e-4  # C5.0 ignores a test that gains less
_NEARLY = 0.999  # C5.0 takes this share of a gain, a gain ratio or a node's weight to be as good as all of it


class _Work(NamedTuple):
    features: Ints
    """The features that may be tested."""
    rows: Rows
    """For each of them, the stretches of the nodes that wait to be split."""
    row_weights: Floats
    """The weights of the cases in ``rows[0]``."""
    spare: Rows
    side: Routes
    """The branch that each case takes."""
    cursor: Ints
    shares: Floats
    start: Ints
    end: Ints
    depth: Ints
    waiting: Ints


def grow(cases: Cases, weights: Floats, growth: Growth, features: Ints | None = None) -> Tree:
    """Grows an unpruned tree on the cases that have weight, testing only ``features`` if they are given."""
    if features is None:
        features = np.arange(len(cases.levels))
    count, codes = len(weights), max(2, int(cases.levels.max()))
    tests = blank_tests(cases, codes)
    nodes, room = 2 * count + codes + 1, 4 * count
    while True:
        tree = Tree.blank(nodes, cases.classes, codes)
        start, end, depth, waiting = np.empty((4, nodes), np.int64)
        rows, row_weights = np.empty((len(features), room), np.int32), np.empty(room)
        spare, side = np.empty(count, np.int32), np.empty(count, np.int8)
        cursor, shares = np.empty(codes, np.int64), np.empty(codes)
        work = _Work(features, rows, row_weights, spare, side, cursor, shares, start, end, depth, waiting)
        size = _grow(cases, weights, growth, tree, tests, work)
        if size != _NO_ROOM:
            return Tree._make(column[:size] for column in tree)
        nodes, room = 4 * nodes, 4 * room


@inner
def _test_features(cases: Cases, node: int, growth: Growth, tree: Tree, tests: Tests, work: _Work) -> None:
    start, weight = work.start[node], tree.weight[node]
    for slot in range(len(work.features)):
        feature, end, known = work.features[slot], work.end[node], weight
        column, rows = cases.values[feature], work.rows[slot]
        tests.gain[feature] = -math.inf
        for label in range(cases.classes):
            tests.known[label] = tree.counts[node, label]
        while end > start and math.isnan(column[rows[end - 1]]):
            end -= 1
            known -= tests.weights[rows[end]]
            tests.known[cases.labels[rows[end]]] -= tests.weights[rows[end]]
        if end == start or column[rows[start]] == column[rows[end - 1]]:
            continue
        if cases.levels[feature] == 0:
            find_threshold(cases, feature, rows[start:end], known, weight, growth, tests)
            continue
        tabulate(cases, feature, rows[start:end], tests)
        if growth.gini:
            split_codes(feature, cases.levels[feature], known, weight, growth, tests)
        else:
            merge_codes(feature, cases.levels[feature], known, weight, growth, tests)


@inner
def _highest_gain(features: Ints, tests: Tests) -> int:
    best, best_gain = LEAF, -math.inf
    for feature in features:
        if tests.gain[feature] > best_gain + _ROUNDING:
            best, best_gain = feature, tests.gain[feature]
    return best


@inner
def _highest_ratio(features: Ints, levels: Ints, weight: float, growth: Growth, tests: Tests) -> int:
    """Returns the feature with the best gain ratio among those with enough gain, or ``LEAF``."""
    usable, total = 0, 0.0
    for feature in features:
        if tests.gain[feature] >= _MIN_GAIN and levels[feature] - 1 < growth.many_values:
            usable += 1
            total += tests.gain[feature]
    min_gain = _MIN_GAIN
    if growth.above_average and usable:
        average_part = (1 - growth.mdl_share) * total / usable
        mdl_part = growth.mdl_share * 0.9 * math.log2(usable) / weight
        min_gain = max(min_gain, _NEARLY * (average_part + mdl_part))
    best, best_ratio = LEAF, 0.0
    for feature in features:
        gain = tests.gain[feature]
        if gain < min_gain:
            continue
        ratio = gain / tests.split_information[feature]
        better = ratio > best_ratio
        if best != LEAF and _NEARLY * best_ratio < ratio < best_ratio / _NEARLY:
            fewer = tests.branches[best] - tests.branches[feature]
            better = fewer > 0 or (fewer == 0 and gain > tests.gain[best] + TINY)
        if better:
            best, best_ratio = feature, ratio
    return best


@inner
def _may_split(tree: Tree, node: int, depth: int, growth: Growth) -> bool:
    if depth >= growth.max_depth or tree.weight[node] < growth.min_split - TINY:
        return False
    purity = 1 - _ROUNDING if growth.gini else _NEARLY
    return bool(max(tree.counts[node]) < purity * tree.weight[node])


@inner
def _make_leaf(tree: Tree, node: int) -> None:
    tree.feature[node], tree.first[node], tree.branches[node] = LEAF, 0, 0
    tree.threshold[node] = tree.weight[node] = 0.0
    tree.counts[node].fill(0.0)
    tree.routes[node].fill(0)


@inner
def _count_branches(cases: Cases, node: int, tree: Tree, weights: Floats, work: _Work) -> int:
    """Fills in the children's counts and stretches, and returns where the last stretch ends."""
    first, branches = tree.first[node], tree.branches[node]
    rows = work.rows[0][work.start[node] : work.end[node]]
    for branch in range(branches):
        _make_leaf(tree, first + branch)
        work.cursor[branch] = 0
    known, missing = 0.0, 0
    for row in rows:
        branch = work.side[row] = branch_of(tree, node, cases.values[tree.feature[node], row])
        if branch == MISSING:
            missing += 1
        else:
            known += weights[row]
            work.cursor[branch] += 1
            tree.weight[first + branch] += weights[row]
            tree.counts[first + branch, cases.labels[row]] += weights[row]
    end = work.start[node]
    for branch in range(branches):
        child = first + branch
        share = work.shares[branch] = tree.weight[child] / known
        work.start[child], work.depth[child] = end, work.depth[node] + 1
        if missing and share > 0:
            end += missing
            for row in rows:
                if work.side[row] == MISSING:
                    tree.weight[child] += share * weights[row]
                    tree.counts[child, cases.labels[row]] += share * weights[row]
        end += work.cursor[branch]
        work.end[child] = end
    return int(end)


@inner
def _partition(node: int, tree: Tree, weights: Floats, work: _Work) -> None:
    """Replaces the node's stretch of each feature's order by its children's."""
    first, branches, start = tree.first[node], tree.branches[node], work.start[node]
    spare, side, cursor = work.spare[: work.end[node] - start], work.side, work.cursor
    for slot in range(len(work.features)):
        rows = work.rows[slot]
        stretch = rows[start:]
        for place in range(len(spare)):
            spare[place] = stretch[place]
        for branch in range(branches):
            cursor[branch] = work.start[first + branch]
        for row in spare:
            # Unsigned, to spare the check for a negative index.
            taken = side[np.uint32(row)]
            if taken != MISSING:
                place = cursor[np.uint8(taken)]
                cursor[np.uint8(taken)], rows[np.uint64(place)] = place + 1, row
                continue
            for branch in range(branches):
                if work.shares[branch] > 0:
                    rows[cursor[branch]] = row
                    cursor[branch] += 1
    for branch in range(branches):
        for place in range(work.start[first + branch], work.end[first + branch]):
            row = work.rows[0, place]
            work.row_weights[place] = weights[row] * (work.shares[branch] if side[row] == MISSING else 1.0)


@inner
def _make_root(cases: Cases, weights: Floats, root: int, tree: Tree, work: _Work) -> None:
    _make_leaf(tree, root)
    for row in range(len(weights)):
        tree.weight[root] += weights[row]
        tree.counts[root, cases.labels[row]] += weights[row]
    end = 0
    for slot in range(len(work.features)):
        end = 0
        for row in cases.order[work.features[slot]]:
            work.rows[slot, end] = row
            end += weights[row] > 0
    for place in range(end):
        work.row_weights[place] = weights[work.rows[0, place]]
    work.start[root], work.end[root], work.depth[root] = 0, end, 0


@kernel
def _grow(cases: Cases, weights: Floats, growth: Growth, tree: Tree, tests: Tests, work: _Work) -> int:
    """Grows the tree depth first, and returns its number of nodes, or ``_NO_ROOM``."""
    work.waiting[0] = 0
    _make_root(cases, weights, work.waiting[0], tree, work)
    size = waiting = 1
    while waiting:
        waiting -= 1
        node = work.waiting[waiting]
        if not _may_split(tree, node, work.depth[node], growth):
            continue
        for place in range(work.start[node], work.end[node]):
            tests.weights[work.rows[0, place]] = work.row_weights[place]
        _test_features(cases, node, growth, tree, tests, work)
        if growth.gini:
            feature = _highest_gain(work.features, tests)
        else:
            feature = _highest_ratio(work.features, cases.levels, tree.weight[node], growth, tests)
        if feature == LEAF:
            continue
        branches = tests.branches[feature]
        if size + branches > len(tree.feature):
            return _NO_ROOM
        tree.feature[node], tree.first[node], tree.branches[node] = feature, size, branches
        tree.threshold[node] = tests.threshold[feature]
        for code in range(cases.levels[feature]):
            tree.routes[node, code] = tests.routes[feature, code]
        if _count_branches(cases, node, tree, tests.weights, work) > len(work.row_weights):
            return _NO_ROOM
        before = waiting
        for child in range(size, size + branches):
            if _may_split(tree, child, work.depth[child], growth):
                work.waiting[waiting] = child
                waiting += 1
        if waiting > before:
            _partition(node, tree, tests.weights, work)
        size += branches
    return size
