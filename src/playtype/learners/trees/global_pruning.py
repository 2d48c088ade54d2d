"""Pruning by training errors alone: C5.0's collapsing and its global pruning."""

import math

import numpy as np

from playtype.common.arrays import Floats
from playtype.learners.jit import kernel
from playtype.learners.trees.numeric_splits import TINY
from playtype.learners.trees.tree import LEAF, Tree, compacted, leaf_errors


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
