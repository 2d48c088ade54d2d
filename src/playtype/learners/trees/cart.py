"""CART: binary trees by Gini impurity."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from playtype.common.arrays import Floats
from playtype.learners.base import TableClassifier, require
from playtype.learners.coding import Cases
from playtype.learners.screening import top_features
from playtype.learners.trees.grower import grow
from playtype.learners.trees.numeric_splits import Growth
from playtype.learners.trees.tree import LEAF, Tree, class_shares, compacted


@dataclass(kw_only=True, eq=False, repr=False)
class CART:
    """CART's settings, and growing by them. ``CARTClassifier`` says what they mean."""

    max_depth: int | None = 5
    min_cases: int = 1
    ccp_alpha: float = 0.0
    top_features: int | None = None

    def trees(self, cases: Cases, weights: Floats) -> list[Tree]:
        """Grows one tree on the cases that have weight. It comes in a list, as C5.0's trees do."""
        features = None
        if self.top_features is not None:
            rows = np.flatnonzero(weights)
            values, labels = cases.values[:, rows], cases.labels[rows]
            features = top_features(values, cases.levels, labels, self.top_features)
        growth = Growth(gini=True, min_cases=float(self.min_cases), min_split=2.0 * self.min_cases)
        if self.max_depth is not None:
            growth = growth._replace(max_depth=int(self.max_depth))
        tree = grow(cases, weights, growth, features)
        if self.ccp_alpha:
            _prune(tree, self.ccp_alpha)
        return [compacted(tree)]


def _prune(tree: Tree, alpha: float) -> None:
    """Prunes to the smallest subtree that minimises its impurity plus ``alpha`` for each leaf."""
    costs = (tree.weight - (tree.counts**2).sum(axis=1) / tree.weight) / tree.weight[0] + alpha
    for node in np.flatnonzero(tree.feature != LEAF)[::-1]:
        below = costs[tree.children(node)].sum()
        if costs[node] <= below:
            tree.feature[node] = LEAF
        else:
            costs[node] = below


class CARTClassifier(CART, TableClassifier):
    """A classification tree after Breiman, Friedman, Olshen and Stone (1984).

    A case with a missing value goes down both branches, as in C5.0: there are no surrogate splits.

    Args:
        max_depth: The most tests on a path; None for no limit.
        min_cases: The fewest cases at a leaf.
        ccp_alpha: The price of a leaf in cost-complexity pruning, on scikit-learn's scale; 0 prunes nothing.
        top_features: Use only this many features, chosen by an F test on the training rows.

    Example:
        >>> tree = CARTClassifier().fit([[1], [2], [8], [9]], ["casual", "casual", "keen", "keen"])
        >>> tree.predict([[7]]).tolist()
        ['keen']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Grows ``tree_``."""
        for option, value in (("max_depth", self.max_depth), ("top_features", self.top_features)):
            require(value is None or value >= 1, option, value, "None or at least 1")
        require(self.min_cases >= 1, "min_cases", self.min_cases, "at least 1")
        require(self.ccp_alpha >= 0, "ccp_alpha", self.ccp_alpha, "at least 0")
        values, labels = self._read_training(X, y)
        cases = Cases.of(values, self.coding_.levels, labels, len(self.classes_))
        (self.tree_,) = self.trees(cases, np.ones(len(labels)))
        return self

    def predict_proba(self, X: Any) -> Floats:
        values = self._read(X)
        return class_shares(self.tree_, values)
