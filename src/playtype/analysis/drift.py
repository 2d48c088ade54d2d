"""Drift from training: in features, verdicts and labels, and in the rules that no longer hold."""

import math

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.figures import counted, p_words, rules_words
from playtype.analysis.play import rules_testing
from playtype.analysis.shifts import shift
from playtype.analysis.summary import Drift, RuleDrift, Shift
from playtype.analysis.training import Training
from playtype.live.loading import Model
from playtype.model.rules import Rule
from playtype.model.wording import rule_words
from playtype.rules.matching import fires
from playtype.strategies.differences import holm
from playtype.strategies.wording import listed, number, percent

FALSE_ALARMS = 0.02
"""The chance of any claim at all about a batch that has not drifted, over all the tests together.

It is well under 5%, because every batch is set against the same training sample, which may be a little odd.
"""
_MOST_NAMED = 5


def drift(
    model: Model,
    training: Training,
    values: pd.DataFrame,
    predictions: pd.Series,
    labels: pd.Series,
    seed: int,
) -> Drift:
    """``values`` are what the rules test. ``predictions`` must come from the setting that training used."""
    texts, rule_set = model.file.texts, model.file.rule_set
    features = [
        shift(
            name,
            texts.get(name, name),
            training.features[name],
            values[name],
            rules_testing(model, name),
            seed,
        )
        for name in values
        if name in training.features
    ]
    verdicts = mix = None
    if training.predictions is not None:
        verdicts = shift("prediction", "verdicts", training.predictions, predictions, [], seed)
    if labels.notna().any() and training.labels.notna().any():
        mix = shift("label", "labels", training.labels.dropna(), labels.dropna(), [], seed)
    rules = [
        _rule_drift(place, model, training, values, labels)
        for place, rule in enumerate(rule_set.rules, 1)
        if all(test.feature in training.features for test in rule.conditions)
    ]
    # The order is settled first, since the correction makes neighbouring p values equal.
    features.sort(key=lambda found: (found["p"], -found["distance"]))
    rules.sort(key=_clearest)
    shifts = [found for found in (*features, verdicts, mix) if found]
    _correct(shifts, rules)
    rules.sort(key=lambda rule: 0 if rule["fallen"] else rule["number"])
    found = Drift(
        training_players=len(training.features),
        players=len(values),
        found=any(each["drifted"] for each in shifts) or any(rule["fallen"] for rule in rules),
        features=features,
        verdicts=verdicts,
        labels=mix,
        rules=rules,
        findings=[],
    )
    found["findings"] = _findings(found, [name for name in values if name not in training.features])
    return found


def _tally(rule: Rule, values: pd.DataFrame, labels: pd.Series) -> tuple[float, int, int]:
    """The share of players that the rule fires for, how many of those have a label, and how many it gets right."""
    fired = fires(rule, values)
    theirs = labels[fired].dropna()
    return float(fired.mean()), len(theirs), int(((theirs == rule.label) != rule.against).sum())


def _rule_drift(
    place: int, model: Model, training: Training, values: pd.DataFrame, labels: pd.Series
) -> RuleDrift:
    rules = model.file.rule_set.rules
    rule = rules[place - 1]
    before, after = _tally(rule, training.features, training.labels), _tally(rule, values, labels)
    support, right = [before[1], after[1]], [before[2], after[2]]
    floor = confidence_floor(right[0], support[0], len(rule.conditions), training.candidates, len(rules))
    return RuleDrift(
        number=place,
        text=rule_words(rule, model.file.texts),
        fires=[before[0], after[0]],
        support=support,
        confidence=[hits / cases if cases else None for hits, cases in zip(right, support, strict=True)],
        floor=floor if support[0] else None,
        p=float(stats.binom.cdf(right[1], support[1], floor)) if all(support) else None,
        fallen=False,
    )


def confidence_floor(right: int, support: int, conditions: int, candidates: int, rules: int) -> float:
    """The least that a rule's true confidence can plausibly have been in training.

    A rule was picked for doing well on those players, so it does worse on others even where nothing has
    changed. The luckiest of N rules of its size is about as lucky as a chance of 1 in N, so this is the
    Clopper-Pearson bound at that level. With few rules to pick from, ordinary sampling error is the larger.
    """
    ways = math.comb(max(candidates, conditions), conditions) * 2**conditions
    level = 1 / min(max(ways, 100 * rules), 10**100)
    return float(stats.beta.ppf(level, right, support - right + 1)) if right else 0.0


def _clearest(rule: RuleDrift) -> float:
    """The likelihood ratio of the new confidence against the old, which unlike a p value never rounds to 0."""
    (before, after), (trained, cases) = rule["confidence"], rule["support"]
    if before is None or after is None or after >= before:
        return 0.0
    before = (before * trained + 0.5) / (trained + 1)
    return -cases * float(stats.entropy([after, 1 - after], [before, 1 - before]))


def _correct(shifts: list[Shift], rules: list[RuleDrift]) -> None:
    tested = [(rule, rule["p"]) for rule in rules if rule["p"] is not None]
    corrected = iter(holm([found["p"] for found in shifts] + [p for _, p in tested]))
    for found, p in zip(shifts, corrected, strict=False):
        found["p"], found["drifted"] = p, p < FALSE_ALARMS
    for (rule, _), p in zip(tested, corrected, strict=True):
        rule["p"], rule["fallen"] = p, p < FALSE_ALARMS


def _findings(found: Drift, unknown: list[str]) -> list[str]:
    moved = [feature for feature in found["features"] if feature["drifted"]]
    fallen = [rule for rule in found["rules"] if rule["fallen"]]
    mixes = [mix for mix in (found["verdicts"], found["labels"]) if mix and mix["drifted"]]
    if found["found"]:
        places = [counted(len(moved), "feature")] * bool(moved) + [f"the {mix['text']}" for mix in mixes]
        places += [f"the confidence of {rules_words([rule['number'] for rule in fallen])}"] * bool(fallen)
        findings = [f"There is drift from training, in {listed(places)}."]
    else:
        small = " A batch this small shows only large changes." * (found["players"] < 100)
        findings = [
            f"No drift from training was found in these {counted(found['players'], 'player')}.{small}"
        ]
    findings += map(_fall_words, fallen[:_MOST_NAMED])
    findings += map(_shift_words, moved[:_MOST_NAMED] + mixes)
    if fallen and found["labels"] in mixes:
        findings.append(
            "A rule's confidence falls when its class grows rarer, even if each class plays as before."
        )
    if found["labels"] is None:
        findings.append("Without labels, nothing shows whether the rules still hold.")
    if unknown:
        findings.append(
            f"The training folder does not hold {listed(unknown)}, so its rules were not compared."
        )
    return findings


def _fall_words(rule: RuleDrift) -> str:
    before, after = (percent(confidence or 0.0) for confidence in rule["confidence"])
    return (
        f"Rule {rule['number']} no longer holds as it did ({rule['text']}): its confidence has fallen from"
        f" {before} to {after}, on {counted(rule['support'][1], 'player')} (corrected {p_words(rule['p'] or 0.0)})."
    )


def _shift_words(found: Shift) -> str:
    gaps = np.subtract(found["new"], found["training"])
    widest = int(np.abs(gaps).round(9).argmax())
    name, medians = found["bins"][widest], found["medians"]
    if medians and number(medians[0]) != number(medians[1]) and name != "missing":
        change = f"its median went from {number(medians[0])} to {number(medians[1])}"
    else:
        change = f"“{name}” went from {percent(found['training'][widest])} to {percent(found['new'][widest])} of players"
    slightly = " slightly" * (found["distance"] < 0.1)
    if not found["rules"]:
        return f"The {found['text']} have drifted{slightly}: {change} (corrected {p_words(found['p'])})."
    return (
        f"The feature {found['name']} has drifted{slightly}: {change} (corrected {p_words(found['p'])})."
        f" It is tested by {rules_words(found['rules'])}."
    )
