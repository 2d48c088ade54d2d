"""Whether one distribution has moved between training and a new batch."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.summary import Shift
from playtype.common.arrays import Floats, Ints
from playtype.stats.significance import constants_allowed, nominal_test
from playtype.stats.small_cells import SMALLEST_CELL

_MOST_BINS = 10


def shift(name: str, text: str, training: pd.Series, new: pd.Series, rules: list[int], seed: int) -> Shift:
    """The comparison, with its p value not yet corrected for the others."""
    medians = None
    if training.dtype.kind in "biuf":
        before, after = training.to_numpy(float), new.to_numpy(float)
        bins, counts = _binned(before, after)
        p, distance = _moved(before, after)
        if min(training.count(), new.count()) >= SMALLEST_CELL:
            medians = [float(training.median()), float(new.median())]
    else:
        bins, counts = _tallied(training, new)
        p = 1.0 if (found := nominal_test(counts, seed).p) is None else found
        distance = float(np.abs(counts[0] / len(training) - counts[1] / len(new)).sum() / 2)
    return Shift(
        name=name,
        text=text,
        bins=bins,
        training=(counts[0] / len(training)).tolist(),
        new=(counts[1] / len(new)).tolist(),
        medians=medians,
        distance=distance,
        p=p,
        drifted=False,
        rules=rules,
    )


def _moved(before: Floats, after: Floats) -> tuple[float, float]:
    """The p value and the distance, from three kinds of change: in level, in shape and in what is missing."""
    table = np.array([[np.isnan(values).sum(), np.isfinite(values).sum()] for values in (before, after)])
    ps, distance = [], abs(table[0, 0] / len(before) - table[1, 0] / len(after))
    if table[:, 0].any():
        ps.append(stats.fisher_exact(table).pvalue)
    before, after = before[np.isfinite(before)], after[np.isfinite(after)]
    if len(before) and len(after):
        values = np.unique(np.concatenate([before, after]))
        with constants_allowed():
            shape = stats.ks_2samp(before, after)
        distance = max(distance, shape.statistic * table[:, 1].sum() / table.sum())
        # A value that nearly everyone shares leaves a few ranks to decide, too few for the rank test's p.
        usual = np.median(np.concatenate([before, after]))
        unusual = np.array([[(x != usual).sum(), (x == usual).sum()] for x in (before, after)])
        expected = unusual[:, 0].sum() * min(len(before), len(after)) / unusual.sum()
        if len(values) > 1:
            level = stats.mannwhitneyu(before, after) if expected >= 10 else stats.fisher_exact(unusual)
            ps += [shape.pvalue, level.pvalue]
    return min(1.0, float(min(ps, default=1.0) * max(1, len(ps)))), float(distance)


def _binned(before: Floats, after: Floats) -> tuple[list[str], Ints]:
    """Bins with about equal shares of the two batches, each counting half; then one for missing values."""
    known = [values[np.isfinite(values)] for values in (before, after)]
    steps = np.linspace(0, 1, 201)
    pooled = [np.quantile(values, steps, method="lower") for values in known if len(values)]
    cuts: Iterable[float] = (
        np.quantile(pooled, np.linspace(0, 1, _MOST_BINS + 1)[1:-1], method="lower") if pooled else []
    )
    edges = np.unique([float(f"{cut:.3g}") for cut in cuts])
    names = [f"{edge:g}" for edge in edges]
    bins = [f"over {low} to {high}" for low, high in pairwise(names)]
    bins = [f"up to {names[0]}", *bins, f"over {names[-1]}"] if names else ["known"]
    counts = np.array(
        [
            [*np.bincount(np.searchsorted(edges, values), minlength=len(bins)), len(whole) - len(values)]
            for values, whole in zip(known, (before, after), strict=True)
        ]
    )
    used = counts.sum(axis=0) > 0
    return [name for name, kept in zip([*bins, "missing"], used, strict=True) if kept], counts[:, used]


def _tallied(training: pd.Series, new: pd.Series) -> tuple[list[str], Ints]:
    """Counts of the common values, with the rare ones pooled: a value that few have could point to them."""
    tallies = [values.astype("str").fillna("missing").value_counts() for values in (training, new)]
    table = pd.concat(tallies, axis=1, sort=True).fillna(0).astype(int)
    totals = table.sum(axis=1)
    common = table.index.isin(totals[totals >= SMALLEST_CELL].nlargest(2 * _MOST_BINS).index)
    bins, counts = table.index[common].tolist(), table[common].to_numpy()
    if not common.all():
        bins, counts = [*bins, "(other)"], np.vstack([counts, table[~common].sum()])
    return bins, counts.T
