"""C5.0's local pruning, with subtree raising."""

import math
from typing import Any, NamedTuple

import numpy as np

from playtype.common.arrays import Floats, Ints
from playtype.learners.coding import Cases, Rows
from playtype.learners.jit import inner, kernel
from playtype.learners.trees.error_estimates import Pessimism, as_it_stands, as_leaf, total_weight
from playtype.learners.trees.global_pruning import collapsed
from playtype.learners.trees.grower import grow
from playtype.learners.trees.numeric_splits import Growth
from playtype.learners.trees.tree import (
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
        walk.trial[below] = as_it_stands(tree, below, walk.trial_counts, walk.trial, pessimism)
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
    leaf = as_leaf(tree.counts, node, pessimism)
    subtree = as_it_stands(tree, node, tree.counts, walk.estimate, pessimism)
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
            tree.weight[node], walk.branch[top] = total_weight(tree.counts, node), 0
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
    by_node = (*np.zeros((7, size), np.int64), *np.empty((3, size)), np.empty((size, cases.classes)))
    by_case = _lengthened(rows.astype(np.int32), room), _lengthened(weights[rows], room)
    walk = _Walk._make((np.zeros(1, np.int64), *by_node, *by_case))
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
            walk = _Walk._make((walk.depth, *longer, walk.rows, walk.held))
        shoot.first[:] += size - 1
        column: Any
        new: Any
        for column, new in zip(tree, shoot, strict=True):
            column[walk.node[top]], column[size:end] = new[0], new[1:]
        size = end
    return compacted(tree)
