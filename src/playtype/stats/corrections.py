"""Corrections for making many tests."""

import numpy as np


def holm(ps: list[float]) -> list[float]:
    order = np.argsort(ps)
    corrected = np.maximum.accumulate(np.sort(ps) * np.arange(len(ps), 0, -1)).clip(max=1)
    return [float(p) for p in corrected[np.argsort(order)]]
