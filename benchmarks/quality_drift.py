"""How often drift is claimed where there is none, and whether planted drift is found and rightly named.

Rules are learned afresh on each training sample, so the flattery of training figures is part of the test.
The simulated game has three reasons to be of type A, each on its own features. The real tables are split at
random, so that their halves cannot have drifted apart.
"""

import logging
import sys
from collections import Counter

import numpy as np
import pandas as pd
from harness import SHARED

from playtype.analysis.drift.detection import detect_drift
from playtype.analysis.drift.training_folder import Training
from playtype.features.table_votes import fires, winners
from playtype.features.tables import FeatureInfo
from playtype.model.classifier import compile_model
from playtype.model.file import ModelFile
from playtype.rules.eligibility import NoRules
from playtype.rules.learn import learn

TABLES = SHARED / "data/tables"
REASONS = (("speed",), ("jumps", "aim"), ("hints",))
NOISE_FEATURES = 16


def simulated(rng, players, noise=0.1, broken=None):
    """Returns features and labels. A ``broken`` reason no longer makes anyone an A."""
    table = pd.DataFrame(
        rng.lognormal(size=(players, NOISE_FEATURES)), columns=[f"noise{n}" for n in range(NOISE_FEATURES)]
    )
    table = table.assign(
        speed=rng.normal(size=players),
        jumps=rng.poisson(4, players).astype(float),
        aim=rng.random(players),
        hints=np.where(rng.random(players) < 0.1, np.nan, rng.exponential(size=players)),
    )
    reasons = [table["speed"] > 0.85, (table["jumps"] > 4) & (table["aim"] > 0.45), table["hints"] > 1.5]
    is_a = np.any([holds for place, holds in enumerate(reasons) if place != broken], axis=0)
    return table, pd.Series(np.where(is_a != (rng.random(players) < noise), "A", "B"), name="type")


class Trained:
    def __init__(self, table, labels, method="default"):
        info = {name: FeatureInfo(name, name) for name in table}
        self.rules = learn(table, labels, info, method=method, compare=False, seed=0).rule_set
        types = {
            name: "number" if table[name].dtype.kind in "biuf" else "text" for name in self.rules.features
        }
        self.model = compile_model(ModelFile(label="type", columns=types, rule_set=self.rules))
        self.training = Training(table, self.known(labels), self.verdicts(table), {}, table.shape[1], [])

    def known(self, labels):
        return labels.where(labels.isin(self.rules.classes))

    def verdicts(self, table):
        names = np.array([*self.rules.classes, "undecided"])
        return pd.Series(names[winners(self.rules, table)], table.index)

    def drift(self, table, labels):
        values = table[self.rules.features]
        return detect_drift(self.model, self.training, values, self.verdicts(table), self.known(labels), 0)

    def rests_on(self, number, reason):
        return any(test.feature in REASONS[reason] for test in self.rules.rules[number - 1].conditions)


def undrifted(rng, repeats):
    """Yields each case's name, and what was found in each of its batches."""
    cases = [  # The method, the players in training and in a batch, and the share of labels flipped.
        ("default", 60, 40, 0.1),
        ("default", 60, 2000, 0.1),
        ("default", 300, 300, 0.1),
        ("default", 300, 5000, 0.25),
        ("default", 300, 2000, 0.5),
        ("default", 2000, 2000, 0.1),
        ("paper", 100, 1000, 0.25),
    ]
    for method, trained_on, batch, noise in cases:
        models = [Trained(*simulated(rng, trained_on, noise), method) for _ in range(repeats)]
        found = [model.drift(*simulated(rng, batch, noise)) for model in models for _ in range(4)]
        name = f"Simulated, {method} method: {trained_on} then {batch} players, {noise:.0%} of labels flipped"
        yield name, found
    found = []
    for path in sorted(TABLES.glob("*.csv")):
        table = pd.read_csv(path).drop(columns="fold")
        labels = table.pop(table.columns[-1]).astype(str)
        for _ in range(max(1, repeats // 5)):
            first, second = np.array_split(rng.permutation(len(table))[:2000], 2)
            try:
                model = Trained(table.iloc[first], labels.iloc[first])
            except NoRules:
                continue
            found.append(model.drift(table.iloc[second], labels.iloc[second]))
    if found:
        yield "Real tables, split in half at random", found


def planted(rng, repeats, players):
    """Counts how often each kind of planted drift is found and rightly named."""
    counts = Counter()
    for _ in range(repeats):
        model = Trained(*simulated(rng, players))
        for reason in range(len(REASONS)):
            found = model.drift(*simulated(rng, players, broken=reason))
            named = [rule["number"] for rule in found["rules"] if rule["fallen"]]
            named += [number for weakened in found["weakened"] for number in weakened["rules"]]
            counts["broken"] += 1
            counts["drift is found"] += found["found"]
            counts["a rule is named"] += bool(named)
            counts["all named test it"] += bool(named) and all(model.rests_on(n, reason) for n in named)
        # The rule with the most weight behind it goes wrong for half of those it fires for.
        number, rule = max(enumerate(model.rules.rules, 1), key=lambda pair: pair[1].weight * pair[1].support)
        table, labels = simulated(rng, players)
        spoilt = fires(rule, table) & (rng.random(players) < 0.5)
        first = model.drift(table, labels.mask(spoilt, "B" if rule.label == "A" else "A"))["rules"][0]
        counts["it is named first"] += first["fallen"] and first["number"] == number
        table, labels = simulated(rng, players)
        found = model.drift(table.assign(speed=table["speed"] + 0.5), labels)
        counts["moved"] += 1
        drifted = [each["name"] for each in found["features"] if each["drifted"]]
        counts["only it is named"] += drifted == ["speed"]
    return counts


def main(repeats=7, seed=0):
    logging.getLogger("playtype").setLevel(logging.ERROR)
    rng = np.random.default_rng(seed)
    claims = batches = 0
    print("\nBatches that have not drifted\n")
    print("| | Batches | Drift claimed | A rule named |\n|---|---|---|---|")
    for name, found in undrifted(rng, repeats):
        claimed = sum(each["found"] for each in found)
        named = sum(any(rule["fallen"] for rule in each["rules"]) or bool(each["weakened"]) for each in found)
        print(f"| {name} | {len(found)} | {claimed} | {named} |", flush=True)
        claims, batches = claims + claimed, batches + len(found)
    print(f"| All | {batches} | {claims} ({claims / batches:.1%}) | |")
    sizes = (150, 400, 1500)
    counts = [planted(rng, repeats, players) for players in sizes]
    print("\nPlanted drift (simulated)\n")
    print(f"| Players in each sample | {' | '.join(map(str, sizes))} |\n|---|---|---|---|")
    for change, tried, outcomes in (
        ("One rule is made wrong for half its players", "moved", ["it is named first"]),
        ("One reason stops mattering", "broken", ["drift is found", "a rule is named", "all named test it"]),
        ("One feature moves by half a standard deviation", "moved", ["only it is named"]),
    ):
        for outcome in outcomes:
            print(f"| {change}: {outcome} | {' | '.join(f'{c[outcome]} of {c[tried]}' for c in counts)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
