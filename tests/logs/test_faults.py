"""Files as people really save them give the right value, or a message that names the cause."""

import gzip
import json

import pandas as pd
import pytest
from logfiles import Read, write

from playtype.common.errors import PlaytypeError
from playtype.events.field_paths import UnknownField
from playtype.logs.detect import sample

HEADER = "player,event,time,score\n"
BODY = "Zoë,jump,1.5,10\nZoë,run,2,1234.5\nbob,jump,3,\n"
CLEAN = HEADER + BODY
MANY = "".join(f"p{number % 7},run,{number},1\n" for number in range(100))
NOON = 1_710_419_400


@pytest.fixture
def read(tmp_path):
    return lambda content, *fields, name="log.csv", **keys: Read(
        [write(tmp_path / name, content)], *fields, **keys
    )


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a log of a few kilobytes go the way of a large one."""
    monkeypatch.setattr("playtype.logs.formats.source.BLOCK_BYTES", 256)
    monkeypatch.setattr(sample, "_ROWS", 20)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("ë", "e\u0308"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",jump", ', "jump"'),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";").replace("1234.5", "1.234,5"),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace("1234.5", '"1,234.5"'),
        CLEAN.replace("3,\n", "3,NULL\n"),
        CLEAN.replace("3,\n", "3\n"),
        "# exported, by hand\n#\n\n" + CLEAN,
        "# " + CLEAN,
        "Play test,,,\n,,,\n" + CLEAN + ",,,\n \n",
        "Who,,What,\n" + CLEAN,
        "Player,Event,Time (s),Score\n" + BODY,
        CLEAN.replace("bob", "\ufeff" + HEADER + "bob"),
        CLEAN.replace("\n", ",\n"),
    ],
)
def test_ways_of_saving_a_table(read, content):
    result = read(content, ["score"])
    assert (result["player"], result["event"]) == (["Zoë", "Zoë", "bob"], ["jump", "run", "jump"])
    assert (result["time"], result["score"], result.left_out) == ([1.5, 2, 3], [10, 1234.5, None], {})


@pytest.mark.parametrize(
    "row",
    [
        'a\te\t{"x": 1, "y": "b"}',
        '"a"\t"e"\t"{\\"x\\": 1, \\"y\\": \\"b\\"}"',
        'a,e,{"x": 1,"y": "b"}',
        'a,e,"{\\"x\\": 1, \\"y\\": \\"b\\"}"',
    ],
)
def test_json_cells_without_csv_quoting(read, row):
    result = read(
        ("\t" if "\t" in row else ",").join(["player", "event", "data"]) + f"\n{row}\n{row}\n",
        ["data.x"],
        ["data.y"],
    )
    assert (result["player"], result["data.x"], result["data.y"]) == (["a", "a"], [1, 1], ["b", "b"])


def test_the_header_of_a_narrow_or_ragged_table(read):
    assert read("player,event\na,jump\n\nb,run\nc,sit\n")["player"] == ["a", "b", "c"]
    assert read("player,event,,,\n" + "a,jump,1,2,3\n" * 5)["event"] == ["jump"] * 5


def test_points_among_decimal_commas(read):
    result = read("player;event;x;y;z\na;e;1.234;0,5;0.125\na;e;999;1,5;1.250\n", ["x", "z"])
    assert (result["x"], result["z"]) == ([1234, 999], [0.125, 1.25])
    assert "'x', as in 1.234, are read as thousands" in result.notices


def test_nothing_is_typed_from_a_sample(read, small_blocks):
    assert read(HEADER + MANY + "z,run,100.25,1.5\n", ["score"]).rows[-1]["score"] == 1.5
    lines = [json.dumps({"player": "a", "event": "e", "data": {}})] * 100
    lines.append(json.dumps({"player": "a", "event": "e", "data": {"http://a.example/late": 2}}))
    assert read("\n".join(lines), ["data.late"], name="log.jsonl")["data.late"] == [None] * 100 + [2]
    with pytest.raises(UnknownField, match=r"data\.never"):
        read("\n".join(lines), ["data.never"], name="log.jsonl")


def test_every_event_is_used_or_counted_with_an_example(read, small_blocks):
    faults = ',run,1,1\np1,,1,1\np1,run,soon,1\np1,"two\nlines",1,lots\np1,run,1,1,1\n'
    result = read(HEADER + MANY + faults + MANY + "p1,ru", ["score"])
    lines = {"no player id": 102, "no event name": 103, "time is not a date or a number": 104,
             "score is not a number": 105, "wrong number of cells": 107, "cut off": 208}  # fmt: skip
    assert (result.events.count, result.left_out) == (200, dict.fromkeys(lines, 1))
    assert result.events.places == {reason: f"log.csv, line {line}" for reason, line in lines.items()}
    assert result.events.examples["time is not a date or a number"].endswith("line 104: p1,run,soon,1")


def test_places_name_no_player(read):
    assert read(HEADER + MANY + ",run,1,1\n", name="p3_log.csv").events.places == {
        "no player id": "a player's file, line 102"
    }


def test_a_large_share_unusable_stops_the_run(read):
    content = HEADER + MANY + "p1,run,1,lots\n" * 40
    with pytest.raises(PlaytypeError, match=r"40 of the 140 events.*score is not a number.*line 102"):
        read(content, ["score"])
    assert read(content, ["score"], max_left_out=0.5).events.count == 100
    optional = read(content, optional=["score"])
    assert (optional.events.count, optional.events.unusable) == (140, ["score"])


def test_broken_json(read):
    good = '{"player": "a", "event": "e", "data": "{\\"x\\": 1}"}\n'
    content = good * 20 + '\n{"player": "a", oops}\nDebug: hello\n' + good.replace("1}", "")
    result = read(content, ["data.x"], name="log.jsonl")
    assert result.left_out == {"not a JSON object": 2, "broken JSON in a field": 1}
    assert result.events.places["not a JSON object"] == "log.jsonl, line 22"
    assert "broken JSON" in read(content, optional=["data.x"], name="log.jsonl").notices


RECORD = '{"player": "a", "event": "é"}'


@pytest.mark.parametrize(
    ("name", "content", "lost"),
    [
        ("log.jsonl", f"{RECORD}\n{RECORD}\n{RECORD}".encode()[:-3], 1),
        ("log.json", f"[{RECORD},\n{RECORD},\n{RECORD[:15]}", 1),
        ("log.json", f'{{"version": 1, "events": [{RECORD}, {RECORD}, {RECORD[:12]}', 1),
        ("log.csv", 'player,event\na,é\na,é\na,"ha', 1),
        ("log.xml", "<log>" + '<event player="a" type="é"/>' * 2, 0),
        ("log.xml", "<log>" + '<event player="a" type="é"/>' * 2 + '<event type="é"><param na', 1),
        ("log.xml", "<log>" + '<event player="a" type="é"/>' * 2 + '<event player="a" ty', 1),
        ("log.csv.gz", gzip.compress("player,event\na,é\na,é\n".encode())[:-8], 0),
    ],
)
def test_a_log_cut_off_gives_its_whole_events(read, name, content, lost):
    result = read(content, name=name)
    assert (result["event"], result.left_out.get("cut off", 0)) == (["é", "é"], lost)
    assert "whole events" in result.notices or "cut off" in result.notices


@pytest.mark.parametrize(
    ("end", "events"),
    [
        ('b,"ha', []),
        ('b,"two\nli', []),
        ('b,"say ""ha""', []),
        ('b,"ha"ha', ["haha"]),
        ('b,"two\nli"nes\n', ["two\nlines"]),
    ],
)
def test_only_an_open_quote_shows_that_a_csv_file_is_cut_off(read, end, events):
    result = read(
        "player,event\na\na,e\na,e\n" + end, max_left_out=0.5
    )  # the short row is too much for Arrow
    assert (result["event"], result.left_out.get("cut off", 0)) == (["e", "e", *events], 0 if events else 1)


@pytest.mark.parametrize("end", ['"a {', '{"a {', '{"a": "b {c}', '{"a": 1,\n "b }', '{"a": ["{', '{"a": tr'])
def test_braces_in_an_open_json_string_do_not_hide_a_cut(read, end):
    result = read(f"[{RECORD},\n{RECORD},\n{end}", name="log.json")
    assert (result["event"], result.left_out) == (["é", "é"], {"cut off": 1})


@pytest.mark.parametrize("end", ['{"a": 1 "b }', '{"a" "b }', '{"a": oops}]', '{"a": "\\q {'])
def test_a_json_mistake_before_a_brace_is_no_cut(read, end):
    with pytest.raises(PlaytypeError, match="line 3: this is not JSON"):
        read(f"[{RECORD},\n{RECORD},\n{end}", name="log.json")


@pytest.mark.parametrize(
    "times",
    [
        ["2024-03-14T13:30:00+01:00", "2024-03-14T07:30:00.5-05:00"],
        ["2024-03-14 12:30:00", "2024-03-14 12:30:00.500"],
        *([NOON * scale, NOON * scale + scale // 2] for scale in (10**3, 10**6, 10**9)),
        [638460162000000000, 638460162005000000],
        ["14/03/2024 12:30", "14/03/2024 12:30:00.5"],
        ["3/14/24 12:30:00 PM", "3/14/24 12:30:00.5 PM"],
        [45365.5208333333, 45365.5208391204],
    ],
)
def test_ways_of_writing_a_time(read, times):
    result = read("player,event,timestamp\n" + "".join(f"a,e,{time}\n" for time in reversed(times)))
    assert result["time"] == pytest.approx([NOON, NOON + 0.5], abs=1e-4, rel=0)
    assert result.events.session_order == "clock"


def test_times_in_parts_and_units(read):
    assert read("player,event,date,time\na,e,14.03.2024,12:30:00\n")["time"] == [NOON]
    assert read("player,event,time\na,e,20240314123000\n")["time"] == [NOON]
    assert read("player,event,elapsedMs\na,e,0\na,e,1500\n")["time"] == [0, 1.5]
    assert read("player,event,time\na,e,1500\n", time_unit="ms")["time"] == [1.5]


def test_the_order_of_day_and_month_is_never_guessed(read, small_blocks):
    content = "player,event,time\n" + "a,e,01/02/2024 10:00\na,e,02/02/2024 10:00\n" * 30
    with pytest.raises(PlaytypeError, match=r"01/02/2024.*day_first"):
        read(content)
    assert (
        read(content, time='month_first("time")')["time"][0] == pd.Timestamp("2024-01-02 10:00Z").timestamp()
    )
    assert (
        read(content + "a,e,13/02/2024 10:00\n")["time"][0] == pd.Timestamp("2024-02-01 10:00Z").timestamp()
    )


def test_a_stopwatch_that_starts_again(read, tmp_path):
    assert read("player,level,event,time\n" + "".join(f"a,{n // 5},e{n},{n % 5}\n" for n in range(10)))[
        "event"
    ] == [f"e{n}" for n in range(10)]
    for day in ("monday", "tuesday"):
        write(tmp_path / "days" / f"{day}.csv", "player,event,time\na,start,0\na,end,9\n")
    assert Read([tmp_path / "days"])["event"] == ["start", "end"] * 2


def test_one_level_spelled_two_ways(read):
    result = read(
        'player,event,level\na,e,3\na,e,3.0\na,e," [""3""]"\na,e,1.10\na,e,NA\na,e,Boss\na,e,boss\n'
    )
    assert result["segment"] == ["3", "3", "3", "1.10", "NA", "Boss", "boss"]
    assert "'Boss' and 'boss'" in result.notices


@pytest.mark.parametrize(
    ("content", "keys", "message"),
    [
        ("", {}, "is empty"),
        (HEADER, {}, "is empty"),
        (MANY, {}, "has no header"),
        (CLEAN, {"player": "playr"}, "no column 'playr'.*Did you mean 'player'.*event, time, score"),
        (CLEAN, {"segment": "lower(levl)"}, "no column 'levl'"),
        (CLEAN, {"player": "user name"}, "neither a column nor.*The columns are"),
        (CLEAN, {"columns": {"a": "scor + 1"}}, "Did you mean 'score'"),
        (CLEAN, {"format": "firebse"}, "Did you mean 'firebase'"),
        (CLEAN + "event,player,time,score\n" + BODY, {}, "line 5: a second header"),
        (HEADER + 'a,e,1,"5\n' + BODY + 'a,e,1,"5\n', {}, "line 2: a quote opens a cell"),
        (HEADER + 'a,"e,1,5\n' + BODY, {}, "line 2: a quote opens a cell"),
        ('[{"player": "a"},\n{"player" "b"},\n{"player": "c"}]', {}, "line 2: this is not JSON"),
        (b"PAR1 but no more", {}, "as Parquet"),
        (b"\x1f\x8b\x08 not gzip at all", {}, "Cannot read"),
    ],
)
def test_mistakes_are_named(read, content, keys, message):
    with pytest.raises(PlaytypeError, match=message):
        read(content, **keys)


def test_missing_files_and_fields(read, tmp_path):
    with pytest.raises(UnknownField, match="Did you mean 'score'") as error:
        read(CLEAN, ["scor"])
    assert error.value.field == "scor"
    with pytest.raises(PlaytypeError, match=r"Did you mean 'log\.csv'"):
        Read([tmp_path / "logs.csv"])
