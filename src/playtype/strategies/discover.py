"""From a study's features to its strategies, and all that the report says of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats, Ints
from playtype.common.errors import PlaytypeError
from playtype.common.progress import working
from playtype.common.text import percent
from playtype.features.tables import FeatureTables
from playtype.learners.coding import as_numbers
from playtype.players.people import People
from playtype.stats.variance import eta_squared
from playtype.strategies.compare.attribute_differences import compare_attributes
from playtype.strategies.compare.outcomes import compare_label, compare_outcome
from playtype.strategies.describe.distinguishing_features import (
    Distinguishing,
    distinguishing_features,
    paper_features,
)
from playtype.strategies.describe.naming import renamed, short_names
from playtype.strategies.describe.player_map import player_map
from playtype.strategies.describe.profiles import profile, sentence
from playtype.strategies.findings import findings, restated, structure_text
from playtype.strategies.methods import Clustering, by_default, by_paper
from playtype.strategies.prepare.activity import Activity, measure_activity
from playtype.strategies.prepare.candidate_features import column_weights, numeric_only
from playtype.strategies.prepare.style_table import comparable
from playtype.strategies.sampling import even_sample
from playtype.strategies.summary import (
    Explained,
    FeatureProfile,
    PlayerMap,
    Quitters,
    StrategiesSummary,
    Strategy,
)
from playtype.study.schema import Method

QUITTERS = "Early quitters"
_SAMPLE = 5000
_MOST_STRATEGIES = 50


@dataclass(frozen=True)
class Strategies:
    assignments: pd.DataFrame
    """Each player's ``strategy``, and their ``typicality`` of it from 0 to 1 (missing for early quitters)."""
    summary: StrategiesSummary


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
    _check(len(tables.players), method, k)
    tables, notes = numeric_only(tables)
    activity = measure_activity(tables)
    if method == "paper" or np.count_nonzero(~activity.quit) < max(2, k or 0):
        activity = activity._replace(quit=np.zeros_like(activity.quit))
    by_column = column_weights(weights, tables.info, list(tables.players))
    with working("Finding strategies"):
        cluster = by_paper if method == "paper" else by_default
        found = cluster(tables, activity, by_column, k, seed)
        telling, drawn = _portrait(tables, found, activity, method)

    found_names = short_names(telling.defining, tables.info)
    *final_names, quitters_name = renamed([*found_names, QUITTERS], names)
    profiles, strategies = _described(tables, found, activity, telling, found_names, final_names)
    progress = None if activity.progress is None else activity.progress[~activity.quit]
    summary = StrategiesSummary(
        method=method,
        structure=found.structure,
        structure_text=structure_text(
            found.structure, method, len(strategies), len(found.labels), k is not None, found.amount_only
        ),
        players=len(tables.players),
        sizes=[strategy["size"] for strategy in strategies],
        stability=_figure(found.stability),
        features=telling.features,
        profiles=profiles,
        strategies=strategies,
        early_quitters=_quitters(activity, quitters_name),
        map=drawn,
        explained=Explained(
            progress=_explained(progress, found.labels), amount=_explained(found.amount, found.labels)
        ),
        restated=[],
        attributes=[],
        outcome=None,
        label=None,
        findings=[],
        notes=notes + found.style.notes,
    )
    everyone, typicality = np.full(len(activity.quit), -1), np.full(len(activity.quit), np.nan)
    everyone[~activity.quit], typicality[~activity.quit] = found.labels, found.typicality
    if people and len(strategies) > 1:
        _compare_people(summary, people, tables.players.index, everyone, seed)
    summary["findings"] = findings(summary)
    strategy = pd.array([*final_names, quitters_name], dtype="str")[everyone]
    return Strategies(
        pd.DataFrame({"strategy": strategy, "typicality": typicality}, tables.players.index), summary
    )


def _check(players: int, method: str, k: int | None) -> None:
    if method not in ("default", "paper"):
        raise PlaytypeError(f"There is no method {method!r}. Use 'default' or 'paper'.")
    if players < 2:
        raise PlaytypeError(
            f"Strategies come from comparing players, and there is {'only one' if players else 'no'} player. "
            "Add more logs, or check that --player names the column that tells players apart."
        )
    most = min(players, _MOST_STRATEGIES)
    if k is not None and not 1 <= k <= most:
        raise PlaytypeError(f"Cannot make {k} strategies of {players:,} players. Give --k from 1 to {most}.")


def _portrait(
    tables: FeatureTables, found: Clustering, activity: Activity, method: Method
) -> tuple[Distinguishing, PlayerMap | None]:
    """The describing features and the map, from a sample that holds some of every strategy."""
    style = found.style
    if not style.names:
        return Distinguishing([], [[]]), None
    rows = even_sample(style.values, _SAMPLE)
    unseen = ~np.isin(found.labels, found.labels[rows])
    rows = np.concatenate([rows, np.flatnonzero(unseen)])
    labels, scores = found.labels[rows], comparable(style, rows)
    telling = Distinguishing([], [[]])
    if labels.any():
        players = np.flatnonzero(~activity.quit)[rows]
        raw = pd.DataFrame({name: as_numbers(tables.players[name].iloc[players]) for name in style.names})
        telling = (
            paper_features(raw, labels)
            if method == "paper"
            else distinguishing_features(raw, scores, labels, tables.info)
        )
    shown = [style.names.index(name) for name in telling.features] if found.structure == "groups" else []
    shown = shown if len(shown) > 1 else list(range(len(style.names)))
    texts = [tables.info[style.names[column]].text for column in shown]
    return telling, player_map(scores[:, shown], labels, texts)


def _described(
    tables: FeatureTables,
    found: Clustering,
    activity: Activity,
    telling: Distinguishing,
    found_names: list[str],
    names: list[str],
) -> tuple[list[FeatureProfile], list[Strategy]]:
    defining = [[name for name, _ in own] for own in telling.defining]
    figures = [
        profile(
            tables.info[name],
            as_numbers(tables.players[name])[~activity.quit],
            found.labels,
            [name in own for own in defining],
        )
        for name in telling.features
    ]
    profiles = [overall for overall, _ in figures]
    strategies = []
    for label, size in enumerate(np.bincount(found.labels).tolist()):
        features = [parts[label] for _, parts in figures]
        strategies.append(
            Strategy(
                name=names[label],
                found_name=found_names[label],
                sentence=sentence(defining[label], features, profiles),
                size=size,
                share=size / len(tables.players),
                stability=_figure(found.stabilities[label]),
                features=features,
            )
        )
    return profiles, strategies


def _figure(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _explained(values: Floats | None, labels: Ints) -> float | None:
    return eta_squared(values, labels) if values is not None and labels.any() else None


def _quitters(activity: Activity, name: str) -> Quitters | None:
    if not (size := int(activity.quit.sum())):
        return None
    share = size / len(activity.quit)
    who = f"{size:,} player{'s' * (size > 1)} ({percent(share)})"
    verb = "are" if size > 1 else "is"
    text = (
        f"{who} {activity.quitting}, too little to show a way of playing, and {verb} set apart as “{name}”."
    )
    return Quitters(name=name, size=size, share=share, sentence=text)


def _compare_people(
    summary: StrategiesSummary, people: People, players: pd.Index, everyone: Ints, seed: int
) -> None:
    names = [strategy["name"] for strategy in summary["strategies"]]
    stayed, labels = players[everyone >= 0], everyone[everyone >= 0]
    attributes = people.attributes.reindex(stayed)
    summary["attributes"] = compare_attributes(
        attributes, people.kinds, labels, names, summary["method"], seed
    )
    summary["restated"] = restated(summary["attributes"])
    baseline = None if people.baseline is None else people.baseline.reindex(players)
    if people.outcome is not None:
        start = None if baseline is None else baseline[everyone >= 0]
        summary["outcome"] = compare_outcome(people.outcome.reindex(stayed), start, labels, names)
    if people.label is not None:
        summary["label"] = compare_label(people.label.reindex(players), baseline, everyone, names, seed)
