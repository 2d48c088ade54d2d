"""Timing that the benchmarks share."""

import time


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
