"""Which of a model's rules no longer hold.

A rule's confidence falls for two dull reasons. It was picked for doing well on the training players, so it
does worse on any others: the luck that it may have had is taken off before it is tested. And it goes down
whenever the rule's class grows rarer: so the rule must also have weakened within the classes, by firing less
for its own or more for the others.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from playtype.analysis.drift.training_folder import Training
from playtype.analysis.play import class_codes
from playtype.analysis.summary import RuleDrift, Weakening
from playtype.common.arrays import Flags, Ints
from playtype.model.classifier import Classifier
from playtype.model.rule_set import Condition, Rule
from playtype.model.rule_text import rule_words
from playtype.rules.matching import fires

FALSE_ALARMS = 0.02
"""The chance of any claim at all about a batch that has not drifted, over all the tests together.

It is well under 5%, because every batch is set against the same training sample, which may be a little odd.
"""
HALVES = 2
"""The rules may use half of that, and the distributions the other half."""

_THRESHOLDS = 15
"""About how many unrelated thresholds a feature offers the learner, in each direction."""
_LUCK_SPREAD = 0.4
"""About the standard deviation of the largest of some hundreds, or more, of standard normal draws."""
_OWN_FALL = 0.005
"""The plain p value that a rule's own fall must have, besides the corrected evidence of a change."""


class _Evidence(NamedTuple):
    """Pairs are from training, then from the new players. Falls are in standard deviations."""

    fires: list[float]
    support: list[int]
    right: list[int]
    fall: float
    """In confidence."""
    fall_within: float
    """In how strongly the rule points to its class, whatever the mix of classes."""
    luck: float
    """How far its training figures may have been flattered."""

    def p(self, fall: float) -> float:
        # Luck touches only the training side of the comparison, which has this share of its variance.
        share = self.support[1] / max(1, sum(self.support))
        spread = math.sqrt(1 - share + share * _LUCK_SPREAD**2) if self.luck > 2 else 1.0
        return float(stats.norm.sf((fall - math.sqrt(share) * self.luck) / spread))


class _Batches:
    """The training players and the new ones."""

    def __init__(
        self, model: Classifier, training: Training, values: pd.DataFrame, labels: pd.Series
    ) -> None:
        self._classes, self._candidates = model.file.rule_set.classes, training.candidates
        self._tables = training.features, values
        self._labels = class_codes(training.labels, self._classes), class_codes(labels, self._classes)
        self._sizes = np.array([self._by_class(labels) for labels in self._labels])

    def _by_class(self, labels: Ints) -> Ints:
        return np.bincount(labels[labels >= 0], minlength=len(self._classes))

    def evidence(self, rule: Rule) -> _Evidence:
        fired = [fires(rule, table) for table in self._tables]
        hits = np.array(
            [self._by_class(labels[some]) for labels, some in zip(self._labels, fired, strict=True)]
        )
        own = (np.array(self._classes) == rule.label) != rule.against
        return _Evidence(
            fires=[float(some.mean()) for some in fired],
            support=hits.sum(axis=1).tolist(),
            right=hits[:, own].sum(axis=1).tolist(),
            fall=_fall(hits, own),
            fall_within=_rise(hits, self._sizes, np.where(own, -1, 1)),
            luck=self._luck(rule, hits[0], own),
        )

    def _luck(self, rule: Rule, hits: Ints, own: Flags) -> float:
        """That of the luckiest of the rules that could have been picked in this one's place.

        A condition that does more in training than any could by luck was not picked from all the features:
        only its threshold was.
        """
        beyond_luck, doubtful = stats.norm.isf(1e-4 / (2 * _THRESHOLDS * self._candidates + 1)), 0
        for test in rule.conditions:
            without = fires(_keeping(rule, (c for c in rule.conditions if c != test)), self._tables[0])
            excluded = self._by_class(self._labels[0][without]) - hits
            doubtful += int(_fall(np.array([hits, excluded]), own) < beyond_luck)
        ways = (
            math.comb(max(self._candidates, doubtful), doubtful)
            * 2**doubtful
            * _THRESHOLDS ** len(rule.conditions)
        )
        return float(stats.norm.isf(1 / min(ways + 1, 10**100)))


def _keeping(rule: Rule, conditions: Iterable[Condition]) -> Rule:
    return rule.model_copy(update={"conditions": tuple(conditions)})


def _fall(counts: Ints, own: Flags) -> float:
    """How much smaller a share the ``own`` classes have in the second row than in the first."""
    return _rise(counts[:, own].sum(axis=1, keepdims=True), counts.sum(axis=1, keepdims=True), np.array([-1]))


def _rise(hits: Ints, sizes: Ints, signs: Ints) -> float:
    """How much higher the second row's rates are than the first's, summed over the columns with their signs.

    It is Mantel and Haenszel's sum, but of signed root likelihood ratios, whose far tails are nearer normal.
    """
    observed, total = np.array([hits, sizes - hits], dtype=float), np.maximum(sizes.sum(axis=0), 1)
    rates = observed.sum(axis=1) / total
    expected = rates[:, None] * sizes
    roots = np.sqrt(2 * special.kl_div(observed, expected).sum(axis=(0, 1)).clip(min=0))
    variances = rates.prod(axis=0) * sizes.prod(axis=0) / total
    rises = np.sign(hits[1] - expected[0, 1]) * roots
    return float(signs * rises @ np.sqrt(variances / variances.sum())) if variances.any() else 0.0


def decay(
    model: Classifier, training: Training, values: pd.DataFrame, labels: pd.Series
) -> tuple[list[RuleDrift], list[Weakening]]:
    """The rules, fallen ones first; and weakened conditions on whose feature no rule has fallen."""
    batches, texts, rules = (
        _Batches(model, training, values, labels),
        model.file.texts,
        model.file.rule_set.rules,
    )
    tests = HALVES * sum(1 + len(rule.conditions) for rule in rules)
    ranked, explained = [], set[str]()
    weak: dict[tuple[str, str, bool], Weakening] = {}
    for number, rule in enumerate(rules, 1):
        if any(test.feature not in training.features for test in rule.conditions):
            continue
        # A single condition had less room for luck, and covers more players, so it shows a change sooner.
        parts = {test: batches.evidence(_keeping(rule, [test])) for test in rule.conditions}
        ps = {test: tests * part.p(part.fall_within) for test, part in parts.items()}
        whole = batches.evidence(rule)
        changed = min([tests * whole.p(whole.fall), *ps.values()])
        found = _judged(number, rule_words(rule, texts), whole, changed)
        ranked.append((-whole.fall - whole.fall_within if found["fallen"] else 0, number, found))
        explained |= {test.feature for test in rule.conditions if found["fallen"]}
        for test, p in ps.items():
            if p < FALSE_ALARMS:
                first = Weakening(
                    feature=test.feature, text=rule_words(_keeping(rule, [test]), texts), rules=[], p=p
                )
                weak.setdefault((test.feature, rule.label, rule.against), first)["rules"].append(number)
    weakened = [each for each in weak.values() if each["feature"] not in explained]
    return [found for *_, found in sorted(ranked)], sorted(weakened, key=lambda each: each["p"])


def _judged(number: int, text: str, whole: _Evidence, changed: float) -> RuleDrift:
    """``changed`` is the corrected p value for any change in the rule or in one of its conditions."""
    own = float(stats.norm.sf(min(whole.fall, whole.fall_within))) * FALSE_ALARMS / _OWN_FALL
    p = min(1.0, max(changed, own)) if all(whole.support) else None
    return RuleDrift(
        number=number,
        text=text,
        fires=whole.fires,
        support=whole.support,
        confidence=[
            right / cases if cases else None for right, cases in zip(whole.right, whole.support, strict=True)
        ],
        p=p,
        fallen=p is not None and p < FALSE_ALARMS,
    )
