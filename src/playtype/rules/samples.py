"""Labelled players, the folds that test on them, and samples small enough to learn from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats, Ints
from playtype.learners.coding import Cases, Coding
from playtype.learners.screening import top_features
from playtype.model.rule_set import RuleSet

FOLDS = 5


class Sample(NamedTuple):
    """Coded training cases."""

    values: Floats
    coding: Coding
    labels: Ints
    classes: tuple[str, ...]

    def cases(self) -> Cases:
        return Cases.of(self.values, self.coding.levels, self.labels, len(self.classes))


@dataclass(frozen=True)
class Labelled:
    """Players' features, and each one's place in ``classes``."""

    table: pd.DataFrame
    coding: Coding
    labels: Ints
    classes: tuple[str, ...]
    seed: int

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.classes))

    def only(self, rows: Ints) -> "Labelled":
        return replace(self, table=self.table.iloc[rows], labels=self.labels[rows])

    def _shuffled_order(self) -> Ints:
        """Returns each player's place when the classes stand one after another, each in a seeded shuffle."""
        shuffled = np.random.default_rng(self.seed).permutation(len(self.labels))
        by_class: Ints = shuffled[self.labels[shuffled].argsort(kind="stable")]
        return by_class.argsort()

    def folds(self) -> list[tuple[Ints, Ints]]:
        """Returns the training and test rows of each fold, stratified by class."""
        fold = self._shuffled_order() % FOLDS
        return [(np.flatnonzero(fold != held), np.flatnonzero(fold == held)) for held in range(FOLDS)]

    def at_most(self, players: int, *, in_proportion: bool = False) -> "Labelled":
        """Draws a random sample. It thins the largest classes first, unless it is to keep proportions."""
        if len(self.labels) <= players:
            return self
        class_starts = self.sizes.cumsum() - self.sizes
        rank = self._shuffled_order() - class_starts[self.labels]
        if in_proportion:
            # The first few of each class tie at the front, so that every class keeps one for each fold.
            rank = np.maximum(rank - FOLDS, 0) / self.sizes[self.labels]
        return self.only(np.sort(rank.argsort(kind="stable")[:players]))

    def sample(self, features: int) -> Sample:
        """Returns the coded cases with at most so many features: those that differ most by class."""
        values = self.coding.encode(self.table)
        if len(values) <= features:
            return Sample(values, self.coding, self.labels, self.classes)
        kept = top_features(values, self.coding.levels, self.labels, features, ranks=True)
        return Sample(values[kept], self.coding.only(kept), self.labels, self.classes)


def count_conditions(rule_set: RuleSet) -> int:
    return sum(len(rule.conditions) for rule in rule_set.rules)
