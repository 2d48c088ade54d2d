"""Which of a model's rules no longer hold.

A rule's confidence falls for two dull reasons. It was picked for doing well on the training players, so it
does worse on any others: that selection bias is taken off before it is tested. And it goes down whenever the
rule's class grows rarer: so the rule must also have weakened within the classes, by firing less for its own
or more for the others.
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
from playtype.features.table_votes import fires
from playtype.model.classifier import Classifier
from playtype.model.rule_set import Condition, Rule
from playtype.model.rule_text import rule_words

FALSE_ALARM_RATE = 0.02
"""The chance of any claim at all about a batch that has not drifted, over all the tests together.

It is well under 5%, because every batch is set against the same training sample, which may be a little odd.
"""
TEST_FAMILIES = 2
"""The rules may use half of that rate, and the distributions the other half."""

_THRESHOLDS = 15
"""About how many unrelated thresholds a feature offers the learner, in each direction."""
_BIAS_SD = 0.4
"""About the standard deviation of the largest of some hundreds, or more, of standard normal draws."""
_LARGE_BIAS = 2  # a bias above this is taken to be such a largest draw, and any other to be a single one
_BEYOND_CHANCE_P = 1e-4  # a condition whose corrected p in training is under this did not win by chance
_MOST_ALTERNATIVES = 10**100  # keeps the count of possible rules within a float's range
_OWN_FALL_P = 0.005
"""The plain p value that a rule's own fall must have, besides the corrected evidence of a change."""


class _Evidence(NamedTuple):
    """How a rule fares. Pairs are from training, then from the new players. Falls and bias are z scores."""

    fires: list[float]
    support: list[int]
    right: list[int]
    fall: float
    """In confidence."""
    fall_within: float
    """In how strongly the rule points to its class, whatever the mix of classes."""
    bias: float
    """How far selection may have inflated its training figures."""

    def p(self, fall: float) -> float:
        """Returns the one-tailed p value of a fall, after allowing for the selection bias."""
        # The bias touches only the training side of the comparison, which has this share of its variance.
        share = self.support[1] / max(1, sum(self.support))
        spread = math.sqrt(1 - share + share * _BIAS_SD**2) if self.bias > _LARGE_BIAS else 1.0
        return float(stats.norm.sf((fall - math.sqrt(share) * self.bias) / spread))


class _Batches:
    """The training players and the new ones."""

    def __init__(
        self, model: Classifier, training: Training, values: pd.DataFrame, labels: pd.Series
    ) -> None:
        self._classes = model.file.rule_set.classes
        self._candidates = training.candidates
        self._tables = training.features, values
        self._labels = class_codes(training.labels, self._classes), class_codes(labels, self._classes)
        self._sizes = np.array([self._by_class(labels) for labels in self._labels])

    def _by_class(self, labels: Ints) -> Ints:
        return np.bincount(labels[labels >= 0], minlength=len(self._classes))

    def evidence(self, rule: Rule) -> _Evidence:
        fired = [fires(rule, table) for table in self._tables]
        hits = np.array([self._by_class(self._labels[batch][fired[batch]]) for batch in (0, 1)])
        own = (np.array(self._classes) == rule.label) != rule.against
        return _Evidence(
            fires=[float(flags.mean()) for flags in fired],
            support=hits.sum(axis=1).tolist(),
            right=hits[:, own].sum(axis=1).tolist(),
            fall=_fall_z(hits, own),
            fall_within=_rise_z(hits, self._sizes, np.where(own, -1, 1)),
            bias=self._selection_bias(rule, hits[0], own),
        )

    def _selection_bias(self, rule: Rule, hits: Ints, own: Flags) -> float:
        """Estimates how far a rule's training confidence is inflated by selection.

        That is the z score which the best of the rules that could have taken its place would reach by chance.
        A condition that does more than any could by chance counts only as a choice of threshold.
        """
        beyond_chance = stats.norm.isf(_BEYOND_CHANCE_P / (2 * _THRESHOLDS * self._candidates + 1))
        doubtful = 0
        for test in rule.conditions:
            others = [condition for condition in rule.conditions if condition != test]
            without = fires(_with_conditions(rule, others), self._tables[0])
            excluded = self._by_class(self._labels[0][without]) - hits
            doubtful += int(_fall_z(np.array([hits, excluded]), own) < beyond_chance)
        choices = math.comb(max(self._candidates, doubtful), doubtful) * 2**doubtful
        alternatives = choices * _THRESHOLDS ** len(rule.conditions)
        return float(stats.norm.isf(1 / min(alternatives + 1, _MOST_ALTERNATIVES)))


def _with_conditions(rule: Rule, conditions: Iterable[Condition]) -> Rule:
    return rule.replace(conditions=tuple(conditions))


def _fall_z(counts: Ints, own: Flags) -> float:
    """Returns the z score of the fall in the ``own`` classes' share, from the first row to the second."""
    right = counts[:, own].sum(axis=1, keepdims=True)
    return _rise_z(right, counts.sum(axis=1, keepdims=True), np.array([-1]))


def _rise_z(hits: Ints, sizes: Ints, signs: Ints) -> float:
    """Returns the z score of the rise in rates from the first row to the second, over the signed columns.

    It is Mantel and Haenszel's sum, but of signed root likelihood ratios, whose far tails are nearer normal.
    """
    observed = np.array([hits, sizes - hits], dtype=float)
    total = np.maximum(sizes.sum(axis=0), 1)
    rates = observed.sum(axis=1) / total
    expected = rates[:, None] * sizes
    roots = np.sqrt(2 * special.kl_div(observed, expected).sum(axis=(0, 1)).clip(min=0))
    variances = rates.prod(axis=0) * sizes.prod(axis=0) / total
    rises = np.sign(hits[1] - expected[0, 1]) * roots
    return float(signs * rises @ np.sqrt(variances / variances.sum())) if variances.any() else 0.0


def find_decay(
    model: Classifier, training: Training, values: pd.DataFrame, labels: pd.Series
) -> tuple[list[RuleDrift], list[Weakening]]:
    """Returns the rules, fallen ones first; and weakened conditions on whose feature no rule has fallen."""
    batches = _Batches(model, training, values, labels)
    texts, rules = model.file.texts, model.file.rule_set.rules
    comparisons = TEST_FAMILIES * sum(1 + len(rule.conditions) for rule in rules)
    ranked = []
    explained: set[str] = set()
    weak: dict[tuple[str, str, bool], Weakening] = {}
    for number, rule in enumerate(rules, 1):
        if any(test.feature not in training.features for test in rule.conditions):
            continue
        whole = batches.evidence(rule)
        change_p = comparisons * whole.p(whole.fall)
        # A single condition has less selection bias, and covers more players, so it shows a change sooner.
        for test in dict.fromkeys(rule.conditions):
            alone = _with_conditions(rule, [test])
            part = batches.evidence(alone)
            p = comparisons * part.p(part.fall_within)
            change_p = min(change_p, p)
            if p < FALSE_ALARM_RATE:
                first = Weakening(feature=test.feature, text=rule_words(alone, texts), rules=[], p=p)
                weak.setdefault((test.feature, rule.label, rule.against), first)["rules"].append(number)
        judged = _judge_rule(number, rule_words(rule, texts), whole, change_p)
        ranked.append((-whole.fall - whole.fall_within if judged["fallen"] else 0, number, judged))
        if judged["fallen"]:
            explained |= {test.feature for test in rule.conditions}
    weakened = [each for each in weak.values() if each["feature"] not in explained]
    return [judged for *_, judged in sorted(ranked)], sorted(weakened, key=lambda each: each["p"])


def _judge_rule(number: int, text: str, whole: _Evidence, change_p: float) -> RuleDrift:
    """Decides whether a rule has fallen. ``change_p`` is corrected, for any change in it or a condition."""
    own_p = float(stats.norm.sf(min(whole.fall, whole.fall_within))) * FALSE_ALARM_RATE / _OWN_FALL_P
    p = min(1.0, max(change_p, own_p)) if all(whole.support) else None
    return RuleDrift(
        number=number,
        text=text,
        fires=whole.fires,
        support=whole.support,
        confidence=[right / n if n else None for right, n in zip(whole.right, whole.support, strict=True)],
        p=p,
        fallen=p is not None and p < FALSE_ALARM_RATE,
    )
