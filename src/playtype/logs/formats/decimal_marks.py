"""Numbers as a locale writes them: 12,5 and 1.234,5 and 1,234.5."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

_SPACES = r" \x{a0}\x{202f}"
_DECIMAL_COMMA = rf"^\s*[-+]?(\d+|\d{{1,3}}([.{_SPACES}]\d{{3}})+),\d+([eE][-+]?\d+)?\s*$"
_GROUPING_COMMA = r"^\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*$"
_GROUPING_POINT = r"^\s*[-+]?[1-9]\d{0,2}(\.\d{3})+\s*$"
_JSON_SAMPLE = 20  # first cells of a column that are checked for JSON


def plain_numbers(columns: Mapping[str, pa.Array], separator: str, notices: set[str]) -> dict[str, pa.Array]:
    """Rewrites the columns in which every comma is inside a number, with a decimal point and no grouping.

    Between commas, "1,3" may as well be a pair or a multiple choice, so it stays, and is refused as a number.
    """
    commas = _comma_cells(columns)
    grouped = {name for name, cells in commas.items() if _all_match(cells, _GROUPING_COMMA)}
    decimal = {name for name, cells in commas.items() if _all_match(cells, _DECIMAL_COMMA)}
    if separator == ";" or decimal - grouped:  # "1,234" fits both, and goes the way of the rest of the table
        grouped -= decimal
    decimal = decimal - grouped if separator != "," else set()
    plain = dict(columns)
    for name, cells in columns.items():
        if name in grouped:
            plain[name] = pc.replace_substring(cells, ",", "")
        elif decimal and (name in decimal or name not in commas):
            plain[name] = _from_decimal_commas(name, cells, notices)
    return plain


def sheet_numbers(columns: Mapping[str, pa.Array], notices: set[str]) -> dict[str, pa.Array]:
    """Does the same for a workbook, whose true numbers have decimal points whatever its text cells have.

    Commas are decimal unless all could be multiple choices, which are small numbers in rising order.
    """
    commas = _comma_cells(columns)
    decimal = {name: cells for name, cells in commas.items() if _all_match(cells, _DECIMAL_COMMA)}
    plain = plain_numbers(columns, ",", notices)
    unsure = (cell for cells in decimal.values() for cell in cells.to_pylist())
    if all(re.match(_GROUPING_COMMA, cell) or _could_be_choices(cell) for cell in unsure):
        return plain
    notices.add("has text cells with decimal commas, which are read as numbers")
    for name in decimal:
        plain[name] = _with_points(columns[name], pc.match_substring(columns[name], ","))
    return plain


def _comma_cells(columns: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
    found = {name: _containing(cells, ",") for name, cells in columns.items()}
    return {name: cells for name, cells in found.items() if len(cells)}


def _could_be_choices(cell: str) -> bool:
    pair = re.fullmatch(r"([1-9]\d?),([1-9]|1\d)", cell)
    return pair is not None and int(pair[1]) < int(pair[2])


def _from_decimal_commas(name: str, cells: pa.Array, notices: set[str]) -> pa.Array:
    """Rewrites decimal commas. Loggers mix both marks, so a point groups digits only if all of them could."""
    in_locale = pc.match_substring(cells, ",")
    points = _containing(cells.filter(pc.invert(in_locale)), ".")
    if len(points) and _all_match(points, _GROUPING_POINT):
        first = points[0]
        notices.add(f"has decimal commas, so the points in {name!r}, as in {first}, are read as thousands")
        in_locale = pc.or_(in_locale, pc.match_substring(cells, "."))
    return _with_points(cells, in_locale) if in_locale.true_count else cells


def _with_points(cells: pa.Array, in_locale: pa.Array) -> pa.Array:
    bare = pc.replace_substring_regex(cells, f"[.{_SPACES}]", "")
    return pc.if_else(in_locale, pc.replace_substring(bare, ",", "."), cells)


def _containing(cells: pa.Array, mark: str) -> pa.Array:
    """Returns the cells that contain a mark. A column of JSON gives none, as it has nothing to rewrite."""
    content = cells.buffers()[2]
    if content is None or mark.encode() not in content.to_pybytes():
        return cells[:0]
    if pc.match_substring_regex(cells[:_JSON_SAMPLE], r"^\s*[{\[]").true_count:
        return cells[:0]
    return cells.filter(pc.match_substring(cells, mark))


def _all_match(cells: pa.Array, pattern: str) -> bool:
    """Tells whether every cell matches. The first is tried alone, which quickly rules out most text."""
    return all(pc.match_substring_regex(part, pattern).false_count == 0 for part in (cells[:1], cells))
