"""The tables' shapes, and which events reach them."""

import numpy as np
import pandas as pd
import pytest

from playtype import PlaytypeError, Study
from playtype.api.measuring import measure
from playtype.common import spill

LOG = pd.DataFrame(
    [
        ("b", "g1", "10", "photo", 0),
        ("a", "g1", "2", "photo", 0),
        ("a", "g1", "10", "walk", 10),
        ("a", "g1", None, "photo", 20),
        ("a", "g1", "2", "album_open", 30),
        ("a", "g2", "2", "album_help", 9000),
        ("a", "g2", "2", "walk", 9005),
    ],
    columns=["player", "session", "segment", "event", "time"],
)
EVENTS = {"n": "count(*)"}


def test_segments_are_in_play_order_and_revisits_resume():
    table = Study.from_events(LOG, features=EVENTS).features("segment")
    assert table.to_numpy().tolist() == [
        ["a", "g1", "10", 2],
        ["a", "g1", "2", 2],
        ["a", "g2", "2", 2],
        ["b", "g1", "10", 1],
    ]


def test_categories_average_over_their_types():
    study = Study.from_events(LOG, categories={"photo": ["photo", "album_*", "never", "!*help"]})
    assert study.features("segment")["photo"].tolist() == pytest.approx([1 / 3, 2 / 3, 0, 1 / 3])


def test_the_wide_table_is_missing_where_a_segment_was_not_played():
    table = Study.from_events(LOG, features={"n": {"expr": "count(*)", "over": "sum"}}).features(wide=True)
    assert list(table) == [
        "player",
        "n@2",
        "n@10",
        "segments_played",
        "sessions_played",
        "segments_per_session",
    ]
    np.testing.assert_array_equal(table.iloc[:, 1:], [[4, 2, 3, 2, 1.5], [np.nan, 1, 1, 1, 1]])


@pytest.mark.parametrize(
    ("options", "reason", "count", "players"),
    [
        ({"where": "segment <> '10'"}, "excluded by where", 3, 1),
        ({"first_segments": 1}, "after the start-of-play window", 5, 2),
        ({"first_seconds": 30}, "after the start-of-play window", 1, 2),
        ({"required_segments": [2, 10]}, "the player missed a required segment", 1, 1),
    ],
)
def test_events_left_out_are_counted(options, reason, count, players):
    account = measure(Study.from_events(LOG, features=EVENTS, **options)._inputs).account
    assert (account["left_out"][reason], account["events"], account["players"]) == (
        count,
        len(LOG) - count,
        players,
    )


def test_tables_that_spill_to_disk_are_the_same(monkeypatch):
    in_memory = measure(Study.from_events(LOG)._inputs).tables
    monkeypatch.setattr(spill, "MEMORY_BYTES", 0)
    on_disk = measure(Study.from_events(LOG)._inputs).tables
    pd.testing.assert_frame_equal(on_disk.players, in_memory.players)
    pd.testing.assert_frame_equal(on_disk.segments, in_memory.segments)


def test_a_whole_number_names_the_same_segment_with_or_without_a_point():
    log = pd.DataFrame({"player": "a", "event": "e", "level": ["1.0", "1", "1.10"], "version": "1.0"})
    features = {
        "first": "count_if(segment = '1.0')",
        "old": "count_if(version = '1.0' and version like '1.%')",
    }
    table = Study.from_events(log, features=features).features("segment")
    assert table.iloc[:, 2:].to_numpy().tolist() == [["1", 2, 2], ["1.10", 0, 1]]


def test_distinct_counts_stop_at_their_limit():
    log = pd.DataFrame({"player": "a", "event": "e", "x": np.arange(1500)})
    features = {"values": "count(distinct x)", "changes": "count(distinct running_count(x >= 0))"}
    assert Study.from_events(log, features=features).features().iloc[0, 1:3].tolist() == [1000, 1500]


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (LOG.assign(score=1), {"features": {"best": "max(scor)"}}, "features.best, character 5.*'score'"),
        (LOG, {"features": {"best": "max(nearr)"}, "fields": {"near": "time"}}, "'near'"),
        (LOG.drop(columns="time"), {"features": {"pause": "avg(gap)"}}, "features.pause.*no times"),
        (LOG, {"where": "event = 'none'"}, "No events are left"),
        (LOG, {"playr": "x"}, "Did you mean 'player'"),
    ],
)
def test_mistakes_are_named(log, options, message):
    with pytest.raises(PlaytypeError, match=message):
        Study.from_events(log, **options).features()
