"""Real logs, against the original game's output and plain pandas."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from playtype import Study
from playtype.api.measuring import measure

COWLEY = Path(__file__).parents[1] / "cowley.toml"


def test_the_maze_features_equal_the_original_games(data):
    ours = Study.load(COWLEY, logs=[data / "cowley/moves.csv"]).features("segment")
    expected = pd.read_csv(data / "cowley/expected_features.csv")
    assert ours["segment"].tolist() == expected.pop("level").astype(str).tolist()
    assert len(expected.columns) == 15
    # The game's own deviations are right to five decimals only, as pandas shows.
    deviations = pd.read_csv(data / "cowley/moves.csv").groupby("level")["lives"].std()
    np.testing.assert_allclose(ours["LivesSD"], deviations, rtol=0, atol=1e-12)
    np.testing.assert_allclose(ours["LivesSD"], expected.pop("LivesSD"), rtol=0, atol=5e-6)
    np.testing.assert_allclose(ours[expected.columns], expected, rtol=0, atol=1e-6)


def pyrates(data):
    files = sorted(data.glob("pyrates/session_*.csv"))
    log = pd.concat(pd.read_csv(file, dtype=str) for file in files)
    kept = log.drop_duplicates("_id")
    names = kept["_type"].str.split("/").str[-1] + "-" + kept["_object_id"].str.split("/").str[-1]
    return files, len(log), kept["_student"], names


def pisa(data):
    log = pd.read_csv(data / "pisa/events.csv.gz")
    return [data / "pisa/events.csv.gz"], len(log), log["student"], log["action"]


def hanabi(data):
    log = pd.read_csv(data / "hanabi/moves.csv.gz", dtype=str)
    return [data / "hanabi/moves.csv.gz"], len(log), log["player"], log["action"]


def waves(data):
    file = data / "opengamedata/waves_events.tsv.gz"
    log = pd.read_csv(file, sep="\t", dtype=str)
    custom = log["event_data"].map(lambda payload: json.loads(payload).get("event_custom"))
    return (
        [file],
        len(log),
        log["session_id"],
        custom.where(log["event_name"].str.startswith("CUSTOM"), log["event_name"]),
    )


@pytest.mark.parametrize("log", [pyrates, pisa, hanabi, waves])
def test_every_event_is_accounted_for_and_counted(data, log):
    files, lines, players, names = log(data)
    expected = pd.crosstab(players.to_numpy(), names.to_numpy())
    features = {name: {"expr": f"count_if(event = '{name}')", "over": "sum"} for name in expected}
    measured = measure(Study.from_files(files, features=features)._inputs)
    assert measured.account["events"] + sum(measured.account["left_out"].values()) == lines
    assert measured.tables.players.index.tolist() == expected.index.tolist()
    np.testing.assert_array_equal(measured.tables.players[expected.columns], expected)
