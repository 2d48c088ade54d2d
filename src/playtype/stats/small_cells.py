"""Keeping figures that rest on a few players out of the results, since they could point to someone."""

import numpy as np
import pandas as pd

from playtype.common.arrays import Flags, Ints

SMALLEST_CELL = 5  # the fewest players on whom a figure that is shown may rest
_MOST_LEVELS = 12  # that are shown of one attribute or label


def count_if_shown(count: int) -> int | None:
    return int(count) if count >= SMALLEST_CELL else None


def in_large_groups(known: pd.Series, labels: Ints) -> pd.Series:
    """Tells which players have a value and share their strategy with enough others who have one."""
    return known & (np.bincount(labels, weights=known)[labels] >= SMALLEST_CELL)


def suppress_small_cells(row: Ints) -> list[int | None]:
    """Returns a row of counts with None for each small cell, and for a cell that would give one away."""
    hidden = row < SMALLEST_CELL
    if 0 < row[hidden].sum() < SMALLEST_CELL:
        # Otherwise the row's total, less the cells shown, would give the few away.
        hidden[np.argsort(row, kind="stable")[hidden.sum()]] = True
    return [None if hide else int(count) for count, hide in zip(row, hidden, strict=True)]


def _common_levels(counts: Ints) -> Ints:
    commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
    return commonest[counts[commonest] >= SMALLEST_CELL]


def pool_rare_levels(codes: Ints, names: list[str]) -> tuple[Ints, list[str]]:
    """Returns codes and names with the rare values pooled, since they could point to their few players."""
    counts = np.bincount(codes, minlength=len(names))
    common = _common_levels(counts)
    recoded = np.full(len(names), len(common))
    recoded[common] = np.arange(len(common))
    pooled = ["(other)"] if counts[common].sum() < len(codes) else []
    return recoded[codes], [names[level] for level in common] + pooled


def large_groups(labels: pd.Series) -> dict[str, Flags]:
    """Returns the members of the commonest labels, less groups whose mean could point to someone."""
    codes, names = pd.factorize(labels, sort=True)
    return {str(names[code]): codes == code for code in _common_levels(np.bincount(codes[codes >= 0]))}
