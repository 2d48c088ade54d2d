"""The few features that tell the strategies apart, none repeating another."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats, Ints
from playtype.features.tables import FeatureInfo
from playtype.stats.variance import group_means
from playtype.strategies.describe.cfs import CFS

_EACH = 3
_MOST = 7
_NOTABLE = 0.4
"""The least difference from the other players worth a mention, in standard deviations."""
_REDUNDANT = 0.7


class Distinguishing(NamedTuple):
    features: list[str]
    defining: list[list[tuple[str, bool]]]
    """For each strategy, most telling first: a feature, and whether the strategy is high on it."""


def _contrasts(table: Floats, labels: Ints, k: int) -> Floats:
    """For each strategy and column, its mean less the other players', in standard deviations."""
    frame = pd.DataFrame(table)
    scores = ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()
    others = 1 - np.bincount(labels, minlength=k) / len(labels)
    return np.asarray(group_means(scores, labels, k) / others.clip(min=1e-9)[:, None])


def _agreed(first: Floats, *others: Floats) -> Floats:
    """The smallest of several contrasts, or 0 where they point different ways."""
    stacked = np.stack([first, *others])
    return np.asarray(np.sign(first) * (stacked * np.sign(first)).min(axis=0).clip(min=0))


def _picks(merits: Floats, related: Floats, subjects: Ints) -> tuple[list[int], list[list[int]]]:
    """Strategies take turns to pick their most telling feature, so that each gets its best."""
    chosen: list[int] = []
    own: list[list[int]] = [[] for _ in merits]
    for turn in range(_EACH):
        for picked, merit in zip(own, merits, strict=True):
            for feature in np.argsort(-merit.round(9), kind="stable").tolist():
                if merit[feature] <= 0 or (picked and merit[feature] < 0.4 * merit[picked[0]]):
                    break
                fits = feature in chosen or (
                    (turn == 0 or len(chosen) < _MOST) and not (related[feature, chosen] > _REDUNDANT).any()
                )
                if fits and subjects[feature] not in subjects[picked]:
                    picked.append(feature)
                    chosen += [] if feature in chosen else [feature]
                    break
    return chosen, own


def distinguishing_features(
    raw: pd.DataFrame, style: Floats, labels: Ints, info: Mapping[str, FeatureInfo]
) -> Distinguishing:
    """A feature must set a strategy apart in the table that was clustered, and in its own units too."""
    k, names = labels.max() + 1, list(raw)
    ranks = raw.rank().to_numpy()
    contrasts = _agreed(_contrasts(style, labels, k), _contrasts(ranks, labels, k))
    visible = _contrasts(raw.to_numpy(), labels, k) * np.sign(contrasts) > _NOTABLE / 2
    # A plain event is easier to picture than a pair of them.
    ease = np.array([0.75 if info[name].kind == "transition" else 1 for name in names])
    merits = np.abs(contrasts) * (np.abs(contrasts) >= _NOTABLE) * visible * ease * style.std(axis=0) ** 0.25

    # Features that go together only because the strategies differ on both do not repeat each other.
    filled = np.where(np.isnan(ranks), raw.count().to_numpy() / 2, ranks)
    within = filled - group_means(filled, labels, k)[labels]
    related = np.abs(pd.DataFrame(within).corr().fillna(0).to_numpy())
    subjects = pd.factorize(pd.Series([(info[name].subject or name, info[name].segment) for name in names]))[
        0
    ]
    related[subjects[:, None] == subjects] = 1
    chosen, own = _picks(merits, related, np.array([info[name].subject or name for name in names]))
    if not chosen:
        chosen = [int(np.abs(contrasts).max(axis=0).argmax())]
    return _telling(names, chosen, own, contrasts)


def paper_features(raw: pd.DataFrame, labels: Ints) -> Distinguishing:
    """Those that CFS selects for cluster membership, or failing that the one that differs most."""
    contrasts = _contrasts(raw.to_numpy(), labels, labels.max() + 1)
    selected = CFS().fit(raw.to_numpy(), labels).get_support()
    selected[np.abs(contrasts).max(axis=0).argmax()] |= not selected.any()
    merits = np.abs(contrasts) * (np.abs(contrasts) >= _NOTABLE) * selected
    own = [[int(f) for f in np.argsort(-merit, kind="stable")[:_EACH] if merit[f]] for merit in merits]
    return _telling(list(raw), np.flatnonzero(selected).tolist(), own, contrasts)


def _telling(names: list[str], chosen: list[int], own: list[list[int]], contrasts: Floats) -> Distinguishing:
    return Distinguishing(
        [names[feature] for feature in chosen],
        [
            [(names[feature], bool(contrast[feature] > 0)) for feature in picked]
            for picked, contrast in zip(own, contrasts, strict=True)
        ],
    )
