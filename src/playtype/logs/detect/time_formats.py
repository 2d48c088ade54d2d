"""Working out how a log writes its times, where a value alone does not say."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from playtype.common.arrays import Floats
from playtype.common.errors import PlaytypeError
from playtype.events.column_names import unit_named
from playtype.events.field_paths import find, quoted
from playtype.logs import casts
from playtype.logs.detect.sample import Sample
from playtype.logs.mapping.mapper import Mapper
from playtype.logs.mapping.positions import file_fields, placed
from playtype.study.schema import LogMapping

DAY = 86_400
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


def settle(time: Any, unit: str | None, made: dict[str, Any], sample: Sample) -> tuple[Any, str | None]:
    """The time key and its unit, spelled out so that they read the same on any other file."""
    values = sample.values(time, made).drop_null()
    first, *rest = [time] if isinstance(time, str) else time
    if not len(values):
        return time, unit
    is_field = sample.has(first) or first in made
    column = quoted(first) if is_field else first
    if _most(values, _YEAR_LAST):
        first = f"{_date_order(first, column, made, sample)}({column})"
    elif not unit and (known := [form for pattern, form in _SPELLINGS.items() if _most(values, pattern)]):
        first = known[0].format(column)
    elif not unit and casts.numbers(values[:100])[1] is None:
        # In "elapsed_ms / 1000", the name no longer tells the unit.
        words = [] if not is_field and re.search(r"[*/]", first) else _words(first)
        if is_field and words and words[-1] in _LONG_UNITS and not rest:
            return f"{column} * {_LONG_UNITS[words[-1]]}", "s"
        unit = _stated_unit(first, sample) or _unit(words, casts.numbers(values)[0])
    return [first, *rest] if rest else first, unit


def is_clock(values: pa.Array, unit: str | None) -> bool:
    """Whether times are dates, and so can be compared between sessions."""
    values = values.drop_null()[:1000]
    seconds = casts.times(values, unit)[0]
    return _most(values, r"^\d{4}-\d\d-") or bool((seconds >= casts.CLOCK_START).sum() > len(values) / 2)


def are_milliseconds(times: Floats, runs: NDArray[np.int64]) -> bool:
    """Whether elapsed times are whole numbers that, as seconds, would have people play slowly all day."""
    order = np.lexsort((times, runs))
    order = order[~np.isnan(times[order])]
    times, same = times[order], np.diff(runs[order]) == 0
    steps = np.diff(times) * same
    if np.count_nonzero(steps) < 50 or (times % 1).any():
        return False
    spans = np.bincount(np.cumsum(~same), steps)
    return bool(np.median(steps[steps > 0]) >= 100 and np.median(spans) > DAY / 2)


def are_days(values: pa.Array) -> bool:
    return _most(values, r"^(\d+[-/.]\d+[-/.]\d+(T00:00:00)?|20\d{6})$")


def are_times_of_day(values: pa.Array) -> bool:
    return _most(values, r"^\d\d?:\d\d")


def are_words(values: pa.Array) -> bool:
    return _most(values, r"^\D*$")


def _most(values: pa.Array, pattern: str) -> bool:
    return bool(pc.match_substring_regex(values[:1000], pattern).true_count > len(values[:1000]) / 2)


def _stated_unit(name: str, sample: Sample) -> str | None:
    stated = {source.time_units.get(find(name, source.time_units) or "") for source in sample.sources} - {
        None
    }
    if len(stated) > 1:
        raise PlaytypeError(f"The logs' rows of units disagree about {name!r}. Convert them to one unit.")
    return next(iter(stated), None)


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _unit(words: list[str], numbers: Floats) -> str | None:
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if len(distinct) < 2 or np.median(distinct) >= 1e11:
        return None
    counted = words[:1] if words[1:2] in (["since"], ["elapsed"], ["from"]) else words[-1:]
    if counted and (named := unit_named(counted[0])):
        return named
    # Day numbers from 2000 to 2050 that differ by fractions: as seconds, no one plays so fast, so late.
    fractions = (distinct % 1 != 0).mean() > 0.5 and np.median(np.diff(distinct)) < 0.05
    return "days" if fractions and distinct[0] > 36_526 and distinct[-1] < 54_789 else None


def _date_order(key: str, column: str, made: dict[str, Any], sample: Sample) -> str:
    days: set[tuple[str, ...]] = set()
    for values in _all_values(key, made, sample):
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
        f"In {sample.sources[0]}, dates such as {mark.join([first, second, year])} in {key!r} could "
        f"have the day or "
        f"the month first. Say which: --time 'day_first({column})' or --time 'month_first({column})', "
        "or the same as time under [log] in the study file."
    )


def _all_values(key: str, made: dict[str, Any], sample: Sample) -> Iterator[pa.Array]:
    yield sample.values(key, made)
    mapper = Mapper(LogMapping(time=key, columns=made), sample.known)
    for number, source in enumerate(sample.sources):
        if number not in sample.whole:
            for table in source.tables(mapper.pick):
                yield casts.texts(mapper.values("time", placed(table, number, file_fields(source))))
