"""Whole commands on 5 and 50 million simulated events: wall time and peak memory."""

import shutil
import sys
import tempfile
from pathlib import Path

from harness import run_command
from simulated import telemetry

SIZES = {"5M events, 25,000 players": 5_000_000, "50M events, 250,000 players": 50_000_000}


def commands(folder, events):
    log, out = folder / "log.parquet", folder / "out"
    telemetry(events, events // 200).write_parquet(str(log))
    figures = {
        "features": run_command("features", log, "-o", folder / "features.parquet"),
        "analyze": run_command("analyze", log, "-o", out),
        "classify": run_command("classify", out, log, "-o", folder / "verdicts.parquet"),
    }
    print(f"{events:,} events: the report is {(out / 'report.html').stat().st_size / 1e6:.2f} MB", flush=True)
    shutil.rmtree(out)
    return figures


if __name__ == "__main__":
    shrink = int(sys.argv[1]) if sys.argv[1:] else 1
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch), 200_000)  # fills the compiler's cache
        small, large = (commands(Path(scratch), events // shrink) for events in SIZES.values())
    print(f"\n| Command | {' | '.join(SIZES)} | Ratio of times |\n|---|---|---|---|")
    for name in small:
        cells = [f"{seconds:.1f} s, {gib:.2f} GiB" for seconds, gib in (small[name], large[name])]
        print(f"| {name} | {' | '.join(cells)} | {large[name][0] / small[name][0]:.1f} |")
