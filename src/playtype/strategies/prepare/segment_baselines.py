"""Features against what is usual in each segment, so that progress does not pass for style."""

import numpy as np
import pandas as pd
from scipy.stats import chi2

from playtype.common.arrays import Floats
from playtype.learners.coding import as_numbers


class SegmentBaselines:
    """The segments of some players. ``total`` names the feature that counts a segment's events, if any."""

    def __init__(self, segments: pd.DataFrame, players: pd.Index, total: str | None) -> None:
        self.segments, self.players = segments, len(players)
        codes, ids = pd.factorize(segments["player"])
        player = players.get_indexer(ids)[codes]
        self.player = player.clip(min=0)
        self.level, names = pd.factorize(segments["segment"], use_na_sentinel=False)
        self.several = len(names) > 1
        self.counted = total in segments
        events = np.nan_to_num(as_numbers(segments[total])) if self.counted else np.ones(len(segments))
        self.events = (player >= 0) * events
        # A segment left after an event or two says little of how someone plays.
        self.weight = self.events / (events + max(1.0, float(np.median(events))))

    def _usual(self, values: Floats, weight: Floats, prior: float) -> Floats:
        """For each row, its level's mean, drawn toward the overall mean with the weight ``prior``."""
        sums = np.bincount(self.level, weight * values) + prior * (weight @ values) / (weight.sum() or 1)
        return np.asarray((sums / (np.bincount(self.level, weight) + prior))[self.level])

    def centred(self, values: Floats) -> Floats:
        """Each player's mean difference from what is usual in the segments they played."""
        weight, values = self.weight * ~np.isnan(values), np.nan_to_num(values)
        played = np.bincount(self.player, weight, self.players)
        sums = np.bincount(self.player, weight * (values - self._usual(values, weight, 1)), self.players)
        return sums / np.where(played, played, np.nan)

    def beyond_chance(self, names: list[str]) -> bool:
        """Whether any of these shares differs between players by more than the luck of drawing events."""
        if not self.counted or any(name not in self.segments for name in names):
            return True
        for name in names:
            shares = np.nan_to_num(as_numbers(self.segments[name]))
            usual = self._usual(shares, self.events, 1)
            excess = np.bincount(self.player, self.events * (shares - usual))
            variance = np.bincount(self.player, self.events * usual * (1 - usual))
            # With under one event expected, the chi-square distribution does not hold.
            terms = np.square(excess[variance > 0]) / variance[variance > 0].clip(min=1)
            if len(terms) and terms.sum() > max(1.2 * len(terms), chi2.isf(0.002 / len(names), len(terms))):
                return True
        return False
