"""The rules of the maze game, after Cowley et al. (2012), for people and bots alike.

Time is in whole milliseconds, and jumps from one event to the next. The same seed and the same moves at
the same times always give the same game.
"""

import math
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

from playtype.testbed.game.maze import AROUND_HOUSE, CHERRY, GHOST_STARTS, SIZE, START, UP, maze_for
from playtype.testbed.game.move_log import Move

CYCLES_PER_SECOND = 60
MOVE_MS = 96  # How long the player takes to move one cell.
LIVES = 5
DOT_POINTS, PILL_POINTS, GHOST_POINTS = 10, 50, 100
CHERRY_CYCLES = range(1750, 3750)  # The cherry appears at one of these cycles of each level.
RETURN_MS = 1000  # Eaten ghosts are back in the house for this long before a hunt ends.
_NEVER = 2**62


def milliseconds(cycles: int) -> int:
    return math.ceil(cycles * 1000 / CYCLES_PER_SECOND)


class Difficulty(NamedTuple):
    ghost_ms: int
    hunted_ghost_ms: int
    steering: float  # How often a ghost takes its best exit at a junction.
    hunt_ms: int


def difficulty(level: int) -> Difficulty:
    def ramp(first: float, last: float, by_level: int) -> float:
        return first + (last - first) * (min(level, by_level) - 1) / (by_level - 1)

    ghost_ms = ramp(240, 135, by_level=20)
    hunted_ghost_ms = ghost_ms * 330 / 240
    hunt_ms = milliseconds(round(ramp(340, 220, by_level=20)))
    return Difficulty(round(ghost_ms), round(hunted_ghost_ms), ramp(0.4, 0.9, by_level=15), hunt_ms)


@dataclass(slots=True)
class Ghost:
    cell: int
    due: int  # When it next moves.
    came_from: int | None = None
    eaten: bool = False  # Until the hunt ends, an eaten ghost is out of play, and is logged as in the house.


class Level:
    """One level of a game: the first, or the one that follows the move ``after``.

    >>> level = Level(seed=1)
    >>> level.move(2)
    >>> level.wait(MOVE_MS)
    >>> level.points, level.now
    (10, 96)
    """

    def __init__(self, seed: int, after: Move | None = None) -> None:
        self.number = after.level + 1 if after else 1
        self.lives = after.lives if after else LIVES
        self.points = self._points_before = after.points if after else 0
        self._seconds_before = after.time if after else 0.0
        self.maze, self.difficulty = maze_for(self.number), difficulty(self.number)
        self.dots, self.pills = set(self.maze.dots), set(self.maze.pills)
        self.moves: list[Move] = []
        self.now = self.ready_at = 0
        self.cherry = self.hunting = self.running = False
        self.hunt_ends = _NEVER
        self._random = Random(f"{seed} {self.number}")
        self._cherry_due = milliseconds(self._random.choice(CHERRY_CYCLES))
        self._house_dots = len(self.dots & AROUND_HOUSE)
        self._ghost_speed = round(1000 / self.difficulty.ghost_ms, 2)
        self._reset_positions()

    @property
    def over(self) -> bool:
        return not self.lives or not (self.dots or self.pills)

    @property
    def exits(self) -> dict[int, int]:
        """The cell that each direction open to the player leads to."""
        return self.maze.exits(self.player, self.hunting)

    @property
    def next_event_at(self) -> int:
        """When something next happens that the player does not cause."""
        return min(self.ghosts[0].due, self.ghosts[1].due, self.hunt_ends, self._cherry_due)

    def is_on_board(self, ghost: Ghost) -> bool:
        return not ghost.eaten or self.hunt_ends - self.now <= RETURN_MS

    def wait(self, ms: int) -> None:
        """Lets time pass. It stands still at the start, and after a death, until the player moves."""
        until = self.now + ms
        while self.running:
            due = self.next_event_at
            if due > until:
                self.now = until
                return
            self.now = due
            if due == self.hunt_ends:
                self._end_hunt()
            elif due == self._cherry_due:
                self.cherry, self._cherry_due = True, _NEVER
            else:
                self._move_ghost(self.ghosts[0] if self.ghosts[0].due == due else self.ghosts[1])

    def move(self, direction: int) -> None:
        """Moves one cell, as soon as the last move allows. A wall, or a death meanwhile, stops it."""
        if self.running and self.now < self.ready_at:
            self.wait(self.ready_at - self.now)
            if not self.running:
                return
        cell = self.exits.get(direction)
        if cell is None or self.over:
            return
        self.player, self.direction = cell, direction
        self.ready_at = self.now + MOVE_MS
        stray = self._eat(cell)
        self.running = not self.over
        if self.hunting:
            self._collide()
        self._log("move", stray)
        if self.running:
            self._collide()

    def _reset_positions(self) -> None:
        self.player, self.direction, self.running = START, UP, False
        self.ghosts = [Ghost(start, self.now + self.difficulty.ghost_ms) for start in GHOST_STARTS]

    def _eat(self, cell: int) -> bool:
        """Eats what lies on the cell. Tells whether it was a stray dot: one with no other beside it."""
        if self.cherry and cell == CHERRY:
            self.cherry = False
            self.lives += 1
        if cell in self.dots:
            self.dots.remove(cell)
            self.points += DOT_POINTS
            self._house_dots -= cell in AROUND_HOUSE
            return self.dots.isdisjoint(self.exits.values())
        if cell in self.pills and not self.hunting:
            self.pills.remove(cell)
            self.points += PILL_POINTS
            self.hunting, self.hunt_ends = True, self.now + self.difficulty.hunt_ms
            for ghost in self.ghosts:
                ghost.came_from = None  # It may turn round to flee.
        return False

    def _end_hunt(self) -> None:
        self.hunting, self.hunt_ends = False, _NEVER
        for ghost in self.ghosts:
            if ghost.eaten:
                ghost.eaten, ghost.due = False, self.now + self.difficulty.ghost_ms
        self._collide()

    def _move_ghost(self, ghost: Ghost) -> None:
        ghost.came_from, ghost.cell = ghost.cell, self._next_cell(ghost)
        ghost.due += self.difficulty.hunted_ghost_ms if self.hunting else self.difficulty.ghost_ms
        if ghost.cell == CHERRY:
            self.cherry = False
        self._collide()

    def _next_cell(self, ghost: Ghost) -> int:
        exits = self.maze.exits(ghost.cell, self.hunting)
        if not self.hunting and ghost.cell in self.maze.house:
            return exits[UP]
        options = [cell for cell in exits.values() if cell != ghost.came_from]
        if len(options) == 1:
            return options[0]
        self._random.shuffle(options)
        best = (max if self.hunting else min)(options, key=self.maze.distance[self.player].__getitem__)
        if self._random.random() < self.difficulty.steering:
            return best
        return self._random.choice([cell for cell in options if cell != best])

    def _collide(self) -> None:
        """Resolves any meeting with a ghost. It follows every move, so swapping cells is a meeting too."""
        for ghost, start in zip(self.ghosts, GHOST_STARTS, strict=True):
            if ghost.cell != self.player or ghost.eaten:
                continue
            if not self.hunting:
                self.lives -= 1
                self._log("death", stray=False)
                self._reset_positions()
                return
            ghost.cell, ghost.came_from = start, None
            ghost.eaten, ghost.due = True, _NEVER
            self.points += GHOST_POINTS * sum(other.eaten for other in self.ghosts)

    def _log(self, event: Literal["move", "death"], stray: bool) -> None:
        maze, player = self.maze, self.player
        first, second = self.ghosts
        to_house = [maze.to_house[ghost.cell] for ghost in self.ghosts if self.is_on_board(ghost)]
        move = Move(
            level=self.number,
            move=len(self.moves),
            event=event,
            x=player % SIZE,
            y=player // SIZE,
            ghost1_x=first.cell % SIZE,
            ghost1_y=first.cell // SIZE,
            ghost2_x=second.cell % SIZE,
            ghost2_y=second.cell // SIZE,
            dots=len(self.dots),
            lives=self.lives,
            pills=len(self.pills),
            points=self.points,
            cherry=int(self.cherry),
            hunting=int(self.hunting),
            direction=self.direction,
            cycle=self.now * CYCLES_PER_SECOND // 1000,
            time=round(self._seconds_before * 1000 + self.now) / 1000,
            level_points=self.points - self._points_before,
            pill_distance=min(map(maze.distance[player].__getitem__, self.pills), default=None),
            house_distance=maze.to_house[player],
            ghost_house_distance=min(to_house, default=None),
            trapped=int(not self.hunting and maze.is_trapped(player, first.cell, second.cell)),
            house_dots=self._house_dots,
            stray=int(stray),
            ghost_speed=self._ghost_speed,
        )
        self.moves.append(move)
