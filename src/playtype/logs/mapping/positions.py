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


def file_fields(source: Source) -> dict[str, str]:
    return path_fields(source.file.plain) if source.file else {}


def path_fields(path: PurePath) -> dict[str, str]:
    """What a file's path says: its name, its folder, and folders such as ``level=3`` above it."""
    pairs = [part.split("=", 1) for part in path.parent.parts if "=" in part[1:]]
    partitions = {key: unquote(value) for key, value in pairs if value != "__HIVE_DEFAULT_PARTITION__"}
    return {**partitions, "file.stem": path.stem, "file.folder": path.parent.name, "file.name": path.name}


def placed(table: pa.Table, number: int, constants: dict[str, str]) -> pa.Table:
    """A source's table with its rows' positions, and columns for what its path says."""
    position = table[ROW].to_numpy() + (number << ROW_BITS)
    table = table.drop_columns(ROW).append_column(POSITION, pa.array(position))
    for name, value in constants.items():
        if name not in table.column_names:
            text = value.encode(errors="replace").decode()
            table = table.append_column(
                name, pa.DictionaryArray.from_arrays(np.zeros(len(table), np.int32), [text])
            )
    return table


def merged(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join runs of small tables, since much of the cost of mapping is for each table."""
    run: list[pa.Table] = []
    types: dict[str, pa.DataType] = {}
    rows = size = done = 0
    for table in tables:
        own = dict(zip(table.column_names, table.schema.types, strict=True))
        fits = (RECORD in own) == (RECORD in types) and all(
            types.get(name, kind) == kind for name, kind in own.items()
        )
        if run and not fits:
            yield pa.concat_tables(run, promote_options="default")
            run, types, rows, size = [], {}, 0, 0
        run.append(table)
        types |= own
        rows, size = rows + len(table), size + table.get_total_buffer_size()
        done += len(table)
        # In a large shuffled log, each table names most of the players, so fewer and larger ones cost less.
        scale = min(8, 1 + done // (16 * _TABLE_ROWS))
        if rows >= scale * _TABLE_ROWS or size >= scale * _TABLE_BYTES:
            yield pa.concat_tables(run, promote_options="default")
            run, types, rows, size = [], {}, 0, 0
    if run:
        yield pa.concat_tables(run, promote_options="default")


def locate(sources: Sequence[Source], position: int) -> tuple[Source, str, str]:
    """The source of the row at a position, its place there, and its text."""
    source = sources[position >> ROW_BITS]
    return source, *source.locate(position & ((1 << ROW_BITS) - 1))
