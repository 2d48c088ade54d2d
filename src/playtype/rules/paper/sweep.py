"""Cowley et al.'s sweep: each learner over its settings, one varied at a time, on repeated random splits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playtype.common.arrays import Flags, Floats
from playtype.learners.coding import Cases
from playtype.learners.kmeans import Centres, Clusters
from playtype.learners.rbf import Network
from playtype.learners.trees.c50 import C50, committee_shares
from playtype.learners.trees.cart import CART
from playtype.learners.trees.tree import Tree, class_shares
from playtype.rules.summary import SettingScore

RUNS = 7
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


def _splits(count: int, random: np.random.Generator) -> Iterator[Flags]:
    """The training cases of each run."""
    for _ in range(RUNS):
        yield random.permutation(count) >= max(1, round(count / 3))


def _right(scores: Floats, cases: Cases, train: Flags) -> float:
    return float(np.mean(scores.argmax(axis=1) == cases.labels[~train]))


def _default(cases: Cases, train: Flags) -> float:
    return float(np.bincount(cases.labels[~train]).max() / np.count_nonzero(~train))


def _score(learner: str, setting: str, runs: list[tuple[float, float]]) -> SettingScore:
    accuracy, default = np.mean(runs, axis=0).tolist()
    return {"learner": learner, "setting": setting, "accuracy": accuracy, "default": default, "best": False}


def sweep_trees(cases: Cases, random: np.random.Generator) -> tuple[list[Trial], list[SettingScore]]:
    """Every tree that the settings of CART and C5.0 grow. Each boosting trial counts as one."""
    trials, scores = [], []
    for learner, setting, grower in _TREES:
        runs, grown = [], []
        for train in _splits(len(cases.labels), random):
            trees, unseen = grower.trees(cases, train.astype(np.float64)), cases.values[:, ~train]
            runs.append((_right(committee_shares(trees, unseen), cases, train), _default(cases, train)))
            grown += [(tree, _right(class_shares(tree, unseen), cases, train), runs[-1][1]) for tree in trees]
        scores.append(_score(learner, setting, runs))
        sizes = int(train.sum()), int((~train).sum())
        trials += [Trial(*result, scores[-1]["accuracy"], *sizes) for result in grown]
    return trials, scores


def sweep_others(cases: Cases, random: np.random.Generator) -> list[SettingScore]:
    """The RBF network and k-means. They yield no rules, and are run only to be compared."""
    scores = []
    for learner, setting, count, kind in _BY_DISTANCE:
        runs = []
        for train in _splits(len(cases.labels), random):
            values = cases.values[:, train]
            centres = Centres.of(values, cases.levels, count, int(random.integers(2**31)))
            model = kind.of(centres, values, np.eye(cases.classes)[cases.labels[train]])
            runs.append((_right(model.scores(cases.values[:, ~train]), cases, train), _default(cases, train)))
        scores.append(_score(learner, setting, runs))
    return scores


def averaged(sweeps: list[list[SettingScore]]) -> list[SettingScore]:
    """The mean of several targets' sweeps, with each learner's best setting marked."""
    scores = [
        _score(same[0]["learner"], same[0]["setting"], [(one["accuracy"], one["default"]) for one in same])
        for same in zip(*sweeps, strict=True)
    ]
    for learner in {score["learner"] for score in scores}:
        max((score for score in scores if score["learner"] == learner), key=lambda score: score["accuracy"])[
            "best"
        ] = True
    return scores
