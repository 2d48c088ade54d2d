"""The same events give the same result in every container and every preset's shape."""

import bz2
import gzip
import io
import json
import zipfile
from datetime import UTC, datetime
from xml.sax.saxutils import quoteattr

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from logfiles import Read, as_csv, write

from playtype.common.errors import PlaytypeError

EVENTS = [
    {
        "player": ["007", "12345678901234567890", 'Zoë, "Z"'][number % 3],
        "session": f"s{number // 12}",
        "level": str(1 + number // 6 % 2),
        "event": ["jump", "None", "=SUM(A1)", "select"][number % 4],
        "time": 1_710_000_000 + number * 7,
        "score": number * 1.5,
    }
    for number in range(24)
]
EXPECTED = sorted(
    ({("segment" if key == "level" else key): value for key, value in event.items()} for event in EVENTS),
    key=lambda event: event["player"],
)


def iso(event):
    return datetime.fromtimestamp(event["time"], UTC).isoformat()


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def parquet(records):
    pq.write_table(pa.Table.from_pylist(records), content := io.BytesIO())
    return content.getvalue()


def xlsx():
    book = openpyxl.Workbook()
    for row in [["Play test"], [], list(EVENTS[0]), *(list(event.values()) for event in EVENTS)]:
        book.active.append(row)
    for cell in book.active["D"]:
        cell.data_type = "s"  # text, though it starts with =
    book.save(content := io.BytesIO())
    return content.getvalue()


def xml(element):
    return "<?xml version='1.0'?>\n<log>\n" + "\n".join(map(element, EVENTS)) + "\n</log>"


def attributes(event, besides=()):
    return " ".join(f"{key}={quoteattr(str(value))}" for key, value in event.items() if key not in besides)


def by_player():
    for player in dict.fromkeys(event["player"] for event in EVENTS):
        yield player, [{k: v for k, v in e.items() if k != "player"} for e in EVENTS if e["player"] == player]


FILES = {
    "log.csv": as_csv(EVENTS),
    "log.tsv": as_csv(EVENTS, "\t"),
    "log.txt": as_csv(EVENTS, "|"),
    "log.csv.gz": gzip.compress(as_csv(EVENTS).encode()),
    "log.csv.bz2": bz2.compress(as_csv(EVENTS).encode()),
    "log.jsonl": lines(EVENTS),
    "lines.json": lines(EVENTS),
    "array.json": json.dumps(EVENTS),
    "pretty.json": "\n".join(json.dumps(event, indent=2) for event in EVENTS),
    "wrapped.json": json.dumps({"version": 2, "data": EVENTS}, indent=1),
    "batches.jsonl": lines({"player": player, "events": events} for player, events in by_player()),
    "keyed.json": json.dumps(dict(by_player())),
    "tree.json": json.dumps(
        {"users": {player: {"log": {f"-N{e['time']}": e for e in events}} for player, events in by_player()}}
    ),
    "columns.json": pd.DataFrame(EVENTS).to_json(),
    "split.json": pd.DataFrame(EVENTS).to_json(orient="split"),
    "log.parquet": parquet(EVENTS),
    "log.xlsx": xlsx(),
    "attributes.xml": xml(lambda event: f"<event {attributes(event)}/>"),
    "children.xml": xml(lambda e: "<play>" + "".join(f"<{k}>{v}</{k}>" for k, v in e.items()) + "</play>"),
    "params.xml": xml(
        lambda e: (
            f"<player id={quoteattr(e['player'])}><entry {attributes(e, ['player', 'score'])}>"
            f"<param name='score' value='{e['score']}'/></entry></player>"
        )
    ),
    "mixed.zip": zipped(
        **{
            "a/1.csv": as_csv(EVENTS[:8]),
            "a/2.json.gz": gzip.compress(lines(EVENTS[8:16]).encode()),
            "a/3.parquet": parquet(EVENTS[16:]),
            "__MACOSX/a/._1.csv": b"\0\5\26\7",
        }
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_files(tmp_path, name):
    read = Read([write(tmp_path / name, FILES[name])], ["score"])
    assert (read.rows, read.left_out) == (EXPECTED, {})


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(EVENTS),
        pd.DataFrame(EVENTS).astype({"event": "category", "level": float}).set_index("player"),
        pd.DataFrame(EVENTS).assign(
            time=lambda f: pd.to_datetime(f.time, unit="s", utc=True).dt.tz_convert("Asia/Tokyo")
        ),
        pl.DataFrame(EVENTS).with_columns(
            pl.col("event").cast(pl.Categorical), pl.col("level").cast(pl.Int8)
        ),
        pa.Table.from_pylist(EVENTS),
        EVENTS,
    ],
)
def test_frames(frame):
    assert Read(frame, ["score"]).rows == EXPECTED


def test_a_file_for_each_player_or_level(tmp_path):
    for number, (_, events) in enumerate(by_player()):
        write(tmp_path / "players" / f"p{number}.csv", as_csv(events))
    assert Read([tmp_path / "players"])["player"] == [f"p{number // 8}" for number in range(24)]
    for level in "12":
        events = [{k: v for k, v in e.items() if k != "level"} for e in EVENTS if e["level"] == level]
        write(tmp_path / "levels [a]" / f"level{level}.csv", as_csv(events))
        write(tmp_path / "hive" / f"level={level}" / "part-0.parquet", parquet(events))
    assert Read([tmp_path / "levels [a]" / "*.csv"])["segment"] == [f"level{e['segment']}" for e in EXPECTED]
    assert Read([tmp_path / "**" / "*.parquet"], ["score"]).rows == EXPECTED


@pytest.mark.parametrize("layout", ["{player}/episode{level}.xml", "episode{level}/{player}.xml"])
def test_xml_of_screens_needs_no_settings(tmp_path, layout):
    log = """<log><event type="Start" gameTimeElapsed="0"/>
      <event type="Shown" realTimeElapsed="9" gameTimeElapsed="1.5">
        <param name="m_screen" value="Map"/>
      </event></log>"""
    for player in ("ann", "bob"):
        for level in "123":
            write(tmp_path / layout.format(player=player, level=level), log)
    read = Read([tmp_path])
    assert read["player"] == ["ann"] * 6 + ["bob"] * 6
    assert read["segment"][:6] == [f"episode{level}" for level in "112233"]
    assert (read["event"], read["time"]) == (["Start", "Shown-Map"] * 6, [0, 1.5] * 6)


@pytest.mark.parametrize(
    "encode", [json.dumps, repr, lambda payload: json.dumps(json.dumps(payload))[1:-1].replace("\\", "")]
)
def test_payloads_open_into_fields(encode):
    payloads = [
        {"at": {"x": 1}, "won": True, "id": 3.0, "say": "None"},
        {"at": {"x": 2.5}, "won": None, "id": "3.0"},
    ]
    frame = pd.DataFrame({"player": "a", "event": "e", "data": map(encode, payloads)})
    read = Read(frame, ["data.at.x", "data.won"], ["data.id", "data.say"])
    assert (read["data.at.x"], read["data.won"]) == ([1, 2.5], [1, None])
    assert (read["data.id"], read["data.say"]) == (["3", "3.0"], ["None", None])
    assert read.log.fields() == {
        "data.at.x": True, "data.won": True, "data.id": True, "data.say": False,
    }  # fmt: skip


def test_dicts_in_a_frame_and_structs_in_parquet(tmp_path):
    records = [{"player": "a", "event": "e", "data": {"hp": hp, "bag": [hp, 9]}} for hp in (1, 2)]
    for source in (pd.DataFrame(records), [write(tmp_path / "log.parquet", parquet(records))]):
        read = Read(source, ["data.hp", "data.bag.1"])
        assert (read["data.hp"], read["data.bag.1"]) == ([1, 2], [9, 9])


def parameter(key, kind, value):
    return {"key": key, "value": dict.fromkeys(["string_value", "int_value", "double_value"]) | {kind: value}}


def firebase(e):
    parameters = [
        ("ga_session_id", "string_value", e["session"]),
        ("level", "int_value", e["level"]),
        ("score", "double_value", e["score"]),
    ]
    return {
        "user_pseudo_id": e["player"],
        "user_id": None,
        "event_name": e["event"],
        "event_timestamp": str(e["time"] * 10**6),
        "event_params": [parameter(*each) for each in parameters],
        "items": [{"item_id": "a"}],
    }


def payload(e, **more):
    return {"level": int(e["level"]), "score": e["score"], **more}


SHAPES = {
    "xapi": (
        "result.extensions.score",
        lambda e: {
            "id": str(e["time"]),
            "actor": {"account": {"name": e["player"]}},
            "verb": {"id": f"http://a.example/{e['event']}"},
            "object": {"id": "http://a.example/x"},
            "context": {"registration": e["session"]},
            "stored": iso(e),
            "result": {
                "extensions": {f"http://a.example/v{e['time'] % 2}/{k}": v for k, v in payload(e).items()}
            },
        },
    ),
    "opengamedata": (
        "event_data.score",
        lambda e: {
            "session_id": e["session"],
            "app_id": "GAME",
            "timestamp": iso(e),
            "event_name": "CUSTOM.1",
            "event_data": json.dumps(payload(e, event_custom=e["event"])),
            "user_id": e["player"],
            "index": e["time"],
        },
    ),
    "firebase": ("event_params.score", firebase),
    "gameanalytics": (
        "data.score",
        lambda e: {
            "data": payload(
                e,
                user_id=e["player"],
                session_id=e["session"],
                category=e["event"],
                client_ts=e["time"],
                event_uuid=e["time"],
            )
        },
    ),
    "unity": (
        "EVENT_JSON.score",
        lambda e: {
            "USER_ID": e["player"],
            "EVENT_NAME": e["event"],
            "EVENT_TIMESTAMP": iso(e),
            "EVENT_ID": e["time"],
            "EVENT_JSON": json.dumps(payload(e, sessionID=e["session"])),
        },
    ),
    "playfab": (
        "Payload.score",
        lambda e: {
            "EntityId": e["player"],
            "EventName": e["event"],
            "Timestamp": iso(e)[:19] + ".0000000Z",
            "EventId": e["time"],
            "Payload": payload(e, SessionId=e["session"]),
        },
    ),
    "amplitude": (
        "event_properties.score",
        lambda e: {
            "user_id": e["player"],
            "amplitude_id": 5,
            "session_id": e["session"],
            "event_type": e["event"],
            "event_time": iso(e)[:19].replace("T", " ") + ".000000",
            "event_properties": payload(e),
            "uuid": e["time"],
        },
    ),
    "mixpanel": (
        "properties.score",
        lambda e: {
            "event": e["event"],
            "properties": payload(
                e,
                distinct_id=e["player"],
                time=e["time"] * (1000 if e["time"] % 2 else 1),
                session=e["session"],
                **{"$insert_id": e["time"]},
            ),
        },
    ),
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("container", ["jsonl", "csv", "parquet"])
def test_presets(tmp_path, name, container):
    field, shape = SHAPES[name]
    records = [shape(event) for event in EVENTS]
    if container == "csv":
        content = as_csv(
            [{k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in r.items()} for r in records]
        )
    elif container == "parquet":
        content = parquet(pa.array(records).to_pylist())
    else:
        content = lines(records)
    path = write(tmp_path / f"log.{container}", content)
    read = Read([path], ["score"], columns={"score": field})
    assert (read.log.mapping.format, read.rows) == (name, EXPECTED)
    assert Read([path], ["score"], **read.log.mapping.model_dump()).rows == EXPECTED


def test_xapi_levels_repeats_and_voiding(tmp_path):
    def statement(id, verb, thing, kind=None, actor="mailto:a@example.org"):
        return {
            "id": id, "actor": {"mbox": actor}, "verb": {"id": verb}, "timestamp": f"2024-01-01T00:00:0{id}Z",
            "object": {"id": thing, "definition": {"type": kind}},
        }  # fmt: skip

    statements = [
        statement(
            "1", "http://a.example/initialized", "http://g.example/cave", "https://a.example/types/level"
        ),
        *[statement("2", "http://a.example/used", "key")] * 2,
        statement("3", "http://b.example/verbs#used", "key"),
        statement("4", "http://a.example/failed", "door"),
        statement("5", "http://a.example/voided", "4", actor="mailto:teacher@example.org"),
    ]
    read = Read([write(tmp_path / "log.json", json.dumps({"statements": statements, "more": ""}))])
    assert (read["event"], read["segment"]) == (["initialized-level", "used", "used"], ["cave", None, None])
    assert read.left_out == {"repeated id": 1, "voided by another event": 1, "voids another event": 1}


def test_gameanalytics_progression_and_amplitude_fallbacks():
    common = {"user_id": "u", "session_id": "s", "client_ts": 1_700_000_000}
    ids = [("progression", "Start:world1:cave"), ("design", "Kill:Bat"), ("progression", "Fail:world1:cave")]
    read = Read([{"data": common | {"category": category, "event_id": id}} for category, id in ids])
    assert read["event"] == ["progression-Start", "design-Kill:Bat", "progression-Fail"]
    assert read["segment"] == ["world1:cave", None, "world1:cave"]
    common = {"amplitude_id": 5, "event_type": "e", "event_time": "2024-01-01 00:00:00"}
    read = Read([common | {"user_id": None, "session_id": -1}, common | {"user_id": "u", "session_id": 17}])
    assert (read["player"], read["session"]) == (["5", "u"], ["", "17"])


def test_a_folder_may_hold_other_things(tmp_path, caplog):
    write(tmp_path / "a.csv", as_csv(EVENTS[:12]))
    write(tmp_path / "b.csv", as_csv([{key.upper(): value for key, value in e.items()} for e in EVENTS[12:]]))
    write(
        tmp_path / "people.csv",
        "player,type,date,level\na,x,2024-01-01,1\nb,y,2024-01-01,1\nc,x,2024-01-02,3\n",
    )
    for name in (
        "LICENSE",
        "study.toml",
        "notes.txt",
        "out/report.html",
        "out/results.json",
        "out/features.csv",
    ):
        write(tmp_path / name, "Some words, and more words.\n")
    write(tmp_path / "empty.csv", "")
    assert Read([tmp_path], ["score"]).rows == EXPECTED
    assert all(name in caplog.text for name in ("people.csv", "LICENSE", "notes.txt", "empty.csv"))


def test_a_log_with_other_column_names_is_not_skipped(tmp_path):
    write(tmp_path / "a.csv", as_csv(EVENTS))
    write(tmp_path / "b.csv", "user,action,time\nu,jump,1\n")
    with pytest.raises(PlaytypeError, match=r"b\.csv has no column 'player'"):
        Read([tmp_path])
    read = Read([tmp_path], player='coalesce(player, "user")', event="coalesce(event, action)")
    assert read.events.count == 25
