"""The best small tree, as nodes for the report to draw."""

import numpy as np

from playtype.common.arrays import Ints
from playtype.learners.coding import Cases, balanced_weights
from playtype.learners.trees.c50 import C50
from playtype.learners.trees.cart import CART
from playtype.learners.trees.global_pruning import collapsed
from playtype.learners.trees.tree import LEAF, Tree, class_shares, compacted
from playtype.rules.conditions import branch_condition
from playtype.rules.descriptions import Info, in_words
from playtype.rules.evaluate.cross_validation import held_out_score
from playtype.rules.samples import Sample
from playtype.rules.summary import TreeNode, TreeSummary

MAX_LEAVES = 16
_LEAF_PRICE = 0.002


def tree_accuracy(grower: C50 | CART, cases: Cases, folds: list[tuple[Ints, Ints]]) -> float:
    """The cross-validated balanced accuracy of a single tree."""
    predicted = np.empty_like(cases.labels)
    for train, test in folds:
        weights = np.zeros(len(predicted))
        weights[train] = balanced_weights(cases.labels[train])
        predicted[test] = class_shares(grower.trees(cases, weights)[0], cases.values[:, test]).argmax(axis=1)
    return held_out_score(cases.labels, predicted)["balanced_accuracy"]


def best_tree(sample: Sample, folds: list[tuple[Ints, Ints]], info: Info) -> TreeSummary | None:
    """The most accurate of a few small trees. Being the best of several, it is given no accuracy."""
    cases, weights = sample.cases(), balanced_weights(sample.labels)
    least = max(2, len(weights) // 50)
    growers: dict[str, C50 | CART] = {f"CART, depth {depth}": CART(depth, least) for depth in (1, 2, 3, 4)}
    growers["C5.0"] = C50(min_cases=least)
    options = []
    for name, grower in growers.items():
        tree = compacted(collapsed(grower.trees(cases, weights)[0]))
        if 1 < tree.leaves <= MAX_LEAVES:
            options.append((tree_accuracy(grower, cases, folds) - _LEAF_PRICE * tree.leaves, name, tree))
    if not options:
        return None
    _, name, tree = max(options, key=lambda option: option[0])
    return {"learner": name, "players": len(weights), "nodes": _outline(tree, sample, info)}


def _outline(tree: Tree, sample: Sample, info: Info) -> list[TreeNode]:
    players = tree.counts * np.bincount(sample.labels) / tree.counts[0]
    nodes: list[TreeNode] = []

    def add(node: int, parent: int | None, depth: int, branch: str, exact: str) -> None:
        place = len(nodes)
        nodes.append(
            {
                "id": place,
                "parent": parent,
                "depth": depth,
                "branch": branch,
                "exact": exact,
                "counts": players[node].round(1).tolist(),
                "label": sample.classes[tree.counts[node].argmax()],
                "leaf": bool(tree.feature[node] == LEAF),
            }
        )
        for number, child in enumerate(tree.children(node)):
            if tree.weight[child] > 0:
                condition = branch_condition(tree, node, number, sample.values, sample.coding)
                add(child, place, depth + 1, in_words(condition, info), str(condition))

    add(0, None, 0, "", "")
    return nodes
