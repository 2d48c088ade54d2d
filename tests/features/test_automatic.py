"""What is, and is not, made into a feature without being asked for."""

import numpy as np
import pandas as pd
import pytest

from playtype import Study
from playtype.api.measuring import measure
from playtype.features.automatic import counts
from playtype.features.engine.runner import Runner
from playtype.program.compiler import compile_program


@pytest.fixture(scope="module")
def log():
    rng, size = np.random.default_rng(0), 1200
    player, level = np.arange(size) // 60, np.arange(size) // 20 % 3 + 1
    event = rng.choice(["jump", "run", "it's"], size).astype(object)
    event[::20] = [f"start_level{n}" for n in level[::20]]
    columns = {"player": player, "level": level, "event": event, "time": rng.exponential(3, size).cumsum()}
    columns |= {
        "speed": rng.normal(size=size),
        "distance": np.where(rng.random(size) < 0.1, 999999, rng.random(size)),
    }
    columns |= {
        "item_id": rng.integers(99, size=size),
        "row": np.arange(size),
        "age": player % 7,
        "constant": 1,
    }
    columns |= {"sent": 1.7e9 + rng.random(size), "game_time": rng.random(size).cumsum(), "chat": "hello"}
    return pd.DataFrame(columns)


def test_only_measurements_are_summarised(log):
    table = Study.from_events(log).features().set_index("player")
    assert {name for name in table if name.startswith("mean_")} == {"mean_speed", "mean_distance"}
    real = (
        log[log["distance"] < 999999].groupby(["player", "level"])["distance"].mean().groupby("player").mean()
    )
    np.testing.assert_allclose(table["mean_distance"][real.index.astype(str)], real)


def test_counts_shares_and_transitions(log):
    table = Study.from_events(log).features("segment").query("player == '3'")
    own = log[log["player"] == 3]
    events = own.groupby("level")["event"]
    assert table["count_start_level"].tolist() == [1, 1, 1]
    assert table["share_it's"].tolist() == events.apply(lambda e: (e == "it's").mean()).tolist()
    assert (
        table["jump_then_run"].tolist()
        == events.apply(lambda e: ((e.shift() == "jump") & (e == "run")).mean()).tolist()
    )
    assert table["variety"].tolist() == events.nunique().tolist()
    assert table["active_seconds"].sum() == pytest.approx(np.ptp(own["time"]))


def test_kinds_are_read_from_the_expressions(log):
    info = measure(Study.from_events(log)._inputs).tables.info
    names = [
        "count_jump",
        "share_jump",
        "jump_then_run",
        "active_seconds",
        "typical_pause",
        "variety",
        "segments_played",
        "mean_speed",
    ]
    kinds = ["count", "share", "transition", "duration", "pace", "variety", "progress", "measure"]
    assert [info[name].kind for name in names] == kinds


def test_own_features_replace_them_unless_asked(log):
    study = Study.from_events(log, features={"events": "count_if(speed > 0)"})
    assert list(study.features())[:2] == ["player", "events"]
    assert "share_jump" not in study.features()
    both = study.with_options(auto=True, exclude=["*RUN*", "sessions_played"]).features()
    assert both["events"].equals(study.features()["events"])
    assert "share_jump" in both
    assert not [name for name in both if "run" in name or name == "sessions_played"]


def test_rare_names_past_the_limit_are_said_to_be_left_out(log, monkeypatch):
    monkeypatch.setattr(counts, "MAX_EVENT_NAMES", 2)
    measured = measure(Study.from_events(log)._inputs)
    assert sum(name.startswith("count_") for name in measured.tables.players) == 2
    assert "only the commonest 2" in measured.account["notices"][-1]


def test_studies_share_their_compiled_code(log):
    def sources(events):
        program = compile_program(measure(Study.from_events(events)._inputs).program.definitions)
        return {kernel.source for kernel in Runner(program, 10**6)._plan.kernels}

    other = log.assign(
        event=log["event"].str.upper() + (log["row"] % 9).astype(str).where(log["row"] % 20 > 0, ""),
        extra=-log["speed"],
    )
    assert sources(other) == sources(log)
