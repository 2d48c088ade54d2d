import re

import numpy as np
import pandas as pd
import pytest
from classic_tables import classic_tables, cross_validated
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif
from sklearn.tree import DecisionTreeClassifier

from playtype import C50Classifier, CARTClassifier
from playtype.learners.coding import Cases
from playtype.learners.screening import top_features
from playtype.learners.trees.error_estimates import Pessimism, extra_errors
from playtype.learners.trees.grower import grow
from playtype.learners.trees.numeric_splits import Growth
from playtype.learners.trees.tree import LEAF


def noisy(seed, count=300, classes=3):
    random = np.random.default_rng(seed)
    # Single precision, which is what scikit-learn's trees see.
    values = random.normal(size=(count, 6)).astype(np.float32).astype(float)
    signal = values[:, 0] + values[:, 1] * values[:, 2] + random.normal(size=count)
    return values, signal.argsort().argsort() * classes // count


@pytest.mark.parametrize(
    ("weight", "errors", "extra"),
    [
        (1, 0, 0.75),
        (6, 0, 1.2378),
        (9, 0, 1.2848),
        (10, 0.5, 1.3676),
        (2, 1, 0.7962),
        (2, 1.6, 0.268),
        (16, 1, 1.5069),
        (14, 5, 1.795),
        (45, 11, 2.6348),
    ],
)
def test_pessimistic_errors(weight, errors, extra):
    assert extra_errors(float(weight), float(errors), Pessimism.of(0.25, 2.0)) == pytest.approx(
        extra, abs=5e-5
    )


def test_grows_quinlans_weather_tree():
    days = "SHHWn SHHSn OHHWy RMHWy RCNWy RCNSn OCNSy SMHWn SCNWy RMNWy SMNSy OMHSy OHNWy RMHSn"
    table = pd.DataFrame(map(list, days.split()), columns=["outlook", "heat", "humidity", "wind", "play"])
    model = C50Classifier(subsets=False).fit(table.drop(columns="play"), table["play"])
    (tree,) = model.trees_
    assert list(table.columns[tree.feature[tree.feature != LEAF]]) == ["outlook", "wind", "humidity"]
    assert list(model.predict(table.drop(columns="play"))) == list(table["play"])


def test_has_the_root_split_of_r(data):
    for name, features, labels, _, _ in classic_tables(data):
        printed = (data / f"tables/c50_trees/{name}.txt").read_text()
        root, test, value = re.search(r"Decision tree:\s+(\S+) (\S+) ([^:]+):", printed).groups()
        model = C50Classifier().fit(features, labels)
        (tree,) = model.trees_
        assert features.columns[tree.feature[0]] == root
        if test in ("<=", ">"):
            assert tree.threshold[0] == float(value)
        else:
            routes = dict(zip(model.coding_.texts[tree.feature[0]], tree.routes[0], strict=False))
            together = set(value.strip("{}").split(","))
            assert {text for text in routes if routes[text] == routes[min(together)]} == together
        if not model.coding_.texts:
            size, errors = map(int, re.search(r"(\d+) +(\d+)\(.*<<", printed).groups())
            assert (tree.leaves, np.sum(model.predict(features) != labels)) == (size, errors)


@pytest.mark.parametrize(
    ("peer", "options"), [("c50_tree", {}), ("c50_boost10", {"trials": 10}), ("c50_winnow", {"winnow": True})]
)
def test_is_as_accurate_as_r(data, peer, options):
    gaps = [
        cross_validated(C50Classifier(**options), features, labels, folds)[0]
        - peers[peer]["balanced_accuracy"]
        for _, features, labels, folds, peers in classic_tables(data)
    ]
    assert abs(np.mean(gaps)) < 0.01


def ties_decide(values, labels, options, expected, unseen):
    """scikit-learn breaks ties at random, so they show as trees that change with its seed."""
    others = (
        DecisionTreeClassifier(random_state=seed, **options).fit(values, labels) for seed in range(1, 9)
    )
    return any(not np.allclose(other.predict_proba(unseen), expected) for other in others)


@pytest.mark.parametrize(("depth", "least", "alpha"), [(3, 1, 0.0), (5, 12, 0.0), (None, 5, 0.01)])
def test_cart_agrees_with_scikit_learn_where_no_tie_decides(depth, least, alpha):
    options, compared = {"max_depth": depth, "min_samples_leaf": least, "ccp_alpha": alpha}, 0
    for seed in range(12):
        (values, labels), (unseen, _) = noisy(seed), noisy(seed + 100)
        expected = DecisionTreeClassifier(random_state=0, **options).fit(values, labels).predict_proba(unseen)
        if not ties_decide(values, labels, options, expected, unseen):
            ours = CARTClassifier(max_depth=depth, min_cases=least, ccp_alpha=alpha).fit(values, labels)
            np.testing.assert_allclose(ours.predict_proba(unseen), expected)
            compared += 1
    assert compared >= 4


def test_cart_finds_the_best_subset_of_text():
    levels = np.tile(list("abcdef"), 10)
    model = CARTClassifier(max_depth=1).fit(pd.DataFrame({"level": levels}), np.isin(levels, list("bde")))
    assert model.predict(pd.DataFrame({"level": list("abcdef")})).tolist() == [0, 1, 0, 1, 1, 0]


def test_a_missing_value_follows_both_branches_as_the_known_ones_did():
    model = CARTClassifier().fit([[0]] * 6 + [[1]] * 2, [0] * 6 + [1] * 2)
    np.testing.assert_allclose(model.predict_proba([[np.nan]]), [[0.75, 0.25]])


def test_the_feature_filter_is_the_f_test():
    values, labels = noisy(0)
    expected = np.sort(np.argsort(-f_classif(values, labels)[0])[:3])
    np.testing.assert_array_equal(top_features(values.T, np.zeros(6, int), labels, 3), expected)
    assert set(CARTClassifier(top_features=3).fit(values, labels).tree_.tested) <= set(expected)


def test_winnowing_drops_noise():
    values, labels = noisy(0, classes=2)
    values = np.column_stack([values, np.random.default_rng(1).normal(size=(len(values), 30))])
    plain, winnowed = (
        {
            feature
            for tree in C50Classifier(trials=5, winnow=winnow).fit(values, labels).trees_
            for feature in tree.tested
        }
        for winnow in (False, True)
    )
    assert 0 in winnowed and len(winnowed) < len(plain) / 2


def gappy(seed, missing):
    random = np.random.default_rng(seed)
    count = int(random.integers(5, 200))
    values = np.vstack([random.normal(size=(3, count)).round(1), random.integers(7, size=(2, count))])
    labels = (values[0] + values[3] % 3 + random.normal(size=count)).clip(0, 2).astype(np.int64)
    values[random.random(values.shape) < missing] = np.nan
    return values, labels


def assert_children_add_up(tree):
    for node in np.flatnonzero(tree.feature != LEAF):
        np.testing.assert_allclose(tree.counts[tree.children(node)].sum(axis=0), tree.counts[node], atol=1e-8)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.2, 0.8]), st.booleans())
def test_growing_loses_no_weight(seed, missing, gini):
    values, labels = gappy(seed, missing)
    weights = np.random.default_rng(seed).integers(1, 4, len(labels)) / 2
    tree = grow(Cases.of(values, np.array([0, 0, 0, 8, 8]), labels, 3), weights, Growth(gini, 0.5, 1.0))
    np.testing.assert_allclose(tree.counts[0], np.bincount(labels, weights, 3))
    assert_children_add_up(tree)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.2, 0.6]))
def test_pruning_loses_no_weight_and_ignores_row_order(seed, missing):
    values, labels = gappy(seed, missing)
    table = pd.DataFrame(values.T).astype({3: "str", 4: "str"})
    model = C50Classifier(min_cases=1).fit(table, labels)
    assert_children_add_up(model.trees_[0])
    backwards = C50Classifier(min_cases=1).fit(table[::-1], labels[::-1])
    np.testing.assert_allclose(backwards.predict_proba(table), model.predict_proba(table), atol=1e-8)
