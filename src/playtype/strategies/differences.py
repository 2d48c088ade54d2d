"""Who plays which way: how attributes differ between strategies."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from playtype.strategies.arrays import Floats, Ints, share_between
from playtype.strategies.summary import Comparison, Method, PairTest
from playtype.study.schema import AttributeKind
from playtype.wording import number, percent

SMALLEST_CELL = 5
ALPHA = 0.05
_MOST_LEVELS = 12
_EFFECTS = {"nominal": "Cramér's V", "ordinal": "epsilon squared", "numeric": "eta squared"}


class Result(NamedTuple):
    test: str | None = None
    statistic: float | None = None
    p: float | None = None
    effect: float | None = None


def nominal_test(table: Ints, seed: int = 0) -> Result:
    """Chi-square; where expected counts are too small for its usual p value, that of random tables."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return Result()
    statistic, p, _, expected = stats.chi2_contingency(table, correction=False)
    effect = float(np.sqrt(statistic / (table.sum() * (min(table.shape) - 1))))
    if expected.min() >= 5:
        return Result("chi-square", float(statistic), float(p), effect)
    drawn = stats.random_table(table.sum(axis=1), table.sum(axis=0)).rvs(9999, random_state=seed)
    as_extreme = (np.square(drawn - expected) / expected).sum(axis=(1, 2)) >= statistic - 1e-9
    return Result("exact (Monte Carlo)", float(statistic), float(as_extreme.sum() + 1) / 10000, effect)


def numeric_test(values: Floats, labels: Ints) -> Result:
    """Welch's analysis of variance, which for two strategies is his two-tailed t test."""
    samples = [values[labels == label] for label in np.unique(labels)]
    if len(samples) < 2 or not np.ptp(values):
        return Result()
    # Welch weighs a group by the inverse of its variance, so a group with none needs ranks instead.
    if all(np.ptp(sample) for sample in samples):
        name, found = "Welch", stats.f_oneway(*samples, equal_var=False)
    else:
        name, found = "Kruskal-Wallis", stats.kruskal(*samples)
    return Result(name, float(found.statistic), float(found.pvalue), share_between(values, labels))


def ordinal_test(codes: Floats, labels: Ints) -> Result:
    samples = [codes[labels == label] for label in np.unique(labels)]
    if len(samples) < 2 or not np.ptp(codes):
        return Result()
    statistic, p = map(float, stats.kruskal(*samples))
    return Result("Kruskal-Wallis", statistic, p, statistic / (len(codes) - 1))


def paper_tests(codes: Floats, labels: Ints, names: list[str]) -> list[PairTest]:
    """One-tailed Welch tests on every pair of strategies, in whichever direction the means differ."""
    pairs = []
    for first, second in combinations(np.unique(labels), 2):
        one, other = codes[labels == first], codes[labels == second]
        errors = np.array([one.var(ddof=1) / len(one), other.var(ddof=1) / len(other)])
        if errors.any():
            t = float((one.mean() - other.mean()) / np.sqrt(errors.sum()))
            df = float(errors.sum() ** 2 / (np.square(errors) / [len(one) - 1, len(other) - 1]).sum())
            p = float(stats.t.sf(abs(t), df))
            pairs.append(
                PairTest(first=names[first], second=names[second], t=t, df=df, p=p, significant=p < ALPHA)
            )
    return pairs


def holm(ps: list[float]) -> list[float]:
    order = np.argsort(ps)
    corrected = np.maximum.accumulate(np.sort(ps) * np.arange(len(ps), 0, -1)).clip(max=1)
    return [float(p) for p in corrected[np.argsort(order)]]


def shown(count: int) -> int | None:
    return int(count) if count >= SMALLEST_CELL else None


def in_large_groups(known: pd.Series, labels: Ints) -> pd.Series:
    """Which players have a value and share their strategy with enough others who have one."""
    return known & (np.bincount(labels, weights=known)[labels] >= SMALLEST_CELL)


def _hidden_cells(row: Ints) -> list[int | None]:
    hidden = row < SMALLEST_CELL
    if 0 < row[hidden].sum() < SMALLEST_CELL:
        # Otherwise the row's total, less the cells shown, would give the few away.
        hidden[np.argsort(row, kind="stable")[hidden.sum()]] = True
    return [None if hide else int(count) for count, hide in zip(row, hidden, strict=True)]


def _levels(codes: Ints, names: list[str]) -> tuple[Ints, list[str]]:
    """Codes and names with the rare values pooled: a value that few players have could point to them."""
    counts = np.bincount(codes, minlength=len(names))
    common = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
    common = common[counts[common] >= SMALLEST_CELL]
    recoded = np.full(len(names), len(common))
    recoded[common] = np.arange(len(common))
    pooled = ["(other)"] if counts[common].sum() < len(codes) else []
    return recoded[codes], [names[level] for level in common] + pooled


def compare(
    values: pd.Series, kind: AttributeKind, labels: Ints, names: list[str], method: Method, seed: int
) -> Comparison:
    """One attribute against the strategies, as if it were the only one."""
    usable = in_large_groups(values.notna(), labels).to_numpy()
    values, labels, k = values[usable], labels[usable], len(names)
    sizes = np.bincount(labels, minlength=k)
    levels: list[str] = []
    table = np.zeros((0, 0), dtype=int)
    if kind == "numeric":
        codes = values.to_numpy(dtype=float)
        result = numeric_test(codes, labels)
    else:
        coded = pd.Categorical(values)
        codes = coded.codes.astype(float)
        pooled, levels = _levels(coded.codes.astype(int), [_level_name(level) for level in coded.categories])
        table = np.bincount(labels * len(levels) + pooled, minlength=k * len(levels)).reshape(k, len(levels))
        result = nominal_test(table, seed) if kind == "nominal" else ordinal_test(codes, labels)
        if pd.api.types.is_numeric_dtype(coded.categories):
            codes = values.to_numpy(dtype=float)
    samples = [codes[labels == label] for label in range(k)] if kind == "numeric" else []
    comparison = Comparison(
        name=str(values.name),
        kind=kind,
        players=[shown(size) for size in sizes],
        levels=levels,
        counts=[_hidden_cells(row) for row in table],
        means=[float(sample.mean()) if len(sample) else None for sample in samples],
        sds=[float(sample.std(ddof=1)) if len(sample) else None for sample in samples],
        test=result.test,
        statistic=result.statistic,
        p=result.p,
        p_corrected=result.p,
        effect=result.effect,
        effect_name=_EFFECTS[kind],
        significant=False,
        sentence=f"Too few players have differing values of {values.name} to compare the strategies.",
        pairs=paper_tests(codes, labels, names) if method == "paper" else [],
    )
    if result.p is not None:
        comparison["sentence"] = _contrast(comparison, pd.Series(codes).groupby(labels).mean(), names)
        _judge(comparison, result.p)
    return comparison


def compare_attributes(
    attributes: pd.DataFrame,
    kinds: dict[str, AttributeKind],
    labels: Ints,
    names: list[str],
    method: Method = "default",
    seed: int = 0,
) -> list[Comparison]:
    """Every attribute against the strategies, corrected for how many there are."""
    found = [compare(attributes[name], kinds[name], labels, names, method, seed) for name in attributes]
    tested = [(comparison, comparison["p"]) for comparison in found if comparison["p"] is not None]
    for (comparison, _), corrected in zip(tested, holm([p for _, p in tested]), strict=True):
        _judge(comparison, corrected)
    return found


def _judge(comparison: Comparison, p: float) -> None:
    comparison["p_corrected"], comparison["significant"] = p, p < ALPHA
    if p >= ALPHA:
        comparison["sentence"] = f"The strategies show no clear difference in {comparison['name']}."


def _level_name(level: object) -> str:
    return f"{level:g}" if isinstance(level, float) else str(level)


def _contrast(comparison: Comparison, means: pd.Series, names: list[str]) -> str:
    """The plainest way in which the strategies differ, from figures that may be shown."""
    name, high, low = comparison["name"], means.idxmax(), means.idxmin()
    if comparison["kind"] != "nominal":
        top, bottom = (
            f" (mean {number(means[end])})" if comparison["kind"] == "numeric" else "" for end in (high, low)
        )
        return f"On average, {name} is highest in “{names[high]}”{top} and lowest in “{names[low]}”{bottom}."
    counts = np.array(comparison["counts"], dtype=float)
    shares = counts / np.array(comparison["players"], dtype=float)[:, None]
    gaps = np.nan_to_num(np.fmax.reduce(shares) - np.fmin.reduce(shares)).round(9)
    if not gaps.any():
        return f"The strategies differ in {name}, though some of the counts are too small to show."
    level = len(gaps) - 1 - gaps[::-1].argmax()
    high, low = np.nanargmax(shares[:, level]), np.nanargmin(shares[:, level])
    return (
        f"The strategies differ in {name}: it is “{comparison['levels'][level]}” for "
        f"{percent(shares[high, level])} of “{names[high]}” "
        f"and {percent(shares[low, level])} of “{names[low]}”."
    )
