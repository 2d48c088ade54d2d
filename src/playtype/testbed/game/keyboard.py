"""Playing a level in real time, with keys that are held down."""

from typing import Any

from playtype.testbed.game.engine import MOVE_MS, Level
from playtype.testbed.game.maze import CHERRY

DEATH_PAUSE_MS = 900  # Keys do nothing for this long after a death, so the player can see what happened.
_IDLE_FRAME_MS = 100  # The longest time between frames while the player stands still.


class Keyboard:
    """Turns held keys and passing time into a level's moves."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self._held: list[int] = []
        self._tapped: int | None = None
        self._paused = False
        self._death_pause_ms = 0

    def hold(self, directions: list[int]) -> None:
        """Sets the keys that are down now, the latest first. A new press also ends a pause."""
        if directions and directions[0] not in self._held:
            self._paused = False
            # A tap that is over before the next move is due still makes that move.
            self._tapped = None if self._death_pause_ms else directions[0]
        self._held = directions

    def pause(self) -> None:
        self._paused = self.level.running
        self._held, self._tapped = [], None

    def advance(self, ms: int) -> None:
        """Lets ``ms`` of real time pass."""
        level = self.level
        self._death_pause_ms = max(0, self._death_pause_ms - ms)
        if self._paused or self._death_pause_ms:
            return
        until = level.now + ms
        logged = len(level.moves)
        while level.ready_at <= until or not level.running:
            direction = self._direction()
            if direction is None:
                break
            self._tapped = None
            before = len(level.moves)
            level.move(direction)
            if len(level.moves) == before or not level.running:
                break
        level.wait(until - level.now)
        if any(move.event == "death" for move in level.moves[logged:]):
            self._held, self._tapped = [], None
            self._death_pause_ms = DEATH_PAUSE_MS
        elif level.now >= level.ready_at:
            self._tapped = None

    def due_in(self) -> int | None:
        """Returns the milliseconds until something changes with no further key press, if anything will."""
        level = self.level
        if self._death_pause_ms:
            return self._death_pause_ms
        if self._paused or not level.running:
            return None
        player_due = level.now + _IDLE_FRAME_MS if self._direction() is None else level.ready_at
        return max(1, min(level.next_event_at, player_due) - level.now)

    def frame(self) -> dict[str, Any]:
        """Returns what there is to draw."""
        level = self.level
        if level.running and not self._paused:
            state = "running"
        elif self._death_pause_ms:
            state = "caught"
        else:
            state = "paused" if self._paused else "ready"
        return {
            "state": state,
            "player": level.player,
            "direction": level.direction,
            "ghosts": [[g.cell, g.eaten] if level.is_on_board(g) else None for g in level.ghosts],
            "ghost_ms": level.difficulty.hunted_ghost_ms if level.hunting else level.difficulty.ghost_ms,
            "player_ms": MOVE_MS,
            "dots": sorted(level.dots),
            "pills": sorted(level.pills),
            "cherry": CHERRY if level.cherry else None,
            "hunt": (level.hunt_ends - level.now) / level.difficulty.hunt_ms if level.hunting else None,
            "points": level.points,
            "lives": level.lives,
        }

    def _direction(self) -> int | None:
        level = self.level
        wanted = [direction for direction in (self._tapped, *self._held) if direction is not None]
        # A turn that is pressed early keeps a moving player going until the opening comes.
        if self._held and level.running and level.now <= level.ready_at:
            wanted.append(level.direction)
        return next((direction for direction in wanted if direction in level.exits), None)
