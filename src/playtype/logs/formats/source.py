"""The interface of every reader: it gives its rows as Arrow tables of raw columns."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa

from playtype.common.errors import PlaytypeError
from playtype.logs import casts, limits
from playtype.logs.formats.files import File

ROW = "$row"  # a column of numbers that rise through a file, by which a source can find a row again
RECORD = "$record"  # a column of JSON text that stands for the whole row
FAULT = "$fault"  # a column with the reason that a row is unusable, if it is
INTERNAL = frozenset({ROW, RECORD, FAULT})

CUT_OFF = "cut off"
WRONG_WIDTH = "wrong number of cells"

BLOCK_BYTES = 4 << 20  # text in one table, where Arrow parses it
BLOCK_ROWS = 20_000  # rows in one table, where Python parses them one by one
BLOCK_RECORDS = BLOCK_ROWS // 4  # the same for JSON documents and XML
TYPED_BLOCK_ROWS = 1 << 19  # rows in one table of a frame or a Parquet file

Pick = Callable[[Sequence[str]], list[str]]
"""Chooses the columns that are needed from those that a source has."""


class Source(ABC):
    """One file or frame."""

    has_header = True
    """Whether ``columns`` is all that it has. If not, a later row may bring a new field."""
    is_sheet = False
    """Whether it is a table of text, to which a person may have added units or totals."""

    def __init__(self, file: File | None) -> None:
        self.file = file
        self.notices: set[str] = set()
        """What reading had to mend. Each completes a sentence that starts with the file's name."""
        self.time_units: dict[str, str] = {}
        """What a row of units says of its columns of times."""

    def __str__(self) -> str:
        return str(self.file or "the data frame")

    @abstractmethod
    def columns(self) -> list[str]:
        """Returns the top-level names that its start shows. No names at all means that it is empty."""

    @abstractmethod
    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        """Yields its rows in order, with at least the picked columns and ``ROW``."""

    def preview(self) -> Iterator[pa.Table]:
        """Yields the same as ``tables`` with every column, for a caller that may want only the start."""
        return self.tables()

    def locate(self, row: int) -> tuple[str, str]:
        """Returns a row's place, in words, and its text."""
        for table in self.tables():
            matches = np.flatnonzero(table[ROW].to_numpy() == row)
            if len(matches):
                found = table.slice(int(matches[0]), 1).drop_columns(ROW)
                cells = {name: casts.spelled(casts.whole(found[name]))[0] for name in found.column_names}
                return f"row {row + 1:,}", ", ".join(f"{name}={cell}" for name, cell in cells.items())
        return f"row {row + 1:,}", ""

    def check_width(self, count: int) -> None:
        if count > limits.COLUMNS:
            raise PlaytypeError(f"{self} has more columns than the limit of {limits.COLUMNS:,}.")


class TextSource(Source):
    """A text file, whose rows are numbered by their lines."""

    file: File
    has_header = False

    def lines(self, offset: int = 0) -> Iterator[str]:
        """Yields the lines, with their endings, from ``offset`` bytes into the UTF-8 text."""
        with self.file.utf8() as stream:
            for start in range(0, offset, BLOCK_BYTES):  # a compressed or recoded stream cannot seek
                stream.read(min(offset - start, BLOCK_BYTES))
            text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
            while line := text.readline(limits.RECORD_BYTES + 1):
                if len(line) > limits.RECORD_BYTES:
                    raise self.file.too_long()
                yield line

    def locate(self, row: int) -> tuple[str, str]:
        try:
            return f"line {row:,}", next(islice(self.lines(), row - 1, None), "").strip()
        except PlaytypeError:  # a whole document on one line
            return f"line {row:,}", ""


def numbered(table: pa.Table, first: int) -> pa.Table:
    """Returns the table with a ``ROW`` column that counts up from ``first``."""
    return table.append_column(ROW, pa.array(np.arange(first, first + len(table))))
