"""Turns features into a table of how people play, apart from how much they play and how far they get."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from playtype.common.arrays import Floats, Ints, as_numbers
from playtype.features.tables import FeatureTables
from playtype.strategies.cluster.scaling import Scale
from playtype.strategies.prepare.activity import Activity
from playtype.strategies.prepare.candidate_features import candidates, total_count
from playtype.strategies.prepare.segment_baselines import SegmentBaselines
from playtype.strategies.sampling import even_steps

_SAMPLE = 5000
_LEAST_TO_TEST = 10  # players, for testing whether shares differ by more than chance
_LEAST_FOR_BEND = 100  # players, for a regression line that may bend at the median
_CLIP = 4  # in standard deviations: the few players who show a rare feature must not outweigh the rest
_SHARES = ("share", "transition")
_GROWING = ("count", "duration", "variety")
_BUDGETS = {"share": 1.0, "transition": 0.15, "pace": 0.1, "other": 0.25}
"""Beside event shares, the most variance that each kind of feature may hold, as a share of theirs."""
_FULL_BUDGET_COLUMNS = 4  # pace or other features that are fewer than this get less, in proportion
_COUNT_VARIATION = 0.35  # the coefficient of variation above which a ready table's column may be a count
# Counts rise together given so many columns, this median rank correlation and this share of pairs above 0.
_LEAST_COUNTS, _LEAST_CORRELATION, _LEAST_POSITIVE = 3, 0.15, 0.8


@dataclass
class StyleTable:
    """A row for each player who stayed, and a column for each of ``names``."""

    values: Floats
    names: list[str]
    weights: Floats
    one_scale: bool  # whether the columns' variances say how much they matter
    notes: list[str]


def _sample(values: Floats) -> Floats:
    return values[even_steps(len(values), _SAMPLE)]


def _standardize(values: Floats) -> Floats:
    scale = Scale.fit(_sample(np.sort(values)))
    return scale(values).clip(-_CLIP, _CLIP) if scale else np.zeros(len(values))


def _root(shares: Floats) -> Floats:
    """Takes the square root, which steadies the variance of shares and leaves rare events little weight."""
    return np.sqrt(np.abs(shares))


def _within_float32(column: Floats) -> Floats:
    """Scales a column to at most 1 by a power of two, which loses nothing."""
    exponent = np.frexp(np.nan_to_num(np.fmax.reduce(np.abs(column))))[1]
    return np.asarray(np.ldexp(column, -exponent))


def style_table(tables: FeatureTables, activity: Activity, weights: Mapping[str, float]) -> StyleTable:
    """Chooses the features to cluster on, rescales them, and centres them within segments."""
    table, info = tables.players, tables.info
    rows = np.flatnonzero(~activity.quit)
    sample = table.iloc[rows[even_steps(len(rows), _SAMPLE)]].astype(float)
    names = candidates(sample, tables, weights, has_progress=activity.progress is not None)
    shares = [name for name in names if info[name].kind in _SHARES]
    baselines, notes = None, []
    if tables.segments is not None:
        baselines = SegmentBaselines(tables.segments, table.index[rows], total_count(info))
    if shares and baselines and len(rows) >= _LEAST_TO_TEST and not baselines.differ_beyond_chance(shares):
        # Measures of pace come from the same pauses, and left to themselves would pass for a pattern.
        repeats = [name for name in names if info[name].kind == "pace"][1:]
        names, shares = [name for name in names if name not in shares + repeats], []
        notes.append("The mix of events differs between players by no more than chance, and is left out.")

    by_level = [name for name in names if baselines and baselines.n_levels > 1 and name in baselines.segments]
    rescale_others = _standardize if shares or by_level else _within_float32
    values = np.empty((len(rows), len(names)), dtype=np.float32, order="F")
    for position, name in enumerate(names):
        rescale = _root if name in shares else rescale_others
        if baselines and name in by_level:
            values[:, position] = baselines.centre(rescale(as_numbers(baselines.segments[name])))
        else:
            values[:, position] = rescale(as_numbers(table[name])[rows])
    style = StyleTable(values, names, np.array([weights[name] for name in names]), bool(shares), notes)
    if shares:
        _balance_kinds(values, [info[name].kind for name in names])
        notes.append("Players are compared mainly by the mix of their events, not by how many there are.")
    if by_level:
        _to_one_scale(style)
        notes.append("Each feature is taken against what is usual in the same segment.")
    return style


def weighted_scores(style: StyleTable, rows: Ints) -> Floats:
    """Returns some rows, centred, with 0 for a missing value and each column's spread showing its weight."""
    table = pd.DataFrame(style.values[rows].astype(float))
    table = table if style.one_scale else table.apply(_standardize, raw=True)
    return np.asarray((table - table.mean()).fillna(0) * np.sqrt(style.weights))


def _balance_kinds(values: Floats, kinds: list[str]) -> None:
    """Shrinks each kind of feature to its budget of variance, so that none wins by having many columns."""
    variances = pd.DataFrame(_sample(values)).var().fillna(0).to_numpy()
    kinds = [kind if kind in _BUDGETS else "other" for kind in kinds]
    totals = {kind: variances[np.equal(kinds, kind)].sum() for kind in _BUDGETS}
    reference = totals["share"] or totals["transition"]
    for position, kind in enumerate(kinds):
        portion = 1 if kind in _SHARES else min(1, kinds.count(kind) / _FULL_BUDGET_COLUMNS)
        budget = reference * _BUDGETS[kind] * portion
        if totals[kind] > budget:
            values[:, position] *= np.sqrt(budget / totals[kind])


def growing_columns(style: StyleTable, tables: FeatureTables) -> tuple[Ints, Floats | None]:
    """Returns the count-like columns and, if they all rise together, each player's mean score on them."""
    sample = _sample(style.values).astype(float)
    if tables.activity is None:
        columns = np.flatnonzero([_like_a_count(column) for column in sample.T])
    else:
        columns = np.flatnonzero([tables.info[name].kind in _GROWING for name in style.names])
    if len(columns) < _LEAST_COUNTS:
        return columns, None
    correlations = pd.DataFrame(sample[:, columns]).rank().corr().fillna(0).to_numpy()
    pairs = correlations[np.triu_indices(len(columns), 1)]
    if np.median(pairs) < _LEAST_CORRELATION or np.mean(pairs > 0) < _LEAST_POSITIVE:
        return columns, None
    total, known = np.zeros(len(style.values)), np.zeros(len(style.values))
    for position in columns:
        scores = _standardize(style.values[:, position])
        total += np.nan_to_num(scores)
        known += ~np.isnan(scores)
    return columns, total / known.clip(min=1)


def _like_a_count(column: Floats) -> bool:
    known = column[~np.isnan(column)]
    return len(known) > 1 and known.min() >= 0 and known.std() > _COUNT_VARIATION * known.mean()


def _to_one_scale(style: StyleTable) -> None:
    if not style.one_scale:
        for column in style.values.T:
            column[:] = _standardize(column)
        style.one_scale = True


def regress_out(style: StyleTable, columns: Ints, covariates: list[Floats]) -> None:
    """Replaces each of the columns with its residuals from a regression on the covariates."""
    terms: list[Floats] = [np.ones(len(style.values))]
    for covariate in covariates:
        score = np.nan_to_num(_standardize(covariate))
        terms += [score, np.abs(score - np.median(score))] if len(score) >= _LEAST_FOR_BEND else [score]
    design = np.column_stack(terms)
    _to_one_scale(style)
    for position in columns:
        column = style.values[:, position].astype(float)
        known = design * ~np.isnan(column)[:, None]
        slopes = np.linalg.pinv(known.T @ known) @ (np.nan_to_num(column) @ known)
        style.values[:, position] = (column - design @ slopes).round(9)
