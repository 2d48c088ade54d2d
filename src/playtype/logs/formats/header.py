"""Where the table is in a sheet or a text file: its separator and its header."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from playtype.events.column_names import candidates
from playtype.logs import limits

Row = Sequence[str]
SAMPLE_ROWS = 60  # rows from which the separator and the header are detected
_SAMPLE_CELLS = 50  # cells of a row that are compared with the usual column names
_SEPARATORS = ("\t", ";", ",", "|")

csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))


def is_remark(line: str) -> bool:
    """Tells whether a line is a comment, a code fence, or Excel's note of the separator."""
    return line.startswith(("#", "```", "sep=", '"sep=', '"#'))


def find_separator(lines: Sequence[str]) -> str:
    """Returns the separator that splits the most lines into the same number of cells."""
    start = "".join(lines)
    present = [separator for separator in _SEPARATORS if separator in start] or [","]

    def evenness(separator: str) -> tuple[int, int, int]:
        body = (line for line in lines if line.strip() and not is_remark(line))
        rows = csv.reader(body, delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in islice(rows, SAMPLE_ROWS) if len(row) > 1]
        width, count = Counter(widths).most_common(1)[0] if widths else (0, 0)
        return len(widths), count, width

    return max(present, key=evenness) if len(present) > 1 else present[0]


def find_header(rows: Sequence[Row]) -> int | None:
    """Returns the index of the row of column names, below any title, comments or row of group names."""
    filled = [sum(map(bool, map(str.strip, row))) for row in rows]
    body = [index for index, row in enumerate(rows) if filled[index] and not is_remark(row[0])]
    if not body:
        return None
    # Start from the first row that names usual columns, or is over half as full as the fullest.
    most = max(filled[index] for index in body)
    header = next(index for index in body if filled[index] > most / 2 or len(_roles(rows[index])) > 1)
    # Each line of "Exported by, Ann" fills two cells, which in a narrow table is as many as the header.
    after_gap = next((index for index in body if index > header and not filled[index - 1]), None)
    if after_gap and max(filled[header:after_gap]) <= 2 and _could_be_header(rows, after_gap):
        better = len(_roles(rows[after_gap])) > len(_roles(rows[header]))
        header = after_gap if filled[after_gap] > 2 or better else header
    # A row of group names has gaps, and a fuller row of names below it.
    below, above = header + 1, header - 1
    gaps = any(not cell.strip() for cell in rows[header][1 : max(filled[header:])])
    if below < len(rows) and gaps and filled[below] > filled[header] and _could_be_header(rows, below):
        return below
    # The header may itself be written as a comment.
    if above >= 0 and filled[above] == len(rows[header]) > 1:
        commented = is_remark(rows[above][0]) and not rows[above][0].startswith("sep=")
        if commented and _could_be_header(rows, above) and not _could_be_header(rows, header):
            return above
    return header


def has_row_names(header: Row, rows: Sequence[Row]) -> bool:
    """Tells whether each row starts with its number, for which the header has no cell, as R saves tables."""
    numbered = all(len(row) == len(header) + 1 and row[0] == str(n) for n, row in enumerate(rows, 1))
    if not numbered or len(rows) <= 2 or not all(row[-1].strip() for row in rows):
        return False
    return not any(candidates(key, header[:1]) for key in ("order", "id", "time"))  # which may well count up


def _roles(row: Row) -> set[str]:
    """Returns the usual columns that a row names."""
    return {key for key in ("player", "event", "time", "id") if candidates(key, row[:_SAMPLE_CELLS])}


def _could_be_header(rows: Sequence[Row], index: int) -> bool:
    """Tells whether a row could be column names: words, none of which comes again lower in its column."""
    cells = [(column, cell) for column, cell in enumerate(rows[index]) if cell.strip()]
    if index + 1 >= len(rows) or any(not re.match(r"[\W_]*[^\W\d_]|#$", cell) for _, cell in cells):
        return False
    lower = [row for row in rows[index + 1 :] if row != rows[index]]
    return not any(column < len(row) and row[column] == cell for row in lower for column, cell in cells)


def column_names(header: Row) -> list[str]:
    """Returns a header's cells as distinct names. A column with no name is called by its number."""
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for number, cell in enumerate(header, 1):
        name = base = " ".join(cell.split()).removeprefix("# " if number == 1 else "") or f"column_{number}"
        while name in names:
            seen[base] += 1
            name = f"{base}_{seen[base] + 1}"
        names[name] = None
    return list(names)


def is_unnamed(name: str) -> bool:
    """Tells whether a name is one that playtype, pandas or Arrow gives to a column that has none."""
    return bool(re.fullmatch(r"column_\d+|Unnamed: \d+|__index_level_\d+__", name))
