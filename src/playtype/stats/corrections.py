"""Corrections for making many tests."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

Test = TypeVar("Test", bound=Mapping[str, Any])


def holm(ps: list[float]) -> list[float]:
    """Returns the p values, in the order given, with Holm's (1979) step-down correction."""
    order = np.argsort(ps)
    corrected = np.maximum.accumulate(np.sort(ps) * np.arange(len(ps), 0, -1)).clip(max=1)
    return [float(p) for p in corrected[np.argsort(order)]]


def with_corrected_p(tests: Iterable[Test]) -> list[tuple[Test, float]]:
    """Pairs each test whose ``p`` is not None with that value, corrected over all of those."""
    tested = [test for test in tests if test["p"] is not None]
    return list(zip(tested, holm([test["p"] for test in tested]), strict=True))
