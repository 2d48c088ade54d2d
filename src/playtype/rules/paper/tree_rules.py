"""The published method: pick the sweep's best trees, and keep the best of their paths as rules.

Cowley, Charles, Black and Hickey (2012), "Real-time rule-based classification of player types in computer
games", doi:10.1007/s11257-012-9126-z.
"""

from collections.abc import Iterator

import numpy as np

from playtype.learners.trees.tree import LEAF, Tree
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.rules.conditions import add_condition, branch_condition
from playtype.rules.paper.sweep import Trial, average_sweeps, default_accuracy, sweep_others, sweep_trees
from playtype.rules.samples import Sample
from playtype.rules.summary import SettingScore

# These values are the paper's.
TREES_KEPT = 52
RULES_KEPT = 50
_START_CONFIDENCE = 90  # per cent
_START_SUPPORT = 20  # per cent of the training cases


def tree_rank(
    accuracy: float, setting_accuracy: float, default: float, overall_default: float, test_size: int
) -> float:
    """Ranks a tree highly if it beats its setting's mean on a test set of typical balance.

    The published formula divides by zero on a perfectly typical test set, and squares away the sign of a bad
    tree. Here the divisor is at least half a test case squared, and a tree below the mean ranks below zero.
    """
    lead = accuracy - setting_accuracy
    return lead * abs(lead) / max(abs(overall_default - default), 0.5 / test_size) ** 2


def rule_rank(support: float, confidence: float, training_size: int) -> float:
    return support / training_size * confidence


def pick_trees(trials: list[Trial], overall_default: float) -> list[Trial]:
    """Returns the best ranked of the trees that beat their default; of all that split, if none does."""

    def rank(run: Trial) -> float:
        return tree_rank(run.accuracy, run.setting_accuracy, run.default, overall_default, run.test_size)

    split = [trial for trial in trials if trial.tree.leaves > 1]
    better = [trial for trial in split if trial.accuracy > trial.default]
    return sorted(better or split, key=rank, reverse=True)[:TREES_KEPT]


def paths(tree: Tree, sample: Sample) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """Yields each leaf that training cases reached, with the conditions that lead to it."""
    waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while waiting:
        node, conditions = waiting.pop()
        if tree.feature[node] == LEAF:
            yield node, conditions
        for branch, child in enumerate(tree.children(node)):
            if tree.weight[child] > 0:
                condition = branch_condition(tree, node, branch, sample.values, sample.coding)
                waiting.append((child, add_condition(conditions, condition)))


def best_rules(rules: list[Rule], training_size: int) -> list[Rule]:
    """Lowers the minimum confidence and relative support together until enough different rules pass both."""
    ranked = sorted(rules, key=lambda rule: -rule.weight)
    for step in range(_START_CONFIDENCE + 1):
        min_confidence, min_support = (_START_CONFIDENCE - step) / 100, (_START_SUPPORT - step) / 100
        passed: dict[object, Rule] = {}
        for rule in ranked:
            if rule.confidence >= min_confidence and rule.support / training_size >= min_support:
                passed.setdefault((rule.label, rule.against, frozenset(rule.conditions)), rule)
        if len(passed) >= RULES_KEPT:
            break
    return list(passed.values())[:RULES_KEPT]


def _extract_rules(trial: Trial, sample: Sample, target: str) -> Iterator[Rule]:
    for leaf, conditions in paths(trial.tree, sample):
        counts, support = trial.tree.counts[leaf], float(trial.tree.weight[leaf])
        confidence = min(1.0, float(counts.max()) / support)
        against = bool(counts[0] >= counts[1])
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
    """Returns the rules and the sweep's accuracies. With over two classes, each gets its own rules."""
    everyone, classes = sample.cases(), sample.classes
    rules, sweeps = [], []
    targets = range(len(classes)) if len(classes) > 2 else [1]
    for target in targets:
        cases = everyone._replace(labels=(sample.labels == target).astype(np.int64), classes=2)
        random = np.random.default_rng([seed, target])
        trials, scores = sweep_trees(cases, random)
        picked = pick_trees(trials, default_accuracy(cases.labels))
        found = [rule for trial in picked for rule in _extract_rules(trial, sample, classes[target])]
        rules += best_rules(found, trials[0].training_size)
        sweeps.append(scores + sweep_others(cases, random) if compare else scores)
    rules.sort(key=lambda rule: -rule.weight)
    if max_conditions is not None:
        rules = list(_keep_within(rules, max_conditions))
    return RuleSet(classes=classes, rules=tuple(rules), start=(0.0,) * len(classes)), average_sweeps(sweeps)


def _keep_within(rules: list[Rule], room: int) -> Iterator[Rule]:
    for rule in rules:
        if len(rule.conditions) <= room:
            room -= len(rule.conditions)
            yield rule
