import json

import numpy as np
import pandas as pd
import pytest
from analysis.made import by_sign, model, rule, tables
from scipy import stats

from playtype import PlaytypeError
from playtype.analysis.hypothesis_tests import check_hypotheses
from playtype.analysis.overview import changed_types, overview
from playtype.features.tables import FeatureTables
from playtype.study.schema import StudySettings

CONQUEROR = np.arange(60) < 25


def look(made, judge=None, labels=None, account=None, discovered=False, **settings):
    if labels is None:
        labels = np.where(np.resize(CONQUEROR, len(made.players)), "C", "Not C")
    labels = pd.Series(labels, made.players.index)
    found = overview(
        made,
        labels,
        judge and judge.classifier,
        StudySettings(**settings),
        account or {},
        None,
        discovered=discovered,
    )
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    return found


def claim(feature="x", expect="higher", group="C"):
    return {"group": group, "feature": feature, "expect": expect}


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def test_hypotheses_choose_their_test_and_are_corrected():
    x = noise(60, 1, 1) + CONQUEROR[:, None, None]
    y = noise(60, 1, 1, seed=1) * np.where(CONQUEROR, 5, 1)[:, None, None]
    claims = [claim(), claim("y", "lower"), claim(expect="lower")]
    equal, unequal, backwards = look(tables(x=x, y=y), hypotheses=claims)["hypotheses"]["tests"]
    x, y = x.ravel(), y.ravel()
    student = stats.ttest_ind(x[:25], x[25:])
    assert (equal["test"], equal["df"], equal["outcome"]) == ("Student", 58, "supported")
    assert (equal["t"], equal["p"]) == pytest.approx((student.statistic, student.pvalue / 2))
    assert equal["p_corrected"] == pytest.approx(3 * equal["p"])
    assert equal["effect"] == pytest.approx(student.statistic * np.sqrt(1 / 25 + 1 / 35))
    welch = stats.ttest_ind(y[:25], y[25:], equal_var=False)
    assert (unequal["test"], unequal["df"]) == ("Welch", pytest.approx(welch.df))
    assert unequal["p"] == pytest.approx(stats.t.cdf(welch.statistic, welch.df))
    assert backwards["outcome"] == "not supported"
    assert "the other way" in backwards["sentence"]


def test_rules_for_and_against_a_hypothesis():
    judge = model(
        rule("C", "x > 1"),
        rule("Not C", "x <= 0"),
        rule("Not C", "x > 2"),
        rule("C", "x > 3", against=True),
        rule("C", "x > 0", "x <= 1"),
        rule("C", "y > 0"),
    )
    [test] = look(tables(x=noise(60, 1, 1), y=0), judge, hypotheses=[claim()])["hypotheses"]["tests"]
    assert (test["supporting_rules"], test["contradicting_rules"]) == ([1, 2], [3, 4])


def test_strategies_get_no_p_values():
    x = np.where(np.arange(4) <= CONQUEROR[:, None, None], noise(60, 1, 4), np.nan)
    found = look(tables(x=x), discovered=True, hypotheses=[claim()])
    [test] = found["hypotheses"]["tests"]
    assert test["p"] is test["t"] is found["game_length"]["by_label"]["p"] is None
    assert test["means"]


def test_hypotheses_on_columns_that_the_table_lacks():
    x = noise(60, 3, 2)
    x[25::2, 1:] = x[:25:5, 2] = np.nan
    made = tables(x=x)
    bare = FeatureTables(made.players[[]], made.info, made.segments, made.activity)
    claims = [claim("sessions_played"), claim("segments_per_session"), claim(), claim("x@s0001")]
    sessions, constant, whole, wide = look(bare, hypotheses=claims)["hypotheses"]["tests"]
    assert (sessions["means"][0], sessions["outcome"]) == (pytest.approx(2.8), "supported")
    assert (constant["means"], constant["outcome"]) == ([2, 2], "not tested")
    assert whole["means"][0] == pytest.approx(np.nanmean(x[:25], axis=(1, 2)).mean())
    assert wide["means"][0] == pytest.approx(np.nanmean(x[:25, :, 1], axis=1).mean())


def test_mistakes_in_hypotheses():
    with pytest.raises(
        PlaytypeError, match=r"Hypothesis 2: there is no feature 'jump'. Did you mean 'jumps'"
    ):
        check_hypotheses(StudySettings(hypotheses=[claim("jumps"), claim("jump")]), ["jumps"])
    with pytest.raises(PlaytypeError, match=r"difficulty.*Did you mean 'speed'"):
        check_hypotheses(StudySettings(analysis={"difficulty": "sped"}), ["speed"])
    made = tables(x=noise(60, 1, 1))
    with pytest.raises(PlaytypeError, match=r"no group 'not c'. Did you mean 'Not C'"):
        look(made, hypotheses=[claim(group="not c")], players={"target": "C"})
    [merged] = look(made, hypotheses=[claim(group="Manager")], players={"target": "C"})["hypotheses"]["tests"]
    assert "target merges" in merged["sentence"]


def test_game_length_against_an_analysis_of_variance():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 5, (60, 3)) + rng.integers(0, 4, (60, 1)) + 2 * CONQUEROR[:, None]
    x = np.where(np.arange(9) < lengths[:, :, None], noise(60, 3, 9), np.nan)
    found = look(tables(x=x), by_sign())["game_length"]
    everyone, within = found["everyone"], lengths.var(axis=1, ddof=1).mean()
    assert everyone["within"] == pytest.approx(within)
    assert everyone["between"] == pytest.approx(within * (stats.f_oneway(*lengths).statistic - 1) / 3)
    assert everyone["shares"] == pytest.approx(np.bincount(lengths.ravel())[1:] / 180)
    expected = stats.pointbiserialr(~CONQUEROR, lengths.mean(axis=1))
    assert (found["by_label"]["correlation"], found["by_label"]["p"]) == pytest.approx(tuple(expected))
    assert found["by_prediction"]["groups"][0]["players"] == (np.nanmean(x, axis=(1, 2)) > 0).sum()


def test_a_planted_trend_is_found_with_its_difficulty():
    x = noise(60, 2, 12) + CONQUEROR[:, None, None] * (1.5 - 0.3 * np.arange(12))
    found = look(tables(x=x, speed=np.arange(12)), by_sign(), analysis={"difficulty": "speed"})["trends"]
    assert [panel["over"] for panel in found["panels"]] == ["first game", "last game", "games"]
    falling, flat = found["panels"][1]["trends"]
    scores = np.sign(x[:25, 1, :10])
    assert [point["mean"] for point in falling["points"]] == pytest.approx(scores.mean(axis=0))
    assert [point["error"] for point in falling["points"]] == pytest.approx(stats.sem(scores))
    line = stats.linregress(np.arange(1, 11), scores.mean(axis=0))
    assert (falling["slope"], falling["intercept"], falling["difficulty_correlation"]) == pytest.approx(
        line[:3]
    )
    assert falling["p"] < 0.001 < 0.05 < flat["p"]
    assert "“C”, the mean score falls" in found["findings"][0]


def test_survivors_do_not_make_a_trend():
    x = np.where(np.arange(60)[:, None, None] % 3, np.ones(8), [-1, -1, *[np.nan] * 6])
    [panel] = look(tables(x=x), by_sign())["trends"]["panels"]
    assert panel["left_out"] == 20
    assert [(trend["slope"], trend["p"]) for trend in panel["trends"]] == [(0, 1), (0, 1)]


def test_counts_that_grow_with_play_do_not_make_a_trend():
    rules = rule("C", "x > 0"), rule("C", "segments_played > 4", weight=3), rule("C", "y > 4")
    judge = model(*rules, features={"x": "avg(x)", "y": {"expr": "sum(y)", "over": "sum"}})
    made = tables(x=np.ones((60, 1, 8)), y=1)
    made.players["y"] = 8.0
    found = look(made, judge)
    assert {point["mean"] for point in found["trends"]["panels"][0]["trends"][0]["points"]} == {5}
    assert found["type_changes"]["steady"] == 60


@pytest.mark.parametrize(
    ("order", "games", "said"), [("position", 3, True), ("position", 1, False), ("time", 3, False)]
)
def test_an_order_that_rests_on_position_is_said(order, games, said):
    found = look(tables(x=noise(60, games, 3)), by_sign(), account={"session_order": order})["trends"]
    assert found["by_position"] == any("position in the files" in line for line in found["findings"]) == said


def test_with_many_classes_the_score_is_for_ones_own_type():
    judge = model(rule("A", "x > 0"), rule("B", "x <= 0"), classes=["A", "B", "C"])
    x = np.broadcast_to([1.0, -1.0], (60, 1, 2))
    found = look(tables(x=x), judge, np.resize(["A", "B", "C"], 60))["trends"]["panels"][0]["trends"]
    assert [[point["mean"] for point in trend["points"]] for trend in found] == [[1, -1], [-1, 1], [-1, -1]]


def test_players_who_change_type_are_flagged():
    x = noise(60, 3, 3) * 0.2 + np.where(CONQUEROR, 1, -1)[:, None, None]
    x.reshape(60, 9)[:10, 5:] *= -1
    x.reshape(60, 9)[59, 3:] = np.nan
    made = tables(x=x)
    found = look(made, by_sign())["type_changes"]
    assert (found["players"], found["steady"], found["expected"]) == (59, 49, 0)
    assert found["moves"] == [{"early": "C", "late": "Not C", "players": 10}]
    assert found["p"] == pytest.approx(3.0**-10)
    flagged = changed_types(made, by_sign().classifier).dropna()
    assert flagged.index.tolist() == made.players.index[:10].tolist()


def test_noise_is_seldom_called_a_trend_or_a_change():
    found = [look(tables(x=noise(60, 2, 4, seed=seed)), by_sign()) for seed in range(100)]
    most = stats.binom.ppf(0.99, len(found), 0.05)
    assert sum(each["type_changes"]["p"] < 0.05 for each in found) <= most
    assert sum("no clear trend" not in each["trends"]["findings"][0] for each in found) <= most


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 2, 5), (60, 1, 1)])
def test_too_little_play_gives_no_figures(shape):
    found = look(tables(x=noise(*shape)), by_sign(), labels=["C"] * shape[0])
    assert found["hypotheses"] is found["game_length"] is found["trends"] is None
