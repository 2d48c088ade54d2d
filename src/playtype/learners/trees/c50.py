"""C5.0 decision trees, with boosting and winnowing."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

from playtype.common.arrays import Floats, Ints
from playtype.learners.base import TableClassifier, require
from playtype.learners.coding import Cases
from playtype.learners.jit import kernel
from playtype.learners.trees.global_pruning import collapsed, prune_globally
from playtype.learners.trees.grower import grow
from playtype.learners.trees.local_pruning import prune_locally
from playtype.learners.trees.numeric_splits import Growth
from playtype.learners.trees.tree import LEAF, Tree, class_shares, compacted


@dataclass(frozen=True)
class C50:
    """C5.0's settings, and growing by them. ``C50Classifier`` says what they mean."""

    trials: int = 1
    winnow: bool = False
    confidence: float = 0.25
    min_cases: float = 2
    global_pruning: bool = True
    subsets: bool = True

    def trees(self, cases: Cases, weights: Floats) -> list[Tree]:
        """One tree for each boosting trial, grown on the cases that have weight."""
        count, least = np.count_nonzero(weights), float(self.min_cases)
        slide = min(max(count / cases.classes / 500 - 1, 0.0), 1.0)
        growth = Growth(
            False, least, 2 * least, subsets=bool(self.subsets), slide=float(slide), many_values=0.3 * count
        )
        features = self._winnowed(cases, weights, growth) if self.winnow else None
        first = self._tree(cases, weights, growth, features, first=True)
        trees = self._boosted(cases, weights, growth, features, first) if self.trials > 1 else [first]
        for tree in trees:
            _lower_thresholds(tree, cases, weights)
        return trees

    def _tree(
        self, cases: Cases, weights: Floats, growth: Growth, features: Ints | None, first: bool
    ) -> Tree:
        tree = collapsed(grow(cases, weights, growth, features))
        tree = prune_locally(cases, weights, tree, growth, features, self.confidence, regrow=first)
        return prune_globally(tree) if self.global_pruning else tree

    def _boosted(
        self, cases: Cases, given: Floats, growth: Growth, features: Ints | None, first: Tree
    ) -> list[Tree]:
        # Later trees are held near the first one's size: a node must be due two leaves to be split.
        growth = growth._replace(min_split=max(growth.min_split, 1.5 * given.sum() / (1.1 * first.leaves)))
        weights, trees = given.copy(), [first]
        votes = np.zeros((len(weights), cases.classes))
        while True:
            vote = _vote(trees[-1], cases.values)
            wrong = (vote.argmax(axis=1) != cases.labels) & (weights > 0)
            bad, total = weights[wrong].sum(), weights.sum()
            if len(trees) > 1 and (bad >= 0.49 * total or trees[-1].leaves == 1):
                trees.pop()
                break
            if bad < 0.1 or bad >= 0.49 * total or len(trees) == self.trials:
                break
            votes += vote
            good = total - bad
            moved = (good - bad) / 4
            lighter = np.maximum(weights * (good - moved) / good, 0.001) * (weights > 0)
            weights = np.where(wrong, weights + moved / np.count_nonzero(wrong), lighter)
            if len(trees) > self.trials / 2:
                behind = votes.max(axis=1) - votes[np.arange(len(votes)), cases.labels]
                weights[behind > self.trials - len(trees)] = 0
            weights *= given[weights > 0].sum() / weights.sum()
            trees.append(self._tree(cases, weights, growth, features, first=False))
        return trees if len(trees) > 2 else trees[:1]

    def _winnowed(self, cases: Cases, weights: Floats, growth: Growth) -> Ints:
        """The features that a trial tree on half of the cases uses, less those that harm it on the rest."""
        rows = np.flatnonzero(weights)
        others = rows[np.argsort(cases.labels[rows], kind="stable")][1::2]
        half = weights.copy()
        half[others] = 0
        least = max(2.0, growth.min_cases / 2)
        growth = growth._replace(min_cases=least, min_split=2 * least, bar=False)

        def pruned(tree: Tree, features: Ints | None) -> Tree:
            return prune_locally(cases, half, tree, growth, features, self.confidence, regrow=False)

        def errors(tree: Tree, hidden: int | None = None) -> float:
            values = cases.values[:, others]
            if hidden is not None:
                values[hidden] = np.nan
            return float(
                weights[others] @ (class_shares(tree, values).argmax(axis=1) != cases.labels[others])
            )

        tree = compacted(collapsed(grow(cases, half, growth, None)))
        used = tree.tested
        tree = pruned(tree, None)
        at_first = errors(tree)
        harmful = [feature for feature in tree.tested if errors(tree, feature) < at_first]
        rest = np.setdiff1d(np.arange(len(cases.levels)), harmful)
        if harmful and errors(pruned(collapsed(grow(cases, half, growth, rest)), rest)) <= at_first:
            return np.intersect1d(used, rest)
        return used


@kernel
def _lower_thresholds(tree: Tree, cases: Cases, weights: Floats) -> None:
    """Move each threshold down to the largest training value that is not above it."""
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
    """For each case, the tree's confidence in the class that it picks, and 0 for the other classes."""
    shares = class_shares(tree, values)
    picked: Floats = shares * (np.arange(shares.shape[1]) == shares.argmax(axis=1)[:, None])
    return picked


def committee_shares(trees: list[Tree], values: Floats) -> Floats:
    """Each class's share of the trees' votes; for a single tree, its leaves' class proportions."""
    if len(trees) == 1:
        return class_shares(trees[0], values)
    votes = _vote(trees[0], values)
    for tree in trees[1:]:
        votes += _vote(tree, values)
    votes /= votes.sum(axis=1, keepdims=True)
    return votes


class C50Classifier(TableClassifier):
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

    def __init__(
        self,
        *,
        trials: int = 1,
        winnow: bool = False,
        confidence: float = 0.25,
        min_cases: int = 2,
        global_pruning: bool = True,
        subsets: bool = True,
    ) -> None:
        self.trials = trials
        self.winnow = winnow
        self.confidence = confidence
        self.min_cases = min_cases
        self.global_pruning = global_pruning
        self.subsets = subsets

    def fit(self, X: Any, y: Any) -> Self:
        """Grow ``trees_``."""
        require(
            isinstance(self.trials, Integral) and self.trials >= 1,
            "trials",
            self.trials,
            "a whole number from 1",
        )
        require(0 < self.confidence <= 1, "confidence", self.confidence, "above 0 and at most 1")
        require(self.min_cases >= 1, "min_cases", self.min_cases, "at least 1")
        values, labels = self._read_training(X, y)
        settings = C50(
            self.trials, self.winnow, self.confidence, self.min_cases, self.global_pruning, self.subsets
        )
        cases = Cases.of(values, self.coding_.levels, labels, len(self.classes_))
        self.trees_ = settings.trees(cases, np.ones(len(labels)))
        return self

    def predict_proba(self, X: Any) -> Floats:
        values = self._read(X)
        return committee_shares(self.trees_, values)
