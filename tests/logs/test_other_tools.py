"""Logs as game engines, databases and spreadsheets write them give the events that were logged."""

import bz2
import json
import tarfile
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from logfiles import Read, write
from openpyxl import Workbook

from playtype.common.errors import PlaytypeError
from playtype.logs.detect import sample
from playtype.logs.formats import files

NOON = 1_710_419_400
BODY = "a,jump,1000,5\na,run,2000,7\nb,run,4000,9\n"
CLEAN = "player,event,time,score\n" + BODY


@pytest.fixture
def read(tmp_path):
    return lambda content, *fields, **keys: Read([write(tmp_path / "log.txt", content)], *fields, **keys)


@pytest.fixture
def read_sheet(tmp_path):
    def read(rows, *fields):
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "log.xlsx")
        return Read([tmp_path / "log.xlsx"], *fields)

    return read


@pytest.mark.parametrize("sampled", [2, 100])
@pytest.mark.parametrize("foot", ["Total,,,21\n", "Total,3,7000,21\n", ",Total,,21\n,Mean,,7\n", "Total,3"])
def test_totals_are_no_events(read, monkeypatch, foot, sampled):
    monkeypatch.setattr(sample, "_ROWS", sampled)
    result = read(CLEAN + foot, ["score"])
    assert (result["score"], result.left_out) == ([5, 7, 9], {})
    assert "totals" in result.notices


def test_an_event_may_be_called_total(read):
    assert read("event,time,score\njump,1,5\ntotal,2,5\n")["event"] == ["jump", "total"]


@pytest.mark.parametrize(("units", "first"), [(",,ms,points", 1), ("id,name,(s),n", 1000), (",,[ms],", 1)])
def test_a_row_of_units_is_obeyed(read, read_sheet, units, first):
    text = f"player,event,time,score\n{units}\n{BODY}"
    for result in (read(text), read_sheet([line.split(",") for line in text.split()])):
        assert (result["time"], result.left_out) == ([first, 2 * first, 4 * first], {})


def test_decimal_commas_in_a_workbook(read_sheet):
    rows = [["player", "event", "x", "y"], ["a", "e", "1,5", 1.234], ["a", "e", "1.012,25", 2.345]]
    result = read_sheet([*rows, ["a", "e", 3.125, 7]], ["x", "y"])
    assert (result["x"], result["y"]) == ([1.5, 1012.25, 3.125], [1.234, 2.345, 7])


def test_multiple_choices_in_a_workbook(read_sheet):
    rows = [["player", "event", "x"], ["a", "e", "1,3"], ["a", "e", "2,4"]]
    assert read_sheet(rows, [], ["x"])["x"] == ["1,3", "2,4"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_the_first_accent_comes_late(read, encoding):
    count = files.HEAD_BYTES // 10
    result = read(("player,event,time\n" + "ann,jump,1000\n" * count + "Zoë,café,2\n").encode(encoding))
    assert (result.rows[0]["player"], result.rows[0]["event"], len(result.rows)) == ("Zoë", "café", count + 1)


def test_archives(read, tmp_path):
    assert read(bz2.compress(CLEAN.encode(), 1))["time"] == [1000, 2000, 4000]
    with tarfile.open(tmp_path / "logs.tar.gz", "w:gz") as archive:
        archive.add(write(tmp_path / "log.csv", CLEAN), "log.csv")
    with pytest.raises(PlaytypeError, match="Unpack it"):
        Read([tmp_path / "logs.tar.gz"])


def test_vectors_without_quotes(read):
    result = read("player,event,at,score\na,jump,(1.0, 2.5, 3.0),5\na,run,(0, 0, 0),7\n", ["score"], ["at"])
    assert (result["at"], result["score"]) == (["(1.0, 2.5, 3.0)", "(0, 0, 0)"], [5, 7])


def test_a_shift_into_an_empty_last_column_is_told(read):
    assert "decimal comma" in read("player,time,event,note\na,1,25,jump,\na,2,5,run,\n").notices


@pytest.mark.parametrize(
    "form",
    [
        "%Y%m%d%H%M%S250",
        "%Y%m%d%H%M%S2500",
        "%Y%m%d%H%M%S.5",
        "%y%m%d%H%M%S",
        "%I:%M:%S %p",
        "%H:%M:%S:250",
        "/Date({}000)/",
    ],
)
def test_spellings_of_times(read, form):
    moments = [NOON + step for step in (1798, 1801, 1870)]
    cells = [datetime.fromtimestamp(moment, UTC).strftime(form.format(moment)) for moment in moments]
    times = read("player,event,time\n" + "".join(f"a,e,{cell}\n" for cell in cells))["time"]
    assert [time - times[0] for time in times] == [0, 3, 72]


def test_play_past_midnight_keeps_its_order(read):
    assert read("player,event,time\na,x,23:59:58\na,y,23:59:59\na,z,00:00:01\n")["event"] == ["x", "y", "z"]


def test_a_unit_is_not_applied_twice(read):
    assert read(CLEAN.replace("time", "elapsed_ms"), time="elapsed_ms / 1000")["time"] == [1, 2, 4]


@pytest.mark.parametrize(
    ("step", "keys", "second"), [(900, {}, 0.9), (900, {"time_unit": "s"}, 900), (200, {}, 200)]
)
def test_elapsed_milliseconds_with_no_unit(read, step, keys, second):
    rows = "".join(f"{player},e,{index * step}\n" for player in "ab" for index in range(100))
    assert read("player,event,elapsed_time\n" + rows, **keys)["time"][1] == second


@pytest.mark.parametrize(
    "record",
    [
        {"userId": "a", "type": "jump", "timestamp": {"_seconds": NOON, "_nanoseconds": 500_000_000}},
        {"userId": {"$oid": "a"}, "type": "jump", "createdAt": {"$date": {"$numberLong": f"{NOON}500"}}},
        {"Entity": {"Id": "a"}, "FullName": {"Name": "jump"}, "Timestamp": "2024-03-14T12:30:00.5Z"},
        {"Entity_Id": "a", "FullName_Name": "jump", "Timestamp": "2024-03-14T12:30:00.5Z"},
        {"statement": {"actor": {"mbox": "a"}, "verb": {"id": "http://x.org/jump"}, "timestamp": NOON + 0.5}},
        {"userid": "a", "eventname": "jump", "timecreated": NOON + 0.5},
        {"User full name": "a", "Event name": "jump", "Time": NOON + 0.5},
        {"StIDStd": "a", "event": "jump", "time": NOON + 0.5},
    ],
    ids=[
        "Firestore",
        "MongoDB",
        "PlayFab",
        "PlayFab export",
        "record store",
        "Moodle",
        "Moodle report",
        "PISA",
    ],
)
def test_columns_are_found(read, record):
    row, _ = read(json.dumps([record, record])).rows
    assert (row["player"], row["event"], row["time"]) == ("a", "jump", NOON + 0.5)


def test_an_example_row_may_hold_a_date_beyond_the_calendar():
    never = pa.array([2**63 - 1] * 3, pa.timestamp("us"))
    result = Read(pa.table({"player": ["a", "a", None], "event": ["e"] * 3, "expires": never}))
    assert result.left_out == {"no player id": 1}


@pytest.mark.parametrize(
    ("name", "cells", "gap"),
    [
        ("time", (133_548_930_000_000_000, 133_548_930_030_000_000), 3),
        ("time", (202403141259, 202403141301), 120),
        ("time_min", (1, 2.5), 90),
        ("msSinceStart", (1000, 2500), 1.5),
    ],
)
def test_numbers_that_are_not_seconds(read, name, cells, gap):
    text = f"player,event,{name}\n" + "".join(f"a,e,{cell}\n" for cell in cells)
    result = read(text, time=name)
    assert result["time"][1] - result["time"][0] == gap
    assert read(text, **result.log.mapping.model_dump())["time"] == result["time"]


@pytest.mark.parametrize("row", ["7.65612E+16,e,1", "a,e,1.71042E+12"])
def test_numbers_rounded_by_a_spreadsheet_are_refused(read, row):
    with pytest.raises(PlaytypeError, match="a spreadsheet has rounded"):
        read(f"player,event,time\n{row}\n")


def test_a_workbook_s_errors_are_told(read_sheet):
    assert "#DIV/0!" in read_sheet([["player", "event", "x"], ["a", "e", 1], ["a", "e", "#DIV/0!"]]).notices


def test_a_table_from_r_with_row_names(read):
    rows = "".join(f'"{number}"\t"a"\t"jump"\t{number / 2}\n' for number in (1, 2, 3))
    result = read('"player"\t"event"\t"time"\n' + rows)
    assert (result["player"], result["time"]) == (["a"] * 3, [0.5, 1, 1.5])


def test_json_with_a_list_for_each_column(read):
    assert read(json.dumps({"player": ["a", "b"], "event": ["x", "y"]}))["event"] == ["x", "y"]


def test_dicts_whose_values_differ_in_type():
    result = Read([{"player": 2**70, "event": "e", "x": x} for x in ("2", 3)], ["x"])
    assert (result["player"], result["x"]) == ([str(2**70)] * 2, [2, 3])


def test_rare_arrow_types():
    ids = [Decimal(10**20 + 1), Decimal(7), Decimal(0)]
    table = {
        "player": pa.array(ids, pa.decimal128(38, 9)),
        "event": pc.run_end_encode(pa.array(["e"] * 3)),
        "halves": pa.array([[1.0]] * 3, pa.list_(pa.float16())),
        "wait": pa.array([(1, 1, 1)] * 3, pa.month_day_nano_interval()),
    }
    result = Read(pa.table(table))
    assert (result["player"], result["event"]) == (sorted(map(str, ids)), ["e"] * 3)
    assert "wait" in result.log.fields()
