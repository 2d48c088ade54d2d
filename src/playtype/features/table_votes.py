"""Rules on a table with a row for each player, by the very operations that the game runs."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from playtype.common.arrays import Array, Flags, Floats, Ints, as_numbers
from playtype.features.engine.vectorised import evaluate
from playtype.features.engine.vocabulary import Vocabulary
from playtype.logs.batch import Coded
from playtype.model import votes
from playtype.model.rule_set import Rule, RuleSet
from playtype.program import ops
from playtype.program.ops import Node

_ROWS_AT_ONCE = 50_000  # Every operation's values are held for so many rows.


def fires(rule: Rule, table: pd.DataFrame) -> Flags:
    """Tells for each row whether all of the rule's conditions hold."""
    return _evaluate([rule], table, lambda fired: fired)[:, 0]


def class_scores(rule_set: RuleSet, table: pd.DataFrame) -> Floats:
    """Gives each row its classes' scores under the weighted vote."""
    return _evaluate(rule_set.rules, table, lambda fired: votes.class_scores(rule_set, "weighted", fired))


def winners(rule_set: RuleSet, table: pd.DataFrame) -> Ints:
    """Gives each row the index of the class that wins the weighted vote, or ``TIE``."""

    def winner(fired: list[Node]) -> list[Node]:
        return [votes.decide(votes.class_scores(rule_set, "weighted", fired))[0]]

    return _evaluate(rule_set.rules, table, winner)[:, 0].astype(np.int64)


def _evaluate(
    rules: Iterable[Rule], table: pd.DataFrame, wanted: Callable[[list[Node]], list[Node]]
) -> Array:
    """Works out, for each row, some operations on whether each rule fires."""
    vocabulary, inputs, columns = Vocabulary(), {}, {}
    for name, is_text in _tested(rules, table).items():
        node = inputs[name] = ops.input_(name, "text" if is_text else "number")
        if is_text:
            columns[node] = vocabulary.column(Coded(*pd.factorize(table[name].astype("str"))))
        else:
            columns[node] = as_numbers(table[name])
    roots, blocks = wanted([votes.fires(rule, inputs) for rule in rules]), []
    for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        rows = min(_ROWS_AT_ONCE, len(table) - start)
        values = evaluate(roots, {node: x[start : start + rows] for node, x in columns.items()}, vocabulary)
        blocks.append(np.column_stack([np.broadcast_to(x, rows) for x in values]))
    return np.concatenate(blocks)


def _tested(rules: Iterable[Rule], table: pd.DataFrame) -> Mapping[str, bool]:
    """Tells whether each tested feature is text: by a test's value, or else by its column."""
    conditions = [condition for rule in rules for condition in rule.conditions]
    by_column = {c.feature: not pd.api.types.is_numeric_dtype(table[c.feature]) for c in conditions}
    return by_column | {c.feature: isinstance(c.value, tuple) for c in conditions if c.value is not None}
