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
from playtype.logs import casts
from playtype.logs.formats import header
from playtype.logs.formats.file_types import open_source
from playtype.logs.formats.files import find_files
from playtype.logs.formats.frames import Frame
from playtype.logs.formats.source import FAULT, RECORD, ROW, Source
from playtype.logs.formats.summary_rows import end_of_data
from playtype.logs.mapping import payloads


def read_sheet(path: str | Path) -> pd.DataFrame:
    """The table in a CSV, TSV, xlsx, Parquet or JSON file: trimmed text, and NaN for an empty cell.

    Titles, comments, further header rows and totals are left out. Where a second header row has the
    questions' wording, as from Qualtrics, ``attrs["questions"]`` maps each column to it.
    """
    columns, questions = read_columns(path)
    frame = pa.table({name: casts.texts(values) for name, values in columns.items()}).to_pandas()
    frame.attrs["questions"] = questions
    return frame


def read_columns(source: Any) -> tuple[dict[str, pa.Array], dict[str, str]]:
    """The raw columns of a file or a frame, and the text of its second header row, if it has one."""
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
    start, stop = _extra_headers(columns), end_of_data(pa.table(columns))
    if start:
        logger.info(
            "%s: skipped %s below the column names",
            opened,
            "1 header row" if start == 1 else f"{start} header rows",
        )
    if stop < len(next(iter(columns.values()))):
        logger.info("%s: skipped the totals below the table", opened)
    questions = {name: values[0].as_py() for name, values in columns.items() if start and values[0].is_valid}
    return {name: values[start:stop] for name, values in columns.items()}, questions


def _columns(source: Source) -> dict[str, pa.Array]:
    tables = list(source.tables())
    if not sum(map(len, tables)):
        raise PlaytypeError(f"{source} has no rows of data.")
    table = pa.concat_tables(tables, promote_options="default")
    if FAULT in table.column_names and len(faults := table.filter(table[FAULT].is_valid())):
        place, text = source.locate(faults[ROW][0].as_py())
        raise PlaytypeError(f"{source}, {place}: {faults[FAULT][0]}. Mend or delete this row: {text[:200]}")
    if RECORD in table.column_names:
        return payloads.extract_all(table)
    columns = {name: casts.whole(table[name]) for name in table.column_names if name not in (ROW, FAULT)}
    return {
        name: values
        for name, values in columns.items()
        if not header.is_unnamed(name) or values.null_count < len(values)
    }


def _row(columns: dict[str, pa.Array], index: int) -> list[str]:
    return [(values[index].as_py() or "").strip() for values in columns.values()]


def _extra_headers(columns: dict[str, pa.Array]) -> int:
    """How many rows below the column names are questions, import ids or units."""
    count = len(next(iter(columns.values())))
    for index in range(min(count, 2)):
        if any(cell.startswith('{"ImportId"') for cell in _row(columns, index)):
            return index + 1
    first = _row(columns, 0)
    if count < 3 or any(
        re.match(r"[-+]?[\d.]", cell) and not re.search(r"[^\W\d]{3}", cell) for cell in first
    ):
        return 0
    if all(re.fullmatch(r"[(\[].*[)\]]|", cell) for cell in first):
        return 1
    # Words stand over columns of numbers or dates, and no answer further down is the same.
    over_numbers = sum(
        casts.seconds(values[:1])[1] is not None and _are_numbers(values[1:]) for values in columns.values()
    )
    recurs = any(
        cell and pc.any(pc.equal(values[1:], cell)).as_py()
        for cell, values in zip(first, columns.values(), strict=True)
    )
    return int(not recurs and over_numbers >= (2 if first[0] else 1))


def _are_numbers(values: pa.Array) -> bool:
    numbers, bad = casts.seconds(values[:200])
    return bad is None and not np.isnan(numbers).all()
