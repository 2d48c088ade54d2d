"""Other learners on the same players and folds, to show what readable rules cost.

All are fitted for balanced accuracy, as the rules are: otherwise a rare class would flatter the rules.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from playtype.common.arrays import Floats, Ints
from playtype.common.progress import Advance
from playtype.learners.coding import balanced_weights, spread_texts
from playtype.learners.kmeans import Centres, Clusters
from playtype.learners.rbf import Network
from playtype.learners.trees.c50 import C50, committee_shares
from playtype.learners.trees.cart import CART
from playtype.rules.evaluate.cross_validation import held_out_score
from playtype.rules.paper.tree_rules import paths
from playtype.rules.samples import FOLDS, Labelled, Sample
from playtype.rules.summary import LearnerScore

OURS = "playtype rules"
FOREST = "Random forest"
PLAYERS = 2000
FEATURES = 100
_FOREST_FEATURES = 1000
"""A forest looks at few features for each split, so it can afford more."""
_TREES: dict[str, C50 | CART] = {"C5.0": C50(), "Boosted C5.0": C50(trials=10), "CART": CART()}


def _answers(sample: Sample, unseen: Floats, seed: int) -> Iterator[tuple[str, Floats, int | None]]:
    """Each learner's class scores for the unseen cases, and its number of conditions."""
    cases, weights, levels = sample.cases(), balanced_weights(sample.labels), sample.coding.levels
    for name, grower in _TREES.items():
        trees = grower.trees(cases, weights)
        size = (
            None
            if name == "Boosted C5.0"
            else sum(len(conditions) for _, conditions in paths(trees[0], sample))
        )
        yield name, committee_shares(trees, unseen), size
    targets = np.eye(cases.classes)[cases.labels] * weights[:, None]
    units = Centres.of(cases.values, levels, max(20, cases.classes), seed)
    yield "RBF network", Network.of(units, cases.values, targets).scores(unseen), None
    clusters = Centres.of(cases.values, levels, max(5, cases.classes), seed)
    yield "k-means", Clusters.of(clusters, cases.values, targets).scores(unseen), None


def _forest_answers(sample: Sample, unseen: Floats, seed: int) -> Iterator[tuple[str, Floats, int | None]]:
    levels = sample.coding.levels
    forest = RandomForestClassifier(random_state=seed).fit(_single(sample.values, levels), sample.labels)
    yield FOREST, forest.predict_proba(_single(unseen, levels)) / np.bincount(sample.labels), None


def _single(values: Floats, levels: Ints) -> Floats:
    # scikit-learn's trees work in single precision, and sum each column to look for missing values.
    return spread_texts(values, levels).clip(-1e30, 1e30)


def compare_learners(players: Labelled, advance: Advance) -> list[LearnerScore]:
    """The cross-validated score of each learner but ours."""
    predicted: dict[str, Ints] = defaultdict(lambda: np.empty_like(players.labels))
    sizes: dict[str, float] = {}
    for train, test in players.folds():
        for answer, features in ((_answers, FEATURES), (_forest_answers, _FOREST_FEATURES)):
            sample = players.only(train).sample(features)
            unseen = sample.coding.encode(players.table[list(sample.coding.names)].iloc[test])
            for name, scores, size in answer(sample, unseen, players.seed):
                predicted[name][test] = scores.argmax(axis=1)
                if size is not None:
                    sizes[name] = sizes.get(name, 0) + size
        advance(1)
    return [
        {
            "learner": name,
            "conditions": sizes[name] / FOLDS if name in sizes else None,
            **held_out_score(players.labels, answers),
        }
        for name, answers in predicted.items()
    ]
