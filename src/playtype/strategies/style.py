"""Turns features into a table of how people play, apart from how much they play and how far they get."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from playtype.features.tables import FeatureInfo, FeatureTables
from playtype.strategies.activity import Activity
from playtype.strategies.arrays import Floats, Ints, even_steps
from playtype.strategies.scaling import Scale

_SAMPLE = 5000
_MOST_COLUMNS = 150
_COVERAGE = 0.6
"""A column that fewer players have a value in mostly tells who got that far."""
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|\W")
_BOOKKEEPING = re.compile(r"(^|_)(?<!per_)(id|uuid|version|build|seed|code|timestamp|date|year|month|day|hour|minute|second)$")
"""Columns of a ready table that say which record this is, or when it was made."""
_SHARES = ("share", "transition")
_GROWING = ("count", "duration", "variety")
_BLOCKS = {"share": 1.0, "transition": 0.15, "pace": 0.1, "other": 0.25}
"""Beside event shares, the most variance that each kind of feature may hold, as a share of theirs."""


@dataclass
class Style:
    """A row for each player who stayed, and a column for each of ``names``."""

    values: Floats
    names: list[str]
    weights: Floats
    one_scale: bool
    """Whether the columns' variances say how much they matter."""
    notes: list[str] = field(default_factory=list)


def numbers(column: pd.Series) -> Floats:
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isinf(values), np.nan, values)


class _Levels:
    """Averages a feature over each player's segments, after centring it on what is usual in each."""

    def __init__(self, segments: pd.DataFrame, players: pd.Index, total: str | None) -> None:
        self.segments, self.players = segments, len(players)
        codes, ids = pd.factorize(segments["player"])
        self.player = players.get_indexer(ids)[codes]
        self.level = pd.factorize(segments["segment"], use_na_sentinel=False)[0]
        # A segment left after an event or two says little of how someone plays.
        events = np.nan_to_num(numbers(segments[total])) if total in segments else np.ones(len(segments))
        self.weight = (self.player >= 0) * events / (events + max(1, np.median(events)))
        self.player = self.player.clip(min=0)

    def centred(self, values: Floats) -> Floats:
        weight, values = self.weight * ~np.isnan(values), np.nan_to_num(values)
        values = values - weight @ values / (weight.sum() or 1)
        # Nor does a level that few have played say much of what is usual there.
        values -= (np.bincount(self.level, weight * values) / (np.bincount(self.level, weight) + 1))[self.level]
        played = np.bincount(self.player, weight, self.players)
        return np.bincount(self.player, weight * values, self.players) / np.where(played, played, np.nan)


def _event_counts(sample: pd.DataFrame, info: Mapping[str, FeatureInfo]) -> dict[str, str]:
    """For each share, the count of the same event, if there is one."""
    counts = {(info[name].subject, info[name].segment): name for name in sample if info[name].kind == "count"}
    shares = {name: (info[name].subject, info[name].segment) for name in sample if info[name].kind == "share"}
    return {name: counts[subject] for name, subject in shares.items() if subject[0] and subject in counts}


def _total(sample: pd.DataFrame, info: Mapping[str, FeatureInfo]) -> str | None:
    """The feature that counts all events, if there is one."""
    counts = list(_event_counts(sample, info).values())
    everything = sample[counts].sum(axis=1)
    others = (name for name in sample if info[name].kind == "count" and name not in counts)
    return next((name for name in others if np.isclose(sample[name], everything, rtol=0.2).mean() > 0.8), None)


def _candidates(
    sample: pd.DataFrame, info: Mapping[str, FeatureInfo], weights: Mapping[str, float], ready: bool, zero_is_unplayed: bool
) -> list[str]:
    """The columns that can show a way of playing."""
    counts = _event_counts(sample, info)
    amounts = {*counts.values(), _total(sample, info)}
    if counts:
        amounts |= {name for name in sample if info[name].kind in ("duration", "variety")}
    for share, count in counts.items():
        # The share of an event that everyone does once, such as starting, only measures length.
        if (usual := sample[count].median()) > 0 and (sample[count] == usual).mean() > 0.9:
            amounts.add(share)
    if ready:
        amounts |= {name for name in sample if _BOOKKEEPING.search(_WORD_BREAK.sub("_", name).lower())}
    varies = sample.max() > sample.min()
    names = [
        name
        for name in sample
        if varies[name] and weights[name] > 0 and (weights[name] != 1 or (name not in amounts and info[name].kind != "progress"))
    ]
    coverage = (sample.notna() & (sample != 0) if zero_is_unplayed else sample.notna()).mean()
    covered = [name for name in names if coverage[name] >= _COVERAGE]
    return covered if len(covered) >= min(len(names), 3) else names


def _leading(sample: pd.DataFrame, names: list[str], info: Mapping[str, FeatureInfo]) -> list[str]:
    """Of too many columns, those on which most players differ, taking from each kind in turn."""
    if len(names) <= _MOST_COLUMNS:
        return names

    def variety(name: str) -> float:
        shares = sample[name].value_counts(normalize=True).to_numpy()
        return float((1 - shares[0]) * sample[name].notna().mean())

    table = pd.DataFrame({"kind": [info[name].kind for name in names], "variety": map(variety, names)}, index=names)
    turn = table.groupby("kind")["variety"].rank(ascending=False, method="first")
    chosen = set(turn.nsmallest(_MOST_COLUMNS).index)
    return [name for name in names if name in chosen]


def _standard(values: Floats) -> Floats:
    scale = Scale.fit(np.sort(values)[even_steps(len(values), _SAMPLE)])
    return scale(values) if scale else np.zeros(len(values))


def style_table(tables: FeatureTables, activity: Activity, weights: Mapping[str, float]) -> Style:
    table, rows = tables.players, np.flatnonzero(~activity.quit)
    sample = table.iloc[rows[even_steps(len(rows), _SAMPLE)]].astype(float)
    zero_is_unplayed = tables.activity is None and activity.progress is not None
    names = _leading(sample, _candidates(sample, tables.info, weights, tables.activity is None, zero_is_unplayed), tables.info)
    one_scale = any(tables.info[name].kind in _SHARES for name in names)
    levels = None
    if tables.segments is not None and tables.segments["segment"].nunique() > 1:
        levels = _Levels(tables.segments, table.index[rows], _total(sample, tables.info))
    values = np.empty((len(rows), len(names)), dtype=np.float32, order="F")
    centred = False
    for position, name in enumerate(names):
        is_share = tables.info[name].kind in _SHARES
        # Roots steady the variance of shares, and leave rare events their small say.
        rescale = (lambda shares: np.sqrt(np.abs(shares))) if is_share else _standard
        if levels and name in levels.segments:
            values[:, position] = levels.centred(rescale(numbers(levels.segments[name])))
            centred = True
        else:
            column = numbers(table[name])[rows]
            values[:, position] = rescale(column) if one_scale else _within_float32(column)
    style = Style(values, names, np.array([weights[name] for name in names]), one_scale)
    if one_scale:
        _balance(style, [tables.info[name].kind for name in names])
        style.notes.append("Players are compared mainly by the mix of their events, not by how many there are.")
    if centred:
        _to_one_scale(style)
        style.notes.append("Each feature is taken against what is usual in the same segment.")
    return style


def comparable(style: Style, rows: Ints) -> Floats:
    """Some rows, with each column's spread showing its importance, and the mean for a missing value."""
    table = pd.DataFrame(style.values[rows].astype(float))
    table = table if style.one_scale else table.apply(_standard, raw=True)
    return np.asarray((table - table.mean()).fillna(0) * np.sqrt(style.weights))


def _within_float32(column: Floats) -> Floats:
    """Scaled by a power of two, which loses nothing."""
    return np.ldexp(column, -np.frexp(np.nan_to_num(np.fmax.reduce(np.abs(column))))[1])


def _balance(style: Style, kinds: list[str]) -> None:
    """Shrinks each kind of feature to its part in ``_BLOCKS``, so that none wins by having many columns."""
    variances = pd.DataFrame(style.values[even_steps(len(style.values), _SAMPLE)]).var().fillna(0).to_numpy()
    kinds = [kind if kind in _BLOCKS else "other" for kind in kinds]
    totals = {kind: variances[np.equal(kinds, kind)].sum() for kind in _BLOCKS}
    reference = totals["share"] or totals["transition"]
    for position, kind in enumerate(kinds):
        columns = kinds.count(kind)
        room = reference * _BLOCKS[kind] * (1 if kind in _SHARES else min(1, columns / 4))
        if totals[kind] > room:
            style.values[:, position] *= np.sqrt(room / totals[kind])


def growing_columns(style: Style, info: Mapping[str, FeatureInfo], ready: bool) -> tuple[Ints, Floats | None]:
    """The columns that rise together with how much people play, and each player's level on them."""
    sample = style.values[even_steps(len(style.values), _SAMPLE)].astype(float)
    columns = np.flatnonzero(
        [
            _like_a_count(column) if ready else info[name].kind in _GROWING
            for name, column in zip(style.names, sample.T, strict=True)
        ]
    )
    if len(columns) < 3:
        return columns[:0], None
    total, known = np.zeros(len(style.values)), np.zeros(len(style.values))
    for position in columns:
        scores = _standard(style.values[:, position])
        total += np.nan_to_num(scores)
        known += ~np.isnan(scores)
    related = pd.DataFrame(sample[:, columns]).rank().corr().to_numpy()[np.triu_indices(len(columns), 1)]
    related = np.nan_to_num(related)
    if np.median(related) < 0.15 or np.mean(related > 0) < 0.8:
        return columns[:0], None
    return columns, total / known.clip(min=1)


def _like_a_count(column: Floats) -> bool:
    known = column[~np.isnan(column)]
    return len(known) > 1 and known.min() >= 0 and known.std() > 0.35 * known.mean()


def _to_one_scale(style: Style) -> None:
    if not style.one_scale:
        for column in style.values.T:
            column[:] = _standard(column)
        style.one_scale = True


def without(style: Style, columns: Ints, influences: list[Floats]) -> None:
    """Leaves in each of the columns only what the influences do not account for."""
    terms = [np.ones(len(style.values))]
    for influence in influences:
        score = np.nan_to_num(_standard(influence))
        terms += [score, np.abs(score - np.median(score))] if len(score) >= 100 else [score]
    design = np.column_stack(terms)
    _to_one_scale(style)
    for position in columns:
        column = style.values[:, position].astype(float)
        known = design * ~np.isnan(column)[:, None]
        slopes = np.linalg.pinv(known.T @ known) @ (np.nan_to_num(column) @ known)
        style.values[:, position] = (column - design @ slopes).round(9)
