"""From tests of coded values to conditions that people can read."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from playtype.learners.coding import Flags, Floats
from playtype.model.rules import Condition

_EXACT = Context(prec=60)


def shortest_between(low: float, high: float) -> float:
    """The decimal with the fewest digits from ``low`` up to, but not at, ``high``; the most central of them."""
    middle = Decimal(low / 2 + high / 2)
    coarsest = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    for place in range(coarsest, coarsest - 18, -1):
        unit = Decimal(1).scaleb(place)
        nearby = [middle.quantize(unit, rounding, _EXACT) for rounding in (ROUND_FLOOR, ROUND_CEILING)]
        for candidate in sorted(nearby, key=lambda number: abs(number - middle)):
            if low <= float(candidate) < high:
                return float(candidate) + 0.0
    return low


def threshold_condition(name: str, column: Floats, cut: float, above: bool) -> Condition:
    """A comparison that divides the training values in ``column`` as ``cut`` does."""
    value = shortest_between(float(column[column <= cut].max()), float(column[column > cut].min()))
    return Condition(feature=name, test=">" if above else "<=", value=value)


def text_condition(name: str, texts: tuple[str, ...], allowed: Flags) -> Condition:
    """A test of text that passes the allowed codes. The last code stands for every value not in ``texts``."""
    negated = bool(allowed[len(texts)])
    listed = tuple(texts[code] for code in np.flatnonzero(allowed[: len(texts)] != negated))
    return Condition(feature=name, test="not in" if negated else "in", value=listed)
