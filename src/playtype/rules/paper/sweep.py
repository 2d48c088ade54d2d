"""Cowley et al.'s sweep: each learner over its settings, one varied at a time, on repeated random splits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playtype.common.arrays import Flags, Floats, Ints
from playtype.learners.coding import Cases
from playtype.learners.kmeans import Clusters
from playtype.learners.rbf import Network
from playtype.learners.trees.c50 import C50, committee_shares
from playtype.learners.trees.cart import CART
from playtype.learners.trees.tree import Tree, class_shares
from playtype.rules.summary import SettingScore

RUNS = 7  # random splits for each setting, as in the paper
_TREES: list[tuple[str, str, C50 | CART]] = [
    *(("CART", f"depth {depth}", CART(max_depth=depth)) for depth in range(2, 9)),
    *(("CART", f"top {count} features", CART(top_features=count)) for count in (3, 5, 10, 20)),
    *(("C5.0", f"pruning {factor}", C50(confidence=factor)) for factor in (0.01, 0.05, 0.1, 0.25, 0.5, 0.75)),
    *(("C5.0", f"at least {count} cases", C50(min_cases=count)) for count in (5, 10)),
    *(("C5.0", f"{trials} boosting trials", C50(trials=trials)) for trials in (3, 5, 10)),
    ("C5.0", "no global pruning", C50(global_pruning=False)),
    ("C5.0", "winnowing", C50(winnow=True)),
]
_BY_DISTANCE: list[tuple[str, str, int, type[Network] | type[Clusters]]] = [
    *(("RBF network", f"{count} centres", count, Network) for count in (5, 10, 20, 40)),
    *(("k-means", f"{count} clusters", count, Clusters) for count in (2, 3, 5, 8)),
]


@dataclass(frozen=True)
class Trial:
    """One tree of the sweep, and how it did on the third of the cases that it was not grown on."""

    tree: Tree
    accuracy: float
    default: float
    """The share of its test set that is of that set's commonest class."""
    setting_accuracy: float
    training_size: int
    test_size: int


def _training_sets(count: int, random: np.random.Generator) -> Iterator[Flags]:
    """Draws two thirds of the cases for each run."""
    for _ in range(RUNS):
        yield random.permutation(count) >= max(1, round(count / 3))


def _accuracy(scores: Floats, labels: Ints) -> float:
    return float(np.mean(scores.argmax(axis=1) == labels))


def default_accuracy(labels: Ints) -> float:
    """Returns the accuracy of always answering with the commonest class."""
    return float(np.bincount(labels).max() / len(labels))


def _mean_score(learner: str, setting: str, runs: list[tuple[float, float]]) -> SettingScore:
    accuracy, default = np.mean(runs, axis=0).tolist()
    return {"learner": learner, "setting": setting, "accuracy": accuracy, "default": default, "best": False}


def sweep_trees(cases: Cases, random: np.random.Generator) -> tuple[list[Trial], list[SettingScore]]:
    """Grows the trees of every setting of CART and C5.0. Each boosting trial counts as a tree."""
    trials, scores = [], []
    for learner, setting, grower in _TREES:
        runs, grown = [], []
        for train in _training_sets(len(cases.labels), random):
            trees = grower.trees(cases, train.astype(np.float64))
            unseen, labels = cases.values[:, ~train], cases.labels[~train]
            default = default_accuracy(labels)
            runs.append((_accuracy(committee_shares(trees, unseen), labels), default))
            grown += [(tree, _accuracy(class_shares(tree, unseen), labels), default) for tree in trees]
        scores.append(_mean_score(learner, setting, runs))
        trials += [Trial(*result, scores[-1]["accuracy"], int(train.sum()), len(labels)) for result in grown]
    return trials, scores


def sweep_others(cases: Cases, random: np.random.Generator) -> list[SettingScore]:
    """Scores every setting of the RBF network and k-means. They yield no rules, and are only compared."""
    scores = []
    for learner, setting, count, kind in _BY_DISTANCE:
        runs = []
        for train in _training_sets(len(cases.labels), random):
            values, targets = cases.values[:, train], np.eye(cases.classes)[cases.labels[train]]
            model = kind.fit(values, cases.levels, targets, count, int(random.integers(2**31)))
            unseen, labels = cases.values[:, ~train], cases.labels[~train]
            runs.append((_accuracy(model.scores(unseen), labels), default_accuracy(labels)))
        scores.append(_mean_score(learner, setting, runs))
    return scores


def average_sweeps(sweeps: list[list[SettingScore]]) -> list[SettingScore]:
    """Averages several targets' sweeps, and marks each learner's best setting."""
    scores = []
    for same_setting in zip(*sweeps, strict=True):
        runs = [(score["accuracy"], score["default"]) for score in same_setting]
        scores.append(_mean_score(same_setting[0]["learner"], same_setting[0]["setting"], runs))
    for learner in {score["learner"] for score in scores}:
        own = [score for score in scores if score["learner"] == learner]
        max(own, key=lambda score: score["accuracy"])["best"] = True
    return scores
