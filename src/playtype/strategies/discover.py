"""From a study's features to its strategies, and all that the report says of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats, Ints, as_numbers
from playtype.common.errors import PlaytypeError
from playtype.common.progress import working
from playtype.common.text import counted, percent
from playtype.features.tables import FeatureTables
from playtype.players.people import People
from playtype.stats.variance import eta_squared
from playtype.strategies.compare.attribute_differences import compare_attributes
from playtype.strategies.compare.outcomes import compare_label, compare_outcome
from playtype.strategies.describe.distinguishing_features import Selection, select_by_cfs, select_by_contrast
from playtype.strategies.describe.naming import rename, short_names
from playtype.strategies.describe.player_map import player_map
from playtype.strategies.describe.profiles import profile, summarise
from playtype.strategies.findings import findings, is_restated, structure_text
from playtype.strategies.methods import Clustering, cluster_by_default, cluster_by_paper
from playtype.strategies.prepare.activity import Activity, measure_activity
from playtype.strategies.prepare.candidate_features import column_weights, numeric_only
from playtype.strategies.prepare.style_table import weighted_scores
from playtype.strategies.sampling import even_sample
from playtype.strategies.summary import FeatureProfile, PlayerMap, Quitters, StrategiesSummary, Strategy
from playtype.study.schema import Method

_QUITTERS = "Early quitters"
_SAMPLE = 5000  # players from whom the describing features and the map are chosen
_MOST_STRATEGIES = 50


@dataclass(frozen=True)
class Strategies:
    assignments: pd.DataFrame
    """Each player's ``strategy``, and their ``typicality`` of it from 0 to 1 (missing for early quitters)."""
    summary: StrategiesSummary

    @property
    def labels(self) -> pd.Series:
        """Each player's strategy as a categorical, in the summary's order, which no name plays a part in."""
        groups = [*self.summary["strategies"], self.summary["early_quitters"]]
        names = [group["name"] for group in groups if group]
        return self.assignments["strategy"].astype(pd.CategoricalDtype(names))


def discover(
    tables: FeatureTables,
    people: People | None = None,
    *,
    method: Method = "default",
    k: int | None = None,
    weights: Mapping[str, float] = MappingProxyType({}),
    names: Mapping[str, str] = MappingProxyType({}),
    seed: int = 0,
) -> Strategies:
    """Finds, names and describes the strategies, and compares what is known of the players between them.

    ``weights`` go by feature, and cover each of its wide columns. ``names`` maps found names to the user's.
    """
    _check(len(tables.players), k)
    tables, notes = numeric_only(tables)
    activity = measure_activity(tables)
    if method == "paper" or np.count_nonzero(~activity.quit) < max(2, k or 0):
        activity = activity._replace(quit=np.zeros_like(activity.quit))
    by_column = column_weights(weights, tables)
    with working("Finding strategies"):
        cluster = cluster_by_paper if method == "paper" else cluster_by_default
        found = cluster(tables, activity, by_column, k, seed)
        selection, plotted = _select_and_map(tables, found, activity, method)

    profiles, strategies = _describe(tables, found, activity, selection)
    *final_names, quitters_name = rename([*(one["found_name"] for one in strategies), _QUITTERS], names)
    for strategy, name in zip(strategies, final_names, strict=True):
        strategy["name"] = name
    stayed = ~activity.quit
    progress = None if activity.progress is None else activity.progress[stayed]
    summary = StrategiesSummary(
        method=method,
        structure=found.structure,
        structure_text=structure_text(found, method, forced=k is not None),
        players=len(tables.players),
        sizes=[strategy["size"] for strategy in strategies],
        stability=_none_if_nan(found.stability),
        features=selection.features,
        profiles=profiles,
        strategies=strategies,
        early_quitters=_quitters(activity, quitters_name),
        map=plotted,
        explained={"progress": _explained(progress, found), "amount": _explained(found.amount, found)},
        restated=[],
        attributes=[],
        outcome=None,
        label=None,
        findings=[],
        notes=notes + found.style.notes,
    )
    labels, typicality = np.full(len(stayed), -1), np.full(len(stayed), np.nan)
    labels[stayed], typicality[stayed] = found.labels, found.typicality
    if people and len(strategies) > 1:
        _compare_people(summary, people, tables.players.index, labels, seed)
    summary["findings"] = findings(summary)
    assigned = pd.array([*final_names, quitters_name], dtype="str")[labels]
    assignments = pd.DataFrame({"strategy": assigned, "typicality": typicality}, tables.players.index)
    return Strategies(assignments, summary)


def _check(players: int, k: int | None) -> None:
    if players < 2:
        raise PlaytypeError(
            f"Strategies come from comparing players, and there is {'only one' if players else 'no'} player. "
            "Add more logs, or check that --player names the column that tells players apart."
        )
    most = min(players, _MOST_STRATEGIES)
    if k is not None and not 1 <= k <= most:
        raise PlaytypeError(f"Cannot make {k} strategies of {players:,} players. Give --k from 1 to {most}.")


def _select_and_map(
    tables: FeatureTables, found: Clustering, activity: Activity, method: Method
) -> tuple[Selection, PlayerMap | None]:
    """Selects the describing features and draws the map, from a sample that holds some of every strategy."""
    style, selection = found.style, Selection(features=[], defining=[[]])
    if not style.names:
        return selection, None
    rows = even_sample(style.values, _SAMPLE)
    unseen = ~np.isin(found.labels, found.labels[rows])
    rows = np.concatenate([rows, np.flatnonzero(unseen)])
    labels, scores = found.labels[rows], weighted_scores(style, rows)
    if labels.any():
        players = np.flatnonzero(~activity.quit)[rows]
        raw = pd.DataFrame({name: as_numbers(tables.players[name].iloc[players]) for name in style.names})
        if method == "paper":
            selection = select_by_cfs(raw, labels)
        else:
            selection = select_by_contrast(raw, scores, labels, tables.info)
    shown = selection.features if found.structure == "groups" and len(selection.features) > 1 else style.names
    columns = [style.names.index(name) for name in shown]
    return selection, player_map(scores[:, columns], labels, [tables.info[name].text for name in shown])


def _describe(
    tables: FeatureTables, found: Clustering, activity: Activity, selection: Selection
) -> tuple[list[FeatureProfile], list[Strategy]]:
    """Profiles the selected features, and describes each strategy under the name found for it."""
    defining = [[name for name, _ in own] for own in selection.defining]
    figures = []
    for name in selection.features:
        values = as_numbers(tables.players[name])[~activity.quit]
        figures.append(profile(tables.info[name], values, found.labels, [name in own for own in defining]))
    profiles = [overall for overall, _ in figures]
    names = short_names(selection.defining, tables.info)
    strategies = []
    for label, size in enumerate(np.bincount(found.labels).tolist()):
        features = [by_strategy[label] for _, by_strategy in figures]
        strategy = Strategy(
            name=names[label],
            found_name=names[label],
            sentence=summarise(defining[label], features, profiles),
            size=size,
            share=size / len(tables.players),
            stability=_none_if_nan(found.stabilities[label]),
            features=features,
        )
        strategies.append(strategy)
    return profiles, strategies


def _none_if_nan(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _explained(values: Floats | None, found: Clustering) -> float | None:
    return eta_squared(values, found.labels) if values is not None and found.labels.any() else None


def _quitters(activity: Activity, name: str) -> Quitters | None:
    size = int(activity.quit.sum())
    if not size:
        return None
    share = size / len(activity.quit)
    who = f"{counted(size, 'player')} ({percent(share)}) {activity.quit_text}"
    verb = "are" if size > 1 else "is"
    text = f"{who}, too little to show a way of playing, and {verb} set apart as “{name}”."
    return Quitters(name=name, size=size, share=share, sentence=text)


def _compare_people(
    summary: StrategiesSummary, people: People, players: pd.Index, all_labels: Ints, seed: int
) -> None:
    """Fills in the summary's comparisons. ``all_labels`` has -1 for an early quitter."""
    names = [strategy["name"] for strategy in summary["strategies"]]
    stayed, labels = players[all_labels >= 0], all_labels[all_labels >= 0]
    attributes = people.attributes.reindex(stayed)
    comparisons = compare_attributes(attributes, people.kinds, labels, names, summary["method"], seed)
    summary["attributes"] = comparisons
    summary["restated"] = [comparison["name"] for comparison in comparisons if is_restated(comparison)]
    baseline = None if people.baseline is None else people.baseline.reindex(stayed)
    if people.outcome is not None:
        summary["outcome"] = compare_outcome(people.outcome.reindex(stayed), baseline, labels, names)
    if people.label is not None:
        summary["label"] = compare_label(people.label.reindex(players), baseline, all_labels, names, seed)
