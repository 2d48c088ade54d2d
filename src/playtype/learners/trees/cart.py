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


@dataclass(frozen=True)
class CART:
    """CART's settings, and growing by them. ``CARTClassifier`` says what they mean."""

    max_depth: int | None = 5
    min_cases: float = 1
    ccp_alpha: float = 0.0
    top_features: int | None = None

    def trees(self, cases: Cases, weights: Floats) -> list[Tree]:
        """The one tree, grown on the cases that have weight."""
        features = None
        if self.top_features is not None:
            rows = np.flatnonzero(weights)
            features = top_features(
                cases.values[:, rows], cases.levels, cases.labels[rows], self.top_features
            )
        growth = Growth(True, float(self.min_cases), 2.0 * self.min_cases)
        if self.max_depth is not None:
            growth = growth._replace(max_depth=int(self.max_depth))
        tree = grow(cases, weights, growth, features)
        if self.ccp_alpha:
            _prune(tree, self.ccp_alpha)
        return [compacted(tree)]


def _prune(tree: Tree, alpha: float) -> None:
    """Leave the smallest subtree that minimises its impurity plus ``alpha`` for each leaf."""
    costs = (tree.weight - (tree.counts**2).sum(axis=1) / tree.weight) / tree.weight[0] + alpha
    for node in np.flatnonzero(tree.feature != LEAF)[::-1]:
        below = costs[tree.children(node)].sum()
        if costs[node] <= below:
            tree.feature[node] = LEAF
        else:
            costs[node] = below


class CARTClassifier(TableClassifier):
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

    def __init__(
        self,
        *,
        max_depth: int | None = 5,
        min_cases: int = 1,
        ccp_alpha: float = 0.0,
        top_features: int | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.min_cases = min_cases
        self.ccp_alpha = ccp_alpha
        self.top_features = top_features

    def fit(self, X: Any, y: Any) -> Self:
        """Grow ``tree_``."""
        for option, value in (("max_depth", self.max_depth), ("top_features", self.top_features)):
            require(value is None or value >= 1, option, value, "None or at least 1")
        require(self.min_cases >= 1, "min_cases", self.min_cases, "at least 1")
        require(self.ccp_alpha >= 0, "ccp_alpha", self.ccp_alpha, "at least 0")
        values, labels = self._read_training(X, y)
        settings = CART(self.max_depth, self.min_cases, self.ccp_alpha, self.top_features)
        cases = Cases.of(values, self.coding_.levels, labels, len(self.classes_))
        (self.tree_,) = settings.trees(cases, np.ones(len(labels)))
        return self

    def predict_proba(self, X: Any) -> Floats:
        values = self._read(X)
        return class_shares(self.tree_, values)
