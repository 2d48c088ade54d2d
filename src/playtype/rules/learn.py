"""Learning rules for a label, with an accuracy that comes only from players who had no part in them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from playtype.common.arrays import Ints
from playtype.common.parallel import one_thread_each
from playtype.common.progress import working
from playtype.features.table_votes import fires
from playtype.features.tables import FeatureInfo
from playtype.learners.base import require_count
from playtype.model.rule_set import RuleSet
from playtype.model.votes import TIE, UNDECIDED
from playtype.rules.default.compact_rules import compact_rules
from playtype.rules.descriptions import describe_rule, feature_use, trait_use
from playtype.rules.eligibility import NoRules, select_eligible
from playtype.rules.evaluate import other_learners
from playtype.rules.evaluate.best_tree import best_tree
from playtype.rules.evaluate.cross_validation import Judge, cross_validate, held_out_score
from playtype.rules.evaluate.sanity_checks import find_giveaways, score_baseline
from playtype.rules.findings import findings
from playtype.rules.paper.tree_rules import paper_rules
from playtype.rules.samples import FOLDS, Labelled, Sample, count_conditions
from playtype.rules.summary import AccuracySummary, RulesSummary, SettingScore, TrainingSummary
from playtype.stats.intervals import confusion_matrix
from playtype.study.schema import Method

_CONDITIONS_A_STRATEGY = 6

# Limits on what is learned from, which bound the time taken. Cells are players times features.
_DEFAULT_CELLS = 8_000_000
_DEFAULT_PLAYERS = (3000, 20_000)  # the range within which the cells decide
_DEFAULT_MAX_FEATURES = 4000
_PAPER_CELLS = 40_000  # over all the sweeps
_PAPER_PLAYERS = 1500  # over all the sweeps
_PAPER_MIN_PLAYERS = 500
_PAPER_MIN_FEATURES = 40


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
        """Returns as much of the table as can be learned from in bounded time."""
        if self.method == "paper":
            # The sweep grows hundreds of trees for each class, in each fold.
            sweeps = len(players.classes) if len(players.classes) > 2 else 1
            players = players.at_most(max(_PAPER_MIN_PLAYERS, _PAPER_PLAYERS // sweeps), in_proportion=True)
            return players.sample(max(_PAPER_MIN_FEATURES, _PAPER_CELLS // (sweeps * len(players.labels))))
        count = int(np.clip(_DEFAULT_CELLS // players.table.shape[1], *_DEFAULT_PLAYERS))
        return players.at_most(count).sample(_DEFAULT_MAX_FEATURES)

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
    """Learns rules that predict ``labels`` from ``table``, which has a row for each player.

    ``discovered`` says that the labels are strategies found in the same table, so that agreeing with them is
    fidelity, not accuracy. ``judge`` stands in for the weighted vote where the model will run another
    setting, so that the accuracy is that model's. Raises ``NoRules`` where nothing can be learned.
    """
    if max_conditions is not None:
        require_count("max_conditions", max_conditions)
    name = str(labels.name or "label")
    players, left_out = select_eligible(table, labels, name, target, seed % 2**32)
    if discovered and method == "default":
        # Strategies follow from the features without noise, so ever more rules would pay for themselves.
        max_conditions = max_conditions or _CONDITIONS_A_STRATEGY * len(players.classes)
    procedure = _Procedure(method, max_conditions)
    subset = players.at_most(other_learners.PLAYERS)
    with one_thread_each(), working("Learning rules", total=1 + FOLDS * (1 + compare)) as advance:
        sample = procedure.sample(players)
        rule_set, sweep = procedure.fit(sample, players.seed, compare)
        rule_set = _finish_rules(rule_set, procedure, players, name)
        advance(1)
        held_out = cross_validate(players, procedure, advance, judge)
        comparison = []
        if compare:
            ours = held_out if subset is players else cross_validate(subset, procedure, judge=judge)
            comparison = other_learners.compare_learners(subset, ours, advance)
        numbered = enumerate(rule_set.rules, 1)
        accuracy = _summarise_accuracy(players, held_out.predicted, discovered)
        summary: RulesSummary = {
            "label": name,
            "method": method,
            "measure": "fidelity" if discovered else "accuracy",
            **_summarise_training(players, sample, left_out),
            "start": list(rule_set.start),
            "conditions": count_conditions(rule_set),
            "rules": [describe_rule(number, rule, name, players.table, info) for number, rule in numbered],
            **accuracy,
            "baseline": None if discovered else score_baseline(players, baseline, _Procedure()),
            "giveaways": find_giveaways(subset, rule_set.features, info) if accuracy["beats_chance"] else [],
            "feature_use": feature_use(rule_set, info),
            "trait_use": trait_use(rule_set, info),
            "tree": best_tree(subset.sample(other_learners.FEATURES), subset.folds(), info),
            "comparison": comparison,
            "comparison_players": len(subset.labels),
            "sweep": sweep,
            "findings": [],
        }
    summary["findings"] = findings(summary)
    verdicts = np.array([*players.classes, UNDECIDED], object)[held_out.predicted]
    return Learned(rule_set, pd.Series(verdicts, players.table.index, "str", "prediction"), summary)


def _finish_rules(rule_set: RuleSet, procedure: _Procedure, players: Labelled, name: str) -> RuleSet:
    """Refuses an empty rule set, and counts the default method's support and confidence over all players."""
    if not rule_set.rules:
        limited = procedure.max_conditions and procedure.method == "paper"
        advice = "Raise max_conditions" if limited else "Add features or players"
        raise NoRules(f"No rule was found that tells the classes of {name!r} apart. {advice}.")
    if procedure.method == "paper":
        return rule_set
    # The sample that they were counted on may have thinned some classes.
    rules = []
    for rule in rule_set.rules:
        covered = players.labels[fires(rule, players.table)]
        confidence = float(np.mean(covered == players.classes.index(rule.label)))
        rules.append(rule.replace(support=float(len(covered)), confidence=confidence))
    return rule_set.replace(rules=tuple(rules))


def _summarise_training(players: Labelled, sample: Sample, left_out: dict[str, int]) -> TrainingSummary:
    return {
        "players": len(players.labels),
        "training_players": len(sample.labels),
        "features": players.table.shape[1],
        "training_features": len(sample.values),
        "classes": list(players.classes),
        "target": players.classes[1] if len(players.classes) == 2 else None,
        "class_sizes": players.sizes.tolist(),
        "left_out": left_out,
    }


def _summarise_accuracy(players: Labelled, predicted: Ints, discovered: bool) -> AccuracySummary:
    classes = len(players.classes)
    score = held_out_score(players.labels, predicted)
    confusion = confusion_matrix(players.labels, predicted, classes)
    return {
        "folds": FOLDS,
        **score,
        "chance": 1 / classes,
        "beats_chance": None if discovered else score["interval"][0] > 1 / classes,
        "accuracy": float(np.mean(predicted == players.labels)),
        "class_accuracy": (confusion.diagonal() / players.sizes).tolist(),
        "confusion": confusion[:, :TIE].tolist(),
        "undecided": confusion[:, TIE].tolist(),
    }
