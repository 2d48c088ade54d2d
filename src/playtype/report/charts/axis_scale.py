"""From a figure to a place on a chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Scale:
    """Maps ``low`` to the pixel ``start`` and ``high`` to ``end``."""

    low: float
    high: float
    start: float
    end: float
    percent: bool = False
    whole: bool = False
    """Only whole numbers are marked."""

    @classmethod
    def covering(
        cls,
        values: Iterable[float],
        start: float,
        end: float,
        *,
        margin: float = 0,
        percent: bool = False,
        whole: bool = False,
    ) -> Self:
        """``margin`` is room to leave at each end, as a share of the range."""
        known = list(values) or [0]
        low, high = min(known), max(known)
        if math.isclose(low, high, rel_tol=1e-9, abs_tol=1e-300):
            low, high = (low - abs(low) / 2, high + abs(high) / 2) if abs(low) > 1e-200 else (0, 1)
        room = margin * (high - low)
        return cls(low - room, high + room, start, end, percent, whole)

    def __call__(self, value: float) -> float:
        """Values beyond the ends are drawn at them."""
        along = (value - self.low) / (self.high - self.low)
        return self.start + min(1, max(0, along)) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        """Up to seven round values, each as its pixel and its label."""
        least = max((self.high - self.low) / 6, self.whole)
        power = math.floor(math.log10(least))
        step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= least * 0.999)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [(self(n * step), self._label(n * step, step)) for n in range(first, last + 1)]

    def _label(self, value: float, step: float) -> str:
        if self.percent:
            value, step = 100 * value, 100 * step
        if step > 1e-5 and abs(value) < 1e9:
            text = f"{value:z,.{max(0, -math.floor(math.log10(step) + 1e-9))}f}"
        else:
            text = f"{value:z.12g}"
        return text.replace("-", "−") + "%" * self.percent
