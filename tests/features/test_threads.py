"""Studies that run side by side in threads get the features that one thread would."""

import importlib.util
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from unittest import mock

import pandas as pd

from playtype import Study
from playtype.features.engine import kernels, runner
from playtype.program import ops

LOG = pd.DataFrame({"player": list("aabbb"), "event": ["hit", "miss", "hit", "hit", "miss"], "x": range(5)})
# The averages share a kernel, within a study and between studies.
FEATURES = [
    {"x_mean": "avg(x)", "y_mean": "avg(y)"},
    {"x_mean": "avg(x)", "hits": "count(*) filter (where event like 'h%')"},
]
TIMEOUT_SECONDS = 60


def new_study(features):
    return Study.from_events(LOG.assign(y=LOG["x"] ** 2), features=features)


def test_threads_load_each_kernel_once_and_agree_with_one_thread(tmp_path, monkeypatch, frequent_switches):
    expected = [new_study(features).features() for features in FEATURES]
    monkeypatch.setenv("PLAYTYPE_CACHE", str(tmp_path))
    monkeypatch.setattr(runner, "FEWEST_EVENTS_TO_COMPILE", 0)
    kernels._compiled.cache_clear()
    studies = [new_study(features) for features in FEATURES * 3]

    # Reading takes each thread a different time, so they meet again just before their kernels.
    together, run_plan = Barrier(len(studies), timeout=TIMEOUT_SECONDS), runner.Plan.__call__

    def run_plan_together(*arguments):
        together.wait()
        return run_plan(*arguments)

    monkeypatch.setattr(runner.Plan, "__call__", run_plan_together)
    load = mock.Mock(wraps=importlib.util.spec_from_file_location)
    monkeypatch.setattr(importlib.util, "spec_from_file_location", load)
    with ThreadPoolExecutor(len(studies)) as pool:
        tables = list(pool.map(Study.features, studies))

    for table, alone in zip(tables, expected * 3, strict=True):
        pd.testing.assert_frame_equal(table, alone, check_exact=True)
    loaded = [call.args[1] for call in load.call_args_list if call.args[0].startswith("playtype_kernel")]
    assert loaded and sorted(loaded) == sorted(tmp_path.glob("*.py"))


def test_kernels_run_at_the_same_time(monkeypatch):
    both_running = Barrier(2, timeout=TIMEOUT_SECONDS)
    load = kernels._interpreted

    def load_waiting_kernel(source):
        def kernel(*arguments):
            both_running.wait()
            load(source)(*arguments)

        return kernel

    monkeypatch.setattr(kernels, "_interpreted", load_waiting_kernel)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(Study.features, [new_study({"total": "sum(x)"}) for _ in range(2)])
    assert first["total"].tolist() == second["total"].tolist() == [1, 9]


def test_threads_that_build_one_expression_get_the_same_nodes(frequent_switches):
    start = Barrier(4, timeout=TIMEOUT_SECONDS)

    def build(_):
        start.wait()
        return [ops.call("add", ops.input_("raced"), ops.const(n + 0.5)) for n in range(10_000)]

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(build, range(4))
    assert all(nodes == first for nodes in others)
