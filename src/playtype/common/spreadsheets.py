"""Writing CSV in which users' text stays text."""

import os
import re
from pathlib import Path
from typing import IO, TYPE_CHECKING

from playtype.common.writing import FilePath, replacing

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet runs a cell that starts with one of these, unless the cell is a plain number.
_FORMULA = re.compile(r"^(?=\s*[=+\-@]|[\t\r])(?![+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)")
_SPECIAL = '[",\r\n]'
_CELLS_AT_ONCE = 4_000_000


def inert(cell: object) -> object:
    """Returns the cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def write_csv(table: "pd.DataFrame", target: FilePath | IO[str]) -> None:
    """Writes a table without its index, numbers at full precision."""
    import pyarrow as pa
    from pyarrow import csv

    if isinstance(target, str | os.PathLike):
        with replacing(Path(target)) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
            write_csv(table, stream)
        return
    names = [str(inert(name)) for name in table.columns]
    columns = [column for _, column in table.items()]
    # Arrow quotes all text or none, so it is none unless some cell needs it.
    header, cells = "needed" if re.search(_SPECIAL, "".join(names)) else "none", "none"
    for place, column in enumerate(columns):
        if column.dtype.kind not in "iuf":
            columns[place] = column.map(lambda cell: str(inert(cell)), na_action="ignore").astype("str")
            cells = "needed" if columns[place].str.contains(_SPECIAL).any() else cells
    step = max(1, _CELLS_AT_ONCE // len(names))
    for start in range(0, max(len(table), 1), step):
        arrays = [pa.array(column.array[start : start + step], from_pandas=True) for column in columns]
        options = csv.WriteOptions(include_header=not start, quoting_style=cells, quoting_header=header)
        sink = pa.BufferOutputStream()
        csv.write_csv(pa.table(arrays, names), sink, options)
        target.write(str(sink.getvalue(), "utf-8"))
