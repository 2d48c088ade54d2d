"""The default method: a small set of rules with fitted weights."""

import numpy as np

from playtype.common.arrays import Floats, Ints
from playtype.learners.coding import Coding
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.rules.conditions import text_condition, threshold_condition
from playtype.rules.default.condition_search import ABOVE, ABSENT, AMONG, PRESENT, Bins, Test
from playtype.rules.default.rule_selection import Selector
from playtype.rules.samples import Sample

_DECIMALS = 2


def compact_rules(sample: Sample, max_conditions: int | None = None) -> RuleSet:
    """Rules for the coded cases, fitted for balanced accuracy and listed by falling weight."""
    values, coding, labels, classes = sample
    selector = Selector(values, coding.levels, labels, len(classes), max_conditions)
    choice = selector.select()
    rules = [
        Rule(
            label=classes[draft.label],
            conditions=tuple(_condition(test, selector.bins, values, coding) for test in draft.tests),
            weight=max(round(float(weight), _DECIMALS), 10.0**-_DECIMALS),
            support=float(draft.covered.sum()),
            confidence=float(np.mean(labels[draft.covered] == draft.label)),
        )
        for draft, weight in zip(choice.drafts, choice.weights, strict=True)
    ]
    rules.sort(key=lambda rule: -rule.weight)
    start = _starting_scores(choice.fit.weights[: len(classes)], np.bincount(labels, minlength=len(classes)))
    return RuleSet(classes=classes, rules=tuple(rules), start=start)


def _starting_scores(fitted: Floats, sizes: Ints) -> tuple[float, ...]:
    """The scores rounded, each with its own further digit so that no vote ties: the larger class wins."""
    decimals = _DECIMALS + len(str(len(sizes) - 1))
    nudges = sizes.argsort(kind="stable").argsort() / 10**decimals
    return tuple(((fitted - fitted.min()).round(_DECIMALS) + nudges).round(decimals).tolist())


def _condition(test: Test, bins: Bins, values: Floats, coding: Coding) -> Condition:
    name, column = coding.names[test.feature], values[test.feature]
    if test.kind in (ABSENT, PRESENT):
        return Condition(feature=name, test="is missing" if test.kind == ABSENT else "is not missing")
    if test.kind == AMONG:
        texts = coding.texts[test.feature]
        return text_condition(name, texts, np.isin(np.arange(len(texts) + 1), test.codes))
    return threshold_condition(
        name, column, column[bins.codes[test.feature] <= test.cut].max(), test.kind == ABOVE
    )
