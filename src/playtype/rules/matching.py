"""Running rules over a table, exactly as the game runs them."""

import numpy as np
import pandas as pd

from playtype.common.arrays import Flags, Floats, Ints
from playtype.learners.coding import as_numbers, as_texts
from playtype.model.rule_set import Condition, Rule, RuleSet

UNDECIDED = -1


def holds(condition: Condition, table: pd.DataFrame) -> Flags:
    """For each row, whether the condition holds. On a missing value only ``is missing`` does."""
    column = table[condition.feature]
    if isinstance(condition.value, tuple):
        listed = as_texts(column).isin(condition.value)
        return np.asarray(listed if condition.test == "in" else column.notna() & ~listed, bool)
    if condition.value is not None:
        values = as_numbers(column)
        return values <= condition.value if condition.test == "<=" else values > condition.value
    missing = np.isnan(as_numbers(column)) if pd.api.types.is_numeric_dtype(column) else column.isna()
    return np.asarray(missing == (condition.test == "is missing"), bool)


def fires(rule: Rule, table: pd.DataFrame) -> Flags:
    """For each row, whether all of the rule's conditions hold."""
    fired = np.ones(len(table), bool)
    for condition in rule.conditions:
        fired &= holds(condition, table)
    return fired


def class_scores(rule_set: RuleSet, table: pd.DataFrame) -> Floats:
    """The weighted vote: a row of scores for each row, summed in the rules' order."""
    scores = np.tile(np.array(rule_set.start, float), (len(table), 1))
    for rule in rule_set.rules:
        scores[fires(rule, table), rule_set.classes.index(rule.label)] += (
            -rule.weight if rule.against else rule.weight
        )
    return scores


def winners(scores: Floats) -> Ints:
    """The column of each row's highest score, or ``UNDECIDED`` where it is shared."""
    highest = scores == scores.max(axis=1, keepdims=True)
    return np.where(highest.sum(axis=1) == 1, highest.argmax(axis=1), UNDECIDED)
