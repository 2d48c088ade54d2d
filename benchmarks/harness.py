"""Timing that the benchmarks share."""

import subprocess
import sys
import time
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
"""Real data and planted problems, which are not part of the project."""


def best_of(contenders, repeats=3):
    """Run each contender in turn, ``repeats`` times over, and give each one's best wall time."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(repeats):
        for name, work in contenders.items():
            started = time.perf_counter()
            work()
            best[name] = min(best[name], time.perf_counter() - started)
    return best


def show(title, seconds, ours="playtype", unit="Seconds"):
    """Print times as a Markdown table, with how many times longer each takes than ``ours``."""
    print(f"\n{title}\n\n| | {unit} | Against {ours} |\n|---|---|---|")
    for name, taken in seconds.items():
        print(f"| {name} | {taken:.3g} | {taken / seconds[ours]:.2f}x |", flush=True)


def run_command(*arguments, **options):
    """Run ``playtype`` in a process of its own. Gives its wall time, and its peak memory in GiB."""
    # A child's peak starts from its parent's, so a small process stands in between.
    watcher = (
        "import resource, subprocess, sys, time; started = time.perf_counter()\n"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
        "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20)"
    )
    command = [sys.executable, "-c", watcher, sys.executable, "-m", "playtype", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return tuple(map(float, done.stdout.split()))
