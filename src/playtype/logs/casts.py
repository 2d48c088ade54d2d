"""Whole columns as text, numbers or times.

``events.values`` defines what a value means. Arrow casts the plain spellings, on which the two agree,
and each distinct other spelling goes through that definition.
"""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from playtype.common.arrays import Flags, Floats
from playtype.events.values import MISSING_WORDS, as_number, as_seconds, as_text, plain_name
from playtype.logs import sql_engine

Parsed = tuple[Floats, Flags | None]
"""Values with NaN for missing, and which of them would not parse, if any."""
Shortcuts = dict[str, Callable[[pa.Array], Floats]]
"""Arrow's casts of plain spellings, by the pattern that recognises each."""

MS_START, _US_START, _NS_START = 1e11, 1e14, 1e17  # 1973 in each unit; a larger number is taken to be in it
_DOT_NET_EPOCH, _WINDOWS_EPOCH = 621_355_968e9, 116_444_736e9  # 1970, in 100 ns from the years 1 and 1601
_SPREADSHEET_EPOCH = 25_569  # the day number of 1970-01-01
_PLAIN_LOW, _PLAIN_HIGH = 1e-3, 9e9  # beyond these, Arrow and Python turn to exponents at different sizes

NO_ID = frozenset({"None", "none", "nan", "NaN", "undefined", "(null)", "<NA>", "N/A", "n/a", "#N/A"})
_ODD_WORDS = pa.array(sorted(MISSING_WORDS | NO_ID))
_NUMBER = r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$"
_DATE = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,9})?"
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def as_name(value: str) -> str | None:
    """Cleans the name of a player, session, segment or event, so that 3, 3.0 and ["3"] are the same."""
    text = as_text(value)
    if text and text[0] == "[" and text[-1] == "]":
        with suppress(ValueError, RecursionError):
            (only,) = json.loads(text if '"' in text else text.replace("'", '"'))
            text = as_text(only)
    return plain_name(text)


def as_id(value: str) -> str | None:
    """Cleans a player's or session's name. The words that programs print for no value are missing too."""
    name = as_name(value)
    return None if name in NO_ID else name


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Returns a column as one contiguous array."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def flags(mask: pa.Array) -> Flags:
    return np.asarray(mask.fill_null(False))


def is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.json_())


def spelled(column: pa.Array) -> pa.Array:
    """Converts any column to plain text, untrimmed. Nested values become JSON."""
    kind = column.type
    if types.is_dictionary(kind):
        return spelled(column.dictionary).take(column.indices)
    if kind == pa.json_():
        return column.storage
    if types.is_nested(kind):
        with suppress(sql_engine.QueryError):  # DuckDB lacks a few of Arrow's types
            return sql_engine.select("select to_json(x)::varchar from given", {"x": column})[0]
    if types.is_nested(kind) or types.is_interval(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.array(map(as_text, column.to_pylist()), pa.string())
    if types.is_decimal(kind) and kind.scale:  # a long id must keep the digits that a double would lose
        digits = pc.extract_regex(column.cast(pa.string()), r"^(?P<whole>-?\d{16,})\.0+$").flatten()[0]
        return pc.coalesce(digits, _spelled_numbers(column))
    if types.is_floating(kind) or types.is_duration(kind):
        return _spelled_numbers(column)
    if types.is_timestamp(kind):
        column = column.cast(pa.timestamp(kind.unit))
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid:  # bytes that are not text, such as a binary id
        return pa.array([cell and cell.hex() for cell in column.to_pylist()], pa.string())


def _spelled_numbers(column: pa.Array) -> pa.Array:
    floats = numbers(column)[0]
    values, size = pa.array(floats, from_pandas=True), np.abs(floats)
    return _respell(values.cast(pa.string()), (size < _PLAIN_LOW) | (size >= _PLAIN_HIGH), values, as_text)


def _respell(cells: pa.Array, rows: Flags, values: pa.Array, spell: Callable[[str], str | None]) -> pa.Array:
    """Replaces some rows of ``cells`` by ``spell`` of their ``values``, called once for each distinct one."""
    if not rows.any():
        return cells
    distinct = values.filter(rows).dictionary_encode()
    spellings = pa.array(map(spell, distinct.dictionary.to_pylist()), pa.string())
    return pc.replace_with_mask(cells, pa.array(rows), spellings.take(distinct.indices))


def texts(column: pa.Array, clean: Callable[[str], str | None] = as_text) -> pa.Array:
    """Converts a column to clean text, with nulls for missing values."""
    cells = spelled(column)
    if types.is_integer(column.type) or types.is_floating(column.type):
        return cells
    return _respell(cells, _may_need_cleaning(cells), cells, clean)


def _may_need_cleaning(cells: pa.Array) -> Flags:
    """Flags cells with an outer space, a word for missing, an accent, a bracket, or zeros after a point."""
    odd = flags(pc.is_in(cells, _ODD_WORDS))
    if len(cells) == cells.null_count:
        return odd
    _, offsets, content = cells.buffers()
    ends = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    if ends[0] == ends[-1]:
        return odd
    text = np.frombuffer(content, np.uint8)[ends[0] : ends[-1]]
    first = text.take(ends[:-1] - ends[0], mode="clip")
    last = text.take(ends[1:] - ends[0] - 1, mode="clip")
    odd = odd | (first <= ord(" ")) | (first == ord("[")) | (last <= ord(" "))
    if text.max() > ord("\x7f"):
        odd |= flags(pc.invert(pc.string_is_ascii(cells)))
    if (text == ord(".")).any():
        odd |= (last == ord("0")) & flags(pc.match_substring(cells, ".0"))
    return np.asarray(odd & flags(cells.is_valid()))


def coded(column: pa.Array, clean: Callable[[str], str | None] = as_text) -> pa.DictionaryArray:
    """Converts a column to clean text as a dictionary, so that each distinct value is cleaned once."""
    if column.null_count == len(column):
        return pa.nulls(len(column), pa.dictionary(pa.int32(), pa.string()))
    if not types.is_dictionary(column.type):
        column = (column if types.is_integer(column.type) else spelled(column)).dictionary_encode()
    names, indices = texts(column.dictionary, clean), column.indices.cast(pa.int32())
    if names.null_count or not names.equals(column.dictionary):  # two spellings may now be one
        merged = names.dictionary_encode()
        names, indices = merged.dictionary, merged.indices.take(indices)
    return pa.DictionaryArray.from_arrays(indices, names, safe=False)


def numbers(column: pa.Array) -> Parsed:
    return _parse(column, as_number, {_NUMBER: _floats})


def seconds(column: pa.Array) -> Parsed:
    """Parses numbers as they are, and dates as seconds since 1970."""
    shortcuts = {
        _NUMBER: _floats,
        _DATE + "$": lambda cells: _since_1970(cells.cast(pa.timestamp("ns"))),
        _DATE + r"(Z|[+-]\d\d:?\d\d)$": lambda cells: _since_1970(cells.cast(pa.timestamp("ns", "UTC"))),
    }
    return _parse(column, as_seconds, shortcuts)


def times(column: pa.Array, unit: str | None) -> Parsed:
    """Parses times as seconds. With no unit, the size of a date that is a number tells its unit."""
    values, bad = seconds(column)
    if unit == "s" or (unit is None and np.fmax.reduce(values, initial=0) < MS_START):
        return values, bad
    if unit is None:
        scale = np.select([values >= _NS_START, values >= _US_START, values >= MS_START], [1e9, 1e6, 1e3], 1)
        dot_net = (values > 6.3e17) & (values < 6.7e17)  # .NET ticks of the years 1997 to 2124
        windows = (values > 1.26e17) & (values < 1.45e17)  # Windows file times of 2000 to 2060
        ticks = values - np.where(dot_net, _DOT_NET_EPOCH, _WINDOWS_EPOCH)
        return np.where(dot_net | windows, ticks / 1e7, values / scale), bad
    if types.is_temporal(column.type):
        return values, bad
    if unit == "days":  # a spreadsheet's day number holds no more than milliseconds
        scaled = np.round((values - _SPREADSHEET_EPOCH) * 86_400, 3)
    else:
        scaled = values / _PER_SECOND[unit]
    if is_text(column.type):  # a date or a duration among the numbers has its own unit
        scaled = np.where(flags(pc.match_substring_regex(spelled(column), r":|P|\d[-/]\d")), values, scaled)
    return scaled, bad


def _floats(column: pa.Array) -> Floats:
    values: Floats = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    if types.is_integer(column.type) or not np.isinf(values).any():
        return values
    return np.where(np.isinf(values), np.nan, values)


def _since_1970(column: pa.Array) -> Floats:
    # Whole microseconds are exact in a double, so this rounds once, as Python's own dates do.
    return _floats(column.cast(pa.timestamp("us", column.type.tz), safe=False).cast(pa.int64())) / 1e6


def _parse(column: pa.Array, parse: Callable[[object], float], shortcuts: Shortcuts) -> Parsed:
    kind = column.type
    if column.null_count == len(column):
        return np.full(len(column), math.nan), None
    if types.is_float32(kind) or types.is_decimal(kind):  # 0.1 was logged, not 0.10000000149
        return _floats(column.cast(pa.string())), None
    if types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind):
        return _floats(column), None
    if types.is_timestamp(kind) and parse is as_seconds:
        return _since_1970(column), None
    if types.is_duration(kind):
        return _floats(column.cast(pa.int64())) / _PER_SECOND[kind.unit], None
    if types.is_fixed_size_binary(kind):  # such as Parquet's INTERVAL, whose hex could pass for digits
        return np.full(len(column), math.nan), flags(column.is_valid())
    if types.is_dictionary(kind):
        return _decode(_parse(column.dictionary, parse, shortcuts), column.indices)
    cells = spelled(column)
    first = next(filter(None, cells[:100].to_pylist()), "0")
    for pattern, cast in shortcuts.items():
        if re.match(pattern, first):
            with suppress(pa.ArrowInvalid):
                return cast(cells), None
    distinct = cells.dictionary_encode()
    return _decode(_parse_mixed(distinct.dictionary, parse, shortcuts), distinct.indices)


def _parse_mixed(cells: pa.Array, parse: Callable[[object], float], shortcuts: Shortcuts) -> Parsed:
    cells = pc.ascii_trim_whitespace(cells)
    values, unparsed = np.full(len(cells), math.nan), np.ones(len(cells), bool)
    for pattern, cast in shortcuts.items():
        plain = flags(pc.match_substring_regex(cells, pattern))
        with suppress(pa.ArrowInvalid):
            values[plain] = cast(cells.filter(plain))
            unparsed &= ~plain
    bad = np.zeros(len(cells), bool)
    rows = np.flatnonzero(unparsed)
    for index, cell in zip(rows.tolist(), cells.take(rows).to_pylist(), strict=True):
        try:
            values[index] = parse(cell)
        except ValueError:
            bad[index] = True
    return values, bad


def _decode(parsed: Parsed, indices: pa.Array) -> Parsed:
    """Expands the parsed values of a dictionary to the rows that index it."""
    values, bad = parsed
    rows = indices.cast(pa.int32()).fill_null(-1).to_numpy()
    bad = np.append(bad, False)[rows] if bad is not None and bad.any() else None
    return np.append(values, math.nan)[rows], bad if bad is not None and bad.any() else None
