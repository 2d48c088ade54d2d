"""Correlation-based feature selection (Hall, 1999), with Weka's choices so that results can be compared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import xlogy
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from playtype.common.arrays import Array, Flags, Floats, Ints
from playtype.stats.significance import contingency_table

_PATIENCE = 5  # subsets that the search expands without improvement before it stops
_MIN_IMPROVEMENT = 1e-5
_ZERO = 1e-6  # Weka takes a smaller symmetric uncertainty for none

Redundancy = Callable[[int], Floats]  # from a feature to its symmetric uncertainty with every feature


def _entropy(counts: Array) -> Any:
    """Returns the entropy in bits, along the last axis."""
    total = counts.sum(axis=-1)
    return (xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)) / (total * np.log(2))


def cut_points(values: Floats, classes: Ints) -> list[float]:
    """Returns Fayyad and Irani's cuts of a numeric column against the class."""
    known = ~np.isnan(values)
    distinct, position = np.unique(values[known], return_inverse=True)
    table = contingency_table(position, classes[known], len(distinct), classes.max() + 1).astype(float)
    cuts, spans = [], [(0, len(distinct))]
    while spans:
        start, stop = spans.pop()
        size = _accepted_cut(table[start:stop])
        if size is not None:
            cuts.append(float(distinct[start + size - 1] + distinct[start + size]) / 2)
            spans += [(start, start + size), (start + size, stop)]
    return sorted(cuts)


def _accepted_cut(table: Floats) -> int | None:
    """Returns how many of the distinct values go left, if the best cut pays for its description."""
    if len(table) < 2:
        return None
    whole, left = table.sum(axis=0), table.cumsum(axis=0)[:-1]
    right = whole - left
    after = (left.sum(axis=1) * _entropy(left) + right.sum(axis=1) * _entropy(right)) / whole.sum()
    best = int(after.round(12).argmin())
    parts = np.array([whole, left[best], right[best]])
    present = np.count_nonzero(parts, axis=1)
    # Weka charges for the candidate cuts, where the textbook charges for the rows.
    cost = np.log2(len(left)) + np.log2(3.0 ** present[0] - 2) - (present * _entropy(parts)) @ [1, -1, -1]
    return best + 1 if _entropy(whole) - after[best] > max(cost / whole.sum(), 1e-12) else None


def symmetric_uncertainty(first: Ints, second: Ints) -> float:
    """Measures how much two coded columns share. Missing values (-1) are spread like the observed ones."""
    counts = contingency_table(first + 1, second + 1, first.max() + 2, second.max() + 2)
    known = counts[1:, 1:]
    if not known.any():
        return 0.0
    rows, columns = counts[1:].sum(axis=1), counts[:, 1:].sum(axis=0)
    table = known * (1 + counts[0, 0] / known.sum())
    table += np.outer(rows / rows.sum(), counts[0, 1:]) + np.outer(counts[1:, 0], columns / columns.sum())
    marginal = _entropy(table.sum(axis=0)) + _entropy(table.sum(axis=1))
    mutual = marginal - _entropy(table.ravel())
    return float(2 * mutual / marginal) if 2 * mutual > _ZERO * max(marginal, _ZERO) else 0.0


def _discretise(column: pd.Series, classes: Ints) -> Ints:
    if not pd.api.types.is_numeric_dtype(column):
        return np.asarray(pd.factorize(column.astype("string"))[0])
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isnan(values), -1, np.searchsorted(cut_points(values, classes), values))


def _best_first(relevance: Floats, redundancy: Redundancy) -> list[int]:
    """Searches forward from the empty subset for the one of greatest merit."""
    best: frozenset[int] = frozenset()
    queue, seen = [(0.0, best)], {best}
    best_merit, stale = 0.0, 0
    while queue and stale < _PATIENCE:
        subset = queue.pop(0)[1]
        members = sorted(subset)
        shared = sum((redundancy(feature) for feature in members), np.zeros(len(relevance)))
        merits = (relevance[members].sum() + relevance) / np.sqrt(shared[members].sum() + 1 + 2 * shared)
        stale += 1
        for feature, merit in enumerate(merits):
            grown = subset | {feature}
            if grown in seen:
                continue
            seen.add(grown)
            queue.append((merit, grown))
            if merit - best_merit > _MIN_IMPROVEMENT:
                best, best_merit, stale = grown, merit, 0
        queue = sorted(queue, key=lambda entry: -entry[0])[:_PATIENCE]
    return sorted(best)


def _add_locally_predictive(subset: list[int], relevance: Floats, redundancy: Redundancy) -> None:
    for feature in np.argsort(-relevance, kind="stable").tolist():
        useful = relevance[feature] > 0 and feature not in subset
        if useful and all(redundancy(other)[feature] <= relevance[feature] for other in subset):
            subset.append(feature)


@dataclass(kw_only=True, eq=False, repr=False)
class CFS(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Selects features that go with the class but not with each other.

    Hall (1999), "Correlation-based Feature Selection for Machine Learning". Numeric columns are cut into
    bins against the class, a frame's other columns are categories, and values may be missing.
    ``locally_predictive`` then adds each feature that tells more of the class than of any feature selected.

    Fitted: ``support_``, ``merit_`` (of the selection) and ``relevance_`` (each feature's symmetric
    uncertainty with the class).

    >>> from sklearn.datasets import load_iris
    >>> CFS().fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    locally_predictive: bool = True

    def fit(self, X: Any, y: Any) -> Self:
        framed = isinstance(X, pd.DataFrame)
        cells, dtype = (X.astype(object).where(X.notna(), np.nan), None) if framed else (X, float)
        checked, y = validate_data(self, cells, y, dtype=dtype, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        classes = np.unique(y, return_inverse=True)[1]
        table = X.infer_objects() if framed else pd.DataFrame(checked)
        columns = [_discretise(column, classes) for _, column in table.items()]
        self.relevance_ = np.array([symmetric_uncertainty(column, classes) for column in columns])

        @cache
        def redundancy(feature: int) -> Floats:
            # Weka counts unrelated features as wholly redundant, which keeps one-bin columns out.
            row = np.array([symmetric_uncertainty(columns[feature], other) or 1.0 for other in columns])
            row[feature] = 1.0
            return row

        subset = _best_first(self.relevance_, redundancy)
        if self.locally_predictive:
            _add_locally_predictive(subset, self.relevance_, redundancy)
        total_redundancy = sum(redundancy(feature)[subset].sum() for feature in subset)
        self.merit_ = float(self.relevance_[subset].sum() / np.sqrt(total_redundancy)) if subset else 0.0
        self.support_ = np.isin(np.arange(len(columns)), subset)
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags
