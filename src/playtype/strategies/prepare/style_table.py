"""Turns features into a table of how people play, apart from how much they play and how far they get."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats, Ints
from playtype.features.tables import FeatureInfo, FeatureTables
from playtype.learners.coding import as_numbers
from playtype.strategies.cluster.scaling import Scale
from playtype.strategies.prepare.activity import Activity
from playtype.strategies.prepare.candidate_features import candidates, leading, total_count
from playtype.strategies.prepare.segment_baselines import SegmentBaselines
from playtype.strategies.sampling import even_steps

_SAMPLE = 5000
_ENOUGH_TO_TEST = 10
_REACH = 4
"""In standard deviations. The few players who show a rare feature must not outweigh the rest."""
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


def _standard(values: Floats) -> Floats:
    scale = Scale.fit(np.sort(values)[even_steps(len(values), _SAMPLE)])
    return scale(values).clip(-_REACH, _REACH) if scale else np.zeros(len(values))


def _root(shares: Floats) -> Floats:
    """Steadies the variance of shares, and leaves rare events their small say."""
    return np.sqrt(np.abs(shares))


def style_table(tables: FeatureTables, activity: Activity, weights: Mapping[str, float]) -> Style:
    table, info, rows = tables.players, tables.info, np.flatnonzero(~activity.quit)
    sample = table.iloc[rows[even_steps(len(rows), _SAMPLE)]].astype(float)
    ready = tables.activity is None
    names = leading(
        sample, candidates(sample, info, weights, ready, ready and activity.progress is not None), info
    )
    levels = (
        None
        if tables.segments is None
        else SegmentBaselines(tables.segments, table.index[rows], total_count(sample, info))
    )
    shares, notes = [name for name in names if info[name].kind in _SHARES], []
    if shares and levels and len(rows) >= _ENOUGH_TO_TEST and not levels.beyond_chance(shares):
        # Measures of pace come from the same pauses, and left to themselves would pass for a pattern.
        repeats = [name for name in names if info[name].kind == "pace"][1:]
        names, shares = [name for name in names if name not in shares + repeats], []
        notes.append("The mix of events differs between players by no more than chance, and is left out.")

    by_level = [name for name in names if levels and levels.several and name in levels.segments]
    values = np.empty((len(rows), len(names)), dtype=np.float32, order="F")
    for position, name in enumerate(names):
        rescale = _root if name in shares else _standard if shares or by_level else _within_float32
        if levels and name in by_level:
            values[:, position] = levels.centred(rescale(as_numbers(levels.segments[name])))
        else:
            values[:, position] = rescale(as_numbers(table[name])[rows])
    style = Style(values, names, np.array([weights[name] for name in names]), bool(shares), notes)
    if shares:
        _balance(style, [info[name].kind for name in names])
        notes.append("Players are compared mainly by the mix of their events, not by how many there are.")
    if by_level:
        _to_one_scale(style)
        notes.append("Each feature is taken against what is usual in the same segment.")
    return style


def comparable(style: Style, rows: Ints) -> Floats:
    """Some rows, with each column's spread showing its importance, and the mean for a missing value."""
    table = pd.DataFrame(style.values[rows].astype(float))
    table = table if style.one_scale else table.apply(_standard, raw=True)
    return np.asarray((table - table.mean()).fillna(0) * np.sqrt(style.weights))


def _within_float32(column: Floats) -> Floats:
    """Scaled by a power of two, which loses nothing."""
    return np.asarray(np.ldexp(column, -np.frexp(np.nan_to_num(np.fmax.reduce(np.abs(column))))[1]))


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
    terms: list[Floats] = [np.ones(len(style.values))]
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
