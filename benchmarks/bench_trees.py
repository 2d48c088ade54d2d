"""Growing trees beside scikit-learn, and the whole of rule learning, on simulated tables.

    python benchmarks/bench_trees.py [--large] [--jo-wilder TABLE]

``--large`` adds 250,000 players. ``--jo-wilder`` adds Open Game Data's real table for that game.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from harness import best_of, show
from sklearn.tree import DecisionTreeClassifier

from playtype import C50Classifier, CARTClassifier, Study
from playtype.api.measuring import match_people, measure
from playtype.rules.learn import learn


def simulated(players, features, seed=0):
    """Simulates two classes that depend noisily on five of the features."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(players, features))
    signal = values[:, 0] + values[:, 1] * values[:, 2] + np.abs(values[:, 3]) - (values[:, 4] > 0)
    return values, (signal + random.normal(size=players) > 0.3).astype(int)


def grow(make, problems):
    for values, labels in problems:
        make().fit(values, labels)


def time_trees(title, problems, repeats):
    """Times each learner beside scikit-learn's nearest tree. C5.0's time includes its pruning."""
    pairs = {
        "C5.0": (C50Classifier, partial(DecisionTreeClassifier, criterion="entropy", min_samples_leaf=2)),
        "CART": (CARTClassifier, partial(DecisionTreeClassifier, max_depth=5)),
        "CART of any depth": (partial(CARTClassifier, max_depth=None), DecisionTreeClassifier),
    }
    for name, (ours, theirs) in pairs.items():
        grow(ours, [simulated(200, 5)])
        work = {"playtype": partial(grow, ours, problems), "scikit-learn": partial(grow, theirs, problems)}
        show(f"{title}: {name}", best_of(work, repeats))


def learning(players, features, method):
    values, labels = simulated(players, features)
    return partial(
        learn, pd.DataFrame(values).add_prefix("f"), pd.Series(labels).astype(str), {}, method=method
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--jo-wilder", metavar="TABLE")
    options = parser.parse_args()
    time_trees("500 trees on 67 x 40", [simulated(67, 40, seed) for seed in range(500)], 3)
    time_trees("One tree on 100,000 x 40", [simulated(100_000, 40)], 1)

    learning(67, 20, "default")()
    jobs = {
        "Default, 67 x 20": learning(67, 20, "default"),
        "Paper, 100 x 40": learning(100, 40, "paper"),
    }
    if options.large:
        jobs["Default, 250,000 x 200"] = learning(250_000, 200, "default")
    if options.jo_wilder:
        study = Study.from_table(options.jo_wilder, label="sess_count_notebook_uses > 1")
        tables = measure(study._inputs).tables
        for method in ("default", "paper"):
            job = partial(
                learn, tables.players, match_people(study._inputs).label, tables.info, method=method
            )
            jobs[f"{method.title()}, Jo Wilder"] = job
    print("\nLearning rules, with cross-validation and the comparison\n\n| | Seconds |\n|---|---|")
    for name, job in jobs.items():
        print(f"| {name} | {best_of({name: job}, 1)[name]:.3g} |", flush=True)


if __name__ == "__main__":
    main()
