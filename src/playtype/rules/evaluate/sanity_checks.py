"""What makes an accuracy less than it seems: a baseline that does as well, or a feature that is the label."""

from dataclasses import replace

import numpy as np
import pandas as pd

from playtype.learners.coding import Cases, Coding
from playtype.learners.screening import top_features
from playtype.learners.trees.cart import CART
from playtype.rules.descriptions import Info, feature_text
from playtype.rules.evaluate.best_tree import tree_accuracy
from playtype.rules.evaluate.cross_validation import Learner, cross_validate, held_out_score
from playtype.rules.samples import FOLDS, Labelled
from playtype.rules.summary import BaselineSummary, Giveaway

_GIVEN_AWAY = 0.97
_SUSPECTS = 10


def baseline_alone(players: Labelled, baseline: pd.Series, learner: Learner) -> BaselineSummary | None:
    """Cross-validate rules on the baseline only. None if too few of some class have one."""
    name = str(baseline.name or "baseline")
    table = baseline.reindex(players.table.index).to_frame(name)
    known = replace(players, table=table, coding=Coding.of(table)).only(np.flatnonzero(table[name].notna()))
    if known.sizes.min() < FOLDS:
        return None
    predicted, _ = cross_validate(known, learner)
    return {"name": name, "players": len(predicted), **held_out_score(known.labels, predicted)}


def giveaways(players: Labelled, used: list[str], info: Info) -> list[Giveaway]:
    """The features, among those used and those that differ most by class, that tell the label alone."""
    values, coding, labels, classes = players.sample(len(players.coding.names))
    levels, folds = coding.levels, players.folds()
    suspects = {
        *top_features(values, levels, labels, _SUSPECTS, ranks=True).tolist(),
        *map(coding.names.index, used),
    }
    found: list[Giveaway] = []
    for feature in sorted(suspects):
        # Having no value can give the label away too, so here it counts as a value of its own.
        column = np.nan_to_num(
            values[[feature]], nan=levels[feature] - 1 if levels[feature] else -np.finfo(float).max
        )
        cases = Cases.of(column, levels[[feature]], labels, len(classes))
        accuracy = tree_accuracy(CART(max_depth=len(classes)), cases, folds)
        if accuracy >= _GIVEN_AWAY:
            name = coding.names[feature]
            found.append({"feature": name, "text": feature_text(name, info), "balanced_accuracy": accuracy})
    return sorted(found, key=lambda giveaway: -giveaway["balanced_accuracy"])
