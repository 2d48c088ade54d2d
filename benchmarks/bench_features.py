"""The feature program against hand-written SQL and data-frame scripts, on 5 million simulated events."""

import json
import os
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
from harness import best_of, run_command, show
from simulated import maze_moves, telemetry

from playtype import Study

EVENTS = 5_000_000
MAZE = Path(__file__).parents[1] / "tests/cowley.toml"
MAZE_SQL = """
with moves as (
    select *, abs(x - ghost1_x) + abs(y - ghost1_y) as d1, abs(x - ghost2_x) + abs(y - ghost2_y) as d2
    from read_parquet($file)
), lagged as (
    select *, least(d1, d2) as near, lag(least(d1, d2)) over w as near0, lag(points) over w as points0,
           lag(dots) over w as dots0, lag(pills) over w as pills0, lag(lives) over w as lives0,
           lag(x) over w as x0, lag(y) over w as y0, hunting = 0 and lag(hunting) over w = 1 as ended,
           lag(d1 = 1 or d2 = 1, 7) over w and lag(lives, 2) over w >= lag(lives, 7) over w as was_close
    from moves window w as (partition by player, level order by move)
), hunts as (
    select *, max(case when ended then move end) over w as hunt
    from lagged window w as (partition by player, level order by move rows unbounded preceding)
)
select player, level,
    count(*) filter (hunting = 1 and points - points0 >= 100) as "A3",
    count(distinct hunt) filter (move - hunt between 1 and 10 and near < least(5, near0)) as "A4",
    avg(abs(x - (ghost1_x + ghost2_x) // 2) + abs(y - (ghost1_y + ghost2_y) // 2))
        filter (hunting = 1) as "C2.b",
    count(*) filter (was_close) as "C3",
    count(*) filter (hunting = 0 and dots = dots0 and pills = pills0 and lives = lives0) as "C5",
    count(*) filter (cherry = 1) as "CherryTime",
    arg_max(cycle, move) // max(move) as "D1",
    stddev(lives) as "LivesSD",
    count(*) filter (pills = 4 and move > 1 and dots < dots0) as "P3",
    max(move) as "Sp1",
    arg_max(cycle, move) as "Sp2",
    count(*) filter (lives > lives0) as "S2.a",
    count(*) filter (lives < lives0) as "S2.b",
    count(*) filter (abs(x - x0) > 10 and y = 9 and y0 = 9) as "S4",
    count(*) filter (pills < pills0) as "S5"
from hunts group by all order by player, level
"""


def maze(file):
    return Study.load(MAZE, logs=[file], player="player").features("segment")


def maze_sql(file):
    return duckdb.execute(MAZE_SQL, {"file": str(file)}).df()


def maze_features(folder):
    moves = maze_moves(EVENTS)
    for name, table in (
        ("in order", moves),
        ("shuffled", moves.take(np.random.default_rng(0).permutation(EVENTS))),
    ):
        pq.write_table(table, file := folder / f"{name}.parquet")
        np.testing.assert_allclose(
            maze(file).iloc[:, 3:], maze_sql(file).iloc[:, 2:].astype(float), rtol=1e-9
        )
        times = best_of(
            {"playtype": lambda file=file: maze(file), "DuckDB window SQL": lambda file=file: maze_sql(file)},
            5,
        )
        show(f"15 maze features from Parquet, {name}", times)
    command = ["features", MAZE, folder / "in order.parquet", "--player", "player"]
    for state in ("empty", "filled"):
        seconds, _ = run_command(*command, env=os.environ | {"PLAYTYPE_CACHE": str(folder / "cache")})
        print(f"\nThe whole command, in order, with the compiler's cache {state}: {seconds:.2f} s")


def counts(file, names):
    features = {f"event_{n}": {"expr": f"count_if(event = 'event_{n}')", "over": "sum"} for n in range(names)}
    features["score"] = "avg(payload.score)"
    return Study.from_files(
        file, player="user_id", event="event_name", segment="level", features=features
    ).features()


def counts_pandas(file):
    log = pd.read_csv(file, usecols=["user_id", "level", "event_name", "payload"], engine="pyarrow")
    log["score"] = [json.loads(payload)["score"] for payload in log["payload"].tolist()]
    table = log.groupby(["user_id", "event_name"]).size().unstack(fill_value=0)
    return table.assign(score=log.groupby(["user_id", "level"])["score"].mean().groupby("user_id").mean())


def counts_polars(file):
    log = pl.scan_csv(file).with_columns(
        score=pl.col("payload").str.json_decode(pl.Struct({"score": pl.Float64})).struct.field("score")
    )
    scores = log.group_by("user_id", "level").agg(pl.mean("score")).group_by("user_id").agg(pl.mean("score"))
    table, scores = pl.collect_all([log.group_by("user_id", "event_name").len(), scores])
    return table.pivot("event_name", index="user_id", values="len").fill_null(0).join(scores, "user_id")


def counts_duckdb(file):
    with duckdb.connect() as database:
        database.execute(
            """create table log as select user_id, level, event_name, (payload ->> 'score')::double as score
               from read_csv(?)""",
            [str(file)],
        )
        return database.sql(
            """from (pivot log on event_name using count(*) group by user_id) join (
               select user_id, avg(score) as score
               from (select user_id, avg(score) as score from log group by user_id, level) group by all
               ) using (user_id)"""
        ).df()


def event_counts(folder):
    few, many = folder / "40.csv", folder / "400.csv"
    telemetry(EVENTS, 10_000, 40).write_csv(str(few))
    telemetry(EVENTS, 10_000, 400).write_csv(str(many))
    expected = counts_pandas(few)
    np.testing.assert_allclose(counts(few, 40)[expected.columns], expected)
    scripts = {"pandas": counts_pandas, "Polars": counts_polars, "DuckDB": counts_duckdb}
    times = best_of(
        {
            "playtype": lambda: counts(few, 40),
            **{name: lambda s=script: s(few) for name, script in scripts.items()},
        },
        2,
    )
    show("40 event counts and a payload mean for 10,000 players, from CSV", times)
    times = best_of({"40 names": lambda: counts(few, 40), "400 names": lambda: counts(many, 400)})
    show("The same with more event names", times, ours="40 names")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        maze_features(Path(scratch))
        event_counts(Path(scratch))
