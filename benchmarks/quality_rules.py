"""How accurate the rules are: on classic tables beside other programs, on real logs, and on shuffled labels.

    python benchmarks/quality_rules.py [tables] [logs] [shuffles] [--method paper]

``--data`` is the folder of reference data. ``--method`` applies to the logs and the shuffles; the paper
method's 200 shuffles take several minutes.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import SHARED

from playtype import C50Classifier, RuleSetClassifier, Study
from playtype.api.measuring import match_people, measure
from playtype.rules.learn import learn
from playtype.rules.samples import count_conditions

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from classic_tables import classic_tables, cross_validated

SHUFFLES = 200
PEERS = {
    "R C5.0": "c50_tree",
    "R boosted": "c50_boost10",
    "R rules": "c50_rules",
    "JRip": "weka_jrip",
    "Random forest": "random_forest",
}


def format_cell(cell):
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.3f}" if cell <= 1 else f"{cell:.1f}"


def print_table(title, rows):
    print(f"\n{title}\n\n| " + " | ".join(rows[0]) + " |\n" + "|---" * len(rows[0]) + "|")
    for row in rows:
        print("| " + " | ".join(map(format_cell, row.values())) + " |", flush=True)


def tables(data, _):
    rows = []
    for name, *problem, peers in classic_tables(data):
        accuracy, models = cross_validated(RuleSetClassifier(), *problem)
        rows.append(
            {
                "Table": name,
                "playtype rules": accuracy,
                "playtype C5.0": cross_validated(C50Classifier(), *problem)[0],
                "playtype boosted": cross_validated(C50Classifier(trials=10), *problem)[0],
                **{title: peers[peer]["balanced_accuracy"] for title, peer in PEERS.items()},
                "playtype conditions": np.mean([count_conditions(model.rule_set_) for model in models]),
                "R rules' conditions": peers["c50_rules"]["mean_conditions"],
            }
        )
    mean = pd.DataFrame(rows).mean(numeric_only=True).to_dict()
    print_table("Balanced accuracy over five fixed folds", [*rows, {"Table": "mean", **mean}])


def pyrates(data):
    files = sorted(data.glob("pyrates/session_*.csv"))
    mapping = {
        "player": "_student",
        "event": ["_type", "_object_id"],
        "time": "_date",
        "segment": "_level",
        "id": "_id",
    }
    return Study.from_files(
        files, **mapping, players=data / "pyrates/students.csv", label="post_score > 5", baseline="pre_score"
    )


def logs(data, method):
    studies = {
        "PISA: solved the item": Study.from_files(
            data / "pisa/events.csv.gz", players=data / "pisa/students.csv", label="correct"
        ),
        "Pyrates: post-test over 5": pyrates(data),
        "Hanabi: experienced": Study.from_files(
            data / "hanabi/moves.csv.gz",
            session="game",
            event="action",
            order="turn",
            context="actor = 'ai'",
            players=data / "hanabi/participants.csv",
            label="hanabiexp > 2",
        ),
    }
    rows = []
    for name, study in studies.items():
        results = study.analyze(method=method).summary
        summary, by_strategy = results["rules"], results["strategies"]["label"]
        ours, *_, forest = summary["comparison"]
        rows.append(
            {
                "Log": name,
                "Players": summary["players"],
                "Features": summary["features"],
                "Conditions": summary["conditions"],
                "Balanced accuracy": summary["balanced_accuracy"],
                "95% interval": "{:.3f} to {:.3f}".format(*summary["interval"]),
                "Baseline alone": summary["baseline"]["balanced_accuracy"] if summary["baseline"] else "",
                "Rules on at most 2,000": ours["balanced_accuracy"],
                "Forest on the same": forest["balanced_accuracy"],
                "By strategy alone": by_strategy["balanced_accuracy"] if by_strategy else "",
            }
        )
    print_table(f"Real logs with automatic features, {method} method", rows)


def shuffles(data, method):
    study = pyrates(data)
    table, labels = measure(study._inputs).tables.players, match_people(study._inputs).label.dropna()
    random = np.random.default_rng(0)
    summaries = [
        learn(
            table, pd.Series(random.permutation(labels), labels.index), {}, method=method, compare=False
        ).summary
        for _ in range(SHUFFLES)
    ]
    row = {
        "Shuffles": SHUFFLES,
        "Mean balanced accuracy": np.mean([summary["balanced_accuracy"] for summary in summaries]),
        "Said to beat chance": sum(summary["beats_chance"] for summary in summaries),
    }
    print_table(f"Pyrates with shuffled labels, {method} method", [row])


def main():
    parts = {part.__name__: part for part in (tables, logs, shuffles)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=SHARED / "data")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--method", choices=["default", "paper"], default="default")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options.data, options.method)


if __name__ == "__main__":
    main()
