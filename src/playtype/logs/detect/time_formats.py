"""Working out how a log writes its times, where a value alone does not say."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playtype.common.arrays import Floats, Ints
from playtype.common.errors import PlaytypeError
from playtype.events.column_names import unit_named
from playtype.events.field_paths import find, quoted
from playtype.events.identifiers import words_in
from playtype.logs import casts
from playtype.logs.detect.sample import Sample
from playtype.logs.mapping.mapper import Mapper, as_list
from playtype.logs.mapping.positions import add_positions, file_fields
from playtype.study.schema import LogMapping

DAY = 86_400
_CLOCK_START = 1e8  # seconds past which a time is a date (from 1973) and not elapsed time
_CHECKED = 1000  # values that are looked at to recognise a format
_MIN_GAPS, _SLOW_GAP = 50, 100  # this many gaps between events, with this median, are too slow for seconds
_DAY_2000, _DAY_2050 = 36_526, 54_789  # a spreadsheet's day numbers
_FAST_GAP = 0.05  # with a median gap below this, no one plays so fast if the times are seconds
_LONG_UNITS = {"min": 60, "mins": 60, "minutes": 60, "hours": 3_600}
_YEAR_LAST = r"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.](?P<year>\d{4}|\d\d)\b"
_PACKED = r"(0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d"
"""A month, day, hour and minute with nothing between them."""
_SPELLINGS = {
    rf"^20\d\d{_PACKED}[0-5]\d$": "strptime({}, '%Y%m%d%H%M%S')",
    rf"^20\d\d{_PACKED}[0-5]\d(\.\d+|\d{{3,4}}|\d{{6,7}})$": "epoch(strptime(left({0}, 14), '%Y%m%d%H%M%S')) "
    "+ cast('0.' || ltrim(substr({0}, 15), '.') as double)",
    rf"^20[1-4]\d{_PACKED}$": "strptime({}, '%Y%m%d%H%M')",
    rf"^[23]\d{_PACKED}[0-5]\d$": "strptime({}, '%y%m%d%H%M%S')",
    r"^\d\d?:\d\d:\d\d [AP]M$": "epoch(strptime('1970 ' || {}, '%Y %I:%M:%S %p'))",
    r"^\d\d?:\d\d:\d\d:\d{3}$": "epoch(strptime('1970 ' || {}, '%Y %H:%M:%S:%g'))",
    r"^/Date\(\d+": "regexp_extract({}, '[0-9]+')",
}
"""Times that loggers write, which would otherwise be refused or taken for plain numbers."""


def spell_out(time: Any, unit: str | None, derived: dict[str, Any], sample: Sample) -> tuple[Any, str | None]:
    """Returns the time key and its unit, spelled out so that they read the same on any other file."""
    values = sample.values(time, derived).drop_null()
    if not len(values):
        return time, unit
    first, *rest = as_list(time)
    is_field = sample.has(first) or first in derived
    column = quoted(first) if is_field else first
    parser = next((sql for pattern, sql in _SPELLINGS.items() if _most_match(values, pattern)), None)
    if _most_match(values, _YEAR_LAST):
        first = f"{_date_order(first, column, derived, sample)}({column})"
    elif not unit and parser:
        first = parser.format(column)
    elif not unit and are_numbers(values):
        # In "elapsed_ms / 1000", the name no longer tells the unit.
        is_scaled = not is_field and re.search(r"[*/]", first)
        words = [] if is_scaled else [word for word in words_in(first) if word.isalpha()]
        if is_field and words and words[-1] in _LONG_UNITS and not rest:
            return f"{column} * {_LONG_UNITS[words[-1]]}", "s"
        unit = _stated_unit(first, sample) or _guess_unit(words, casts.numbers(values)[0])
    return [first, *rest] if rest else first, unit


def is_clock(values: pa.Array, unit: str | None) -> bool:
    """Tells whether times are dates, and so can be compared between sessions."""
    values = values.drop_null()[:_CHECKED]
    seconds = casts.times(values, unit)[0]
    return _most_match(values, r"^\d{4}-\d\d-") or bool((seconds >= _CLOCK_START).sum() > len(values) / 2)


def are_milliseconds(times: Floats, sessions: Ints) -> bool:
    """Tells whether elapsed times are whole numbers that, as seconds, would mean slow play all day."""
    order = np.lexsort((times, sessions))
    order = order[~np.isnan(times[order])]
    same_session = np.diff(sessions[order]) == 0
    gaps = np.where(same_session, np.diff(times[order]), 0)
    if np.count_nonzero(gaps) < _MIN_GAPS or (times[order] % 1).any():
        return False
    durations = np.bincount(np.cumsum(~same_session), gaps)
    return bool(np.median(gaps[gaps > 0]) >= _SLOW_GAP and np.median(durations) > DAY / 2)


def are_numbers(values: pa.Array) -> bool:
    return casts.numbers(values[:100])[1] is None


def are_days(values: pa.Array) -> bool:
    return _most_match(values, r"^(\d+[-/.]\d+[-/.]\d+(T00:00:00)?|20\d{6})$")


def are_times_of_day(values: pa.Array) -> bool:
    return _most_match(values, r"^\d\d?:\d\d")


def are_words(values: pa.Array) -> bool:
    return _most_match(values, r"^\D*$")


def _most_match(values: pa.Array, pattern: str) -> bool:
    values = values[:_CHECKED]
    return bool(pc.match_substring_regex(values, pattern).true_count > len(values) / 2)


def _stated_unit(name: str, sample: Sample) -> str | None:
    stated = {source.time_units.get(find(name, source.time_units) or "") for source in sample.sources}
    stated.discard(None)
    if len(stated) > 1:
        raise PlaytypeError(f"The logs' rows of units disagree about {name!r}. Convert them to one unit.")
    return next(iter(stated), None)


def _guess_unit(words: list[str], numbers: Floats) -> str | None:
    """Returns the unit that a word of the column's name gives, or "days" for a spreadsheet's day numbers."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if len(distinct) < 2 or np.median(distinct) >= casts.MS_START:
        return None
    unit_word = words[:1] if words[1:2] in (["since"], ["elapsed"], ["from"]) else words[-1:]
    fractional = (distinct % 1 != 0).mean() > 1 / 2 and np.median(np.diff(distinct)) < _FAST_GAP
    are_day_numbers = fractional and distinct[0] > _DAY_2000 and distinct[-1] < _DAY_2050
    return unit_named("".join(unit_word)) or ("days" if are_day_numbers else None)


def _date_order(key: str, column: str, derived: dict[str, Any], sample: Sample) -> str:
    days: set[tuple[str, ...]] = set()
    for values in _all_values(key, derived, sample):
        parts = pc.extract_regex(values, _YEAR_LAST).drop_null()
        days |= set(zip(*(part.to_pylist() for part in parts.flatten()), strict=True))
        if any(int(first) > 12 or mark == "." for first, mark, _, _ in days):
            return "day_first"
        if any(int(second) > 12 for _, _, second, _ in days):
            return "month_first"
    if len(days) == 1:  # within one day, both readings give the same order and the same gaps
        return "day_first"
    first, mark, second, year = min(days)
    raise PlaytypeError(
        f"In {sample.sources[0]}, dates such as {mark.join([first, second, year])} in {key!r} could have the "
        f"day or the month first. Say which: --time 'day_first({column})' or --time 'month_first({column})', "
        "or the same as time under [log] in the study file."
    )


def _all_values(key: str, derived: dict[str, Any], sample: Sample) -> Iterator[pa.Array]:
    yield sample.values(key, derived)
    mapper = Mapper(LogMapping(time=key, columns=derived), sample.known)
    for number, source in enumerate(sample.sources):
        if number not in sample.whole:
            for table in source.tables(mapper.pick):
                yield casts.texts(mapper.values("time", add_positions(table, number, file_fields(source))))
