"""The maze game's log: one row for each move or death."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from playtype.common.errors import PlaytypeError

Phase = Literal["practice", "test"]
MIN_LEVELS = 2  # In Cowley et al., a shorter game does not count.


class Move(NamedTuple):
    """The state of the game just after a move or a death. A death takes a move number of its own."""

    level: int
    move: int
    event: Literal["move", "death"]
    x: int
    y: int
    ghost1_x: int
    ghost1_y: int
    ghost2_x: int
    ghost2_y: int
    dots: int
    lives: int
    pills: int
    points: int
    cherry: int
    hunting: int
    direction: int
    cycle: int
    time: float
    level_points: int
    pill_distance: int | None
    house_distance: int
    ghost_house_distance: int | None
    trapped: int
    house_dots: int
    stray: int
    ghost_speed: float


COLUMNS = ("player", "game", "phase", "counted", *Move._fields)
_MOVES = TypeAdapter(list[Move])


@dataclass
class GameLog:
    """The finished levels of one game."""

    number: int
    phase: Phase
    moves: list[Move] = field(default_factory=list)

    @property
    def levels(self) -> int:
        """How many levels were played, the one that ended the game included."""
        return self.moves[-1].level if self.moves else 0

    @property
    def lost(self) -> bool:
        return bool(self.moves) and self.moves[-1].lives == 0


def write_log(stream: IO[str], player: str, games: Iterable[GameLog], min_levels: int) -> None:
    """Writes a player's games as CSV. Those of at least ``min_levels`` levels are marked as counted."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(COLUMNS)
    for game in games:
        shared = (player, game.number, game.phase, int(game.levels >= min_levels))
        writer.writerows(shared + move for move in game.moves)


def read_moves(path: Path) -> list[Move]:
    """Reads the moves in a log that ``write_log`` wrote."""
    try:
        with path.open(encoding="utf-8", newline="") as stream:
            rows = [[row[name] or None for name in Move._fields] for row in csv.DictReader(stream)]
        return _MOVES.validate_python(rows)
    except (OSError, UnicodeError, KeyError, csv.Error, ValidationError):
        message = f"{path} is no longer as the test bed wrote it. Restore it, or remove it."
        raise PlaytypeError(message) from None
