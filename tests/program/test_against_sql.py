"""Generated studies give the same values from hand-built SQL, the plain step and the Numba step."""

from itertools import groupby

import duckdb
import generated
import numpy as np
import pandas as pd
import pytest

from playtype.features.collect import Pieces, combined
from playtype.features.engine import runner
from playtype.program.compiler import compile_program

MACROS = """
create macro fin(x) as case when isfinite(x) then x end;
create macro remainder(a, b) as case when b <> 0 then a::double % b::double end;
create macro root(x) as case when x >= 0 then sqrt(x) end;
create macro natural_log(x) as case when x > 0 then ln(x) end;
"""
IN_SESSION = "over (partition by player, session order by place)"
IN_PLAY = "over (partition by player order by place)"


@pytest.fixture(scope="module")
def database():
    with duckdb.connect(config={"threads": 1}) as connection:
        # Each history column is one more layer of the query, which the optimiser would take long over.
        connection.execute(MACROS + "pragma disable_optimizer")
        yield connection


def from_sql(database, study, events):
    database.register("events", pd.DataFrame(events).reset_index(names="place"))
    definitions = study.definitions
    layers = [
        f"select * replace (last_value(segment ignore nulls) {IN_SESSION} as segment) from events",
        f"select * from before where {study.where}",
        f"select *, time - lag(time) {IN_SESSION} as pause from before",
        f"select *, row_number() {generated.SO_FAR} as step from before",
        f"select *, case when pause <= {definitions.idle_gap} then pause end as gap from before",
        f"""select * from before
            qualify count(*) filter (where step = 1) {IN_PLAY} <= {definitions.first_segments or 1e9}
            and coalesce(sum(gap) {IN_PLAY}, 0) <= {definitions.first_seconds or 1e9}""",
        *(f"select *, {sql} as h{number} from before" for number, sql in enumerate(study.columns, 1)),
        f"select *, ({study.context}) is not true as counted from before",
    ]
    query = layers[0]
    for layer in layers[1:]:
        query = layer.replace("from before", f"from ({query})")
    features = ", ".join(f"({sql})::double as {name}" for name, sql in study.features.items())
    keys = "player, session, coalesce(segment, '') as segment"
    return database.sql(
        f"select {keys}, {features} from ({query}) group by all order by player, max(place)"
    ).df()


def from_program(study, events, size):
    batches = [
        generated.batch_of(list(own)) for _, own in groupby(events, lambda event: event["player"] < "p3")
    ]
    pieces = Pieces(list(study.features))
    for segments in runner.Runner(compile_program(study.definitions), size).segments(batches):
        pieces.add(segments.keys(), segments.values)
    return pieces.table()


def assert_same(study, ours, expected):
    keys = ["player", "session", "segment"]
    assert ours[keys].to_numpy().tolist() == expected[keys].to_numpy().tolist()
    for name, feature in study.definitions.features.items():
        np.testing.assert_allclose(ours[name], expected[name], rtol=1e-12, atol=1e-12, err_msg=feature.expr)


@pytest.mark.parametrize("seed", range(60))
def test_plain_step_equals_sql(database, seed):
    study, events = generated.study(seed), generated.log(seed)
    assert_same(study, from_program(study, events, 0), from_sql(database, study, events))


@pytest.mark.parametrize("seed", range(100, 105))
def test_numba_step_equals_sql_and_plain_step(database, seed):
    study, events = generated.study(seed), generated.log(seed)
    compiled = from_program(study, events, runner.FEWEST_EVENTS_TO_COMPILE)
    assert_same(study, compiled, from_sql(database, study, events))
    pd.testing.assert_frame_equal(compiled, from_program(study, events, 0), check_exact=True)


def test_cutting_a_batch_into_pieces_changes_nothing(monkeypatch):
    study, events = generated.study(7), generated.log(7, players=10)
    whole = from_program(study, events, 0)
    monkeypatch.setattr(runner, "_MAX_CELLS", 30)
    pd.testing.assert_frame_equal(from_program(study, events, 0), whole, check_exact=True)


@pytest.mark.parametrize("over", generated.OVERS)
def test_a_players_value_equals_pandas(over):
    rng = np.random.default_rng(0)
    player = np.sort(rng.integers(30, size=200))
    values = np.where(rng.random((3, 200)) < 0.4, np.nan, rng.normal(size=(3, 200)))
    bounds = np.append(np.unique(player, return_index=True)[1], 200)
    expected = pd.DataFrame(values.T).groupby(player).agg(over)
    np.testing.assert_allclose(combined(values, [over] * 3, bounds).T, expected, atol=1e-12)
