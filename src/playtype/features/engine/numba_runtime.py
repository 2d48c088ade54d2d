"""What kernels call when they run under Numba. Calls, unlike inline branches, are quick to compile."""

from typing import Any

import numpy as np
from numba import njit

from playtype.program import runtime
from playtype.program.aggregates import MAX_DISTINCT

MISSING = runtime.MISSING
finite = njit(runtime.finite)
divide = njit(runtime.divide, error_model="numpy")
square_root = njit(runtime.square_root)
logarithm = njit(runtime.logarithm)
exponential = njit(runtime.exponential)
least = njit(runtime.least)
greatest = njit(runtime.greatest)

_SET_BITS = (2 * MAX_DISTINCT).bit_length()  # A set is never more than half full.
SET_SHAPE = (2**_SET_BITS, 2)


@njit
def remainder(a: float, b: float) -> Any:
    return np.fmod(a, b)  # Numba has no math.fmod.


@njit
def pick(test: bool, then: float, otherwise: float) -> float:
    return then if test else otherwise


@njit
def entry(table: Any, key: float) -> Any:
    return table[int(key) if key == key else len(table) - 1]


@njit
def probe(members: Any, stamp: float, x: float) -> Any:
    """Finds the row for ``x`` in a hash set. Rows hold a stamp and a value; an old stamp means empty."""
    mixed = np.float64(x).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing.
    place = np.int64(mixed >> np.uint64(64 - _SET_BITS))
    while members[place, 0] == stamp and members[place, 1] != x:
        place = (place + 1) % len(members)
    return place


@njit
def insert(members: Any, stamp: float, x: float) -> None:
    place = probe(members, stamp, x)
    members[place, 0] = stamp
    members[place, 1] = x
