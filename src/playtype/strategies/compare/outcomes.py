"""Whether strategies go with an outcome or a label, before and after allowing for a baseline."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import stats

from playtype.common.arrays import Ints
from playtype.common.text import number
from playtype.stats.significance import ALPHA, numeric_test
from playtype.stats.small_cells import count_if_shown, in_large_groups
from playtype.strategies.compare.attribute_differences import compare
from playtype.strategies.summary import LabelComparison, Outcome, OutcomeFigures

_NARROW_P = ALPHA / 5  # a significant link with a greater p value holds "only narrowly"


def _figures(
    k: int, estimates: Iterable[tuple[int, float, float]], p: float | None, effect: float | None
) -> OutcomeFigures:
    """Lays out the estimates, each a strategy with its mean and margin of error, over ``k`` strategies."""
    means: list[float | None] = [None] * k
    intervals: list[list[float] | None] = [None] * k
    for label, mean, margin in estimates:
        means[label], intervals[label] = float(mean), [float(mean - margin), float(mean + margin)]
    significant = p is not None and p < ALPHA
    return OutcomeFigures(means=means, intervals=intervals, p=p, effect=effect, significant=significant)


def _anova(outcome: pd.Series, labels: Ints, k: int) -> OutcomeFigures:
    usable = in_large_groups(outcome.notna(), labels).to_numpy()
    values, labels = outcome[usable].astype(float), labels[usable]
    groups = values.groupby(labels).agg(["mean", "sem", "size"])
    margins = groups["sem"] * stats.t.ppf(0.975, groups["size"] - 1)
    result = numeric_test(values.to_numpy(), labels)
    return _figures(k, zip(groups.index, groups["mean"], margins, strict=True), result.p, result.effect)


def _ancova(outcome: pd.Series, baseline: pd.Series, labels: Ints, k: int) -> OutcomeFigures:
    """Estimates each strategy's outcome at the mean baseline, by analysis of covariance."""
    usable = in_large_groups(outcome.notna() & baseline.notna(), labels).to_numpy()
    present = np.unique(labels[usable])
    y, x = outcome[usable].to_numpy(dtype=float), baseline[usable].to_numpy(dtype=float)
    if len(present) < 2 or not np.ptp(y):
        return _figures(k, [], None, None)
    x = (x - x.mean()) / (x.std() or 1)
    design = np.column_stack([labels[usable, None] == present, x])
    inverse = np.linalg.pinv(design.T @ design)
    coefficients = inverse @ (design.T @ y)
    error = np.square(y - design @ coefficients).sum()
    baseline_error = np.square(y - y.mean() - x * (x @ y) / len(y)).sum()
    freedom = len(y) - np.linalg.matrix_rank(inverse)
    margins = stats.t.ppf(0.975, freedom) * np.sqrt(np.diag(inverse) * error / freedom)
    effect = max(0.0, float(1 - error / baseline_error)) if baseline_error > 1e-12 * y.var() else 0.0
    p = float(stats.beta.sf(effect, (len(present) - 1) / 2, freedom / 2))  # the F test, from the effect
    return _figures(k, zip(present, coefficients[:-1], margins[:-1], strict=True), p, effect)


def _extremes(figures: OutcomeFigures, names: list[str]) -> str:
    means = [(mean, name) for mean, name in zip(figures["means"], names, strict=True) if mean is not None]
    (low, last), (high, first) = min(means), max(means)
    return f"highest in “{first}” ({number(high)}) and lowest in “{last}” ({number(low)})"


def _outcome_sentence(outcome: Outcome, names: list[str]) -> str:
    name, baseline, raw, adjusted = outcome["name"], outcome["baseline"], outcome["raw"], outcome["adjusted"]
    caution = "That is a link, and does not show that the strategy is the cause."
    if raw["p"] is None:
        return f"Too few players have differing values of {name} to compare the strategies."
    if adjusted and adjusted["significant"]:
        return f"Allowing for {baseline}, {name} is {_extremes(adjusted, names)}. {caution}"
    if not raw["significant"]:
        return f"The strategies show no clear difference in {name}."
    if adjusted and adjusted["p"] is not None:
        return (
            f"Once {baseline} is allowed for, the strategies show no clear difference in {name}: "
            "the raw difference may only reflect where the players started."
        )
    caution += " The players may have differed beforehand."
    return f"On average, {name} is {_extremes(raw, names)}. {caution}"


def compare_outcome(
    outcome: pd.Series, baseline: pd.Series | None, labels: Ints, names: list[str]
) -> Outcome:
    """Compares a numeric outcome between the strategies, as it is and allowing for the baseline."""
    k = len(names)
    found = Outcome(
        name=str(outcome.name),
        baseline=None if baseline is None else str(baseline.name),
        players=[count_if_shown(size) for size in np.bincount(labels[outcome.notna()], minlength=k)],
        raw=_anova(outcome, labels, k),
        adjusted=None if baseline is None else _ancova(outcome, baseline, labels, k),
        sentence="",
    )
    found["sentence"] = _outcome_sentence(found, names)
    return found


def guessing_accuracy(table: Ints) -> float | None:
    """Returns the leave-one-out balanced accuracy of guessing the class (column) from the strategy (row)."""
    totals = table.sum(axis=0)
    if len(totals) < 2 or totals.min() < 2:
        return None
    rates, without_self = table / totals, (table - 1) / (totals - 1)
    right = [
        table[without_self[:, column] > np.delete(rates, column, axis=1).max(axis=1), column].sum()
        for column in range(len(totals))
    ]
    return float(np.mean(right / totals))


def compare_label(
    label: pd.Series, baseline: pd.Series | None, all_labels: Ints, names: list[str], seed: int
) -> LabelComparison:
    """Compares a label between the strategies, and checks a link against the baseline.

    ``label`` and ``all_labels`` cover early quitters too, whose strategy is -1. ``baseline`` does not.
    """
    stayed = all_labels >= 0
    classes, distinct = pd.factorize(label, sort=True)
    table = np.zeros((len(names) + 1, len(distinct)), dtype=int)
    np.add.at(table, (all_labels[classes >= 0], classes[classes >= 0]), 1)
    label, labels = label[stayed], all_labels[stayed]
    found = LabelComparison(
        **compare(label, "nominal", labels, names, "default", seed),
        balanced_accuracy=guessing_accuracy(table),
        chance=1 / max(1, len(distinct)),
        p_adjusted=None,
    )
    if baseline is None or not found["significant"]:
        return found
    # With two classes, the second one's test would repeat the first's.
    tested = distinct[:1] if len(distinct) == 2 else distinct
    indicators = ((label == value).astype(float).where(label.notna()) for value in tested)
    ps = [_ancova(indicator, baseline, labels, len(names))["p"] for indicator in indicators]
    known = [p for p in ps if p is not None]
    if not known:
        return found
    found["p_adjusted"] = p = min(1.0, min(known) * len(known))  # Bonferroni's correction
    allowed = f"{baseline.name} is allowed for"
    if p >= ALPHA:
        found["significant"] = False
        found["sentence"] = f"Once {allowed}, the strategies show no clear difference in {label.name}."
    else:
        narrowly = ", though only narrowly" if p >= _NARROW_P else ""
        found["sentence"] += f" That holds when {allowed}{narrowly}."
    return found
