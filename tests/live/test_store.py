"""A store that several threads share ends as one thread would have left it."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import groupby, zip_longest
from threading import Thread

import generated
import pytest

from playtype.common.errors import PlaytypeError
from playtype.live.store import Store

MODEL, EVENTS = generated.model(2), generated.log(2, players=24)
PLAYERS = {name: list(own) for name, own in groupby(EVENTS, lambda event: event["player"])}
THREADS = 4


def alone(events):
    player = MODEL.player()
    for event in events:
        player.push(event)
    return player


def state_of(store, name):
    with store.hold(name) as player:
        return player.state()


@pytest.mark.usefixtures("frequent_switches")
@pytest.mark.parametrize("capacity", [1, 3])
@pytest.mark.parametrize("durable", [True, False])
def test_threads_leave_every_player_as_one_thread_would(durable, capacity, tmp_path):
    """Each thread has players of its own, and all send one event, again and again, to a shared player."""
    file, repeated = tmp_path / "state.db" if durable else None, EVENTS[0]

    def play(thread):
        turns = zip_longest(*list(PLAYERS.values())[thread::THREADS])
        for number, event in enumerate(event for turn in turns for event in turn if event):
            with store.hold(event["player"]) as player:
                player.push(event)
            with store.hold("shared") as player:
                player.push(repeated)
            if number % 5 == 0:
                store.commit()
            if number % 50 == 0:
                assert any(store.verdicts())

    expected = {name: alone(own) for name, own in (PLAYERS | {"shared": [repeated] * len(EVENTS)}).items()}
    states = {name: player.state() for name, player in expected.items()}
    with closing(Store(MODEL, file, capacity)) as store:
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(play, range(THREADS)))
        store.commit()
        verdicts = {name: repr(verdict) for name, verdict in store.verdicts()}
        assert verdicts == {name: repr(player.verdict()) for name, player in expected.items()}
        assert {name: state_of(store, name) for name in states} == states
    if durable:
        with closing(Store(MODEL, file)) as reopened:
            assert {name: state_of(reopened, name) for name in states} == states


@pytest.mark.parametrize("commit_after", [True, False])
def test_a_held_player_outlasts_other_uses_of_the_store(commit_after, tmp_path):
    first, second = EVENTS[:2]
    with closing(Store(MODEL, tmp_path / "state.db", capacity=1)) as store:
        with store.hold("held") as player:
            player.push(first)
            with store.hold("other"):
                store.commit()
            player.push(second)
        if commit_after:
            store.commit()
    with closing(Store(MODEL, tmp_path / "state.db")) as reopened:
        assert state_of(reopened, "held") == alone([first, second] if commit_after else [first]).state()


def test_an_error_leaves_the_store_free_for_other_threads(tmp_path):
    Store(MODEL, tmp_path / "state.db").close()
    with closing(sqlite3.connect(tmp_path / "state.db")) as database, database:
        database.execute("insert into players values (?, ?)", ['"damaged"', "{}"])
    store = Store(MODEL, tmp_path / "state.db")
    with pytest.raises(PlaytypeError, match="damaged"):
        state_of(store, "damaged")
    with pytest.raises(PlaytypeError, match="not a number"), store.hold("p") as player:
        player.push(dict.fromkeys(["x", "y", "time", "won", "stats.hp"], "lots"))
    other = Thread(target=store.close, daemon=True)
    other.start()
    other.join(timeout=60)
    assert not other.is_alive()
