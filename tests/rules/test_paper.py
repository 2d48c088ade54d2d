from collections import Counter

import numpy as np
import pandas as pd
import pytest

from playtype import C50Classifier
from playtype.features.table_votes import fires
from playtype.learners.coding import Coding
from playtype.model.rule_set import Condition, Rule
from playtype.rules.paper.tree_rules import best_rules, paper_rules, paths, rule_rank, tree_rank
from playtype.rules.samples import Sample, count_conditions


def sample_of(table, labels):
    classes, codes = np.unique(labels, return_inverse=True)
    coding = Coding.of(table)
    return Sample(coding.encode(table), coding, codes, tuple(map(str, classes)))


def test_rule_rank():
    assert rule_rank(45, 0.756, 75) == pytest.approx(0.4536)
    assert rule_rank(21, 0.952, 61) == pytest.approx(0.327737705)


def test_the_published_rules_have_our_ranks(data):
    published = pd.read_csv(data / "cowley/rules.csv")
    ranks = [rule_rank(rule.support, rule.confidence, rule.training_size) for rule in published.itertuples()]
    np.testing.assert_allclose(ranks, published["rank"], atol=1e-6)
    paths = [[test.split()[0] for test in text.split("; ")] for text in published["conditions"]]
    uses = Counter(feature for path in paths for feature in set(path))
    assert (len(ranks), sum(published["label"] == "Conqueror")) == (50, 26)
    assert (len(uses), sum(count >= 3 for count in uses.values())) == (33, 16)
    assert sum(len(path) < 4 for path in paths) == 36


def test_tree_rank():
    assert tree_rank(0.70, 0.61, 0.50, 0.55, 32) == pytest.approx(3.24)
    assert tree_rank(0.70, 0.61, 0.5625, 0.55, 32) == pytest.approx(33.1776)
    assert tree_rank(0.70, 0.61, 0.55, 0.55, 32) == pytest.approx(33.1776)
    assert tree_rank(0.30, 0.61, 0.55, 0.55, 32) < tree_rank(0.611, 0.61, 0.9, 0.55, 32)


def rule(number, support, confidence):
    conditions = (Condition(feature="x", test=">", value=float(number)),)
    weight = rule_rank(support, confidence, 100)
    return Rule(label="a", conditions=conditions, weight=weight, support=support, confidence=confidence)


def test_both_bars_fall_together_until_fifty_different_rules_pass():
    pure = [rule(number, 25, 0.95) for number in range(30)]
    near = [rule(number, 15, 0.85) for number in range(30, 50)]
    # These outrank the last twenty, but their confidence is below where the bars stop.
    impure = [rule(number, 60, 0.84) for number in range(50, 60)]
    assert best_rules([*impure, *near, *pure, *pure], 100) == pure + near


def test_each_path_selects_the_cases_at_its_leaf():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 2)) * 1e-6, columns=["x", "y"])
    table["map"] = random.choice(list("abcdef"), 400)
    labels = (table["x"].abs() > 6e-7) ^ table["map"].isin(["a", "d"]) & (table["y"] > 0) | (
        table["map"] == "f"
    )
    (tree,) = C50Classifier().fit(table, labels).trees_
    found = list(paths(tree, sample_of(table, labels)))
    assert len(found) == tree.leaves > 4
    for leaf, conditions in found:
        selected = fires(Rule(label="", conditions=conditions, weight=1, support=0, confidence=0), table)
        assert np.bincount(labels[selected], minlength=2).tolist() == tree.counts[leaf].tolist()


def players(classes):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(100, 8))).add_prefix("f")
    return sample_of(
        table, (table.iloc[:, :classes] + random.normal(size=(100, classes))).to_numpy().argmax(axis=1)
    )


def test_two_classes_share_fifty_ranked_rules():
    rule_set, sweep = paper_rules(players(2), 0, compare=True)
    assert len({(rule.label, frozenset(rule.conditions)) for rule in rule_set.rules}) == 50
    assert {(rule.label, rule.against) for rule in rule_set.rules} == {("0", False), ("1", False)}
    weights = [rule.weight for rule in rule_set.rules]
    assert weights == sorted(weights, reverse=True)
    assert weights == pytest.approx(
        [rule.support / 67 * rule.confidence for rule in rule_set.rules], abs=1e-4
    )
    assert [score["learner"] for score in sweep if score["best"]] == [
        "CART",
        "C5.0",
        "RBF network",
        "k-means",
    ]


def test_each_of_several_classes_has_its_own_classifier():
    rule_set, _ = paper_rules(players(3), 0)
    assert Counter(rule.label for rule in rule_set.rules) == {"0": 50, "1": 50, "2": 50}
    assert {rule.against for rule in rule_set.rules} == {False, True}


def test_max_conditions_keeps_the_best_rules_that_fit():
    every, few = (paper_rules(players(2), 0, limit)[0] for limit in (None, 10))
    assert 8 <= count_conditions(few) <= 10
    assert few.rules[0] == every.rules[0]
