"""Expressions in a mapping, what they may not do, and the limits on input."""

import gzip
import json
import zipfile

import duckdb
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from logfiles import Read, write

from playtype.common.errors import PlaytypeError
from playtype.logs import limits, sql_engine
from playtype.logs.mapping import expressions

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


CALLS = (
    "concat(s,s) concat_ws('-',s,s) contains(s,'b') ends_with(s,'b') instr(s,'b') lcase(s) left(s,1) len(s) "
    "length(s) lower(s) ltrim(s,'A') md5(s) position('b'in(s)) regexp_extract(s,'(b)',1) reverse(s) "
    "regexp_full_match(s,'b') regexp_matches(s,'b') regexp_replace(s,'b','c','g') replace(s,'b','c') "
    "right(s,1) rtrim(s) split_part(s,'/',2) starts_with(s,'A') string_split(s,'/')[2] strip_accents(s) "
    "strpos(s,'b') substr(s,2) substring(s,1,2) translate(s,'b','c') trim(s) ucase(s) upper(s) "
    "json_array_length(j) json_extract(j,'$[1]') json_extract_string(j,'$[0]') j->>'$[0]' abs(n) ceil(n) "
    "ceiling(n) exp(n) floor(n) greatest(n,10) least(n,10) ln(n) log(n) log10(n) log2(n) mod(n,2) pow(n,2) "
    "power(n,2) round(n,1) sign(n) sqrt(n) trunc(n) n%2 if(n>1,'a','b') ifnull(s,'a') epoch(to_timestamp(n)) "
    "date_diff('day',d::date,'2024-04-01'::date) date_part('hour',d::timestamp) day(d::date) "
    "date_trunc('day',d::timestamp)::date epoch_ms(d::timestamp) epoch_us(d::timestamp) hour(d::timestamp) "
    "minute(d::timestamp) month(d::date) strftime(d::date,'%Y') week(d::date) year(d::date) "
    "year(try_strptime(s,'%Y')) extract('year'from(d::date))"
)


@pytest.mark.parametrize("call", CALLS.split())
def test_each_function_does_as_in_duckdb(call):
    row = {"s": "Ab/é", "j": '["a", 2]', "n": "2.25", "d": "2024-03-14 12:30:05"}
    columns = {name: pa.array([value]) for name, value in row.items()}
    ours, failed = expressions.parse(call).evaluate(columns, 1)
    plain = duckdb.from_arrow(pa.table(columns | {"n": [2.25]})).select(call).fetchall()[0][0]
    assert (ours[0].as_py(), failed) == (plain, None)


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
        "what::blob::bit::varchar",
        "cast(what as int[99999])",
        "string_split(" * 9 + "what" + ", '')::varchar" * 9,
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
        with pytest.raises(sql_engine.QueryError):
            sql_engine.select(sql, {"x": [1]})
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
