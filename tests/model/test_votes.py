"""Scopes and votes, against the paper's numbers and plain pandas."""

import numpy as np
import pandas as pd
import pytest

from playtype.api.model import Model
from playtype.features.verdicts import judge_players, judge_table
from playtype.model.file import ModelFile
from playtype.model.rule_set import Condition, Rule, RuleSet
from playtype.program.definitions import Definitions


def rule(label, feature, over, weight, against=False):
    test = Condition(feature=feature, test=">", value=over)
    return Rule(label=label, conditions=(test,), weight=weight, support=1, confidence=1, against=against)


def table_model(classes, rules, start=None):
    rule_set = RuleSet(classes=classes, rules=rules, start=start or [0] * len(classes))
    return Model(
        ModelFile(label="type", rule_set=rule_set, columns=dict.fromkeys(rule_set.features, "number"))
    )


@pytest.mark.parametrize(
    ("vote", "score"),
    [("equal", -4), ("weighted", -0.85967), ("first", -0.393492), ("inverse_first", -0.126576)],
)
def test_level_seven_of_the_original_game(data, vote, score):
    published = pd.read_csv(data / "cowley/rules.csv")
    model = table_model(
        ("Not", "Conqueror"), [rule(r.label, str(r.rule), 0, r.rank) for r in published.itertuples()]
    )
    fired = [2, 3, 4, 5, 7, 9, 17, 18, 34, 37, 39, 43]
    row = pd.DataFrame({str(number): [float(number in fired)] for number in published["rule"]})
    verdict = judge_players(model.with_setting(votes=[vote]).classifier, row).iloc[0]
    assert (verdict["prediction"], verdict["rules"]) == ("Not", " ".join(map(str, fired)))
    assert verdict["score"] == pytest.approx(score, abs=5e-6)


def test_many_classes_ties_and_missing_values():
    rules = [rule("a", "x", 0, 2), rule("b", "y", 0, 2), rule("c", "y", 5, 0.5, against=True)]
    players = pd.DataFrame({"x": [1, 1, np.nan, np.nan], "y": [np.nan, 1, np.nan, 9]})
    verdicts = judge_players(table_model(("a", "b", "c"), rules, [0, 0, 0.25]).classifier, players)
    assert verdicts["prediction"].tolist() == ["a", "undecided", "c", "b"]
    assert verdicts["score"].tolist() == [1.75, 0, 0.25, 2]


def test_ties_in_rank_go_by_rule_number():
    model, player = (
        table_model(("a", "b"), [rule("a", "x", 0, 1), rule("b", "x", 0, 1)]),
        pd.DataFrame({"x": [1.0]}),
    )
    for vote, label in (("first", "a"), ("inverse_first", "b")):
        assert judge_players(model.with_setting(votes=[vote]).classifier, player)["prediction"][0] == label


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("over", ["mean", "max"])
@pytest.mark.parametrize(("scope", "window"), [("single", 1), ("last3", 3), ("all", 99)])
def test_scopes_equal_rolling_windows(scope, window, over, restart):
    rng = np.random.default_rng(3)
    table = pd.DataFrame(
        {"player": np.repeat(["a", "b"], 20), "session": np.repeat(["1", "2", "2", "3"], 10), "segment": "1"}
    )
    table["x"] = np.where(rng.random(40) < 0.2, np.nan, rng.normal(size=40))
    cuts = [-0.5, 0, 0.5]
    rule_set = RuleSet(classes=("a", "b"), rules=[rule("b", "x", cut, 1) for cut in cuts], start=(0, 0))
    file = ModelFile(
        label="type",
        rule_set=rule_set,
        definitions=Definitions(features={"x": {"expr": "sum(x)", "over": over}}),
    )
    model = Model(file).with_setting(scopes=[scope], restart=restart)
    scoped = (
        table.groupby(["player", "session"] if restart else "player")["x"]
        .rolling(window, min_periods=1)
        .agg(over)
    )
    expected = sum((scoped > cut).to_numpy(float) for cut in cuts)
    assert judge_table(model.classifier, table, each_row=True)["score"].tolist() == expected.tolist()
    averaged = judge_table(model.with_setting(averaged=True).classifier, table)["score"]
    assert averaged.tolist() == pytest.approx(expected.reshape(2, 20).mean(axis=1))


def test_combinations_average_raw_or_normalised_scores():
    model = table_model(("a", "b"), [rule("b", "x", 0, 3), rule("a", "x", 0, 0.5)])
    model = Model(model.file.model_copy(update={"scales": {"all weighted": 5, "all first": 3}}))
    player, both = pd.DataFrame({"x": [1.0]}), model.with_setting(votes=["weighted", "first"])
    assert judge_players(both.classifier, player)["score"][0] == (2.5 + 3) / 2
    assert judge_players(both.with_setting(normalised=True).classifier, player)["score"][0] == pytest.approx(
        0.75
    )
