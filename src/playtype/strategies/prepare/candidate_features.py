"""Which of a study's features can show a way of playing."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from playtype.common.arrays import as_numbers
from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.text import listed
from playtype.events.identifiers import is_bookkeeping_column
from playtype.features.tables import FeatureInfo, FeatureTables

_MOST_COLUMNS = 150
_MOST_LEVELS = 10  # of a text column that is turned into indicators
_COVERAGE = 0.6  # a column that fewer players have a value in mostly tells who got that far
_LEAST_COVERED = 3  # if fewer columns have that coverage, it is not asked for
_NEARLY_EVERYONE = 0.9


def has_range(column: pd.Series) -> bool:
    """Tells whether a column has two different finite values."""
    values = as_numbers(column)
    return bool(np.fmax.reduce(values) > np.fmin.reduce(values))


def _event_counts(sample: pd.DataFrame, info: Mapping[str, FeatureInfo]) -> dict[str, str]:
    """Returns, for each share, the count of the same event, if there is one."""
    topics = {name: (info[name].topic, info[name].segment) for name in sample}
    counts = {topics[name]: name for name in sample if info[name].kind == "count"}
    return {
        name: counts[topics[name]] for name in sample if info[name].kind == "share" and topics[name] in counts
    }


def _is_total(about: FeatureInfo) -> bool:
    return about.kind == "count" and about.topic == FeatureInfo.ALL_EVENTS


def total_count(info: Mapping[str, FeatureInfo]) -> str | None:
    """Returns the feature that counts all of a segment's events, if there is one."""
    return next((name for name, about in info.items() if _is_total(about) and about.segment is None), None)


def candidates(
    sample: pd.DataFrame, tables: FeatureTables, weights: Mapping[str, float], has_progress: bool
) -> list[str]:
    """Returns the columns that can show a way of playing, going by a sample of the players."""
    info, ready = tables.info, tables.activity is None
    counts = _event_counts(sample, info)
    amounts = set(counts.values())
    if counts:
        amounts |= {n for n in sample if info[n].kind in ("duration", "variety") or _is_total(info[n])}
    for share, count in counts.items():
        # The share of an event that everyone does once, such as starting, only measures length.
        median = sample[count].median()
        if median > 0 and (sample[count] == median).mean() > _NEARLY_EVERYONE:
            amounts.add(share)
    if ready:
        amounts |= set(filter(is_bookkeeping_column, sample))
    amounts |= {name for name in sample if info[name].kind == "progress"}
    wanted = [name for name in sample if name not in amounts or weights[name] != 1]  # a weight overrides
    names = [name for name in wanted if weights[name] > 0 and has_range(sample[name])]
    # In a ready table that shows progress, a zero stands for a part that was not played.
    coverage = (sample.notna() & (sample != 0) if ready and has_progress else sample.notna()).mean()
    covered = [name for name in names if coverage[name] >= _COVERAGE]
    return _most_varied(sample, covered if len(covered) >= _LEAST_COVERED else names, info)


def _most_varied(sample: pd.DataFrame, names: list[str], info: Mapping[str, FeatureInfo]) -> list[str]:
    """Keeps, of too many columns, those on which most players differ, taking from each kind in turn."""
    if len(names) <= _MOST_COLUMNS:
        return names
    modal_shares = pd.Series({name: sample[name].value_counts(normalize=True).iloc[0] for name in names})
    variety = (1 - modal_shares) * sample[names].notna().mean()
    turn = variety.groupby(lambda name: info[name].kind).rank(ascending=False, method="first")
    chosen = set(turn.nsmallest(_MOST_COLUMNS).index)
    return [name for name in names if name in chosen]


def numeric_only(tables: FeatureTables) -> tuple[FeatureTables, list[str]]:
    """Drops text columns or, if they are most of the table, makes them indicators. Returns notes too."""
    table = tables.players
    texts = [name for name, dtype in table.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype)]
    if not texts:
        return tables, []
    mostly_text = 2 * len(texts) > table.shape[1]
    coded = [name for name in texts if mostly_text and table[name].nunique() <= _MOST_LEVELS]
    indicators = {}
    for name in coded:
        levels = sorted(table[name].dropna().unique(), key=str)
        for level in levels[1:] if len(levels) == 2 else levels:
            indicators[f"{name} = {level}"] = (table[name] == level).astype(float).where(table[name].notna())
    players = pd.concat([table.drop(columns=texts), pd.DataFrame(indicators, table.index)], axis=1)
    info = tables.info | {name: FeatureInfo(name, name) for name in indicators}
    left_out = [name for name in texts if name not in coded]
    notes = [f"Text columns play no part in the strategies: {listed(left_out)}."] if left_out else []
    return replace(tables, players=players, info=info), notes


def column_weights(weights: Mapping[str, float], tables: FeatureTables) -> dict[str, float]:
    """Returns each column's weight: its own, or else that of its feature, or else 1."""
    features = {name: name.removesuffix(f"@{tables.info[name].segment}") for name in tables.players}
    known = {*features, *features.values(), *tables.info}
    for name in weights:
        if name not in known:
            hint = did_you_mean(name, known)
            raise PlaytypeError(f"[analysis] weights names {name!r}, which is not a feature.{hint}")
    return {name: weights.get(name, weights.get(feature, 1.0)) for name, feature in features.items()}
