"""Pruning by training errors alone: C5.0's collapsing and its global pruning."""

import math

import numpy as np

from playtype.common.arrays import Floats
from playtype.learners.jit import kernel
from playtype.learners.trees.numeric_splits import TINY
from playtype.learners.trees.tree import LEAF, Tree, children_of, compacted, leaf_errors

_NO_BETTER = 0.999  # C5.0 collapses a subtree that makes this share of a leaf's errors, or more


@kernel
def _collapse(tree: Tree, errors: Floats) -> None:
    for node in range(len(tree.feature) - 1, -1, -1):
        errors[node] = leaf_errors(tree.counts, node)
        if tree.feature[node] != LEAF:
            below = 0.0
            for child in children_of(tree, node):
                below += errors[child]
            if below >= _NO_BETTER * errors[node]:
                tree.feature[node] = LEAF
            else:
                errors[node] = below


def collapse(tree: Tree) -> Tree:
    """Makes a leaf, in place, of each subtree that has no fewer training errors than a leaf would."""
    _collapse(tree, np.empty(len(tree.feature)))
    return tree


@kernel
def _prune_globally(tree: Tree, errors: Floats, leaves: Floats, cost: Floats) -> None:
    budget = math.nan
    while tree.feature[0] != LEAF:
        for node in range(len(errors) - 1, -1, -1):
            if tree.feature[node] == LEAF:
                errors[node] = leaf_errors(tree.counts, node)
                leaves[node] = 1.0 if tree.weight[node] > 0 else 0.0
            else:
                errors[node] = leaves[node] = 0.0
                for child in children_of(tree, node):
                    errors[node] += errors[child]
                    leaves[node] += leaves[child]
        if math.isnan(budget):
            budget = math.sqrt(errors[0] * (1 - errors[0] / tree.weight[0]))
        lowest = math.inf
        for node in range(len(errors)):
            added = leaf_errors(tree.counts, node) - errors[node]
            affordable = tree.feature[node] != LEAF and added <= budget
            cost[node] = added / max(leaves[node] - 1, 1.0) if affordable else math.inf
            lowest = min(lowest, cost[node])
        # A collapsed node's descendants are marked with a cost of minus infinity, and add no further errors.
        spent = 0.0
        for node in range(len(errors)):
            if tree.feature[node] != LEAF and cost[node] <= lowest + TINY:
                spent += 0.0 if cost[node] == -math.inf else leaf_errors(tree.counts, node) - errors[node]
                for child in children_of(tree, node):
                    cost[child] = -math.inf
        if lowest == math.inf or spent > budget:
            return
        budget -= spent
        for node in range(len(errors)):
            if cost[node] <= lowest + TINY:
                tree.feature[node] = LEAF


def prune_globally(tree: Tree) -> Tree:
    """Collapses the subtrees that save fewest errors for each leaf, adding at most one standard error."""
    _prune_globally(tree, *np.empty((3, len(tree.feature))))
    return compacted(tree)
