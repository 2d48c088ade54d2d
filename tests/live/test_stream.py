"""Many players on one stream, through bad lines, eviction, restarts and kills."""

import gc
import io
import json
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing
from itertools import groupby, zip_longest

import generated
import pytest

from playtype.common.errors import PlaytypeError
from playtype.live.store import Store
from playtype.live.stream import classify_stream

MODEL, EVENTS = generated.model(2), generated.log(2, players=9)
PLAYERS = [list(own) for _, own in groupby(EVENTS, lambda event: event["player"])]
LINES = [json.dumps(event).encode() + b"\n" for turn in zip_longest(*PLAYERS) for event in turn if event]
EXPECTED = generated.batch_verdicts(MODEL, EVENTS)


def stream(lines, file=None, capacity=100, model=MODEL):
    sink = io.StringIO()
    with closing(Store(model, file, capacity)) as store:
        skipped = classify_stream(store, io.BytesIO(b"".join(lines)), sink)
    return [json.loads(line) for line in sink.getvalue().splitlines()], skipped


def latest(answers):
    return {
        (a["player"], a["session"] or "", a["segment"] or ""): (a["prediction"], a["score"], a["rules"])
        for a in answers
    }


@pytest.mark.parametrize("capacity", [100, 2])
def test_interleaved_players_get_their_batch_verdicts(capacity):
    answers, skipped = stream(LINES, capacity=capacity)
    assert (latest(answers), skipped) == (EXPECTED, 0)
    assert not any(answer["provisional"] for answer in answers)


def test_bad_lines_are_reported_and_change_nothing(caplog):
    fields = dict.fromkeys(["x", "y", "time", "won", "stats.hp"], "lots")
    unreadable = json.dumps({"player": "p1", "event": "run", "session": "other", **fields}).encode()
    bad = [
        b"{half",
        b"[1]",
        b'{"event": "run"}',
        b'{"player": "p1"}',
        b"\xff\xfe\x00",
        b"[" * 100_000,
        b"x" * 3_000_000,
        unreadable,
    ]
    answers, skipped = stream([*LINES[:30], *(line + b"\n" for line in bad), b"\r\n", *LINES[30:]])
    assert (latest(answers), skipped) == (EXPECTED, len(bad))
    assert "Skipped line 38: The event's" in caplog.text


def test_a_segment_can_be_ended_by_name():
    end = b'{"player": "p0", "end_segment": true}\n'
    answers, _ = stream([LINES[0], end, end])
    assert [answer["player"] for answer in answers] == ["p0"]


def test_players_survive_a_restart(tmp_path):
    first, _ = stream(LINES[:50], tmp_path / "state.db", capacity=3)
    second, _ = stream(LINES[50:], tmp_path / "state.db", capacity=3)
    assert latest(first + second) == EXPECTED


def test_players_survive_a_kill(tmp_path):
    MODEL.save(tmp_path / "model.json")
    command = [sys.executable, "-m", "playtype", "classify", "model.json", "-", "--state", "state.db"]
    sentinel = b'{"player": "last", "event": "jump", "end_segment": true}\n'
    answers = []
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"".join([*LINES[:50], sentinel]))
        process.stdin.flush()
        while (answer := json.loads(process.stdout.readline()))["player"] != "last":
            answers.append(answer)
        process.kill()
    before = latest(stream(LINES[:50])[0])
    assert before | latest(answers + stream(LINES[50:], tmp_path / "state.db")[0]) == EXPECTED


def test_someone_elses_state_file_is_refused_untouched(tmp_path):
    stream(LINES[:5], tmp_path / "state.db")
    with pytest.raises(PlaytypeError, match="another model"):
        stream(LINES, tmp_path / "state.db", model=generated.model(3))
    with closing(sqlite3.connect(tmp_path / "saves.db")) as database:
        database.execute("create table saves (gold)")
    (tmp_path / "notes.txt").write_text("not a database, but long enough to be looked at" * 9)
    for name, message in (("saves.db", "not a playtype state file"), ("notes.txt", "not a database")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(PlaytypeError, match=message):
            stream(LINES, tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def held_after(work):
    tracemalloc.start()
    kept = work()
    gc.collect()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return size, kept


def test_memory_does_not_grow_with_events_or_players():
    def one_player(events):
        player = MODEL.player()
        for number in range(events):
            player.push({"event": "jump", "time": number / 1000, "segment": str(number % 3), "x": number % 5})
        return player

    def many_players(players):
        store = Store(MODEL, None, capacity=20)
        for number in range(players):
            with store.hold(str(number)) as player:
                player.push(EVENTS[0])
        store.close()
        return store

    for work in (one_player, many_players):
        assert (
            held_after(lambda work=work: work(2000))[0] < held_after(lambda work=work: work(200))[0] + 30_000
        )


def test_live_use_imports_no_heavy_library(tmp_path):
    MODEL.save(tmp_path / "model.json")
    script = (
        "import sys, playtype; player = playtype.load_model('model.json').player()\n"
        "player.push({'event': 'jump'}); player.end_segment().reasons\n"
        "print(sorted({'numpy', 'pandas', 'duckdb', 'pyarrow', 'numba', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "[]\n"
