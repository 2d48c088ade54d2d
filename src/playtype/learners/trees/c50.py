"""C5.0 decision trees, with boosting and winnowing."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from playtype.common.arrays import Floats, Ints
from playtype.learners.base import TableClassifier, require, require_count
from playtype.learners.coding import Cases
from playtype.learners.jit import kernel
from playtype.learners.trees.error_estimates import Pessimism
from playtype.learners.trees.global_pruning import collapse, prune_globally
from playtype.learners.trees.grower import grow
from playtype.learners.trees.local_pruning import prune_locally
from playtype.learners.trees.numeric_splits import Growth
from playtype.learners.trees.tree import LEAF, Tree, class_shares, compacted

# These values are C5.0's.
_LARGE_CLASS = 500  # cases a class at which ``Growth.mdl_share`` starts to rise; it is 1 at twice as many
_MANY_VALUES = 0.3  # ``Growth.many_values``, as a share of the cases
_LEAF_ALLOWANCE = 1.1  # the size of a later boosting trial's tree, relative to the first
_MAX_ERROR_RATE = 0.49  # boosting stops at a tree this inaccurate, and discards it
_MIN_ERRORS = 0.1  # boosting stops at a tree that gets less weight than this wrong, and keeps it
_MIN_WEIGHT = 0.001  # boosting lowers no case's weight further


@dataclass(kw_only=True, eq=False, repr=False)
class C50:
    """C5.0's settings, and growing by them. ``C50Classifier`` says what they mean."""

    trials: int = 1
    winnow: bool = False
    confidence: float = 0.25
    min_cases: int = 2
    global_pruning: bool = True
    subsets: bool = True

    def trees(self, cases: Cases, weights: Floats) -> list[Tree]:
        """Grows one tree for each boosting trial, on the cases that have weight."""
        count = np.count_nonzero(weights)
        growth = Growth(
            gini=False,
            min_cases=float(self.min_cases),
            min_split=2.0 * self.min_cases,
            subsets=bool(self.subsets),
            mdl_share=float(min(max(count / cases.classes / _LARGE_CLASS - 1, 0.0), 1.0)),
            many_values=_MANY_VALUES * count,
        )
        features = self._winnow(cases, weights, growth) if self.winnow else None
        first = self._tree(cases, weights, growth, features, regrow=True)
        trees = self._boost(cases, weights, growth, features, first) if self.trials > 1 else [first]
        for tree in trees:
            _lower_thresholds(tree, cases, weights)
        return trees

    def _tree(
        self, cases: Cases, weights: Floats, growth: Growth, features: Ints | None, regrow: bool
    ) -> Tree:
        grower = partial(_grow_and_collapse, growth=growth, features=features)
        pessimism = Pessimism.of(self.confidence, growth.min_cases)
        tree = prune_locally(cases, weights, grower(cases, weights), pessimism, grower if regrow else None)
        return prune_globally(tree) if self.global_pruning else tree

    def _boost(
        self, cases: Cases, initial: Floats, growth: Growth, features: Ints | None, first: Tree
    ) -> list[Tree]:
        """Runs C5.0's boosting, which is not AdaBoost: misclassified cases gain weight by addition."""
        # Later trees are held near the first one's size: a node's share of the leaves must round to two.
        two_leaves = 1.5 * initial.sum() / (_LEAF_ALLOWANCE * first.leaves)
        growth = growth._replace(min_split=max(growth.min_split, two_leaves))
        weights, trees = initial.copy(), [first]
        votes = np.zeros((len(weights), cases.classes))
        while True:
            vote = _vote(trees[-1], cases.values)
            wrong = (vote.argmax(axis=1) != cases.labels) & (weights > 0)
            errors, total = weights[wrong].sum(), weights.sum()
            inaccurate = errors >= _MAX_ERROR_RATE * total
            if len(trees) > 1 and (inaccurate or trees[-1].leaves == 1):
                trees.pop()
                break
            if errors < _MIN_ERRORS or inaccurate or len(trees) == self.trials:
                break
            votes += vote
            correct = total - errors
            moved = (correct - errors) / 4
            lighter = np.maximum(weights * (correct - moved) / correct, _MIN_WEIGHT) * (weights > 0)
            weights = np.where(wrong, weights + moved / np.count_nonzero(wrong), lighter)
            if len(trees) > self.trials / 2:
                # A case is dropped once the remaining trials could not make its class win.
                behind = votes.max(axis=1) - votes[np.arange(len(votes)), cases.labels]
                weights[behind > self.trials - len(trees)] = 0
            weights *= initial[weights > 0].sum() / weights.sum()
            trees.append(self._tree(cases, weights, growth, features, regrow=False))
        return trees if len(trees) > 2 else trees[:1]

    def _winnow(self, cases: Cases, weights: Floats, growth: Growth) -> Ints:
        """Returns the features that a tree on half of the cases uses, less those that harm it on the rest."""
        rows = np.flatnonzero(weights)
        test = rows[np.argsort(cases.labels[rows], kind="stable")][1::2]
        half = weights.copy()
        half[test] = 0
        min_cases = max(2.0, growth.min_cases / 2)
        growth = growth._replace(min_cases=min_cases, min_split=2 * min_cases, above_average=False)
        pessimism = Pessimism.of(self.confidence, min_cases)

        def errors(tree: Tree, hidden: int | None = None) -> float:
            values = cases.values[:, test]
            if hidden is not None:
                values[hidden] = np.nan
            return float(weights[test] @ (class_shares(tree, values).argmax(axis=1) != cases.labels[test]))

        tree = compacted(_grow_and_collapse(cases, half, growth, None))
        used = tree.tested
        tree = prune_locally(cases, half, tree, pessimism)
        first_errors = errors(tree)
        harmful = [feature for feature in tree.tested if errors(tree, feature) < first_errors]
        if not harmful:
            return used
        rest = np.setdiff1d(np.arange(len(cases.levels)), harmful)
        rebuilt = prune_locally(cases, half, _grow_and_collapse(cases, half, growth, rest), pessimism)
        return np.intersect1d(used, rest) if errors(rebuilt) <= first_errors else used


def _grow_and_collapse(cases: Cases, weights: Floats, growth: Growth, features: Ints | None) -> Tree:
    return collapse(grow(cases, weights, growth, features))


@kernel
def _lower_thresholds(tree: Tree, cases: Cases, weights: Floats) -> None:
    """Moves each threshold down to the largest training value that is not above it."""
    for node in range(len(tree.feature)):
        feature = tree.feature[node]
        if feature == LEAF or cases.levels[feature]:
            continue
        column, order = cases.values[feature], cases.order[feature]
        low, high = 0, len(order)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if column[order[middle]] <= tree.threshold[node] else (low, middle)
        while low > 0 and weights[order[low]] == 0:
            low -= 1
        tree.threshold[node] = column[order[low]]


def _vote(tree: Tree, values: Floats) -> Floats:
    """Returns the tree's confidence in the class that it picks for each case, and 0 for the others."""
    shares = class_shares(tree, values)
    picked: Floats = shares * (np.arange(shares.shape[1]) == shares.argmax(axis=1)[:, None])
    return picked


def committee_shares(trees: list[Tree], values: Floats) -> Floats:
    """Returns each class's share of the trees' votes; for a single tree, its leaves' class proportions."""
    if len(trees) == 1:
        return class_shares(trees[0], values)
    votes = _vote(trees[0], values)
    for tree in trees[1:]:
        votes += _vote(tree, values)
    votes /= votes.sum(axis=1, keepdims=True)
    return votes


class C50Classifier(C50, TableClassifier):
    """A C5.0 decision tree, or a boosted committee of them.

    After Quinlan (1993), *C4.5: Programs for Machine Learning*, with C5.0's later changes.

    Args:
        trials: The most boosting trials to run; 1 is a single tree.
        winnow: First drop the features that a trial tree finds useless or harmful.
        confidence: The confidence factor of pruning. Lower prunes more.
        min_cases: The fewest cases that at least two of a test's branches must have.
        global_pruning: After local pruning, also collapse the subtrees that do least.
        subsets: Let values of a text column share a branch.

    Example:
        >>> hours = [[1], [2], [3], [8], [9], [10]]
        >>> tree = C50Classifier().fit(hours, ["casual"] * 3 + ["keen"] * 3)
        >>> tree.predict([[2.5], [12]]).tolist()
        ['casual', 'keen']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Grows ``trees_``."""
        require_count("trials", self.trials)
        require(0 < self.confidence <= 1, "confidence", self.confidence, "above 0 and at most 1")
        require(self.min_cases >= 1, "min_cases", self.min_cases, "at least 1")
        values, labels = self._read_training(X, y)
        cases = Cases.of(values, self.coding_.levels, labels, len(self.classes_))
        self.trees_ = self.trees(cases, np.ones(len(labels)))
        return self

    def predict_proba(self, X: Any) -> Floats:
        values = self._read(X)
        return committee_shares(self.trees_, values)
