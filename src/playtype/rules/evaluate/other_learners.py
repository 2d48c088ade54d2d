"""Other learners on the same players and folds, to show what readable rules cost.

All are fitted for balanced accuracy, as the rules are: otherwise a rare class would flatter the rules.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from playtype.common.arrays import Floats, Ints
from playtype.common.progress import Advance
from playtype.learners.coding import balanced_weights, one_hot
from playtype.learners.kmeans import CLUSTERS, Clusters
from playtype.learners.rbf import CENTRES, Network
from playtype.learners.trees.c50 import C50, committee_shares
from playtype.learners.trees.cart import CART
from playtype.learners.trees.tree import Tree, class_shares
from playtype.rules.evaluate.cross_validation import HeldOut, held_out_score
from playtype.rules.paper.tree_rules import paths
from playtype.rules.samples import FOLDS, Labelled, Sample
from playtype.rules.summary import FOREST, OURS, LearnerScore

PLAYERS = 2000
FEATURES = 100
_FOREST_FEATURES = 1000  # a forest looks at few features for each split, so it can afford more

Prediction = tuple[str, Floats, int | None]
"""A learner's name, its class scores for the test cases, and its number of conditions if it can be read."""


def _predict_simple(sample: Sample, unseen: Floats, seed: int) -> Iterator[Prediction]:
    cases, weights = sample.cases(), balanced_weights(sample.labels)

    def predict_tree(name: str, tree: Tree) -> Prediction:
        return name, class_shares(tree, unseen), sum(len(conditions) for _, conditions in paths(tree, sample))

    yield predict_tree("C5.0", C50().trees(cases, weights)[0])
    yield "Boosted C5.0", committee_shares(C50(trials=10).trees(cases, weights), unseen), None
    yield predict_tree("CART", CART().trees(cases, weights)[0])
    targets = np.eye(cases.classes)[cases.labels] * weights[:, None]
    network = Network.fit(cases.values, cases.levels, targets, max(CENTRES, cases.classes), seed)
    yield "RBF network", network.scores(unseen), None
    clusters = Clusters.fit(cases.values, cases.levels, targets, max(CLUSTERS, cases.classes), seed)
    yield "k-means", clusters.scores(unseen), None


def _predict_forest(sample: Sample, unseen: Floats, seed: int) -> Iterator[Prediction]:
    # scikit-learn's trees work in single precision, and sum each column to look for missing values.
    train, test = (one_hot(part, sample.coding.levels).clip(-1e30, 1e30) for part in (sample.values, unseen))
    forest = RandomForestClassifier(random_state=seed).fit(train, sample.labels)
    yield FOREST, forest.predict_proba(test) / np.bincount(sample.labels), None


def compare_learners(players: Labelled, ours: HeldOut, advance: Advance) -> list[LearnerScore]:
    """Cross-validates the other learners, and returns their scores after that of our rules."""
    predicted: dict[str, Ints] = defaultdict(lambda: np.empty_like(players.labels), {OURS: ours.predicted})
    conditions: Counter[str] = Counter()
    for train, test in players.folds():
        for predict, features in ((_predict_simple, FEATURES), (_predict_forest, _FOREST_FEATURES)):
            sample = players.only(train).sample(features)
            unseen = sample.coding.encode(players.table[list(sample.coding.names)].iloc[test])
            for name, scores, size in predict(sample, unseen, players.seed):
                predicted[name][test] = scores.argmax(axis=1)
                if size is not None:
                    conditions[name] += size
        advance(1)
    sizes = {name: total / FOLDS for name, total in conditions.items()}
    sizes[OURS] = ours.mean_conditions
    return [
        {"learner": name, "conditions": sizes.get(name), **held_out_score(players.labels, classes)}
        for name, classes in predicted.items()
    ]
