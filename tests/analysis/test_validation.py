import json

import numpy as np
import pandas as pd
import pytest
from analysis.made import by_sign, model, rule, study
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from playtype import PlaytypeError, Study, validate
from playtype.analysis.validation.accuracy import measure_accuracy, measure_performance
from playtype.analysis.validation.scatter_plots import Questionnaire

# Cowley et al.'s table: right answers out of 19 Conquerors and 17 others, with their printed total and bias.
PUBLISHED = {
    "single, equal": (19, 4, 61.75, 0.24),
    "single, weighted": (19, 5, 64.7, 0.29),
    "single, first": (13, 10, 63.6, 0.90),
    "single, inverse_first": (11, 10, 58.35, 0.99),
    "last3, equal": (6, 10, 45.2, 0.73),
    "last3, weighted": (7, 11, 50.75, 0.72),
    "last3, first": (10, 8, 49.85, 0.95),
    "last3, inverse_first": (5, 11, 45.5, 0.62),
    "all, equal": (8, 15, 65.15, 0.54),
    "all, weighted": (10, 16, 73.35, 0.59),
    "all, first": (6, 16, 62.85, 0.38),
    "all, inverse_first": (8, 9, 47.5, 0.89),
}


def of_36(conquerors, others):
    labels = np.repeat([1, 0], [19, 17])
    right = np.concatenate([np.arange(19) < conquerors, np.arange(17) < others])
    return measure_accuracy(labels, np.where(right, labels, 1 - labels), 2)


@pytest.mark.parametrize("setting", PUBLISHED)
def test_published_totals_and_biases(setting):
    *right, total, bias = PUBLISHED[setting]
    found = of_36(*right)
    assert 100 * found["balanced_accuracy"] == pytest.approx(total, abs=0.03)
    assert found["bias"] == pytest.approx(bias, abs=0.006)


@pytest.mark.parametrize(
    ("right", "printed"),
    [
        ((14, 11), 69.4),
        ((13, 12), 69.4),
        ((11, 13), 66.7),
        ((9, 15), 66.7),
        ((9, 12), 58.3),
        ((16, 9), 69.4),
        ((15, 11), 72.2),
    ],
)
def test_published_combinations(right, printed):
    assert round(100 * of_36(*right)["accuracy"], 1) == printed


def test_published_interval():
    assert of_36(14, 11)["accuracy_interval"] == pytest.approx([0.5314, 0.8200], abs=5e-5)


@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(-1, 2)), max_size=40))
def test_performance_agrees_with_scikit_learn(pairs):
    labels, predicted = np.array([(0, 0), (1, 1), (2, -1), *pairs]).T
    found, known = measure_performance(labels, predicted, 3), labels >= 0
    labels, predicted = labels[known], predicted[known]
    assert (
        found["confusion"] == metrics.confusion_matrix(labels, predicted, labels=[0, 1, 2, -1])[:3].tolist()
    )
    recall = metrics.recall_score(labels, predicted, labels=[0, 1, 2], average="macro")
    assert found["balanced_accuracy"] == pytest.approx(recall)
    assert found["interval"][0] <= found["balanced_accuracy"] <= found["interval"][1]


@pytest.fixture(scope="module")
def players():
    rng = np.random.default_rng(0)
    conqueror = rng.random(120) < 0.5
    x = rng.normal(np.where(conqueror, 0.5, -0.5)[:, None, None], 1, (120, 1, 6))
    return conqueror, x, rng.normal(size=x.shape)


@pytest.fixture(scope="module")
def validated(players):
    conqueror, x, y = players
    rules = (
        rule("C", "x > 0", weight=0.5),
        rule("Not C", "x <= 0.3", weight=0.4),
        rule("Not C", "y > 0", weight=0.2),
    )
    types = np.where(conqueror, "c", np.resize(["Manager", "Wanderer"], 120))
    return validate(model(*rules), study({"type": types}, x=x, y=y))


def test_every_setting_matches_plain_arithmetic(players, validated):
    conqueror, x, y = players
    scores = {}
    for scope, last in {"single": 1, "last3": 3, "all": 6}.items():
        a, b = x[:, 0, -last:].mean(axis=1), y[:, 0, -last:].mean(axis=1)
        fired, weights = np.array([a > 0, a <= 0.3, b > 0]), np.array([0.5, -0.4, -0.2])
        scores[f"{scope}, equal"], scores[f"{scope}, weighted"] = np.sign(weights) @ fired, weights @ fired
        scores[f"{scope}, first"] = weights[fired.argmax(axis=0)]
        scores[f"{scope}, inverse_first"] = weights[::-1][fired[::-1].argmax(axis=0)]
    assert [result["name"] for result in validated.summary["settings"]] == list(PUBLISHED) == list(scores)
    scores["all 12"] = sum(scores.values())
    results = {r["name"]: r for r in validated.summary["settings"] + validated.summary["combinations"]}
    assert len(results) == 20
    for name, score in scores.items():
        right = [(score[~conqueror] < 0).sum(), (score[conqueror] > 0).sum()]
        assert results[name]["accuracy"]["right"] == right, name
    assert results["all, equal"]["accuracy"]["undecided"] == (scores["all, equal"] == 0).sum() > 0
    assert [name for name, result in results.items() if result["shipped"]] == ["all, weighted"]
    assert validated.players["score"].to_numpy() == pytest.approx(scores["all, weighted"])


def test_the_summary_is_plain_data_without_ids(validated):
    text = json.dumps(validated.summary, allow_nan=False)
    assert json.loads(text) == validated.summary
    assert "p00" not in text


def test_the_best_setting_is_a_choice_and_not_the_result(players):
    conqueror, x, _ = players
    found = validate(
        by_sign().with_setting(scopes=["single"]), study({"type": np.where(conqueror, "C", "M")}, x=x)
    )
    choice = found.summary["choice"]
    assert found.summary["performance"]["accuracy"] == ((x[:, 0, -1] > 0) == conqueror).mean()
    assert choice["balanced_accuracy"] > found.summary["performance"]["balanced_accuracy"]
    assert "a choice, not a result" in choice["sentence"]
    assert choice["command"].startswith("playtype tune MODEL --scope all ")


def test_accuracy_by_segments_keeps_those_who_stop_early(players):
    conqueror, x, _ = players
    x = np.where(np.arange(6) <= np.arange(120)[:, None, None] % 6, x, np.nan)
    points = validate(by_sign(), study({"type": np.where(conqueror, "C", "M")}, x=x)).summary["by_segments"]
    assert [point["reached"] for point in points] == [120, 100, 80, 60, 40, 20]
    for seen, point in enumerate(points, 1):
        assert point["accuracy"]["accuracy"] == ((np.nanmean(x[:, 0, :seen], axis=1) > 0) == conqueror).mean()


def test_questionnaire_margins_and_ties(players):
    _, x, _ = players
    sums = np.random.default_rng(1).integers(4, 12, (120, 3)) + np.outer(x.mean(axis=(1, 2)) > 0, [3, 0, 0])
    answers = dict(zip("CMW", sums.T, strict=True))
    summary = validate(by_sign(), study(answers, {"scores": list("CMW")}, x=x)).summary
    tied = ((sums == sums.max(axis=1, keepdims=True)).sum(axis=1) > 1).sum()
    assert summary["input"]["not_scored"] == {"tied types": tied}
    assert summary["performance"]["players"] == 120 - tied
    pair = np.sign(x.mean(axis=(1, 2))), sums[:, 0] - sums[:, 1:].max(axis=1)
    found = [summary["margin"][key] for key in ("pearson", "pearson_p", "spearman", "spearman_p")]
    assert found == pytest.approx([*stats.pearsonr(*pair), *stats.spearmanr(*pair)])
    assert [len(plot["x"]) for plot in summary["plots"]] == [120] * 5


def test_profile_entropy():
    sums = pd.DataFrame([(8, 8, 8, 8), (16, 8, 4, 4), (12, 10, 8, 6), (5, 0, 0, 0)], columns=list("CMWP"))
    assert Questionnaire(sums, ("Not C", "C")).entropy == pytest.approx([2, 1.75, 1.954686, 0])


def test_without_labels_there_are_still_verdicts_and_plots_are_sampled():
    x = np.random.default_rng(2).normal(size=(1600, 1, 2))
    summary = validate(by_sign(), study(x=x)).summary
    positive = (x.mean(axis=(1, 2)) > 0).sum()
    assert summary["verdicts"] == [1600 - positive, positive, 0]
    assert summary["performance"] is summary["choice"] is None
    assert {(plot["players"], len(plot["x"])) for plot in summary["plots"]} == {(1600, 1500)}


def test_one_class_alone_cannot_beat_chance(players):
    found = validate(by_sign(), study({"type": ["M"] * 120}, x=players[1]))
    assert found.summary["performance"]["beats_chance"] is None
    assert "No player has the label “C”" in found.findings[0]


def test_labels_that_the_model_lacks(players):
    three = model(
        rule("A", "x > 0.3"), rule("B", "x <= -0.3"), rule("C", "x > -9", weight=0.1), classes=["A", "B", "C"]
    )
    summary = validate(three, study({"type": np.resize(["A", "b", "Z", ""], 120)}, x=players[1])).summary
    assert summary["input"]["not_scored"] == {"a class that the model lacks": 30, "no label": 30}
    assert summary["performance"]["chance"] == 0.5
    with pytest.raises(PlaytypeError, match=r"None of the values of 'type'.*--label"):
        validate(three, study({"type": ["Z"] * 120}, x=players[1]))


@pytest.mark.parametrize(
    ("feature", "expr", "said"),
    [
        ("f", "avg(x) + count_if(event = 'jump')", "no event here has event = 'jump'"),
        ("f", "avg(x) + count_if(lag(event) like 'j@\\_%')", "event like"),
        ("f", "avg(x) filter (where x > 99)", "no player here has a value"),
        ("f", "count_if(x > 99)", "every player here has the same value"),
        ("f@9", "avg(x)", "nobody played the segment '9'"),
        ("f@s0001", "avg(x) filter (where event = 'move')", None),
    ],
)
def test_what_the_model_needs_and_the_log_lacks(players, feature, expr, said):
    summary = validate(model(rule("C", f"{feature} > 0"), features={"f": expr}), study(x=players[1])).summary
    assert [(absence["feature"], absence["rules"]) for absence in summary["absent"]] == [
        (feature, [1])
    ] * bool(said)
    assert not said or said in summary["warnings"][0]


def test_an_event_seen_only_as_context_is_not_absent():
    events = pd.DataFrame({"player": "a", "session": 1, "segment": 1, "event": ["hint", "move"]})
    after_hint = model(
        rule("C", "f > 0"), features={"f": "count_if(lag(event) = 'hint')"}, context="event = 'hint'"
    )
    assert validate(after_hint, Study.from_events(events)).summary["absent"] == []


def test_a_missing_field_is_an_error_that_names_it(players):
    with pytest.raises(PlaytypeError, match=r"(?s)model's features.*'speed'"):
        validate(model(rule("C", "speed > 0")), study(x=players[1]))


def test_the_models_definitions_are_used_and_not_the_studys(players):
    found = validate(by_sign(), study(options={"features": {"x": "avg(-x)"}}, x=players[1]))
    assert (found.players["score"] == np.sign(players[1].mean(axis=(1, 2)))).all()
