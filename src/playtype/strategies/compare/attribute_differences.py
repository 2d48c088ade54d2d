"""Who plays which way: how attributes differ between strategies."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from playtype.common.arrays import Floats, Ints
from playtype.common.text import number, percent
from playtype.stats.corrections import with_corrected_p
from playtype.stats.significance import (
    ALPHA,
    constants_allowed,
    contingency_table,
    nominal_test,
    numeric_test,
    ordinal_test,
)
from playtype.stats.small_cells import count_if_shown, in_large_groups, pool_rare_levels, suppress_small_cells
from playtype.strategies.summary import Comparison, PairTest
from playtype.study.schema import AttributeKind, Method

_EFFECTS = {"nominal": "Cramér's V", "ordinal": "epsilon squared", "numeric": "eta squared"}


def paper_tests(codes: Floats, labels: Ints, names: list[str]) -> list[PairTest]:
    """Runs one-tailed Welch tests on every pair of strategies, in whichever direction the means differ."""
    pairs = []
    for first, second in combinations(np.unique(labels), 2):
        one, other = codes[labels == first], codes[labels == second]
        if np.ptp(one) or np.ptp(other):
            with constants_allowed():
                welch = stats.ttest_ind(one, other, equal_var=False)
            t, df, p = float(welch.statistic), float(welch.df), float(welch.pvalue) / 2
            pair = PairTest(first=names[first], second=names[second], t=t, df=df, p=p, significant=p < ALPHA)
            pairs.append(pair)
    return pairs


def compare(
    values: pd.Series, kind: AttributeKind, labels: Ints, names: list[str], method: Method, seed: int
) -> Comparison:
    """Compares one attribute between the strategies, as if it were the only one."""
    usable = in_large_groups(values.notna(), labels).to_numpy()
    values, labels = values[usable], labels[usable]
    k = len(names)
    levels: list[str] = []
    table = np.zeros((0, 0), dtype=int)
    if kind == "numeric":
        codes = values.to_numpy(dtype=float)
        result = numeric_test(codes, labels)
    else:
        coded = pd.Categorical(values)
        codes = coded.codes.astype(float)
        levels = [f"{level:g}" if isinstance(level, float) else str(level) for level in coded.categories]
        pooled, levels = pool_rare_levels(coded.codes.astype(int), levels)
        table = contingency_table(labels, pooled, k, len(levels))
        result = nominal_test(table, seed) if kind == "nominal" else ordinal_test(codes, labels)
        if pd.api.types.is_numeric_dtype(coded.categories):
            codes = values.to_numpy(dtype=float)
    samples = [codes[labels == label] for label in range(k)] if kind == "numeric" else []
    comparison = Comparison(
        name=str(values.name),
        kind=kind,
        players=[count_if_shown(size) for size in np.bincount(labels, minlength=k)],
        levels=levels,
        counts=[suppress_small_cells(row) for row in table],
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
        comparison["sentence"] = _difference_text(comparison, pd.Series(codes).groupby(labels).mean(), names)
        _set_significance(comparison, result.p)
    return comparison


def compare_attributes(
    attributes: pd.DataFrame,
    kinds: dict[str, AttributeKind],
    labels: Ints,
    names: list[str],
    method: Method = "default",
    seed: int = 0,
) -> list[Comparison]:
    """Compares every attribute between the strategies, corrected for how many there are."""
    found = [compare(attributes[name], kinds[name], labels, names, method, seed) for name in attributes]
    for comparison, corrected in with_corrected_p(found):
        _set_significance(comparison, corrected)
    return found


def _set_significance(comparison: Comparison, p: float) -> None:
    comparison["p_corrected"], comparison["significant"] = p, p < ALPHA
    if p >= ALPHA:
        comparison["sentence"] = f"The strategies show no clear difference in {comparison['name']}."


def _difference_text(comparison: Comparison, means: pd.Series, names: list[str]) -> str:
    """States the plainest way in which the strategies differ, from figures that may be shown."""
    name = comparison["name"]
    if comparison["kind"] != "nominal":
        high, low = f"“{names[means.idxmax()]}”", f"“{names[means.idxmin()]}”"
        if comparison["kind"] == "numeric":
            high, low = f"{high} (mean {number(means.max())})", f"{low} (mean {number(means.min())})"
        return f"On average, {name} is highest in {high} and lowest in {low}."
    counts = np.array(comparison["counts"], dtype=float)
    shares = counts / np.array(comparison["players"], dtype=float)[:, None]
    gaps = np.nan_to_num(np.fmax.reduce(shares) - np.fmin.reduce(shares)).round(9)
    if not gaps.any():
        return f"The strategies differ in {name}, though some of the counts are too small to show."
    level = np.flatnonzero(gaps == gaps.max())[-1]
    ends = np.nanargmax(shares[:, level]), np.nanargmin(shares[:, level])
    high, low = (f"{percent(shares[end, level])} of “{names[end]}”" for end in ends)
    return f"The strategies differ in {name}: it is “{comparison['levels'][level]}” for {high} and {low}."
