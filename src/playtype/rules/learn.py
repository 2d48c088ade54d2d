"""Learning rules for a label, with an accuracy that comes only from players who had no part in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from playtype.common.arrays import Ints
from playtype.common.parallel import one_thread_each
from playtype.common.progress import Advance, working
from playtype.features.tables import FeatureInfo
from playtype.learners.base import require
from playtype.model import votes
from playtype.model.rule_set import RuleSet
from playtype.rules.default.compact_rules import compact_rules
from playtype.rules.default.estimator import check_max_conditions
from playtype.rules.descriptions import describe_rule, feature_use, trait_use
from playtype.rules.eligibility import NoRules, eligible
from playtype.rules.evaluate import other_learners
from playtype.rules.evaluate.best_tree import best_tree
from playtype.rules.evaluate.cross_validation import Judge, cross_validate, held_out_score
from playtype.rules.evaluate.sanity_checks import baseline_alone, giveaways
from playtype.rules.findings import findings
from playtype.rules.matching import UNDECIDED, fires
from playtype.rules.paper.tree_rules import paper_rules
from playtype.rules.samples import FOLDS, Labelled, Sample, count_conditions
from playtype.rules.summary import LearnerScore, RulesSummary, SettingScore
from playtype.study.schema import Method

__all__ = ["Learned", "NoRules", "learn"]

_CONDITIONS_A_STRATEGY = 6


@dataclass(frozen=True)
class Learned:
    rule_set: RuleSet
    held_out: pd.Series
    """Each labelled player's class by rules learned without them, or "undecided"."""
    summary: RulesSummary


@dataclass(frozen=True)
class _Procedure:
    """Everything that reads labels, from sampling to weights, so that cross-validation repeats all of it."""

    method: Method = "default"
    max_conditions: int | None = None

    def sample(self, players: Labelled) -> Sample:
        """As much of the table as can be learned from in bounded time."""
        if self.method == "paper":
            # The sweep grows hundreds of trees for each class, in each fold.
            sweeps = len(players.classes) if len(players.classes) > 2 else 1
            players = players.at_most(max(500, 1500 // sweeps), in_proportion=True)
            return players.sample(max(40, 40_000 // (sweeps * len(players.labels))))
        return players.at_most(int(np.clip(8_000_000 // players.table.shape[1], 3000, 20_000))).sample(4000)

    def fit(self, sample: Sample, seed: int, compare: bool = False) -> tuple[RuleSet, list[SettingScore]]:
        if self.method == "paper":
            return paper_rules(sample, seed, self.max_conditions, compare=compare)
        return compact_rules(sample, self.max_conditions), []

    def __call__(self, players: Labelled) -> RuleSet:
        return self.fit(self.sample(players), players.seed)[0]


def learn(
    table: pd.DataFrame,
    labels: pd.Series,
    info: Mapping[str, FeatureInfo],
    *,
    method: Method = "default",
    max_conditions: int | None = None,
    target: str | None = None,
    baseline: pd.Series | None = None,
    discovered: bool = False,
    compare: bool = True,
    judge: Judge | None = None,
    seed: int = 0,
) -> Learned:
    """Learn rules that predict ``labels`` from ``table``, which has a row for each player.

    ``discovered`` says that the labels are strategies found in the same table, so that agreeing with them is
    fidelity, not accuracy. ``judge`` stands in for the weighted vote where the model will run another
    setting, so that the accuracy is that model's. Raises ``NoRules`` where nothing can be learned.
    """
    require(method in get_args(Method), "method", method, "'default' or 'paper'")
    check_max_conditions(max_conditions)
    name = str(labels.name or "label")
    players, left_out = eligible(table, labels, name, target, seed % 2**32)
    classes = players.classes
    if discovered and method == "default":
        # Strategies follow from the features without noise, so ever more rules would pay for themselves.
        max_conditions = max_conditions or _CONDITIONS_A_STRATEGY * len(classes)
    procedure = _Procedure(method, max_conditions)
    few = players.at_most(other_learners.PLAYERS)
    with one_thread_each(), working("Learning rules", total=1 + FOLDS * (1 + compare)) as advance:
        sample = procedure.sample(players)
        rule_set, sweep = procedure.fit(sample, players.seed, compare)
        if not rule_set.rules:
            advice = (
                "Raise max_conditions" if max_conditions and method == "paper" else "Add features or players"
            )
            raise NoRules(f"No rule was found that tells the classes of {name!r} apart. {advice}.")
        if method == "default":
            rule_set = _recounted(rule_set, players)
        advance(1)
        predicted, conditions = cross_validate(players, procedure, advance, judge)
        score = held_out_score(players.labels, predicted)
        learners = []
        if compare:
            ours = (predicted, conditions) if few is players else cross_validate(few, procedure, judge=judge)
            learners = _compared(few, ours, advance)
        beats_chance = None if discovered else score["interval"][0] > 1 / len(classes)
        # The last column gathers the undecided.
        outcomes = np.zeros((len(classes), len(classes) + 1), np.int64)
        np.add.at(outcomes, (players.labels, predicted), 1)
        summary: RulesSummary = {
            "label": name,
            "method": method,
            "measure": "fidelity" if discovered else "accuracy",
            "players": len(predicted),
            "training_players": len(sample.labels),
            "features": players.table.shape[1],
            "training_features": len(sample.values),
            "classes": list(classes),
            "target": classes[1] if len(classes) == 2 else None,
            "class_sizes": players.sizes.tolist(),
            "left_out": left_out,
            "start": list(rule_set.start),
            "conditions": count_conditions(rule_set),
            "rules": [
                describe_rule(number, rule, name, players.table, info)
                for number, rule in enumerate(rule_set.rules, 1)
            ],
            "folds": FOLDS,
            **score,
            "chance": 1 / len(classes),
            "beats_chance": beats_chance,
            "accuracy": float(np.mean(predicted == players.labels)),
            "class_accuracy": (outcomes.diagonal() / players.sizes).tolist(),
            "confusion": outcomes[:, :UNDECIDED].tolist(),
            "undecided": outcomes[:, UNDECIDED].tolist(),
            "baseline": None
            if baseline is None or discovered
            else baseline_alone(players, baseline, _Procedure()),
            "giveaways": giveaways(few, rule_set.features, info) if beats_chance else [],
            "feature_use": feature_use(rule_set, info),
            "trait_use": trait_use(rule_set, info),
            "tree": best_tree(few.sample(other_learners.FEATURES), few.folds(), info),
            "comparison": learners,
            "comparison_players": len(few.labels),
            "sweep": sweep,
            "findings": [],
        }
    summary["findings"] = findings(summary)
    verdicts = np.array([*classes, votes.UNDECIDED], object)[predicted]
    return Learned(rule_set, pd.Series(verdicts, players.table.index, "str", "prediction"), summary)


def _recounted(rule_set: RuleSet, players: Labelled) -> RuleSet:
    """Support and confidence over all the players, since a sample may have thinned some classes."""
    rules = []
    for rule in rule_set.rules:
        covered = players.labels[fires(rule, players.table)]
        confidence = float(np.mean(covered == players.classes.index(rule.label)))
        rules.append(rule.model_copy(update={"support": float(len(covered)), "confidence": confidence}))
    return rule_set.model_copy(update={"rules": tuple(rules)})


def _compared(players: Labelled, held_out: tuple[Ints, float], advance: Advance) -> list[LearnerScore]:
    predicted, conditions = held_out
    ours: LearnerScore = {
        "learner": other_learners.OURS,
        "conditions": conditions,
        **held_out_score(players.labels, predicted),
    }
    return [ours, *other_learners.compare_learners(players, advance)]
