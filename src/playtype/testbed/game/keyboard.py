"""Playing a level in real time, with keys that are held down."""

from typing import Any

from playtype.testbed.game.engine import MOVE_MS, Level
from playtype.testbed.game.maze import CHERRY

DEATH_PAUSE_MS = 900
"""Keys do nothing for this long after a death, so that the player can see what happened."""


class Keyboard:
    """Turns held keys and passing time into a level's moves."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self._held: list[int] = []
        self._tapped: int | None = None
        self._paused = False
        self._stunned_ms = 0

    def hold(self, directions: list[int]) -> None:
        """The keys that are down now, the latest first. A new press also ends a pause."""
        if directions and directions[0] not in self._held:
            self._paused = False
            # A tap that is over before the next move is due still makes that move.
            self._tapped = None if self._stunned_ms else directions[0]
        self._held = directions

    def pause(self) -> None:
        self._paused, self._held, self._tapped = self.level.running, [], None

    def advance(self, ms: int) -> None:
        """Let ``ms`` of real time pass."""
        level = self.level
        self._stunned_ms = max(0, self._stunned_ms - ms)
        if self._paused or self._stunned_ms:
            return
        until, logged = level.now + ms, len(level.moves)
        while (way := self._way()) is not None and (level.ready_at <= until or not level.running):
            self._tapped, before = None, len(level.moves)
            level.move(way)
            if len(level.moves) == before or not level.running:
                break
        level.wait(until - level.now)
        if any(move.event == "death" for move in level.moves[logged:]):
            self._held, self._tapped, self._stunned_ms = [], None, DEATH_PAUSE_MS
        elif level.now >= level.ready_at:
            self._tapped = None

    def due_in(self) -> int | None:
        """Milliseconds until something changes with no further key press, if anything will."""
        level = self.level
        if self._stunned_ms:
            return self._stunned_ms
        if self._paused or not level.running:
            return None
        moving = self._way() is not None
        return max(1, min(level.next_happening, level.ready_at if moving else level.now + 100) - level.now)

    def frame(self) -> dict[str, Any]:
        """What there is to draw."""
        level = self.level
        waiting = "caught" if self._stunned_ms else "paused" if self._paused else "ready"
        return {
            "state": "running" if level.running and not self._paused else waiting,
            "player": level.player,
            "direction": level.direction,
            "ghosts": [
                [ghost.cell, ghost.eaten] if level.is_on_board(ghost) else None for ghost in level.ghosts
            ],
            "ghost_ms": level.difficulty.hunted_ghost_ms if level.hunting else level.difficulty.ghost_ms,
            "player_ms": MOVE_MS,
            "dots": sorted(level.dots),
            "pills": sorted(level.pills),
            "cherry": CHERRY if level.cherry else None,
            "hunt": (level.hunt_ends - level.now) / level.difficulty.hunt_ms if level.hunting else None,
            "points": level.points,
            "lives": level.lives,
        }

    def _way(self) -> int | None:
        level = self.level
        wanted = [way for way in (self._tapped, *self._held) if way is not None]
        # A turn that is pressed early keeps a moving player going until the opening comes.
        if self._held and level.running and level.now <= level.ready_at:
            wanted.append(level.direction)
        return next((way for way in wanted if way in level.exits), None)
