"""Puts features on a scale on which distance means something, whatever their units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from playtype.common.arrays import Flags, Floats
from playtype.strategies.cluster.bisection import best_cuts
from playtype.strategies.sampling import even_steps

_ROUNDING = 9
"""Decimals kept of a value's place in its range, so that a change of unit cannot break or make a tie."""
_POWERS = (1, 0.5, 0)
_LEANING = 0.06
"""Toward the logarithm, for each player: on it, counts have like spreads and playing more only adds."""
_TAIL = 0.03
"""The share of players at each end who may be outliers."""


def _bent(values: Floats, power: float) -> Floats:
    return np.log(values) if power == 0 else values**power


def _best_power(values: Floats) -> float:
    """The Box-Cox power that best makes one or two equal humps: a small group far out is not skew."""
    if np.mean((values - values.mean()) ** 3) <= 0.3 * values.std() ** 3:
        return 1
    # A pile on the lowest value would make any power look good that stretches the low end.
    rest = values[values > values[0]]
    values = rest if len(np.unique(rest)) > 2 else values
    n = len(values)
    lines = np.array([_bent(values, power) / (power or 1) for power in _POWERS])
    spreads = lines.std(axis=1, keepdims=True) + 1e-12
    lines = (lines - lines.mean(axis=1, keepdims=True)) / spreads
    fits = -n * np.log(spreads[:, 0]) + (np.array(_POWERS) - 1) * np.log(values).sum()
    if n >= 12:
        for row, (line, cut) in enumerate(zip(lines, best_cuts(lines, max(3, n // 30))[1], strict=True)):
            if 0 < (share := (line > cut).mean()) < 1:
                low, high = line[line <= cut].mean(), line[line > cut].mean()
                variance = max(0.02, 1 - share * (1 - share) * (high - low) ** 2)
                humps = np.logaddexp(
                    np.log1p(-share) - np.square(line - low) / (2 * variance),
                    np.log(share) - np.square(line - high) / (2 * variance),
                )
                fits[row] += max(0, humps.sum() + n / 2 * (1 - np.log(variance)) - 1)
    return _POWERS[(fits + n * _LEANING * np.equal(_POWERS, 0)).round(6).argmax()]


def _floor(values: Floats) -> tuple[float, float] | None:
    """Where to spread a pile of zeros so that it joins the other values."""
    rest = values[values > values[0]]
    piled = len(values) - len(rest)
    if piled < max(3, _TAIL * len(values)) or not np.ptp(rest) or piled <= (rest == rest[0]).sum():
        return None
    top = max((values[0] + rest[0]) / 2, rest[len(rest) // 20] - 0.25 * rest.std())
    width = min(2.5 * rest.std() * piled / len(rest), rest[len(rest) // 2] - values[0])
    return float(top - width), float(top)


@dataclass(frozen=True)
class Scale:
    """One feature's way to a standard score: skew is straightened and wild values are reined in."""

    low: float
    span: float
    step: float
    """The grain of the values: 1 for a count, next to nothing for a measurement."""
    offset: float
    power: float
    floor: tuple[float, float] | None
    """The stretch that stands for the lowest value, where many players are piled up on it."""
    centre: float
    spread: float
    fence: float

    @classmethod
    def fit(cls, column: Floats, straighten: bool = True) -> Self | None:
        """None for a feature that does not vary."""
        values = np.sort(column[~np.isnan(column)]).astype(float)
        if len(values) < 2 or values[-1] - values[0] <= 1e-12 * abs(values[0]):
            return None
        tail = round(_TAIL * len(values))
        tail = tail if values[tail] < values[-1 - tail] else 0
        span = values[-1 - tail] - values[tail]
        values = values[values >= values[tail] - 0.7001 * span]
        places = ((values - values[0]) / span).round(_ROUNDING)
        gaps, positive = np.diff(places), places[places > 0]
        step = float(np.quantile(gaps[gaps > 0], 0.25, method="lower"))
        offset = max(step, places[len(places) // 10], positive[len(positive) // 20])
        inner = places.clip(max=places[-1 - tail]) + offset
        power = _best_power(inner[even_steps(len(inner), 500)]) if straighten else 1
        bent = _bent(places + offset, power)
        top = bent[-1 - tail] + 0.7001 * (bent[-1 - tail] - bent[0])
        bent = bent[bent <= top]
        if floor := _floor(bent):
            bent[bent == bent[0]] = np.mean(floor)
        return cls(values[0], span, step, offset, power, floor, bent.mean(), bent.std(), top)

    def _places(self, column: Floats) -> Floats:
        return np.asarray((column.astype(float) - self.low) / self.span).round(_ROUNDING)

    def __call__(self, column: Floats, blur: Floats | None = None) -> Floats:
        """Standard scores. ``blur``, uniform from 0 to 1, keeps ties from passing for groups."""
        places = self._places(column)
        moved = places.clip(min=0) + (0 if blur is None else self.step * (blur - 0.5))
        bent = _bent(moved + self.offset, self.power).clip(max=self.fence)
        if self.floor:
            bottom, top = self.floor
            bent = np.where(places <= 0, bottom + (top - bottom) * (0.5 if blur is None else blur), bent)
        return np.asarray((bent - self.centre) / self.spread)

    def wild(self, column: Floats) -> Flags:
        places = self._places(column)
        return (places < 0) | (_bent(places.clip(min=0) + self.offset, self.power) > self.fence)

    @property
    def pile(self) -> float:
        """The standard score below which the pile of lowest values lies."""
        return (self.floor[1] - self.centre) / self.spread if self.floor else -np.inf
