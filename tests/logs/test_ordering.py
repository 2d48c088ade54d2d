"""The order of events, against SQL; in one batch or many, in memory or on disk."""

import pickle
import tempfile

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from logfiles import Read, rows_of

from playtype.common import spill
from playtype.common.errors import PlaytypeError
from playtype.logs.formats import frames
from playtype.logs.log import open_log
from playtype.logs.mapping import positions
from playtype.logs.ordering import event_store
from playtype.logs.ordering.sorting import stable_order
from playtype.study.schema import LogMapping


def simulate(seed, count=300):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "player": random.integers(0, 9, count).astype(str),
            "session": random.choice(["a", "b", "c"], count),
            "event": random.choice(["x", "y"], count),
            "time": 1.7e9 + random.integers(0, 40, count) / 4,
            "major": random.integers(8, 12, count).astype(str),
            "minor": random.integers(0, 3, count),
            "key": random.integers(0, count, count),
            "row": np.arange(count),
        }
    ).assign(rank=lambda frame: frame.session.map({"a": 10, "b": 9, "c": 11}))


@pytest.fixture(params=["whole", "pieces", "spilled"])
def storage(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr(frames, "TYPED_BLOCK_ROWS", 64)
        monkeypatch.setattr(positions, "_TABLE_ROWS", 64)
        monkeypatch.setattr(event_store, "BATCH_EVENTS", 50)
    if request.param == "spilled":
        monkeypatch.setattr(spill, "MEMORY_BYTES", 1000)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("keys", "order", "sessions"),
    [
        ({}, "min(time) over game, min(row) over game, time", "clock"),
        ({"time": ""}, "min(row) over game", "position"),
        (
            {"order": ["major", "minor"]},
            "min(time) over game, min(row) over game, major::int, minor, time",
            "clock",
        ),
        ({"session_order": "rank"}, "rank, time", "given"),
        ({"id": "key"}, "min(time) over game, min(row) over game, time", "clock"),
    ],
)
def test_order_equals_sql(storage, seed, keys, order, sessions):
    frame = simulate(seed)
    kept = frame.drop_duplicates(["player", "key"]) if "id" in keys else frame
    sql = f"select row from kept order by player, {order}, row".replace(
        "game", "(partition by player, session)"
    )
    read = Read(frame, ["row"], **keys)
    assert read["row"] == [row for (row,) in duckdb.sql(sql).fetchall()]
    assert read["event"] == frame.event[read["row"]].tolist()
    assert (read.events.session_order, sum(read.left_out.values())) == (sessions, len(frame) - len(kept))


def test_batches_hold_whole_players_and_can_be_read_again(storage):
    with open_log(simulate(0), LogMapping()).read(["row"]) as events:
        batches = list(events.batches())
        assert sum(len(set(batch.players)) for batch in batches) == 9
        assert all(batch.numbers["row"].dtype == np.float64 for batch in batches)
        assert all(batch.texts["event"].codes.dtype == np.int32 for batch in batches)
        assert rows_of(events.batches()) == rows_of(batches)


@given(
    st.lists(
        st.tuples(
            st.integers(-3, 3), st.floats(allow_nan=False, allow_infinity=False), st.integers(0, 2**62)
        ),
        min_size=1,
    )
)
def test_stable_order_equals_python(rows):
    order = stable_order([np.array(column) for column in zip(*rows, strict=True)])
    assert list(range(len(rows)) if order is None else order) == sorted(
        range(len(rows)), key=rows.__getitem__
    )


@pytest.mark.parametrize(
    "values", [[1, 127, -128], [1, 40_000, 2**40], [0.5, None, 2.0**24 + 1], [0.1, 1e300, 0]]
)
def test_numbers_are_kept_exactly(values):
    assert Read(pa.table({"player": ["a"] * 3, "event": ["e"] * 3, "x": values}), ["x"])["x"] == values


def test_missing_times_words_and_a_sequence_against_the_clock():
    frame = pd.DataFrame(
        {"player": "a", "event": list("wxyz"), "time": [5, None, 1, 9], "n": ["b10", "b9", "7", "10"]}
    )
    assert Read(frame)["event"] == list("ywxz")
    read = Read(frame.fillna(4), order="n")
    assert read["event"] == list("yzxw")
    assert "1 event was earlier by the clock" in read.notices


def test_a_counter_beside_the_time_breaks_ties():
    frame = pd.DataFrame({"player": "a", "event": list("xyz"), "time": [1, 1, 0], "seq": [3, 2, 1]})
    assert Read(frame)["event"] == list("zyx")


def test_the_two_steps_work_apart():
    frame = simulate(1)
    whole = Read(frame, ["row"], ["major"], id="key")
    mapper = pickle.loads(pickle.dumps(whole.log.mapper(["row"], ["major"])))
    raw = pa.Table.from_pandas(frame.assign(**{"file.position": frame.row}))
    mapped = pa.concat_tables([mapper.map(raw[150:]).events, mapper.map(raw[:150]).events])
    batches, left_out = event_store.to_batches(mapped, whole.log.clock)
    assert (rows_of(batches), left_out) == (whole.rows, whole.left_out)


def test_a_scratch_folder_that_cannot_be_written_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(spill, "MEMORY_BYTES", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with open_log(simulate(0), LogMapping()).read():
        assert not list(tmp_path.iterdir())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(PlaytypeError, match="TMPDIR"):
        Read(simulate(0))
