import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score

from playtype import PlaytypeError, Study
from playtype.api.measuring import match_people, measure
from playtype.features.tables import FeatureInfo, FeatureTables
from playtype.players.people import People
from playtype.strategies.discover import discover

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def ready(values):
    table = pd.DataFrame(values).rename(columns=lambda name: name if isinstance(name, str) else f"f{name}")
    table.index = [f"player{row:04}" for row in range(len(table))]
    return FeatureTables(table, {name: FeatureInfo(name, name) for name in table})


def checked(tables, people=None, **options):
    found = discover(tables, people, **options)
    summary = found.summary
    assert json.loads(text := json.dumps(summary, allow_nan=False)) == summary
    assert "player0" not in text
    parts = [*summary["strategies"], *filter(None, [summary["early_quitters"]])]
    assert found.assignments["strategy"].value_counts().to_dict() == {
        part["name"]: part["size"] for part in parts
    }
    assert found.assignments.index.equals(tables.players.index)
    return found


@pytest.fixture(scope="module")
def three():
    y = np.repeat([0, 1, 2], [40, 30, 20])
    X = np.random.default_rng(0).normal(20, 1, (90, 8))
    X[:, :3] += 6 * np.eye(3)[y]
    return ready(X), y


@pytest.mark.parametrize("method", ["default", "paper"])
def test_figures_agree_with_pandas(three, method):
    tables, y = three
    found = checked(tables, method=method)
    assert adjusted_rand_score(y, found.assignments["strategy"]) == 1
    assert sorted(found.summary["features"]) == ["f0", "f1", "f2"]
    assert [one["name"] for one in found.summary["strategies"]] == ["High f0", "High f1", "High f2"]
    for strategy in found.summary["strategies"]:
        own = tables.players[found.assignments["strategy"] == strategy["name"]]
        for feature in strategy["features"]:
            expected = own[feature["name"]].agg(["min", "max", "mean", "std"]).tolist()
            assert [feature[key] for key in ("min", "max", "mean", "sd")] == pytest.approx(expected)
            assert sum(feature["histogram"]) == len(own)
            assert (feature["mark"] == "++") == strategy["name"].endswith(feature["name"])


def test_renaming_reaches_every_sentence_and_a_restated_attribute_is_named(three):
    tables, y = three
    attributes = pd.DataFrame(
        {"condition": np.array([*"abc"])[y], "age": 20.0 + y + np.arange(90) % 5}, tables.players.index
    )
    people = People(attributes, {"condition": "nominal", "age": "numeric"})
    summary = checked(tables, people, names={"High f0": "Scouts"}).summary
    assert json.dumps(summary).count("High f0") == 1
    assert "Scouts" in summary["attributes"][1]["sentence"]
    assert summary["restated"] == ["condition"]
    with pytest.raises(PlaytypeError, match="name of its own"):
        discover(tables, names={"High f0": "High f1"})


def test_weights_and_k(three):
    tables, _ = three
    assert checked(tables, weights={"f0": 0, "f1": 0, "f2": 0}).summary["structure"] == "none"
    assert len(checked(tables, k=2).summary["sizes"]) == 2
    assert len(checked(tables, k=4, method="paper").summary["sizes"]) == 4
    with pytest.raises(PlaytypeError, match="Did you mean 'f1'"):
        discover(tables, weights={"ff1": 2})
    with pytest.raises(PlaytypeError, match="--k from 1 to 50"):
        discover(tables, k=100)


def simulated_counts(styles):
    random = np.random.default_rng(0)
    y = np.arange(300) % styles
    rates = 10 * np.where(np.arange(12) // 2 == y[:, None], 6, 1)
    return ready(random.poisson(rates * random.lognormal(0, 0.8, (300, 1)))), y


def test_how_people_play_is_told_from_how_much():
    tables, y = simulated_counts(styles=3)
    found = checked(tables)
    assert adjusted_rand_score(y, found.assignments["strategy"]) > 0.9
    assert found.summary["explained"]["amount"] < 0.1


def test_amount_of_play_alone_is_not_called_strategy():
    summary = checked(simulated_counts(styles=1)[0]).summary
    assert summary["structure"] == "continuum"
    assert "are not strategies" in summary["findings"][0]


def simulated_log(mixes):
    """Players quit at once or play up to six levels, each of which favours an event of its own."""
    random, rows = np.random.default_rng(0), []
    for player in range(150):
        for level in range(random.integers(1, 7) if player >= 30 else 1):
            mix = np.array(mixes[player % len(mixes)] + [1.0] * 6)
            mix[2 + level] = 6
            events = random.choice(
                ["sneak", "fight", *"abcdef"], 80 if player >= 30 else 1, p=mix / mix.sum()
            )
            rows += [(f"player{player:04}", level, event) for event in events]
    events = pd.DataFrame(rows, columns=["player", "level", "event"])
    events["time"] = random.exponential(3, len(events)).cumsum()
    return measure(
        Study.from_events(events, player="player", segment="level", event="event", time="time")._inputs
    ).tables


def test_a_log_gives_strategies_apart_from_progress_and_quitters():
    found = checked(simulated_log([[6, 1], [1, 6]]))
    names = found.assignments["strategy"]
    assert set(names[:30]) == {"Early quitters"}
    assert (set(names[30::2]), set(names[31::2])) == ({"More sneak"}, {"More fight"})
    assert found.summary["explained"]["progress"] < 0.05
    assert found.assignments["typicality"].isna().sum() == 30


def test_a_log_of_players_who_all_play_alike_has_no_strategies():
    assert checked(simulated_log([[3, 3]])).summary["structure"] == "none"


def test_written_features_are_centred_by_level_too():
    random = np.random.default_rng(0)
    players = np.repeat(np.arange(60), 1 + np.arange(60) % 5)
    level = pd.Series(players).groupby(players).cumcount()
    features = {name: random.normal(20 + 10 * level + 5 * (players % 2), 1) for name in ("jumps", "falls")}
    segments = pd.DataFrame({**features, "secrets": players == 7, "player": players, "segment": level})
    table = segments.drop(columns="segment").groupby("player").mean()
    activity = pd.DataFrame({"events": 100, "segments": np.bincount(players), "sessions": 1})
    info = {name: FeatureInfo(name, name, "count" if name == "secrets" else "measure") for name in table}
    found = checked(FeatureTables(table, info, segments, activity))
    assert adjusted_rand_score(table.index % 2, found.assignments["strategy"]) == 1


DEGENERATE = {
    "two players": [[1, 2], [3, 5]],
    "five players": np.arange(15).reshape(5, 3) ** 2 % 7,
    "constant": np.ones((20, 3)),
    "empty": np.full((6, 2), np.nan),
    "one column": np.arange(40) % 2 * 50 + np.arange(40) % 7,
    "identical quitters": np.vstack([np.zeros((30, 6)), np.random.default_rng(0).poisson(9, (25, 6))]),
    "wide": np.random.default_rng(0).poisson(3, (12, 400)),
    "infinite": {"a": [1, np.inf, 3, 4, -np.inf, 2], "b": [1e150, 2, 3, 4, 5, 6]},
    "text": {"a": np.arange(20), "b": np.arange(20) % 3, "note": [f"note {row}" for row in range(20)]},
    "only text": {"a": [*"xy"] * 15, "b": [*"pq"] * 15, "c": [*"uv", None] * 10},
}


@pytest.mark.parametrize("options", [{}, {"k": 2}, {"method": "paper"}], ids=str)
@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_tables(name, options):
    assert checked(ready(DEGENERATE[name]), **options).summary["findings"]


def test_one_player_is_refused():
    with pytest.raises(PlaytypeError, match="only one player"):
        discover(ready([[1, 2]]))


def test_pisa_strategies_found_without_the_label_predict_success(data):
    study = Study.from_files(data / "pisa/events.csv.gz", player="student", event="action")
    strategy = discover(measure(study._inputs).tables).assignments["strategy"]
    correct = pd.read_csv(data / "pisa/students.csv", index_col="student")["correct"].loc[strategy.index]
    assert (
        balanced_accuracy_score(correct, correct.groupby(strategy).transform("mean") > correct.mean()) >= 0.77
    )


def test_pyrates_strategies_are_not_progress_and_claim_no_learning(data, tmp_path):
    (path := tmp_path / "study.toml").write_text(
        f"""
        [log]
        files = ['{data}/pyrates/session_*.csv']
        player = "_student"
        event = ["_type", "_object_id"]
        time = "_date"
        segment = "_level"
        [players]
        file = '{data}/pyrates/students.csv'
        id = "_student"
        outcome = "post_score"
        baseline = "pre_score"
        """
    )
    study = Study.load(path)
    summary = discover(measure(study._inputs).tables, match_people(study._inputs)).summary
    assert len(summary["sizes"]) > 1
    assert summary["explained"]["progress"] < 0.25
    assert "no clear difference" in summary["outcome"]["sentence"]
