"""The published method: pick the sweep's best trees, and keep the best of their paths as rules.

Cowley, Charles, Black and Hickey (2012), "Real-time rule-based classification of player types in computer
games", doi:10.1007/s11257-012-9126-z.
"""

from collections.abc import Iterator

import numpy as np

from playtype.learners.trees.tree import LEAF, Tree
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.rules.conditions import branch_condition, narrowed
from playtype.rules.paper.sweep import Trial, averaged, sweep_others, sweep_trees
from playtype.rules.samples import Sample
from playtype.rules.summary import SettingScore

TREES_KEPT = 52
RULES_KEPT = 50


def tree_rank(
    accuracy: float, setting_accuracy: float, default: float, overall_default: float, test_size: int
) -> float:
    """High for a tree that beats its setting's mean on a test set of typical balance.

    The published formula divides by zero on a perfectly typical test set, and squares away the sign of a bad
    tree. Here the divisor is at least half a test case squared, and a tree below the mean ranks below zero.
    """
    lead = accuracy - setting_accuracy
    return lead * abs(lead) / max(abs(overall_default - default), 0.5 / test_size) ** 2


def rule_rank(support: float, confidence: float, training_size: int) -> float:
    return support / training_size * confidence


def pick_trees(trials: list[Trial], overall_default: float) -> list[Trial]:
    """The best ranked of the trees that beat their test set's default; of all that split, if none does."""
    split = [trial for trial in trials if trial.tree.leaves > 1]
    return sorted(
        [trial for trial in split if trial.accuracy > trial.default] or split,
        key=lambda trial: (
            -tree_rank(
                trial.accuracy, trial.setting_accuracy, trial.default, overall_default, trial.test_size
            )
        ),
    )[:TREES_KEPT]


def paths(tree: Tree, sample: Sample) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """Each leaf that training cases reached, with the conditions that lead to it."""
    waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while waiting:
        node, conditions = waiting.pop()
        if tree.feature[node] == LEAF:
            yield node, conditions
        for branch, child in enumerate(tree.children(node)):
            if tree.weight[child] > 0:
                condition = branch_condition(tree, node, branch, sample.values, sample.coding)
                waiting.append((child, narrowed(conditions, condition)))


def best_rules(rules: list[Rule], training_size: int) -> list[Rule]:
    """Lower the bars of confidence and relative support together until enough different rules pass both."""
    ranked = sorted(rules, key=lambda rule: -rule.weight)
    passed: dict[object, Rule] = {}
    for step in range(91):
        passed = {}
        for rule in ranked:
            if rule.confidence >= (90 - step) / 100 and rule.support / training_size >= (20 - step) / 100:
                passed.setdefault((rule.label, rule.against, frozenset(rule.conditions)), rule)
        if len(passed) >= RULES_KEPT:
            break
    return list(passed.values())[:RULES_KEPT]


def _extract(trial: Trial, sample: Sample, target: str) -> Iterator[Rule]:
    for leaf, conditions in paths(trial.tree, sample):
        counts, support = trial.tree.counts[leaf], float(trial.tree.weight[leaf])
        confidence, against = min(1.0, float(counts.max()) / support), bool(counts[0] >= counts[1])
        binary = len(sample.classes) == 2
        yield Rule(
            label=sample.classes[0] if binary and against else target,
            against=against and not binary,
            conditions=conditions,
            weight=max(round(rule_rank(support, confidence, trial.training_size), 6), 1e-6),
            support=round(support, 3),
            confidence=confidence,
        )


def paper_rules(
    sample: Sample, seed: int, max_conditions: int | None = None, *, compare: bool = False
) -> tuple[RuleSet, list[SettingScore]]:
    """The rules, and the sweep's accuracies. With more than two classes, each gets its own classifier."""
    everyone, classes = sample.cases(), sample.classes
    rules, sweeps = [], []
    for target in range(len(classes)) if len(classes) > 2 else [1]:
        cases = everyone._replace(labels=(sample.labels == target).astype(np.int64), classes=2)
        random = np.random.default_rng([seed, target])
        trials, scores = sweep_trees(cases, random)
        picked = pick_trees(trials, np.bincount(cases.labels).max() / len(cases.labels))
        found = [rule for trial in picked for rule in _extract(trial, sample, classes[target])]
        rules += best_rules(found, trials[0].training_size)
        sweeps.append(scores + sweep_others(cases, random) if compare else scores)
    rules.sort(key=lambda rule: -rule.weight)
    if max_conditions is not None:
        rules = list(_within(rules, max_conditions))
    return RuleSet(classes=classes, rules=tuple(rules), start=(0.0,) * len(classes)), averaged(sweeps)


def _within(rules: list[Rule], room: int) -> Iterator[Rule]:
    for rule in rules:
        if len(rule.conditions) <= room:
            room -= len(rule.conditions)
            yield rule
