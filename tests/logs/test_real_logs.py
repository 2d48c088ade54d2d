"""Published logs, read with no settings, against plain pandas."""

import ast
import json
from collections import Counter

import pandas as pd
import pytest
from logfiles import Read

from playtype.logs.log import open_log
from playtype.players.reading import read_people
from playtype.players.ready_table import read_table
from playtype.study.schema import LogMapping, PlayersSettings


def test_pyrates(data):
    frame = pd.concat(pd.read_csv(path, dtype=str) for path in sorted(data.glob("pyrates/session_*.csv")))
    frame = frame.drop_duplicates("_id").assign(
        at=lambda f: pd.to_datetime(f._date, utc=True, format="ISO8601")
    )
    frame = frame.sort_values(["_student", "at"], kind="stable")
    read = Read([data / "pyrates"], ["_duration"])
    assert read.left_out == {"repeated id": 103}
    assert read["player"] == frame._student.tolist()
    assert (
        read["event"]
        == (frame._type.str.split("/").str[-1] + "-" + frame._object_id.str.split("/").str[-1]).tolist()
    )
    assert read["segment"] == frame._level.str.strip('[]"').tolist()
    assert sum(filter(None, read["_duration"])) == pytest.approx(
        frame._duration.str.strip("PTS").astype(float).sum()
    )
    players = pd.Index(frame._student.unique())
    people = read_people(
        data / "pyrates/students.csv", PlayersSettings(label="post_score > 5"), players, "_student"
    )
    assert people.label.count() == 93
    passed = pd.read_csv(data / "pyrates/students.csv").query("post_score > 5")._student
    assert set(players[people.label == "true"]) == set(passed) & set(players)


def test_pisa(data):
    with open_log([data / "pisa"], LogMapping()).read() as events:
        names = Counter(
            b.texts["event"].names[code] for b in events.batches() for code in b.texts["event"].codes.tolist()
        )
    assert names == pd.read_csv(data / "pisa/events.csv.gz").action.value_counts().to_dict()


def test_hanabi(data):
    frame = pd.read_csv(data / "hanabi/moves.csv.gz", dtype={"player": str, "game": str})
    read = Read([data / "hanabi"], ["turn"])
    assert (read.log.mapping.session, read.log.mapping.order, read.events.session_order) == (
        "game",
        "turn",
        "position",
    )
    expected = frame.set_index(["player", "game", "turn"]).action.to_dict()
    assert {(row["player"], row["session"], row["turn"]): row["event"] for row in read.rows} == expected


@pytest.mark.parametrize(("game", "parse"), [("waves", json.loads), ("magnet", ast.literal_eval)])
def test_open_game_data(data, game, parse):
    path = data / f"opengamedata/{game}_events.tsv.gz"
    frame = pd.read_csv(path, sep="\t", dtype={"session_id": str}).sort_values(
        ["session_id", "index", "timestamp"]
    )
    payloads = list(map(parse, frame.event_data))
    read = Read([path])
    assert read["player"] == frame.session_id.tolist()
    assert read["segment"] == [str(payload["level"]) for payload in payloads]
    names = zip(frame.event_name, payloads, strict=True)
    assert read["event"] == [
        payload["event_custom"] if name.startswith("CUSTOM") else name for name, payload in names
    ]


def test_xapi(data):
    statements = [
        each for path in data.glob("xapi/statements/*.json") for each in json.loads(path.read_text())
    ]
    read = Read([data / "xapi"], ["result.extensions.value"])
    assert Counter(read["player"]) == Counter(statement["actor"]["name"] for statement in statements)
    extensions = [
        pair for each in statements for pair in each.get("result", {}).get("extensions", {}).items()
    ]
    values = [float(value) for key, value in extensions if key.endswith("/value")]
    assert sorted(value for value in read["result.extensions.value"] if value is not None) == sorted(values)


def test_cowley(data):
    read = Read([data / "cowley"], ["x"], player="file.stem", event="'move'", order=["level", "move"])
    assert read["x"] == pd.read_csv(data / "cowley/moves.csv").sort_values(["level", "move"]).x.tolist()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("opengamedata/crystal_table.csv", {"comment": "#", "index_col": "sessionID"}),
        ("tables/churn.csv", {}),
        ("tables/vote.csv", {}),
    ],
)
def test_tables(data, name, options):
    table, expected = read_table(data / name), pd.read_csv(data / name, **options)
    pd.testing.assert_frame_equal(
        table.reset_index(drop=True), expected.reset_index(drop=True), check_dtype=False
    )
