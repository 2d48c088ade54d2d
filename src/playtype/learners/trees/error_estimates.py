"""C5.0's estimate of the errors that a leaf or a subtree will make on new cases."""

import math
from typing import NamedTuple

import numpy as np

from playtype.common.arrays import Floats
from playtype.learners.jit import inner, kernel
from playtype.learners.trees.numeric_splits import TINY
from playtype.learners.trees.tree import LEAF, Tree, children_of, leaf_errors

# C5.0 interpolates a confidence factor's normal deviate from this table, so it is not the true quantile.
_CONFIDENCES = (0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1)
_DEVIATES = (4, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)
_NO_ERRORS = 1e-6  # a weight of errors below this counts as none


class Pessimism(NamedTuple):
    confidence: float
    deviate: float
    min_cases: float

    @classmethod
    def of(cls, confidence: float, min_cases: float) -> "Pessimism":
        return cls(float(confidence), float(np.interp(confidence, _CONFIDENCES, _DEVIATES)), min_cases)


@kernel
def extra_errors(weight: float, errors: float, pessimism: Pessimism) -> float:
    """Returns what to add to a leaf's training errors to reach the top of their confidence interval."""
    if weight <= TINY:
        return 0.0
    at_zero: float = weight * (1 - pessimism.confidence ** (1 / weight))
    if errors < _NO_ERRORS:
        return at_zero
    interpolate = errors < 1 and weight > 1
    wrong = 1.0 if interpolate else errors
    if wrong + 0.5 >= weight:
        extra = 0.67 * (weight - wrong)
    else:
        e, z = wrong + 0.5, pessimism.deviate
        upper = e + z * z / 2 + z * math.sqrt(e * (1 - e / weight) + z * z / 4)
        extra = weight * upper / (weight + z * z) - wrong
    return at_zero + errors * (extra - at_zero) if interpolate else extra


@inner
def leaf_estimate(counts: Floats, node: int, pessimism: Pessimism) -> float:
    errors = leaf_errors(counts, node)
    return errors + extra_errors(sum(counts[node]), errors, pessimism)


@inner
def subtree_estimate(tree: Tree, node: int, counts: Floats, estimate: Floats, pessimism: Pessimism) -> float:
    """Adds up the ``estimate`` of a node's branches. Those under ``min_cases`` are pooled into one leaf."""
    if tree.feature[node] == LEAF:
        return leaf_estimate(counts, node, pessimism)
    total = light = light_errors = 0.0
    for child in children_of(tree, node):
        weight = sum(counts[child])
        if weight < pessimism.min_cases - TINY:
            light += weight
            light_errors += leaf_errors(counts, child)
        else:
            total += estimate[child]
    return total + light_errors + extra_errors(light, light_errors, pessimism)
