"""CSV and TSV. Arrow parses regular rows; from the first irregular one, Python's reader takes over."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from inspect import GEN_CLOSED, getgeneratorstate
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from playtype.common.errors import PlaytypeError
from playtype.logs import casts, limits
from playtype.logs.formats import header, source
from playtype.logs.formats.decimal_marks import plain_numbers
from playtype.logs.formats.files import File
from playtype.logs.formats.source import CUT_OFF, FAULT, ROW, WRONG_WIDTH, Pick, TextSource, numbered

_BRACKETS = {"{": ("{[", "}]"), "[": ("{[", "}]"), "(": ("(", ")")}
_SAMPLE_LINES = 400  # lines from which the separator, the quoting and the header are detected
_EVEN_ROWS = 4  # first rows that, if equally wide, show that no title stands above the header
_ROW_SEPARATORS = 50  # separators in a line that make it look like a row, however wide the table
_MAX_ROW_LINES = limits.RECORD_BYTES // 16  # lines that one row may span
_QUOTED_NUMBER = re.compile(r'"-?\d{1,3}(,\d{3})+(\.\d+)?"')


class _Checkpoint(NamedTuple):
    """A place from which reading can start again."""

    row: int
    offset: int
    line: int


_Row = tuple[list[str], int, bool]  # a row's cells, its first line, and whether the file stops inside it


class Delimited(TextSource):
    """A text table. Its rows are numbered from 0 below the header, without the blank lines."""

    has_header = is_sheet = True

    def __init__(self, file: File, head: str) -> None:
        super().__init__(file)
        lines = list(islice(io.StringIO(head, newline=""), _SAMPLE_LINES))
        self.separator = header.find_separator(lines)
        sample = "".join(lines)
        cell_start = rf"(?:^|{re.escape(self.separator)})"
        # Some exporters write each cell as JSON, so that a quote in it is \" and not "".
        escaped = '\\"' in sample and bool(re.search(rf'(?m){cell_start}"[{{\[]+\\"', sample))
        self._json_cells = escaped and self.separator == "\t"
        self._escape = "\\" if escaped and not self._json_cells else None
        padded_quote = rf'(?m)^[^"{{]*{cell_start} +"'
        self._padded_quotes = f'{self.separator} "' in sample and bool(re.search(padded_quote, sample))
        self._locale_numbers = self.separator != "," or ('"' in head and bool(_QUOTED_NUMBER.search(head)))
        self._header, header_line = self._find_header(lines)
        self._start = _Checkpoint(0, len("".join(lines[:header_line]).encode()), header_line + 1)
        self._checkpoints: list[_Checkpoint] = []
        self.check_width(len(self._header))
        self._names = header.column_names(self._header)

    def columns(self) -> list[str]:
        return self._names

    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        if not self._names:
            return
        # Only a whole row shows that it is blank, and spreadsheets, which leave such rows, save small files.
        names = self._names if self.file.size < source.BLOCK_BYTES else pick(self._names) or self._names[:1]
        self._checkpoints = [self._start]
        if not self._padded_quotes:
            with suppress(pa.ArrowInvalid):
                for table, block in self._parse_with_arrow(names):
                    newlines = _count(block, "\n")
                    lines = newlines if block.endswith(b"\n") else newlines + 1
                    if lines != len(table) and self._may_hide_rows(table):
                        break
                    row, offset, line = self._checkpoints[-1]
                    end = _Checkpoint(row + len(table), offset + len(block), line + newlines)
                    self._checkpoints.append(end)
                    yield self._clean(numbered(table, row), names)
                else:
                    return
        rows = self._parse_with_python(self._checkpoints[-1])
        done = self._checkpoints[-1].row
        while batch := list(islice(rows, source.BLOCK_ROWS)):
            yield self._clean(numbered(self._to_table(batch, names), done), names)
            done += len(batch)

    def locate(self, row: int) -> tuple[str, str]:
        start = max(checkpoint for checkpoint in self._checkpoints if checkpoint.row <= row)
        cells, line, _ = next(islice(self._parse_with_python(start), row - start.row, None))
        return f"line {line:,}", self.separator.join(cells)

    def _find_header(self, lines: list[str]) -> tuple[list[str], int]:
        """Returns the header's cells, and the number of its last line."""
        reader = self._reader(lines)
        seen = [(row, reader.line_num) for row in islice(reader, _EVEN_ROWS)]
        even = len({len(row) for row, _ in seen}) == 1 and len(seen[0][0]) > 2
        if even and all(map(str.strip, seen[0][0])) and not header.is_remark(lines[0]):
            return seen[0]
        remarks = sum(1 for line in lines if header.is_remark(line) or not line.strip())
        seen += [(row, reader.line_num) for row in islice(reader, header.SAMPLE_ROWS + remarks)]
        found = header.find_header([row for row, _ in seen])
        if found is None:
            return [], 0
        cells, line = seen[found]
        if header.has_row_names(cells, [row for row, _ in seen[found + 1 :] if row]):
            return ["", *cells], line
        return cells, line

    def _parse_with_arrow(self, names: list[str]) -> Iterator[tuple[pa.Table, bytes]]:
        """Yields each block's table and its bytes. Raises ``ArrowInvalid`` at an irregular block."""
        parse = pyarrow.csv.ParseOptions(
            delimiter=self.separator,
            quote_char=False if self._json_cells else '"',
            escape_char=self._escape or False,
            newlines_in_values=True,
        )
        convert = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=names,
            null_values=[""],
            strings_can_be_null=True,
        )
        block_size = 2 * source.BLOCK_BYTES
        read = pyarrow.csv.ReadOptions(column_names=self._names, use_threads=False, block_size=block_size)
        with self.file.utf8() as stream:
            stream.read(self._start.offset)
            for block in self._blocks(stream):
                yield pyarrow.csv.read_csv(pa.BufferReader(block), read, parse, convert), block

    def _blocks(self, stream: BinaryIO) -> Iterator[bytes]:
        """Yields runs of whole rows: each ends at a line end with an even number of quotes before it."""
        while block := stream.read(source.BLOCK_BYTES):
            parts = [block, stream.readline(source.BLOCK_BYTES)]
            quotes = 0 if self._json_cells else sum(map(self._count_quotes, parts))
            while quotes % 2 and parts[-1] and len(parts) < source.BLOCK_ROWS:
                parts.append(stream.readline(source.BLOCK_BYTES))
                quotes += self._count_quotes(parts[-1])
            if quotes % 2 or (parts[-1] and not parts[-1].endswith(b"\n")):
                raise pa.ArrowInvalid("no row ends here")
            yield b"".join(parts)

    def _count_quotes(self, text: bytes) -> int:
        return _count(text, '"') - (text.count(b'\\"') if self._escape else 0)

    def _may_hide_rows(self, table: pa.Table) -> bool:
        """Tells whether a cell of the last column holds what looks like a row, as after a stray quote."""
        if self._names[-1] not in table.column_names:
            return False
        cells = table[self._names[-1]]
        multiline = cells.filter(pc.match_substring(cells, "\n"))
        separator = re.escape(self.separator)
        row = rf"\n([^\n{separator}]*{separator}){{{min(len(self._names) - 1, _ROW_SEPARATORS)}}}"
        return len(multiline) > 0 and bool(pc.any(pc.match_substring_regex(multiline, row)).as_py())

    def _reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_NONE if self._json_cells else csv.QUOTE_MINIMAL,
            escapechar=self._escape,
            skipinitialspace=self._padded_quotes,
            strict=strict,
        )

    def _parse_with_python(self, start: _Checkpoint) -> Iterator[_Row]:
        row_lines: list[str] = []  # the lines that the reader has taken for the current row

        def recorded_lines() -> Iterator[str]:
            for line in self.lines(start.offset):
                row_lines.append(line)
                if len(row_lines) > _MAX_ROW_LINES:
                    raise self.file.too_long()
                yield line

        line = start.line
        try:
            for cells in self._reader(recorded_lines()):
                no_line_end = row_lines[-1][-1] not in "\r\n"
                unclosed = (len(row_lines) > 1 or no_line_end) and self._is_unclosed(row_lines, line)
                if cells:
                    yield cells, line, unclosed or (no_line_end and len(cells) < len(self._names))
                line += len(row_lines)
                row_lines.clear()
        except csv.Error:
            raise self.file.too_long() from None

    def _is_unclosed(self, row_lines: list[str], line: int) -> bool:
        """Tells whether a row ends inside a quoted cell, and raises if a stray quote hides other rows."""
        lines = (text for text in row_lines)
        try:
            list(self._reader(lines, strict=True))
        except csv.Error:
            if any(later.count(self.separator) >= len(self._names) - 1 for later in row_lines[1:]):
                raise PlaytypeError(
                    f"{self}, line {line:,}: a quote opens a cell and is never closed, which hides the rows "
                    'below it. Close it, or write a quote inside a quoted cell as "".'
                ) from None
            return getgeneratorstate(lines) == GEN_CLOSED  # the reader failed for want of a further line
        return False

    def _to_table(self, batch: list[_Row], names: list[str]) -> pa.Table:
        rows, faults = zip(*(self._mend(cells, cut_off) for cells, _, cut_off in batch), strict=True)
        wanted = set(names)
        columns = {
            name: pa.array([cell or None for cell in cells], pa.string())
            for name, cells in zip(self._names, zip(*rows, strict=True), strict=True)
            if name in wanted
        }
        return pa.table({**columns, FAULT: pa.array(faults, pa.string())})

    def _mend(self, cells: list[str], cut_off: bool) -> tuple[list[str], str | None]:
        """Returns a row's cells at the header's width, and the reason that it is unusable, if it is."""
        width = len(self._names)
        if len(cells) == width and not cut_off:
            return cells, None
        if not "".join(cells).strip(" \t\0\x1a") or (len(cells) < width and header.is_remark(cells[0])):
            return [""] * width, None
        if len(cells) > width:
            cells = _rejoin(cells, self.separator)
        fitted = (cells + [""] * width)[:width]
        if cut_off or "".join(cells[width:]).strip():
            return fitted, CUT_OFF if cut_off else WRONG_WIDTH
        if len(cells) < width:
            self.notices.add("has rows with fewer cells than the header; their last cells are taken as empty")
        if len(cells) > width:
            self.notices.add(
                "has rows with extra, empty cells; a separator inside a cell, such as a decimal comma, "
                "would shift the columns after it"
            )
        return fitted, None

    def _clean(self, table: pa.Table, names: list[str]) -> pa.Table:
        """Drops repeated headers and blank rows, and rewrites a locale's numbers in plain form."""
        table = self._drop_headers(table, names)
        if len(names) == len(self._names) and all(table[name].null_count for name in names):
            filled = [pc.is_valid(table[name]) for name in names]
            table = table.filter(reduce(pc.or_, filled))
        if not self._locale_numbers:
            return table
        columns = {name: casts.whole(table[name]) for name in table.column_names}
        cells = {name: _from_json(columns[name]) if self._json_cells else columns[name] for name in names}
        return pa.table(columns | plain_numbers(cells, self.separator, self.notices))

    def _drop_headers(self, table: pa.Table, names: list[str]) -> pa.Table:
        """Drops the headers that come again where files were joined."""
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
    """Counts a character, several times faster than ``bytes.count`` and letting other threads run."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(mark)))


def _rejoin(cells: list[str], separator: str) -> list[str]:
    """Puts together JSON, or a vector such as (1.0, 2.5), that had no quotes and was split at its commas."""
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


def _from_json(cells: pa.Array) -> pa.Array:
    def decode(cell: str | None) -> str | None:
        with suppress(ValueError):
            return str(json.loads(cell)) if cell and cell[0] == '"' else cell
        return cell

    quoted = pc.starts_with(cells, '"').true_count
    return pa.array(map(decode, cells.to_pylist()), pa.string()) if quoted else cells
