"""Parquet files, whose columns keep their types."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from playtype.common.errors import PlaytypeError
from playtype.logs.formats.files import File
from playtype.logs.formats.source import TYPED_BLOCK_ROWS, Pick, Source, numbered

_BLOCK_CELLS = 8_000_000  # rows times columns in one table, at most
_PREVIEW_ROWS = 1 << 15
_DICTIONARY_BYTES = 4  # a text column that takes fewer bytes for each value is stored as a dictionary


class Parquet(Source):
    file: File

    def columns(self) -> list[str]:
        with self._open() as parquet:
            return list(parquet.schema_arrow.names)

    def preview(self) -> Iterator[pa.Table]:
        return self.tables(max_rows=_PREVIEW_ROWS)

    def tables(self, pick: Pick = list, max_rows: int = TYPED_BLOCK_ROWS) -> Iterator[pa.Table]:
        with self._open() as parquet:
            names = parquet.schema_arrow.names
            self.check_width(len(names))
            names = pick(names) or names[:1]
            done = 0
            for batch in parquet.iter_batches(min(max_rows, _BLOCK_CELLS // len(names)), columns=names):
                yield numbered(pa.Table.from_batches([batch]), done)
                done += len(batch)

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        with self.file.bytes() as stream:
            try:
                content = self.file.path if stream.seekable() else io.BytesIO(stream.read())
                footer = pq.read_metadata(content)
                coded = _dictionary_columns(footer)
                parquet = pq.ParquetFile(content, metadata=footer, read_dictionary=coded, pre_buffer=False)
                with parquet:
                    yield parquet
            except pa.ArrowException as error:
                raise PlaytypeError(f"Cannot read {self} as Parquet: {error}") from None


def _dictionary_columns(footer: pq.FileMetaData) -> list[str]:
    """Returns the text columns that the file keeps as small dictionaries, which need not be spelled out."""
    group = footer.row_group(0) if footer.num_row_groups else None
    columns = [group.column(index) for index in range(group.num_columns)] if group else []
    return [
        column.path_in_schema
        for column in columns
        if column.physical_type == "BYTE_ARRAY"
        and "." not in column.path_in_schema
        and column.total_uncompressed_size < _DICTIONARY_BYTES * column.num_values
    ]
