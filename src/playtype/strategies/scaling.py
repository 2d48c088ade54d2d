"""Puts features on a scale on which distance means something, whatever their units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from playtype.strategies.arrays import Floats

_ROUNDING = 9
"""Decimals kept of a value's place in its range, so that a change of unit cannot break or make a tie."""


def _bent(values: Floats, power: float) -> Floats:
    return np.log(values) if power == 0 else values**power


def _skew(values: Floats) -> float:
    centred = values - values.mean()
    squares = np.square(centred)
    return float(squares @ centred / len(values) / squares.mean() ** 1.5)


@dataclass(frozen=True)
class Scale:
    """One feature's way to a standard score: skew is straightened and wild values become missing."""

    low: float
    span: float
    step: float = 0.0
    """The grain of a feature with few distinct values, such as a count."""
    offset: float = 1.0
    power: float = 1.0
    floor: tuple[float, float] | None = None
    """The stretch that stands for the lowest value, where many players are piled up on it."""
    centre: float = 0.0
    spread: float = 1.0
    fences: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def fit(cls, column: Floats, straighten: bool = True) -> Self | None:
        """None for a feature that hardly varies."""
        values = np.sort(column[~np.isnan(column)]).astype(float)
        if len(values) < 2 or values[-1] - values[0] <= 1e-12 * abs(values[0]):
            return None
        tail = int(0.03 * len(values) + 0.5)
        inner_low, inner_high = values[tail], values[-1 - tail]
        if inner_low == inner_high:
            inner_low, inner_high = values[0], values[-1]
        span = inner_high - inner_low
        low = values[values >= inner_low - 1.0001 * span][0]
        places = ((values[values >= low] - low) / span).round(_ROUNDING)
        gaps = np.diff(places)
        step = float(np.quantile(gaps[gaps > 0], 0.25, method="lower"))
        offset = max(step, places[len(places) // 10], places[places > 0][(places > 0).sum() // 20])
        inner = places.clip(max=(inner_high - low) / span) + offset
        power = min((1, 0.5, 0), key=lambda p: round(abs(_skew(_bent(inner, p))), 6)) if straighten else 1
        bent = _bent(places + offset, power)
        ends = _bent(inner[[min(tail, len(inner) - 1), -1]], power)
        reach = 1.0001 * (ends[1] - bent[0])
        fences = (bent[0] - reach, ends[1] + reach)
        bent = bent[bent <= fences[1]]
        floor = _floor(bent)
        if floor:
            bent[bent == bent[0]] = np.mean(floor)
        return cls(low, span, step, offset, power, floor, bent.mean(), bent.std(), fences)

    def __call__(self, column: Floats, blur: Floats | None = None) -> Floats:
        """Standard scores. ``blur``, uniform from 0 to 1, spreads ties out so that they do not pass for groups."""
        places = ((column.astype(float) - self.low) / self.span).round(_ROUNDING)
        moved = places.clip(min=0) + (0 if blur is None else self.step * (blur - 0.5))
        bent = _bent(moved + self.offset, self.power)
        wild = (bent > self.fences[1]) | (places < -1)
        if self.floor:
            bottom, top = self.floor
            bent = np.where(places <= 0, bottom + (top - bottom) * (0.5 if blur is None else blur), bent)
        return np.where(wild, np.nan, (bent - self.centre) / self.spread)


def _floor(values: Floats) -> tuple[float, float] | None:
    """Joins a pile of zeros to the other values: never doing one thing is not yet a strategy of its own."""
    rest = values[values > values[0]]
    piled = len(values) - len(rest)
    if piled < max(3, 0.03 * len(values)) or piled <= (rest == rest[0]).sum():
        return None
    top = max((values[0] + rest[0]) / 2, rest[len(rest) // 20] - 0.25 * rest.std()) if np.ptp(rest) else None
    if top is None:
        return None
    width = min(2.5 * rest.std() * piled / len(rest), rest[len(rest) // 2] - values[0])
    return float(top - width), float(top)
