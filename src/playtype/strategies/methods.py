"""A study's features to strategies, by the default method or the paper's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from playtype.common.arrays import Floats, Ints
from playtype.features.tables import FeatureTables
from playtype.learners.coding import as_numbers
from playtype.stats.variance import eta_squared
from playtype.strategies.cluster.finder import StrategyFinder
from playtype.strategies.cluster.stability import agreement, resamples, typicality
from playtype.strategies.cluster.xmeans import XMeans, range_scaled
from playtype.strategies.prepare.activity import Activity
from playtype.strategies.prepare.candidate_features import varies
from playtype.strategies.prepare.style_table import Style, growing_columns, style_table, without
from playtype.strategies.sampling import blocks, by_size, even_sample
from playtype.strategies.summary import Structure

_TOO_MUCH = 0.2
"""The share of the variance in progress or amount of play above which styles are sought again without it."""
_LEAST_STABILITY = 0.4
_FIRM = 0.75
"""The stability that groups need if they go with amount of play."""
_PAPER_SAMPLE = 5000


@dataclass(frozen=True)
class Clustering:
    """Each array has an entry for each player who stayed, or for each strategy."""

    style: Style
    labels: Ints
    typicality: Floats
    structure: Structure
    stability: float
    stabilities: Floats
    amount: Floats | None
    amount_only: bool = False
    """Whether the players differ in nothing but how much they play."""


def _found(
    style: Style, amount: Floats | None, k: int | None, seed: int, least_stability: float = _LEAST_STABILITY
) -> Clustering:
    finder = StrategyFinder(
        n_clusters=k,
        weights=style.weights if style.names else None,
        standardize=not style.one_scale,
        min_stability=least_stability,
        random_state=seed,
    ).fit(style.values if style.names else np.zeros((len(style.values), 1)))
    return Clustering(
        style,
        finder.labels_,
        finder.typicality_,
        finder.structure_,
        finder.stability_,
        finder.cluster_stability_,
        amount,
    )


def by_default(
    tables: FeatureTables, activity: Activity, weights: Mapping[str, float], k: int | None, seed: int
) -> Clustering:
    stayed = ~activity.quit
    style = style_table(tables, activity, weights)
    growing, level = growing_columns(style, tables.info, ready=tables.activity is None)
    amount = level if activity.amount is None else activity.amount[stayed]
    progress = None if activity.progress is None else activity.progress[stayed]
    influences = [values for values in (progress, amount) if values is not None]
    # Logs have been centred level by level. In a ready table, any column may be a running total.
    if taken_out := tables.activity is None and progress is not None:
        _take_out(style, influences)
    elif level is not None:
        without(style, growing, [level])
        style.notes.append("Counts and times are taken against those of players who played as much.")
    found = _found(style, amount, k, seed)

    if found.structure == "none" and level is not None:
        plain = _found(style_table(tables, activity, weights), amount, k, seed)
        return replace(plain, amount_only=True) if plain.structure != "none" else found
    # Real groups may well differ in how much they play. Arbitrary styles should not be cut along it.
    explained = max((eta_squared(values, found.labels) for values in influences), default=0)
    if found.structure == "groups" and (found.stability >= _FIRM or explained < 2 * _TOO_MUCH):
        return found
    if explained > _TOO_MUCH:
        if not taken_out:
            _take_out(style, influences)
        again = _found(style, amount, k, seed, least_stability=_FIRM)
        if again.structure == "none" and found.structure == "continuum":
            return replace(found, style=style_table(tables, activity, weights), amount_only=True)
        return again
    return found


def _take_out(style: Style, influences: list[Floats]) -> None:
    without(style, np.arange(len(style.names)), influences)
    style.notes.append(
        "What goes with how much people played, or how far they got, is taken out of each feature."
    )


def by_paper(
    tables: FeatureTables, activity: Activity, weights: Mapping[str, float], k: int | None, seed: int
) -> Clustering:
    """X-means on range-scaled, weighted features, with each player going to the most similar centre."""
    table = tables.players
    names = [name for name in table if weights[name] > 0 and varies(as_numbers(table[name]))]
    values = np.zeros((len(table), max(1, len(names))), dtype=np.float32, order="F")
    for position, name in enumerate(names):
        values[:, position] = range_scaled(as_numbers(table[name])) * weights[name]
    sample = values[even_sample(values, _PAPER_SAMPLE)]

    def fitted(rows: Floats, starts: int) -> XMeans:
        fewest = min(k or 1, len(rows))
        means = XMeans(
            min_clusters=fewest, max_clusters=k or 12, metric="cityblock", n_init=starts, random_state=seed
        )
        return means.fit(rows)

    model = fitted(sample, 10)
    labels = np.concatenate([model.predict(block) for block in blocks(values)])
    distances = np.zeros(len(values))
    for column, centres in zip(values.T, model.cluster_centers_.T, strict=True):
        distances += np.abs(column - centres[labels])
    order = by_size(labels, model.n_clusters_)
    labels = order[labels]
    references = [np.sort(distances[labels == label]) for label in range(model.n_clusters_)]
    stability, stabilities = np.nan, np.array([np.nan])
    if model.n_clusters_ > 1:
        reruns = (
            fitted(sample[rows], 3).predict(sample)
            for rows in resamples(len(sample), np.random.default_rng(seed))
        )
        stability, stabilities = agreement(order[model.labels_], model.n_clusters_, reruns)
    notes = ["Features are scaled to their range and clustered with X-means, as in Li et al. (2013)."]
    if any(table[name].hasnans for name in names):
        notes.append("A missing value counts as the feature's mean.")
    return Clustering(
        Style(values, names, np.ones(len(names)), one_scale=True, notes=notes),
        labels,
        typicality(labels, distances, references),
        "groups" if model.n_clusters_ > 1 else "none",
        stability,
        stabilities,
        activity.amount,
    )
