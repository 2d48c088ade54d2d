"""Numbers as a locale writes them: 12,5 and 1.234,5 and 1,234.5."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

_SPACES = r" \x{a0}\x{202f}"
_DECIMAL_COMMA = rf"^\s*[-+]?(\d+|\d{{1,3}}([.{_SPACES}]\d{{3}})+),\d+([eE][-+]?\d+)?\s*$"
_GROUPING_COMMA = r"^\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*$"
_GROUPING_POINT = r"^\s*[-+]?[1-9]\d{0,2}(\.\d{3})+\s*$"


def plain_numbers(columns: Mapping[str, pa.Array], separator: str, notices: set[str]) -> dict[str, pa.Array]:
    """Respell the columns in which every comma is inside a number.

    Between commas, "1,3" may as well be a pair or a multiple choice, so it stays, and is refused as a number.
    """
    commas = {name: found for name, cells in columns.items() if len(found := _having(cells, ","))}
    grouped = {name for name, found in commas.items() if _all(found, _GROUPING_COMMA)}
    decimal = {name for name, found in commas.items() if _all(found, _DECIMAL_COMMA)}
    # "1,234" fits both, and goes the way of the rest of the table.
    local = separator == ";" or bool(decimal - grouped)
    grouped -= decimal if local else set()
    decimal = decimal - grouped if separator != "," else set()
    plain = dict(columns)
    for name, cells in columns.items():
        if name in grouped:
            plain[name] = pc.replace_substring(cells, ",", "")
        elif decimal and (name in decimal or name not in commas):
            plain[name] = _from_decimal_commas(name, cells, notices)
    return plain


def sheet_numbers(columns: Mapping[str, pa.Array], notices: set[str]) -> dict[str, pa.Array]:
    """The same for a workbook, whose true numbers have decimal points whatever its text cells have.

    Commas are decimal unless all could be multiple choices, which are small numbers in rising order.
    """
    commas = {name: found for name, cells in columns.items() if len(found := _having(cells, ","))}
    decimal = {name: found for name, found in commas.items() if _all(found, _DECIMAL_COMMA)}
    plain = plain_numbers(columns, ",", notices)
    unsure = (cell for found in decimal.values() for cell in found.to_pylist())
    if all(re.match(_GROUPING_COMMA, cell) or _could_be_choices(cell) for cell in unsure):
        return plain
    notices.add("has text cells with decimal commas, which are read as numbers")
    return plain | {
        name: _with_points(columns[name], pc.match_substring(columns[name], ",")) for name in decimal
    }


def _could_be_choices(cell: str) -> bool:
    pair = re.fullmatch(r"([1-9]\d?),([1-9]|1\d)", cell)
    return pair is not None and int(pair[1]) < int(pair[2])


def _from_decimal_commas(name: str, cells: pa.Array, notices: set[str]) -> pa.Array:
    """Loggers mix points and commas, so a point groups digits only if all in its column could."""
    local = pc.match_substring(cells, ",")
    points = _having(cells.filter(pc.invert(local)), ".")
    if len(points) and _all(points, _GROUPING_POINT):
        notices.add(
            f"has decimal commas, so the points in {name!r}, as in {points[0]}, are read as thousands"
        )
        local = pc.or_(local, pc.match_substring(cells, "."))
    return _with_points(cells, local) if local.true_count else cells


def _with_points(cells: pa.Array, local: pa.Array) -> pa.Array:
    bare = pc.replace_substring_regex(cells, f"[.{_SPACES}]", "")
    return pc.if_else(local, pc.replace_substring(bare, ",", "."), cells)


def _having(cells: pa.Array, mark: str) -> pa.Array:
    """The cells with a mark in them; or none, where a glance shows JSON and so nothing to respell."""
    content = cells.buffers()[2]
    if content is None or mark.encode() not in content.to_pybytes():
        return cells[:0]
    if pc.match_substring_regex(cells[:20], r"^\s*[{\[]").true_count:
        return cells[:0]
    return cells.filter(pc.match_substring(cells, mark))


def _all(cells: pa.Array, pattern: str) -> bool:
    return all(pc.match_substring_regex(part, pattern).false_count == 0 for part in (cells[:1], cells))
