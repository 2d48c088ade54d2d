"""Which players, classes and features rules can be learned from."""

import numpy as np
import pandas as pd

from playtype.common.arrays import as_numbers
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.events.field_paths import listing
from playtype.learners.coding import Coding
from playtype.rules.samples import FOLDS, Labelled

MAX_CLASSES = 50
_MAX_NUMBERS = 10  # a numeric label with more values is a quantity; half as many, if any value is rare
_MAX_LISTED = 6  # classes named in a message


class NoRules(PlaytypeError):
    """No rules can be learned from these players. The message says why."""


def select_eligible(
    table: pd.DataFrame, labels: pd.Series, name: str, target: str | None, seed: int
) -> tuple[Labelled, dict[str, int]]:
    """Returns the players to learn from, and the sizes of the classes that are too small.

    Classes go in the order of a categorical's categories, or else by name, but the target comes last.
    """
    labels = labels.reindex(table.index)
    labels = labels if isinstance(labels.dtype, pd.CategoricalDtype) else labels.astype("str")
    sizes = labels.value_counts().sort_index()
    _refuse_unlearnable(sizes, name)
    small = sizes[sizes < FOLDS]
    if not small.empty:
        listed = _list_sizes(small)
        logger.warning("Classes of %r with fewer than %d players are left out: %s.", name, FOLDS, listed)
    left_out = {str(label): int(size) for label, size in small.items()}
    classes = sorted(sizes.index[sizes >= FOLDS], key=lambda label: label == target)
    codes = pd.Index(classes).get_indexer(labels).astype(np.int64)
    if (codes < 0).any():
        table = table[codes >= 0]
    table = table[_usable_features(table)]
    if table.columns.empty:
        raise NoRules(
            f"No feature differs between the players who have a value for {name!r}. "
            "Check the log's event column, or add features to the study."
        )
    return Labelled(table, Coding.of(table), codes[codes >= 0], tuple(classes), seed), left_out


def _list_sizes(sizes: pd.Series) -> str:
    largest_first = sizes.sort_values(ascending=False, kind="stable")
    return listing((f"{label!r} has {size}" for label, size in largest_first.items()), _MAX_LISTED)


def _refuse_unlearnable(sizes: pd.Series, name: str) -> None:
    if sizes.empty:
        raise NoRules(
            f"No player has a value for the label {name!r}. "
            "Check that the ids in the players table are those in the log."
        )
    if len(sizes) == 1:
        raise NoRules(
            f"Every labelled player has the same value of {name!r}, {sizes.index[0]!r}. "
            "Rules need two or more classes."
        )
    numbers = pd.to_numeric(sizes.index, errors="coerce")
    if numbers.notna().all() and len(sizes) > (_MAX_NUMBERS if sizes.min() >= FOLDS else _MAX_NUMBERS // 2):
        middle = min(np.quantile(np.repeat(numbers, sizes), 0.5, method="lower"), np.sort(numbers)[-2])
        raise NoRules(
            f"The label {name!r} is a number with {len(sizes):,} different values, not a class. "
            f'Divide it with an expression, such as label = "{name} > {middle:g}".'
        )
    learnable = int((sizes >= FOLDS).sum())
    if learnable < 2:
        # A label with a value for each player may be an id or free text, which must not reach a report.
        may_be_ids = len(sizes) > MAX_CLASSES or sizes.max() == 1
        detail = f"its {len(sizes):,} values are too rare" if may_be_ids else _list_sizes(sizes)
        raise NoRules(
            f"The classes of {name!r} are too small to learn: {detail}. "
            f"Rules need two classes of at least {FOLDS} players. Label more players, or merge classes."
        )
    if learnable > MAX_CLASSES:
        raise NoRules(
            f"The label {name!r} has {len(sizes):,} classes, and rules can tell at most {MAX_CLASSES} apart. "
            "Merge some, or set target in [players] to learn one against the rest."
        )


def _usable_features(table: pd.DataFrame) -> list[str]:
    usable = []
    for name, column in table.items():
        if pd.api.types.is_numeric_dtype(column):
            values = as_numbers(column)
            if not np.isnan(values).all() and (values != values[0]).any():
                usable.append(name)
        elif column.nunique() > max(2, column.count() / 2):
            logger.info("Rules do not use %r: most of its values differ, as in an id or free text.", name)
        elif column.nunique(dropna=False) > 1:
            usable.append(name)
    return usable
