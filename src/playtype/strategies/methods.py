"""A study's features to strategies, by the default method or the paper's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from playtype.common.arrays import Floats, Ints, as_numbers
from playtype.features.tables import FeatureTables
from playtype.stats.variance import eta_squared
from playtype.strategies.cluster.finder import StrategyFinder
from playtype.strategies.cluster.stability import agreement, subsamples, typicality
from playtype.strategies.cluster.xmeans import XMeans, range_scaled
from playtype.strategies.prepare.activity import Activity
from playtype.strategies.prepare.candidate_features import has_range
from playtype.strategies.prepare.style_table import StyleTable, growing_columns, regress_out, style_table
from playtype.strategies.sampling import blocks, even_sample, size_ranks
from playtype.strategies.summary import Structure

_MOST_EXPLAINED = 0.2  # of the variance in progress or amount of play; above it, both are regressed out
_LEAST_STABILITY = 0.4  # that any groups need
_FIRM_STABILITY = 0.75  # that groups need if they go with amount of play
_PAPER_SAMPLE = 5000  # players from whom X-means learns


@dataclass(frozen=True)
class Clustering:
    """Each array has an entry for each player who stayed, or for each strategy."""

    style: StyleTable
    labels: Ints
    typicality: Floats
    structure: Structure
    stability: float
    stabilities: Floats
    amount: Floats | None
    amount_only: bool = False  # whether the players differ in nothing but how much they play


def cluster_by_default(
    tables: FeatureTables, activity: Activity, weights: Mapping[str, float], k: int | None, seed: int
) -> Clustering:
    """Runs the finder on how people play, taking out amount of play and progress where they would decide."""
    style = style_table(tables, activity, weights)
    growing, count_score = growing_columns(style, tables)
    amount = count_score if activity.amount is None else activity.amount[~activity.quit]
    progress = None if activity.progress is None else activity.progress[~activity.quit]
    covariates = [values for values in (progress, amount) if values is not None]

    def cluster(table: StyleTable, min_stability: float = _LEAST_STABILITY) -> Clustering:
        finder = StrategyFinder(
            n_clusters=k,
            weights=table.weights if table.names else None,
            standardize=not table.one_scale,
            min_stability=min_stability,
            random_state=seed,
        ).fit(table.values if table.names else np.zeros((len(table.values), 1)))
        overall, each = finder.stability_, finder.cluster_stability_
        return Clustering(table, finder.labels_, finder.typicality_, finder.structure_, overall, each, amount)

    # Logs have been centred level by level. In a ready table, any column may be a running total.
    adjust_first = tables.activity is None and progress is not None
    if adjust_first:
        _adjust_all(style, covariates)
    elif count_score is not None:
        regress_out(style, growing, [count_score])
        style.notes.append("Counts and times are taken against those of players who played as much.")
    found = cluster(style)

    if found.structure == "none" and count_score is not None:
        unadjusted = cluster(style_table(tables, activity, weights))
        return replace(unadjusted, amount_only=True) if unadjusted.structure != "none" else found
    # Real groups may well differ in how much they play. Arbitrary styles should not be cut along it.
    explained = max((eta_squared(values, found.labels) for values in covariates), default=0)
    credible = found.stability >= _FIRM_STABILITY or explained < 2 * _MOST_EXPLAINED
    if explained <= _MOST_EXPLAINED or (found.structure == "groups" and credible):
        return found
    if not adjust_first:
        _adjust_all(style, covariates)
    adjusted = cluster(style, _FIRM_STABILITY)
    if adjusted.structure == "none" and found.structure == "continuum":
        return replace(found, style=style_table(tables, activity, weights), amount_only=True)
    return adjusted


def _adjust_all(style: StyleTable, covariates: list[Floats]) -> None:
    regress_out(style, np.arange(len(style.names)), covariates)
    note = "What goes with how much people played, or how far they got, is taken out of each feature."
    style.notes.append(note)


def cluster_by_paper(
    tables: FeatureTables, activity: Activity, weights: Mapping[str, float], k: int | None, seed: int
) -> Clustering:
    """Runs X-means on range-scaled, weighted features, with each player going to the most similar centre."""
    table = tables.players
    names = [name for name in table if weights[name] > 0 and has_range(table[name])]
    values = np.zeros((len(table), max(1, len(names))), dtype=np.float32, order="F")
    for position, name in enumerate(names):
        values[:, position] = range_scaled(as_numbers(table[name])) * weights[name]
    sample = values[even_sample(values, _PAPER_SAMPLE)]

    def fit(rows: Floats, starts: int) -> XMeans:
        model = XMeans(metric="cityblock", n_init=starts, random_state=seed)
        if k:
            model.set_params(min_clusters=min(k, len(rows)), max_clusters=k)
        return model.fit(rows)

    model = fit(sample, starts=10)
    labels = np.concatenate([model.predict(block) for block in blocks(values)])
    distances = np.zeros(len(values))
    for column, centres in zip(values.T, model.cluster_centers_.T, strict=True):
        distances += np.abs(column - centres[labels])
    order = size_ranks(labels, model.n_clusters_)
    labels = order[labels]
    references = [np.sort(distances[labels == label]) for label in range(model.n_clusters_)]
    stability, stabilities = np.nan, np.array([np.nan])
    if model.n_clusters_ > 1:
        draws = subsamples(len(sample), np.random.default_rng(seed))
        reruns = (fit(sample[rows], starts=3).predict(sample) for rows in draws)
        stability, stabilities = agreement(order[model.labels_], model.n_clusters_, reruns)
    notes = ["Features are scaled to their range and clustered with X-means, as in Li et al. (2013)."]
    if any(table[name].hasnans for name in names):
        notes.append("A missing value counts as the feature's mean.")
    style = StyleTable(values, names, np.ones(len(names)), one_scale=True, notes=notes)
    typicalities = typicality(labels, distances, references)
    structure: Structure = "groups" if model.n_clusters_ > 1 else "none"
    return Clustering(style, labels, typicalities, structure, stability, stabilities, activity.amount)
