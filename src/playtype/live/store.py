"""Many players' live state: the recent ones in memory, and the rest in SQLite."""

import json
import sqlite3
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

from playtype.common.errors import PlaytypeError
from playtype.live.player import Player
from playtype.model.file import ModelFile

STORE_FORMAT = 1
PLAYERS_IN_MEMORY = 10_000
_APPLICATION_ID = int.from_bytes(b"PLTY")


class LiveModel(Protocol):
    file: ModelFile

    def player(self, state: Mapping[str, Any] | None = None) -> Player: ...


class Store:
    """Keeps players by name. With no file, idle players go to a temporary database that SQLite removes."""

    def __init__(self, model: LiveModel, file: Path | None, capacity: int = PLAYERS_IN_MEMORY) -> None:
        self._model, self._capacity, self.durable = model, capacity, file is not None
        self._recent: OrderedDict[str, Player] = OrderedDict()
        self._changed: set[str] = set()
        model.player()  # A model that cannot run live is refused before any file is made.
        try:
            self._database = sqlite3.connect(file or "", timeout=1)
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

    def __getitem__(self, name: str) -> Player:
        """Returns the player, who is assumed to change and so will be saved."""
        key = json.dumps(name)  # SQLite refuses some text that JSON can carry.
        if key in self._recent:
            self._recent.move_to_end(key)
        else:
            if len(self._recent) >= self._capacity:
                self._write(*self._recent.popitem(last=False))
            self._recent[key] = self._read(key)
            self._database.execute("insert or ignore into seen values (?)", [key])
        self._changed.add(key)
        return self._recent[key]

    def seen(self) -> Iterator[tuple[str, Player]]:
        """Yields everyone who has been asked for since the store was opened, in order of arrival."""
        for (key,) in self._database.execute("select id from seen order by rowid"):
            yield json.loads(key), self._recent.get(key) or self._read(key)

    def _read(self, key: str) -> Player:
        row = self._database.execute("select state from players where id = ?", [key]).fetchone()
        return self._model.player(json.loads(row[0]) if row else None)

    def _write(self, key: str, player: Player) -> None:
        if key in self._changed:
            self._changed.remove(key)
            self._database.execute("replace into players values (?, ?)", [key, json.dumps(player.state())])

    def commit(self) -> None:
        """Saves every change, so that with a file it survives a kill."""
        if self.durable:
            for key in list(self._changed):
                self._write(key, self._recent[key])
        self._database.commit()

    def close(self) -> None:
        self._database.close()
