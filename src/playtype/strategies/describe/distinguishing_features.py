"""The few features that tell the strategies apart, none repeating another."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats, Ints
from playtype.features.tables import FeatureInfo
from playtype.stats.variance import group_means
from playtype.strategies.describe.cfs import CFS

_MOST_EACH = 3  # features that define one strategy
_MOST_IN_ALL = 7  # though every strategy gets its first
_NOTABLE = 0.4  # the least difference from the other players worth a mention, in standard deviations
_LEAST_OF_FIRST = 0.4  # a strategy's further features need this share of the merit of its first
_REDUNDANT = 0.7  # the rank correlation within strategies above which a feature repeats another
_TRANSITION_MERIT = 0.75  # a plain event is easier to picture than a pair of them


class Selection(NamedTuple):
    features: list[str]
    defining: list[list[tuple[str, bool]]]
    """For each strategy, best first: a feature, and whether the strategy is high on it."""


def _contrasts(table: Floats, labels: Ints) -> Floats:
    """Returns, for each strategy and column, its mean less the other players', in standard deviations."""
    frame = pd.DataFrame(table)
    scores = ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()
    others = 1 - np.bincount(labels) / len(labels)
    return np.asarray(group_means(scores, labels, len(others)) / others.clip(min=1e-9)[:, None])


def _take_turns(merits: Floats, related: Floats, topics: Ints) -> tuple[list[int], list[list[int]]]:
    """Lets the strategies pick features in turn, so that each gets its best. Returns all, and each one's."""
    chosen: list[int] = []
    by_strategy: list[list[int]] = [[] for _ in merits]
    for turn in range(_MOST_EACH):
        for own, merit in zip(by_strategy, merits, strict=True):
            has_room = turn == 0 or len(chosen) < _MOST_IN_ALL
            for feature in np.argsort(-merit.round(9), kind="stable").tolist():
                if merit[feature] <= 0 or (own and merit[feature] < _LEAST_OF_FIRST * merit[own[0]]):
                    break
                can_add = has_room and not (related[feature, chosen] > _REDUNDANT).any()
                if (feature in chosen or can_add) and topics[feature] not in topics[own]:
                    own.append(feature)
                    if feature not in chosen:
                        chosen.append(feature)
                    break
    return chosen, by_strategy


def select_by_contrast(
    raw: pd.DataFrame, scores: Floats, labels: Ints, info: Mapping[str, FeatureInfo]
) -> Selection:
    """Selects features that set a strategy apart both in the clustered ``scores`` and in their own units."""
    names, ranks = list(raw), raw.rank().to_numpy()
    in_scores, in_ranks = _contrasts(scores, labels), _contrasts(ranks, labels)
    # The smaller of the two, or 0 where they point different ways.
    signs = np.sign(in_scores)
    contrasts = signs * np.minimum(signs * in_scores, signs * in_ranks).clip(min=0)
    notable = (np.abs(contrasts) >= _NOTABLE) & (signs * _contrasts(raw.to_numpy(), labels) > _NOTABLE / 2)
    ease = np.array([_TRANSITION_MERIT if info[name].kind == "transition" else 1 for name in names])
    merits = np.abs(contrasts) * notable * ease * scores.std(axis=0) ** 0.25

    # Features that go together only because the strategies differ on both do not repeat each other.
    filled = np.where(np.isnan(ranks), raw.count().to_numpy() / 2, ranks)
    within = filled - group_means(filled, labels, labels.max() + 1)[labels]
    related = np.abs(pd.DataFrame(within).corr().fillna(0).to_numpy())
    about = [name if info[name].topic is None else info[name].topic for name in names]
    topics = pd.factorize(pd.Series(about))[0]
    segments = pd.factorize(pd.Series([info[name].segment for name in names]))[0]
    related[(topics[:, None] == topics) & (segments[:, None] == segments)] = 1
    chosen, by_strategy = _take_turns(merits, related, topics)
    return _named(names, chosen or [int(np.abs(contrasts).max(axis=0).argmax())], by_strategy, contrasts)


def select_by_cfs(raw: pd.DataFrame, labels: Ints) -> Selection:
    """Selects features for cluster membership by CFS, or failing that the one that differs most."""
    contrasts = _contrasts(raw.to_numpy(), labels)
    selected = CFS().fit(raw.to_numpy(), labels).get_support()
    if not selected.any():
        selected[np.abs(contrasts).max(axis=0).argmax()] = True
    merits = np.abs(contrasts) * (np.abs(contrasts) >= _NOTABLE) * selected
    best = [[at for at in np.argsort(-merit, kind="stable")[:_MOST_EACH] if merit[at]] for merit in merits]
    return _named(list(raw), np.flatnonzero(selected).tolist(), best, contrasts)


def _named(names: list[str], chosen: list[int], by_strategy: list[list[int]], contrasts: Floats) -> Selection:
    defining = [
        [(names[feature], bool(contrast[feature] > 0)) for feature in own]
        for own, contrast in zip(by_strategy, contrasts, strict=True)
    ]
    return Selection([names[feature] for feature in chosen], defining)
