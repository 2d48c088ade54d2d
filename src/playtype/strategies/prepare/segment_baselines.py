"""Features against what is usual in each segment, so that progress does not pass for style."""

import numpy as np
import pandas as pd
from scipy.stats import chi2

from playtype.common.arrays import Floats, as_numbers

_LEAST_DISPERSION = 1.2  # a share must vary between players this many times as much as chance would make it
_FALSE_ALARMS = 0.002  # the significance level, over all the shares


class SegmentBaselines:
    """The segments of some players. ``total`` names the feature that counts a segment's events, if any."""

    def __init__(self, segments: pd.DataFrame, players: pd.Index, total: str | None) -> None:
        self.segments, self.n_players = segments, len(players)
        codes, ids = pd.factorize(segments["player"])
        player = players.get_indexer(ids)[codes]
        self.player = player.clip(min=0)  # other players' rows get no events, and so no weight
        self.level, names = pd.factorize(segments["segment"], use_na_sentinel=False)
        self.n_levels = len(names)
        self.has_counts = total in segments
        events = np.nan_to_num(as_numbers(segments[total])) if self.has_counts else np.ones(len(segments))
        self.events = np.where(player >= 0, events, 0.0)
        # A segment left after an event or two says little of how someone plays.
        self.weight = self.events / (events + max(1.0, float(np.median(events))))

    def _level_means(self, values: Floats, weight: Floats) -> Floats:
        """Returns, for each row, its level's mean, drawn toward the overall mean with a weight of 1."""
        sums = np.bincount(self.level, weight * values) + (weight @ values) / (weight.sum() or 1)
        return np.asarray((sums / (np.bincount(self.level, weight) + 1))[self.level])

    def centre(self, values: Floats) -> Floats:
        """Returns each player's mean difference from what is usual in the segments they played."""
        weight, values = self.weight * ~np.isnan(values), np.nan_to_num(values)
        played = np.bincount(self.player, weight, self.n_players)
        sums = np.bincount(self.player, weight * (values - self._level_means(values, weight)), self.n_players)
        return sums / np.where(played, played, np.nan)

    def differ_beyond_chance(self, names: list[str]) -> bool:
        """Tells whether any of these shares differs between players by more than sampling of events would."""
        if not self.has_counts or any(name not in self.segments for name in names):
            return True
        for name in names:
            shares = np.nan_to_num(as_numbers(self.segments[name]))
            expected = self._level_means(shares, self.events)
            excess = np.bincount(self.player, self.events * (shares - expected))
            variance = np.bincount(self.player, self.events * expected * (1 - expected))
            # With under one event expected, the chi-square distribution does not hold.
            terms = np.square(excess[variance > 0]) / variance[variance > 0].clip(min=1)
            critical = chi2.isf(_FALSE_ALARMS / len(names), len(terms))
            if len(terms) and terms.sum() > max(_LEAST_DISPERSION * len(terms), critical):
                return True
        return False
