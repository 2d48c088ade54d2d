"""Tables as numbers: what every learner works on."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from playtype.common.arrays import Floats, Ints, as_numbers

Rows = NDArray[np.int32]

MAX_TEXTS = 100
"""A text column's rarer values share one code, since the search for subsets is cubic in their number."""

_NUMERIC_KINDS = {"floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"}


class Cases(NamedTuple):
    """Labelled cases, sorted once for all the trees that will be grown on them."""

    values: Floats
    """A row for each feature, a column for each case. Text is coded, and a missing value is NaN."""
    levels: Ints
    """How many codes each feature has; 0 for a numeric one."""
    order: Rows
    """Each feature's cases by rising value, missing ones last."""
    labels: Ints
    classes: int

    @classmethod
    def of(cls, values: Floats, levels: Ints, labels: Ints, classes: int) -> Self:
        # Numba compiles afresh for each memory layout, so there is only ever one.
        values = np.require(values, np.float64, ["C", "W"])
        missing = np.isnan(values)
        # NumPy's vectorised sort gives way to a much slower one on seeing a NaN.
        keys = np.where(missing, np.inf, values) if missing.any() else values
        return cls(values, levels, keys.argsort(axis=1).astype(np.int32), labels, classes)


def balanced_weights(labels: Ints) -> Floats:
    """Returns case weights that give each class the same total, and average 1."""
    sizes = np.bincount(labels)
    weights: Floats = len(labels) / (np.count_nonzero(sizes) * sizes[labels])
    return weights


@dataclass(frozen=True)
class Coding:
    """The columns of a table, and the values of those that hold text."""

    names: tuple[str, ...]
    texts: dict[int, tuple[str, ...]]
    """By column number. A value's code is its place here; every other value has the next code."""

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        texts = {}
        for place, dtype in enumerate(table.dtypes):
            if pd.api.types.is_numeric_dtype(dtype):
                continue
            column = table.iloc[:, place]
            if pd.api.types.infer_dtype(column) not in _NUMERIC_KINDS:
                counts = column.astype("str").value_counts().sort_index()
                texts[place] = tuple(sorted(counts.nlargest(MAX_TEXTS).index))
        return cls(tuple(map(str, table.columns)), texts)

    @property
    def levels(self) -> Ints:
        levels = np.zeros(len(self.names), np.int64)
        for place, texts in self.texts.items():
            levels[place] = len(texts) + 1
        return levels

    def encode(self, table: pd.DataFrame) -> Floats:
        """Returns the table's values as numbers, with a row for each of its columns."""
        values = np.empty(table.shape[::-1])
        numeric = np.flatnonzero(self.levels == 0)
        values[numeric] = as_numbers(table.iloc[:, numeric]).T
        for place, texts in self.texts.items():
            column = table.iloc[:, place].astype("str")
            codes = pd.Index(texts, dtype="str").get_indexer(column)
            values[place] = np.where(column.isna(), np.nan, np.where(codes < 0, len(texts), codes))
        return values

    def only(self, features: Ints) -> "Coding":
        """Returns the coding of some of the columns."""
        texts = {new: self.texts[old] for new, old in enumerate(features.tolist()) if old in self.texts}
        return Coding(tuple(self.names[feature] for feature in features), texts)


def one_hot(values: Floats, levels: Ints) -> Floats:
    """Returns a row for each case, in which each text value has a column of 0s and 1s."""
    flags = [values[place] == np.arange(levels[place])[:, None] for place in np.flatnonzero(levels)]
    return np.vstack([values[levels == 0], *flags]).T
