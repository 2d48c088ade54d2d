"""Working out how a log writes its times, where a value alone does not say."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playtype.errors import PlaytypeError
from playtype.logs import casts
from playtype.logs.mapper import Mapper
from playtype.logs.names import quoted
from playtype.logs.reading import file_fields, placed
from playtype.logs.sample import Sample
from playtype.logs.usual import UNITS
from playtype.study.schema import LogMapping

_YEAR_LAST = r"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.](?P<year>\d{4}|\d\d)\b"
_PACKED = r"^20\d\d(0\d|1[0-2])[0-3]\d[0-2]\d[0-5]\d[0-5]\d$"


def settle(time: Any, unit: str | None, made: dict[str, Any], sample: Sample) -> tuple[Any, str | None]:
    """The time key and its unit, spelled out so that they read the same on any other file."""
    values = sample.values(time, made).drop_null()
    first, *rest = [time] if isinstance(time, str) else time
    if not len(values):
        return time, unit
    column = quoted(first) if sample.has(first) or first in made else first
    if _most(values, _YEAR_LAST):
        first = f"{_date_order(first, column, made, sample)}({column})"
    elif not unit and _most(values, _PACKED):
        first = f"strptime({column}, '%Y%m%d%H%M%S')"
    elif not unit and casts.numbers(values[:100])[1] is None:
        unit = _unit(first, casts.numbers(values)[0])
    return [first, *rest] if rest else first, unit


def is_clock(values: pa.Array, unit: str | None) -> bool:
    """Whether times are dates, and so can be compared between sessions."""
    values = values.drop_null()[:1000]
    seconds = casts.times(values, unit)[0]
    return _most(values, r"^\d{4}-\d\d-") or bool((seconds >= casts.CLOCK_START).sum() > len(values) / 2)


def are_days(values: pa.Array) -> bool:
    return _most(values, r"^(\d+[-/.]\d+[-/.]\d+(T00:00:00)?|20\d{6})$")


def are_times_of_day(values: pa.Array) -> bool:
    return _most(values, r"^\d\d?:\d\d")


def are_words(values: pa.Array) -> bool:
    return _most(values, r"^\D*$")


def _most(values: pa.Array, pattern: str) -> bool:
    return bool(pc.match_substring_regex(values[:1000], pattern).true_count > len(values[:1000]) / 2)


def _unit(name: str, numbers: casts.Floats) -> str | None:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if len(distinct) < 2 or np.median(distinct) >= 1e11:
        return None
    if named := [unit for unit, spellings in UNITS.items() if words and words[-1] in spellings]:
        return None if named[0] == "s" else named[0]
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
