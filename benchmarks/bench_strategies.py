"""The strategy finder's speed beside other ways to choose k, and at a million players."""

import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import best_of, show
from quality_strategies import blobs
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

from playtype import StrategyFinder

NUMBERS = range(2, 9)
WEKA = Path("/usr/share/java/weka.jar")


def players(count):
    return blobs(np.random.default_rng(0), count, 4)[0]


def silhouette_search(X):
    """Chooses k by the silhouette of a sample, since that of all rows would take hours."""
    labelings = [KMeans(k, random_state=0).fit_predict(X) for k in NUMBERS]
    return max(labelings, key=lambda labels: silhouette_score(X, labels, sample_size=2000, random_state=0))


def bic_search(X):
    """Chooses k by BIC, with diagonal covariances, which are quicker than the default."""
    models = [GaussianMixture(k, covariance_type="diag", random_state=0).fit(X) for k in (1, *NUMBERS)]
    return min(models, key=lambda model: model.bic(X)).predict(X)


def weka_seconds(X):
    """Times X-means less a one-cluster run, so that starting Java and reading the file do not count."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "players.arff")
        columns = "".join(f"@attribute f{column} numeric\n" for column in range(X.shape[1]))
        np.savetxt(path, X, "%.4f", ",", header=f"@relation players\n{columns}@data", comments="")

        def run(*options):
            command = ["java", "-Xmx2g", "-cp", WEKA, *options, "-t", path]
            return lambda: subprocess.run(command, check=True, capture_output=True)

        seconds = best_of(
            {
                "whole": run("weka.clusterers.XMeans", "-L", "2", "-H", "8"),
                "reading": run("weka.clusterers.FarthestFirst", "-N", "1"),
            },
            repeats=1,
        )
    return seconds["whole"] - seconds["reading"]


def main():
    StrategyFinder().fit(players(300))
    print("| Players | Seconds | Peak memory of the process, MiB |\n|---|---|---|")
    for count in (250_000, 500_000, 1_000_000):
        X = players(count)
        taken = best_of({count: lambda X=X: StrategyFinder().fit(X)}, repeats=2)[count]
        print(f"| {count:,} | {taken:.3g} | {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} |")

    X = players(200_000)
    seconds = best_of(
        {
            "playtype": lambda: StrategyFinder().fit(X),
            "k-means with a silhouette search": lambda: silhouette_search(X),
            "Gaussian mixtures with BIC": lambda: bic_search(X),
        },
        repeats=1,
    )
    if WEKA.exists() and shutil.which("java"):
        seconds["Weka's X-means"] = weka_seconds(X)
    show("Finding strategies among 200,000 simulated players with 19 features", seconds)


if __name__ == "__main__":
    main()
