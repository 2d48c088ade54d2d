"""The best small tree, as nodes for the report to draw."""

import numpy as np

from playtype.common.arrays import Ints
from playtype.learners.coding import Cases, balanced_weights
from playtype.learners.trees.c50 import C50
from playtype.learners.trees.cart import CART
from playtype.learners.trees.global_pruning import collapse
from playtype.learners.trees.tree import LEAF, Tree, class_shares, compacted
from playtype.rules.conditions import branch_condition
from playtype.rules.descriptions import Info, in_words
from playtype.rules.evaluate.cross_validation import held_out_score
from playtype.rules.samples import Sample
from playtype.rules.summary import TreeNode, TreeSummary

MAX_LEAVES = 16
_MAX_DEPTH = 4
_LEAF_PENALTY = 0.002  # the accuracy that each leaf must add
_LEAF_DIVISOR = 50  # a leaf holds at least one in so many of the cases


def tree_accuracy(grower: C50 | CART, cases: Cases, folds: list[tuple[Ints, Ints]]) -> float:
    """Returns the cross-validated balanced accuracy of a single tree."""
    predicted = np.empty_like(cases.labels)
    for train, test in folds:
        weights = np.zeros(len(predicted))
        weights[train] = balanced_weights(cases.labels[train])
        predicted[test] = class_shares(grower.trees(cases, weights)[0], cases.values[:, test]).argmax(axis=1)
    return held_out_score(cases.labels, predicted)["balanced_accuracy"]


def best_tree(sample: Sample, folds: list[tuple[Ints, Ints]], info: Info) -> TreeSummary | None:
    """Returns the most accurate of a few small trees, without its accuracy, which the choice inflates."""
    cases, weights = sample.cases(), balanced_weights(sample.labels)
    min_cases = max(2, len(weights) // _LEAF_DIVISOR)
    growers: dict[str, C50 | CART] = {}
    for depth in range(1, _MAX_DEPTH + 1):
        growers[f"CART, depth {depth}"] = CART(max_depth=depth, min_cases=min_cases)
    growers["C5.0"] = C50(min_cases=min_cases)
    options = []
    for name, grower in growers.items():
        tree = compacted(collapse(grower.trees(cases, weights)[0]))
        if 1 < tree.leaves <= MAX_LEAVES:
            options.append((tree_accuracy(grower, cases, folds) - _LEAF_PENALTY * tree.leaves, name, tree))
    if not options:
        return None
    _, name, tree = max(options, key=lambda option: option[0])
    return {"learner": name, "players": len(weights), "nodes": _outline(tree, sample, info)}


def _outline(tree: Tree, sample: Sample, info: Info) -> list[TreeNode]:
    # The counts are in balanced weights, which this turns back into numbers of players.
    players = tree.counts * np.bincount(sample.labels) / tree.counts[0]
    nodes: list[TreeNode] = []

    def add(node: int, parent: int | None, depth: int, branch: str, exact: str) -> None:
        outline: TreeNode = {
            "id": len(nodes),
            "parent": parent,
            "depth": depth,
            "branch": branch,
            "exact": exact,
            "counts": players[node].round(1).tolist(),
            "label": sample.classes[tree.counts[node].argmax()],
            "leaf": bool(tree.feature[node] == LEAF),
        }
        nodes.append(outline)
        for number, child in enumerate(tree.children(node)):
            if tree.weight[child] > 0:
                condition = branch_condition(tree, node, number, sample.values, sample.coding)
                add(child, outline["id"], depth + 1, in_words(condition, info), str(condition))

    add(0, None, 0, "", "")
    return nodes
