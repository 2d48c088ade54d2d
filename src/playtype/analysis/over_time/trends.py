"""How the score moves over a game's segments, and over a player's games (Cowley et al. 2012)."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.play import Play, class_codes
from playtype.analysis.summary import Trend, TrendPanel, TrendPoint, Trends
from playtype.common.arrays import Flags, Floats, Ints, places_in_runs
from playtype.common.text import counted, number, p_words
from playtype.model.classifier import Classifier
from playtype.model.votes import UNDECIDED
from playtype.stats.corrections import with_corrected_p
from playtype.stats.correlation import correlation
from playtype.stats.significance import ALPHA
from playtype.stats.small_cells import SMALLEST_CELL, large_groups
from playtype.stats.variance import varies

_MOST_POINTS = 10
_MOST_FINDINGS = 4
Over = Literal["first game", "last game", "games"]
_TITLES: dict[Over, str] = {
    "first game": "over the segments of the first game",
    "last game": "over the segments of the last game",
    "games": "from game to game",
}


class _Steps(NamedTuple):
    """Segments or games in play order: whose each is, its place from 0, and its score and difficulty."""

    player: Ints
    place: Ints
    score: Floats
    difficulty: Floats

    def where(self, kept: Flags) -> "_Steps":
        return _Steps(self.player[kept], self.place[kept], self.score[kept], self.difficulty[kept])


def find_trends(
    play: Play, model: Classifier, labels: pd.Series, difficulty: str | None, by_position: bool
) -> Trends | None:
    """Fits a line to each group's mean score over the first game, over the last, and from game to game."""
    classes = model.file.rule_set.classes
    # Each segment is scored alone, since a running score would smooth away the change that is sought.
    verdicts = play.verdicts(model.with_setting(scopes=["single"], averaged=False), each_segment=True)
    score = verdicts["score"].to_numpy()
    axis = f"Score for “{classes[-1]}”"
    if len(classes) > 2:
        labels = labels.where(labels.isin(classes))
        is_own = class_codes(verdicts["prediction"], classes) == class_codes(labels, classes)[play.player]
        score = np.where(is_own, score, -score)
        axis = "Score for the player's own type"
    difficulties = play.table[difficulty].to_numpy(float) if difficulty else np.full(len(score), np.nan)
    groups = large_groups(labels.where(labels != UNDECIDED))
    possible = [_panel(over, steps, groups) for over, steps in _steps(play, score, difficulties).items()]
    panels = [panel for panel in possible if panel]
    if not panels:
        return None
    for trend, corrected in with_corrected_p(trend for panel in panels for trend in panel["trends"]):
        trend["p"] = corrected
    findings = _findings(panels, difficulty)
    return Trends(
        score=axis, difficulty=difficulty, by_position=by_position, panels=panels, findings=findings
    )


def _steps(play: Play, score: Floats, difficulty: Floats) -> dict[Over, _Steps]:
    segments = _Steps(play.player, places_in_runs(play.game), score, difficulty)
    game_place = places_in_runs(play.game_player)
    played = np.bincount(play.game_player)
    is_last = (game_place > 0) & (game_place == played[play.game_player] - 1)
    means = pd.DataFrame({"score": score, "difficulty": difficulty}).groupby(play.game).mean()
    return {
        "first game": segments.where((game_place == 0)[play.game]),
        "last game": segments.where(is_last[play.game]),
        "games": _Steps(play.game_player, game_place, *means.to_numpy().T),
    }


def _panel(over: Over, steps: _Steps, groups: dict[str, Flags]) -> TrendPanel | None:
    """Fits each group's trend, on the players who reached the last point: dropouts would pass for a trend."""
    if not groups:
        return None
    grouped = np.any(list(groups.values()), axis=0)
    steps = steps.where(grouped[steps.player])
    reach = np.bincount(steps.player, minlength=len(grouped))
    if not (reach > 1).any():
        return None
    points = min(_MOST_POINTS, int(np.quantile(reach[reach > 1], 0.5, method="lower")))
    steps = steps.where((reach >= points)[steps.player] & (steps.place < points))
    trends = []
    for label, members in groups.items():
        group = steps.where(members[steps.player])
        scores, difficulties = group.score.reshape(-1, points), group.difficulty.reshape(-1, points)
        if len(scores) >= SMALLEST_CELL:
            trends.append(_trend(label, scores, difficulties))
    if not trends:
        return None
    return TrendPanel(
        over=over,
        title=f"Mean score {_TITLES[over]}",
        axis="Game" if over == "games" else "Segment",
        left_out=int(((reach > 0) & (reach < points)).sum()),
        trends=trends,
    )


def _trend(label: str, scores: Floats, difficulties: Floats) -> Trend:
    """Fits a slope to each player's row, and tests the slopes, which unlike the points are independent."""
    numbers = np.arange(1.0, scores.shape[1] + 1)
    centred = numbers - numbers.mean()
    slopes = (scores - scores[:, :1]) @ centred / (centred @ centred)
    if varies(slopes):
        p = float(stats.ttest_1samp(slopes, 0).pvalue)
    else:
        # With no spread there is no t, so take the chance that all would slope the same way.
        p = 0.5 ** (len(slopes) - 1) if slopes.any() else 1.0
    means, errors = scores.mean(axis=0), scores.std(axis=0, ddof=1) / np.sqrt(len(scores))
    levels = pd.DataFrame(difficulties).mean().to_numpy()
    with_difficulty = correlation(means, levels)
    points = [
        TrendPoint(number=place, mean=mean, error=error, difficulty=None if np.isnan(level) else level)
        for place, (mean, error, level) in enumerate(np.column_stack([means, errors, levels]).tolist(), 1)
    ]
    return Trend(
        label=label,
        players=len(scores),
        points=points,
        slope=float(slopes.mean()),
        intercept=float(means.mean() - slopes.mean() * numbers.mean()),
        p=p,
        difficulty_correlation=with_difficulty["pearson"] if with_difficulty else None,
    )


def _findings(panels: list[TrendPanel], difficulty: str | None) -> list[str]:
    tested = [(t["p"], panel, t) for panel in panels for t in panel["trends"] if t["p"] is not None]
    clear = sorted((entry for entry in tested if entry[0] < ALPHA), key=lambda entry: entry[0])
    if not clear:
        over = "segments or games" if panels[-1]["over"] == "games" else "segments"
        return [f"The score shows no clear trend over {over}."]
    findings = []
    for p, panel, trend in clear[:_MOST_FINDINGS]:
        step = panel["axis"].lower()
        sentence = (
            f"For “{trend['label']}”, the mean score {'rises' if trend['slope'] > 0 else 'falls'}"
            f" {_TITLES[panel['over']]}, by {number(abs(trend['slope']))} a {step}"
            f" ({counted(trend['players'], 'player')} who reached {step} {len(trend['points'])};"
            f" corrected {p_words(p)})."
        )
        if trend["difficulty_correlation"] is not None:
            sentence += f" Its correlation with {difficulty} is {trend['difficulty_correlation']:.2f}."
        findings.append(sentence)
    findings.append("A trend may come from the game, whose later parts differ, as well as from the players.")
    return findings
