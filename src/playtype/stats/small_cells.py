"""Keeping figures that rest on a few players out of the results, since they could point to someone."""

import numpy as np
import pandas as pd

from playtype.common.arrays import Flags, Ints

SMALLEST_CELL = 5
_MOST_LEVELS = 12


def count_if_shown(count: int) -> int | None:
    return int(count) if count >= SMALLEST_CELL else None


def in_large_groups(known: pd.Series, labels: Ints) -> pd.Series:
    """Which players have a value and share their strategy with enough others who have one."""
    return known & (np.bincount(labels, weights=known)[labels] >= SMALLEST_CELL)


def suppress_small_cells(row: Ints) -> list[int | None]:
    hidden = row < SMALLEST_CELL
    if 0 < row[hidden].sum() < SMALLEST_CELL:
        # Otherwise the row's total, less the cells shown, would give the few away.
        hidden[np.argsort(row, kind="stable")[hidden.sum()]] = True
    return [None if hide else int(count) for count, hide in zip(row, hidden, strict=True)]


def pool_rare_levels(codes: Ints, names: list[str]) -> tuple[Ints, list[str]]:
    """Codes and names with the rare values pooled: a value that few players have could point to them."""
    counts = np.bincount(codes, minlength=len(names))
    common = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
    common = common[counts[common] >= SMALLEST_CELL]
    recoded = np.full(len(names), len(common))
    recoded[common] = np.arange(len(common))
    pooled = ["(other)"] if counts[common].sum() < len(codes) else []
    return recoded[codes], [names[level] for level in common] + pooled


_MOST_GROUPS = 12


def large_groups(labels: pd.Series) -> dict[str, Flags]:
    """The members of the commonest labels, leaving out groups so small that a mean could point to someone."""
    codes, names = pd.factorize(labels.astype(object), sort=True)
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    commonest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS])
    return {str(names[code]): codes == code for code in commonest if sizes[code] >= SMALLEST_CELL}
