"""Runs every benchmark, or those named: ``python benchmarks/run.py [features live ...]``."""

import subprocess
import sys
from pathlib import Path

scripts = [
    path for pattern in ("bench_*.py", "quality_*.py") for path in sorted(Path(__file__).parent.glob(pattern))
]
failed = []
for script in scripts:
    if not sys.argv[1:] or {script.stem, script.stem.partition("_")[2]} & set(sys.argv[1:]):
        print(f"\n## {script.stem}\n", flush=True)
        if subprocess.run([sys.executable, script]).returncode:
            failed.append(script.name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
