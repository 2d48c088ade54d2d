"""How the score moves over a game's segments, and over a player's games (Cowley et al. 2012)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from playtype.analysis.play import Play
from playtype.analysis.summary import Trend, TrendPanel, TrendPoint, Trends
from playtype.common.arrays import Flags, Floats, Ints, places_in_runs
from playtype.common.text import counted, number, p_words
from playtype.model.classifier import Classifier
from playtype.model.votes import UNDECIDED
from playtype.stats.corrections import holm
from playtype.stats.correlation import correlation
from playtype.stats.significance import ALPHA
from playtype.stats.small_cells import SMALLEST_CELL, large_groups
from playtype.stats.variance import varies

MOST_POINTS = 10
Over = Literal["first game", "last game", "games"]
_TITLES: dict[Over, str] = {
    "first game": "over the segments of the first game",
    "last game": "over the segments of the last game",
    "games": "from game to game",
}


@dataclass(frozen=True)
class _Steps:
    """Segments or games in play order: whose each is, its place from 0, and its score and difficulty."""

    player: Ints
    place: Ints
    score: Floats
    difficulty: Floats

    def where(self, kept: Flags) -> "_Steps":
        return _Steps(self.player[kept], self.place[kept], self.score[kept], self.difficulty[kept])


def trends(
    play: Play, model: Classifier, labels: pd.Series, difficulty: str | None, by_position: bool
) -> Trends | None:
    """Each segment is scored alone, since a running score would smooth away the change that is sought."""
    classes = model.file.rule_set.classes
    verdicts = play.verdicts(model.with_setting(scopes=["single"], averaged=False), each_segment=True)
    score, about = verdicts["score"].to_numpy(), f"Score for “{classes[-1]}”"
    if len(classes) > 2:
        labels = labels.where(labels.isin(classes))
        own, given = (pd.Index(classes).get_indexer(names) for names in (labels, verdicts["prediction"]))
        score, about = np.where(given == own[play.player], score, -score), "Score for the player's own type"
    hard = play.table[difficulty].to_numpy(float) if difficulty else np.full(len(score), np.nan)
    groups = large_groups(labels.where(labels != UNDECIDED))
    panels = [
        panel
        for over, steps in _stretches(play, score, hard).items()
        if (panel := _panel(over, steps, groups))
    ]
    if not panels:
        return None
    tested = [(trend, trend["p"]) for panel in panels for trend in panel["trends"] if trend["p"] is not None]
    for (trend, _), corrected in zip(tested, holm([p for _, p in tested]), strict=True):
        trend["p"] = corrected
    findings = _findings(panels, difficulty)
    return Trends(
        score=about, difficulty=difficulty, by_position=by_position, panels=panels, findings=findings
    )


def _stretches(play: Play, score: Floats, difficulty: Floats) -> dict[Over, _Steps]:
    segments = _Steps(play.player, places_in_runs(play.game), score, difficulty)
    game_place, played = places_in_runs(play.game_player), np.bincount(play.game_player)
    is_last = (game_place > 0) & (game_place == played[play.game_player] - 1)
    means = pd.DataFrame({"score": score, "difficulty": difficulty}).groupby(play.game).mean()
    return {
        "first game": segments.where((game_place == 0)[play.game]),
        "last game": segments.where(is_last[play.game]),
        "games": _Steps(play.game_player, game_place, *means.to_numpy().T),
    }


def _panel(over: Over, steps: _Steps, groups: dict[str, Flags]) -> TrendPanel | None:
    """Every point has the same players. Otherwise those who drop out would seem to be a trend."""
    if not groups:
        return None
    grouped = np.any(list(groups.values()), axis=0)
    steps = steps.where(grouped[steps.player])
    reach = np.bincount(steps.player, minlength=len(grouped))
    if not (reach > 1).any():
        return None
    points = min(MOST_POINTS, int(np.quantile(reach[reach > 1], 0.5, method="lower")))
    steps, found = steps.where((reach >= points)[steps.player] & (steps.place < points)), []
    for label, members in groups.items():
        theirs = steps.where(members[steps.player])
        if len(theirs.score) >= SMALLEST_CELL * points:
            found.append(
                _trend(label, theirs.score.reshape(-1, points), theirs.difficulty.reshape(-1, points))
            )
    if not found:
        return None
    return TrendPanel(
        over=over,
        title=f"Mean score {_TITLES[over]}",
        axis="Game" if over == "games" else "Segment",
        left_out=int(((reach > 0) & (reach < points)).sum()),
        trends=found,
    )


def _trend(label: str, scores: Floats, difficulties: Floats) -> Trend:
    """``scores`` has a row for each player. Their points are not independent, but their slopes are."""
    numbers = np.arange(1.0, scores.shape[1] + 1)
    centred = numbers - numbers.mean()
    slopes = (scores - scores[:, :1]) @ centred / (centred @ centred)
    if varies(slopes):
        p = float(stats.ttest_1samp(slopes, 0).pvalue)
    else:
        # With no spread there is no t, so take the chance that all would slope the same way.
        p = 0.5 ** (len(slopes) - 1) if slopes.any() else 1.0
    means, errors = scores.mean(axis=0), scores.std(axis=0, ddof=1) / np.sqrt(len(scores))
    hard = pd.DataFrame(difficulties).mean().to_numpy()
    with_difficulty = correlation(means, hard)
    return Trend(
        label=label,
        players=len(scores),
        points=[
            TrendPoint(number=place, mean=mean, error=error, difficulty=None if np.isnan(level) else level)
            for place, (mean, error, level) in enumerate(np.column_stack([means, errors, hard]).tolist(), 1)
        ],
        slope=float(slopes.mean()),
        intercept=float(means.mean() - slopes.mean() * numbers.mean()),
        p=p,
        difficulty_correlation=with_difficulty["pearson"] if with_difficulty else None,
    )


def _findings(panels: list[TrendPanel], difficulty: str | None) -> list[str]:
    findings = []
    clear = [
        (t["p"], panel, t)
        for panel in panels
        for t in panel["trends"]
        if t["p"] is not None and t["p"] < ALPHA
    ]
    for p, panel, trend in sorted(clear, key=lambda found: found[0])[:4]:
        step, r = panel["axis"].lower(), trend["difficulty_correlation"]
        findings.append(
            f"For “{trend['label']}”, the mean score {'rises' if trend['slope'] > 0 else 'falls'}"
            f" {_TITLES[panel['over']]}, by {number(abs(trend['slope']))} a {step}"
            f" ({counted(trend['players'], 'player')} who reached {step} {len(trend['points'])};"
            f" corrected {p_words(p)})."
            + ("" if r is None else f" Its correlation with {difficulty} is {r:.2f}.")
        )
    if not findings:
        over = "segments or games" if panels[-1]["over"] == "games" else "segments"
        return [f"The score shows no clear trend over {over}."]
    return [
        *findings,
        "A trend may come from the game, whose later parts differ, as well as from the players.",
    ]
