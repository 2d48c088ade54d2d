"""C5.0's pruning: collapsing, local pruning with subtree raising, and global pruning."""

import math
from typing import NamedTuple

import numpy as np

from playtype.learners.coding import Cases, Floats, Ints, Rows
from playtype.learners.grower import grow
from playtype.learners.kernels import inner, kernel
from playtype.learners.splits import TINY, Growth
from playtype.learners.tree import (
    LEAF,
    MISSING,
    Tree,
    branch_of,
    compacted,
    descend,
    leaf_errors,
    list_subtree,
)

_UNGROWN = -2
_DONE, _NO_ROOM, _REGROW = range(3)
_MARGIN = 0.1
_DEVIATES = (
    (0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1),
    (4, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0),
)


class Pessimism(NamedTuple):
    confidence: float
    deviate: float
    min_cases: float

    @classmethod
    def of(cls, confidence: float, min_cases: float) -> "Pessimism":
        return cls(float(confidence), float(np.interp(confidence, *_DEVIATES)), min_cases)


class _Walk(NamedTuple):
    """The path from the root to the node being pruned. It outlasts the kernel, which pauses to regrow."""

    depth: Ints
    """One number: the place of the current node in the next five arrays."""
    node: Ints
    start: Ints
    end: Ints
    branch: Ints
    """The next branch to visit, or -1 before the node's cases have been counted."""
    may_regrow: Ints
    nodes: Ints
    subtree: Ints
    shares: Floats
    estimate: Floats
    """By node: the errors expected of its subtree."""
    trial: Floats
    trial_counts: Floats
    """The same two, were all of a node's cases sent through its largest branch."""
    rows: Rows
    held: Floats


@kernel
def extra_errors(weight: float, errors: float, pessimism: Pessimism) -> float:
    """What to add to a leaf's training errors to reach the upper end of their confidence interval."""
    if weight <= TINY:
        return 0.0
    flawless: float = weight * (1 - pessimism.confidence ** (1 / weight))
    if errors < 1e-6:
        return flawless
    between = errors < 1 and weight > 1
    wrong, z = 1.0 if between else errors, pessimism.deviate
    if wrong + 0.5 >= weight:
        extra = 0.67 * (weight - wrong)
    else:
        e = wrong + 0.5
        upper = e + z * z / 2 + z * math.sqrt(e * (1 - e / weight) + z * z / 4)
        extra = weight * upper / (weight + z * z) - wrong
    return flawless + errors * (extra - flawless) if between else extra


@kernel
def _collapse(tree: Tree, errors: Floats) -> None:
    for node in range(len(tree.feature) - 1, -1, -1):
        errors[node] = leaf_errors(tree.counts, node)
        if tree.feature[node] != LEAF:
            below = 0.0
            for child in range(tree.first[node], tree.first[node] + tree.branches[node]):
                below += errors[child]
            if below >= 0.999 * errors[node]:
                tree.feature[node] = LEAF
            else:
                errors[node] = below


def collapsed(tree: Tree) -> Tree:
    """Make a leaf of each subtree that has no fewer training errors than a leaf would."""
    _collapse(tree, np.empty(len(tree.feature)))
    return tree


@inner
def _total(counts: Floats, node: int) -> float:
    total = 0.0
    for label in range(counts.shape[1]):
        total += counts[node, label]
    return total


@inner
def _as_leaf(counts: Floats, node: int, pessimism: Pessimism) -> float:
    errors = leaf_errors(counts, node)
    return errors + extra_errors(_total(counts, node), errors, pessimism)


@inner
def _as_it_stands(tree: Tree, node: int, counts: Floats, estimate: Floats, pessimism: Pessimism) -> float:
    if tree.feature[node] == LEAF:
        return _as_leaf(counts, node, pessimism)
    total = light = light_errors = 0.0
    for child in range(tree.first[node], tree.first[node] + tree.branches[node]):
        if _total(counts, child) < pessimism.min_cases - TINY:
            light += _total(counts, child)
            light_errors += leaf_errors(counts, child)
        else:
            total += estimate[child]
    return total + light_errors + extra_errors(light, light_errors, pessimism)


@inner
def _as_branch(cases: Cases, tree: Tree, child: int, walk: _Walk, pessimism: Pessimism) -> float:
    """The estimate if one branch took all the cases. It has counted its own, so only the others are sent."""
    top = walk.depth[0]
    node = walk.node[top]
    walk.subtree[0] = child
    size = list_subtree(tree, walk.subtree)
    for below in walk.subtree[:size]:
        for label in range(cases.classes):
            walk.trial_counts[below, label] = tree.counts[below, label]
    for place in range(walk.start[top], walk.end[top]):
        row = walk.rows[place]
        branch = branch_of(tree, node, cases.values[tree.feature[node], row])
        if branch != child - tree.first[node]:
            share = 1 - tree.weight[child] / tree.weight[node] if branch == MISSING else 1.0
            walk.nodes[0], walk.shares[0] = child, share * walk.held[place]
            for step in range(descend(tree, cases.values, int(row), walk.nodes, walk.shares)):
                walk.trial_counts[walk.nodes[step], cases.labels[row]] += walk.shares[step]
    for place in range(size - 1, -1, -1):
        below = walk.subtree[place]
        walk.trial[below] = _as_it_stands(tree, below, walk.trial_counts, walk.trial, pessimism)
    return float(walk.trial[child])


@inner
def _raisable(tree: Tree, node: int) -> int:
    largest, numeric = LEAF, not math.isnan(tree.threshold[node])
    for child in range(tree.first[node], tree.first[node] + tree.branches[node]):
        if tree.feature[child] == LEAF or (numeric and tree.feature[child] == tree.feature[node]):
            continue
        if tree.weight[child] >= (0.1 * tree.weight[node] if largest == LEAF else tree.weight[largest]):
            largest = child
    return largest


@inner
def _settle(cases: Cases, tree: Tree, walk: _Walk, pessimism: Pessimism) -> None:
    """Keep a node whose children are pruned, make it a leaf, or raise a branch and start on it again."""
    top = walk.depth[0]
    node = walk.node[top]
    leaf = _as_leaf(tree.counts, node, pessimism)
    subtree = _as_it_stands(tree, node, tree.counts, walk.estimate, pessimism)
    child = LEAF if tree.feature[node] == LEAF else _raisable(tree, node)
    raised = math.inf if child == LEAF else _as_branch(cases, tree, child, walk, pessimism)
    if leaf <= min(subtree, raised) + _MARGIN:
        tree.feature[node], subtree = LEAF, leaf
    elif raised <= subtree + _MARGIN:
        tree.feature[node], tree.threshold[node] = tree.feature[child], tree.threshold[child]
        tree.first[node], tree.branches[node] = tree.first[child], tree.branches[child]
        for code in range(tree.routes.shape[1]):
            tree.routes[node, code] = tree.routes[child, code]
        if walk.may_regrow[top] and tree.weight[child] < 0.95 * tree.weight[node]:
            walk.may_regrow[top] = False
            for below in range(tree.first[node], tree.first[node] + tree.branches[node]):
                tree.feature[below] = _UNGROWN
        walk.branch[top] = 0
        return
    walk.estimate[node] = subtree
    walk.depth[0] -= 1


@inner
def _enter_branch(cases: Cases, tree: Tree, walk: _Walk) -> None:
    """Put the next branch, and its cases, on the path."""
    top = walk.depth[0]
    node, wanted, end = walk.node[top], walk.branch[top], walk.end[top]
    column = cases.values[tree.feature[node]]
    known = taken = 0.0
    missing = False
    for place in range(walk.start[top], walk.end[top]):
        branch = branch_of(tree, node, column[walk.rows[place]])
        walk.rows[end], walk.held[end] = walk.rows[place], walk.held[place]
        end += branch == wanted
        taken += walk.held[place] * (branch == wanted)
        known += walk.held[place] * (branch != MISSING)
        missing |= branch == MISSING
    for place in range(walk.start[top], walk.end[top] if missing and taken > 0 else 0):
        if math.isnan(column[walk.rows[place]]):
            walk.rows[end], walk.held[end] = walk.rows[place], walk.held[place] * taken / known
            end += 1
    walk.branch[top] += 1
    walk.depth[0] = top + 1
    walk.node[top + 1], walk.branch[top + 1] = tree.first[node] + wanted, -1
    walk.start[top + 1], walk.end[top + 1] = walk.end[top], end
    walk.may_regrow[top + 1] = walk.may_regrow[top]


@kernel
def _prune(cases: Cases, tree: Tree, walk: _Walk, pessimism: Pessimism) -> int:
    while walk.depth[0] >= 0:
        top = walk.depth[0]
        node = walk.node[top]
        if walk.branch[top] < 0:
            for label in range(cases.classes):
                tree.counts[node, label] = 0.0
            for place in range(walk.start[top], walk.end[top]):
                tree.counts[node, cases.labels[walk.rows[place]]] += walk.held[place]
            tree.weight[node], walk.branch[top] = _total(tree.counts, node), 0
            if leaf_errors(tree.counts, node) <= 0:
                tree.feature[node] = LEAF
        if tree.feature[node] == _UNGROWN:
            return _REGROW
        if tree.feature[node] == LEAF or walk.branch[top] == tree.branches[node]:
            _settle(cases, tree, walk, pessimism)
        elif 2 * walk.end[top] - walk.start[top] >= len(walk.rows):
            return _NO_ROOM
        else:
            _enter_branch(cases, tree, walk)
    return _DONE


def _lengthened(column: np.ndarray, length: int) -> np.ndarray:
    longer = np.empty((length, *column.shape[1:]), column.dtype)
    longer[: len(column)] = column
    return longer


def prune_locally(
    cases: Cases,
    weights: Floats,
    tree: Tree,
    growth: Growth,
    features: Ints | None,
    confidence: float,
    regrow: bool,
) -> Tree:
    """Prune from the leaves up by pessimistic error, raising a node's largest branch where that is better."""
    rows = np.flatnonzero(weights)
    size, room = len(tree.feature), 8 * len(rows)
    walk = _Walk(
        np.zeros(1, np.int64),
        *np.zeros((7, size), np.int64),
        *np.empty((3, size)),
        np.empty((size, cases.classes)),
        _lengthened(rows.astype(np.int32), room),
        _lengthened(weights[rows], room),
    )
    walk.end[0], walk.branch[0], walk.may_regrow[0] = len(rows), -1, regrow
    pessimism = Pessimism.of(confidence, growth.min_cases)
    while (pause := _prune(cases, tree, walk, pessimism)) != _DONE:
        if pause == _NO_ROOM:
            room *= 2
            walk = walk._replace(rows=_lengthened(walk.rows, room), held=_lengthened(walk.held, room))
            continue
        top = int(walk.depth[0])
        here = slice(walk.start[top], walk.end[top])
        part = Cases.of(
            cases.values[:, walk.rows[here]], cases.levels, cases.labels[walk.rows[here]], cases.classes
        )
        shoot = collapsed(grow(part, walk.held[here], growth, features))
        end = size + len(shoot.feature) - 1
        if end > len(tree.feature):
            tree = Tree(*(_lengthened(column, 2 * end) for column in tree))
            longer = (_lengthened(column, 2 * end) for column in walk[1:-2])
            walk = _Walk(walk.depth, *longer, walk.rows, walk.held)
        shoot.first[:] += size - 1
        for column, new in zip(tree, shoot, strict=True):
            column[walk.node[top]], column[size:end] = new[0], new[1:]
        size = end
    return compacted(tree)


@kernel
def _prune_globally(tree: Tree, errors: Floats, leaves: Floats, price: Floats) -> None:
    budget = math.nan
    while tree.feature[0] != LEAF:
        for node in range(len(errors) - 1, -1, -1):
            errors[node], leaves[node] = leaf_errors(tree.counts, node), 1.0 if tree.weight[node] > 0 else 0.0
            if tree.feature[node] != LEAF:
                errors[node] = leaves[node] = 0.0
                for child in range(tree.first[node], tree.first[node] + tree.branches[node]):
                    errors[node] += errors[child]
                    leaves[node] += leaves[child]
        if math.isnan(budget):
            budget = math.sqrt(errors[0] * (1 - errors[0] / tree.weight[0]))
        lowest = math.inf
        for node in range(len(errors)):
            added = leaf_errors(tree.counts, node) - errors[node]
            affordable = tree.feature[node] != LEAF and added <= budget
            price[node] = added / max(leaves[node] - 1, 1.0) if affordable else math.inf
            lowest = min(lowest, price[node])
        # A collapsed node's descendants are marked with a price below all others, and cost nothing more.
        spent = 0.0
        for node in range(len(errors)):
            if tree.feature[node] != LEAF and price[node] <= lowest + TINY:
                spent += 0.0 if price[node] == -math.inf else leaf_errors(tree.counts, node) - errors[node]
                for child in range(tree.first[node], tree.first[node] + tree.branches[node]):
                    price[child] = -math.inf
        if lowest == math.inf or spent > budget:
            return
        budget -= spent
        for node in range(len(errors)):
            if price[node] <= lowest + TINY:
                tree.feature[node] = LEAF


def prune_globally(tree: Tree) -> Tree:
    """Collapse the subtrees that do least, until the added errors reach one standard error."""
    _prune_globally(tree, *np.empty((3, len(tree.feature))))
    return compacted(tree)
