"""C5.0's estimate of the errors that a leaf or a subtree will make on new cases."""

import math
from typing import NamedTuple

import numpy as np

from playtype.common.arrays import Floats
from playtype.learners.jit import inner, kernel
from playtype.learners.trees.numeric_splits import TINY
from playtype.learners.trees.tree import LEAF, Tree, leaf_errors

_DEVIATES = (
    (0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1),
    (4, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0),
)


class Pessimism(NamedTuple):
    confidence: float
    deviate: float
    min_cases: float

    @classmethod
    def of(cls, confidence: float, min_cases: float) -> "Pessimism":
        return cls(float(confidence), float(np.interp(confidence, *_DEVIATES)), min_cases)


@kernel
def extra_errors(weight: float, errors: float, pessimism: Pessimism) -> float:
    """What to add to a leaf's training errors to reach the upper end of their confidence interval."""
    if weight <= TINY:
        return 0.0
    flawless: float = weight * (1 - pessimism.confidence ** (1 / weight))
    if errors < 1e-6:
        return flawless
    between = errors < 1 and weight > 1
    wrong, z = 1.0 if between else errors, pessimism.deviate
    if wrong + 0.5 >= weight:
        extra = 0.67 * (weight - wrong)
    else:
        e = wrong + 0.5
        upper = e + z * z / 2 + z * math.sqrt(e * (1 - e / weight) + z * z / 4)
        extra = weight * upper / (weight + z * z) - wrong
    return flawless + errors * (extra - flawless) if between else extra


@inner
def total_weight(counts: Floats, node: int) -> float:
    total = 0.0
    for label in range(counts.shape[1]):
        total += counts[node, label]
    return total


@inner
def as_leaf(counts: Floats, node: int, pessimism: Pessimism) -> float:
    errors = leaf_errors(counts, node)
    return errors + extra_errors(total_weight(counts, node), errors, pessimism)


@inner
def as_it_stands(tree: Tree, node: int, counts: Floats, estimate: Floats, pessimism: Pessimism) -> float:
    if tree.feature[node] == LEAF:
        return as_leaf(counts, node, pessimism)
    total = light = light_errors = 0.0
    for child in range(tree.first[node], tree.first[node] + tree.branches[node]):
        if total_weight(counts, child) < pessimism.min_cases - TINY:
            light += total_weight(counts, child)
            light_errors += leaf_errors(counts, child)
        else:
            total += estimate[child]
    return total + light_errors + extra_errors(light, light_errors, pessimism)
