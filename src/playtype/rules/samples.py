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

    def _turns(self) -> Ints:
        """Each player's place in a seeded shuffle of their class."""
        shuffled = np.random.default_rng(self.seed).permutation(len(self.labels))
        by_class = shuffled[self.labels[shuffled].argsort(kind="stable")]
        turns: Ints = by_class.argsort() - (self.sizes.cumsum() - self.sizes)[self.labels]
        return turns

    def folds(self) -> list[tuple[Ints, Ints]]:
        """Training and test rows. Each class is dealt evenly, starting where the last one stopped."""
        fold = (self._turns() + self.sizes.cumsum()[self.labels] - self.sizes[self.labels]) % FOLDS
        return [(np.flatnonzero(fold != held), np.flatnonzero(fold == held)) for held in range(FOLDS)]

    def at_most(self, players: int, *, in_proportion: bool = False) -> "Labelled":
        """A random sample. It thins the largest classes first, unless it is to keep their proportions."""
        if len(self.labels) <= players:
            return self
        turns = self._turns()
        queue = np.maximum(turns - FOLDS, 0) / self.sizes[self.labels] if in_proportion else turns
        return self.only(np.sort(queue.argsort(kind="stable")[:players]))

    def sample(self, features: int) -> Sample:
        """The coded cases, with at most so many features: those that differ most between the classes."""
        values = self.coding.encode(self.table)
        if len(values) <= features:
            return Sample(values, self.coding, self.labels, self.classes)
        kept = top_features(values, self.coding.levels, self.labels, features, ranks=True)
        return Sample(values[kept], self.coding.only(kept), self.labels, self.classes)


def count_conditions(rule_set: RuleSet) -> int:
    return sum(len(rule.conditions) for rule in rule_set.rules)
