"""Cross-validation: judging each player by rules that were learned without them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from playtype.common.arrays import Ints
from playtype.common.parallel import ahead
from playtype.common.progress import Advance
from playtype.features.table_votes import winners
from playtype.model.rule_set import RuleSet
from playtype.rules.samples import FOLDS, Labelled, count_conditions
from playtype.stats.intervals import Score, balanced_accuracy

CROSS_VALIDATION_SPREAD = 1.5
"""How many times the binomial variance a cross-validated accuracy is taken to have.

Each player helps to predict those who help to predict them, so their errors are correlated.
"""


def held_out_score(labels: Ints, predicted: Ints) -> Score:
    """Returns the balanced accuracy of cross-validated predictions, with its interval."""
    right = np.bincount(labels, predicted == labels)
    return balanced_accuracy(right, np.bincount(labels), CROSS_VALIDATION_SPREAD)


Learner = Callable[[Labelled], RuleSet]
Judge = Callable[[RuleSet, pd.Index], pd.Series]
"""Gives every player's class, from a rule set and the players that it was learned from."""


class HeldOut(NamedTuple):
    predicted: Ints
    mean_conditions: float


def cross_validate(
    players: Labelled, learner: Learner, advance: Advance = lambda amount: None, judge: Judge | None = None
) -> HeldOut:
    """Predicts each player's class by rules that were learned without them."""
    predicted = np.empty(len(players.labels), np.int64)
    conditions = 0
    folds = players.folds()
    rule_sets = ahead(lambda fold: learner(players.only(fold[0])), folds)
    for (train, test), rule_set in zip(folds, rule_sets, strict=True):
        if judge:
            verdicts = judge(rule_set, players.table.index[train])[players.table.index[test]]
            predicted[test] = pd.Index(players.classes).get_indexer(verdicts)
        else:
            predicted[test] = winners(rule_set, players.table[rule_set.features].iloc[test])
        conditions += count_conditions(rule_set)
        advance(1)
    return HeldOut(predicted, conditions / FOLDS)
