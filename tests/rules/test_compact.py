import re
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest
from classic_tables import classic_tables, cross_validated
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from playtype import RuleSetClassifier
from playtype.features.table_votes import class_scores, fires, winners
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.model.votes import TIE
from playtype.rules.conditions import shortest_between
from playtype.rules.default.weights import Regression
from playtype.rules.samples import count_conditions


def test_matches_boosted_c50_with_half_the_conditions_of_its_rules(data):
    accuracies, sizes = [], []
    for _, features, labels, folds, _ in classic_tables(data):
        accuracy, models = cross_validated(RuleSetClassifier(), features, labels, folds)
        accuracies.append(accuracy)
        sizes += [count_conditions(model.rule_set_) for model in models]
    assert np.mean(accuracies) >= 0.845
    assert np.mean(sizes) <= 35


@pytest.mark.parametrize(
    ("low", "high", "shortest"),
    [
        (3, 4, 3),
        (0, 0.037, 0),
        (1.9, 3, 2),
        (0.2471, 0.2533, 0.25),
        (-1.27, -1.13, -1.2),
        (9e-7, 1.3e-6, 1e-6),
        (-5, 80, 0),
        (987, 1400, 1000),
    ],
)
def test_shortest_threshold(low, high, shortest):
    assert shortest_between(low, high) == shortest


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True))
def test_a_threshold_divides_its_neighbours_and_is_no_longer_than_the_lower(pair):
    low, high = sorted(pair)
    threshold = shortest_between(low, high)
    assert low <= threshold < high
    digits = [len(Decimal(repr(number)).normalize().as_tuple().digits) for number in (threshold, low)]
    assert digits[0] <= digits[1]


def test_weights_are_those_of_ridge_logistic_regression():
    random = np.random.default_rng(0)
    covers = (random.random((3, 200)) < 0.4).astype(float)
    labels = (covers.T @ [2, -1, 0.5] + random.logistic(size=200) > 0.5).astype(int)
    regression = Regression(np.eye(2)[labels].T, np.ones(200), 2.0, knee=1e3)
    fit = regression.fit(covers, np.array([1, 0, 1]), np.zeros(5))
    expected = LogisticRegression(C=0.5, tol=1e-8).fit(covers.T, labels)
    np.testing.assert_allclose(fit.weights[2:] * [1, -1, 1], expected.coef_[0], atol=0.02)
    assert fit.weights[1] - fit.weights[0] == pytest.approx(expected.intercept_[0], abs=0.02)


def test_a_sharp_rule_is_found_exactly_and_alone():
    table = pd.DataFrame(np.random.default_rng(0).random((3000, 5)).round(3)).add_prefix("f")
    labels = np.where((table["f1"] > 0.637) & (table["f3"] <= 0.412), "yes", "no")
    model = RuleSetClassifier().fit(table, labels)
    assert (model.predict(table) == labels).all()
    assert {str(test) for rule in model.rules_ for test in rule.conditions} <= {
        "f1 > 0.637",
        "f1 <= 0.637",
        "f3 <= 0.412",
        "f3 > 0.412",
    }
    assert count_conditions(model.rule_set_) == 2


def test_a_rule_can_ask_whether_a_value_is_missing():
    table = pd.DataFrame({"boss_time": [np.nan] * 20 + list(range(20))})
    (rule,) = RuleSetClassifier().fit(table, ["quit"] * 20 + ["stayed"] * 20).rules_
    assert str(rule) in ("if boss_time is missing then quit", "if boss_time is not missing then stayed")


def test_a_rare_class_is_not_ignored():
    random = np.random.default_rng(0)
    rare = random.random(6000) < 0.03
    values = random.normal(size=(6000, 4)) + rare[:, None] * [1.5, 0, 0, 0]
    predicted = RuleSetClassifier().fit(values[:3000], rare[:3000]).predict(values[3000:])
    assert predicted[rare[3000:]].mean() > 0.6


def awkward(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(30, 300))
    table = pd.DataFrame(random.normal(size=(count, 3)) * [1e-6, 1, 1e12], columns=["tiny", "plain", "huge"])
    table["map"] = random.choice(["cave", "sea", "sky", "town"], count)
    signal = (
        table["tiny"] * 1e6 + table["huge"] / 1e12 + (table["map"] == "sea") * 2 + random.normal(size=count)
    )
    labels = pd.qcut(signal, int(random.integers(2, 5)), labels=False).to_numpy()
    return table.mask(random.random(table.shape) < 0.15), labels


@given(st.integers(0, 10**6), st.sampled_from([None, 1, 2, 5]))
def test_printed_rules_run_as_sql_select_the_models_players(seed, limit):
    table, labels = awkward(seed)
    model = RuleSetClassifier(max_conditions=limit).fit(table, labels)
    assert 1 <= count_conditions(model.rule_set_) <= (limit or 120)
    # Read as doubles, as the game reads them, rather than as SQL's decimals.
    printed = [" and ".join(map(str, rule.conditions)).replace("missing", "null") for rule in model.rules_]
    queries = [re.sub(r"([<>]=? )(\S+)", r"\1'\2'::double", f"coalesce({text} , false)") for text in printed]
    selected = duckdb.from_df(table).select(", ".join(queries)).fetchall()
    scores = np.tile(model.rule_set_.start, (len(table), 1))
    for rule, chosen in zip(model.rules_, np.array(selected).T, strict=True):
        np.testing.assert_array_equal(fires(rule, table), chosen)
        assert rule.support == chosen.sum()
        assert rule.confidence == pytest.approx(np.mean(labels[chosen] == int(rule.label)))
        assert 0 < rule.weight == round(rule.weight, 2)
        scores[chosen, int(rule.label)] += rule.weight
    np.testing.assert_array_equal(model.predict(table), scores.argmax(axis=1))


def test_the_vote_subtracts_rules_against_and_leaves_ties_undecided():
    def rule(label, test, against=False):
        conditions = (Condition(feature="x", test=test, value=1.0),)
        return Rule(label=label, conditions=conditions, weight=1, support=1, confidence=1, against=against)

    rule_set = RuleSet(
        classes=("a", "b", "c"),
        rules=(rule("a", ">"), rule("b", "<=", True), rule("a", "<=", True)),
        start=(0, 0, 0),
    )
    table = pd.DataFrame({"x": [2, 1, np.nan]})
    assert class_scores(rule_set, table).tolist() == [[1, 0, 0], [-1, -1, 0], [0, 0, 0]]
    assert winners(rule_set, table).tolist() == [0, 2, TIE]
