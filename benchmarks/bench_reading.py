"""Reading simulated logs into ordered batches, beside what other tools take to load the same files.

python benchmarks/bench_reading.py [EVENTS]
python benchmarks/bench_reading.py --large    # 5 and 50 million shuffled events: time and peak memory
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from harness import best_of, show

from playtype.logs.log import open_log
from playtype.study.schema import LogMapping

FIELDS = [f"x{number}" for number in range(14)]
EVENTS_EACH = 200


def simulate(rows, seed=0):
    """The events with these numbers, of a log in which each player's events are together and in order."""
    random = np.random.default_rng(seed)
    names = pa.array([f"action_{number}" for number in range(40)])
    return pa.table(
        {
            "player": pc.binary_join_element_wise(
                "player", pa.array(rows // EVENTS_EACH).cast("string"), "_"
            ),
            "level": rows % EVENTS_EACH // 50,
            "event": names.take(random.integers(0, len(names), len(rows))),
            "time": 1.7e9 + rows * 0.25,
            **{name: random.integers(0, 20, len(rows)) for name in FIELDS},
        }
    )


def with_payload(table):
    score, speed = (table[name].cast("string") for name in FIELDS[:2])
    payload = pc.binary_join_element_wise('{"score": ', score, ', "speed": ', speed, "}", "")
    return table.drop_columns(FIELDS).append_column("data", payload)


def read(path, numbers):
    with open_log([path], LogMapping()).read(numbers=numbers) as events:
        return sum(len(batch) for batch in events.batches())


def parquet(folder, count):
    for title, rows in {
        "in order": np.arange(count),
        "shuffled": np.random.default_rng(0).permutation(count),
    }.items():
        pq.write_table(simulate(rows), path := folder / "log.parquet")
        times = best_of(
            {
                "playtype": lambda: read(path, FIELDS),
                "DuckDB": lambda: duckdb.sql(f"from '{path}' order by player, time").to_arrow_table(),
                "Polars": lambda: pl.read_parquet(path).sort("player", "time"),
            },
            repeats=2,
        )
        show(f"Read and order {count:,} events with 14 numeric fields from Parquet, {title}", times)


def payloads(folder, count):
    pyarrow.csv.write_csv(with_payload(simulate(np.arange(count))), path := folder / "log.csv")
    score = pl.col("data").str.json_path_match("$.score").cast(float)
    times = best_of(
        {
            "playtype": lambda: read(path, ["data.score"]),
            "DuckDB": lambda: duckdb.sql(
                f"select * replace ((data ->> 'score')::double as data) from '{path}'"
            ).to_arrow_table(),
            "Polars": lambda: pl.scan_csv(path).with_columns(score).collect(),
            "pandas": lambda: [
                json.loads(text)["score"] for text in pd.read_csv(path, engine="pyarrow")["data"].tolist()
            ],
        },
        repeats=1,
    )
    show(f"Read {count:,} events and one field of a JSON payload from CSV", times)


def small_files(folder, count=2_000):
    (folder := folder / "small").mkdir()
    table = simulate(np.arange(count * EVENTS_EACH))
    for number in range(count):
        pyarrow.csv.write_csv(table.slice(number * EVENTS_EACH, EVENTS_EACH), folder / f"{number}.csv")
    times = best_of(
        {
            "playtype": lambda: read(folder, FIELDS),
            "DuckDB": lambda: duckdb.sql(
                f"from read_csv('{folder}/*.csv', union_by_name=true)"
            ).to_arrow_table(),
            "pandas": lambda: pd.concat(map(pd.read_csv, folder.iterdir())),
        },
        repeats=1,
    )
    show(f"Read {count:,} CSV files of {EVENTS_EACH} events", times)


def large(folder):
    print(
        "\nShuffled events with 14 numeric fields\n\n| Events | Players | Seconds | Peak GiB "
        "|\n|---|---|---|---|"
    )
    for count in (5_000_000, 50_000_000):
        path = folder / "large.parquet"
        # Linux hands a process's peak memory on to its children, so the log is made in one of its own.
        subprocess.run([sys.executable, __file__, "--write", path, str(count)], check=True)
        print(f"| {count:,} | {count // EVENTS_EACH:,} |", end=" ", flush=True)
        subprocess.run([sys.executable, __file__, "--read", path], check=True)


def write_shuffled(path, count):
    parts = np.array_split(np.random.default_rng(0).permutation(count), count // 1_000_000)
    with pq.ParquetWriter(path, simulate(np.arange(1)).schema) as writer:
        for seed, rows in enumerate(parts):
            writer.write_table(simulate(rows, seed))


def main(first="5000000", *rest):
    if first == "--write":
        write_shuffled(rest[0], int(rest[1]))
    elif first == "--read":
        started = time.perf_counter()
        read(rest[0], FIELDS)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{time.perf_counter() - started:.3g} | {peak:.2f} |")
    else:
        with tempfile.TemporaryDirectory() as folder:
            if first == "--large":
                large(Path(folder))
            else:
                parquet(Path(folder), int(first))
                payloads(Path(folder), int(first))
                small_files(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
