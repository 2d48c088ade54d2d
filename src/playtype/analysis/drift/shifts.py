"""Whether one distribution has moved between training and a new batch."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.summary import Shift
from playtype.common.arrays import Floats, Ints
from playtype.stats.significance import constants_allowed, nominal_test
from playtype.stats.small_cells import SMALLEST_CELL

_MOST_BINS = 10
_RANKS_NEEDED = 10  # the values off the median that the smaller batch must expect, for a rank test


def measure_shift(name: str, text: str, old: pd.Series, new: pd.Series, rules: list[int], seed: int) -> Shift:
    """Compares the distribution in training with the new one. The p value is not yet corrected."""
    medians = None
    p: float | None
    if old.dtype.kind in "biuf":
        before, after = old.to_numpy(float), new.to_numpy(float)
        bins, counts = _bin_numbers(before, after)
        p, distance = _compare_numbers(before, after)
        if min(old.count(), new.count()) >= SMALLEST_CELL:
            medians = [float(old.median()), float(new.median())]
    else:
        bins, counts = _tally_texts(old, new)
        p = nominal_test(counts, seed).p
        distance = float(np.abs(counts[0] / len(old) - counts[1] / len(new)).sum() / 2)
    return Shift(
        name=name,
        text=text,
        bins=bins,
        training=(counts[0] / len(old)).tolist(),
        new=(counts[1] / len(new)).tolist(),
        medians=medians,
        distance=distance,
        p=1.0 if p is None else p,
        drifted=False,
        rules=rules,
    )


def has_missing_bin(old: pd.Series, new: pd.Series) -> bool:
    """Returns whether the last bin of a numeric feature's shift holds the players who have no value."""
    return old.dtype.kind in "biuf" and not all(np.isfinite(x.to_numpy(float)).all() for x in (old, new))


def _compare_numbers(before: Floats, after: Floats) -> tuple[float, float]:
    """Returns the p value and the distance, from tests of level, of shape and of the share missing."""
    table = np.array([[np.isnan(values).sum(), np.isfinite(values).sum()] for values in (before, after)])
    distance = abs(table[0, 0] / len(before) - table[1, 0] / len(after))
    ps = [stats.fisher_exact(table).pvalue] if table[:, 0].any() else []
    before, after = before[np.isfinite(before)], after[np.isfinite(after)]
    if len(before) and len(after):
        pooled = np.concatenate([before, after])
        with constants_allowed():
            shape = stats.ks_2samp(before, after)
        distance = max(distance, shape.statistic * table[:, 1].sum() / table.sum())
        # A value that nearly everyone shares leaves a few ranks to decide, too few for the rank test's p.
        median = np.median(pooled)
        off_median = np.array([[(x != median).sum(), (x == median).sum()] for x in (before, after)])
        expected = off_median[:, 0].sum() * min(len(before), len(after)) / off_median.sum()
        if pooled.min() < pooled.max():
            by_rank = expected >= _RANKS_NEEDED
            level = stats.mannwhitneyu(before, after) if by_rank else stats.fisher_exact(off_median)
            ps += [shape.pvalue, level.pvalue]
    return min(1.0, float(min(ps, default=1.0) * max(1, len(ps)))), float(distance)


def _bin_numbers(before: Floats, after: Floats) -> tuple[list[str], Ints]:
    """Counts values in bins of about equal shares, each batch weighing half, and then the missing ones."""
    known = [values[np.isfinite(values)] for values in (before, after)]
    steps = np.linspace(0, 1, 201)
    pooled = [np.quantile(values, steps, method="lower") for values in known if len(values)]
    cuts = np.quantile(pooled, np.linspace(0, 1, _MOST_BINS + 1)[1:-1], method="lower") if pooled else ()
    edges = np.unique([float(f"{cut:.3g}") for cut in cuts])
    names = [f"{edge:g}" for edge in edges]
    bins = [f"over {low} to {high}" for low, high in pairwise(names)]
    bins = [f"up to {names[0]}", *bins, f"over {names[-1]}"] if names else ["known"]
    binned = [np.bincount(np.searchsorted(edges, values), minlength=len(bins)) for values in known]
    counts = np.column_stack([binned, [len(before) - len(known[0]), len(after) - len(known[1])]])
    used = counts.sum(axis=0) > 0
    return [name for name, kept in zip([*bins, "missing"], used, strict=True) if kept], counts[:, used]


def _tally_texts(training: pd.Series, new: pd.Series) -> tuple[list[str], Ints]:
    """Counts the common values, and pools the rare ones: a value that few have could point to them."""
    tallies = [values.astype("str").fillna("missing").value_counts() for values in (training, new)]
    table = pd.concat(tallies, axis=1, sort=True).fillna(0).astype(int)
    totals = table.sum(axis=1)
    common = table.index.isin(totals[totals >= SMALLEST_CELL].nlargest(2 * _MOST_BINS).index)
    bins, counts = table.index[common].tolist(), table[common].to_numpy()
    if not common.all():
        bins, counts = [*bins, "(other)"], np.vstack([counts, table[~common].sum()])
    return bins, counts.T
