"""Spreadsheets: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date, time, timedelta
from functools import cached_property

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from playtype.common.errors import PlaytypeError
from playtype.events.values import as_text
from playtype.logs import limits
from playtype.logs.formats import header
from playtype.logs.formats.decimal_marks import sheet_numbers
from playtype.logs.formats.files import File
from playtype.logs.formats.source import ROW, Pick, Source


class Workbook(Source):
    """The visible sheet with the most cells, as text. Its rows are numbered as in the sheet."""

    file: File
    is_sheet = True

    def columns(self) -> list[str]:
        return [name for name in self._table.column_names if name != ROW]

    def tables(self, pick: Pick = list) -> Iterator[pa.Table]:
        yield self._table

    @cached_property
    def _table(self) -> pa.Table:
        rows = [[_text(cell) for cell in row] for row in self._largest_sheet()]
        start = next((index for index, row in enumerate(rows) if any(row)), 0)
        top = header.find_header(rows[start : start + header.SAMPLE_ROWS])
        if top is None:
            return pa.table({ROW: pa.array([], pa.int64())})
        top += start
        kept = [index for index in range(top + 1, len(rows)) if any(rows[index]) and rows[index] != rows[top]]
        columns = {
            name: pa.array([rows[row][index] or None for row in kept], pa.string())
            for index, name in enumerate(header.column_names(rows[top]))
        }
        return pa.table({**sheet_numbers(columns, self.notices), ROW: pa.array(kept, pa.int64())})

    def _largest_sheet(self) -> list[list[object]]:
        with self.file.bytes() as stream:
            content = io.BytesIO(stream.read())
            if zipfile.is_zipfile(content):
                self._check_sheets(zipfile.ZipFile(content))
        try:
            content.seek(0)
            book = CalamineWorkbook.from_filelike(content)
            visible = [sheet for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            loaded = (book.get_sheet_by_name(sheet.name, load_merged_cells=False) for sheet in visible)
            sheets = [sheet for sheet in loaded if sheet.start is not None]
        except CalamineError as error:
            message = f"Cannot read {self} as a workbook: {error}. Save it again as xlsx or CSV."
            raise PlaytypeError(message) from None
        if not sheets:
            return []
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        if len(sheets) > 1:
            self.notices.add(f"has {len(sheets)} sheets, of which only the largest, {sheet.name!r}, is read")
        return [list(row) for row in sheet.to_python(skip_empty_area=False)]

    def _check_sheets(self, archive: zipfile.ZipFile) -> None:
        """Refuses a huge sheet. It is loaded as a full grid, so one far-off cell could take all memory."""
        self.file.check_expansion(sum(info.file_size for info in archive.infolist()))
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                sheet = archive.read(name)
                if b' t="e"' in sheet:  # the library gives these as empty
                    self.notices.add("has cells with errors such as #DIV/0!, which count as missing")
                if _grid_size(sheet) > limits.SHEET_CELLS:
                    raise PlaytypeError(
                        f"{self} has a sheet that spans more than the limit of {limits.SHEET_CELLS:,} cells. "
                        "Delete any stray cells far from the table, or save it as CSV."
                    )


def _grid_size(sheet: bytes) -> int:
    """Returns a sheet's rows times its columns, from the cell references, such as "AB12", in its XML."""
    cells = re.findall(rb"""\sr=["']([A-Z]+)(\d+)["'][^>/]*>""", sheet)
    last_column = max({column for column, _ in cells}, key=lambda text: (len(text), text), default=b"")
    width: int = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last_column[::-1]))
    return width * max((int(row) for _, row in cells), default=0)


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, date | time):
        return cell.isoformat()
    return as_text(cell.total_seconds() if isinstance(cell, timedelta) else cell) or ""
