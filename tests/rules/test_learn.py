import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score, confusion_matrix

from playtype.features.table_votes import fires
from playtype.features.tables import FeatureInfo
from playtype.rules.eligibility import NoRules, select_eligible
from playtype.rules.learn import learn
from playtype.stats.intervals import balanced_accuracy, wilson


def study(count=90, features=6, seed=0):
    random = np.random.default_rng(seed)
    ids = pd.Index([f"pupil-{number:04}" for number in range(count)], name="player")
    table = pd.DataFrame(random.normal(size=(count, features)), ids).add_prefix("f")
    labels = np.where(table["f0"] + random.normal(size=count) / 2 > 0, "Conqueror", "Not Conqueror")
    return table, pd.Series(labels, ids, name="type")


def quickly(table, labels, **options):
    return learn(table, labels, {}, compare=False, **options)


@pytest.fixture(scope="module", params=["default", "paper"])
def learned(request):
    table, labels = study()
    labels.iloc[:10] = None
    info = {"f0": FeatureInfo("f0", "ghosts chased", trait="Aggression")}
    baseline = table["f1"].rename("pre_score")
    return (
        learn(table, labels, info, method=request.param, target="Conqueror", baseline=baseline),
        table,
        labels,
    )


def test_the_figures_are_those_of_the_held_out_predictions(learned):
    result, _, labels = learned
    summary, labels = result.summary, labels.dropna()
    assert result.held_out.index.equals(labels.index)
    assert summary["classes"] == list(result.rule_set.classes) == ["Not Conqueror", "Conqueror"]
    recalls = [np.mean(result.held_out[labels == label] == label) for label in summary["classes"]]
    assert summary["balanced_accuracy"] == pytest.approx(np.mean(recalls))
    assert (
        summary["confusion"] == confusion_matrix(labels, result.held_out, labels=summary["classes"]).tolist()
    )
    assert sum(summary["undecided"]) == sum(result.held_out == "undecided")
    assert summary["beats_chance"] is True and summary["interval"][0] > summary["chance"] == 0.5
    assert summary["baseline"]["balanced_accuracy"] < 0.65
    assert summary["comparison"][0]["balanced_accuracy"] == summary["balanced_accuracy"]
    assert [score["learner"] for score in summary["comparison"]][-1] == "Random forest"
    assert bool(summary["sweep"]) == (summary["method"] == "paper")


def test_the_summary_is_plain_data_with_no_player_in_it(learned):
    summary = learned[0].summary
    text = json.dumps(summary, allow_nan=False)
    assert "pupil" not in text
    assert "np." not in repr(summary)
    assert json.loads(text) == summary


def test_rules_are_described_in_the_games_words(learned):
    result, table, _ = learned
    summary = result.summary
    assert summary["feature_use"][0]["text"] == "ghosts chased"
    assert summary["trait_use"] == [
        {"trait": "Aggression", "features": 1, "rules": summary["feature_use"][0]["rules"]}
    ]
    for shown, rule in zip(summary["rules"], result.rule_set.rules, strict=True):
        np.testing.assert_array_equal(table.eval(shown["exact"]), fires(rule, table))
        assert shown["text"].endswith(f"then {rule.label}.")
        assert all(abs(condition["scaled"]) <= 1 for condition in shown["conditions"])


def test_the_drawn_tree_counts_players(learned):
    result, table, labels = learned
    root, child = result.summary["tree"]["nodes"][:2]
    assert root["counts"] == result.summary["class_sizes"]
    reached = labels[table.eval(child["exact"])]
    assert child["counts"] == [sum(reached == label) for label in result.summary["classes"]]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_players_own_label_has_no_part_in_their_prediction(method):
    # With far more features than players, any choice made on all the labels would look well above chance.
    table, _ = study(count=60, features=700 if method == "default" else 100)
    summary = quickly(table, pd.Series(["a", "b"] * 30, table.index), method=method).summary
    assert summary["beats_chance"] is False
    assert "no evidence" in summary["findings"][0]


def test_shuffled_labels_rarely_beat_chance():
    table, labels = study(count=40)
    random = np.random.default_rng(0)
    summaries = [
        quickly(table, pd.Series(random.permutation(labels.to_list()), table.index)).summary
        for _ in range(20)
    ]
    assert sum(summary["beats_chance"] for summary in summaries) <= 1
    assert np.mean([summary["balanced_accuracy"] for summary in summaries]) == pytest.approx(0.5, abs=0.06)


def test_the_same_seed_gives_the_same_result():
    table, labels = study()
    first, again, other = (quickly(table, labels, seed=seed) for seed in (1, 1, 2))
    assert first.summary == again.summary
    assert not first.held_out.equals(other.held_out)
    assert balanced_accuracy_score(labels, first.held_out) == pytest.approx(
        first.summary["balanced_accuracy"]
    )


@pytest.mark.parametrize("leak", ["number", "gap", "text"])
def test_a_feature_that_gives_the_label_away_is_named(leak):
    table, labels = study()
    won = labels == "Conqueror"
    table["prize"] = {
        "number": won * 5 + table["f1"] / 9,
        "gap": table["f1"].where(won),
        "text": labels.str[:1],
    }[leak]
    summary = quickly(table, labels).summary
    assert [giveaway["feature"] for giveaway in summary["giveaways"]] == ["prize"]
    assert "'prize' alone gives the label away" in summary["findings"][1]


def test_discovered_strategies_have_fidelity_not_accuracy():
    table, _ = study()
    summary = quickly(table, pd.qcut(table["f0"], 3, labels=["a", "b", "c"]), discovered=True).summary
    assert (summary["measure"], summary["beats_chance"], summary["giveaways"]) == ("fidelity", None, [])
    assert summary["balanced_accuracy"] > 0.9 and summary["conditions"] <= 4
    assert "fidelity" in summary["findings"][0]


def test_a_small_class_is_left_out_and_named(caplog):
    table, labels = study()
    labels.iloc[:3] = "Wanderer"
    result = quickly(table, labels)
    assert (result.summary["left_out"], result.summary["players"]) == ({"Wanderer": 3}, 87)
    assert "Wanderer (3)" in result.summary["findings"][-1]
    assert "'Wanderer' has 3" in caplog.text


def test_ids_in_the_table_are_never_tested():
    table, labels = study()
    summary = quickly(table.assign(name=table.index, constant=1.0), labels).summary
    assert summary["features"] == 6 and "pupil" not in json.dumps(summary)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ([None] * 90, "No player has a value"),
        (["a"] * 90, "same value"),
        (["a"] * 87 + ["b"] * 3, "too small to learn: 'a' has 87, 'b' has 3"),
        ([str(number / 2) for number in range(90)], r'90 different values.*label = "type > 22"'),
        ([f"note {number}" for number in range(90)], "90 values are too rare"),
    ],
)
def test_an_unlearnable_label_is_explained(values, reason):
    table, _ = study()
    with pytest.raises(NoRules, match=reason):
        quickly(table, pd.Series(values, table.index, name="type"))


def test_labels_of_other_players_and_constant_features_are_explained():
    table, labels = study()
    with pytest.raises(NoRules, match="ids in the players table"):
        quickly(table, labels.rename(str.upper))
    with pytest.raises(NoRules, match="No feature differs"):
        quickly(table * 0, labels)


def test_folds_and_samples_keep_every_class():
    table, _ = study(count=1000)
    players, _ = select_eligible(
        table, pd.Series(["rare"] * 7 + ["common"] * 993, table.index), "type", None, 0
    )
    tests = [test for _, test in players.folds()]
    assert sorted(np.concatenate(tests)) == list(range(1000))
    assert all(len(test) == 200 and players.labels[test].sum() in (1, 2) for test in tests)
    assert players.at_most(100).sizes.tolist() == [93, 7]
    assert players.at_most(100, in_proportion=True).sizes.tolist() == [94, 6]


def test_wilson_interval():
    assert wilson(25, 36) == pytest.approx((0.5314, 0.82), abs=5e-5)
    for right in (0, 3, 10):
        assert wilson(right, 10) == pytest.approx(tuple(binomtest(right, 10).proportion_ci(method="wilson")))


@pytest.mark.parametrize(
    ("sizes", "rates"), [([19, 17], [0.8, 0.6]), ([200, 8], [0.9, 0.5]), ([10] * 4, [0.3] * 4)]
)
def test_the_interval_of_balanced_accuracy_covers_the_truth(sizes, rates):
    draws = np.random.default_rng(0).binomial(sizes, rates, (1000, len(sizes)))
    intervals = np.array([balanced_accuracy(right, sizes)["interval"] for right in draws])
    assert 0.92 <= np.mean((intervals[:, 0] <= np.mean(rates)) & (np.mean(rates) <= intervals[:, 1])) <= 0.99
