"""Corrections for making many tests."""

import numpy as np


def holm(ps: list[float]) -> list[float]:
    """Returns the p values, in the order given, with Holm's (1979) step-down correction."""
    order = np.argsort(ps)
    corrected = np.maximum.accumulate(np.sort(ps) * np.arange(len(ps), 0, -1)).clip(max=1)
    return [float(p) for p in corrected[np.argsort(order)]]
