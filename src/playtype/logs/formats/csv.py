"""CSV and TSV. Arrow parses regular rows; from the first irregular one, Python's reader takes over."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from playtype.common.errors import PlaytypeError
from playtype.logs import casts, limits
from playtype.logs.formats import header
from playtype.logs.formats.decimal_marks import plain_numbers
from playtype.logs.formats.files import File
from playtype.logs.formats.source import (
    BLOCK_BYTES,
    BLOCK_ROWS,
    CUT_OFF,
    FAULT,
    ROW,
    WRONG_WIDTH,
    Pick,
    TextSource,
    numbered,
)

_BRACKETS = {"{": ("{[", "}]"), "[": ("{[", "}]"), "(": ("(", ")")}
_LINES_SEEN = 400
_QUOTED_NUMBER = re.compile(r'"-?\d{1,3}(,\d{3})+(\.\d+)?"')


class _Mark(NamedTuple):
    """A place from which reading can start again."""

    row: int
    offset: int
    line: int


class Delimited(TextSource):
    """A text table. Its rows are numbered from 0 below the header, without the blank lines."""

    has_header = is_sheet = True

    def __init__(self, file: File, head: str) -> None:
        super().__init__(file)
        lines = list(islice(io.StringIO(head, newline=""), _LINES_SEEN))
        self.separator = header.find_separator(lines)
        start, cell = "".join(lines), rf"(?:^|{re.escape(self.separator)})"
        # Some exporters write each cell as JSON, so that a quote in it is \" and not "".
        escaped = '\\"' in start and bool(re.search(rf'{cell}"[{{\[]+\\"', start, re.MULTILINE))
        self._json_cells = escaped and self.separator == "\t"
        self._escape = "\\" if escaped and not self._json_cells else None
        self._padded_quotes = f'{self.separator} "' in start and bool(
            re.search(rf'(?m)^[^"{{]*{cell} +"', start)
        )
        self._respells = self.separator != "," or ('"' in head and bool(_QUOTED_NUMBER.search(head)))
        self._header, self._skipped = self._find_header(lines)
        self._preamble = len("".join(lines[: self._skipped]).encode())
        self._marks: list[_Mark] = []
        self.check_width(len(self._header))
        self._names = header.column_names(self._header)

    def columns(self) -> list[str]:
        return self._names

    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        if not self._names:
            return
        # Only a whole row shows that it is blank, and spreadsheets, which leave such rows, save small files.
        names = self._names if self.file.size < BLOCK_BYTES else pick(self._names) or self._names[:1]
        self._marks = [_Mark(0, self._preamble, self._skipped + 1)]
        if not self._padded_quotes:
            with suppress(pa.ArrowInvalid):
                for table, block in self._regular(names):
                    lines = _count(block, "\n")
                    if lines + (not block.endswith(b"\n")) != len(table) and self._may_hide_rows(table):
                        break
                    row, offset, line = self._marks[-1]
                    self._marks.append(_Mark(row + len(table), offset + len(block), line + lines))
                    yield self._tidy(numbered(table, row), names)
                else:
                    return
        rows, done = self._rows(self._marks[-1]), self._marks[-1].row
        while run := list(islice(rows, BLOCK_ROWS)):
            yield self._tidy(numbered(self._irregular(run, names), done), names)
            done += len(run)

    def locate(self, row: int) -> tuple[str, str]:
        mark = max(mark for mark in self._marks if mark.row <= row)
        cells, line, _ = next(islice(self._rows(mark), row - mark.row, None))
        return f"line {line:,}", self.separator.join(cells)

    def _find_header(self, lines: list[str]) -> tuple[list[str], int]:
        """The header's cells, and its last line."""
        reader = self._reader(lines)
        seen = [(row, reader.line_num) for row in islice(reader, 4)]
        even = len({len(row) for row, _ in seen}) == 1 and len(seen[0][0]) > 2
        if even and all(map(str.strip, seen[0][0])) and not header.is_remark(lines[0]):
            return seen[0]
        remarks = sum(1 for line in lines if header.is_remark(line) or not line.strip())
        seen += [(row, reader.line_num) for row in islice(reader, header.ROWS_SEEN + remarks)]
        found = header.find_header([row for row, _ in seen])
        if found is None:
            return [], 0
        cells, line = seen[found]
        return [""] * header.has_row_names(cells, [row for row, _ in seen[found + 1 :] if row]) + cells, line

    def _regular(self, names: list[str]) -> Iterator[tuple[pa.Table, bytes]]:
        parse = pyarrow.csv.ParseOptions(
            delimiter=self.separator,
            quote_char=not self._json_cells and '"',
            escape_char=self._escape or False,
            newlines_in_values=True,
        )
        convert = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=names,
            null_values=[""],
            strings_can_be_null=True,
        )
        read = pyarrow.csv.ReadOptions(
            column_names=self._names, use_threads=False, block_size=2 * BLOCK_BYTES
        )
        with self.file.utf8() as stream:
            stream.read(self._preamble)
            for block in self._blocks(stream):
                yield pyarrow.csv.read_csv(pa.BufferReader(block), read, parse, convert), block

    def _blocks(self, stream: BinaryIO) -> Iterator[bytes]:
        """Runs of whole rows: each ends at a line end with an even number of quotes before it."""
        while block := stream.read(BLOCK_BYTES):
            parts = [block, stream.readline(BLOCK_BYTES)]
            quotes = 0 if self._json_cells else sum(map(self._quotes, parts))
            while quotes % 2 and parts[-1] and len(parts) < BLOCK_ROWS:
                parts.append(stream.readline(BLOCK_BYTES))
                quotes += self._quotes(parts[-1])
            if quotes % 2 or (parts[-1] and not parts[-1].endswith(b"\n")):
                raise pa.ArrowInvalid("no row ends here")
            yield b"".join(parts)

    def _quotes(self, text: bytes) -> int:
        return _count(text, '"') - (text.count(b'\\"') if self._escape else 0)

    def _may_hide_rows(self, table: pa.Table) -> bool:
        """Whether a cell of the last column holds what looks like a row, as after a stray quote."""
        if self._names[-1] not in table.column_names:
            return False
        cells, mark = table[self._names[-1]], re.escape(self.separator)
        broken = cells.filter(pc.match_substring(cells, "\n"))
        row = rf"\n([^\n{mark}]*{mark}){{{min(len(self._names) - 1, 50)}}}"
        return len(broken) > 0 and bool(pc.any(pc.match_substring_regex(broken, row)).as_py())

    def _reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_NONE if self._json_cells else csv.QUOTE_MINIMAL,
            escapechar=self._escape,
            skipinitialspace=self._padded_quotes,
            strict=strict,
        )

    def _rows(self, start: _Mark) -> Iterator[tuple[list[str], int, bool]]:
        """Each row's cells, its first line, and whether the file stops in the middle of it."""
        text: list[str] = []

        def remembered() -> Iterator[str]:
            for line in self.lines(start.offset):
                text.append(line)
                if len(text) > limits.RECORD_BYTES // 16:
                    raise self.file.too_long()
                yield line

        line = start.line
        try:
            for cells in self._reader(remembered()):
                unclosed = (len(text) > 1 or text[0][-1] not in "\r\n") and self._is_unclosed(text, line)
                if cells:
                    yield (
                        cells,
                        line,
                        unclosed or (text[-1][-1] not in "\r\n" and len(cells) < len(self._names)),
                    )
                line += len(text)
                text.clear()
        except csv.Error:
            raise self.file.too_long() from None

    def _is_unclosed(self, text: list[str], line: int) -> bool:
        try:
            list(self._reader(text, strict=True))
        except csv.Error as error:
            if any(later.count(self.separator) >= len(self._names) - 1 for later in text[1:]):
                raise PlaytypeError(
                    f"{self}, line {line:,}: a quote opens a cell and is never closed, which hides the rows "
                    'below it. Close it, or write a quote inside a quoted cell as "".'
                ) from None
            return "end of data" in str(error)
        return False

    def _irregular(self, block: list[tuple[list[str], int, bool]], names: list[str]) -> pa.Table:
        width = len(self._names)
        rows, faults = [], []
        for cells, _, cut in block:
            fault = None
            if len(cells) != width or cut:
                cells, fault = self._mended(cells, cut)
            rows.append(cells)
            faults.append(fault)
        wanted = set(names)
        columns = {
            name: pa.array([cell or None for cell in cells], pa.string())
            for name, cells in zip(self._names, zip(*rows, strict=True), strict=True)
            if name in wanted
        }
        return pa.table({**columns, FAULT: pa.array(faults, pa.string())})

    def _mended(self, cells: list[str], cut: bool) -> tuple[list[str], str | None]:
        width = len(self._names)
        if not "".join(cells).strip(" \t\0\x1a") or (len(cells) < width and header.is_remark(cells[0])):
            return [""] * width, None
        if len(cells) > width:
            cells = _rejoined(cells, self.separator)
        fault = CUT_OFF if cut else WRONG_WIDTH if "".join(cells[width:]).strip() else None
        if len(cells) < width and not fault:
            self.notices.add("has rows with fewer cells than the header; their last cells are taken as empty")
        if len(cells) > width and not fault:
            self.notices.add(
                "has rows with extra, empty cells; a separator inside a cell, such as a decimal comma, "
                "would shift the columns after it"
            )
        return (cells + [""] * width)[:width], fault

    def _tidy(self, table: pa.Table, names: list[str]) -> pa.Table:
        table = self._without_headers(table, names)
        if len(names) == len(self._names) and all(table[name].null_count for name in names):
            filled = [pc.is_valid(table[name]) for name in names]
            table = table.filter(reduce(pc.or_, filled))
        if not self._respells:
            return table
        columns = {name: casts.whole(table[name]) for name in table.column_names}
        cells = {name: _decoded(columns[name]) if self._json_cells else columns[name] for name in names}
        return pa.table(columns | plain_numbers(cells, self.separator, self.notices))

    def _without_headers(self, table: pa.Table, names: list[str]) -> pa.Table:
        """Drop the headers that come again where files were joined."""
        words = pa.array([*filter(None, self._header), "\ufeff" + self._header[0]])
        named = next((name for name in names if not header.is_unnamed(name)), names[0])
        suspects = pc.is_in(table[named], words)
        if not pc.any(suspects).as_py():
            return table
        own = dict(zip(self._names, self._header, strict=True))
        repeats = []
        for row in table.filter(suspects).select([*names, ROW]).to_pylist():
            cells = [(row[name] or "").lstrip("\ufeff") for name in names]
            if cells == [own[name] for name in names]:
                repeats.append(row[ROW])
            elif len(set(cells)) == len(cells) > 1 and set(cells) <= set(self._header):
                raise PlaytypeError(
                    f"{self}, {self.locate(row[ROW])[0]}: a second header has the columns in another order. "
                    "Give the joined files separately."
                )
        return table.filter(pc.invert(pc.is_in(table[ROW], pa.array(repeats, pa.int64()))))


def _count(text: bytes, mark: str) -> int:
    """Several times faster than ``bytes.count``, and it lets other threads run."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(mark)))


def _rejoined(cells: list[str], separator: str) -> list[str]:
    """Put together JSON, or a vector such as (1.0, 2.5), that had no quotes and was split at its commas."""
    joined: list[str] = []
    depth, opening, closing = 0, "", ""
    for cell in cells:
        if depth > 0:
            # The reader took the quotes from around a key that came straight after a comma.
            joined[-1] += separator + re.sub(r"^(\w+):", r'"\1":', cell)
        else:
            joined.append(cell)
            opening, closing = _BRACKETS.get(cell.lstrip()[:1], ("", ""))
        depth += sum(map(cell.count, opening)) - sum(map(cell.count, closing))
    return joined if depth == 0 else cells


def _decoded(cells: pa.Array) -> pa.Array:
    def text(cell: str | None) -> str | None:
        with suppress(ValueError):
            return str(json.loads(cell)) if cell and cell[0] == '"' else cell
        return cell

    quoted = pc.starts_with(cells, '"').true_count
    return pa.array(map(text, cells.to_pylist()), pa.string()) if quoted else cells
