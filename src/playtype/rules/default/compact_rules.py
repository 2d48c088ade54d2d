"""The default method: a small set of rules with fitted weights."""

import numpy as np

from playtype.common.arrays import Floats, Ints
from playtype.learners.coding import Coding
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.rules.conditions import text_condition, threshold_condition
from playtype.rules.default.condition_search import ABOVE, AMONG, MISSING, PRESENT, Bins, Test
from playtype.rules.default.rule_selection import Selector
from playtype.rules.samples import Sample

_DECIMALS = 2  # of a weight


def compact_rules(sample: Sample, max_conditions: int | None = None) -> RuleSet:
    """Learns rules for balanced accuracy, and lists them by falling weight."""
    values, coding, labels, classes = sample
    selector = Selector(values, coding.levels, labels, len(classes), max_conditions)
    solution = selector.select()
    rules = [
        Rule(
            label=classes[rule.label],
            conditions=tuple(_condition(test, selector.bins, values, coding) for test in rule.tests),
            weight=max(round(float(weight), _DECIMALS), 10.0**-_DECIMALS),
            support=float(rule.covered.sum()),
            confidence=float(np.mean(labels[rule.covered] == rule.label)),
        )
        for rule, weight in zip(solution.rules, solution.weights, strict=True)
    ]
    rules.sort(key=lambda rule: -rule.weight)
    sizes = np.bincount(labels, minlength=len(classes))
    start = _starting_scores(solution.fit.weights[: len(classes)], sizes)
    return RuleSet(classes=classes, rules=tuple(rules), start=start)


def _starting_scores(fitted: Floats, sizes: Ints) -> tuple[float, ...]:
    """Rounds the scores, and gives each its own further digit so that no vote ties: larger classes win."""
    decimals = _DECIMALS + len(str(len(sizes) - 1))
    tie_breaks = sizes.argsort(kind="stable").argsort() / 10**decimals
    return tuple(((fitted - fitted.min()).round(_DECIMALS) + tie_breaks).round(decimals).tolist())


def _condition(test: Test, bins: Bins, values: Floats, coding: Coding) -> Condition:
    name, column = coding.names[test.feature], values[test.feature]
    if test.kind in (MISSING, PRESENT):
        return Condition(feature=name, test="is missing" if test.kind == MISSING else "is not missing")
    if test.kind == AMONG:
        texts = coding.texts[test.feature]
        return text_condition(name, texts, np.isin(np.arange(len(texts) + 1), test.codes))
    cut = column[bins.codes[test.feature] <= test.cut].max()
    return threshold_condition(name, column, cut, above=test.kind == ABOVE)
