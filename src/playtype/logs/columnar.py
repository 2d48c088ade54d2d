"""Parquet files and data frames, whose columns keep their types."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from playtype.errors import PlaytypeError
from playtype.logs import layout
from playtype.logs.files import File
from playtype.logs.source import Pick, Source, numbered
from playtype.study.values import as_text

_BATCH_CELLS = 8_000_000
_BATCH_ROWS = 1 << 19


class Parquet(Source):
    file: File

    def columns(self) -> list[str]:
        with self._opened() as parquet:
            return list(parquet.schema_arrow.names)

    def preview(self) -> Iterator[pa.Table]:
        return self.tables(most=1 << 15)

    def tables(self, pick: Pick = list, most: int = _BATCH_ROWS) -> Iterator[pa.Table]:
        with self._opened() as parquet:
            names = parquet.schema_arrow.names
            self.check_width(len(names))
            names, done = pick(names) or names[:1], 0
            rows = min(most, _BATCH_CELLS // len(names))
            for batch in parquet.iter_batches(rows, columns=names):
                yield numbered(pa.Table.from_batches([batch]), done)
                done += len(batch)

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        with self.file.bytes() as stream:
            try:
                content = self.file.path if stream.seekable() else io.BytesIO(stream.read())
                footer = pq.read_metadata(content)
                with pq.ParquetFile(
                    content, metadata=footer, read_dictionary=_repetitive(footer), pre_buffer=False
                ) as parquet:
                    yield parquet
            except pa.ArrowException as error:
                raise PlaytypeError(f"Cannot read {self} as Parquet: {error}") from None


def _repetitive(footer: pq.FileMetaData) -> list[str]:
    """The text columns that the file keeps as small dictionaries, which need not be spelled out."""
    group = footer.row_group(0) if footer.num_row_groups else None
    columns = [group.column(index) for index in range(group.num_columns)] if group else []
    return [
        column.path_in_schema
        for column in columns
        if column.physical_type == "BYTE_ARRAY"
        and "." not in column.path_in_schema
        and column.total_uncompressed_size < 4 * column.num_values
    ]


class Frame(Source):
    """A pandas, Polars or other Arrow-compatible frame, or a list of dicts."""

    def __init__(self, frame: Any) -> None:
        super().__init__(None)
        if isinstance(frame, list) and all(isinstance(row, dict) for row in frame):
            frame = pd.DataFrame(frame, dtype=object)
        self._table = _from_pandas(frame) if hasattr(frame, "reset_index") else _from_arrow(frame)

    def columns(self) -> list[str]:
        return list(self._table.column_names)

    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        table = self._table.select(pick(self.columns()) or self.columns()[:1])
        for start in range(0, len(table), _BATCH_ROWS):
            yield numbered(table.slice(start, _BATCH_ROWS), start)


def _from_arrow(frame: Any) -> pa.Table:
    try:
        table = pa.table(frame)
    except (TypeError, ValueError) as error:
        raise PlaytypeError(
            f"Expected paths or a data frame, but cannot read this {type(frame).__name__}: {error}"
        ) from None
    columns = [pc.run_end_decode(x) if pa.types.is_run_end_encoded(x.type) else x for x in table.columns]
    return pa.table(columns, names=layout.column_names(table.column_names))


def _from_pandas(frame: Any) -> pa.Table:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = layout.column_names([str(name) for name in frame.columns])
    return pa.table([_from_series(series) for _, series in frame.items()], names=names)


def _from_series(series: Any) -> pa.Array:
    nested = series.dtype == object and any(isinstance(cell, dict | list) for cell in series.dropna()[:1])
    if not nested:  # Arrow would give dicts one type, and so change or refuse their values
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            pass
    cells = zip(series, series.isna(), strict=True)
    return pa.array([None if missing else as_text(cell) for cell, missing in cells], pa.string())
