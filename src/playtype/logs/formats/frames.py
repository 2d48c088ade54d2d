"""Data frames, whose columns keep their types."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playtype.common.errors import PlaytypeError
from playtype.events.values import as_text
from playtype.logs.formats import header
from playtype.logs.formats.source import TYPED_BLOCK_ROWS, Pick, Source, numbered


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
        for start in range(0, len(table), TYPED_BLOCK_ROWS):
            yield numbered(table.slice(start, TYPED_BLOCK_ROWS), start)


def _from_arrow(frame: Any) -> pa.Table:
    try:
        table = pa.table(frame)
    except (TypeError, ValueError) as error:
        message = f"Expected paths or a data frame, but cannot read this {type(frame).__name__}: {error}"
        raise PlaytypeError(message) from None
    columns = [pc.run_end_decode(x) if pa.types.is_run_end_encoded(x.type) else x for x in table.columns]
    return pa.table(columns, names=header.column_names(table.column_names))


def _from_pandas(frame: Any) -> pa.Table:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = header.column_names([str(name) for name in frame.columns])
    return pa.table([_from_series(series) for _, series in frame.items()], names=names)


def _from_series(series: Any) -> pa.Array:
    nested = series.dtype == object and any(isinstance(cell, dict | list) for cell in series.dropna()[:1])
    if not nested:  # Arrow would give dicts one type, and so change or refuse their values
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(series, from_pandas=True)
    cells = zip(series, series.isna(), strict=True)
    return pa.array([None if missing else as_text(cell) for cell, missing in cells], pa.string())
