"""From tests of coded values to conditions that people can read."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from playtype.common.arrays import Flags, Floats
from playtype.learners.coding import Coding
from playtype.learners.trees.tree import Tree
from playtype.model.rule_set import Condition

_EXACT = Context(prec=60)
_FLOAT_DIGITS = 17  # significant digits enough for any float


def shortest_between(low: float, high: float) -> float:
    """Returns the most central of the shortest decimals from ``low`` up to, but not at, ``high``."""
    middle = Decimal(low / 2 + high / 2)
    coarsest = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    for place in range(coarsest, coarsest - _FLOAT_DIGITS - 1, -1):
        unit = Decimal(1).scaleb(place)
        nearby = [middle.quantize(unit, rounding, _EXACT) for rounding in (ROUND_FLOOR, ROUND_CEILING)]
        for candidate in sorted(nearby, key=lambda number: abs(number - middle)):
            if low <= float(candidate) < high:
                return float(candidate) + 0.0  # adding 0.0 turns -0.0 into 0.0
    return low


def threshold_condition(name: str, column: Floats, cut: float, above: bool) -> Condition:
    """Returns a comparison that divides the training values in ``column`` as ``cut`` does."""
    value = shortest_between(float(column[column <= cut].max()), float(column[column > cut].min()))
    return Condition(feature=name, test=">" if above else "<=", value=value)


def text_condition(name: str, texts: tuple[str, ...], allowed: Flags) -> Condition:
    """Returns a test that passes the allowed codes. The last stands for every value not in ``texts``."""
    negated = bool(allowed[len(texts)])
    listed = tuple(texts[code] for code in np.flatnonzero(allowed[: len(texts)] != negated))
    return Condition(feature=name, test="not in" if negated else "in", value=listed)


def branch_condition(tree: Tree, node: int, branch: int, values: Floats, coding: Coding) -> Condition:
    """Returns the condition for taking one of a node's branches."""
    feature = int(tree.feature[node])
    name, texts = coding.names[feature], coding.texts.get(feature)
    if texts is None:
        return threshold_condition(name, values[feature], tree.threshold[node], above=branch == 1)
    return text_condition(name, texts, tree.routes[node] == branch)


def add_condition(conditions: tuple[Condition, ...], new: Condition) -> tuple[Condition, ...]:
    """Adds a condition to those of a path, and drops any that it makes redundant."""

    def implied(old: Condition) -> bool:
        if old.feature != new.feature:
            return False
        # A branch lists only values that reached it, and a later threshold is always the tighter.
        return new.test == "in" or (old.test == new.test and new.test != "not in")

    return (*(old for old in conditions if not implied(old)), new)
