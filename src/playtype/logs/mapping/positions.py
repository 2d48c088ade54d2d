"""The raw rows of several sources as one stream of tables, each row with its place in the input."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from playtype.logs.formats.source import RECORD, ROW, Source
from playtype.logs.mapping.mapper import POSITION

ROW_BITS = 40
"""A position is a source's number, and then this many bits for the row."""
_TABLE_ROWS = 1 << 17
_TABLE_BYTES = 12 << 20
# In a large shuffled log, each table names most of the players, so fewer and larger ones cost less.
_TABLES_PER_STEP, _MAX_SCALE = 16, 8


def file_fields(source: Source) -> dict[str, str]:
    return path_fields(source.file.plain) if source.file else {}


def path_fields(path: PurePath) -> dict[str, str]:
    """Returns the fields that a file's path gives: its name, its folder, and folders such as ``level=3``."""
    pairs = [part.split("=", 1) for part in path.parent.parts if "=" in part[1:]]
    partitions = {key: unquote(value) for key, value in pairs if value != "__HIVE_DEFAULT_PARTITION__"}
    return {**partitions, "file.stem": path.stem, "file.folder": path.parent.name, "file.name": path.name}


def add_positions(table: pa.Table, number: int, constants: dict[str, str]) -> pa.Table:
    """Gives a table of the source with this number its rows' positions, and a column for each constant."""
    position = table[ROW].to_numpy() + (number << ROW_BITS)
    table = table.drop_columns(ROW).append_column(POSITION, pa.array(position))
    for name, value in constants.items():
        if name not in table.column_names:
            text = value.encode(errors="replace").decode()
            column = pa.DictionaryArray.from_arrays(np.zeros(len(table), np.int32), [text])
            table = table.append_column(name, column)
    return table


def merge_small(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Joins runs of small tables, since much of the cost of mapping is for each table."""
    run: list[pa.Table] = []
    types: dict[str, pa.DataType] = {}
    rows = size = total_rows = 0
    is_full = False
    for table in tables:
        own = dict(zip(table.column_names, table.schema.types, strict=True))
        types_differ = any(types.get(name, kind) != kind for name, kind in own.items())
        if run and (is_full or types_differ or (RECORD in own) != (RECORD in types)):
            yield pa.concat_tables(run, promote_options="default")
            run, types = [], {}
            rows = size = 0
        run.append(table)
        types |= own
        rows += len(table)
        size += table.get_total_buffer_size()
        total_rows += len(table)
        scale = min(_MAX_SCALE, 1 + total_rows // (_TABLES_PER_STEP * _TABLE_ROWS))
        is_full = rows >= scale * _TABLE_ROWS or size >= scale * _TABLE_BYTES
    if run:
        yield pa.concat_tables(run, promote_options="default")


def locate(sources: Sequence[Source], position: int) -> tuple[Source, str, str]:
    """Returns the source of the row at a position, its place there, and its text."""
    source = sources[position >> ROW_BITS]
    return source, *source.locate(position & ((1 << ROW_BITS) - 1))
