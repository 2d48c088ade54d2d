"""From a figure to a place on a chart."""

import math
from collections.abc import Iterable

_MOST_STEPS = 6  # between an axis's ticks
_ROUNDING = 1e-9  # what floating-point error may add to a figure or take from it


class Scale:
    """Maps the range of some values, ``low`` to ``high``, onto the pixels from ``start`` to ``end``."""

    def __init__(self, values: Iterable[float], start: float, end: float, *, margin: float = 0) -> None:
        """``margin`` is room to leave at each end, as a share of the range."""
        known = list(values) or [0]
        low, high = min(known), max(known)
        if math.isclose(low, high, rel_tol=_ROUNDING, abs_tol=1e-300):
            low, high = (low - abs(low) / 2, high + abs(high) / 2) if abs(low) > 1e-200 else (0, 1)
        room = margin * (high - low)
        self.low, self.high = low - room, high + room
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        """Returns a value's pixel. Values beyond the ends are drawn at them."""
        along = (value - self.low) / (self.high - self.low)
        return self.start + min(1, max(0, along)) * (self.end - self.start)

    def ticks(self, *, percent: bool = False, whole: bool = False) -> list[tuple[float, str]]:
        """Returns up to seven round values, only ``whole`` ones if asked, each as its pixel and its label."""
        least = max((self.high - self.low) / _MOST_STEPS, 1 if whole else 0)
        power = math.floor(math.log10(least))
        step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= least * 0.999)
        first, last = math.ceil(self.low / step - _ROUNDING), math.floor(self.high / step + _ROUNDING)
        values = [n * step for n in range(first, last + 1)]
        if percent:
            return [(self(value), _label(100 * value, 100 * step) + "%") for value in values]
        return [(self(value), _label(value, step)) for value in values]


def _label(value: float, step: float) -> str:
    """Prints a tick's value with as many decimals as the step needs or, at extreme sizes, an exponent."""
    decimals = max(0, -math.floor(math.log10(step) + _ROUNDING))
    is_ordinary = step > 1e-5 and abs(value) < 1e9
    text = f"{value:z,.{decimals}f}" if is_ordinary else f"{value:z.12g}"
    return text.replace("-", "−")
