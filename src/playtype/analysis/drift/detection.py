"""Drift from training: in features, verdicts and labels, and in the rules that no longer hold."""

import numpy as np
import pandas as pd

from playtype.analysis.drift.rule_decay import FALSE_ALARMS, HALVES, decay
from playtype.analysis.drift.shifts import shift
from playtype.analysis.drift.training_folder import Training
from playtype.analysis.play import rules_testing
from playtype.analysis.summary import Drift, RuleDrift, Shift, Weakening
from playtype.common.text import counted, listed, number, p_words, percent
from playtype.model.classifier import Classifier
from playtype.model.rule_text import rules_words
from playtype.stats.corrections import holm

_MOST_NAMED = 5


def drift(
    model: Classifier,
    training: Training,
    values: pd.DataFrame,
    predictions: pd.Series,
    labels: pd.Series,
    seed: int,
) -> Drift:
    """``values`` are what the rules test. ``predictions`` must come from the setting that training used."""
    texts = model.file.texts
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
    rules, weakened = decay(model, training, values, labels)
    # The order is settled first, since the correction makes neighbouring p values equal.
    features.sort(key=lambda found: (found["p"], -found["distance"]))
    shifts = [found for found in (*features, verdicts, mix) if found]
    for each, p in zip(shifts, holm([HALVES * each["p"] for each in shifts]), strict=True):
        each["p"], each["drifted"] = p, p < FALSE_ALARMS
    found = Drift(
        training_players=len(training.features),
        players=len(values),
        found=any(each["drifted"] for each in shifts)
        or any(rule["fallen"] for rule in rules)
        or bool(weakened),
        features=features,
        verdicts=verdicts,
        labels=mix,
        rules=rules,
        weakened=weakened,
        findings=[],
    )
    found["findings"] = _findings(found, [name for name in values if name not in training.features])
    return found


def _findings(found: Drift, unknown: list[str]) -> list[str]:
    moved = [feature for feature in found["features"] if feature["drifted"]]
    fallen = [rule for rule in found["rules"] if rule["fallen"]]
    mixes = [mix for mix in (found["verdicts"], found["labels"]) if mix and mix["drifted"]]
    if found["found"]:
        places = [counted(len(moved), "feature")] * bool(moved) + [f"the {mix['text']}" for mix in mixes]
        places += [f"the confidence of {rules_words([rule['number'] for rule in fallen])}"] * bool(fallen)
        places += ["what some features say about the label"] * bool(found["weakened"])
        findings = [f"There is drift from training, in {listed(places)}."]
    else:
        small = " A batch this small shows only large changes." * (found["players"] < 100)
        findings = [
            f"No drift from training was found in these {counted(found['players'], 'player')}.{small}"
        ]
    findings += map(_fall_words, fallen[:_MOST_NAMED])
    findings += map(_weak_words, found["weakened"][:_MOST_NAMED])
    findings += map(_shift_words, moved[:_MOST_NAMED] + mixes)
    if found["labels"] in mixes:
        findings.append(
            "Every rule's confidence moves with the mix of labels. No rule is named for that alone."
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
        f" {before} to {after}, on {counted(rule['support'][1], 'player')}"
        f" (corrected {p_words(rule['p'] or 0.0)})."
    )


def _weak_words(found: Weakening) -> str:
    return (
        f"“{found['text']}”, part of {rules_words(found['rules'])}, tells the classes apart less well"
        f" than it did (corrected {p_words(found['p'])})."
    )


def _shift_words(found: Shift) -> str:
    gaps = np.subtract(found["new"], found["training"])
    widest = int(np.abs(gaps).round(9).argmax())
    name, medians = found["bins"][widest], found["medians"]
    if medians and number(medians[0]) != number(medians[1]) and name != "missing":
        change = f"its median went from {number(medians[0])} to {number(medians[1])}"
    else:
        before, after = percent(found["training"][widest]), percent(found["new"][widest])
        change = f"“{name}” went from {before} to {after} of players"
    slightly = " slightly" * (found["distance"] < 0.1)
    if not found["rules"]:
        return f"The {found['text']} have drifted{slightly}: {change} (corrected {p_words(found['p'])})."
    return (
        f"The feature {found['name']} has drifted{slightly}: {change} (corrected {p_words(found['p'])})."
        f" It is tested by {rules_words(found['rules'])}."
    )
