"""What a value means, and that whole columns are cast as single values are."""

import math
from datetime import UTC, datetime

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playtype.events.values import as_number, as_seconds, as_text
from playtype.logs import casts

NOON = datetime(2024, 3, 14, 12, 30, 5, tzinfo=UTC).timestamp()
ODD = [
    "",
    " ",
    "NULL",
    "None",
    "NA",
    "n/a",
    "nan",
    "inf",
    "1e999",
    "True",
    "PT1M",
    "1_0",
    "0x10",
    "1,5",
    "+3",
    " 7 ",
    "\t8\n",
    ".5",
    "5.",
    "a\0",
    "e\u0301",
    "１２",
    "[3]",
    "3.0",
    "\xa0x",
]
finite = st.floats(allow_nan=False, allow_infinity=False)
moments = st.datetimes(datetime(1971, 1, 1), datetime(2100, 1, 1))
dates = st.builds(
    lambda at, mark, zone: at.isoformat(mark) + zone,
    moments,
    st.sampled_from("T "),
    st.sampled_from(["", "Z", "+01:00", "-0530", " UTC"]),
)
cells = st.lists(
    st.none() | st.sampled_from(ODD) | finite.map(repr) | st.integers().map(str) | dates | st.text(max_size=4)
)


@pytest.mark.parametrize(
    ("value", "text"),
    [(3, "3"), (3.0, "3"), (0.5, "0.5"), ("3.0", "3.0"), ("007", "007"), (False, "false"), (" a ", "a"),
     ("None", "None"), ("NA", "NA"), ("NULL", None), ("", None), (math.nan, None), ("e\u0301", "é")],
)  # fmt: skip
def test_text(value, text):
    assert as_text(value) == text


@pytest.mark.parametrize(
    ("value", "number"),
    [("1e3", 1000), (True, 1), ("FALSE", 0), ("PT0.022S", 0.022), ("P1DT2H", 93600), ("01:02:03.5", 3723.5),
     ("−2", -2), ("1\xa0234.5", 1234.5), ("０．５", 0.5)],
)  # fmt: skip
def test_numbers(value, number):
    assert as_number(value) == number


@pytest.mark.parametrize("value", ["1,5", "1_0", "about 3", "#DIV/0!", "P", "P1M", "2024-01-01", [1]])
def test_what_is_no_number_is_refused(value):
    with pytest.raises(ValueError, match="not a number"):
        as_number(value)


@pytest.mark.parametrize(
    "text",
    ["2024-03-14T12:30:05Z", "2024-03-14 12:30:05", "2024-03-14T18:00:05+05:30", "2024-03-14T13:30:05+0100",
     "2024-03-14 12:30:05.000000 UTC", "2024/3/14 12:30:05 PM", "2024.03.14-12.30.05", "14 Mar 2024 12:30:05",
     "Thu, 14 Mar 2024 12:30:05 GMT", "March 14, 2024 at 12:30:05 PM",
     "Thu Mar 14 2024 13:30:05 GMT+0100 (CET)"],
)  # fmt: skip
def test_dates(text):
    assert as_seconds(text) == NOON


@given(cells)
def test_text_columns_agree_with_single_values(values):
    column = pa.array(values, pa.string())
    assert casts.coded(column).to_pylist() == [as_text(value) for value in values]
    assert casts.texts(column, casts.as_id).to_pylist() == [
        (value and casts.as_id(value)) or None for value in values
    ]


@given(st.lists(st.floats() | st.integers(-(10**12), 10**12).map(float)))
def test_typed_numbers_are_spelled_as_single_values_are(values):
    assert casts.texts(pa.array(values, pa.float64())).to_pylist() == [as_text(value) for value in values]


@pytest.mark.parametrize(("cast", "parse"), [(casts.numbers, as_number), (casts.seconds, as_seconds)])
@given(values=cells | st.lists(dates) | st.lists(finite.map(repr)))
def test_number_columns_agree_with_single_values(cast, parse, values):
    numbers, bad = cast(pa.array(values, pa.string()))
    for index, value in enumerate(values):
        try:
            np.testing.assert_equal(numbers[index], parse(value))
            assert bad is None or not bad[index]
        except ValueError:
            assert bad[index]


@given(finite, dates)
def test_single_values_agree_with_sql(number, date):
    with duckdb.connect() as sql:
        sql.execute("set TimeZone = 'UTC'")
        row = sql.execute("select ?::double, epoch_us(?::timestamptz)", [repr(number), date]).fetchone()
    assert (as_number(repr(number)), as_seconds(date)) == (row[0], row[1] / 1e6)
