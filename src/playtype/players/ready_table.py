"""A ready table with one row for each player, in place of logs."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.events.column_names import candidates
from playtype.events.field_paths import find, folded, listing, no_such
from playtype.events.identifiers import is_row_id
from playtype.logs import casts
from playtype.logs.formats.header import is_unnamed
from playtype.players.attributes import STRAY_WORD_SHARE
from playtype.players.sheets import describe, read_columns

_MIN_DISTINCT_SHARE = 0.8  # of a column named like an id, for its repeats to be faults that need a warning


def read_table(source: Path | Any, id: str | None = None) -> pd.DataFrame:
    """Returns a table whose index is the players' ids as text, or else row numbers from 1.

    A column of numbers is floats, and any other is text.
    """
    if isinstance(source, pd.DataFrame) and source.index.names == [None] and source.index.dtype.kind == "O":
        source = source.rename_axis("player")
    columns, _ = read_columns(source)
    where = describe(source)
    index = _index(columns, id, where)
    columns.pop(index.name, None)
    counters = [name for name, values in columns.items() if _is_row_counter(name, values)]
    if counters:
        logger.info("%s: left out the unnamed column that numbers the rows", where)
    typed = {name: _typed(name, values, where) for name, values in columns.items() if name not in counters}
    if not typed:
        raise PlaytypeError(f"{where} has no columns apart from the players' ids.")
    return pd.DataFrame(typed).set_axis(index)


def _index(columns: dict[str, pa.Array], id: str | None, where: str) -> pd.Index:
    """Returns the players' ids, or else row numbers. Removes a guessed id column that is faulty."""
    if id and not find(id, columns):
        raise PlaytypeError(f"{where} has no column {id!r} for the players' ids.{no_such(id, columns)}")
    # In a table of players, "student" and "subject" may well be attributes: an id does not repeat.
    usual = dict.fromkeys([*candidates("player", columns), *filter(is_row_id, columns)])
    for name in [find(id, columns) or id] if id else usual:
        ids = pd.Index(casts.texts(columns[name], casts.as_id).to_pandas(), name=name)
        if ids.is_unique and not ids.hasnans:
            if not id:
                logger.info("%s: the players' ids are in %s", where, name)
            return ids
        if id or (ids.nunique() > _MIN_DISTINCT_SHARE * len(ids) and folded(name).endswith("id")):
            row = int(np.flatnonzero(ids.duplicated() | ids.isna())[0])
            fault = "has no id" if pd.isna(ids[row]) else f"repeats the id {ids[row]!r}"
            fault += f" in {name!r}"
            if id:
                raise PlaytypeError(f"{where}: data row {row + 1:,} {fault}. Give each player one row.")
            logger.warning("%s: data row %d %s, so rows are numbered instead.", where, row + 1, fault)
            columns.pop(name)
    return pd.Index(np.arange(1, len(next(iter(columns.values()), [])) + 1).astype(str), dtype="str")


def _is_row_counter(name: str, values: pa.Array) -> bool:
    if not is_unnamed(name):
        return False
    numbers, bad = casts.numbers(values)
    return bad is None and len(np.unique(numbers)) == len(numbers) and bool((numbers % 1 == 0).all())


def _typed(name: str, values: pa.Array, where: str) -> Any:
    """Returns a column as floats if it holds numbers, and otherwise, as for true and false, as text."""
    numbers, bad = casts.numbers(values)
    first = str(values.drop_null()[:1].to_pylist()).lower()
    if bad is None and "true" not in first and "false" not in first:
        return numbers
    text = casts.texts(values)
    if bad is not None and bad.sum() <= STRAY_WORD_SHARE * len(np.unique(numbers)):
        words = listing(map(repr, text.filter(bad).unique().to_pylist()), 3)
        raise PlaytypeError(
            f"{where}: the column {name!r} holds numbers, but also {words}, first in data row "
            f"{int(bad.argmax()) + 1:,}. Make such cells numbers or empty."
        )
    cells = text.to_pandas()
    return cells.str.lower() if bad is None else cells
