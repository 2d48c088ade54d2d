"""Spark on one machine against the local engine, start-up included: the price of the cluster path."""

import tempfile
from pathlib import Path

from harness import run_command, show
from simulated import telemetry

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "log.parquet"
        telemetry(5_000_000, 25_000).write_parquet(str(log))
        engines = {"playtype": [], "On Spark, local[2]": ["--engine", "spark", "--master", "local[2]"]}
        run_command("features", log, "-o", Path(scratch) / "warm.parquet")
        times = {
            name: run_command("features", log, *flags, "-o", Path(scratch) / f"{number}.parquet")[0]
            for number, (name, flags) in enumerate(engines.items())
        }
        show("Automatic features of 5 million events, from Parquet to Parquet", times)
