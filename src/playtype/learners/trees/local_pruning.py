"""C5.0's local pruning, with subtree raising."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from playtype.common.arrays import Array, Floats, Ints
from playtype.learners.coding import Cases, Rows
from playtype.learners.jit import inner, kernel
from playtype.learners.trees.error_estimates import Pessimism, leaf_estimate, subtree_estimate
from playtype.learners.trees.tree import (
    LEAF,
    MISSING,
    Tree,
    branch_of,
    children_of,
    compacted,
    descend,
    leaf_errors,
    list_subtree,
)

Grower = Callable[[Cases, Floats], Tree]

_UNGROWN = -2  # in place of a node's feature: its subtree is to be grown again
_DONE, _NO_ROOM, _REGROW = range(3)
# These values are C5.0's.
_MARGIN = 0.1  # the simpler tree is taken if its estimated errors are higher by at most this
_RAISE_SHARE = 0.1  # a branch needs this share of its parent's cases to be raised
_REGROW_SHARE = 0.95  # a raised branch that had less than this share is grown again below its top test


class _Walk(NamedTuple):
    """The path from the root to the node being pruned. It outlasts the kernel, which pauses to regrow."""

    depth: Ints
    """Only its first number is used: the place of the current node in the next five arrays."""
    node: Ints
    start: Ints
    end: Ints
    branch: Ints
    """The next branch to visit, or -1 before the node's cases have been counted."""
    may_regrow: Ints
    subtree: Ints
    nodes: Ints
    shares: Floats
    """With the two before it, room for ``list_subtree`` and ``descend`` to work in."""
    estimate: Floats
    """By node: the errors expected of its subtree."""
    raised: Floats
    raised_counts: Floats
    """The estimates and counts, were all of a node's cases sent through its largest branch."""


class _Stack(NamedTuple):
    """The cases of each node on the path, from that node's ``start`` to its ``end``."""

    rows: Rows
    weights: Floats


Arrays = TypeVar("Arrays", Tree, _Walk, _Stack)


@inner
def _try_raising(
    cases: Cases, tree: Tree, child: int, walk: _Walk, stack: _Stack, pessimism: Pessimism
) -> float:
    """Estimates the errors if one branch took all the cases. Its own are counted, so the rest are sent."""
    top = walk.depth[0]
    node = walk.node[top]
    walk.subtree[0] = child
    size = list_subtree(tree, walk.subtree)
    for below in walk.subtree[:size]:
        for label in range(cases.classes):
            walk.raised_counts[below, label] = tree.counts[below, label]
    for place in range(walk.start[top], walk.end[top]):
        row = stack.rows[place]
        branch = branch_of(tree, node, cases.values[tree.feature[node], row])
        if branch != child - tree.first[node]:
            share = 1 - tree.weight[child] / tree.weight[node] if branch == MISSING else 1.0
            walk.nodes[0], walk.shares[0] = child, share * stack.weights[place]
            for step in range(descend(tree, cases.values, int(row), walk.nodes, walk.shares)):
                walk.raised_counts[walk.nodes[step], cases.labels[row]] += walk.shares[step]
    for place in range(size - 1, -1, -1):
        below = walk.subtree[place]
        walk.raised[below] = subtree_estimate(tree, below, walk.raised_counts, walk.raised, pessimism)
    return float(walk.raised[child])


@inner
def _branch_to_raise(tree: Tree, node: int) -> int:
    largest, min_weight = LEAF, _RAISE_SHARE * tree.weight[node]
    numeric = not math.isnan(tree.threshold[node])
    for child in children_of(tree, node):
        if tree.feature[child] == LEAF or (numeric and tree.feature[child] == tree.feature[node]):
            continue
        if tree.weight[child] >= min_weight:
            largest, min_weight = child, tree.weight[child]
    return largest


@inner
def _prune_node(cases: Cases, tree: Tree, walk: _Walk, stack: _Stack, pessimism: Pessimism) -> None:
    """Keeps a node whose children are pruned, makes it a leaf, or raises a branch and starts on it again."""
    top = walk.depth[0]
    node = walk.node[top]
    leaf = leaf_estimate(tree.counts, node, pessimism)
    subtree = subtree_estimate(tree, node, tree.counts, walk.estimate, pessimism)
    child = LEAF if tree.feature[node] == LEAF else _branch_to_raise(tree, node)
    raised = math.inf if child == LEAF else _try_raising(cases, tree, child, walk, stack, pessimism)
    if leaf <= min(subtree, raised) + _MARGIN:
        tree.feature[node] = LEAF
        subtree = leaf
    elif raised <= subtree + _MARGIN:
        tree.feature[node], tree.threshold[node] = tree.feature[child], tree.threshold[child]
        tree.first[node], tree.branches[node] = tree.first[child], tree.branches[child]
        for code in range(tree.routes.shape[1]):
            tree.routes[node, code] = tree.routes[child, code]
        if walk.may_regrow[top] and tree.weight[child] < _REGROW_SHARE * tree.weight[node]:
            walk.may_regrow[top] = False
            for below in children_of(tree, node):
                tree.feature[below] = _UNGROWN
        walk.branch[top] = 0
        return
    walk.estimate[node] = subtree
    walk.depth[0] -= 1


@inner
def _enter_branch(cases: Cases, tree: Tree, walk: _Walk, stack: _Stack) -> None:
    """Puts the next branch, and its cases, on the path."""
    top = walk.depth[0]
    node, wanted, end = walk.node[top], walk.branch[top], walk.end[top]
    column = cases.values[tree.feature[node]]
    known = taken = 0.0
    missing = False
    for place in range(walk.start[top], walk.end[top]):
        branch = branch_of(tree, node, column[stack.rows[place]])
        # Each case is written, and the next one overwrites it unless it takes the wanted branch.
        stack.rows[end], stack.weights[end] = stack.rows[place], stack.weights[place]
        end += branch == wanted
        taken += stack.weights[place] * (branch == wanted)
        known += stack.weights[place] * (branch != MISSING)
        missing |= branch == MISSING
    if missing and taken > 0:
        for place in range(walk.start[top], walk.end[top]):
            if math.isnan(column[stack.rows[place]]):
                stack.rows[end], stack.weights[end] = stack.rows[place], stack.weights[place] * taken / known
                end += 1
    walk.branch[top] += 1
    walk.depth[0] = top + 1
    walk.node[top + 1], walk.branch[top + 1] = tree.first[node] + wanted, -1
    walk.start[top + 1], walk.end[top + 1] = walk.end[top], end
    walk.may_regrow[top + 1] = walk.may_regrow[top]


@kernel
def _prune(cases: Cases, tree: Tree, walk: _Walk, stack: _Stack, pessimism: Pessimism) -> int:
    while walk.depth[0] >= 0:
        top = walk.depth[0]
        node = walk.node[top]
        if walk.branch[top] < 0:
            tree.counts[node].fill(0.0)
            for place in range(walk.start[top], walk.end[top]):
                tree.counts[node, cases.labels[stack.rows[place]]] += stack.weights[place]
            tree.weight[node] = sum(tree.counts[node])
            walk.branch[top] = 0
            if leaf_errors(tree.counts, node) <= 0:
                tree.feature[node] = LEAF
        if tree.feature[node] == _UNGROWN:
            return _REGROW
        if tree.feature[node] == LEAF or walk.branch[top] == tree.branches[node]:
            _prune_node(cases, tree, walk, stack, pessimism)
        elif 2 * walk.end[top] - walk.start[top] >= len(stack.rows):
            return _NO_ROOM
        else:
            _enter_branch(cases, tree, walk, stack)
    return _DONE


def _lengthened(arrays: Arrays, length: int) -> Arrays:
    longer: list[Array] = []
    old: Array
    for old in arrays:
        longer.append(np.empty((length, *old.shape[1:]), old.dtype))
        longer[-1][: len(old)] = old
    return type(arrays)(*longer)


def prune_locally(
    cases: Cases, weights: Floats, tree: Tree, pessimism: Pessimism, regrow: Grower | None = None
) -> Tree:
    """Prunes from the leaves up by pessimistic error, raising a node's largest branch where that is better.

    ``regrow``, if given, grows new subtrees below a raised branch that has gained many cases.
    """
    rows, size = np.flatnonzero(weights), len(tree.feature)
    stack = _lengthened(_Stack(rows.astype(np.int32), weights[rows]), 8 * len(rows))
    integers, floats = np.zeros((8, size), np.int64), np.empty((3, size))
    walk = _Walk._make([*integers, *floats, np.empty((size, cases.classes))])
    walk.end[0], walk.branch[0], walk.may_regrow[0] = len(rows), -1, regrow is not None
    while (pause := _prune(cases, tree, walk, stack, pessimism)) != _DONE:
        if pause == _NO_ROOM:
            stack = _lengthened(stack, 2 * len(stack.rows))
            continue
        assert regrow
        top = int(walk.depth[0])
        here = slice(walk.start[top], walk.end[top])
        own = stack.rows[here]
        node_cases = Cases.of(cases.values[:, own], cases.levels, cases.labels[own], cases.classes)
        subtree = regrow(node_cases, stack.weights[here])
        # The subtree's root replaces the node, and its other nodes go at the end of the tree.
        end = size + len(subtree.feature) - 1
        if end > len(tree.feature):
            tree, walk = _lengthened(tree, 2 * end), _lengthened(walk, 2 * end)
        subtree.first[:] += size - 1
        for column, new in zip(tree, subtree, strict=True):
            column[walk.node[top]], column[size:end] = new[0], new[1:]
        size = end
    return compacted(tree)
