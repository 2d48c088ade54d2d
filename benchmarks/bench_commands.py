"""Start-up, first-run compiling, and whole commands on the demos and on real logs."""

import os
import tempfile
from pathlib import Path

from harness import SHARED, run_command

DATA = SHARED / "data"


def cases(folder):
    yield "`--help`", ["--help"]
    yield "`demo`, with nothing compiled", ["demo", "-o", folder / "demo"]
    yield "`demo`", ["demo", "-o", folder / "demo"]
    yield "`features` on the demo's 80 XML files", ["features", folder / "demo"]
    yield "`classify` on them", ["classify", folder / "demo", folder / "demo/logs"]
    yield "`export`", ["export", folder / "demo", "--to", "csharp"]
    yield "`demo maze`, the first time", ["demo", "maze", "-o", folder / "maze"]
    yield "`demo maze`", ["demo", "maze", "-o", folder / "maze"]
    yield "`rules --method paper` on its 100 players", ["rules", folder / "maze", "--method", "paper"]
    if DATA.is_dir():
        out = ["-o", folder / "out"]
        pyrates = ["--players", DATA / "pyrates/students.csv", "--label", "post_score > 5"]
        pisa = ["--players", DATA / "pisa/students.csv", "--label", "correct"]
        table = ["--table", DATA / "opengamedata/jowilder_table.tsv.gz"]
        yield "`analyze` Pyrates (24,130 events)", ["analyze", DATA / "pyrates", *pyrates, *out]
        yield "`analyze` PISA (313,539 events, 16,763 players)", ["analyze", DATA / "pisa", *pisa, *out]
        yield "`analyze` Jo Wilder (3,000 x 3,553)", ["analyze", *table, *out]
        yield "The same with `--method paper`", ["analyze", *table, "--method", "paper", *out]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        caches = {"NUMBA_CACHE_DIR": f"{scratch}/numba", "PLAYTYPE_CACHE": f"{scratch}/kernels"}
        print("| Command | Seconds | Peak GiB |\n|---|---|---|")
        for name, arguments in cases(Path(scratch)):
            seconds, gib = run_command(*arguments, env=os.environ | caches)
            print(f"| {name} | {seconds:.2f} | {gib:.2f} |", flush=True)
