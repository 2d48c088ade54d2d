"""A decision tree as arrays, and sending cases down it."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playtype.common.arrays import Floats, Ints
from playtype.learners.jit import inlined, inner, kernel

LEAF = -1
MISSING = -1
Routes = NDArray[np.int8]


class Tree(NamedTuple):
    """Node 0 is the root. A node's children lie side by side, and always after it."""

    feature: Ints
    """The feature tested, or ``LEAF``."""
    threshold: Floats
    """Values up to it take the first branch. NaN where the feature is text."""
    routes: Routes
    """For a text feature, the branch that each code takes."""
    first: Ints
    """The first child."""
    branches: Ints
    counts: Floats
    """The training weight of each class."""
    weight: Floats

    @classmethod
    def blank(cls, nodes: int, classes: int, codes: int) -> Self:
        feature, first, branches = np.empty((3, nodes), np.int64)
        routes, counts = np.empty((nodes, codes), np.int8), np.empty((nodes, classes))
        return cls(feature, np.empty(nodes), routes, first, branches, counts, np.empty(nodes))

    def children(self, node: int) -> range:
        if self.feature[node] == LEAF:
            return range(0)
        return range(self.first[node], self.first[node] + self.branches[node])

    @property
    def leaves(self) -> int:
        return int(np.count_nonzero((self.feature == LEAF) & (self.weight > 0)))

    @property
    def tested(self) -> Ints:
        """The features that the tree tests."""
        return np.unique(self.feature[self.feature != LEAF])


@inlined
def children_of(tree: Tree, node: int) -> range:
    """Returns the children of a node that is not a leaf. Kernels cannot call ``Tree.children``."""
    return range(tree.first[node], tree.first[node] + tree.branches[node])


@inner
def branch_of(tree: Tree, node: int, value: float) -> int:
    """Returns the branch that a value takes at a node, or ``MISSING``."""
    if math.isnan(value):
        return MISSING
    if math.isnan(tree.threshold[node]):
        return int(tree.routes[node, int(value)])
    return 1 if value > tree.threshold[node] else 0


@inner
def leaf_errors(counts: Floats, node: int) -> float:
    """Returns the weight that a node would get wrong as a leaf."""
    total = most = 0.0
    for label in range(counts.shape[1]):
        total += counts[node, label]
        most = max(most, counts[node, label])
    return total - most


@inner
def descend(tree: Tree, values: Floats, case: int, nodes: Ints, shares: Floats) -> int:
    """Lists the nodes that a case reaches from ``nodes[0]``, with the share of it that reaches each."""
    done, count = 0, 1
    while done < count:
        node, share = nodes[done], shares[done]
        done += 1
        if tree.feature[node] == LEAF:
            continue
        branch = branch_of(tree, node, values[tree.feature[node], case])
        if branch != MISSING:
            nodes[count], shares[count] = tree.first[node] + branch, share
            count += 1
            continue
        for child in children_of(tree, node):
            if tree.weight[child] > 0:
                nodes[count], shares[count] = child, share * tree.weight[child] / tree.weight[node]
                count += 1
    return count


@kernel
def list_subtree(tree: Tree, nodes: Ints) -> int:
    """Lists the nodes from ``nodes[0]`` down, level by level, and returns how many there are."""
    done, count = 0, 1
    while done < count:
        node = nodes[done]
        done += 1
        if tree.feature[node] != LEAF:
            for child in children_of(tree, node):
                nodes[count] = child
                count += 1
    return count


@kernel
def _add_leaves(tree: Tree, values: Floats, nodes: Ints, shares: Floats, totals: Floats) -> None:
    for case in range(values.shape[1]):
        nodes[0], shares[0] = 0, 1.0
        for step in range(descend(tree, values, case, nodes, shares)):
            node = nodes[step]
            if tree.feature[node] != LEAF:
                continue
            if tree.weight[node] <= 0:
                # No training case came this way, so the parent answers.
                for above in nodes[:step]:
                    if tree.feature[above] != LEAF and 0 <= node - tree.first[above] < tree.branches[above]:
                        node = above
                        break
            for label in range(totals.shape[1]):
                totals[case, label] += shares[step] * tree.counts[node, label] / tree.weight[node]


def class_shares(tree: Tree, values: Floats) -> Floats:
    """Returns each case's class proportions. A missing value follows every branch, by training weight."""
    totals = np.zeros((values.shape[1], tree.counts.shape[1]))
    nodes = len(tree.feature)
    values = np.require(values, np.float64, ["C", "W"])
    _add_leaves(tree, values, np.empty(nodes, np.int64), np.empty(nodes), totals)
    return totals


def compacted(tree: Tree) -> Tree:
    """Returns the tree without the nodes that pruning has cut off."""
    nodes = np.zeros(len(tree.feature), np.int64)
    nodes = nodes[: list_subtree(tree, nodes)]
    kept = Tree._make(column[nodes] for column in tree)
    kept.branches[kept.feature == LEAF] = 0
    kept.first[:] = 1 + kept.branches.cumsum() - kept.branches
    return kept
