"""Which of a study's features can show a way of playing."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats
from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.text import listed
from playtype.features.tables import FeatureInfo, FeatureTables
from playtype.learners.coding import as_numbers

_MOST_COLUMNS = 150
_MOST_LEVELS = 10
_COVERAGE = 0.6
"""A column that fewer players have a value in mostly tells who got that far."""
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|\W")
_BOOKKEEPING = re.compile(
    r"(^|_)(?<!per_)(id|uuid|version|build|seed|code|timestamp|date|year|month|day|hour|minute|second)$"
)
"""Columns of a ready table that say which record this is, or when it was made."""


def varies(values: Floats) -> bool:
    return bool(np.fmax.reduce(values) > np.fmin.reduce(values))


def _event_counts(sample: pd.DataFrame, info: Mapping[str, FeatureInfo]) -> dict[str, str]:
    """For each share, the count of the same event, if there is one."""
    counts = {(info[name].subject, info[name].segment): name for name in sample if info[name].kind == "count"}
    shares = {name: (info[name].subject, info[name].segment) for name in sample if info[name].kind == "share"}
    return {name: counts[subject] for name, subject in shares.items() if subject[0] and subject in counts}


def total_count(sample: pd.DataFrame, info: Mapping[str, FeatureInfo]) -> str | None:
    """The feature that counts all events, if there is one."""
    counts = list(_event_counts(sample, info).values())
    everything = sample[counts].sum(axis=1)
    others = (name for name in sample if counts and info[name].kind == "count" and name not in counts)
    return next(
        (name for name in others if np.isclose(sample[name], everything, rtol=0.2).mean() > 0.8), None
    )


def candidates(
    sample: pd.DataFrame,
    info: Mapping[str, FeatureInfo],
    weights: Mapping[str, float],
    ready: bool,
    zero_is_unplayed: bool,
) -> list[str]:
    """The columns that can show a way of playing."""
    counts = _event_counts(sample, info)
    amounts = {*counts.values(), total_count(sample, info)}
    if counts:
        amounts |= {name for name in sample if info[name].kind in ("duration", "variety")}
    for share, count in counts.items():
        # The share of an event that everyone does once, such as starting, only measures length.
        if (usual := sample[count].median()) > 0 and (sample[count] == usual).mean() > 0.9:
            amounts.add(share)
    if ready:
        amounts |= {name for name in sample if _BOOKKEEPING.search(_WORD_BREAK.sub("_", name).lower())}
    names = [
        name
        for name in sample
        if varies(as_numbers(sample[name]))
        and weights[name] > 0
        and (weights[name] != 1 or (name not in amounts and info[name].kind != "progress"))
    ]
    coverage = (sample.notna() & (sample != 0) if zero_is_unplayed else sample.notna()).mean()
    covered = [name for name in names if coverage[name] >= _COVERAGE]
    return covered if len(covered) >= min(len(names), 3) else names


def leading(sample: pd.DataFrame, names: list[str], info: Mapping[str, FeatureInfo]) -> list[str]:
    """Of too many columns, those on which most players differ, taking from each kind in turn."""
    if len(names) <= _MOST_COLUMNS:
        return names

    def variety(name: str) -> float:
        shares = sample[name].value_counts(normalize=True).to_numpy()
        return float((1 - shares[0]) * sample[name].notna().mean())

    table = pd.DataFrame(
        {"kind": [info[name].kind for name in names], "variety": map(variety, names)}, index=names
    )
    turn = table.groupby("kind")["variety"].rank(ascending=False, method="first")
    chosen = set(turn.nsmallest(_MOST_COLUMNS).index)
    return [name for name in names if name in chosen]


def numeric_only(tables: FeatureTables) -> tuple[FeatureTables, list[str]]:
    """Without text columns, or, where they are most of the table, with a 0-or-1 column for each value."""
    table = tables.players
    texts = [name for name, dtype in table.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype)]
    if not texts:
        return tables, []
    coded = [
        name for name in texts if table[name].nunique() <= _MOST_LEVELS and 2 * len(texts) > table.shape[1]
    ]
    indicators = {
        f"{name} = {level}": (table[name] == level).astype(float).where(table[name].notna())
        for name in coded
        for level in sorted(table[name].dropna().unique(), key=str)[int(table[name].nunique() == 2) :]
    }
    players = pd.concat([table.drop(columns=texts), pd.DataFrame(indicators, table.index)], axis=1)
    info = tables.info | {name: FeatureInfo(name, name) for name in indicators}
    left_out = [name for name in texts if name not in coded]
    notes = [f"Text columns play no part in the strategies: {listed(left_out)}."] if left_out else []
    return replace(tables, players=players, info=info), notes


def column_weights(
    weights: Mapping[str, float], info: Mapping[str, FeatureInfo], columns: list[str]
) -> dict[str, float]:
    features = {name: name.removesuffix(f"@{info[name].segment}") for name in columns}
    known = {*features, *features.values(), *info}
    for name in weights:
        if name not in known:
            raise PlaytypeError(
                f"[analysis] weights names {name!r}, which is not a feature.{did_you_mean(name, known)}"
            )
    return {name: weights.get(name, weights.get(feature, 1.0)) for name, feature in features.items()}
