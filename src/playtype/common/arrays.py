"""Array types, and runs of equal values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Array = NDArray[Any]


def changes(values: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Marks each value that differs from the one before it."""
    changed = np.ones(len(values), dtype=bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def group_bounds(values: NDArray[np.generic]) -> Ints:
    """Finds where each run of equal values begins, and where the last one ends."""
    return np.append(np.flatnonzero(changes(values)), len(values))


def places_in_runs(owners: Ints) -> Ints:
    """Finds each item's place, from 0, among its owner's. Owners are numbered from 0, in order."""
    return np.asarray(np.arange(len(owners)) - group_bounds(owners)[owners])


def as_numbers(columns: Any) -> Floats:
    """Converts to floats. Anything that is not finite becomes missing, as it does in the game."""
    values = columns.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)
