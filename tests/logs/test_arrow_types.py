"""Every type in which a Parquet file or a frame can hold a number gives that number."""

from decimal import Decimal

import pyarrow as pa
import pytest

from playtype import PlaytypeError, Study


@pytest.mark.parametrize(
    "kind",
    [
        pa.decimal128(18, 4),
        pa.decimal256(40, 2),
        pa.decimal64(9, 2),
        pa.float16(),
        pa.float32(),
        pa.large_string(),
        pa.string_view(),
        pa.binary(),
    ],
    ids=str,
)
def test_times_fields_and_names(kind):
    column = pa.array([Decimal("1.00"), Decimal("3.25"), None]).cast(pa.string())
    column = (column.cast(pa.float32()) if kind == pa.float16() else column).cast(kind)
    log = pa.table({"player": ["a"] * 3, "event": ["e"] * 3, "time": column, "x": column, "level": column})
    table = Study.from_events(log, features={"x": "sum(x)", "pause": "sum(gap)"}).features("segment")
    assert table.iloc[:, 2:].to_numpy().tolist() == [["1", 1, 0], ["3.25", 3.25, 2.25]]


def test_raw_bytes_are_never_taken_for_a_number():
    log = pa.table({"player": ["a"], "event": ["e"], "x": pa.array([b"\x90\x10"], pa.binary(2))})
    with pytest.raises(PlaytypeError, match="x is not a number"):
        Study.from_events(log, features={"x": "sum(x)"}).features()
