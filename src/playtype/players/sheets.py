"""A table as people save it, read as text cells."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.common.text import counted
from playtype.logs import casts
from playtype.logs.formats.file_types import open_source
from playtype.logs.formats.files import find_files
from playtype.logs.formats.frames import Frame
from playtype.logs.formats.header import is_unnamed
from playtype.logs.formats.source import FAULT, RECORD, ROW, Source
from playtype.logs.formats.summary_rows import end_of_data
from playtype.logs.mapping import payloads

_MIN_ROWS = 3  # a table with fewer cannot show that its first row is unlike the rest
_SAMPLE_CELLS = 200  # cells that show whether a column holds numbers


def read_sheet(path: str | Path) -> pd.DataFrame:
    """Returns the table in a CSV, TSV, xlsx, Parquet or JSON file: trimmed text, and NaN for an empty cell.

    Titles, comments, further header rows and totals are left out. Where a second header row has the
    questions' wording, as from Qualtrics, ``attrs["questions"]`` maps each column to it.
    """
    columns, questions = read_columns(path)
    frame = pa.table({name: casts.texts(values) for name, values in columns.items()}).to_pandas()
    frame.attrs["questions"] = questions
    return frame


def describe(source: Any) -> str:
    return str(source) if isinstance(source, str | Path) else "the players table"


def read_columns(source: Any) -> tuple[dict[str, pa.Array], dict[str, str]]:
    """Returns the raw columns of a file or a frame, and the text of its second header row, if it has one."""
    if not isinstance(source, str | Path):
        return _columns(Frame(source)), {}
    files = find_files([source])
    if len(files) != 1:
        raise PlaytypeError(f"{source} holds {len(files)} files, where one table is wanted. Name the file.")
    opened = open_source(files[0])
    columns = _columns(opened)
    for notice in sorted(opened.notices):
        logger.warning("%s %s.", opened, notice)
    if not all(pa.types.is_string(values.type) for values in columns.values()):
        return columns, {}
    start, stop = _count_extra_headers(columns), end_of_data(pa.table(columns))
    if start:
        logger.info("%s: skipped %s below the column names", opened, counted(start, "header row"))
    if stop < len(next(iter(columns.values()))):
        logger.info("%s: skipped the totals below the table", opened)
    questions = {name: values[0].as_py() for name, values in columns.items() if start and values[0].is_valid}
    return {name: values[start:stop] for name, values in columns.items()}, questions


def _columns(source: Source) -> dict[str, pa.Array]:
    tables = list(source.tables())
    if not sum(map(len, tables)) or not source.columns():
        raise PlaytypeError(f"{source} has no rows of data.")
    table = pa.concat_tables(tables, promote_options="default")
    if FAULT in table.column_names and table[FAULT].null_count < len(table):
        faults = table.filter(table[FAULT].is_valid())
        place, text = source.locate(faults[ROW][0].as_py())
        raise PlaytypeError(f"{source}, {place}: {faults[FAULT][0]}. Mend or delete this row: {text[:200]}")
    if RECORD in table.column_names:
        return payloads.extract_all(table)
    blank = {name for name in table.column_names if is_unnamed(name) and table[name].null_count == len(table)}
    left_out = blank | {ROW, FAULT}
    return {name: casts.whole(table[name]) for name in table.column_names if name not in left_out}


def _row(columns: dict[str, pa.Array], index: int) -> list[str]:
    return [(values[index].as_py() or "").strip() for values in columns.values()]


def _count_extra_headers(columns: dict[str, pa.Array]) -> int:
    """Returns how many rows below the column names are questions, import ids or units."""
    count = len(next(iter(columns.values())))
    for index in range(min(count, 2)):
        if any(cell.startswith('{"ImportId"') for cell in _row(columns, index)):
            return index + 1
    first = _row(columns, 0)
    has_number = any(re.match(r"[-+]?[\d.]", cell) and not re.search(r"[^\W\d]{3}", cell) for cell in first)
    if count < _MIN_ROWS or has_number:
        return 0
    if all(re.fullmatch(r"[(\[].*[)\]]|", cell) for cell in first):  # units, as in "(points)"
        return 1
    # Questions are words over columns of numbers or dates, and no answer further down is the same.
    over_numbers = 0
    for cell, values in zip(first, columns.values(), strict=True):
        if cell and pc.any(pc.equal(values[1:], cell)).as_py():
            return 0
        is_word = casts.seconds(values[:1])[1] is not None
        if is_word and _are_numbers(values[1:]):
            over_numbers += 1
    return int(over_numbers >= (2 if first[0] else 1))


def _are_numbers(values: pa.Array) -> bool:
    numbers, bad = casts.seconds(values[:_SAMPLE_CELLS])
    return bad is None and not np.isnan(numbers).all()
