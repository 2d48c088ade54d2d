"""Drift from training: in features, verdicts and labels, and in the rules that no longer hold."""

import numpy as np
import pandas as pd

from playtype.analysis.drift.rule_decay import FALSE_ALARM_RATE, TEST_FAMILIES, find_decay
from playtype.analysis.drift.shifts import has_missing_bin, measure_shift
from playtype.analysis.drift.training_folder import Training
from playtype.analysis.play import rules_testing
from playtype.analysis.summary import Drift, RuleDrift, Shift, Weakening
from playtype.common.text import counted, listed, number, p_words, percent
from playtype.model.classifier import Classifier
from playtype.model.rule_text import rules_words
from playtype.stats.corrections import holm

_MOST_NAMED = 5  # the most rules, conditions or features that get a sentence each
_SMALL_BATCH = 100  # with fewer players, finding no drift comes with a caveat
_SLIGHT_DISTANCE = 0.1  # a smaller shift is called slight


def detect_drift(
    model: Classifier,
    training: Training,
    values: pd.DataFrame,
    predictions: pd.Series,
    labels: pd.Series,
    seed: int,
) -> Drift:
    """Compares new players with those of training, and corrects all the tests together.

    ``values`` are what the rules test. ``predictions`` must come from the setting that training used.
    """
    texts = model.file.texts
    features = []
    for name in values:
        if name in training.features:
            before, now = training.features[name], values[name]
            numbers = rules_testing(model, name)
            features.append(measure_shift(name, texts.get(name, name), before, now, numbers, seed))
    verdicts = label_mix = None
    if training.predictions is not None:
        verdicts = measure_shift("prediction", "verdicts", training.predictions, predictions, [], seed)
    if labels.notna().any() and training.labels.notna().any():
        label_mix = measure_shift("label", "labels", training.labels.dropna(), labels.dropna(), [], seed)
    rules, weakened = find_decay(model, training, values, labels)
    # They are sorted first, since the correction makes neighbouring p values equal.
    features.sort(key=lambda shift: (shift["p"], -shift["distance"]))
    shifts = [shift for shift in (*features, verdicts, label_mix) if shift]
    for shift, p in zip(shifts, holm([TEST_FAMILIES * shift["p"] for shift in shifts]), strict=True):
        shift["p"], shift["drifted"] = p, p < FALSE_ALARM_RATE
    decayed = any(rule["fallen"] for rule in rules) or bool(weakened)
    drift = Drift(
        training_players=len(training.features),
        players=len(values),
        found=decayed or any(shift["drifted"] for shift in shifts),
        features=features,
        verdicts=verdicts,
        labels=label_mix,
        rules=rules,
        weakened=weakened,
        findings=[],
    )
    drift["findings"] = _findings(drift, training.features, values)
    return drift


def _findings(drift: Drift, before: pd.DataFrame, now: pd.DataFrame) -> list[str]:
    moved = [feature for feature in drift["features"] if feature["drifted"]]
    fallen = [rule for rule in drift["rules"] if rule["fallen"]]
    mixes = [mix for mix in (drift["verdicts"], drift["labels"]) if mix and mix["drifted"]]
    places = [counted(len(moved), "feature")] if moved else []
    places += [f"the {mix['text']}" for mix in mixes]
    if fallen:
        places.append(f"the confidence of {rules_words([rule['number'] for rule in fallen])}")
    if drift["weakened"]:
        places.append("what some features say about the label")
    if places:
        findings = [f"There is drift from training, in {listed(places)}."]
    else:
        caveat = " A batch this small shows only large changes." if len(now) < _SMALL_BATCH else ""
        findings = [f"No drift from training was found in these {counted(len(now), 'player')}.{caveat}"]
    findings += map(_fall_words, fallen[:_MOST_NAMED])
    findings += map(_weakening_words, drift["weakened"][:_MOST_NAMED])
    for shift in moved[:_MOST_NAMED]:
        name = shift["name"]
        change = _shift_words(shift, missing_bin=has_missing_bin(before[name], now[name]))
        findings.append(f"The feature {name} has {change} It is tested by {rules_words(shift['rules'])}.")
    findings += [f"The {mix['text']} have {_shift_words(mix)}" for mix in mixes]
    if drift["labels"] in mixes:
        caveat = "Every rule's confidence moves with the mix of labels. No rule is named for that alone."
        findings.append(caveat)
    if drift["labels"] is None:
        findings.append("Without labels, nothing shows whether the rules still hold.")
    unknown = listed([name for name in now if name not in before])
    if unknown:
        findings.append(f"The training folder does not hold {unknown}, so its rules were not compared.")
    return findings


def _fall_words(rule: RuleDrift) -> str:
    before, after = (percent(confidence or 0.0) for confidence in rule["confidence"])
    return (
        f"Rule {rule['number']} no longer holds as it did ({rule['text']}): its confidence has fallen from"
        f" {before} to {after}, on {counted(rule['support'][1], 'player')}"
        f" (corrected {p_words(rule['p'] or 0.0)})."
    )


def _weakening_words(found: Weakening) -> str:
    return (
        f"“{found['text']}”, part of {rules_words(found['rules'])}, tells the classes apart less well"
        f" than it did (corrected {p_words(found['p'])})."
    )


def _shift_words(shift: Shift, *, missing_bin: bool = False) -> str:
    """Describes a shift by its medians or, where those would not show it, by the bin that changed most."""
    gaps = np.subtract(shift["new"], shift["training"])
    widest = int(np.abs(gaps).round(9).argmax())
    widest_is_missing = missing_bin and widest == len(gaps) - 1
    medians = [number(median) for median in shift["medians"] or []]
    if medians and medians[0] != medians[1] and not widest_is_missing:
        change = f"its median went from {medians[0]} to {medians[1]}"
    else:
        before, after = percent(shift["training"][widest]), percent(shift["new"][widest])
        change = f"“{shift['bins'][widest]}” went from {before} to {after} of players"
    drifted = "drifted slightly" if shift["distance"] < _SLIGHT_DISTANCE else "drifted"
    return f"{drifted}: {change} (corrected {p_words(shift['p'])})."
