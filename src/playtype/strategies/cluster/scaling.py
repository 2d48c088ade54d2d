"""Puts features on a scale on which distance means something, whatever their units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from playtype.common.arrays import Flags, Floats
from playtype.strategies.cluster.bisection import best_cuts
from playtype.strategies.sampling import even_steps

_DECIMALS = 9  # kept of a rescaled value, so that a change of unit cannot break or make a tie
_POWERS = (1, 0.5, 0)
_POWER_SAMPLE = 500  # values from which the power is chosen
_LEAST_SKEW = 0.3  # a feature with no more skewness is not transformed
_LOG_BONUS = 0.06  # for each player: on the logarithm, counts have like spreads and playing more only adds
_LEAST_FOR_TWO_MODES = 12  # values
_LEAST_MODE_VARIANCE = 0.02  # as a share of the whole variance
_TAIL = 0.03  # the share of players at each end who may be outliers
_FENCE = 0.7001  # a value is extreme if it lies beyond the others by this share of their range
_LEAST_PILE = 3  # players on the lowest value


def _box_cox(values: Floats, power: float) -> Floats:
    """Applies the Box-Cox transform, without its shift and its division by the power."""
    return np.log(values) if power == 0 else values**power


def _two_mode_gain(scores: Floats, cut: float) -> float:
    """Returns how much log-likelihood standard scores gain from a Gaussian on each side of a cut."""
    share = (scores > cut).mean()
    if not 0 < share < 1:
        return 0.0
    low, high = scores[scores <= cut].mean(), scores[scores > cut].mean()
    variance = max(_LEAST_MODE_VARIANCE, 1 - share * (1 - share) * (high - low) ** 2)
    in_low = np.log1p(-share) - np.square(scores - low) / (2 * variance)
    in_high = np.log(share) - np.square(scores - high) / (2 * variance)
    return float(max(0, np.logaddexp(in_low, in_high).sum() + len(scores) / 2 * (1 - np.log(variance)) - 1))


def _best_power(values: Floats) -> float:
    """Returns the Box-Cox power that best makes one or two equal modes: a small group far out is not skew."""
    if np.mean((values - values.mean()) ** 3) <= _LEAST_SKEW * values.std() ** 3:
        return 1
    # A pile on the lowest value would make any power look good that stretches the low end.
    rest = values[values > values[0]]
    values = rest if len(np.unique(rest)) > 2 else values
    n = len(values)
    transformed = np.array([_box_cox(values, power) / (power or 1) for power in _POWERS])
    sds = transformed.std(axis=1, keepdims=True) + 1e-12
    scores = (transformed - transformed.mean(axis=1, keepdims=True)) / sds
    likelihoods = -n * np.log(sds[:, 0]) + (np.array(_POWERS) - 1) * np.log(values).sum()
    if n >= _LEAST_FOR_TWO_MODES:
        cuts = best_cuts(scores, min_size=max(3, n // 30))[1]
        likelihoods += [_two_mode_gain(row, cut) for row, cut in zip(scores, cuts, strict=True)]
    return _POWERS[(likelihoods + n * _LOG_BONUS * np.equal(_POWERS, 0)).round(6).argmax()]


def _pile_range(values: Floats) -> tuple[float, float] | None:
    """Returns the range over which to spread a pile of zeros, so that it joins the other sorted values."""
    rest = values[values > values[0]]
    piled = len(values) - len(rest)
    if piled < max(_LEAST_PILE, _TAIL * len(values)) or not np.ptp(rest) or piled <= (rest == rest[0]).sum():
        return None
    top = max((values[0] + rest[0]) / 2, rest[len(rest) // 20] - 0.25 * rest.std())
    width = min(2.5 * rest.std() * piled / len(rest), rest[len(rest) // 2] - values[0])
    return float(top - width), float(top)


@dataclass(frozen=True)
class Scale:
    """Turns one feature into standard scores, removing skew and clipping extreme values."""

    low: float  # the lowest value that is not extreme
    span: float  # the range without the tails
    step: float  # the usual gap between distinct values: 1 for a count, next to nothing for a measurement
    offset: float  # a low quantile of the values, added to them before the Box-Cox transform
    power: float
    pile_range: tuple[float, float] | None  # stands for the lowest value, where many players have it
    centre: float
    sd: float
    fence: float  # transformed values are clipped to this

    @classmethod
    def fit(cls, column: Floats, remove_skew: bool = True) -> Self | None:
        """Fits a scale to a feature, or returns None if it does not vary."""
        values = np.sort(column[~np.isnan(column)]).astype(float)
        if len(values) < 2 or values[-1] - values[0] <= 1e-12 * abs(values[0]):
            return None
        tail = round(_TAIL * len(values))
        tail = tail if values[tail] < values[-1 - tail] else 0
        span = values[-1 - tail] - values[tail]
        values = values[values >= values[tail] - _FENCE * span]
        rescaled = ((values - values[0]) / span).round(_DECIMALS)
        gaps, positive = np.diff(rescaled), rescaled[rescaled > 0]
        step = float(np.quantile(gaps[gaps > 0], 0.25, method="lower"))
        offset = max(step, rescaled[len(rescaled) // 10], positive[len(positive) // 20])
        clipped = rescaled.clip(max=rescaled[-1 - tail]) + offset
        power = _best_power(clipped[even_steps(len(clipped), _POWER_SAMPLE)]) if remove_skew else 1
        transformed = _box_cox(rescaled + offset, power)
        fence = transformed[-1 - tail] + _FENCE * (transformed[-1 - tail] - transformed[0])
        inliers = transformed[transformed <= fence]
        pile_range = _pile_range(inliers)
        if pile_range:
            inliers[inliers == inliers[0]] = np.mean(pile_range)
        return cls(values[0], span, step, offset, power, pile_range, inliers.mean(), inliers.std(), fence)

    def _rescale(self, column: Floats) -> Floats:
        return np.asarray((column.astype(float) - self.low) / self.span).round(_DECIMALS)

    def __call__(self, column: Floats, jitter: Floats | float = 0.5) -> Floats:
        """Returns standard scores. ``jitter``, uniform from 0 to 1, keeps ties from passing for groups."""
        rescaled = self._rescale(column)
        jittered = rescaled.clip(min=0) + self.step * (jitter - 0.5)
        transformed = _box_cox(jittered + self.offset, self.power).clip(max=self.fence)
        if self.pile_range:
            bottom, top = self.pile_range
            transformed = np.where(rescaled <= 0, bottom + (top - bottom) * jitter, transformed)
        return np.asarray((transformed - self.centre) / self.sd)

    def is_extreme(self, column: Floats) -> Flags:
        rescaled = self._rescale(column)
        return (rescaled < 0) | (_box_cox(rescaled.clip(min=0) + self.offset, self.power) > self.fence)

    @property
    def pile(self) -> float:
        """The standard score below which the pile of lowest values lies."""
        return (self.pile_range[1] - self.centre) / self.sd if self.pile_range else -np.inf
