"""Many players' live state: the recent ones in memory, and the rest in SQLite."""

import itertools
import json
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from playtype.common.errors import PlaytypeError
from playtype.live.player import Player, Verdict
from playtype.model.file import ModelFile

STORE_FORMAT = 1
PLAYERS_IN_MEMORY = 10_000
_APPLICATION_ID = int.from_bytes(b"PLTY")


class LiveModel(Protocol):
    file: ModelFile

    def player(self, state: Mapping[str, Any] | None = None) -> Player: ...


class Store:
    """Keeps players by name, for any number of threads. Use a player only inside ``with store.hold(name)``.

    With no file, idle players go to a temporary database that SQLite removes. The database has each name
    as JSON, since SQLite refuses some text that JSON can carry.
    """

    def __init__(self, model: LiveModel, file: Path | None, capacity: int = PLAYERS_IN_MEMORY) -> None:
        self._model, self._capacity = model, capacity
        self.durable = file is not None
        self._lock = threading.RLock()  # guards the database, the collections below, and every player
        self._recent: OrderedDict[str, Player] = OrderedDict()  # the longest idle first
        self._changed: set[str] = set()
        self._held: list[str] = []
        model.player()  # A model that cannot run live is refused before any file is made.
        try:
            self._database = sqlite3.connect(file or "", timeout=1, check_same_thread=False)
            self._prepare(str(file))
        except sqlite3.Error as error:
            raise PlaytypeError(f"Cannot keep the players' state in {file}: {error}.") from None

    def _prepare(self, name: str) -> None:
        """Makes the tables of a new database, and refuses one that is not for this model."""
        run, fingerprint = self._database.execute, self._model.file.fingerprint
        run("pragma locking_mode = exclusive")
        if not run("select count(*) from sqlite_master").fetchone()[0]:
            run("pragma journal_mode = wal")
            run("begin")
            run(f"pragma application_id = {_APPLICATION_ID}")
            run(f"pragma user_version = {STORE_FORMAT}")
            run("create table model (fingerprint text not null)")
            run("create table players (id text primary key, state text not null)")
            run("insert into model values (?)", [fingerprint])
            self._database.commit()
        if run("pragma application_id").fetchone()[0] != _APPLICATION_ID:
            raise PlaytypeError(f"{name} is not a playtype state file. Choose another with --state.")
        if run("pragma user_version").fetchone()[0] > STORE_FORMAT:
            raise PlaytypeError(f"{name} comes from a newer playtype. Upgrade to open it.")
        if run("select fingerprint from model").fetchone()[0] != fingerprint:
            raise PlaytypeError(f"{name} was saved with another model. Use that one, or a new state file.")
        run("pragma synchronous = normal")
        run("create temporary table seen (id text primary key)")

    def hold(self, name: str) -> AbstractContextManager[Player]:
        """Lends a player, new if need be, for the length of a ``with`` block, and saves what changes in it.

        Other threads wait for the block to end, so keep it short. Verdicts stay valid after it.
        """
        return _Hold(self, name)

    def verdicts(self) -> Iterator[tuple[str, Verdict]]:
        """Yields everyone who has been held since the store was opened, in order, with their verdict now."""
        for row_id in itertools.count(1):
            with self._lock:
                row = self._database.execute("select id from seen where rowid = ?", [row_id]).fetchone()
                if row is None:
                    return
                name = json.loads(row[0])
                verdict = (self._recent.get(name) or self._read(name)).verdict()
            yield name, verdict

    def commit(self) -> None:
        """Saves every change, so that with a file it survives a kill."""
        with self._lock:
            if self.durable:
                for name in self._changed.union(self._held):
                    self._write(name)
            self._database.commit()

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _acquire(self, name: str) -> Player:
        self._lock.acquire()
        try:
            if name in self._recent:
                self._recent.move_to_end(name)
            else:
                self._load(name)
        except BaseException:
            self._lock.release()
            raise
        self._held.append(name)
        return self._recent[name]

    def _release(self, name: str) -> None:
        self._held.remove(name)
        self._changed.add(name)
        self._lock.release()

    def _load(self, name: str) -> None:
        """Brings a player into memory. Idle ones make room, unless a held player might be among them."""
        while len(self._recent) >= self._capacity and not self._held:
            idle = next(iter(self._recent))
            if idle in self._changed:
                self._write(idle)
            del self._recent[idle]
        self._recent[name] = self._read(name)
        self._database.execute("insert or ignore into seen values (?)", [json.dumps(name)])

    def _read(self, name: str) -> Player:
        row = self._database.execute("select state from players where id = ?", [json.dumps(name)]).fetchone()
        return self._model.player(json.loads(row[0]) if row else None)

    def _write(self, name: str) -> None:
        state = json.dumps(self._recent[name].state())
        self._database.execute("replace into players values (?, ?)", [json.dumps(name), state])
        self._changed.discard(name)


class _Hold:
    """A class, since the stream holds a player for every line and ``contextmanager`` would slow it."""

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name

    def __enter__(self) -> Player:
        return self._store._acquire(self._name)

    def __exit__(self, *error: object) -> None:
        self._store._release(self._name)
