"""A simulated platform game, logged as a small studio would: a file of JSON Lines for each day."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

from numpy.random import Generator, default_rng

from playtype.testbed.examples import study_text, write_study

PLAYERS = 150
LEVELS = 5
_LAUNCH = datetime(2025, 3, 3, tzinfo=UTC)
_QUIT_CHANCE = 0.12  # After each level but the first.
_BREAK_CHANCE = 0.15  # That the next level is played in a new session.
STYLES = {"fighter": 0.30, "explorer": 0.25, "speedrunner": 0.20, "collector": 0.25}  # Shares of players.
# How often each of the styles, in that order, takes an action in a level.
_ACTIONS = {
    "jump": (12, 15, 15, 21),
    "dash": (3, 2, 16, 2),
    "attack": (22, 5, 4, 4),
    "enemy_defeated": (9, 2, 1.5, 1.6),
    "coin_collected": (7, 10, 6, 30),
    "secret_found": (0.4, 4.0, 0.4, 1.0),
    "map_opened": (0.8, 8.0, 0.6, 1.5),
    "death": (2.0, 0.8, 1.8, 0.9),
}
_HABITS = {**_ACTIONS, "seconds_per_action": (2.2, 4.2, 1.6, 2.4)}
_PAYLOADS: dict[str, dict[str, tuple[Any, ...]]] = {
    "attack": {"weapon": ("sword", "sword", "bow")},
    "enemy_defeated": {"enemy": ("slime", "bat", "knight")},
    "coin_collected": {"value": (1, 1, 1, 5)},
    "death": {"cause": ("spikes", "fall", "enemy")},
}


def simulate(folder: Path, *, seed: int = 0) -> Path:
    """Writes the logs and study file of 150 simulated players. Returns the study file."""
    random, rng = Random(seed), default_rng(seed)
    styles = true_styles(seed)
    events = [event for player, style in styles.items() for event in _play(player, style, random, rng)]
    days: dict[str, list[str]] = defaultdict(list)
    for event in sorted(events, key=lambda event: event["timestamp"]):
        days[f"{event['timestamp'][:10]}.jsonl"].append(json.dumps(event) + "\n")
    return write_study(folder, study_text("arcade"), {name: "".join(lines) for name, lines in days.items()})


def true_styles(seed: int = 0) -> dict[str, str]:
    """Returns each player's main style, which no file reveals."""
    random = Random(f"cast {seed}")
    styles = random.choices(list(STYLES), list(STYLES.values()), k=PLAYERS)
    return {f"p-{random.getrandbits(32):08x}": style for style in styles}


def _draw_habits(style: str, random: Random) -> dict[str, float]:
    """Draws a player's habits: mostly one style's, with some of a second's and noise of their own."""
    main, second = list(STYLES).index(style), random.randrange(len(STYLES))
    blend = random.betavariate(1, 7)
    means = {name: row[main] * (row[second] / row[main]) ** blend for name, row in _HABITS.items()}
    return {name: mean * random.lognormvariate(0, 0.15) for name, mean in means.items()}


def _play(player: str, style: str, random: Random, rng: Generator) -> Iterator[dict[str, Any]]:
    habits = _draw_habits(style, random)
    clock = _LAUNCH + timedelta(days=random.uniform(0, 6))
    session = 1
    for level in range(1, LEVELS + 1):
        for event, payload in _level(habits, level, random, rng):
            clock += timedelta(seconds=0.1 + random.expovariate(1 / habits["seconds_per_action"]))
            yield {
                "timestamp": clock.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
                "player_id": player,
                "session_id": f"{player}-{session}",
                "level": level,
                "event": event,
                "data": payload,
            }
        if level > 1 and random.random() < _QUIT_CHANCE:
            return
        if random.random() < _BREAK_CHANCE:
            session += 1
            clock += timedelta(hours=random.uniform(2, 20))


def _level(habits: dict[str, float], level: int, random: Random, rng: Generator) -> Iterator[tuple[str, Any]]:
    length = 0.7 + 0.1 * level
    actions = [action for action in _ACTIONS for _ in range(rng.poisson(habits[action] * length))]
    random.shuffle(actions)
    yield "level_start", {}
    for action in actions:
        yield action, {key: random.choice(values) for key, values in _PAYLOADS.get(action, {}).items()}
    yield "level_complete", {"stats": {"health": random.randint(1, 5)}}
