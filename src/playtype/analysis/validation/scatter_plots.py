"""A questionnaire's margins, and the scatter plots of a validation (Cowley et al. 2012)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from playtype.analysis.summary import Scatter
from playtype.analysis.validation.candidate_settings import FIRST_RULE, VOTING, scope_combination
from playtype.common.arrays import Floats, Ints
from playtype.stats.correlation import correlation

_MOST_POINTS = 1500


class Axis(NamedTuple):
    title: str
    values: Floats


@dataclass(frozen=True)
class Questionnaire:
    """Each player's sum for each type. With two classes, margins are the target's; else the verdict's."""

    scores: pd.DataFrame
    classes: Sequence[str]

    def _column(self, label: str) -> int:
        names = [str(name).casefold() for name in self.scores]
        return names.index(label.casefold()) if label.casefold() in names else -1

    @property
    def subject(self) -> str:
        return f"“{self.classes[-1]}”" if len(self.classes) == 2 else "the predicted type"

    def sums(self, predicted: Ints) -> tuple[Floats, Floats]:
        """Returns the sum for the type in question, missing if there is none, and the highest other sum."""
        columns = np.array([*map(self._column, self.classes), -1])
        column = np.full(len(predicted), columns[1]) if len(self.classes) == 2 else columns[predicted]
        sums = self.scores.to_numpy(float)
        is_own = column[:, None] == np.arange(sums.shape[1])
        own = np.where(column >= 0, sums[np.arange(len(sums)), column], np.nan)
        return own, np.where(is_own, -np.inf, sums).max(axis=1)

    def margin(self, predicted: Ints) -> Floats:
        own, other = self.sums(predicted)
        return own - other

    @property
    def entropy(self) -> Floats:
        """The entropy, in bits, of each player's sums as shares. Negative sums have no shares."""
        sums = self.scores.where(self.scores >= 0)
        shares = sums.div(sums.sum(axis=1, skipna=False), axis=0).to_numpy(float)
        return np.asarray(special.entr(shares).sum(axis=1) / np.log(2))


def scatter_plots(
    score: Axis,
    predicted: Ints,
    scores: Mapping[str, Floats],
    questionnaire: Questionnaire | None,
    groups: pd.Series,
    seed: int,
) -> list[Scatter]:
    """Returns the plots of the players who have a group. ``scores`` are the combinations', by name."""
    plots: dict[Any, tuple[str, Axis, Axis]] = {}
    if questionnaire:
        own, other = questionnaire.sums(predicted)
        margin = Axis(f"Questionnaire margin for {questionnaire.subject}", own - other)
        plots["score_margin"] = "Score against the questionnaire's margin", margin, score
    first_rule = Axis("Score by the first-rule methods", scores[FIRST_RULE])
    voting = Axis("Score by voting", scores[VOTING])
    plots["voting_first"] = "Voting against the first rule", first_rule, voting
    if scope_combination("all") in scores:
        single = Axis("Score over a single segment", scores[scope_combination("single")])
        overall = Axis("Score over all segments", scores[scope_combination("all")])
        plots["all_single"] = "All segments against a single one", single, overall
    if questionnaire:
        title = f"The questionnaire's sum for {questionnaire.subject} against the highest other"
        own_sum = Axis(f"Sum for {questionnaire.subject}", own)
        plots["target_other"] = title, Axis("Highest other sum", other), own_sum
        entropy = Axis("Entropy of the profile, in bits", questionnaire.entropy)
        plots["margin_entropy"] = "Margin against the entropy of the profile", entropy, margin
    possible = [_scatter(name, title, x, y, groups, seed) for name, (title, x, y) in plots.items()]
    return [plot for plot in possible if plot]


def _scatter(name: Any, title: str, x: Axis, y: Axis, groups: pd.Series, seed: int) -> Scatter | None:
    known = np.isfinite(x.values) & np.isfinite(y.values) & groups.notna().to_numpy()
    points = pd.DataFrame({"x": x.values[known], "y": y.values[known], "group": groups.to_numpy()[known]})
    if points.empty:
        return None
    # Sorted by place, so that a point's position in the list does not tell whose it is.
    shown = points.sample(min(len(points), _MOST_POINTS), random_state=seed).sort_values(list(points))
    return Scatter(
        name=name,
        title=title,
        x_title=x.title,
        y_title=y.title,
        x=shown["x"].tolist(),
        y=shown["y"].tolist(),
        group=shown["group"].tolist(),
        group_title=str(groups.name),
        players=len(points),
        # In the other plots both axes come from the same numbers, so they are bound to go together.
        correlation=correlation(x.values[known], y.values[known], tested=name == "score_margin"),
    )
