"""How often the strategy finder is right, on simulated problems with a known answer.

    python benchmarks/quality_strategies.py [--seeds N] [--first-seed N] [--only TEXT]

The 70 planted problems of the shared folder come first, where it is present.
"""

import argparse
import runpy
from collections import defaultdict
from functools import partial

import numpy as np
from harness import SHARED
from sklearn.metrics import adjusted_rand_score

from playtype import StrategyFinder

OUTLIER = -1


def centres(random, k, gap, width=4):
    """Returns well-spread points whose closest two are ``gap`` apart."""
    draws = random.uniform(-1, 1, (30, k, width))
    first, second = np.triu_indices(k, 1)
    closest = np.linalg.norm(draws[:, first] - draws[:, second], axis=2).min(axis=1)
    best = draws[closest.argmax()]
    return (best - best.mean(axis=0)) * gap / closest.max()


def overdispersed(random, means, shape):
    return random.poisson(means * random.gamma(shape, 1 / shape, means.shape)).astype(float)


def draw_labels(random, n, shares):
    return random.permutation(np.searchsorted(np.cumsum(shares) / np.sum(shares), (np.arange(n) + 0.5) / n))


def blobs(random, n, k, width=19, gap=6.0, shares=None):
    y = draw_labels(random, n, np.ones(k) if shares is None else shares)
    X = random.normal(size=(n, width))
    X[:, :4] += centres(random, k, gap)[y]
    return X, y


def counts(random, n, k, width=19, amount=0.0):
    y = draw_labels(random, n, np.ones(k))
    played = random.lognormal(0, amount, (n, 1))
    informative = overdispersed(random, played * 20 * np.exp(centres(random, k, 2.4))[y], 10)
    return np.hstack([informative, overdispersed(random, played * random.uniform(2, 30, width - 4), 3)]), y


def published(random, n, k, width=19):
    """Draws three groups with the ranges, means and spreads of Table 2 of Li et al. (2013)."""
    y = draw_labels(random, n, [22, 21, 24])
    low = np.array([[0, 14, 0, 4], [9, 11, 10, 1], [0, 9, 0, 1]])
    high = np.array([[6, 62, 15, 5], [13, 50, 15, 5], [9, 30, 12, 2]])
    mean = np.array([[2.5, 28.7, 7.7, 4.5], [10.6, 28, 12.6, 3], [2.8, 20.3, 5.2, 1.3]])
    sd = np.array([[2.4, 10.4, 5.3, 0.5], [1.1, 8.8, 1.5, 1.5], [3.1, 6, 4.6, 0.4]])
    noise = overdispersed(random, np.tile(random.uniform(2, 30, width - 4), (n, 1)), 3)
    return np.hstack([random.normal(mean[y], sd[y]).clip(low[y], high[y]), noise]), y


def published_whole(random, n, k):
    X, y = published(random, n, k)
    return X.round(), y


def unequal(random, n, k):
    return blobs(random, n, k, shares=np.linspace(1, 5, k))


def rare(random, n, k):
    return blobs(random, n, k, shares=[0.05] + [0.95 / (k - 1)] * (k - 1))


def correlated(random, n, k):
    """Draws groups whose irrelevant features follow two hidden factors."""
    X, y = blobs(random, n, k)
    X[:, 4:] += random.normal(size=(n, 2)) @ random.normal(0, 1.2, (2, 15))
    return X, y


def duplicated(random, n, k):
    X, y = blobs(random, n, k)
    near = X[:, [6, 6, 6, 7]] + random.normal(0, 0.2, (n, 4))
    return np.hstack([X, 60 * X[:, [0, 4, 4, 4, 5]], near]), y


def mostly_zero(random, n, k):
    """Draws groups with three events of their own each; the other features are rare in all."""
    y = draw_labels(random, n, np.ones(k))
    informative = random.poisson(np.where(np.repeat(np.arange(k), 3) == y[:, None], 6, 0.15))
    return np.hstack([informative, bursts(random, n, 12)[0]]), y


def outliers(random, n, k):
    X, y = blobs(random, n, k)
    outlying = random.permutation(n)[: round(0.03 * n)]
    X[outlying] += random.standard_t(2, (len(outlying), X.shape[1])) * 20
    y[outlying] = OUTLIER
    return X, y


def missing(random, n, k):
    X, y = blobs(random, n, k)
    return np.where(random.random(X.shape) < 0.1, np.nan, X), y


def one_group(X):
    return X, np.zeros(len(X), dtype=int)


def normal_noise(random, n, width):
    return one_group(random.normal(size=(n, width)))


def count_noise(random, n, width):
    return one_group(overdispersed(random, np.tile(random.uniform(0.2, 30, width), (n, 1)), 3))


def flat_noise(random, n, width):
    return one_group(random.random((n, width)))


def bursts(random, n, width):
    """Draws features that are zero for most players, each on its own."""
    sizes = overdispersed(random, np.tile(random.uniform(1, 15, width), (n, 1)), 3)
    return one_group(sizes * (random.random((n, width)) < random.uniform(0.05, 0.6, width)))


def scaled(random, n, width):
    """Draws one population, in which everyone's counts are scaled by how much they play."""
    played = random.lognormal(0, random.uniform(0.5, 1.3), (n, 1))
    means = played * random.uniform(1, 30, width)
    return one_group(overdispersed(random, means, random.choice([3, 10, 100])))


def factors(random, n, width):
    hidden = random.normal(size=(n, 3)) @ random.normal(0, 0.5, (3, width))
    return one_group(np.exp(hidden + random.normal(0, 0.4, (n, width))))


SIZES, NUMBERS, WIDTHS = (67, 300, 3000), (2, 3, 5), (5, 19, 60)
FAMILIES = {
    "Gaussian": (blobs, SIZES, (2, 4, 6, 7, 8)),
    "skewed counts": (counts, SIZES, (2, 4, 6, 7, 8)),
    "the paper's shape": (published, (67, 67, 67, 67, 300), (3, 3)),
    "the paper's shape, whole numbers": (published_whole, (67, 67, 300), (3, 3)),
    "closer groups (5 SDs)": (partial(blobs, gap=5.0), SIZES, NUMBERS),
    "unequal sizes": (unequal, SIZES, NUMBERS),
    "a rare 5% group": (rare, (120, 300, 3000), NUMBERS),
    "correlated features": (correlated, SIZES, NUMBERS),
    "duplicated features": (duplicated, SIZES, NUMBERS),
    "groups, scaled by amount of play": (partial(counts, amount=0.7), SIZES, NUMBERS),
    "mostly-zero counts": (mostly_zero, SIZES, NUMBERS),
    "outliers": (outliers, SIZES, NUMBERS),
    "10% missing": (missing, SIZES, NUMBERS),
    "more features than players": (partial(blobs, width=200), (50, 67, 150), NUMBERS),
    "one group: normal noise": (normal_noise, (20, *SIZES), WIDTHS),
    "one group: count noise": (count_noise, (20, *SIZES), WIDTHS),
    "one group: flat noise": (flat_noise, (20, *SIZES), WIDTHS),
    "one group: mostly zero": (bursts, (20, *SIZES), WIDTHS),
    "one population, scaled by amount of play": (scaled, (30, *SIZES), WIDTHS),
    "one population, three skewed factors": (factors, (30, *SIZES), WIDTHS),
}


def problems(seeds, only):
    for number, (family, (make, sizes, settings)) in enumerate(FAMILIES.items()):
        if only not in family:
            continue
        for seed in seeds:
            random = np.random.default_rng([seed, number])
            for n in sizes:
                for setting in settings:
                    X, y = make(random, n, setting)
                    yield family, f"n={n} {setting} seed={seed}", X[:, random.permutation(X.shape[1])], y


def score(suite):
    """Returns rows of (right number, adjusted Rand index, structure) by family. A continuum counts as one."""
    rows = defaultdict(list)
    for family, _, X, y in suite:
        finder, kept = StrategyFinder().fit(X), y != OUTLIER
        labels = finder.labels_ if finder.structure_ == "groups" else np.zeros_like(y)
        right = labels.max() == y.max()
        rows[family].append((right, adjusted_rand_score(y[kept], labels[kept]), finder.structure_))
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    planted = SHARED / "planted.py"
    if planted.exists() and not options.only:
        print_scores(score(runpy.run_path(str(planted))["suite"]()))
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print_scores(score(problems(seeds, options.only)))


def print_scores(rows):
    rows["all"] = [row for family in rows.values() for row in family]
    print("\n| Family | Right number | Mean ARI | groups | continuum | none |\n|---|---|---|---|---|---|")
    for family, results in rows.items():
        right, indices, structures = zip(*results, strict=True)
        tally = " | ".join(str(structures.count(name)) for name in ("groups", "continuum", "none"))
        print(f"| {family} | {sum(right)} of {len(right)} | {np.mean(indices):.3f} | {tally} |")


if __name__ == "__main__":
    main()
