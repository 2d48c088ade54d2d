"""Expressions in a mapping, what they may not do, and the limits on input."""

import gzip
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from logfiles import Read, write

from playtype.errors import PlaytypeError
from playtype.logs import engine, limits

FRAME = pd.DataFrame(
    {
        "User Name": ["a"] * 3,
        "what": ["open", "x'); drop table given; --", "open"],
        "screen": ["map", None, "bag"],
        "from": ["9", "10", "999999"],
        "data": ['{"it\'s": 1, "a.b": 2, "a/b": 3}'] * 3,
    }
)


def made(expression, number=True):
    fields = (["made"], []) if number else ([], ["made"])
    return Read(FRAME, *fields, event="what", columns={"half": '"from" / 2', "made": expression})["made"]


def test_odd_names_and_values_stay_text():
    read = Read(
        FRAME, ["from", "data.it's", "data.a.b", "data.a/b"], player="User Name", event=["what", "screen"]
    )
    assert read["event"] == ["open-map", "x'); drop table given; --", "open-bag"]
    assert [read.rows[0][name] for name in ("from", "data.it's", "data.a.b", "data.a/b")] == [9, 1, 2, 3]


def test_expressions():
    assert made("length(what)") == [4, 25, 4]
    assert made("nullif(\"from\", '999999')") == made('nullif("from", 999999)') == [9, 10, None]
    assert made('"from" > 9') == [0, 1, 1]
    assert made("half + 1") == [5.5, 6, 500_000.5]
    assert made("case when what = 'open' then upper(screen) end", number=False) == ["MAP", None, "BAG"]
    assert made("screen in ('map', 'x') or not (what like 'o%')") == [1, 1, 0]
    assert made("split_part(what, 'e', 1)[1:1] || '!'", number=False) == ["o!", "x!", "o!"]
    assert made("epoch(strptime('1970 2', '%Y %j'))") == [86_400] * 3


def test_a_failing_expression_is_counted():
    frame = pd.DataFrame({"player": "a", "event": "e", "x": ["1"] * 9 + [None, "one"]})
    read = Read(frame, ["twice"], columns={"twice": "x * 2"})
    assert (read["twice"], read.left_out) == ([2] * 9 + [None], {"twice cannot be worked out": 1})


def test_a_key_can_be_switched_off_and_used_as_a_field():
    frame = pd.DataFrame({"player": "a", "event": "e", "level": [1, 2]})
    assert Read(frame, segment="")["segment"] == [None, None]
    read = Read(frame, ["level"])
    assert (read["segment"], read["level"], read.log.fields()) == (["1", "2"], [1, 2], {})


@pytest.mark.parametrize(
    "expression",
    [
        "(select 1)",
        "what in (select 'a')",
        "what in (from given)",
        "read_text('secret.txt')",
        "getenv('HOME')",
        "current_setting('threads')",
        "\"getenv\"('HOME')",
        "what.getenv()",
        "1; copy (select 1) to 'out.csv'",
        "copy given to 'out.csv'",
        "max(what)",
        "lower(what) over ()",
        "random()",
        "current_date + 1",
        "columns(*)",
        "[x for x in [1]]",
        "repeat(what, 1000000000)",
        "replace(" * 9 + "what" + ", 'o', 'oooooooooo')" * 9,
        "(" * 1500 + "1" + ")" * 1500,
        "1 + " * 2000 + "1",
    ],
    ids=lambda expression: expression[:30],
)
def test_only_plain_expressions_are_allowed(expression):
    with pytest.raises(PlaytypeError, match=r"\[log\] columns.made"):
        made(expression)


def test_columns_cannot_double_without_end():
    columns = {"c0": "what"} | {f"c{n + 1}": f"c{n} || c{n}" for n in range(40)}
    with pytest.raises(PlaytypeError, match="limit"):
        Read(FRAME, event="c40", columns=columns)


def test_the_engine_itself_has_no_files(tmp_path):
    secret, out = write(tmp_path / "secret.csv", "a\n1\n"), tmp_path / "out.csv"
    for sql in (f"from '{secret}'", f"copy given to '{out}'", "set enable_external_access = true"):
        with pytest.raises(engine.QueryError):
            engine.select(sql, {"x": [1]})
    assert not out.exists()


def test_xml_entities_are_never_expanded(tmp_path):
    secret = write(tmp_path / "secret.txt", "secret")
    log = f'<!DOCTYPE log [<!ENTITY e SYSTEM "{secret.as_uri()}">]><log><event type="a">&e;</event></log>'
    for content in (log, f"<!--{' ' * (1 << 20)}-->{log}"):
        with pytest.raises(PlaytypeError):
            Read([write(tmp_path / "log.xml", content)])
    assert Read(
        [write(tmp_path / "log.xml", '<!DOCTYPE log SYSTEM "log.dtd"><log><event type="a&amp;b"/></log>')]
    )["event"] == ["a&b"]


LONG = "x" * (6 << 20)
GOOD = '{"player": "a", "event": "e"}\n' * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("log.csv", f"player,event\na,e\na,{LONG * 2}\n", "record longer"),
        ("log.jsonl", f'{GOOD}{{"event": "{LONG}"}}\n', "record longer"),
        ("log.json", f'[{{"event": "{LONG}"}}]', "record longer"),
        ("log.xml", f'<log><event type="a">{"<p/>" * 500_000}</event></log>', "record longer"),
        ("log.json", '[{"a":' * 50_000, "nests deeper"),
        ("log.xml", f'<log><event type="a">{"<p>" * 40}{"</p>" * 40}</event></log>', "nests deeper"),
        ("log.csv", ",".join(f"c{n}" for n in range(20_001)) + "\n", "more columns"),
        ("log.jsonl", GOOD + json.dumps({f"k{n}": 1 for n in range(20_001)}), "more different keys"),
        ("log.csv", "player,event\n" + "".join(f"a,e{n}\n" for n in range(100_001)), "more event names"),
        ("log.csv.gz", gzip.compress(b"player,event\n" + b"a,e\n" * 1_000_000), "expands"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_limits(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "RECORD_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1 << 20)
    with pytest.raises(PlaytypeError, match=message):
        Read([write(tmp_path / name, content)])


def test_deep_json_in_an_unused_field_does_no_harm(tmp_path):
    deep = '{"player": "a", "event": "e", "data": ' + '{"a":' * 50_000 + "1" + "}" * 50_001
    assert Read([write(tmp_path / "log.jsonl", GOOD + deep + "\n")]).events.count == 3


def test_archives_and_workbooks_that_would_fill_memory(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "player"
    book.save(tmp_path / "log.xlsx")
    with pytest.raises(PlaytypeError, match="stray cells"):
        Read([tmp_path / "log.xlsx"])
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1 << 20)
    with zipfile.ZipFile(tmp_path / "log.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("log.csv", b"\n" * (4 << 20))
    with pytest.raises(PlaytypeError, match="expands"):
        Read([tmp_path / "log.zip"])
