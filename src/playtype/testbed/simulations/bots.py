"""Simulated players of the maze game. Their habits are invented, and say nothing about real people."""

from random import Random
from typing import NamedTuple

from playtype.testbed.game.engine import MOVE_MS, Level
from playtype.testbed.game.maze import CHERRY
from playtype.testbed.game.move_log import Move


class Style(NamedTuple):
    """Habits, each from 0 to 1."""

    aggression: float  # Chases ghosts in a hunt, and for too long.
    caution: float  # Keeps ghosts at a distance, through the teleporters if need be.
    patience: float  # Waits by a pill for the ghosts to come.
    greed: float  # Goes for the cherry.
    roaming: float  # Strays from the dots, and turns back.
    persistence: float  # Plays on, and plays again.


TYPICAL = {
    "Conqueror": Style(0.75, 0.30, 0.20, 0.75, 0.20, 0.70),
    "Manager": Style(0.50, 0.60, 0.75, 0.55, 0.25, 0.50),
    "Wanderer": Style(0.35, 0.45, 0.25, 0.40, 0.70, 0.35),
    "Participant": Style(0.25, 0.70, 0.35, 0.35, 0.45, 0.35),
}
OVERLAP = 0.25  # The deviation of each habit within a type. It is of the size of the gaps between types.
_PATIENCE_MS, _WAIT_STEP_MS = 7000, 200  # How long a bot waits by a pill: in all, and between looks.
_LAPSE_MS = 700  # A lapse of attention hides the ghosts for this long.
_HUNT_ENDING_MS = 600  # A bot fears the ghosts again this long before a hunt ends.
_LATE_CHASE_RANGE = 7  # Once the hunt is over, only a ghost nearer than this is still chased.
_PILL_RANGE = 3  # A pill this near is taken before any dot.
_TELEPORTER_RANGE = 8  # A threatened bot may flee through a teleporter that is nearer than this.
_DANGER_RANGE, _LURED_RANGE = 3, 7  # A wait ends with one ghost within the first, or both within the second.


class Bot(NamedTuple):
    style: Style
    skill: float  # From 0 to 1, whatever the style: steadier hands, and fewer lapses of attention.

    @classmethod
    def of_type(cls, name: str, random: Random) -> "Bot":
        habits = (min(1.0, max(0.0, random.gauss(habit, OVERLAP))) for habit in TYPICAL[name])
        return cls(Style(*habits), random.betavariate(2, 2))

    def play(self, random: Random) -> list[Move]:
        """Plays one game, until the bot loses or has had enough."""
        seed = random.getrandbits(32)
        last_level = 3 + round(random.uniform(0, 9) * self.style.persistence)
        moves: list[Move] = []
        while not moves or (moves[-1].lives and moves[-1].level < last_level):
            level = Level(seed, moves[-1] if moves else None)
            _LevelPlayer(self, level, random).play()
            moves += level.moves
        return moves


class _LevelPlayer:
    """Plays one level for a bot, and holds its plans meanwhile."""

    def __init__(self, bot: Bot, level: Level, random: Random) -> None:
        self._style, self._clumsiness = bot.style, 1 - bot.skill
        self._level, self._random = level, random
        self._safe_distance = 2 + round(4 * bot.style.caution)
        self._wants_cherry = random.random() < bot.style.greed
        self._detour: int | None = None
        self._lapse_until = self._chase_until = self._patience_ms = 0
        self._pills_seen = -1

    def play(self) -> None:
        level = self._level
        while not level.over:
            if len(level.pills) != self._pills_seen:
                self._plan_around_pill()
            target = self._target()
            if self._lies_in_wait(target):
                self._patience_ms -= _WAIT_STEP_MS
                level.wait(_WAIT_STEP_MS)
                continue
            # The bot acts on what it saw a moment ago, as a person does.
            direction, lives = self._direction(target), level.lives
            level.wait(self._delay(direction))
            if level.lives == lives:
                level.move(direction)

    def _plan_around_pill(self) -> None:
        """Decides how to spend the hunt that has just begun, and how to come to the next pill."""
        level, style = self._level, self._style
        self._pills_seen = len(level.pills)
        self._patience_ms = _PATIENCE_MS if self._random.random() < style.patience else 0
        self._chase_until = 0
        if level.hunting and self._random.random() < 0.15 + 0.85 * style.aggression:
            self._chase_until = level.hunt_ends + round(2200 * (style.aggression - 0.4))

    def _ghosts(self) -> list[int]:
        return [ghost.cell for ghost in self._level.ghosts if not ghost.eaten]

    def _target(self) -> int:
        level, style = self._level, self._style
        distance = level.maze.distance[level.player].__getitem__
        if level.now < self._chase_until and self._ghosts():
            prey = min(self._ghosts(), key=distance)
            if distance(prey) < (8 + 20 * style.aggression if level.hunting else _LATE_CHASE_RANGE):
                return prey
        if level.cherry and self._wants_cherry:
            return CHERRY
        if self._detour == level.player:
            self._detour = None
        if self._detour is None and self._random.random() < 0.03 * style.roaming:
            self._detour = self._random.choice(level.maze.nearest_dots[level.player][1:40])
        if self._detour is not None:
            return self._detour
        if level.pills and not (level.hunting and level.dots):
            pill = min(sorted(level.pills), key=distance)
            if distance(pill) <= _PILL_RANGE or not level.dots:
                return pill
        return next(dot for dot in level.maze.nearest_dots[level.player] if dot in level.dots)

    def _lies_in_wait(self, target: int) -> bool:
        level = self._level
        if self._patience_ms <= 0 or level.hunting or not level.running or target not in level.pills:
            return False
        distance = level.maze.distance[level.player]
        near, far = sorted(distance[ghost.cell] for ghost in level.ghosts)
        return distance[target] == 1 and near > _DANGER_RANGE and far > _LURED_RANGE

    def _direction(self, target: int) -> int:
        level = self._level
        if self._random.random() < 0.01 + 0.05 * self._clumsiness:
            self._lapse_until = level.now + _LAPSE_MS
        fearless = level.hunting and level.hunt_ends - level.now > _HUNT_ENDING_MS
        heedless = fearless or level.now < self._lapse_until or level.now < self._chase_until
        threats = [] if heedless else self._ghosts()
        costs = {}
        for direction, cell in level.exits.items():
            distance = level.maze.distance[cell]
            cost = distance[target] + self._random.random() * 0.9 - (direction == level.direction) * 0.4
            for ghost in threats:
                if distance[ghost] <= self._safe_distance:
                    cost += 2.5 * (self._safe_distance + 1 - distance[ghost])
                    self._consider_teleporting(cell)
            costs[direction] = cost
        return min(costs, key=costs.__getitem__)

    def _consider_teleporting(self, cell: int) -> None:
        maze = self._level.maze
        near, far = sorted(sorted(maze.teleporters), key=maze.distance[cell].__getitem__)
        in_range = maze.distance[cell][near] < _TELEPORTER_RANGE
        if in_range and self._random.random() < 0.2 * self._style.caution:
            self._detour = far

    def _delay(self, direction: int) -> int:
        """Returns the time to the next move. Keys are held along a corridor, and take longer at a turn."""
        if direction == self._level.direction:
            return MOVE_MS
        return MOVE_MS + round(self._random.expovariate(1 / (90 + 220 * self._clumsiness)))
