"""Game length: the segments played in each game, by label and by prediction (Cowley et al. 2012)."""

from itertools import pairwise

import numpy as np
import pandas as pd

from playtype.analysis.play import Play
from playtype.analysis.summary import GameLength, LengthComparison, LengthGroup
from playtype.common.arrays import Flags, Ints
from playtype.common.text import number, p_words, percent
from playtype.stats.correlation import correlation
from playtype.stats.significance import ALPHA, numeric_test
from playtype.stats.small_cells import SMALLEST_CELL, large_groups
from playtype.stats.variance import eta_squared, varies

_MOST_BINS = 20


class _Games:
    """The length of every game, and each player's mean length."""

    def __init__(self, play: Play) -> None:
        self.lengths = np.bincount(play.game)
        self.player = play.game_player
        self.played = np.bincount(self.player)
        self.means = np.bincount(self.player, self.lengths) / self.played
        self.edges = _bin_edges(int(self.lengths.max()))

    def describe(self, name: str, members: Flags) -> LengthGroup:
        their_games = members[self.player]
        lengths, means, played = self.lengths[their_games], self.means[members], self.played[members]
        between = within = None
        if (played > 1).sum() >= SMALLEST_CELL:
            # The variance components of a one-way analysis of variance with unequal groups.
            games, players = len(lengths), len(means)
            residuals = lengths - self.means[self.player[their_games]]
            within = float(np.square(residuals).sum() / (games - players))
            mean_square = played @ np.square(means - lengths.mean()) / (players - 1)
            games_each = (games - played @ played / games) / (players - 1)
            between = max(0.0, float((mean_square - within) / games_each))
        return LengthGroup(
            name=name,
            players=len(means),
            games=len(lengths),
            mean=float(means.mean()),
            sd=float(means.std(ddof=1)),
            between=between,
            within=within,
            shares=(np.histogram(lengths, self.edges)[0] / len(lengths)).tolist(),
        )

    def compare(self, labels: pd.Series | None, *, tested: bool) -> LengthComparison | None:
        """Compares the players' mean lengths between groups, with a p value only if ``tested``."""
        groups = {} if labels is None else large_groups(labels)
        if len(groups) < 2:
            return None
        means = np.concatenate([self.means[members] for members in groups.values()])
        group = np.arange(len(groups)).repeat([members.sum() for members in groups.values()])
        if len(groups) == 2:
            found = correlation(means, group.astype(float))
            r, p = (found["pearson"], found["pearson_p"]) if found else (None, None)
        else:
            r, p = eta_squared(means, group) ** 0.5, numeric_test(means, group).p
        described = [self.describe(name, members) for name, members in groups.items()]
        return LengthComparison(groups=described, correlation=r, p=p if tested else None)


def _bin_edges(longest: int) -> Ints:
    """Returns a bin for each length or, where there are too many, bins that widen as lengths grow."""
    if longest <= _MOST_BINS:
        return np.arange(1, longest + 2)
    return np.unique(np.geomspace(1, longest + 1, _MOST_BINS + 1).round().astype(int))


def measure_game_length(
    play: Play, labels: pd.Series | None, predictions: pd.Series | None, discovered: bool, windowed: bool
) -> GameLength | None:
    """Describes and compares game lengths, if they vary. Labels and predictions follow ``play.players``."""
    games = _Games(play)
    if len(play.players) < SMALLEST_CELL or not varies(games.lengths.astype(float)):
        return None
    everyone = games.describe("Everyone", np.ones(len(play.players), dtype=bool))
    by_label = games.compare(labels, tested=not discovered)
    # A prediction is made from the very play whose length this is, so it gets no p value.
    by_prediction = games.compare(predictions, tested=False)
    findings = [f"A player's games last {number(everyone['mean'])} segments on average."]
    if by_label:
        findings.append(_comparison_words("strategy" if discovered else "label", by_label))
    if by_prediction:
        findings.append(_comparison_words("prediction", by_prediction))
    if everyone["between"] is not None and everyone["within"] is not None:
        share = everyone["between"] / (everyone["between"] + everyone["within"])
        findings.append(
            f"Differences between players make up {percent(share)} of the variance in game length;"
            " the rest lies between one player's games."
        )
    if windowed:
        findings.append("Game length counts only the start-of-play window, so longer games are cut short.")
    bins = [str(low) if high == low + 1 else f"{low}-{high - 1}" for low, high in pairwise(games.edges)]
    return GameLength(
        bins=bins, everyone=everyone, by_label=by_label, by_prediction=by_prediction, findings=findings
    )


def _comparison_words(by: str, comparison: LengthComparison) -> str:
    p = comparison["p"]
    if p is not None and p >= ALPHA:
        return f"Game length shows no clear difference by {by} ({p_words(p)})."
    ordered = sorted(comparison["groups"], key=lambda group: group["mean"])
    means = [f"{number(group['mean'])} for “{group['name']}”" for group in ordered]
    tested = "" if p is None else f" ({p_words(p)})"
    return f"By {by}, the mean number of segments in a game runs from {means[0]} to {means[-1]}{tested}."
