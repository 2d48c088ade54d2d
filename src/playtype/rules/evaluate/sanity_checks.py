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

_GIVEAWAY_ACCURACY = 0.97  # what a feature must reach alone to be named
_TOP_FEATURES = 10  # how many are tried besides those in the rules


def score_baseline(players: Labelled, baseline: pd.Series | None, learner: Learner) -> BaselineSummary | None:
    """Cross-validates rules on the baseline alone. Returns None if too few of some class have one."""
    if baseline is None:
        return None
    name = str(baseline.name or "baseline")
    table = baseline.reindex(players.table.index).to_frame(name)
    known = replace(players, table=table, coding=Coding.of(table)).only(np.flatnonzero(table[name].notna()))
    if known.sizes.min() < FOLDS:
        return None
    predicted = cross_validate(known, learner).predicted
    return {"name": name, "players": len(predicted), **held_out_score(known.labels, predicted)}


def find_giveaways(players: Labelled, used: list[str], info: Info) -> list[Giveaway]:
    """Finds the features, among those used and those that differ most by class, that predict it alone."""
    values, coding, labels, classes = players.sample(len(players.coding.names))
    levels, folds = coding.levels, players.folds()
    candidates = set(top_features(values, levels, labels, _TOP_FEATURES, ranks=True).tolist())
    candidates.update(map(coding.names.index, used))
    found: list[Giveaway] = []
    for feature in sorted(candidates):
        # Having no value can give the label away too, so here it counts as a value of its own.
        missing = levels[feature] - 1 if levels[feature] else -np.finfo(float).max
        column = np.nan_to_num(values[[feature]], nan=missing)
        cases = Cases.of(column, levels[[feature]], labels, len(classes))
        accuracy = tree_accuracy(CART(max_depth=len(classes)), cases, folds)
        if accuracy >= _GIVEAWAY_ACCURACY:
            name = coding.names[feature]
            found.append({"feature": name, "text": feature_text(name, info), "balanced_accuracy": accuracy})
    return sorted(found, key=lambda giveaway: -giveaway["balanced_accuracy"])
